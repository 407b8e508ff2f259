#include "guard.h"

#include <llvm/Support/ErrorHandling.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <new>

#include "tools/common/exit_status.h"
#include "tools/common/terminal.h"

namespace gantry::inspect {
namespace {

constexpr std::array kCrashes = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};

constinit std::string_view message;

/// The crash may be an overflow of the stack.
constinit std::array<char, size_t{64} << 10> signal_stack{};

[[noreturn]] void refuse() {
  write(STDERR_FILENO, message.data(), message.size());
  _exit(static_cast<int>(command::Failure::kGeneral));
}

}  // namespace

Guard::Guard(const std::string& refusal, size_t file_bytes)
    : message_("gantry: " + command::printable(refusal) + '\n') {
  message = message_;
  const stack_t stack = {.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = [](int) { refuse(); };
  action.sa_flags = SA_ONSTACK;
  for (const int signal : kCrashes) sigaction(signal, &action, nullptr);
  llvm::install_fatal_error_handler([](void*, const char*, bool) { refuse(); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { refuse(); });
  std::set_new_handler(refuse);

  constexpr rlim_t kLeastBytes = rlim_t{2} << 30;
  constexpr rlim_t kGrowth = 100;
  getrlimit(RLIMIT_DATA, &given_limit_);
  rlimit limit = given_limit_;
  limit.rlim_cur = std::min(limit.rlim_cur, kLeastBytes + kGrowth * file_bytes);
  setrlimit(RLIMIT_DATA, &limit);
}

Guard::~Guard() {
  setrlimit(RLIMIT_DATA, &given_limit_);
  std::set_new_handler(nullptr);
  llvm::remove_bad_alloc_error_handler();
  llvm::remove_fatal_error_handler();
  for (const int signal : kCrashes) std::signal(signal, SIG_DFL);
}

}  // namespace gantry::inspect
