// Tells listeners what one construct or routine does to a device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "backends/queue.h"
#include "base/function_ref.h"
#include "base/slab.h"
#include "base/small_vector.h"
#include "events/device_events.h"

namespace gantry::offload {

/// It exists only while somebody listens, and lasts from the target's begin to its end. Commands go
/// to their queue through it, and it times them on the device without waiting for deferred ones.
class Activity : public base::slab::Allocated {
 public:
  using Operation = events::Operation;

  /// Null if nobody listens. The calling thread's current task fills in the rest of `target`.
  [[gnu::always_inline]] static std::unique_ptr<Activity> begin(const events::Target& target) {
    if (!events::are_devices_heard()) return nullptr;
    return std::unique_ptr<Activity>(new Activity(events::Target(target)));
  }

  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

  /// Reports what the host itself does in `work`, which may complete the operation's fields.
  void perform(Operation operation, base::FunctionRef<void(Operation&)> work);
  void report_maps(std::span<const events::Maps::Item> items);

  /// `source` and `destination` are the numbers of the devices at the ends that are not the host.
  struct Route {
    int source;
    int destination;
  };

  /// `variables` is empty, or has a name for each copy.
  void copy(backend::Queue& queue, Route route, std::span<const backend::Copy> copies,
            std::span<const char* const> variables = {});
  void fill(backend::Queue& queue, backend::DeviceAddress address, uint8_t value, size_t bytes);
  void launch(backend::Queue& queue, backend::Launch& launch);

  /// The queue has finished all that it was given.
  void end_batch();

 private:
  /// The queue holds pointers into it.
  struct Queued : base::slab::Allocated {
    explicit Queued(const Operation& queued) : operation(queued) {}

    Operation operation;
    base::Nanoseconds queued_at = 0;
  };

  [[gnu::noinline]] explicit Activity(const events::Target& target);
  void enqueue(backend::Queue& queue, const Operation& operation,
               base::FunctionRef<void(Operation&)> command);
  static void end(Queued& queued);

  events::Target target_;
  base::SmallVector<Queued*, 8> queued_;
};

/// For a routine that is one operation, which the host carries out in `work`.
template <class Work>
void perform_routine(const events::Operation& operation, events::Caller caller, Work work) {
  events::Operation unheard = operation;
  const auto activity = Activity::begin(
      {.kind = events::Target::Kind::kRoutine, .device = operation.device, .caller = caller});
  activity != nullptr ? activity->perform(operation, work) : work(unheard);
}

}  // namespace gantry::offload
