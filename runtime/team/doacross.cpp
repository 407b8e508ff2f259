#include "team/doacross.h"

#include <span>
#include <utility>

#include "base/diagnostics.h"
#include "team/shared_block.h"
#include "team/team.h"

namespace gantry::team {
namespace {

constexpr uint64_t kWordBits = 64;

uint64_t extent(const abi::LoopDimension& dimension) {
  return static_cast<uint64_t>(
      std::max<int64_t>((dimension.end - dimension.begin) / dimension.stride, 0));
}

}  // namespace

void Doacross::begin(Member& self, const abi::LoopDimension* dimensions, uint32_t count) {
  dimensions_.clear();
  uint64_t iterations = 1;
  for (const abi::LoopDimension& dimension : std::span(dimensions, count)) {
    dimensions_.push_back(dimension);
    if (__builtin_mul_overflow(iterations, extent(dimension), &iterations)) iterations = UINT64_MAX;
  }
  if (self.team().size() == 1) return;
  const size_t bytes = (iterations / kWordBits + 1) * sizeof(uint64_t);
  posted_ = static_cast<std::atomic<uint64_t>*>(share_block(self, bytes, base::kCacheLine));
  if (posted_ == nullptr) {
    base::fail("out of memory: a doacross loop needs a bit for each of its %lu iterations",
               iterations);
  }
}

uint64_t Doacross::bit_of(const int64_t* iteration) const {
  if (!is_active()) return kOutside;
  uint64_t bit = 0;
  for (const abi::LoopDimension& dimension : dimensions_) {
    const auto position =
        static_cast<uint64_t>((*iteration++ - dimension.begin) / dimension.stride);
    if (position >= extent(dimension)) return kOutside;
    bit = bit * extent(dimension) + position;
  }
  return bit;
}

void Doacross::wait(Member& self, const int64_t* iteration) const {
  const uint64_t bit = bit_of(iteration);
  if (bit == kOutside) return;
  self.team().wait_unless_cancelled(
      [&] { return (posted_[bit / kWordBits].load() >> bit % kWordBits & 1) != 0; });
}

void Doacross::post(Member& self, const int64_t* iteration) const {
  const uint64_t bit = bit_of(iteration);
  if (bit == kOutside) return;
  posted_[bit / kWordBits].fetch_or(uint64_t{1} << bit % kWordBits);
  self.team().bell().ring();
}

void Doacross::end() {
  if (is_active()) release_block(std::exchange(posted_, nullptr));
}

}  // namespace gantry::team
