#include "backends/cuda/backend.h"

#include <algorithm>

#include "abi/images.h"
#include "backends/cuda/architecture.h"
#include "backends/cuda/cubin.h"
#include "backends/cuda/device.h"
#include "backends/cuda/machine.h"

namespace gantry::cuda {

const Machine& Backend::machine() {
  return machine_.get([&] {
    note_driver_use();
    return survey_machine();
  });
}

bool Backend::recognises(backend::Image image) {
  return abi::describe_image(image).vendor == abi::GpuVendor::kNvidia;
}

// Only LLVM can tell whether IR is sound, and it does so in a process of its own.
base::Status Backend::check(backend::Image image) {
  return abi::describe_image(image).is_ir ? base::Status() : Cubin().read(image);
}

int Backend::device_count(int wanted) {
  if (wanted == 0) return 0;
  const int present = static_cast<int>(machine().gpus.size());
  return wanted < 0 ? present : std::min(wanted, present);
}

int Backend::fit(int index, backend::Image image) {
  const int architecture = machine().gpus[index].architecture;
  if (abi::describe_image(image).is_ir) return fit_of_ir(architecture);
  Cubin cubin;
  return cubin.read(image).ok() ? fit_of_cubin(cubin.target(), architecture) : 0;
}

bool Backend::reaches_host_memory(int index) {
  return machine().gpus[index].reaches_pageable_memory;
}

std::string Backend::inventory() { return machine().inventory; }

backend::Device& Backend::open(int index, int device_number) {
  return *new Device(*this, device_number, machine().driver, machine().gpus[index]);
}

}  // namespace gantry::cuda
