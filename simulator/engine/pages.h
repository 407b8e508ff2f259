// Which device each page of the process's memory belongs to.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "simulator/engine/interface.h"

namespace gantry::sim::pages {

/// A table of two levels over 48 bits of address. A leaf covers 4 GiB, and is never freed.
inline constexpr uint64_t kLeafSpan = uint64_t{1} << 32;
using Leaf = std::array<std::atomic<Owner>, kLeafSpan / kPageBytes>;
extern constinit std::array<std::atomic<Leaf*>, size_t{1} << 16> leaves;

/// Two loads. Relaxed is enough: whatever gave a kernel the address came after its page's owner.
inline Owner owner_of(const void* address) {
  const auto place = reinterpret_cast<uintptr_t>(address);
  if (place / kLeafSpan >= leaves.size()) return Owner::kHost;
  const Leaf* leaf = leaves[place / kLeafSpan].load(std::memory_order_relaxed);
  if (leaf == nullptr) return Owner::kHost;
  return (*leaf)[place % kLeafSpan / kPageBytes].load(std::memory_order_relaxed);
}

}  // namespace gantry::sim::pages
