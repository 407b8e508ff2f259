#include "offload/mapping.h"

#include <algorithm>
#include <bit>

namespace gantry::offload {
namespace {

constexpr size_t kWordBits = 64;

}  // namespace

bool AttachedPointers::add(size_t offset, size_t mapping_bytes) {
  if (empty()) {
    bits_.reset(
        static_cast<uint64_t*>(std::calloc(mapping_bytes / kWordBits + 1, sizeof(uint64_t))));
  }
  if (empty()) return false;
  bits_[offset / kWordBits] |= uint64_t{1} << offset % kWordBits;
  return true;
}

size_t AttachedPointers::next(size_t from, size_t limit) const {
  for (; from < limit; from = (from / kWordBits + 1) * kWordBits) {
    const uint64_t rest = bits_[from / kWordBits] >> from % kWordBits;
    if (rest != 0) return std::min(from + std::countr_zero(rest), limit);
  }
  return limit;
}

}  // namespace gantry::offload
