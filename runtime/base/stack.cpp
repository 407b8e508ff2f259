#include "base/stack.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/diagnostics.h"
#include "base/lock.h"
#include "base/thread_id.h"

namespace gantry::base {
namespace {

constinit Lock lock;
constinit std::atomic<AbandonedStack*> first = nullptr;

constexpr size_t kStackForMessage = size_t{32} << 10;

/// False too for a position outside the stack, such as a fiber's.
bool is_nearly_full(StackExtent stack, uintptr_t position) {
  return position - stack.begin < std::min(kStackForMessage, stack.size / 4);
}

}  // namespace

StackExtent stack_of_this_thread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* begin = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &begin, &size);
  pthread_attr_destroy(&attributes);
  return {.begin = reinterpret_cast<uintptr_t>(begin), .size = size};
}

void require_stack_to_nest(const char* constructs, size_t depth) {
  static constinit thread_local std::optional<StackExtent> stack;
  const auto position = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (stack && !is_nearly_full(*stack, position)) return;
  stack = stack_of_this_thread();  // The program may have raised the first thread's limit.
  if (!is_nearly_full(*stack, position)) return;
  fail(
      "%s are nested %zu deep, and this thread's stack of %zu KiB is full\n  nest fewer, or raise "
      "%s",
      constructs, depth, stack->size >> 10,
      thread_id() == getpid() ? "the first thread's stack with ulimit -s" : "OMP_STACKSIZE");
}

AbandonedStack::AbandonedStack() {
  const std::scoped_lock guard(lock);
  next_ = first.exchange(this);
}

AbandonedStack::~AbandonedStack() {
  const std::scoped_lock guard(lock);
  if (first == this) first = next_;
  for (AbandonedStack* stack = first; stack != nullptr; stack = stack->next_) {
    if (stack->next_ == this) stack->next_ = next_;
  }
}

bool AbandonedStack::contains(uintptr_t address) {
  if (first == nullptr) return false;
  const std::scoped_lock guard(lock);
  for (const AbandonedStack* stack = first; stack != nullptr; stack = stack->next_) {
    if (address - stack->extent_.begin < stack->extent_.size) return true;
  }
  return false;
}

}  // namespace gantry::base
