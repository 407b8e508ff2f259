// Rank 0's end of all messages. It has no thread: whoever waits moves everything along.
#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <vector>

#include "backends/mpi/exchange.h"
#include "backends/mpi/flow.h"
#include "base/function_ref.h"
#include "base/lock.h"

namespace gantry::mpi {

/// Any thread may call it.
class Link {
 public:
  /// `hosts` names each rank's machine.
  Link(Transport& transport, std::vector<std::string> hosts);

  Transport& transport() const { return transport_; }

  /// "rank 2 on node17".
  std::string describe(int rank) const;

  /// `partner`, unless null, is the request that sends what `exchange` receives from a serving
  /// rank. With an `owner`, the end is also reported through take_finished().
  void send(Exchange& exchange, Exchange* partner = nullptr, void* owner = nullptr);

  /// Sends it and waits.
  base::Status call(Exchange& exchange, Exchange* partner = nullptr);

  /// Moves messages along until `done`.
  void wait(base::FunctionRef<bool()> done);

  /// The same once, unless another thread is at it. Returns whether a reply came.
  bool poll();
  Pace::Traffic traffic() const;

  /// The owner of an exchange that is over, or null.
  void* take_finished();

  /// From now on every request fails for this reason, and MPI is not called.
  void cut(const char* reason) { why_cut_ = reason; }
  bool is_cut() const { return why_cut_.load() != nullptr; }

  /// Whether a rank has said that it is ending. The program must not go on.
  bool has_lost_rank() const { return has_lost_rank_.load(); }

  /// Tells every rank to leave, and ends MPI.
  void close();

 private:
  int take_tag(Exchange& exchange);
  void start(Exchange& part, int tag, int peer_tag);
  void advance_flows();
  void take_reply();
  void conclude(Exchange& part);
  void give_up(Exchange& lead, base::Status status);
  void complete(Exchange& lead);

  Transport& transport_;
  const std::vector<std::string> hosts_;
  std::atomic<const char*> why_cut_ = nullptr;
  std::atomic<bool> has_lost_rank_ = false;
  std::atomic<bool> has_flows_ = false;

  base::Lock lock_;
  Inbox inbox_;
  Frame reply_;
  std::vector<Exchange*> by_tag_{nullptr};
  std::vector<int> free_tags_;
  std::vector<Exchange*> flowing_;
  std::deque<void*> finished_;
};

}  // namespace gantry::mpi
