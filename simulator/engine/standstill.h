// Finding out that all the running teams of a launch only spin.
#pragma once

#include <cstdint>
#include <mutex>

namespace gantry::sim {

/// Any movement begins a new epoch. There is a standstill when every host thread has made a whole
/// pass over its teams within one epoch. A thread that the system keeps from running makes no pass,
/// so a lock that it holds is not mistaken for one that nobody will release.
class Standstill {
 public:
  /// What it knows about one host thread.
  struct Witness {
    uint64_t epoch = 0;  ///< In which its current pass began.
    bool has_confirmed = false;
  };

  void join() { change_members(+1); }
  void leave() { change_members(-1); }

  /// Ends a pass, and returns whether there is a standstill.
  bool end_pass(Witness& witness, bool has_moved) {
    const std::scoped_lock guard(lock_);
    if (has_moved) begin_epoch();
    if (witness.epoch != epoch_) {
      witness = {.epoch = epoch_};
      return false;
    }
    if (!witness.has_confirmed) ++confirmations_;
    witness.has_confirmed = true;
    return confirmations_ == members_;
  }

 private:
  void begin_epoch() {
    ++epoch_;
    confirmations_ = 0;
  }

  void change_members(int change) {
    const std::scoped_lock guard(lock_);
    members_ += change;
    begin_epoch();
  }

  std::mutex lock_;
  uint64_t epoch_ = 0;
  int members_ = 0;
  int confirmations_ = 0;
};

}  // namespace gantry::sim
