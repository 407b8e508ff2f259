#include "backends/cuda/device.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "abi/images.h"
#include "backends/cuda/architecture.h"
#include "backends/cuda/code.h"
#include "backends/cuda/cubin.h"
#include "backends/cuda/stream.h"
#include "backends/gpu/jit.h"
#include "backends/gpu/stack_size.h"
#include "base/diagnostics.h"
#include "base/settings.h"

namespace gantry::cuda {
namespace {

// As OpenMP's Additional Definitions number them.
constexpr int kNvidiaVendorId = 11;
constexpr int kCudaRuntimeId = 1;

/// Zero if the driver can be left to it.
size_t stack_bytes_for(const Needs& needs) {
  const size_t setting = base::settings().gpu_stack_size;
  return needs.has_unbounded_stack ? gpu::nvidia_stack_bytes(needs.known_frames, setting) : setting;
}

}  // namespace

Device::Device(gpu::StreamBackend& family, int number, const Driver& driver, const Gpu& gpu)
    : StreamDevice(family, number),
      context_(driver, gpu),
      identity_{.vendor_name = "nvidia",
                .vendor_id = kNvidiaVendorId,
                .runtime_name = "cuda",
                .runtime_id = kCudaRuntimeId,
                .unique_id = gpu.uuid,
                .description = base::format("%s (sm_%d), %u multiprocessors, %zu MiB, %s",
                                            gpu.name.c_str(), gpu.architecture, gpu.processors,
                                            gpu.memory_bytes >> 20, driver.release().c_str())},
      limits_{.processors = gpu.processors,
              .most_teams = gpu.most_teams,
              .most_threads = UINT64_MAX,
              .ticks_per_second = base::kSecond} {}

bool Device::reaches(backend::Device& peer) {
  auto& other = static_cast<Device&>(peer);
  if (&other == this) return true;
  backend::NativeHandles handles;  // Asking for them starts a device.
  if (!find_native_handles(handles).ok() || !other.find_native_handles(handles).ok()) return false;
  const std::scoped_lock guard(setup_lock_);
  const auto [entry, is_new] = peer_access_.try_emplace(other.context_.gpu().handle);
  if (is_new) entry->second = open_access_to(other.context_);
  return entry->second;
}

bool Device::open_access_to(const Context& peer) {
  const Driver& driver = context_.driver();
  int is_possible = 0;
  const base::Status status = driver.call(driver.cuDeviceCanAccessPeer, &is_possible,
                                          context_.gpu().handle, peer.gpu().handle);
  if (!status.ok() || is_possible == 0) return false;
  const api::Result result = context_.attempt(&Driver::cuCtxEnablePeerAccess, peer.handle(), 0);
  return result == api::Result::kSuccess || result == api::Result::kPeerAccessAlreadyEnabled;
}

base::Status Device::load_image(backend::Image image, std::unique_ptr<gpu::Code>& code) {
  if (!abi::describe_image(image).is_ir) {
    Cubin cubin;
    base::Status status = cubin.read(image);
    return status.ok() ? load_native(image.data(), needs_of(cubin), code) : std::move(status);
  }
  std::vector<std::byte> compiled;
  base::Status status = gpu::compile(image, ptx_target(context_.gpu().architecture), compiled);
  if (!status.ok()) return status;
  const std::string ptx(reinterpret_cast<const char*>(compiled.data()), compiled.size());
  return load_native(ptx.c_str(), needs_of_ptx(ptx), code);
}

base::Status Device::load_native(const void* image, const Needs& needs,
                                 std::unique_ptr<gpu::Code>& code) {
  auto loaded = std::make_unique<Code>(*this, context_);
  base::Status status = reserve_stack(needs);
  if (status.ok()) status = loaded->load(image, needs);
  if (status.ok()) code = std::move(loaded);
  return status;
}

// Other images and CUDA libraries share the limit, so it only ever grows.
base::Status Device::reserve_stack(const Needs& needs) {
  const size_t wanted = stack_bytes_for(needs);
  if (wanted == 0) return {};
  const std::scoped_lock guard(setup_lock_);
  size_t present = 0;
  base::Status status = context_.call(&Driver::cuCtxGetLimit, &present, api::Limit::kStackSize);
  if (!status.ok() || present >= wanted) return status;
  status = context_.call(&Driver::cuCtxSetLimit, api::Limit::kStackSize, wanted);
  if (status.ok()) return status;
  return base::Status::error(
      base::format("its threads cannot each have %zu bytes of stack, so set GANTRY_GPU_STACK_SIZE "
                   "lower: %s",
                   wanted, status.reason()));
}

base::Status Device::make_stream(gpu::Stream::Use /*use*/, std::unique_ptr<gpu::Stream>& stream) {
  auto made = std::make_unique<Stream>(context_);
  base::Status status = made->create();
  if (status.ok()) stream = std::move(made);
  return status;
}

base::Status Device::make_event(gpu::Event::Kind kind, std::unique_ptr<gpu::Event>& event) {
  auto made = std::make_unique<Event>(context_, clock_);
  base::Status status = made->create(kind);
  if (status.ok()) event = std::move(made);
  return status;
}

backend::NativeHandles Device::native_handles() {
  return {.device = context_.gpu().handle,
          .context = reinterpret_cast<intptr_t>(context_.handle())};
}

}  // namespace gantry::cuda
