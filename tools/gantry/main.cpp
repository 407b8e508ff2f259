// The subcommands of `gantry` and their options.
#include <exception>
#include <memory>

#include "check.h"
#include "checker/reports/filters.h"
#include "command_line.h"
#include "devices.h"
#include "doctor.h"
#include "entry/ranks.h"
#include "inspect.h"
#include "profile.h"
#include "ranks.h"
#include "tools/common/exit_status.h"
#include "tools/common/program.h"

namespace gantry::command {
namespace {

void add_run(CommandLine& line) {
  line.add_with_program(
      "run", "Run a program on Gantry, also one built for LLVM's or GCC's runtime",
      [](Command command) { return start_on_first_rank([&] { return run_program(command); }); });
  line.add(kServeSubcommand, "", []() -> int { gantry_serve_devices(); }).group("");
}

void add_check(CommandLine& line) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App& check = line.add_with_program(
      "check", "Find mapping, memory and race errors on the simulated GPU",
      [options](Command command) { return check_program(*options, command); });
  const auto add_list = [&](const char* name, auto& list, const char* type, std::string help) {
    check.add_option(name, list, std::move(help))->type_name(type)->allow_extra_args(false);
  };
  check.get_option("--devices")->description("sim:N for several devices. Default: sim");
  add_list("--only", options->only, "CHECKS", "Make only these checks, of: " + check_names());
  add_list("--skip", options->skip, "CHECKS", "Leave these out. Without 'race' it is much faster");
  add_list("--suppress", options->suppressions, "FILE",
           "Hide what a line of FILE matches: CHECKS[:FILE[:LINE[:VARIABLE]]]");
  check.add_flag("--strict", options->strict, "Treat warnings as errors");
  check.add_flag("--json", options->json,
                 "Print JSON. The program's output goes to standard error, unless -o is given");
  check.add_flag("--sarif", options->sarif, "Print SARIF, in the same way")->excludes("--json");
  check.add_flag("--all", options->all, "Give each finding of a long report in full");
  check
      .add_option("--baseline", options->baseline,
                  "Hide the findings of this earlier report from --json")
      ->type_name("FILE");
  check.add_option("-o,--output", options->output, "Write the report here")->type_name("FILE");
}

void add_inspect(CommandLine& line) {
  const auto options = std::make_shared<InspectOptions>();
  CLI::App& subcommand = line.add("inspect", "Show the device code in a file, and its origins",
                                  [options] { return inspect(*options); });
  subcommand.add_option("FILE", options->file,
                        "An executable, library, object, archive, bitcode, IR or bundle");
  subcommand.add_flag("--brief", options->brief, "Leave out runtime calls and symbols");
  subcommand.add_flag("--json", options->json, "Print JSON");
  subcommand
      .add_option_function<std::string>(
          "--extract", [options](const std::string& folder) { options->folder = folder; },
          "Write each image to a file, here or in FOLDER")
      ->expected(0, 1)
      ->type_name("[FOLDER]");
  add_devices_option(subcommand);
}

void add_devices(CommandLine& line) {
  const auto options = std::make_shared<DevicesOptions>();
  CLI::App& devices =
      line.add("devices", "List the devices here, and say why any is unusable",
               [options] { return on_first_rank([&] { return list_devices(*options); }); });
  add_devices_option(devices);
  devices.add_flag("--json", options->json, "Print JSON");
}

void add_where(CommandLine& line) {
  const auto target = std::make_shared<std::string>();
  line.add("where", "Show what each thread of a hanging program waits for",
           [target] { return become_tool("lib/gantry/gantry-where", {*target}); })
      .add_option("PID_OR_CORE", *target, "The number of a process, or a core file")
      ->required();
}

void add_doctor(CommandLine& line) {
  line.add("doctor", "Try each compiler and device here, and say what is missing", run_doctor);
}

void add_report_options(CLI::App& app, ReportOptions& options) {
  app.add_option("--trace", options.trace, "Write Chrome trace events, which Perfetto opens")
      ->type_name("FILE.json");
  app.add_option("--html", options.html, "Write a page with the tables and a timeline")
      ->type_name("FILE");
  app.add_option("--timeline-events", options.timeline_events,
                 "Merge short events if there are more than this. Default: 500000 in a trace, "
                 "100000 in a page")
      ->type_name("N")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  app.add_option("-o,--output", options.output, "Write the summary here, not to standard error")
      ->type_name("FILE");
  const auto choose_gpu = [&options](const std::string& name) {
    options.gpu = profile::find_gpu(name);
    if (options.gpu == nullptr)
      throw CLI::ValidationError("--gpu", "'" + name + "' is not one of " + profile::gpu_names());
  };
  app.add_option_function<std::string>(
         "--gpu", choose_gpu, "The GPU to estimate a simulated run for: " + profile::gpu_names())
      ->type_name("NAME");
  app.add_option("--least-saving", options.least_saving,
                 "Give only advice that saves this much of the run. Default: 1")
      ->type_name("PERCENT")
      ->check(CLI::Range(0.0, 100.0).description(""));
  app.add_flag("--json", options.json, "Give the summary as a line of JSON, on standard output");
  app.add_flag("--all", options.all, "Give every row and process, not just one screen");
  app.add_flag("-q,--quiet", options.quiet, "Print only warnings");
}

void add_profile(CommandLine& line) {
  const auto options = std::make_shared<ProfileOptions>();
  CLI::App& profile = line.add_with_program(
      "profile", "Run a program, and show where its time went and what it could save",
      [options](Command command) {
        return start_on_first_rank([&] { return profile_program(*options, command); });
      });
  add_report_options(profile, *options);
  profile.add_option("--keep", options->keep, "Keep the recording in this folder")
      ->type_name("DIR");

  const auto paths = std::make_shared<std::vector<std::string>>();
  CLI::App& report = line.add("report", "Show a profile that 'gantry profile --keep' recorded",
                              [options, paths] { return report_recordings(*options, *paths); });
  add_report_options(report, *options);
  report.add_option("RECORDING", *paths, "Recordings, or folders of them")->required();
}

int dispatch(int argc, char** argv) {
  CommandLine line;
  add_run(line);
  add_check(line);
  add_inspect(line);
  add_profile(line);
  add_where(line);
  add_devices(line);
  add_doctor(line);
  return line.run(argc, argv);
}

}  // namespace
}  // namespace gantry::command

int main(int argc, char** argv) {
  try {
    return gantry::command::dispatch(argc, argv);
  } catch (const std::exception& error) {
    return gantry::command::give_up(gantry::command::Failure::kGeneral, error.what());
  }
}
