#include "backends/hosted/queue.h"

#include <cstring>
#include <utility>

#include "backends/hosted/runners.h"
#include "base/sanitizer.h"

namespace gantry::hosted {

void Queue::add(const Command& command) {
  if (mode_ == backend::QueueMode::kBlocking) return run(command);
  commands_.push_back(command);
}

base::Status Queue::finish() {
  run_until(first_ + commands_.size());
  first_ += commands_.size();
  commands_.clear();
  return std::exchange(status_, {});
}

void Queue::then(backend::Continuation& next) {
  next_ = &next;
  base::sanitizer::release(this);
  is_up_for_grabs_.store(true);
  bell_.ring();
  runners_.submit(*this);
}

base::Status Queue::run_batch() {
  base::wait_until(bell_, [&] { return try_claim(); });
  return finish();
}

// All the runners may be in long kernels, so a thread that needs a copy done does it itself.
void Queue::wait_for(uint64_t position) {
  bool has_claimed = false;
  base::wait_until(bell_, [&] {
    if (has_reached(position)) return true;
    has_claimed = try_claim();
    return has_claimed;
  });
  if (!has_claimed) return;
  run_until(position);
  is_up_for_grabs_.store(true);
  bell_.ring();
}

void Queue::run_until(uint64_t position) {
  base::sanitizer::acquire(this);
  for (uint64_t done = completed_.load(); done < position; ++done) {
    run(commands_[done - first_]);
    base::sanitizer::release(this);
    completed_.store(done + 1);
    bell_.ring();
  }
}

void Queue::run(const Command& command) {
  if (!status_.ok()) return;
  if (const auto* copies = std::get_if<std::span<const backend::Copy>>(&command)) {
    for (const backend::Copy& copy : *copies) backend::copy_on_host(copy);
  } else if (const auto* fill = std::get_if<Fill>(&command)) {
    std::memset(reinterpret_cast<void*>(fill->address), fill->value, fill->bytes);
  } else if (const auto* launch = std::get_if<backend::Launch>(&command)) {
    status_ = processor_.execute(*launch);
  } else if (const auto* time = std::get_if<base::Nanoseconds*>(&command)) {
    **time = base::now();
  }
}

backend::Queue& QueuePool::borrow(backend::QueueMode mode) {
  const std::scoped_lock guard(runners_.lock());
  Queue& queue = idle_ == nullptr ? *new Queue(processor_, runners_)
                                  : *std::exchange(idle_, idle_->next_in_line);
  queue.mode_ = mode;
  return queue;
}

void QueuePool::give_back(backend::Queue& queue) {
  auto& own = static_cast<Queue&>(queue);
  const std::scoped_lock guard(runners_.lock());
  own.next_in_line = std::exchange(idle_, &own);
}

}  // namespace gantry::hosted
