#include "backends/hsa/event.h"

#include <utility>

namespace gantry::hsa {
namespace {

using base::Nanoseconds;
using base::Status;

/// One moment on both clocks.
struct ClockPair {
  uint64_t ticks = 0;
  Nanoseconds time = 0;
};

/// The tightest of a few readings, since the thread may lose its processor in the middle of one.
Status read_clocks(ClockPair& pair) {
  constexpr int kReadings = 3;
  Nanoseconds least_gap = base::kNever;
  for (int i = 0; i < kReadings; ++i) {
    uint64_t ticks = 0;
    const Nanoseconds before = base::now();
    Status status = rocr.system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &ticks);
    const Nanoseconds gap = base::now() - before;
    if (!status.ok()) return status;
    if (gap >= least_gap) continue;
    least_gap = gap;
    pair = {.ticks = ticks, .time = before + gap / 2};
  }
  return {};
}

}  // namespace

Status Event::query(bool& is_reached) {
  is_reached = true;
  return command_ == nullptr ? Status() : commands_.query(*command_, is_reached);
}

Status Event::wait() { return command_ == nullptr ? Status() : commands_.wait(*command_); }

Status Event::read_time(Nanoseconds& time) {
  hsa_amd_profiling_dispatch_time_t packet{};
  ClockPair now;
  Status status = rocr.amd_profiling_get_dispatch_time(gpu_.agent, command_->signal, &packet);
  if (status.ok()) status = read_clocks(now);
  if (!status.ok()) return status;
  const auto ticks_ago = static_cast<double>(static_cast<int64_t>(now.ticks - packet.end));
  time = now.time - static_cast<Nanoseconds>(ticks_ago * base::kSecond /
                                             static_cast<double>(machine_.ticks_per_second));
  return {};
}

void Event::move_to(Command* command) {
  if (command != nullptr) ++command->holders;
  if (Command* last = std::exchange(command_, command)) commands_.release(*last);
}

}  // namespace gantry::hsa
