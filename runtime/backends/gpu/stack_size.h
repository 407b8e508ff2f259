// How much stack a GPU's thread gets. The real backends and the simulator agree on it through this.
#pragma once

#include <algorithm>
#include <cstddef>

namespace gantry::gpu {

/// What a kernel that recurses, calls through pointers or uses alloca gets by default, beyond its
/// deepest chain of known frames. Every thread that the GPU can hold has as much: 270,000 of them
/// on an H100.
inline constexpr size_t kDynamicStackBytes = size_t{16} << 10;

/// `setting` is GANTRY_GPU_STACK_SIZE or 0. NVIDIA's driver takes it as the whole stack.
constexpr size_t nvidia_stack_bytes(size_t known_frames, size_t setting) {
  return setting != 0 ? std::max(known_frames, setting) : known_frames + kDynamicStackBytes;
}

/// On AMD it comes on top of the known frames.
constexpr size_t amd_stack_bytes(size_t known_frames, size_t setting) {
  return known_frames + (setting != 0 ? setting : kDynamicStackBytes);
}

}  // namespace gantry::gpu
