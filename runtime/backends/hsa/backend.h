// AMD GPUs, through ROCr. docs/hsa.md describes it.
#pragma once

#include <mutex>
#include <string>

#include "backends/gpu/stream_backend.h"

namespace gantry::hsa {

struct Machine;

class Backend final : public gpu::StreamBackend {
 public:
  using StreamBackend::StreamBackend;

  bool recognises(backend::Image image) override;
  base::Status check(backend::Image image) override;
  int device_count(int wanted) override;
  int fit(int index, backend::Image image) override;
  bool reaches_host_memory(int index) override;
  std::string inventory() override;
  backend::Device& open(int index, int device_number) override;

 private:
  /// The first call starts ROCr. If that fails, the machine has no GPUs and `problem_` says why.
  const Machine& machine();

  std::once_flag discovery_;
  const Machine* machine_ = nullptr;
  base::Status problem_;
};

}  // namespace gantry::hsa
