#include "check.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/file.h"
#include "base/settings.h"
#include "checker/reports/filters.h"
#include "checker/reports/report.h"
#include "tools/common/exit_status.h"

namespace gantry::command {
namespace {

constexpr int kFoundErrors = 1;
constexpr int kNotChecked = 3;

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

check::Checks chosen_checks(const CheckOptions& options) {
  check::Checks checks = options.only.empty() ? check::kAllChecks : 0;
  for (const std::string& list : options.only) checks |= parse_checks(list);
  for (const std::string& list : options.skip) checks &= ~parse_checks(list);
  if (checks == 0) throw BadInput("--skip leaves no check to make");
  return checks;
}

/// JSON has standard output to itself, so the program's output then joins its errors.
Stream open_report(const CheckOptions& options) {
  const int standard = options.json ? STDOUT_FILENO : STDERR_FILENO;
  Stream stream(options.output.empty() ? fdopen(fcntl(standard, F_DUPFD_CLOEXEC, 3), "w")
                                       : std::fopen(options.output.c_str(), "we"),
                std::fclose);
  if (stream == nullptr) {
    throw BadInput(fmt::format("cannot write the report{}: {}",
                               options.output.empty() ? "" : " to '" + options.output + "'",
                               std::strerror(errno)));
  }
  if (options.json && options.output.empty()) dup2(STDERR_FILENO, STDOUT_FILENO);
  return stream;
}

/// Of the devices that the user has listed, only the number of simulated ones counts.
void choose_simulator() {
  const char* listed = std::getenv("GANTRY_DEVICES");
  std::string devices = "sim";
  bool has_others = false;
  for (const base::DeviceRequest& request : base::parse_device_list(listed != nullptr ? listed : "")
                                                .value_or(std::vector<base::DeviceRequest>())) {
    has_others |= request.backend != "sim";
    if (request.backend == "sim" && request.count > 0) devices += fmt::format(":{}", request.count);
  }
  if (has_others) {
    fmt::print(stderr, "gantry: note: only the simulator can check, so the devices are '{}'\n",
               devices);
  }
  setenv("GANTRY_DEVICES", devices.c_str(), /*replace=*/1);
}

void run_checked(Command command, CheckReport& report) {
  const base::File log(memfd_create("gantry-check", MFD_CLOEXEC));
  if (!log.is_open()) throw std::system_error(errno, std::generic_category(), "cannot make a log");
  const std::string setup =
      fmt::format("{}:/proc/{}/fd/{}", report.checks, getpid(), log.descriptor());
  setenv(check::kSetupVariable, setup.c_str(), /*replace=*/1);
  choose_simulator();
  // The checker works only with its own version's library, whichever the program was linked with.
  preload("lib/libgantry.so");
  preload("lib/gantry/libgantry-check.so");
  report.ending = run_child(command);
  report.log = check::read_log(log.read_all());
}

}  // namespace

int check_program(const CheckOptions& options, Command command) {
  CheckReport report{.is_strict = options.strict};
  Suppressions suppressions;
  Stream stream(nullptr, std::fclose);
  try {
    report.checks = chosen_checks(options);
    for (const std::string& file : options.suppressions) suppressions.read(file);
    stream = open_report(options);
  } catch (const BadInput& error) {
    return give_up(Failure::kUsage, std::string(error.what()) + ".");
  }

  run_checked(command, report);
  if (!report.ending.has_started) return report.ending.status;
  report.suppressed = std::erase_if(
      report.log.findings, [&](const check::Finding& one) { return suppressions.hide(one); });
  report.unused_suppressions = suppressions.unused();

  const std::string text = options.json ? report.as_json() : report.as_text(Palette(stream.get()));
  if (std::fputs(text.c_str(), stream.get()) < 0 || std::fflush(stream.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the report");
  }
  if (!options.output.empty()) std::fputs(report.summary(Palette(stderr)).c_str(), stderr);
  if (report.count(check::Severity::kError) > 0) return kFoundErrors;
  return report.why_unchecked().empty() ? pass_on(report.ending) : kNotChecked;
}

}  // namespace gantry::command
