// The driver and the GPUs that it shows. Finding them makes no context.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "backends/cuda/api.h"
#include "backends/cuda/driver.h"

namespace gantry::cuda {

struct Gpu {
  api::Device handle;
  std::string name;
  std::string uuid;  ///< As nvidia-smi and CUDA_VISIBLE_DEVICES spell it.
  size_t memory_bytes;
  int architecture;  ///< 90 for sm_90.
  uint32_t processors;
  uint32_t threads_per_processor;
  uint32_t warp_size;
  uint32_t most_teams;
  uint32_t usual_shared_bytes;  ///< What a team may have without asking.
  uint32_t most_shared_bytes;
  uint32_t most_pitch;
  bool reaches_pageable_memory;
};

/// It never changes, so the child of a fork can still read it.
struct Machine {
  Driver driver;
  std::vector<Gpu> gpus;
  std::string inventory;  ///< As backend::Backend::inventory.
};

/// Opens and initialises the driver.
Machine survey_machine();

}  // namespace gantry::cuda
