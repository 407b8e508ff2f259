// Sees deferred batches through.
#pragma once

#include <atomic>
#include <deque>

#include "backends/device.h"
#include "backends/mpi/link.h"
#include "backends/on_demand_threads.h"
#include "backends/progress.h"
#include "base/lock.h"

namespace gantry::mpi {

class Queue;

/// One device's deferred batches.
struct Backlog {
  int in_flight = 0;
  std::deque<Queue*> held_back;
};

/// Waiting threads poll it, and so does a thread of its own while any batch is out.
class Completer final : backend::Pollable, backend::OnDemandThreads::Job {
 public:
  Completer(Link& link, backend::HostServices& host) : link_(link), thread_(*this, &host) {
    enrol();
  }

  /// Sends the queue's batch, now or when its device has room, and later resumes what follows.
  void submit(Queue& queue);

  /// Sends it now if it is held back, because a thread waits for it.
  void hurry(Queue& queue);

 private:
  bool poll() override;
  bool has_work() override { return batches_.load() > 0 && !link_.is_cut(); }
  void work() override;
  void send(Queue& queue);
  void make_room(Backlog& backlog);

  Link& link_;
  base::Lock lock_;  ///< Guards the backlogs.
  std::atomic<int> batches_ = 0;
  backend::OnDemandThreads thread_;
};

}  // namespace gantry::mpi
