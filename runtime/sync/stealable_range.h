// A range of numbers that its owner takes from the front while thieves take the back half.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

namespace gantry::sync {

/// All operations are relaxed: the word is the whole state, and publishes no other data.
class StealableRange {
 public:
  struct Span {
    uint32_t begin;
    uint32_t end;
  };

  /// A fresh range stands for its owner's `share`, which anyone can compute. So nobody has to
  /// fill it in, and a thread that is late for a loop can be robbed before it arrives.
  void make_fresh() { word_.store(kFresh, std::memory_order_relaxed); }

  /// Owner only, before its first take().
  void open(Span share) {
    uint64_t fresh = kFresh;
    word_.compare_exchange_strong(fresh, pack(share), std::memory_order_relaxed);
  }

  /// Owner only. One atomic addition; on an empty range it merely moves `begin` past `end`.
  std::optional<uint32_t> take() {
    const Span span = unpack(word_.fetch_add(1, std::memory_order_relaxed));
    if (span.begin >= span.end) return std::nullopt;
    return span.begin;
  }

  /// Owner only, when the range is empty.
  void refill(Span span) { word_.store(pack(span), std::memory_order_relaxed); }

  /// Takes the back half, rounded up. `share()` is asked only if the range is fresh.
  template <class Share>
  std::optional<Span> steal(Share share) {
    uint64_t word = word_.load(std::memory_order_relaxed);
    for (;;) {
      const Span span = word == kFresh ? share() : unpack(word);
      if (span.begin >= span.end) return std::nullopt;
      const uint32_t middle = span.begin + (span.end - span.begin) / 2;
      if (word_.compare_exchange_weak(word, pack({.begin = span.begin, .end = middle}),
                                      std::memory_order_relaxed)) {
        return Span{.begin = middle, .end = span.end};
      }
    }
  }

  /// The largest `end`. It leaves room for `begin` to overshoot.
  static constexpr uint32_t kLimit = 1U << 31;

 private:
  static constexpr uint64_t kFresh = UINT64_MAX;

  static uint64_t pack(Span span) { return uint64_t{span.end} << 32 | span.begin; }
  static Span unpack(uint64_t word) {
    return {.begin = static_cast<uint32_t>(word), .end = static_cast<uint32_t>(word >> 32)};
  }

  std::atomic<uint64_t> word_ = kFresh;
};

/// The numbers from 0, dealt evenly to owners that have a range each.
struct Shares {
  uint32_t numbers;
  uint32_t owners;

  StealableRange::Span of(uint32_t owner) const {
    const auto start_of = [&](uint32_t one) {
      return one * (numbers / owners) + std::min(one, numbers % owners);
    };
    return {.begin = start_of(owner), .end = start_of(owner + 1)};
  }

  /// Refills the empty range of `thief` from the next that has any left, and takes a number.
  template <class RangeOf>
  std::optional<uint32_t> steal_for(uint32_t thief, RangeOf range_of) const {
    for (uint32_t distance = 1; distance < owners; ++distance) {
      const uint32_t victim = (thief + distance) % owners;
      if (const auto loot = range_of(victim).steal([&] { return of(victim); })) {
        range_of(thief).refill({.begin = loot->begin + 1, .end = loot->end});
        return loot->begin;
      }
    }
    return std::nullopt;
  }
};

}  // namespace gantry::sync
