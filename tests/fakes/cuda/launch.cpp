// Launching kernels.
#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "fakes/cuda/modules.h"
#include "fakes/cuda/streams.h"

namespace gantry::cuda {
namespace {

std::span<const std::byte> find_buffer(void** extra) {
  const std::byte* buffer = nullptr;
  size_t bytes = 0;
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    const void* key = extra[0];
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else if (key == CU_LAUNCH_PARAM_BUFFER_SIZE) {
      bytes = *static_cast<const size_t*>(extra[1]);
    } else {
      reject("a launch has the unknown key %p", key);
    }
  }
  if ((buffer == nullptr) != (bytes == 0)) reject("a launch lacks its buffer or the buffer's size");
  return {buffer, bytes};
}

/// Takes each argument from where the image says it is.
std::vector<uint64_t> decode(const CUfunc_st& kernel, void** pointers, void** extra) {
  if (pointers != nullptr && extra != nullptr) reject("a launch has its arguments in both ways");
  const auto& parameters = kernel.signature.parameters;
  const std::span<const std::byte> buffer = find_buffer(extra);
  const size_t bytes = parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes;
  if (pointers == nullptr && buffer.size() != bytes) {
    reject("%s takes %zu bytes of arguments, not %zu", kernel.name.c_str(), bytes, buffer.size());
  }
  std::vector<uint64_t> words(parameters.size());
  for (size_t i = 0; i < words.size(); ++i) {
    if (parameters[i].bytes > sizeof words[i]) reject("the fake passes no argument over a word");
    std::memcpy(&words[i], pointers != nullptr ? pointers[i] : &buffer[parameters[i].offset],
                parameters[i].bytes);
  }
  return words;
}

/// A program can ask for any geometry with ompx_bare, so a bad one is an error and no breach.
bool is_possible(const gpu::Geometry& geometry, const CUfunc_st& kernel) {
  const auto& [teams, threads] = geometry;
  const auto is_within = [](const gpu::Extent& sizes, const gpu::Extent& bounds) {
    return std::ranges::equal(
        sizes, bounds, [](uint32_t size, uint32_t most) { return size > 0 && size <= most; });
  };
  return is_within(teams, {INT32_MAX, UINT16_MAX, UINT16_MAX}) &&
         is_within(threads, {1024, 1024, 64}) &&
         threads[0] * threads[1] * threads[2] <= most_threads_of(kernel.signature);
}

void run(const CUfunc_st& kernel, const gpu::Geometry& geometry, uint32_t shared_bytes,
         std::span<const uint64_t> arguments) {
  check_table_of(kernel);
  std::unique_lock guard(world_lock());
  const fake::Provision provision{.dynamic_shared_bytes = shared_bytes,
                                  .stack_bytes = static_cast<uint32_t>(kernel.context->stack_bytes),
                                  .reaches_host_memory = reaches_pageable_memory()};
  guard.unlock();
  const base::Status status =
      kernel.module->program->run(kernel.name.c_str(), geometry, provision, arguments);
  if (status.ok()) return;
  fake::trace("a kernel failed: %s", status.reason());
  kernel.context->error = CUDA_ERROR_LAUNCH_FAILED;
}

}  // namespace

extern "C" CUresult cuLaunchKernel(CUfunction function, unsigned teams_x, unsigned teams_y,
                                   unsigned teams_z, unsigned threads_x, unsigned threads_y,
                                   unsigned threads_z, unsigned shared_bytes, CUstream stream,
                                   void** pointers, void** extra) {
  return with_context(__func__, [&](CUctx_st& context) {
    const CUfunc_st& kernel = check_function(context, function);
    const gpu::Geometry geometry{.teams = {teams_x, teams_y, teams_z},
                                 .threads = {threads_x, threads_y, threads_z}};
    fake::trace("  %s, %u teams of %u", kernel.name.c_str(), teams_x, threads_x);
    if (!is_possible(geometry, kernel)) return CUDA_ERROR_INVALID_VALUE;
    if (shared_bytes > kernel.most_dynamic_shared_bytes) {
      reject("%u bytes of dynamic shared memory have not been allowed", shared_bytes);
    }
    return enqueue(context, stream, [=, arguments = decode(kernel, pointers, extra)] {
      run(*function, geometry, shared_bytes, arguments);
    });
  });
}

}  // namespace gantry::cuda
