// NVIDIA's GPUs, through the CUDA driver API.
#pragma once

#include <string>

#include "backends/gpu/stream_backend.h"
#include "base/lazy.h"

namespace gantry::cuda {

struct Machine;

/// It opens the driver when it is first asked about devices, and not for images alone.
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
  const Machine& machine();

  base::Lazy<Machine> machine_;
};

}  // namespace gantry::cuda
