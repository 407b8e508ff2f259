#include "ompt/discovery.h"

#include <dlfcn.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "backends/gpu/jit.h"
#include "base/diagnostics.h"
#include "base/sanitizer.h"
#include "base/scanner.h"
#include "base/settings.h"
#include "base/text.h"

// The linker exports a program's own definition because this library refers to it.
#pragma weak ompt_start_tool

namespace gantry::entry::ompt {
namespace {

using Tool = ompt_start_tool_result_t;

constexpr unsigned kOpenMp52 = 202111;

/// LLVM may keep Archer outside the loader's search path.
constexpr const char* kArchers[] = {"libarcher.so", GANTRY_LLVM_ROOT "/lib/libarcher.so"};

/// One search, with the account of it that OMP_TOOL_VERBOSE_INIT asks for.
class Search {
 public:
  Search() {
    const std::string& name = base::settings().tool_verbose_init;
    if (name == "disabled") return;
    if (name == "stdout" || name == "stderr") {
      account_ = name == "stdout" ? stdout : stderr;
      return;
    }
    account_ = std::fopen(name.c_str(), "we");
    if (account_ == nullptr) {
      base::warn("OMP_TOOL_VERBOSE_INIT: cannot write to '%s': %s", name.c_str(),
                 std::strerror(errno));
    }
  }

  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  ~Search() {
    if (account_ == nullptr) return;
    account_ == stdout || account_ == stderr ? std::fflush(account_) : std::fclose(account_);
  }

  Tool* run() {
    if (!base::settings().tool) return give_up("OMP_TOOL is disabled");
    if (&ompt_start_tool == nullptr) {
      say("the program has no ompt_start_tool");
    } else if (Tool* tool = ask(ompt_start_tool, "the program")) {
      return tool;
    }
    if (Tool* tool = try_listed()) return tool;
    if (!base::settings().profile_file.empty()) {
      is_profiler_tried_ = true;
      const std::string profiler = gpu::installed_file("libgantry-profile.so");
      if (Tool* tool = try_library(profiler, "LIBOMPTARGET_PROFILE")) return tool;
    }
    if (Tool* tool = try_archer()) return tool;
    return give_up("nothing else is to be tried");
  }

  bool is_profiler_tried() const { return is_profiler_tried_; }

 private:
  void say(const std::string& what) {
    if (account_ != nullptr) std::fprintf(account_, "gantry: tool search: %s\n", what.c_str());
  }

  Tool* give_up(const std::string& reason) {
    say(reason + "; there is no tool");
    return nullptr;
  }

  Tool* ask(decltype(&ompt_start_tool) start, const std::string& owner) {
    Tool* tool = start(kOpenMp52, "Gantry " GANTRY_VERSION);
    say("ompt_start_tool in " + owner + (tool != nullptr ? " accepts" : " declines"));
    return tool;
  }

  /// `asked_by` is the setting that names it, or null if failure needs no warning.
  Tool* try_library(const std::string& path, const char* asked_by) {
    void* library = dlopen(path.c_str(), RTLD_LAZY);
    void* start = library != nullptr ? dlsym(library, "ompt_start_tool") : nullptr;
    if (start != nullptr) {
      return ask(reinterpret_cast<decltype(&ompt_start_tool)>(start), "'" + path + "'");
    }
    const std::string reason = library == nullptr ? dlerror() : "it has no ompt_start_tool";
    const std::string failure = "cannot load the tool '" + path + "': " + reason;
    say(failure);
    if (asked_by != nullptr) base::warn("%s: %s", asked_by, failure.c_str());
    return nullptr;
  }

  Tool* try_listed() {
    std::string_view rest = base::settings().tool_libraries;
    if (rest.empty()) say("OMP_TOOL_LIBRARIES is not set");
    while (!rest.empty()) {
      const std::string path(base::trim(base::take_until(rest, ':')));
      if (path.empty()) continue;
      if (Tool* tool = try_library(path, "OMP_TOOL_LIBRARIES")) return tool;
    }
    return nullptr;
  }

  /// Without Archer, ThreadSanitizer takes nearly all that OpenMP's threads share for a race.
  Tool* try_archer() {
    if (!base::sanitizer::looks_for_races()) return nullptr;
    for (const char* path : kArchers) {
      if (Tool* tool = try_library(path, nullptr)) return tool;
    }
    base::warn(
        "ThreadSanitizer will report false races, as Archer has not started; install "
        "LLVM's OpenMP library, or name libarcher.so in OMP_TOOL_LIBRARIES");
    return nullptr;
  }

  std::FILE* account_ = nullptr;
  bool is_profiler_tried_ = false;
};

}  // namespace

Tool* find_tool() {
  Search search;
  Tool* tool = search.run();
  if (!base::settings().profile_file.empty() && !search.is_profiler_tried()) {
    base::warn("LIBOMPTARGET_PROFILE is ignored, because %s",
               tool != nullptr ? "another OMPT tool has started" : "OMP_TOOL is disabled");
  }
  return tool;
}

}  // namespace gantry::entry::ompt
