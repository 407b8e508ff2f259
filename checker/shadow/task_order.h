// Which constructs the program has ordered, whatever order they happened to run in. The caller
// holds tables_lock().
//
// Two constructs are unordered only if one task has met both, the first was deferred, and neither a
// chain of dependences nor a wait lies between them. All others count as ordered.
#pragma once

#include <atomic>
#include <bitset>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <unordered_map>

#include "checker/findings/sources.h"
#include "checker/shadow/image.h"
#include "events/data_events.h"

namespace gantry::check {

/// A task's children since it last waited for them.
struct Family;

/// One of a family, and those that it comes after. Any that are kWindow or more older count too.
struct Ancestry {
  static constexpr size_t kWindow = 1024;

  uint64_t index = 0;
  std::bitset<kWindow> bits;  ///< Bit n is for the one whose index is n less.

  void add(const Ancestry& other);
  bool has(uint64_t other) const {
    return other <= index && (index - other >= kWindow || bits[index - other]);
  }
};

struct Position {
  std::shared_ptr<Family> family;  ///< Null if it comes after all that came earlier.
  Ancestry ancestry;

  bool is_ordered_with(const Position& other) const {
    return family == nullptr || family != other.family || ancestry.has(other.ancestry.index) ||
           other.ancestry.has(ancestry.index);
  }
};

/// A launch, or the copies of one data construct.
struct LaunchRecord {
  uint64_t first_team = 0;  ///< Teams are numbered across all launches.
  uint64_t end_team = 0;
  const Image* image = nullptr;  ///< Null for copies.
  Origin origin;
  Position position;
  std::atomic<bool> has_synchronised = false;  ///< Through the user's memory.
  uint32_t outputs = 0;                        ///< Blocks that it wrote, and that were not lost.
  uint32_t main_thread = 0;                    ///< That runs a team's serial code.

  /// As omp_get_thread_num() would give it.
  uint32_t number_of(uint32_t thread) const { return thread == main_thread ? 0 : thread; }
};

struct Family {
  struct Users {
    Ancestry writers;
    Ancestry all;
  };

  bool is_open = true;
  uint64_t size = 0;
  Ancestry awaited;  ///< By the parent.
  Ancestry with_dependences;
  Ancestry with_all_memory;
  std::unordered_map<uintptr_t, Users> users;
  std::unordered_map<events::data::TaskId, Ancestry> started;
  std::deque<std::shared_ptr<LaunchRecord>> launches;  ///< The newest kWindow.
};

class TaskOrder {
 public:
  using TaskId = events::data::TaskId;

  /// As for events::data::Listener.
  void note_dependences(TaskId parent, TaskId child, std::span<const abi::Dependence> dependences);
  void note_wait(TaskId parent);

  Position place(const events::data::Construct& construct);

 private:
  const std::shared_ptr<Family>& family_of(TaskId parent);

  std::unordered_map<TaskId, std::shared_ptr<Family>> families_;
};

}  // namespace gantry::check
