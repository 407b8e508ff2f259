#include "simulator/engine/stacks.h"

#include <sys/mman.h>

namespace gantry::sim {
namespace {

// A multiple of every page size. Compiled code probes large frames, so it cannot leap a guard.
constexpr size_t kGuardBytes = 64 << 10;

// For the engine's own frames and the host's math library.
constexpr size_t kSpareBytes = 8 << 10;

constexpr size_t kPathBytes = 64 << 10;

// Tops at one offset in their pages would all compete for the same few cache sets.
constexpr size_t kStagger = 192;
constexpr size_t kStaggeredPlaces = 16;

}  // namespace

void StackPool::set_size(size_t bytes) {
  if (bytes != bytes_) trim(0);
  bytes_ = bytes;
}

Stack StackPool::take() {
  if (!idle_.empty()) {
    const Stack stack = idle_.back();
    idle_.pop_back();
    return stack;
  }
  const size_t depth = (bytes_ + kSpareBytes) / 64 * 64 + (++made_ % kStaggeredPlaces) * kStagger;
  const size_t usable = (depth + kPathBytes + kGuardBytes - 1) / kGuardBytes * kGuardBytes;
  const size_t total = usable + 2 * kGuardBytes;
  void* mapping = mmap(nullptr, total, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED) return {};
  auto* begin = static_cast<std::byte*>(mapping);
  std::byte* bottom = begin + kGuardBytes;
  if (mprotect(bottom, usable, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, total);
    return {};
  }
  return {.mapping = begin, .bottom = bottom, .top = bottom + depth, .end = begin + total};
}

void StackPool::trim(size_t count) {
  for (; idle_.size() > count; idle_.pop_back())
    munmap(idle_.back().mapping, idle_.back().end - idle_.back().mapping);
}

}  // namespace gantry::sim
