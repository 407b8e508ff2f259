#include "offload/activity.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "offload/messages.h"
#include "task/arena.h"

namespace gantry::offload {
namespace {

using events::Moment;
using Kind = events::Operation::Kind;

constexpr int kWordBits = 64;

/// A bit for each queue number that is in use.
constinit std::array<std::atomic<uint64_t>, 256> taken_queues{};

/// The lowest free number, or -1 if there is none.
int take_queue_number() {
  for (size_t i = 0; i < taken_queues.size(); ++i) {
    for (uint64_t word = taken_queues[i].load(); ~word != 0;) {
      const int bit = std::countr_one(word);
      if (taken_queues[i].compare_exchange_weak(word, word | uint64_t{1} << bit)) {
        return static_cast<int>(i) * kWordBits + bit;
      }
    }
  }
  return -1;
}

void return_queue_number(int number) {
  if (number >= 0) taken_queues[number / kWordBits] &= ~(uint64_t{1} << number % kWordBits);
}

}  // namespace

Activity::Activity(const events::Target& target) : target_(target) {
  task::Task& task = *task::running.task;
  const bool is_in_target_task = task.was_made_as_target;
  target_.is_deferred = task.is_on_device;
  target_.has_nowait = task.is_on_device || (is_in_target_task && !task.is_undeferred);
  target_.encountering = is_in_target_task ? &task.parent->tool : &task.tool;
  target_.target_task = is_in_target_task ? &task.tool : nullptr;
  target_.queue = take_queue_number();
  events::raise_for_device(Moment::kBegin, target_);
}

Activity::~Activity() {
  events::raise_for_device(Moment::kEnd, target_);
  return_queue_number(target_.queue);
}

void Activity::perform(Operation operation, base::FunctionRef<void(Operation&)> work) {
  operation.target = &target_;
  events::raise_for_device(Moment::kBegin, operation);
  if (operation.is_timed) operation.start = base::now();
  work(operation);
  if (operation.is_timed) operation.end = base::now();
  events::raise_for_device(Moment::kEnd, operation);
}

void Activity::report_maps(std::span<const events::Maps::Item> items) {
  if (!items.empty()) events::raise_for_device(events::Maps{.target = &target_, .items = items});
}

void Activity::copy(backend::Queue& queue, Route route, std::span<const backend::Copy> copies,
                    std::span<const char* const> variables) {
  using Direction = backend::Copy::Direction;
  for (size_t i = 0; i < copies.size(); ++i) {
    const backend::Copy& copy = copies[i];
    const int from = copy.direction == Direction::kToDevice ? events::kHost : route.source;
    const int to = copy.direction == Direction::kToHost ? events::kHost : route.destination;
    enqueue(queue,
            {.kind = Kind::kCopy,
             .device = to != events::kHost ? to : from,
             .from = {.address = reinterpret_cast<void*>(copy.source), .device = from},
             .to = {.address = reinterpret_cast<void*>(copy.destination), .device = to},
             .bytes = copy.bytes * copy.rows,
             .rows = copy.rows,
             .variable = variables.empty() ? nullptr : variables[i]},
            [&](Operation& /*operation*/) { queue.copy({&copy, 1}); });
  }
}

void Activity::fill(backend::Queue& queue, backend::DeviceAddress address, uint8_t value,
                    size_t bytes) {
  enqueue(queue,
          {.kind = Kind::kFill,
           .device = target_.device,
           .to = {.address = reinterpret_cast<void*>(address), .device = target_.device},
           .bytes = bytes},
          [&](Operation& /*operation*/) { queue.fill(address, value, bytes); });
}

void Activity::launch(backend::Queue& queue, backend::Launch& launch) {
  enqueue(queue, {.kind = Kind::kKernel, .device = target_.device, .requested_teams = launch.teams},
          [&](Operation& operation) {
            launch.granted_teams = &operation.granted_teams;
            queue.launch(launch);
          });
}

void Activity::enqueue(backend::Queue& queue, const Operation& operation,
                       base::FunctionRef<void(Operation&)> command) {
  Queued& queued = *queued_.push_back(new Queued(operation));
  Operation& own = queued.operation;
  own.target = &target_;
  events::raise_for_device(Moment::kBegin, own);
  if (own.is_timed) {
    queued.queued_at = base::now();
    queue.stamp(own.start);
  }
  command(own);
  if (own.is_timed) queue.stamp(own.end);
  if (!own.is_awaited || target_.is_deferred) return;
  if (const base::Status status = queue.finish(); !status.ok()) {
    fail_on_device({.where = target_.where, .device = own.device}, status);
  }
  end_batch();
}

void Activity::end_batch() {
  for (Queued* queued : queued_) {
    end(*queued);
    delete queued;
  }
  queued_.clear();
}

// A device's clock is matched to the host's only to within a few microseconds, if at all.
void Activity::end(Queued& queued) {
  Operation& operation = queued.operation;
  if (operation.is_timed) {
    const base::Nanoseconds now = base::now();
    operation.start = std::clamp(operation.start, queued.queued_at, now);
    operation.end = operation.end == 0 ? now : std::clamp(operation.end, operation.start, now);
  }
  events::raise_for_device(Moment::kEnd, operation);
}

}  // namespace gantry::offload
