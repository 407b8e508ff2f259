#include "backends/hsa/chain.h"

namespace gantry::hsa {

using base::Status;

Status Chain::append(Submit submit) {
  if (end_ - first_ == kMostSteps) {
    // For half of them, so that the thread does not wake for every step.
    if (Status status = steps_.wait(*at(first_ + kMostSteps / 2)); !status.ok()) return status;
  }
  drop_finished();
  Step* step = nullptr;
  if (Status status = steps_.take(step); !status.ok()) return status;
  Status status = submit(*step, last() == nullptr ? hsa_signal_t{} : last()->signal);
  if (status.ok()) {
    held_[end_++ % kMostSteps] = step;
  } else {
    steps_.abandon(*step);
  }
  return status;
}

Status Chain::finish() {
  if (last() == nullptr) return {};
  Status status = steps_.wait(*last());
  if (status.ok()) drop_until(end_);
  return status;
}

void Chain::drop_until(size_t position) {
  while (first_ < position) steps_.release(*at(first_++));
}

void Chain::drop_finished() {
  size_t unfinished = first_;
  while (unfinished < end_ && at(unfinished)->is_done()) ++unfinished;
  if (unfinished > first_) drop_until(unfinished == end_ ? end_ : unfinished - 1);
}

}  // namespace gantry::hsa
