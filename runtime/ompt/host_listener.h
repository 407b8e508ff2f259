// Turns the host's events into OMPT callbacks, and keeps each thread's activations up to date.
#pragma once

#include "events/listener.h"

namespace gantry::entry::ompt {

class HostListener final : public events::Listener {
 public:
  using Moment = events::Moment;

  // regions.cpp
  void on(Moment moment, const events::Thread& thread) override;
  void on(Moment moment, const events::Parallel& parallel) override;
  void on(Moment moment, const events::ImplicitTask& implicit) override;
  void on(Moment moment, const events::Loop& loop) override;
  void on(Moment moment, const events::Work& work) override;
  void on(const events::Dispatch& dispatch) override;
  bool knows_current_task() const override;

  // synchronization.cpp
  void on(Moment moment, const events::Wait& wait) override;
  void on(Moment moment, const events::Reduction& reduction) override;
  void on(Moment moment, const events::MutexWait& wait) override;
  void on(const events::MutexChange& change) override;
  void on(const events::TaskgroupOpened& group) override;
  void on(const events::Cancel& cancel) override;
  void on(const events::Flush& flush) override;
  void on(const events::Error& error) override;

  // tasks.cpp
  void on(Moment moment, const events::DependenceWait& wait) override;
  void on(Moment moment, const events::Yield& yield) override;
  void on(const events::Doacross& doacross) override;
  void on(const events::TaskCreated& created) override;
  void on(const events::TaskEdge& edge) override;
  void on(const events::TaskEntered& entered) override;
  void on(const events::TaskLeft& left) override;
  void on(const events::TaskFulfilled& fulfilled) override;
  bool wants_edges() const override;

 private:
  /// Ends the current task's loop, if it is in one.
  static void end_loop(events::Caller caller);
};

inline HostListener& host_listener() {
  static constinit HostListener listener;
  return listener;
}

}  // namespace gantry::entry::ompt
