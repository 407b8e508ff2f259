#include "fakes/cuda/streams.h"

#include <chrono>
#include <memory>
#include <utility>

namespace fake = gantry::fake;

struct CUstream_st {
  CUcontext context;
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

struct CUevent_st {
  CUcontext context;
  bool is_timed;
  Capture capture;  ///< Under world_lock().
};

namespace gantry::cuda {
namespace {

[[clang::no_destroy]] Handles<CUstream_st> streams;
[[clang::no_destroy]] Handles<CUevent_st> events;

fake::SerialQueue& queue_of(CUctx_st& context, CUstream stream) {
  return streams.check(stream, context, "stream").queue;
}

Capture capture_of(CUctx_st& context, CUevent event) {
  events.check(event, context, "event");
  const std::scoped_lock guard(world_lock());
  return event->capture;
}

}  // namespace

CUresult enqueue(CUctx_st& context, CUstream stream, std::function<void()> job) {
  queue_of(context, stream).push([&context, job = std::move(job)] {
    if (context.error == CUDA_SUCCESS) job();
  });
  return CUDA_SUCCESS;
}

extern "C" CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return with_context(__func__, [&](CUctx_st& context) {
    if (flags != CU_STREAM_NON_BLOCKING) reject("this stream would wait for the default one");
    *stream = streams.add(new CUstream_st{.context = &context});
    const std::scoped_lock guard(world_lock());
    context.queues.push_back(&(*stream)->queue);
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuStreamSynchronize(CUstream stream) {
  return with_context(__func__, [&](CUctx_st& context) {
    fake::SerialQueue& queue = queue_of(context, stream);
    queue.wait_for(queue.end());
    return context.error.load();
  });
}

extern "C" CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return with_context(__func__, [&](CUctx_st& context) {
    if (flags != 0) reject("cuStreamWaitEvent takes flags only while a graph is captured");
    return enqueue(context, stream, [capture = capture_of(context, event)] { capture.wait(); });
  });
}

extern "C" CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return with_context(__func__, [&](CUctx_st& context) {
    if ((flags & ~CU_EVENT_DISABLE_TIMING) != 0) reject("an event has the flags %#x", flags);
    *event = events.add(new CUevent_st{.context = &context, .is_timed = flags == 0});
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuEventRecord(CUevent event, CUstream stream) {
  return with_context(__func__, [&](CUctx_st& context) {
    events.check(event, context, "event");
    Capture capture{.queue = &queue_of(context, stream),
                    .time = std::make_shared<Clock::time_point>()};
    capture.position = capture.queue->push([time = capture.time] { *time = Clock::now(); });
    const std::scoped_lock guard(world_lock());
    event->capture = capture;
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuEventQuery(CUevent event) {
  return with_context(__func__, [&](CUctx_st& context) {
    return capture_of(context, event).is_reached() ? context.error.load() : CUDA_ERROR_NOT_READY;
  });
}

extern "C" CUresult cuEventSynchronize(CUevent event) {
  return with_context(__func__, [&](CUctx_st& context) {
    capture_of(context, event).wait();
    return context.error.load();
  });
}

extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return with_context(__func__, [&](CUctx_st& context) {
    const auto time_of = [&](CUevent event) {
      const Capture capture = capture_of(context, event);
      if (!event->is_timed || capture.queue == nullptr || !capture.is_reached()) {
        reject("an event has no time: it is not timed, not recorded or not reached");
      }
      return *capture.time;
    };
    *milliseconds = std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
    return CUDA_SUCCESS;
  });
}

}  // namespace gantry::cuda
