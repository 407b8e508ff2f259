#include "simulator/engine/signals.h"

#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <csignal>
#include <memory>

#include "simulator/engine/team.h"

namespace gantry::sim {
namespace {

constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL};
constexpr size_t kHandlerStackBytes = 128 << 10;

constinit std::array<struct sigaction, NSIG> programs_actions{};

Fault place_of(const mcontext_t& machine) {
  const auto pointer = [](auto word) { return reinterpret_cast<const void*>(word); };
#if defined(__x86_64__)
  return {.instruction = pointer(machine.gregs[REG_RIP]),
          .stack_pointer = pointer(machine.gregs[REG_RSP]),
          .frame = pointer(machine.gregs[REG_RBP])};
#else
  return {.instruction = pointer(machine.pc),
          .stack_pointer = pointer(machine.sp),
          .frame = pointer(machine.regs[29])};
#endif
}

void pass_to_program(int number, siginfo_t* info, void* context) {
  const struct sigaction& action = programs_actions[number];
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
      (action.sa_flags & SA_RESETHAND) != 0) {
    // A fault repeats when this returns; a signal that was sent does not.
    sigaction(number, &action, nullptr);
    if (info->si_code <= 0) raise(number);
    return;
  }
  if ((action.sa_flags & SA_SIGINFO) != 0) return action.sa_sigaction(number, info, context);
  action.sa_handler(number);
}

// It leaves by switching fibers, so it is installed without blocking any signal.
void handle(int number, siginfo_t* info, void* context) {
  Team* team = Team::running();
  if (team == nullptr || info->si_code <= 0) return pass_to_program(number, info, context);
  Fault fault = place_of(static_cast<ucontext_t*>(context)->uc_mcontext);
  if (number == SIGFPE || number == SIGILL) {
    fault.failure = Failure::kBadInstruction;
    fault.what = number == SIGFPE ? "divided an integer by zero, or the least integer by -1"
                                  : "reached code that the compiler took to be unreachable";
  } else if (team->current_stack().is_guard(info->si_addr)) {
    fault.failure = Failure::kStackOverflow;
    fault.what = "overflowed its stack";
  } else {
    fault.failure = Failure::kBadAddress;
    // The processor does not tell an address that lies outside the whole address space.
    const bool is_told = info->si_code != SI_KERNEL;
    fault.what = is_told ? "used the invalid address" : "used a wild or misaligned address";
    if (is_told) fault.address = info->si_addr;
  }
  team->fail(fault);
}

void install_handlers() {
  struct sigaction action{};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int number : kSignals) sigaction(number, &action, &programs_actions[number]);
}

/// Room for the handler when a simulated thread's own stack is full.
class HandlerStack {
 public:
  HandlerStack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    memory_ = std::make_unique_for_overwrite<std::byte[]>(kHandlerStackBytes);
    stack = {.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kHandlerStackBytes};
    sigaltstack(&stack, nullptr);
  }
  HandlerStack(const HandlerStack&) = delete;
  HandlerStack& operator=(const HandlerStack&) = delete;

  ~HandlerStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (memory_ != nullptr) sigaltstack(&none, nullptr);
  }

 private:
  std::unique_ptr<std::byte[]> memory_;
};

}  // namespace

// A thread-local variable would take the loader's lock to register its destructor, and a thread in
// dlopen or dlclose may be waiting for this one.
void catch_faults_on_this_thread() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit pthread_key_t key = 0;
  pthread_once(&once, [] {
    install_handlers();
    pthread_key_create(&key, [](void* stack) { delete static_cast<HandlerStack*>(stack); });
  });
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new HandlerStack);
}

}  // namespace gantry::sim
