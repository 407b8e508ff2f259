#include "compiler/driver/config_files.h"

#include <algorithm>

#include "compiler/driver/response_files.h"

namespace gantry::driver {
namespace {

constexpr std::string_view kHeading = "# Gantry's options for: ";

/// The text of the file that the argument names, if it is a --config.
std::string config_in(const Argument& argument) {
  constexpr std::string_view kJoined = "--config=";
  if (argument[0] == "--config") return read_file(argument.back()).value_or("");
  if (!argument[0].starts_with(kJoined)) return "";
  return read_file(argument[0].substr(kJoined.size())).value_or("");
}

}  // namespace

std::string print_config(const Request& request, const Options& options) {
  Words asked;
  for (const Device& device : request.devices) asked.push_back("--offload-arch=" + name_of(device));
  for (const Argument& argument : request.arguments) append(asked, argument);
  std::string line = write_arguments(asked);
  std::ranges::replace(line, '\n', ' ');
  return std::string(kHeading) + line + "\n" + write_arguments({"@" + options.config.string()}) +
         write_arguments(options.own) + write_arguments(options.given);
}

Words expand_printed_configs(const Words& words) {
  Words expanded;
  for (const Argument& argument : group_arguments(words)) {
    const std::string text = config_in(argument);
    append(expanded, text.starts_with(kHeading)
                         ? read_arguments(split(text, "\n")[0].substr(kHeading.size()))
                         : argument);
  }
  return expanded;
}

bool config_names_devices(const Request& request) {
  return std::ranges::any_of(request.arguments, [](const Argument& argument) {
    return std::ranges::any_of(read_arguments(config_in(argument)), [](const std::string& word) {
      return matches(word, "--offload-arch=* -fopenmp-targets=* --offload-targets=*");
    });
  });
}

}  // namespace gantry::driver
