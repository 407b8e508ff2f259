// The target constructs. The calling thread must have a current task.
#pragma once

#include <array>
#include <cstdint>

#include "abi/location.h"
#include "abi/offload.h"
#include "events/events.h"

namespace gantry::offload {

/// What every construct says.
struct Construct {
  const abi::Location* where;
  int64_t device;  ///< May be abi::kDefaultDevice.
  abi::MapArrays arrays;
  events::Caller caller;
};

/// What a target region says besides. Zero stands for an absent clause.
struct KernelRequest {
  const void* region;
  int32_t teams;
  int32_t threads;
  uint64_t trip_count;
  uint32_t dynamic_shared_bytes;
  abi::EnvironmentParameter environment;  ///< If none, the program may know better.
  std::array<uint32_t, 2> teams_yz;       ///< Only bare kernels have more than one dimension.
  std::array<uint32_t, 2> threads_yz;
};

/// Returns false if the region is to run on the host instead.
bool run_target(const Construct& construct, const KernelRequest& request);

void enter_data(const Construct& construct);
void exit_data(const Construct& construct);
void update_data(const Construct& construct);

}  // namespace gantry::offload
