#include "backends/hsa/chain.h"

namespace gantry::hsa {

using base::Status;

Status Chain::append(Submit submit) {
  if (end_ - first_ == kMostCommands) {
    // For half of them, so that the thread does not wake for every command.
    if (Status status = commands_.wait(*at(first_ + kMostCommands / 2)); !status.ok())
      return status;
  }
  drop_finished();
  Command* command = nullptr;
  if (Status status = commands_.take(command); !status.ok()) return status;
  Status status = submit(*command, last() == nullptr ? hsa_signal_t{} : last()->signal);
  if (status.ok()) {
    held_[end_++ % kMostCommands] = command;
  } else {
    commands_.abandon(*command);
  }
  return status;
}

Status Chain::finish() {
  if (last() == nullptr) return {};
  Status status = commands_.wait(*last());
  if (status.ok()) drop_until(end_);
  return status;
}

void Chain::drop_until(size_t position) {
  while (first_ < position) commands_.release(*at(first_++));
}

void Chain::drop_finished() {
  size_t unfinished = first_;
  while (unfinished < end_ && at(unfinished)->is_done()) ++unfinished;
  if (unfinished > first_) drop_until(unfinished == end_ ? end_ : unfinished - 1);
}

}  // namespace gantry::hsa
