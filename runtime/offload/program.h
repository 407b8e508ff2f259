// The executable and the libraries that have registered device code.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "abi/offload.h"
#include "base/function_ref.h"
#include "base/loader.h"
#include "base/lock.h"

namespace gantry::offload {

struct Program {
  const abi::BinaryDescriptor* descriptor = nullptr;
  base::LoadedObject object;
  abi::Binary binary;

  std::atomic<bool> is_registered = true;
  std::atomic<bool> has_warned = false;        ///< That its regions run on the host.
  std::optional<base::ExitWatch> exit_watch;   ///< From its first load; under the registry's lock.
  std::optional<bool> gives_offsets_in_bytes;  ///< From its first strided update; likewise.
};

using Programs = std::vector<std::shared_ptr<Program>>;

/// Registration only takes note, since it runs under the dynamic loader's lock.
namespace registry {

void add(const abi::BinaryDescriptor& descriptor);
void add_requirements(uint64_t requirements);

/// The program, which is now to be unloaded. Null if it stays: kernels may still be running during
/// exit, and destructors may still launch more.
std::shared_ptr<Program> remove(const abi::BinaryDescriptor& descriptor);

/// Says that some device is about to hold `program`'s code.
void note_loading(Program& program);

Programs programs();

/// Visits the programs under the lock, which keeps their images from being unloaded meanwhile.
void for_each(base::FunctionRef<void(Program&)> visit);

bool requires_shared_memory();

namespace detail {
inline constinit std::atomic<uint64_t> generation = 1;
}

/// Changes whenever anything above does.
inline uint64_t generation() { return detail::generation.load(); }

/// Held across fork.
base::Lock& lock();

}  // namespace registry
}  // namespace gantry::offload
