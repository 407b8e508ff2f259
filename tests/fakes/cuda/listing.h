// The kernels and variables that a cubin or PTX declares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace gantry::cuda {

struct Signature {
  struct Parameter {
    uint32_t offset;
    uint32_t bytes;
  };

  std::vector<Parameter> parameters;
  uint32_t most_threads = 1024;
  uint32_t shared_bytes = 0;  ///< Static. PTX does not say.
  uint32_t registers = 32;    ///< For each thread. Nor this.
};

struct ImageTarget {
  int number;        ///< 90 for sm_90.
  bool is_specific;  ///< As sm_90a is.
};

struct Listing {
  std::span<const std::byte> code;  ///< All of the image.
  ImageTarget target{};
  int ptx_version = 0;  ///< 88 for 8.8, and 0 for a cubin.
  std::map<std::string, Signature> kernels;
  std::map<std::string, size_t> variables;  ///< With their sizes.
  std::vector<std::string> undefined;       ///< Functions that the driver would have to supply.
};

/// Like the driver, it learns the size of `image` from its contents.
Listing list_image(const void* image);

}  // namespace gantry::cuda
