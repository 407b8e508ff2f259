// A work-stealing deque whose thieves may inspect an item before they take it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "base/lock.h"
#include "base/os.h"

namespace gantry::sync {

/// Whether a thief gives up when another is at work, or waits its turn.
enum class Effort : uint8_t { kQuick, kThorough };

/// The owner pushes and pops at the bottom without a lock; thieves take from the top under one.
///
/// A thief first claims the top item, as in Cilk's THE protocol. While the claim stands the owner
/// cannot take that item, so the thief may follow its pointers and then keep or leave it. Chase and
/// Lev's deque has no such moment, and could obey the constraint on tied tasks only approximately.
template <class T>
class Deque {
 public:
  using Position = int64_t;

  /// Where the next push goes. Owner only; relaxed because only the owner writes it.
  Position bottom() const { return bottom_.load(std::memory_order_relaxed); }

  /// Owner only. Looks at the thieves' cache line only if the answer may be yes.
  bool holds_at_least(Position count) {
    if (bottom() - known_top_ < count) return false;
    return bottom() - refresh_top() >= count;
  }

  /// Owner only. The final store is sequentially consistent, so a bell may be rung after it.
  void push(T* item) {
    if (holds_at_least(capacity_)) [[unlikely]] {
      grow();
    }
    const Position position = bottom();
    slot(position) = item;
    bottom_.store(position + 1);
  }

  /// Owner only. Takes the newest item, unless it lies below `floor`.
  T* pop(Position floor) {
    const Position position = bottom() - 1;
    if (position < floor || position < known_top_) return nullptr;
    // Each side stores its own index and then loads the other's, all sequentially consistent, so
    // at least one of them notices when both reach for the same item.
    bottom_.store(position);
    if (claimed_.load() <= position) [[likely]] {
      return slot(position);
    }
    return pop_contested(position);
  }

  /// Takes the oldest item if `wanted(item)` agrees.
  template <class Wanted>
  T* steal(Effort effort, Wanted wanted) {
    if (top_.load() >= bottom_.load()) return nullptr;
    if (effort == Effort::kThorough) {
      lock_.lock();
    } else if (lock_.holder() != 0 || !lock_.try_lock()) {
      return nullptr;  // Looking first keeps a crowd of idle threads from writing this cache line.
    }
    const std::scoped_lock guard(std::adopt_lock, lock_);
    const Position position = top_.load();
    claimed_.store(position + 1);
    if (position >= bottom_.load() || !wanted(*slot(position))) {
      claimed_.store(position);
      return nullptr;
    }
    T* item = slot(position);
    // Release: the owner reuses the slot only after it was read.
    top_.store(position + 1, std::memory_order_release);
    return item;
  }

 private:
  static constexpr Position kFirstCapacity = 64;

  T*& slot(Position position) { return slots_[position & (capacity_ - 1)]; }

  // Acquire: pairs with the last store of steal().
  Position refresh_top() { return known_top_ = top_.load(std::memory_order_acquire); }

  [[gnu::noinline]] T* pop_contested(Position position) {
    const std::scoped_lock guard(lock_);
    if (refresh_top() <= position) return slot(position);
    bottom_.store(position + 1);
    return nullptr;
  }

  [[gnu::noinline]] void grow() {
    const Position capacity = capacity_ == 0 ? kFirstCapacity : 2 * capacity_;
    auto slots = std::make_unique<T*[]>(capacity);
    const std::scoped_lock guard(lock_);
    for (Position i = refresh_top(); i < bottom(); ++i) slots[i & (capacity - 1)] = slot(i);
    slots_ = std::move(slots);
    capacity_ = capacity;
  }

  alignas(base::kCacheLine) std::atomic<Position> bottom_ = 0;
  Position known_top_ = 0;  ///< Never above top_.
  Position capacity_ = 0;
  std::unique_ptr<T*[]> slots_;

  alignas(base::kCacheLine) std::atomic<Position> top_ = 0;
  std::atomic<Position> claimed_ = 0;  ///< Equals top_, or is one more while a thief decides.
  base::Lock lock_;
};

}  // namespace gantry::sync
