#include "base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace gantry::base {
namespace {

/// Unlike a pipe it never fills up. Its number is clear of the standard ones, which may be closed.
File make_stream() {
  const File file(memfd_create("gantry-stream", MFD_CLOEXEC));
  return File(file.is_open() ? fcntl(file.descriptor(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1);
}

/// What is preloaded is meant for the user's program. It might write into a helper's output.
std::vector<char*> environment_without_preloads() {
  std::vector<char*> variables;
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

/// Leaves the child's status to be collected.
bool ends_soon(pid_t child) {
  constexpr int kSteps = 400;
  constexpr useconds_t kStep = 5000;
  for (int step = 0; step < kSteps; ++step) {
    usleep(kStep);
    siginfo_t ended{};
    if (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
      return true;
  }
  return false;
}

}  // namespace

Finished run_program(std::span<const std::string> command, std::span<const std::byte> input,
                     void (*when_slow)()) {
  const File in = make_stream();
  const File out = make_stream();
  const File errors = make_stream();
  if (!in.is_open() || !out.is_open() || !errors.is_open() || !write_all(in.descriptor(), input))
    return {.start_error = errno};

  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(),
                                 environment_without_preloads().data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return {.start_error = error};

  if (when_slow != nullptr && !ends_soon(child)) when_slow();
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {.output = out.read_all(),
          .errors = errors.read_all(),
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          .status = WIFEXITED(status) ? WEXITSTATUS(status) : 0};
}

}  // namespace gantry::base
