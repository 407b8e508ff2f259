// Runs what a driver was asked to load, by giving the IR it came from to the simulator's engine.
//
// tests/fakes/keep-ir builds a program or library FILE so that FILE.ir/ holds each device image as
// NAME.img, and the IR that it was generated from as NAME.bc. FAKE_GPU_IR names a folder to
// search instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "backends/gpu/code.h"
#include "backends/gpu/geometry.h"
#include "base/status.h"

namespace gantry::fake {

/// What the driver gives one launch.
struct Provision {
  uint32_t dynamic_shared_bytes;
  uint32_t stack_bytes;  ///< As sim::Launch::stack_setting.
  bool reaches_host_memory;
};

/// One instance of an image, with its own variables. Device addresses are host addresses.
class Program {
 public:
  /// `code` is a cubin, PTX without its terminating null, or a code object. `target` is what
  /// gpu::compile() would have been given to make it of an IR image. Null if no loaded file has
  /// kept the IR of `code`.
  static std::unique_ptr<Program> load(std::span<const std::byte> code, std::string_view target);

  virtual ~Program() = default;

  /// The back end adds symbols that the IR lacks, but the constructor and destructor kernels that
  /// gpu/code.h names are there.
  virtual std::optional<gpu::Variable> find_variable(const char* name) = 0;
  virtual bool has_kernel(const char* name) = 0;

  /// Returns when the kernel has ended, with an error if it trapped. Each argument is one word.
  /// Several threads may run kernels at once.
  virtual base::Status run(const char* kernel, const gpu::Geometry& geometry,
                           const Provision& provision, std::span<const uint64_t> arguments) = 0;
};

/// Says whether kernels may use these pages. They may use no others, unless the GPU reaches all.
void set_reachable(uintptr_t address, size_t bytes, bool is_reachable);

}  // namespace gantry::fake
