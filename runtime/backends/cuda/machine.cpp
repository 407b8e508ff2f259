#include "backends/cuda/machine.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "backends/library_threads.h"
#include "base/diagnostics.h"

namespace gantry::cuda {
namespace {

using Attribute = api::DeviceAttribute;

std::string spell(const api::Uuid& uuid) {
  std::string text = "GPU";
  for (size_t i = 0; i < uuid.size(); ++i) {
    const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    text += base::format("%s%02x", starts_group ? "-" : "", uuid[i]);
  }
  return text;
}

base::Status read_gpu(const Driver& driver, int ordinal, Gpu& gpu) {
  std::array<char, 256> name{};
  api::Uuid uuid{};
  base::Status status;
  const auto ask = [&](const auto& entry, auto... arguments) {
    if (status.ok()) status = driver.call(entry, arguments...);
  };
  const auto read = [&](Attribute attribute) {
    int value = 0;
    ask(driver.cuDeviceGetAttribute, &value, attribute, gpu.handle);
    return value;
  };
  ask(driver.cuDeviceGet, &gpu.handle, ordinal);
  ask(driver.cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), gpu.handle);
  ask(driver.cuDeviceGetUuid, &uuid, gpu.handle);
  ask(driver.cuDeviceTotalMem, &gpu.memory_bytes, gpu.handle);
  gpu.name = name.data();
  gpu.uuid = spell(uuid);
  gpu.architecture = 10 * read(Attribute::kComputeCapabilityMajor);
  gpu.architecture += read(Attribute::kComputeCapabilityMinor);
  gpu.processors = read(Attribute::kMultiprocessorCount);
  gpu.threads_per_processor = read(Attribute::kMaxThreadsPerMultiprocessor);
  gpu.warp_size = read(Attribute::kWarpSize);
  gpu.most_teams = read(Attribute::kMaxGridDimX);
  gpu.usual_shared_bytes = read(Attribute::kMaxSharedMemoryPerBlock);
  gpu.most_shared_bytes = read(Attribute::kMaxSharedMemoryPerBlockOptin);
  gpu.most_pitch = read(Attribute::kMaxPitch);
  gpu.reaches_pageable_memory = read(Attribute::kPageableMemoryAccess) != 0;
  return status;
}

base::Status find_gpus(const Driver& driver, std::vector<Gpu>& gpus) {
  const backend::LibraryThreadScope scope;
  const api::Result result = driver.cuInit.address(0);
  if (result == api::Result::kNoDevice) return {};
  if (result == api::Result::kStubLibrary) {
    return base::Status::error("it is the toolkit's stub; take that folder off LD_LIBRARY_PATH");
  }
  int count = 0;
  base::Status status = driver.status_of(driver.cuInit.name, result);
  if (status.ok()) status = driver.call(driver.cuDeviceGetCount, &count);
  for (int ordinal = 0; status.ok() && ordinal < count; ++ordinal) {
    status = read_gpu(driver, ordinal, gpus.emplace_back());
  }
  if (!status.ok()) gpus.clear();
  return status;
}

/// Such as "2 x NVIDIA H100 (sm_90, with unified shared memory)".
std::string list_models(const std::vector<Gpu>& gpus) {
  std::string text;
  for (const Gpu& gpu : gpus) {
    if (&*std::ranges::find(gpus, gpu.name, &Gpu::name) != &gpu) continue;
    if (!text.empty()) text += " and ";
    const auto count = std::ranges::count(gpus, gpu.name, &Gpu::name);
    if (count > 1) text += base::format("%td x ", count);
    text += base::format("%s (sm_%d, %s unified shared memory)", gpu.name.c_str(), gpu.architecture,
                         gpu.reaches_pageable_memory ? "with" : "no");
  }
  return text;
}

std::string describe(const std::vector<Gpu>& gpus) {
  const std::string found =
      gpus.empty() ? "the NVIDIA driver finds no GPU" : "this machine has " + list_models(gpus);
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible == nullptr ? found : found + " with CUDA_VISIBLE_DEVICES='" + visible + "'";
}

}  // namespace

Machine survey_machine() {
  Machine machine;
  if (const base::Status opened = machine.driver.open(); !opened.ok()) {
    machine.inventory = opened.reason();
  } else if (const base::Status found = find_gpus(machine.driver, machine.gpus); !found.ok()) {
    machine.inventory = base::format("the NVIDIA driver does not work: %s", found.reason());
  } else {
    machine.inventory = describe(machine.gpus);
  }
  return machine;
}

}  // namespace gantry::cuda
