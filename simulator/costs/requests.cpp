#include "simulator/costs/requests.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace gantry::costs {
namespace {

// Shared memory is the same for both vendors: a pass serves one word from each bank.
constexpr uint32_t kBanks = 32;
constexpr uint32_t kWordBytes = 4;
constexpr uint32_t kPassBytes = kBanks * kWordBytes;

using Lanes = std::span<const Step>;

/// Calls `visit` for each run of steps in one position whose threads are in one group of `size`.
template <class Visit>
void for_each_group(Lanes steps, uint32_t size, const Visit& visit) {
  while (!steps.empty()) {
    const auto end = std::ranges::find_if(steps, [&](const Step& step) {
      return step.position != steps.front().position ||
             step.thread / size != steps.front().thread / size;
    });
    visit(Lanes(steps.begin(), end));
    steps = Lanes(end, steps.end());
  }
}

class RequestCounter {
 public:
  explicit RequestCounter(const Rules& rules) : rules_(rules) {}

  void add(Lanes lanes, Operation operation) {
    ++total.requests;
    if (operation == Operation::kBlock) return;
    const size_t distinct = units_of(lanes, std::max<uint32_t>(lanes.front().bytes, 1), true);
    if (operation == Operation::kBranch) {
      total.transactions += distinct;
      ++total.least;
      return;
    }
    if (operation == Operation::kAtomic) total.collisions += lanes.size() - distinct;
    if (lanes.front().is_shared) return add_passes(lanes);
    const size_t sectors = units_of(lanes, rules_.sector_bytes, false);
    total.transactions += sectors;
    total.least +=
        std::min(sectors, (distinct * lanes.front().bytes - 1) / rules_.sector_bytes + 1);
  }

  WarpCounts total;

 private:
  /// Finds the different units of `size` bytes that the lanes touch, or only those they start in.
  size_t units_of(Lanes lanes, uint32_t size, bool only_first) {
    units_.clear();
    for (const Step& lane : lanes) {
      const uint64_t last = (lane.value + (only_first ? 0 : lane.bytes - 1)) / size;
      for (uint64_t unit = lane.value / size; unit <= last; ++unit) units_.push_back(unit);
    }
    std::ranges::sort(units_);
    units_.erase(std::ranges::unique(units_).begin(), units_.end());
    return units_.size();
  }

  void add_passes(Lanes lanes) {
    const uint32_t bytes = std::clamp<uint32_t>(lanes.front().bytes, kWordBytes, kPassBytes);
    for_each_group(lanes, kPassBytes / bytes, [&](Lanes served) {
      std::array<uint32_t, kBanks> words{};
      const auto passes = (units_of(served, kWordBytes, false) - 1) / kBanks + 1;
      total.least += passes;
      for (const uint64_t word : units_) ++words[word % kBanks];
      total.transactions += std::ranges::max(words);
    });
  }

  const Rules& rules_;
  std::vector<uint64_t> units_;
};

}  // namespace

void count_requests(Lanes steps, Operation operation, const Rules& rules, double weight,
                    double teams, WarpCounts& counts) {
  RequestCounter counter(rules);
  uint32_t warps = 0;
  for_each_group(steps, rules.warp_size, [&](Lanes lanes) {
    warps |= 1U << (lanes.front().thread / rules.warp_size);
    counter.add(lanes, operation);
  });
  counts.warps += teams * std::popcount(warps);
  for (const auto field : {&WarpCounts::requests, &WarpCounts::transactions, &WarpCounts::least,
                           &WarpCounts::collisions})
    counts.*field += weight * (counter.total.*field);
}

int64_t usual_stride(Lanes steps) {
  std::vector<int64_t> strides;
  for (size_t i = 1; i < steps.size(); ++i) {
    if (steps[i].position == steps[i - 1].position && steps[i].thread == steps[i - 1].thread + 1)
      strides.push_back(static_cast<int64_t>(steps[i].value - steps[i - 1].value));
  }
  if (strides.empty()) return 0;
  // A value that fills over half of a sorted list is in its middle.
  const auto middle = strides.begin() + strides.size() / 2;
  std::ranges::nth_element(strides, middle);
  return 2 * std::ranges::count(strides, *middle) > std::ssize(strides) ? *middle : 0;
}

}  // namespace gantry::costs
