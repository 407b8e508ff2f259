#include "backends/mpi/server/voice.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "backends/mpi/server/execution.h"
#include "base/diagnostics.h"

namespace gantry::mpi {
namespace {

// Rank 0 reports the failure and the launcher then ends this rank. If either does not, it goes
// after this long. That also covers a crash inside MPI, after which no reply can be sent.
constexpr unsigned kSecondsToLinger = 5;

constinit Transport* to_program = nullptr;
constinit std::array<char, 128> own_name{};
constinit std::atomic<const char*> last_words = nullptr;
constinit std::atomic<Voice::Errand*> errands = nullptr;
constinit thread_local Voice::Errand* own_errand = nullptr;

template <Reply::Kind kKind>
FILE* open_stream() {
  const auto write = [](void* /*cookie*/, const char* text, size_t bytes) {
    send_text(*to_program, {.kind = kKind, .tag = kControlTag}, {text, bytes});
    return static_cast<ssize_t>(bytes);
  };
  FILE* stream = fopencookie(nullptr, "w", {.write = write});
  std::setvbuf(stream, nullptr, _IONBF, 0);
  return stream;
}

[[noreturn]] void leave_with_last_words(int /*signal*/ = 0) {
  dprintf(STDERR_FILENO, "gantry: error: %s: %s\n", own_name.data(), last_words.load());
  _exit(EXIT_FAILURE);
}

}  // namespace

Voice::Errand::Errand() : next_(errands.load()) {
  own_errand = this;
  while (!errands.compare_exchange_weak(next_, this)) {
  }
}

int Voice::Errand::count() {
  int running = 0;
  for (const Errand* one = errands.load(); one != nullptr; one = one->next_) {
    running += one->tag_.load() != 0 ? 1 : 0;
  }
  return running;
}

// A thread of a kernel's team does not know its request, so it fails them all.
void Voice::die(const char* reason) {
  if (const char* none = nullptr; last_words.compare_exchange_strong(none, reason)) {
    std::signal(SIGALRM, leave_with_last_words);
    alarm(kSecondsToLinger);
    bool has_told = false;
    for (const Errand* one = errands.load(); one != nullptr; one = one->next_) {
      const int tag = one->tag_.load();
      if (tag <= kControlTag || (own_errand != nullptr && one != own_errand)) continue;
      send_text(*to_program, {.kind = Reply::Kind::kDying, .tag = tag}, reason);
      has_told = true;
    }
    if (!has_told) leave_with_last_words();
  }
  for (;;) pause();
}

void Voice::start(Transport& transport, const std::string& host) {
  to_program = &transport;
  std::snprintf(own_name.data(), own_name.size(), "rank %d on %s", transport.rank(), host.c_str());
  stdout = open_stream<Reply::Kind::kOutput>();
  stderr = open_stream<Reply::Kind::kErrors>();
  base::divert_failures(die);
  std::atexit([] { die("a kernel called exit"); });

  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    std::array<char, 128> text{};
    const bool has_address = info->si_code > 0 && (signal == SIGSEGV || signal == SIGBUS);
    const int length =
        std::snprintf(text.data(), text.size(), "it crashed: %s", sigdescr_np(signal));
    if (has_address) {
      std::snprintf(&text[length], text.size() - length, " at address %#lx",
                    reinterpret_cast<uintptr_t>(info->si_addr));
    }
    die(text.data());
  };
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace gantry::mpi
