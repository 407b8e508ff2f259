#include "globalised.h"

#include "heap.h"

namespace gantry::device::globalised {
namespace {

struct alignas(heap::kAlignment) Cell {
  char bytes[heap::kAlignment];
};

constexpr uint32_t kCells = 128;
constexpr size_t kWidestType = 64;
constexpr size_t kPage = 4096;

GANTRY_PER_BLOCK alignas(kWidestType) Shared<Cell> stack[kCells];
GANTRY_PER_BLOCK Shared<uint32_t> owner;
GANTRY_PER_BLOCK Shared<uint32_t> used;

Cell* cells() { return (Cell*)stack; }

}  // namespace

void reset() {
  owner = gpu::thread_id();
  used = 0;
}

/// For a lean or bare kernel, which calls no reset(). Each thread calls it, and then all use the
/// heap.
GANTRY_KEPT_API [[gnu::always_inline]] void __gantry_disown_stack() { owner = UINT32_MAX; }

// The optimiser finds these two by name, and makes most pairs into plain variables.

GANTRY_API [[gnu::noinline]] void* __kmpc_alloc_shared(size_t bytes) {
  // Clang does not pass the alignment of the variable's type, but it divides the size.
  const size_t alignment = max(min(bytes & -bytes, kPage), sizeof(Cell));
  if (bytes <= sizeof stack && alignment <= kWidestType && linear_thread_id() == owner) {
    const uint64_t start = (used + alignment / sizeof(Cell) - 1) & -(alignment / sizeof(Cell));
    const uint64_t end = start + max<uint64_t>(divide_up(bytes, sizeof(Cell)), 1);
    if (end <= kCells) {
      used = end;
      return cells() + start;
    }
  }
  return heap::allocate(bytes, "a variable that threads may share", alignment);
}

GANTRY_API [[gnu::noinline]] void __kmpc_free_shared(void* memory, size_t /*bytes*/) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(memory) - reinterpret_cast<uintptr_t>(cells());
  if (offset >= sizeof stack) return heap::free(memory);
  used = min<uint32_t>(used, offset / sizeof(Cell));
}

}  // namespace gantry::device::globalised
