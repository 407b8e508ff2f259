#include "fakes/cuda/streams.h"

#include <chrono>
#include <memory>
#include <utility>

#include "fakes/cuda/exports.h"

namespace gantry::cuda {

struct api::OpaqueStream {
  Context context;
  fake::SerialQueue queue;
};

namespace {

using Clock = std::chrono::steady_clock;

/// What an event has captured. With no queue, that is nothing.
struct Capture {
  fake::SerialQueue* queue = nullptr;
  uint64_t position = 0;
  std::shared_ptr<Clock::time_point> time;  ///< Written when it is reached.

  bool is_reached() const { return queue == nullptr || queue->has_reached(position); }
  void wait() const {
    if (queue != nullptr) queue->wait_for(position);
  }
};

}  // namespace

struct api::OpaqueEvent {
  Context context;
  bool is_timed;
  Capture capture;  ///< Under world_lock().
};

namespace {

[[clang::no_destroy]] Handles<api::OpaqueStream> streams;
[[clang::no_destroy]] Handles<api::OpaqueEvent> events;

fake::SerialQueue& queue_of(api::OpaqueContext& context, api::Stream stream) {
  return streams.check(stream, context, "stream").queue;
}

Capture capture_of(api::OpaqueContext& context, api::Event event) {
  events.check(event, context, "event");
  const std::scoped_lock guard(world_lock());
  return event->capture;
}

}  // namespace

Result enqueue(api::OpaqueContext& context, api::Stream stream, std::function<void()> job) {
  queue_of(context, stream).push([&context, job = std::move(job)] {
    if (context.error == Result::kSuccess) job();
  });
  return Result::kSuccess;
}

Result cuStreamCreate(api::Stream* stream, unsigned flags) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    if (flags != api::kStreamNonBlocking) reject("this stream would wait for the default one");
    *stream = streams.add(new api::OpaqueStream{.context = &context});
    const std::scoped_lock guard(world_lock());
    context.queues.push_back(&(*stream)->queue);
    return Result::kSuccess;
  });
}

Result cuStreamSynchronize(api::Stream stream) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    fake::SerialQueue& queue = queue_of(context, stream);
    queue.wait_for(queue.end());
    return context.error.load();
  });
}

Result cuStreamWaitEvent(api::Stream stream, api::Event event, unsigned flags) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    if (flags != 0) reject("cuStreamWaitEvent takes flags only while a graph is captured");
    return enqueue(context, stream, [capture = capture_of(context, event)] { capture.wait(); });
  });
}

Result cuEventCreate(api::Event* event, unsigned flags) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    if ((flags & ~api::kEventDisableTiming) != 0) reject("an event has the flags %#x", flags);
    *event = events.add(new api::OpaqueEvent{.context = &context, .is_timed = flags == 0});
    return Result::kSuccess;
  });
}

Result cuEventRecord(api::Event event, api::Stream stream) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    events.check(event, context, "event");
    Capture capture{.queue = &queue_of(context, stream),
                    .time = std::make_shared<Clock::time_point>()};
    capture.position = capture.queue->push([time = capture.time] { *time = Clock::now(); });
    const std::scoped_lock guard(world_lock());
    event->capture = capture;
    return Result::kSuccess;
  });
}

Result cuEventQuery(api::Event event) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    return capture_of(context, event).is_reached() ? context.error.load() : Result::kNotReady;
  });
}

Result cuEventSynchronize(api::Event event) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    capture_of(context, event).wait();
    return context.error.load();
  });
}

Result cuEventElapsedTime(float* milliseconds, api::Event start, api::Event end) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    const auto time_of = [&](api::Event event) {
      const Capture capture = capture_of(context, event);
      if (!event->is_timed || capture.queue == nullptr || !capture.is_reached()) {
        reject("an event has no time: it is not timed, not recorded or not reached");
      }
      return *capture.time;
    };
    *milliseconds = std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
    return Result::kSuccess;
  });
}

}  // namespace gantry::cuda
