// What an image needs of the host before its code can run.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "backends/cuda/cubin.h"

namespace gantry::cuda {

struct Needs {
  /// NVIDIA's linker makes no tables of constructors and destructors. LLVM leaves a variable with
  /// the address of each function, and these are their names in the order of such a table.
  std::vector<std::string> constructors;
  std::vector<std::string> destructors;

  /// Whether the driver may be unable to tell how much stack a kernel takes, as with recursion.
  bool has_unbounded_stack = false;
  size_t known_frames = 0;  ///< The bytes of its deepest chain of calls, as far as is known.
};

Needs needs_of(const Cubin& cubin);
Needs needs_of_ptx(std::string_view ptx);

}  // namespace gantry::cuda
