#include "tools/common/program.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/format.h>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "base/diagnostics.h"
#include "base/file.h"
#include "tools/common/exit_status.h"

namespace gantry::command {
namespace {

/// Every soname of LLVM's and GCC's runtimes, from packaging/stubs/CMakeLists.txt.
constexpr std::array kStubs = {GANTRY_STUBS};

/// Why the loader cannot use the stubs in `folder`, or nothing if it can.
std::string find_obstacle(const std::filesystem::path& folder) {
  if (folder.native().find_first_of(":;") != std::string::npos) {
    return base::format("the loader cannot search '%s'. Move Gantry to a path without ':' or ';'.",
                        folder.c_str());
  }
  for (const char* stub : kStubs) {
    const std::filesystem::path file = folder / stub;
    if (access(file.c_str(), R_OK) != 0) {
      return base::format("cannot read '%s': %s. Install Gantry again.", file.c_str(),
                          std::strerror(errno));
    }
  }
  return {};
}

/// A program's RPATH outranks LD_LIBRARY_PATH, but nothing is searched for once a preloaded
/// library has the soname.
void put_stubs_first(const std::filesystem::path& folder) {
  // LD_PRELOAD splits at spaces; LD_LIBRARY_PATH does not, and finds the aliases.
  const bool use_aliases = folder.native().find(' ') != std::string::npos;
  for (const std::string stub : kStubs) {
    prepend_to_variable("LD_PRELOAD", use_aliases ? "gantry-" + stub : (folder / stub).native());
  }
  prepend_to_variable("LD_LIBRARY_PATH", folder);
}

/// What users and job schedulers send to a program.
constexpr std::array kRelayedSignals = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                        SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

constinit std::atomic<pid_t> running_child = 0;
constinit std::array<std::atomic<bool>, NSIG> was_relayed{};

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
}

void relay(int signal, siginfo_t* info, void* /*context*/) {
  const pid_t child = running_child;
  if (child == 0) {
    // `timeout` and mpirun signal both a process and its group: the echo must not cut off a report.
    if (!was_relayed[signal]) die_of(signal);
    return;
  }
  // The terminal signals the whole process group, and so does a program that calls kill(0, ...).
  const bool is_from_keyboard =
      info->si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
  if (is_from_keyboard || (info->si_code == SI_USER && info->si_pid == child)) return;
  const int saved_errno = errno;
  was_relayed[signal] = true;
  kill(child, signal);
  errno = saved_errno;
}

void relay_signals_to(pid_t child) {
  running_child = child;
  struct sigaction action = {};
  action.sa_sigaction = relay;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : kRelayedSignals) {
    struct sigaction old = {};
    sigaction(signal, nullptr, &old);
    if (old.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

/// Starts the child with the signal mask and dispositions that this process was given. If the
/// program cannot start, the child writes a byte to `failures`.
pid_t start_child(Command command, int failures) {
  sigset_t all;
  sigset_t given_mask;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &given_mask);
  // With SIGCHLD ignored there would be no status to wait for.
  const sighandler_t given_handler = std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child > 0) relay_signals_to(child);
  sigprocmask(SIG_SETMASK, &given_mask, nullptr);
  if (child > 0) return child;

  std::signal(SIGCHLD, given_handler);
  // SIGKILL cannot be relayed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) std::raise(SIGKILL);
  const int status = become_program(command);
  write(failures, "!", 1);
  _exit(status);
}

}  // namespace

std::filesystem::path installed(const std::filesystem::path& relative) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

void prepend_to_variable(const char* variable, std::string entry) {
  // An empty entry would stand for the working directory.
  const char* old = std::getenv(variable);
  if (old != nullptr && *old != '\0') entry.append(":").append(old);
  setenv(variable, entry.c_str(), /*replace=*/1);
}

void preload(const char* relative) {
  const std::filesystem::path library = installed(relative);
  if (access(library.c_str(), R_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + library.native());
  }
  // LD_PRELOAD splits at spaces; LD_LIBRARY_PATH does not.
  const bool has_space = library.native().find(' ') != std::string::npos;
  if (has_space) prepend_to_variable("LD_LIBRARY_PATH", library.parent_path());
  prepend_to_variable("LD_PRELOAD", has_space ? library.filename() : library);
}

int become_tool(const char* relative, std::vector<std::string> arguments) {
  std::string tool = installed(relative);
  std::vector<char*> words{tool.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(words[0], words.data());
  return give_up(Failure::kCannotExecute, fmt::format("cannot run '{}': {}. Install Gantry again.",
                                                      tool, std::strerror(errno)));
}

int become_program(Command command) {
  const std::filesystem::path folder = installed("lib/gantry/compat");
  if (const std::string obstacle = find_obstacle(folder); !obstacle.empty()) {
    return give_up(Failure::kCannotExecute, obstacle);
  }
  put_stubs_first(folder);

  execvp(command[0], command);
  const int reason = errno;
  const bool is_here = std::strchr(command[0], '/') == nullptr && access(command[0], X_OK) == 0;
  const std::string hint = is_here ? base::format(" Did you mean './%s'?", command[0]) : "";
  return give_up(
      reason == ENOENT ? Failure::kNotFound : Failure::kCannotExecute,
      base::format("cannot run '%s': %s.%s", command[0], std::strerror(reason), hint.c_str()));
}

Ending run_child(Command command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  const base::File failures(ends[0]);
  const base::File write_end(ends[1]);
  std::fflush(nullptr);
  const pid_t child = start_child(command, write_end.descriptor());

  // The child is reaped only once nothing can signal it, since its number is then free for reuse.
  siginfo_t info = {};
  while (waitid(P_PID, child, &info, WEXITED | WNOWAIT) != 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait");
  }
  running_child = 0;
  waitpid(child, nullptr, 0);

  char mark = 0;
  const bool has_exited = info.si_code == CLD_EXITED;
  return {.has_started = read(failures.descriptor(), &mark, 1) != 1,
          .process = child,
          .status = has_exited ? info.si_status : 0,
          .signal = has_exited ? 0 : info.si_status};
}

int pass_on(const Ending& ending) {
  std::fflush(nullptr);
  if (ending.signal == 0) return ending.status;
  // A core file of this process would replace the program's.
  prctl(PR_SET_DUMPABLE, 0);
  die_of(ending.signal);
  // Only a container's first process survives that.
  constexpr int kShellSignalBase = 128;
  return kShellSignalBase + ending.signal;
}

}  // namespace gantry::command
