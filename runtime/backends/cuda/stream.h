// A CUDA stream. It lives for ever.
#pragma once

#include "backends/cuda/context.h"
#include "backends/gpu/stream.h"

namespace gantry::cuda {

class Stream final : public gpu::Stream {
 public:
  explicit Stream(Context& context) : context_(context) {}

  /// Comes first. The stream does not wait for the program's work in CUDA's default stream.
  base::Status create();

  base::Status copy(const backend::Copy& copy) override;
  base::Status fill(backend::DeviceAddress address, uint8_t value, size_t bytes) override;
  base::Status dispatch(const gpu::Dispatch& dispatch) override;
  base::Status record(gpu::Event& event) override;
  base::Status wait_for(gpu::Event& event) override;
  base::Status synchronize() override;
  void* native() override { return handle_; }

 private:
  base::Status copy_rectangle(const backend::Copy& copy);
  base::Status allow_shared_memory(const gpu::Dispatch& dispatch);

  Context& context_;
  api::Stream handle_ = nullptr;
};

}  // namespace gantry::cuda
