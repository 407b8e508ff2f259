// The calling thread's stack.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gantry::base {

struct StackExtent {
  uintptr_t begin = 0;
  size_t size = 0;

  bool operator==(const StackExtent&) const = default;
};

/// Slow on the process's first thread, where it reads /proc.
StackExtent stack_of_this_thread();

/// Constructs that nest less deeply are spared the next function.
inline constexpr int kDeepNesting = 64;

/// Ends the program with a message if the stack is all but full, which would end it without one.
[[gnu::cold]] void require_stack_to_nest(const char* constructs, size_t depth);

/// While it lives, the calling thread's stack is not to be written by deferred copies: after a
/// return from main or from a thread's function, other frames lie where the variables were.
class AbandonedStack {
 public:
  AbandonedStack();
  AbandonedStack(const AbandonedStack&) = delete;
  AbandonedStack& operator=(const AbandonedStack&) = delete;
  ~AbandonedStack();

  /// Whether `address` lies in any such stack. One load if there is none.
  static bool contains(uintptr_t address);

 private:
  StackExtent extent_ = stack_of_this_thread();
  AbandonedStack* next_ = nullptr;
};

}  // namespace gantry::base
