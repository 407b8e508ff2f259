// Sees deferred batches through.
#pragma once

#include <atomic>
#include <deque>

#include "backends/device.h"
#include "backends/mpi/link.h"
#include "backends/progress.h"
#include "base/lock.h"
#include "base/wait.h"

namespace gantry::mpi {

class Queue;

/// One device's deferred batches.
struct Backlog {
  int in_flight = 0;
  std::deque<Queue*> held_back;
};

/// Waiting threads poll it, and so does a thread of its own while any batch is out.
class Completer final : backend::Pollable {
 public:
  Completer(Link& link, backend::HostServices& host) : link_(link), host_(host) { enrol(); }

  /// Sends the queue's batch, now or when its device has room, and later resumes what follows.
  void submit(Queue& queue);

  /// Sends it now if it is held back, because a thread waits for it.
  void hurry(Queue& queue);

 private:
  void live();
  bool has_threads() override {
    if (link_.is_cut()) return false;  // A fork has left the thread behind.
    const std::scoped_lock guard(lock_);
    return has_thread_;
  }
  bool poll() override;
  void wake_threads() override { work_arrived_.ring(); }
  void send(Queue& queue);
  void make_room(Backlog& backlog);
  bool try_retire();

  Link& link_;
  backend::HostServices& host_;
  base::Lock lock_;  ///< Guards the backlogs too.
  bool has_thread_ = false;
  std::atomic<int> batches_ = 0;
  base::Bell work_arrived_;
};

}  // namespace gantry::mpi
