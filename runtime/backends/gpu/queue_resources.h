// What the queues of one StreamDevice share.
#pragma once

#include "backends/gpu/completer.h"
#include "backends/gpu/copy_threads.h"
#include "backends/gpu/queue_pool.h"
#include "backends/gpu/staging_pool.h"
#include "backends/gpu/stream_device.h"
#include "backends/gpu/stream_pool.h"
#include "backends/gpu/tuning.h"

namespace gantry::gpu {

/// Each part starts empty and grows with use.
struct QueueResources {
  QueueResources(StreamDevice& owner, const Tuning& sizes) : device(owner), tuning(sizes) {}

  StreamDevice& device;
  const Tuning tuning;
  StreamPool streams{device, tuning.most_shared_streams};
  StagingPool staging{device, tuning};
  QueuePool queues{*this};
  CopyThreads copy_threads{tuning};
  Completer completer{device};
};

}  // namespace gantry::gpu
