// What the compiler says of the kernels in a code object.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "backends/hsa/target_id.h"
#include "base/status.h"

namespace gantry::hsa {

/// A place among a kernel's arguments.
struct Slot {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

/// The implicit arguments that are not zero. The others describe partial teams, offset grids and
/// the services of HIP and OpenCL, which the compiler lists whenever it cannot rule out their use.
enum class Implicit : uint8_t {
  kTeamsX,
  kTeamsY,
  kTeamsZ,
  kThreadsX,
  kThreadsY,
  kThreadsZ,
  kDimensions,
  kDynamicSharedBytes,
  kQueue,
};
inline constexpr size_t kImplicitCount = static_cast<size_t>(Implicit::kQueue) + 1;

struct ImplicitArgument {
  Implicit kind;
  Slot slot;  ///< At most 8 bytes.
};

/// Every slot lies within `argument_bytes`.
struct KernelMetadata {
  std::string name;
  std::string symbol;  ///< Of its descriptor.
  std::vector<Slot> parameters;
  std::vector<ImplicitArgument> implicit_arguments;
  uint32_t argument_bytes = 0;
  uint32_t shared_bytes = 0;       ///< Static LDS, for each team.
  uint32_t private_bytes = 0;      ///< The part of each thread's stack that the compiler can bound.
  bool has_dynamic_stack = false;  ///< It recurses, calls through pointers or uses alloca.
  uint32_t wave_size = 0;          ///< 32 or 64.
  uint32_t most_threads = 0;       ///< In a team.
  uint32_t vector_registers = 0;
  uint32_t scalar_registers = 0;
};

struct Metadata {
  TargetId target;
  std::vector<KernelMetadata> kernels;
};

/// Reads the contents of an NT_AMDGPU_METADATA note, which may be damaged.
base::Status read_metadata(std::span<const std::byte> note, Metadata& metadata);

}  // namespace gantry::hsa
