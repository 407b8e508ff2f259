// Reads the process's real environment, once.
#include "base/settings.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "base/diagnostics.h"
#include "base/environment/environment.h"
#include "base/machine.h"
#include "base/topology.h"

namespace gantry::base {

const Settings& detail::load_settings() {
  const Hardware hardware = {
      .cpus = initial_cpus(), .default_threads = default_thread_count(), .machine = machine};
  Reading reading = read_environment(environ, hardware);
  const auto report = [&] {
    for (const std::string& warning : reading.warnings) warn("%s", warning.c_str());
  };
  return loaded_settings.get([&] { return std::move(reading.settings); }, report);
}

void display_environment(bool verbose) {
  std::fputs(describe_settings(settings(), verbose).c_str(), stderr);
}

}  // namespace gantry::base
