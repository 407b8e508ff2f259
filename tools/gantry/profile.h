// gantry profile, and gantry report for recordings that were kept.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/gpus.h"
#include "tools/common/program.h"

namespace gantry::command {

/// A path is empty unless the user gave one.
struct ReportOptions {
  std::string trace;
  std::string html;
  std::string output;  ///< For the summary.
  bool json = false;
  bool all = false;
  bool quiet = false;
  uint64_t timeline_events = 0;       ///< 0 for each format's own limit.
  const profile::Gpu* gpu = nullptr;  ///< Null for the default of the program's vendor.
  double least_saving = 1;            ///< In percent.
};

struct ProfileOptions : ReportOptions {
  std::string keep;
};

/// Runs the program and reports on it. Returns its exit status, or dies of its signal.
int profile_program(ProfileOptions options, Command command);

/// Reports on recordings, and on those in folders. Returns the exit status.
int report_recordings(const ReportOptions& options, const std::vector<std::string>& paths);

}  // namespace gantry::command
