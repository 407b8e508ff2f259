#include "backends/mpi/server/forwarding.h"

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
constinit std::atomic<const char*> failure = nullptr;
constinit std::atomic<RunningRequest*> requests = nullptr;
constinit thread_local RunningRequest* own_request = nullptr;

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

[[noreturn]] void exit_with_reason(int /*signal*/ = 0) {
  dprintf(STDERR_FILENO, "gantry: error: %s: %s\n", own_name.data(), failure.load());
  _exit(EXIT_FAILURE);
}

}  // namespace

RunningRequest::RunningRequest() : next_(requests.load()) {
  while (!requests.compare_exchange_weak(next_, this)) {
  }
}

// Relaxed, here and in end(): a kernel's threads synchronise with this one when they start.
void RunningRequest::begin(int tag) {
  own_request = this;
  tag_.store(tag, std::memory_order_relaxed);
}

void RunningRequest::end() {
  tag_.store(0, std::memory_order_relaxed);
  own_request = nullptr;
}

int RunningRequest::count() {
  int running = 0;
  for (const RunningRequest* one = requests.load(); one != nullptr; one = one->next_) {
    running += one->tag_.load() != 0 ? 1 : 0;
  }
  return running;
}

// A thread of a kernel's team does not know its request, so it fails them all.
void RunningRequest::fail(const char* reason) {
  if (const char* none = nullptr; failure.compare_exchange_strong(none, reason)) {
    std::signal(SIGALRM, exit_with_reason);
    alarm(kSecondsToLinger);
    bool has_told = false;
    for (const RunningRequest* one = requests.load(); one != nullptr; one = one->next_) {
      const int tag = one->tag_.load();
      if (tag <= kControlTag || (own_request != nullptr && one != own_request)) continue;
      send_text(*to_program, {.kind = Reply::Kind::kDying, .tag = tag}, reason);
      has_told = true;
    }
    if (!has_told) exit_with_reason();
  }
  for (;;) pause();
}

void start_forwarding(Transport& transport, const std::string& host) {
  to_program = &transport;
  std::snprintf(own_name.data(), own_name.size(), "rank %d on %s", transport.rank(), host.c_str());
  stdout = open_stream<Reply::Kind::kOutput>();
  stderr = open_stream<Reply::Kind::kErrors>();
  base::divert_failures(RunningRequest::fail);
  std::atexit([] { RunningRequest::fail("a kernel called exit"); });

  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    std::array<char, 128> text{};
    const bool has_address = info->si_code > 0 && (signal == SIGSEGV || signal == SIGBUS);
    const int length = std::snprintf(text.data(), text.size(), "it crashed: %s", strsignal(signal));
    if (has_address) {
      std::snprintf(&text[length], text.size() - length, " at address %#lx",
                    reinterpret_cast<uintptr_t>(info->si_addr));
    }
    RunningRequest::fail(text.data());
  };
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace gantry::mpi
