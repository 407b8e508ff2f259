// What the subcommands have in common. Only main.cpp includes this: CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/diagnostics.h"
#include "base/settings.h"
#include "tools/common/exit_status.h"
#include "tools/common/program.h"

namespace gantry::command {

/// Adds --devices, which sets GANTRY_DEVICES.
inline void add_devices_option(CLI::App& subcommand) {
  const auto choose = [](const std::string& list) {
    if (!base::parse_device_list(list)) {
      throw CLI::ValidationError(
          "--devices",
          base::format(
              "'%s' is not a list of different backends (cpu, cuda, hsa, sim, mpi), each with an "
              "optional count up to %d, such as 'cuda,cpu:2'",
              list.c_str(), base::kMaxDevicesPerBackend));
    }
    setenv("GANTRY_DEVICES", list.c_str(), /*replace=*/1);
  };
  subcommand
      .add_option_function<std::string>("--devices", choose,
                                        "Backends in order, each with an optional count. Default: "
                                        "GANTRY_DEVICES, or else cuda,hsa,cpu:4")
      ->type_name("LIST");
}

/// Adds --log, which sets GANTRY_LOG.
inline void add_log_option(CLI::App& subcommand) {
  const std::string expected(base::kLogTopicsExpected);
  const auto choose = [expected](const std::string& topics) {
    if (!base::parse_log_topics(topics)) {
      throw CLI::ValidationError("--log", "'" + topics + "' is not valid: expected " + expected);
    }
    setenv("GANTRY_LOG", topics.c_str(), /*replace=*/1);
  };
  subcommand
      .add_option_function<std::string>("--log", choose,
                                        "What to log: " + expected + ". Default: GANTRY_LOG")
      ->type_name("TOPICS");
}

/// The subcommands, each with an action that returns the exit status.
class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", kVersion);
    app_.require_subcommand(0, 1);
  }

  /// Adds a subcommand that takes no program.
  CLI::App& add(const char* name, const char* description, std::function<int()> action) {
    CLI::App& subcommand = add_bare(name, description);
    actions_.push_back({.subcommand = &subcommand, .alone = std::move(action)});
    return subcommand;
  }

  /// Adds a subcommand that takes --devices and --log, and last a program with its arguments.
  CLI::App& add_with_program(const char* name, const char* description,
                             std::function<int(Command)> action) {
    CLI::App& subcommand = add_bare(name, description);
    subcommand.prefix_command()->footer(
        base::format("The program comes last: gantry %s [OPTIONS] -- PROGRAM [ARG...]", name));
    add_devices_option(subcommand);
    add_log_option(subcommand);
    actions_.push_back({.subcommand = &subcommand, .with_program = std::move(action)});
    return subcommand;
  }

  /// Does what the words of `main` ask for, and returns the exit status.
  int run(int argc, char** argv) {
    // The program's arguments are taken from argv itself, so that nothing reinterprets them.
    char** const end = argv + argc;
    const Action* action = argc > 1 ? find_action(argv[1]) : nullptr;
    const bool takes_program = action != nullptr && action->with_program;
    char** const dashes = takes_program ? std::find(argv, end, std::string_view("--")) : end;
    if (argc > 1 && argv[1][0] != '-' && action == nullptr) {
      return refuse(
          base::format("'%s' is not a subcommand: %s", argv[1], subcommand_names().c_str()),
          action);
    }
    try {
      app_.parse(static_cast<int>(dashes - argv), argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      return refuse(error.what(), action);
    }
    if (action == nullptr) return refuse("name a subcommand: " + subcommand_names(), action);
    if (!takes_program) return action->alone();

    const std::vector<std::string> unparsed = action->subcommand->remaining();
    if (!unparsed.empty()) {
      if (unparsed.front().starts_with('-')) {
        return refuse("unknown option " + unparsed.front(), action);
      }
      return action->with_program(dashes - unparsed.size());
    }
    if (end - dashes < 2) {
      return refuse(base::format("name a program: gantry %s -- PROGRAM [ARG...]", argv[1]), action);
    }
    return action->with_program(dashes + 1);
  }

 private:
  static constexpr const char* kVersion = "gantry " GANTRY_VERSION;

  /// Has one of the two functions.
  struct Action {
    CLI::App* subcommand;
    std::function<int()> alone;
    std::function<int(Command)> with_program;
  };

  static int refuse(const std::string& reason, const Action* action) {
    const std::string name = action == nullptr ? "" : action->subcommand->get_name() + " ";
    return give_up(Failure::kUsage, reason + ". See 'gantry " + name + "--help'.");
  }

  CLI::App& add_bare(const char* name, const char* description) {
    CLI::App& subcommand = *app_.add_subcommand(name, description);
    subcommand.set_version_flag("--version", kVersion);
    return subcommand;
  }

  const Action* find_action(std::string_view name) const {
    const auto found = std::ranges::find_if(
        actions_, [&](const Action& action) { return action.subcommand->get_name() == name; });
    return found == actions_.end() ? nullptr : &*found;
  }

  std::string subcommand_names() const {
    std::string names;
    for (const Action& action : actions_) {
      if (action.subcommand->get_group().empty()) continue;  // It is hidden.
      names += (names.empty() ? "" : ", ") + action.subcommand->get_name();
    }
    return names;
  }

  CLI::App app_{"Gantry, an OpenMP offloading runtime for Clang", "gantry"};
  std::vector<Action> actions_;
};

}  // namespace gantry::command
