// Dividing a loop's iterations, exactly and without overflow, whatever the loop's type and bounds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace gantry::team {

/// Consecutive iterations, numbered from zero.
struct Chunk {
  uint64_t begin = 0;
  uint64_t count = 0;

  uint64_t end() const { return begin + count; }
};

/// `total` / `size`, rounded up.
constexpr uint64_t chunks_in(uint64_t total, uint64_t size) {
  return total == 0 ? 0 : (total - 1) / size + 1;
}

/// Part `index` of `parts` nearly equal ones; the longer ones come first.
constexpr Chunk block_of(uint64_t total, uint32_t parts, uint32_t index) {
  const uint64_t size = total / parts;
  const uint64_t longer = total % parts;
  return {.begin = index * size + std::min<uint64_t>(index, longer),
          .count = size + (index < longer ? 1 : 0)};
}

/// Chunk `number`, which must exist, when `total` is cut into chunks of `size`.
constexpr Chunk chunk_of(uint64_t total, uint64_t size, uint64_t number) {
  const uint64_t begin = number * size;
  return {.begin = begin, .count = std::min(size, total - begin)};
}

/// A loop's iterations and the values that its variable takes. Values wrap around, so that one type
/// serves signed and unsigned loops of both widths.
struct Space {
  uint64_t first = 0;
  uint64_t step = 1;
  uint64_t count = 0;

  /// The bounds are inclusive.
  template <class T>
  static constexpr Space between(T lower, T upper, std::make_signed_t<T> step) {
    using Unsigned = std::make_unsigned_t<T>;
    Space space{.first = static_cast<uint64_t>(lower), .step = static_cast<uint64_t>(step)};
    if (step == 0 || (step > 0 ? upper < lower : lower < upper)) return space;
    const Unsigned distance = step > 0 ? Unsigned(upper) - Unsigned(lower)  //
                                       : Unsigned(lower) - Unsigned(upper);
    const Unsigned magnitude = step > 0 ? Unsigned(step) : -Unsigned(step);
    space.count = uint64_t{magnitude == 1 ? distance : distance / magnitude} + 1;
    return space;
  }

  constexpr uint64_t value(uint64_t iteration) const { return first + iteration * step; }

  constexpr Space part(Chunk chunk) const {
    return {.first = value(chunk.begin), .step = step, .count = chunk.count};
  }
};

/// How a static schedule deals out iterations.
struct Dealing {
  enum class Kind : uint8_t {
    kBlocks,
    kRoundRobin,     ///< Chunks of `chunk` iterations.
    kAlignedBlocks,  ///< Blocks that begin at multiples of `chunk`.
  };

  Kind kind = Kind::kBlocks;
  uint64_t chunk = 1;
};

/// What the compiled loop needs. It runs from `lower` to `upper`, adds `stride` to both, and goes
/// on until it has passed the whole loop's bound.
template <class T>
struct StaticShare {
  T lower;
  T upper;
  std::make_signed_t<T> stride;
  bool has_last;
};

namespace detail {

/// The iterations that would fit between the loop's last and the limit of its type.
template <class T>
constexpr uint64_t headroom(const Space& space) {
  const auto step = static_cast<std::make_signed_t<T>>(space.step);
  const T limit = step > 0 ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
  return Space::between<T>(static_cast<T>(space.value(space.count - 1)), limit, step).count - 1;
}

template <class T>
constexpr StaticShare<T> share_of(const Space& space, Chunk chunk, uint64_t stride, bool has_last) {
  return {.lower = static_cast<T>(space.value(chunk.begin)),
          .upper = static_cast<T>(space.value(chunk.end() - 1)),
          .stride = static_cast<std::make_signed_t<T>>(stride * space.step),
          .has_last = has_last};
}

/// A share that is a single chunk, perhaps an empty one. Its stride leads just past the loop.
template <class T>
constexpr StaticShare<T> only_chunk(const Space& space, Chunk chunk) {
  if (chunk.count > 0) {
    return share_of<T>(space, chunk, space.count - chunk.begin, chunk.end() == space.count);
  }
  // Bounds that cross just past the loop, or at the limit of the type if there is no room.
  using Signed = std::make_signed_t<T>;
  const bool ascends = static_cast<Signed>(space.step) > 0;
  const T limit = ascends ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
  const bool has_room = space.count > 0 && headroom<T>(space) > 0;
  const T lower = has_room ? static_cast<T>(space.value(space.count)) : limit;
  return {.lower = lower,
          .upper = static_cast<T>(ascends ? lower - 1 : lower + 1),
          .stride = static_cast<Signed>(space.step),
          .has_last = false};
}

}  // namespace detail

/// The share of thread or team `index` of `parts`.
template <class T>
constexpr StaticShare<T> static_share(const Space& space, Dealing dealing, uint32_t parts,
                                      uint32_t index) {
  if (dealing.kind == Dealing::Kind::kBlocks) {
    return detail::only_chunk<T>(space, block_of(space.count, parts, index));
  }
  const uint64_t size = std::max<uint64_t>(dealing.chunk, 1);
  const uint64_t chunks = chunks_in(space.count, size);
  // Past its last chunk the compiled loop steps a whole round further. Where that would overflow,
  // blocks at least run every iteration once, though not on the thread that the clause implies.
  const bool takes_turns = dealing.kind == Dealing::Kind::kRoundRobin && chunks > parts &&
                           detail::headroom<T>(space) / (parts + 1) >= size;
  if (takes_turns) {
    return detail::share_of<T>(space, chunk_of(space.count, size, index), size * parts,
                               (chunks - 1) % parts == index);
  }
  // With chunks of one, a loop inside `distribute` ignores `upper` and only adds the stride. The
  // one
  // share that is safe for both kinds of loop is then every iteration in turn.
  if (dealing.kind == Dealing::Kind::kRoundRobin && size == 1 && chunks > parts &&
      detail::headroom<T>(space) > 0) {
    return index == 0 ? detail::share_of<T>(space, {.begin = 0, .count = 1}, 1, true)
                      : detail::only_chunk<T>(space, {});
  }
  const Chunk own = block_of(chunks, parts, index);
  if (own.count == 0) return detail::only_chunk<T>(space, {});
  const uint64_t begin = own.begin * size;
  const uint64_t end = chunk_of(space.count, size, own.end() - 1).end();
  return detail::only_chunk<T>(space, {.begin = begin, .count = end - begin});
}

}  // namespace gantry::team
