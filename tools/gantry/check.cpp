#include "check.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/file.h"
#include "base/launcher.h"
#include "base/settings.h"
#include "checker/reports/baseline.h"
#include "checker/reports/filters.h"
#include "checker/reports/report.h"
#include "gather.h"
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
  const bool is_for_programs = options.json || options.sarif;
  const int standard = is_for_programs ? STDOUT_FILENO : STDERR_FILENO;
  Stream stream(options.output.empty() ? fdopen(fcntl(standard, F_DUPFD_CLOEXEC, 3), "w")
                                       : std::fopen(options.output.c_str(), "we"),
                std::fclose);
  if (stream == nullptr) {
    throw BadInput(fmt::format("cannot write the report{}: {}",
                               options.output.empty() ? "" : " to '" + options.output + "'",
                               std::strerror(errno)));
  }
  if (is_for_programs && options.output.empty()) dup2(STDERR_FILENO, STDOUT_FILENO);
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

/// Returns the log.
std::string run_checked(Command command, CheckReport& report) {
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
  return log.read_all();
}

struct Filters {
  Suppressions suppressions;
  Baseline baseline;

  /// Gives the report the findings in `log` that are left.
  const CheckReport& apply(const std::string& log, CheckReport& report) {
    report.log = check::read_log(log);
    report.suppressed = std::erase_if(
        report.log.findings, [&](const check::Finding& one) { return suppressions.hide(one); });
    report.known = std::erase_if(report.log.findings,
                                 [&](const check::Finding& one) { return baseline.has(one); });
    report.unused_suppressions = suppressions.unused();
    return report;
  }
};

void write_report(const CheckReport& report, const CheckOptions& options, std::FILE* stream) {
  const std::string text = options.sarif  ? report.as_sarif()
                           : options.json ? report.as_json()
                                          : report.as_text(Palette(stream));
  if (!options.output.empty())
    std::ignore = ftruncate(fileno(stream), 0);  // Another rank's is there.
  if (std::fputs(text.c_str(), stream) < 0 || std::fflush(stream) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the report");
}

}  // namespace

int check_program(const CheckOptions& options, Command command) {
  CheckReport report{.is_strict = options.strict, .lists_all = options.all};
  Filters filters;
  Stream stream(nullptr, std::fclose);
  try {
    report.checks = chosen_checks(options);
    for (const std::string& file : options.suppressions) filters.suppressions.read(file);
    if (!options.baseline.empty()) filters.baseline.read(options.baseline);
    stream = open_report(options);
  } catch (const BadInput& error) {
    return give_up(Failure::kUsage, std::string(error.what()) + ".");
  }

  std::string log = run_checked(command, report);
  if (!report.ending.has_started) return report.ending.status;
  const auto write = [&](const std::string& logs) {
    write_report(filters.apply(logs, report), options, stream.get());
  };
  const bool is_merged = !options.output.empty() && is_one_of_several_ranks();
  if (is_merged) {
    const bool has_failed = report.ending.signal != 0 || report.ending.status != 0;
    log = gather(
        options.output,
        has_failed && check::read_log(log).unfinished == 0 ? log + check::start_record() : log,
        has_failed, write);
  } else {
    write(log);
  }
  filters.apply(log, report);
  if (!options.output.empty() && (!is_merged || base::launcher_rank() == 0))
    std::fputs(report.summary(Palette(stderr)).c_str(), stderr);

  if (report.count(check::Severity::kError) > 0) return kFoundErrors;
  const bool has_lost_a_process =
      report.log.unfinished > 0 && report.ending.signal == 0 && report.ending.status == 0;
  return report.why_unchecked().empty() && !has_lost_a_process ? pass_on(report.ending)
                                                               : kNotChecked;
}

}  // namespace gantry::command
