// What the queues of one StreamDevice share.
#pragma once

#include "backends/gpu/completer.h"
#include "backends/gpu/copy_crew.h"
#include "backends/gpu/lane_pool.h"
#include "backends/gpu/queue_pool.h"
#include "backends/gpu/staging_pool.h"
#include "backends/gpu/stream_device.h"
#include "backends/gpu/tuning.h"

namespace gantry::gpu {

/// Each part starts empty and grows with use.
struct Machinery {
  Machinery(StreamDevice& owner, const Tuning& sizes) : device(owner), tuning(sizes) {}

  StreamDevice& device;
  const Tuning tuning;
  LanePool lanes{device, tuning.most_shared_lanes};
  StagingPool staging{device, tuning};
  QueuePool queues{*this};
  CopyCrew crew{tuning};
  Completer completer{device};
};

}  // namespace gantry::gpu
