// The checks of what the host's code does, and its libraries.
#pragma once

#include <set>

#include "checker/shadow/host_interface.h"
#include "checker/shadow/memory.h"
#include "checker/shadow/task_order.h"

namespace gantry::check {

/// But for act(), the caller holds tables_lock().
class HostWatch {
 public:
  using TaskId = events::data::TaskId;

  /// A copy between the host and a device.
  struct Transfer {
    uintptr_t host;
    size_t bytes;
    bool writes_host;
    const Block& block;
    Origin origin;
  };

  explicit HostWatch(Memory& memory);

  void learn_tasks(TaskId (*running_task)()) { running_task_ = running_task; }
  void share_host_memory() { shares_host_memory_ = true; }

  /// A kernel has written the block, or the program has been given its address; or it is to be
  /// freed.
  void note_result(const std::shared_ptr<Block>& block);
  void note_exposure(Block& block);
  void forget(const Block& block);

  /// `parent` is the task that has deferred the construct at `position`, or null.
  void note_transfer(const Transfer& transfer, TaskId parent, const Position& position);
  /// After some task has waited.
  void drop_awaited();

  /// `code` is the return address of the hook.
  [[gnu::always_inline]] void act(uintptr_t address, size_t bytes, HostAction action,
                                  const void* code) {
    // Relaxed: the program orders its accesses with whatever makes a page worth watching.
    const bool is_plain = action <= HostAction::kWrite && bytes <= kPage;
    if (is_plain && (watchers_of(address).load(std::memory_order_relaxed) |
                     watchers_of(address + bytes - 1).load(std::memory_order_relaxed)) == 0)
      return;
    act_slowly(address, bytes, action, code);
  }

 private:
  static constexpr size_t kPage = 4096;
  static constexpr size_t kCountedPages = size_t{1} << 22;

  /// Bytes of the host that something else may use until the program waits for it.
  struct Loan {
    uintptr_t begin;
    size_t bytes;
    bool is_written;
    Origin origin;
    Subject subject{};  ///< The rest is only for a deferred construct's.
    TaskId parent = nullptr;
    Position position{};

    bool clashes_with(uintptr_t address, size_t count, bool writes) const {
      return (writes || is_written) && address < begin + bytes && begin < address + count;
    }
  };

  /// Bytes that are all in one mapping that a kernel has written, or in none, and that nothing else
  /// concerns.
  struct Span {
    uint64_t version = 0;
    uintptr_t begin = 0;
    uintptr_t end = 0;
    std::shared_ptr<Block> block;
  };

  std::atomic<uint32_t>& watchers_of(uintptr_t address) const {
    return watchers_[address / kPage % kCountedPages];
  }
  void count_watcher(uintptr_t begin, size_t bytes, int change);
  void act_slowly(uintptr_t address, size_t bytes, HostAction action, const void* code);
  void access(uintptr_t address, size_t bytes, HostAction action, const void* code);
  bool is_first(const void* code, Check check);
  Span span_around(uintptr_t address) const;
  bool access_device(uintptr_t address, size_t bytes, HostAction action, const void* code);
  void access_as_device(uintptr_t address, size_t bytes, HostAction action);
  void access_mapped(Block& block, uintptr_t address, size_t bytes, bool writes, const void* code);
  void check_loans(uintptr_t address, size_t bytes, HostAction action, const void* code);
  void end_life(uintptr_t address, size_t bytes);

  Memory& memory_;
  Pages counts_;
  /// For each page, modulo their number, how many of the things below concern it.
  std::atomic<uint32_t>* watchers_;
  std::atomic<uint64_t> version_ = 1;  ///< Of those things.
  std::multimap<uintptr_t, std::shared_ptr<Block>>
      with_results_;                     ///< By their address on the host.
  std::map<uintptr_t, size_t> exposed_;  ///< The size, by the device's address.
  std::deque<Loan> to_constructs_;
  std::vector<Loan> to_messages_;
  std::set<std::pair<const void*, Check>> reported_;
  TaskId (*running_task_)() = nullptr;
  bool shares_host_memory_ = false;
};

}  // namespace gantry::check
