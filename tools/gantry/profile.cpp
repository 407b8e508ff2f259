#include "profile.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <tuple>

#include "base/diagnostics.h"
#include "report/json.h"
#include "report/outputs.h"
#include "tools/common/exit_status.h"

namespace gantry::command {
namespace {

namespace fs = std::filesystem;
using base::format;

constexpr uint64_t kTraceEvents = 500'000;
constexpr uint64_t kPageEvents = 100'000;
constexpr size_t kProcessesOnScreen = 4;

[[noreturn]] void fail_to(const char* action, const fs::path& path, int error) {
  throw std::runtime_error(
      format("cannot %s '%s': %s.", action, path.c_str(), std::strerror(error)));
}

void say(const std::string& text) { std::fprintf(stderr, "gantry: %s\n", printable(text).c_str()); }

/// Finds a bad path before the program has run for an hour.
void check_outputs(const ReportOptions& options) {
  std::set<fs::path> seen;
  for (const fs::path path : {options.trace, options.html, options.output}) {
    if (path.empty()) continue;
    const fs::path tested = access(path.c_str(), F_OK) == 0 ? path : path.parent_path() / ".";
    if (access(tested.c_str(), W_OK) != 0) fail_to("write", path, errno);
    if (fs::is_directory(path)) fail_to("write", path, EISDIR);
    if (fs::is_other(path)) continue;
    if (!seen.insert(fs::weakly_canonical(fs::absolute(path))).second) {
      throw std::runtime_error(format("'%s' is named for two different outputs.", path.c_str()));
    }
  }
}

/// Names the files of one process after another.
class Naming {
 public:
  /// Such as ".rank1", or ".pid4321" for all but the first process of a rank.
  std::string suffix_for(const profile::Header& header) {
    std::string suffix = header.rank == profile::kNoRank ? "" : format(".rank%d", header.rank);
    if (header.is_child == 0 && taken_.insert(suffix).second) return suffix;
    // One id may come several times: after exec, or on several machines.
    suffix += format(".pid%d", header.process);
    std::string unique = suffix;
    for (int i = 2; !taken_.insert(unique).second; ++i) unique = format("%s-%d", suffix.c_str(), i);
    return unique;
  }

 private:
  std::set<std::string> taken_;
};

/// Writes the file whose name has `suffix` before its extension, and returns that name.
fs::path write_file(fs::path path, const std::string& suffix,
                    base::FunctionRef<void(std::FILE*)> write) {
  if (!fs::is_other(path)) path.replace_filename(path.stem().concat(suffix) += path.extension());
  std::FILE* const file = std::fopen(path.c_str(), "we");
  if (file == nullptr) fail_to("write", path, errno);
  write(file);
  const int error = std::fflush(file) != 0 || std::ferror(file) != 0 ? errno : 0;
  if (std::fclose(file) != 0 || error != 0) fail_to("write", path, error != 0 ? error : errno);
  return path;
}

/// Collects the summary of each process, and writes its trace and its page.
class Report {
 public:
  explicit Report(const ReportOptions& options) : options_(options) {}

  void add(const profile::Recording& recording) {
    const profile::Profile profile =
        profile::analyse(recording, options_.gpu, options_.least_saving / 100);
    const profile::Sheet sheet = profile::describe(profile);
    const std::string suffix = naming_.suffix_for(recording.header());
    if (options_.quiet && recording.header().lost_events != 0) say(sheet.notes.front());
    summarise(profile, sheet, suffix);
    if (!options_.trace.empty()) add_trace(recording, suffix);
    if (options_.html.empty()) return;
    announce(write_file(options_.html, suffix, [&](std::FILE* file) {
      profile::write_page(profile, sheet, most_events(kPageEvents), file);
    }));
  }

  /// Returns the exit status.
  int finish() {
    if (!is_printing()) return 0;
    if (options_.json) return print_result(as_document(json_));
    if (!options_.all && processes_ > kProcessesOnScreen) {
      say(format("%zu more processes are not shown (see --all).", processes_ - kProcessesOnScreen));
    }
    return 0;
  }

 private:
  static std::string as_document(const std::string& processes) {
    return "{\"processes\":[" + processes + "]}\n";
  }

  bool is_printing() const { return options_.output.empty() && !options_.quiet; }

  uint64_t most_events(uint64_t usual) const {
    return options_.timeline_events != 0 ? options_.timeline_events : usual;
  }

  void announce(const fs::path& path) const {
    if (!options_.quiet) say(format("wrote '%s'", path.c_str()));
  }

  void summarise(const profile::Profile& profile, const profile::Sheet& sheet,
                 const std::string& suffix) {
    const auto extent = options_.all ? profile::Extent::kEverything : profile::Extent::kOneScreen;
    ++processes_;
    if (!options_.output.empty()) {
      announce(write_file(options_.output, suffix, [&](std::FILE* file) {
        const std::string text = options_.json
                                     ? as_document(profile::summary_json(profile, sheet))
                                     : profile::summary_text(sheet, Palette(file), extent);
        std::fputs(text.c_str(), file);
      }));
    } else if (options_.json) {
      json_ += (json_.empty() ? "" : ",") + profile::summary_json(profile, sheet);
    } else if (is_printing() && (options_.all || processes_ <= kProcessesOnScreen)) {
      std::fputs(("\n" + profile::summary_text(sheet, Palette(stderr), extent)).c_str(), stderr);
    }
  }

  void add_trace(const profile::Recording& recording, const std::string& suffix) {
    base::Nanoseconds resolution = 0;
    const fs::path path = write_file(options_.trace, suffix, [&](std::FILE* file) {
      resolution = profile::write_trace(recording, most_events(kTraceEvents), file);
    });
    if (resolution == 0) return announce(path);
    say(format("wrote '%s'. %s", path.c_str(),
               profile::crowding_note(recording, resolution).c_str()));
  }

  const ReportOptions& options_;
  Naming naming_;
  std::string json_;
  size_t processes_ = 0;
};

base::File open_recording(const fs::path& path, int mode) {
  return base::File(open(path.c_str(), mode | O_CLOEXEC | O_NONBLOCK));
}

std::vector<fs::path> recordings_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == profile::kRecordingSuffix) files.push_back(entry.path());
  }
  return files;
}

/// Reports on each file, by rank and then by age. One that fails does not stop the others.
int report(const ReportOptions& options, const std::vector<fs::path>& files) {
  std::set<std::tuple<int, base::Nanoseconds, fs::path>> ordered;
  for (const fs::path& file : files) {
    const auto header =
        profile::read_header(open_recording(file, O_RDONLY)).value_or(profile::Header{});
    ordered.emplace(header.rank, header.start, file);
  }
  Report report(options);
  int status = 0;
  for (const auto& [rank, start, file] : ordered) {
    try {
      report.add(profile::Recording(file));
    } catch (const std::runtime_error& error) {
      status = give_up(Failure::kGeneral, error.what());
    }
  }
  return std::max(report.finish(), status);
}

fs::path make_folder(const std::string& keep) {
  const char* temporary = std::getenv("TMPDIR");
  const bool has_temporary = temporary != nullptr && *temporary != '\0';
  const fs::path parent = !keep.empty() ? keep.c_str() : (has_temporary ? temporary : "/tmp");
  std::error_code ignored;  // mkdtemp gives the reason.
  if (!keep.empty()) fs::create_directories(parent, ignored);
  std::string folder = parent / "gantry-profile-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) fail_to("record in", parent, errno);
  return folder;
}

/// Makes the recorder the one tool of the programs that this process starts.
void load_recorder(const fs::path& folder, const profile::Gpu* gpu) {
  const fs::path recorder = installed("lib/gantry/libgantry-profile.so");
  if (access(recorder.c_str(), R_OK) != 0) fail_to("read", recorder, errno);
  if (const char* other = std::getenv("OMP_TOOL_LIBRARIES"); other != nullptr && *other != '\0') {
    say(format("warning: a program has one tool at a time, so '%s' is not started.", other));
  }
  setenv("OMP_TOOL_LIBRARIES", recorder.c_str(), /*replace=*/1);
  setenv("OMP_TOOL", "enabled", /*replace=*/1);
  setenv(profile::kFolderVariable, fs::absolute(folder).c_str(), /*replace=*/1);
  setenv(costs::kFolderVariable, fs::absolute(folder).c_str(), /*replace=*/1);
  if (gpu != nullptr) setenv(costs::kArchitectureVariable, gpu->architecture, /*replace=*/1);
  unsetenv("LIBOMPTARGET_PROFILE");
}

/// Work that was under way lasted until the process died, which it could not write down itself.
void note_deaths(const std::vector<fs::path>& files, const Ending& ending) {
  const base::Nanoseconds now = base::now();
  for (const fs::path& path : files) {
    const base::File file = open_recording(path, O_RDWR);
    const std::optional<profile::Header> header = profile::read_header(file);
    if (header && (header->process == ending.process || ending.signal != 0)) {
      pwrite(file.descriptor(), &now, sizeof now, offsetof(profile::Header, death));
    }
  }
}

}  // namespace

int profile_program(ProfileOptions options, Command command) {
  if (const char* trace = std::getenv("LIBOMPTARGET_PROFILE"); trace && options.trace.empty()) {
    options.trace = trace;
  }
  check_outputs(options);
  const fs::path folder = make_folder(options.keep);
  load_recorder(folder, options.gpu);
  const Ending ending = run_child(command);

  // A reader that has left, or a limit on the size of files, must not stop the tidying up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const std::vector<fs::path> files = recordings_in(folder);
  note_deaths(files, ending);
  if (ending.has_started && files.empty()) {
    say(
        format("'%s' left no profile. It did not use OpenMP, or it has a tool of its own "
               "(ompt_start_tool), or its runtime is not Gantry.",
               command[0]));
  }
  const int status = ending.has_started ? report(options, files) : 0;
  if (options.keep.empty() || files.empty()) {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  } else if (!options.quiet) {
    say(format("kept the recording in '%s', for 'gantry report'", folder.c_str()));
  }
  const int programs_status = pass_on(ending);
  return programs_status != 0 ? programs_status : status;
}

int report_recordings(const ReportOptions& options, const std::vector<std::string>& paths) {
  check_outputs(options);
  std::vector<fs::path> files;
  for (const fs::path path : paths) {
    const std::vector<fs::path> found =
        fs::is_directory(path) ? recordings_in(path) : std::vector{path};
    if (found.empty()) {
      return give_up(
          Failure::kGeneral,
          format("'%s' holds no recording. Make one with 'gantry profile --keep'.", path.c_str()));
    }
    files.insert(files.end(), found.begin(), found.end());
  }
  return report(options, files);
}

}  // namespace gantry::command
