#include "fakes/cuda/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "common/program.h"

namespace gantry::cuda {
namespace {

enum class Kind : uint8_t { kDevice, kVariable, kManaged, kPinned, kRegistered };

struct Block {
  size_t bytes;
  Kind kind;
  CUcontext owner;
};

/// Each block starts this far into a page, so it has the promised alignment and no more.
constexpr size_t kAlignment = 256;

/// New memory is not zero. Marking all of a large block would make it resident.
constexpr size_t kMostSoiledBytes = size_t{256} << 10;

[[clang::no_destroy]] std::map<CUdeviceptr, Block> blocks;

auto block_holding(CUdeviceptr address) {
  auto found = blocks.upper_bound(address);
  if (found == blocks.begin()) return blocks.end();
  --found;
  return address - found->first < found->second.bytes ? found : blocks.end();
}

CUresult allocate(CUctx_st& context, CUdeviceptr& address, size_t bytes, Kind kind) {
  if (bytes == 0) reject("an allocation is empty");
  const std::scoped_lock guard(world_lock());
  const size_t used_bytes = kind == Kind::kDevice ? context.used_bytes : 0;
  if (bytes > context.memory_bytes - used_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  void* pages = mmap(nullptr, kAlignment + bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  std::memset(pages, 0xa5, kAlignment + std::min(bytes, kMostSoiledBytes));
  address = reinterpret_cast<CUdeviceptr>(pages) + kAlignment;
  blocks[address] = {.bytes = bytes, .kind = kind, .owner = &context};
  fake::set_reachable(address, bytes, true);
  if (kind == Kind::kDevice) context.used_bytes += bytes;
  return CUDA_SUCCESS;
}

// The driver may wait for the whole GPU here, so the fake always does.
CUresult release(CUctx_st& context, CUdeviceptr address, bool is_pinned) {
  drain(context);
  const std::scoped_lock guard(world_lock());
  const auto node = blocks.extract(address);
  if (!node || node.mapped().kind == Kind::kVariable || node.mapped().kind == Kind::kRegistered)
    reject("%#llx was not allocated", address);
  const Block& block = node.mapped();
  if ((block.kind == Kind::kPinned) != is_pinned) reject("%#llx is freed the wrong way", address);
  if (block.owner != &context) reject("%#llx is freed in another context", address);
  if (block.kind == Kind::kDevice) context.used_bytes -= block.bytes;
  fake::set_reachable(address, block.bytes, false);
  munmap(reinterpret_cast<void*>(address - kAlignment), kAlignment + block.bytes);
  return CUDA_SUCCESS;
}

void describe(CUdeviceptr address, CUpointer_attribute attribute, void* value) {
  const auto found = block_holding(address);
  const bool is_known = found != blocks.end();
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      *static_cast<CUmemorytype*>(value) = !is_known ? CUmemorytype{}
                                           : found->second.kind >= Kind::kPinned
                                               ? CU_MEMORYTYPE_HOST
                                               : CU_MEMORYTYPE_DEVICE;
      return;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      *static_cast<CUdeviceptr*>(value) = is_known ? found->first : 0;
      return;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      *static_cast<size_t*>(value) = is_known ? found->second.bytes : 0;
      return;
    default:
      reject("the fake does not tell a pointer's attribute %u", static_cast<unsigned>(attribute));
  }
}

}  // namespace

void add_variable(CUctx_st& context, CUdeviceptr address, size_t bytes) {
  const std::scoped_lock guard(world_lock());
  blocks[address] = {.bytes = bytes, .kind = Kind::kVariable, .owner = &context};
}

void remove_variable(CUdeviceptr address) {
  const std::scoped_lock guard(world_lock());
  blocks.erase(address);
}

bool check_range(CUctx_st& context, CUdeviceptr address, size_t bytes) {
  const std::scoped_lock guard(world_lock());
  const auto found = block_holding(address);
  if (found == blocks.end()) {
    const auto next = blocks.upper_bound(address);
    if (next == blocks.end() || next->first - address >= bytes) return false;
    reject("%zu bytes at %#llx run into a block", bytes, address);
  }
  const auto& [start, block] = *found;
  if (bytes > start + block.bytes - address) {
    reject("%zu bytes at %#llx leave the block of %zu at %#llx", bytes, address, block.bytes,
           start);
  }
  const bool is_on_gpu = block.kind == Kind::kDevice || block.kind == Kind::kVariable;
  if (is_on_gpu && block.owner != &context && !context.peers.contains(block.owner)) {
    reject("%#llx is on another GPU, to which no access is enabled", address);
  }
  return true;
}

extern "C" CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return with_context(__func__, [&](CUctx_st& context) {
    return allocate(context, *address, bytes, Kind::kDevice);
  });
}

extern "C" CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return with_context(__func__, [&](CUctx_st& context) {
    if (flags != CU_MEM_ATTACH_GLOBAL) reject("not every stream could use this managed memory");
    return allocate(context, *address, bytes, Kind::kManaged);
  });
}

extern "C" CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return with_context(__func__, [&](CUctx_st& context) {
    if (flags != (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)) {
      reject("not every GPU could use this pinned memory");
    }
    CUdeviceptr address = 0;
    const CUresult result = allocate(context, address, bytes, Kind::kPinned);
    *pointer = reinterpret_cast<void*>(address);
    return result;
  });
}

extern "C" CUresult cuMemFree(CUdeviceptr address) {
  return with_context(
      __func__, [&](CUctx_st& context) { return release(context, address, /*is_pinned=*/false); });
}

extern "C" CUresult cuMemFreeHost(void* pointer) {
  return with_context(__func__, [&](CUctx_st& context) {
    return release(context, reinterpret_cast<CUdeviceptr>(pointer), /*is_pinned=*/true);
  });
}

extern "C" CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return with_context(__func__, [&](CUctx_st& context) {
    if (flags != (CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP)) {
      reject("not every GPU could use this registered memory");
    }
    const auto address = reinterpret_cast<CUdeviceptr>(pointer);
    if (check_range(context, address, bytes)) reject("%#llx is registered already", address);
    const std::scoped_lock guard(world_lock());
    blocks[address] = {.bytes = bytes, .kind = Kind::kRegistered, .owner = &context};
    fake::set_reachable(address, bytes, true);
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuMemHostUnregister(void* pointer) {
  return with_context(__func__, [&](CUctx_st& context) {
    drain(context);
    const std::scoped_lock guard(world_lock());
    const auto node = blocks.extract(reinterpret_cast<CUdeviceptr>(pointer));
    if (!node || node.mapped().kind != Kind::kRegistered) reject("%p is not registered", pointer);
    fake::set_reachable(node.key(), node.mapped().bytes, false);
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return with_context(__func__, [&](CUctx_st& context) {
    *address = reinterpret_cast<CUdeviceptr>(pointer);
    if (flags != 0 || !check_range(context, *address, 1)) reject("%p is not pinned", pointer);
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes,
                                           void** values, CUdeviceptr address) {
  return with_context(__func__, [&](CUctx_st& /*context*/) {
    const std::scoped_lock guard(world_lock());
    for (unsigned i = 0; i < count; ++i) describe(address, attributes[i], values[i]);
    return CUDA_SUCCESS;
  });
}

}  // namespace gantry::cuda
