#include "icvs.h"

#include "atomic.h"

namespace gantry::device {
namespace {

/// A hash table that only grows. Number 0 stands for the host's settings. An entry is one word and
/// never changes, so it needs no ordering.
uint64_t sets[Place::kIcvSets];

uint32_t number_of(Icvs icvs) {
  const auto key = __builtin_bit_cast(uint64_t, icvs);
  const uint32_t start = key * 0x9e3779b97f4a7c15 >> 40;
  for (uint32_t step = 0; step < Place::kIcvSets; ++step) {
    const uint32_t number = (start + step) % Place::kIcvSets;
    uint64_t seen = 0;
    if (number != 0 && (atomic::replace<atomic::kDevice>(sets[number], seen, key) || seen == key))
      return number;
  }
  fail(
      "kernels have used more than %u combinations of omp_set_num_threads, omp_set_schedule and "
      "the like, which is a GPU's limit; use clauses instead",
      Place::kIcvSets - 1);
}

}  // namespace

Icvs current_icvs() {
  if (const uint32_t number = state::place().icv_set(); number != 0) {
    return __builtin_bit_cast(Icvs, atomic::load<atomic::kDevice>(sets[number]));
  }
  const abi::device::Icvs& initial = host().icvs;
  return {.threads = static_cast<uint32_t>(min(initial.threads, Icvs::kMostThreads)),
          .chunk = static_cast<uint32_t>(min(initial.chunk, Icvs::kMostChunk)),
          .schedule = initial.schedule,
          .is_monotonic = initial.is_monotonic,
          .is_dynamic = initial.is_dynamic,
          .max_active_levels = initial.max_active_levels,
          .default_device = initial.default_device};
}

void set_icvs(Icvs icvs) { state::set_place(state::place().with_icv_set(number_of(icvs))); }

}  // namespace gantry::device
