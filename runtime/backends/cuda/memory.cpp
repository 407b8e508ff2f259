#include "backends/cuda/memory.h"

#include <array>
#include <cstdint>

namespace gantry::cuda {

using backend::DeviceAddress;
using backend::MemoryKind;

// The driver takes no alignment, but large blocks come well aligned. Padding those would waste a
// whole 2 MiB page of the GPU's on each, so it is the second choice.
DeviceAddress Memory::allocate(size_t bytes, size_t alignment, MemoryKind kind) {
  DeviceAddress block = take(bytes, kind);
  if (block % alignment == 0) return block;
  give_back(block, kind);
  block = take(bytes + alignment, kind);
  if (block % alignment == 0) return block;
  const DeviceAddress address = block + alignment - block % alignment;
  const std::scoped_lock guard(lock_);
  padded_.emplace(address, block);
  return address;
}

void Memory::free(DeviceAddress address, MemoryKind kind) {
  std::unique_lock guard(lock_);
  const auto padded = padded_.extract(address);
  guard.unlock();
  give_back(padded ? padded.mapped() : address, kind);
}

DeviceAddress Memory::take(size_t bytes, MemoryKind kind) {
  api::Address block = 0;
  base::Status status;
  if (kind == MemoryKind::kDevice) {
    status = context_.call(&Driver::cuMemAlloc, &block, bytes);
  } else if (kind == MemoryKind::kShared) {
    status = context_.call(&Driver::cuMemAllocManaged, &block, bytes, api::kAttachGlobal);
  } else {
    void* pinned = nullptr;
    status = context_.call(&Driver::cuMemHostAlloc, &pinned, bytes,
                           api::kHostAllocPortable | api::kHostAllocDeviceMap);
    block = reinterpret_cast<api::Address>(pinned);
  }
  if (status.ok()) return block;
  const std::scoped_lock guard(lock_);
  last_refusal_ = status.reason();
  return 0;
}

std::string Memory::why_none() {
  const bool is_sound = context_.health() == Context::Health::kSound;
  const std::scoped_lock guard(lock_);
  return (is_sound ? "the device is out of memory: " : "the device has failed: ") + last_refusal_;
}

// This fails only in a context that is beyond use, which the next command reports.
void Memory::give_back(DeviceAddress block, MemoryKind kind) {
  if (kind == MemoryKind::kHost) {
    context_.attempt(&Driver::cuMemFreeHost, reinterpret_cast<void*>(block));
  } else {
    context_.attempt(&Driver::cuMemFree, block);
  }
}

base::Status Memory::pin(uintptr_t address, size_t bytes, DeviceAddress& on_device) {
  void* host = reinterpret_cast<void*>(address);
  base::Status status = context_.call(&Driver::cuMemHostRegister, host, bytes,
                                      api::kHostRegisterPortable | api::kHostRegisterDeviceMap);
  if (!status.ok()) return status;
  status = context_.call(&Driver::cuMemHostGetDevicePointer, &on_device, host, 0);
  if (!status.ok()) unpin(address);
  return status;
}

void Memory::unpin(uintptr_t address) {
  context_.attempt(&Driver::cuMemHostUnregister, reinterpret_cast<void*>(address));
}

// For memory that it does not know, the driver succeeds and gives no type. Memory that the program
// has pinned for itself counts too.
bool Memory::is_pinned(uintptr_t address, size_t bytes) {
  using enum api::PointerAttribute;
  api::MemoryType type = api::MemoryType::kNone;
  api::Address start = 0;
  size_t size = 0;
  std::array attributes{kMemoryType, kRangeStartAddr, kRangeSize};
  std::array<void*, 3> values{&type, &start, &size};
  return context_.attempt(&Driver::cuPointerGetAttributes, attributes.size(), attributes.data(),
                          values.data(), address) == api::Result::kSuccess &&
         type != api::MemoryType::kNone && address >= start && address + bytes <= start + size;
}

}  // namespace gantry::cuda
