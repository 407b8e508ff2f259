// Waiting for work that a program has given a device's driver itself, through an interop object.
#pragma once

#include "abi/location.h"
#include "backends/queue.h"
#include "offload/device.h"

namespace gantry::offload {

struct ForeignWork {
  Device* device;
  const abi::Location* where;
  backend::SyncPoint end;
  backend::ForeignStream* stream_to_return;  ///< Once the work is done; may be null.
};

/// In a deferred target task it returns at once, and the task completes when the work does.
void await_foreign_work(const ForeignWork& work);

}  // namespace gantry::offload
