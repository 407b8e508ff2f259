// The memory on which simulated threads run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gantry::sim {

/// The most stacks that a launch uses. Each takes two of the 65,530 mappings that Linux allows.
inline constexpr uint32_t kStackBudget = 16384;

/// Between two guards: a stack that grows down from `top`, and a path that grows up from it.
struct Stack {
  std::byte* mapping = nullptr;
  std::byte* bottom = nullptr;
  std::byte* top = nullptr;
  std::byte* end = nullptr;

  uint32_t* path() const { return reinterpret_cast<uint32_t*>(top); }
  bool holds(const void* address) const { return address >= bottom && address < top; }
  bool is_guard(const void* address) const {
    return address >= mapping && address < end && !holds(address);
  }
};

/// Keeps stacks of one size for reuse. One host thread uses it at a time.
class StackPool {
 public:
  StackPool() { idle_.reserve(kStackBudget); }
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool() { trim(0); }

  /// Sets how much a kernel's frames may take. No stack may be in use.
  void set_size(size_t bytes);

  /// One without a mapping if the system has no room.
  Stack take();

  /// It stays intact until the next take() or trim().
  void give_back(const Stack& stack) { idle_.push_back(stack); }

  void trim(size_t count);

 private:
  std::vector<Stack> idle_;
  size_t bytes_ = 0;
  size_t made_ = 0;
};

}  // namespace gantry::sim
