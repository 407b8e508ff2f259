// Dealing out a static loop. Compilers give every loop a step of one. The usual cases divide
// nothing, because a GPU has no instruction for it. This header needs no GPU, so the host tests it.
#pragma once

#include <stdint.h>

namespace gantry::device {

/// What the compiled loop needs. It runs from `lower` to `upper`, adds `stride` to both, and goes
/// on until it has passed the whole loop's bound.
template <class T>
struct Share {
  T lower;
  T upper;
  __make_unsigned(T) stride;
  bool has_last;
};

/// A loop that has at least one iteration, and whose `upper` is below the limit of its type.
template <class T>
struct Range {
  using Unsigned = __make_unsigned(T);

  T lower;
  T upper;

  /// Counted from zero.
  constexpr Unsigned last() const { return Unsigned(upper) - Unsigned(lower); }

  /// How far `upper` is from the limit of its type.
  constexpr Unsigned headroom() const {
    return (Unsigned(-1) >> (T(-1) < T(0) ? 1 : 0)) - Unsigned(upper);
  }

  constexpr Share<T> nothing() const { return {T(Unsigned(upper) + 1), upper, 1, false}; }

  /// One chunk, cut off at the loop's end, with a stride that leads just past that.
  constexpr Share<T> only(Unsigned begin, Unsigned size) const {
    if (begin > last() || size == 0) return nothing();
    const Unsigned rest = last() - begin + 1;
    const Unsigned first = Unsigned(lower) + begin;
    return {T(first), T(first + (size < rest ? size : rest) - 1), rest, size >= rest};
  }

  /// Nearly equal blocks; the longer ones come first.
  constexpr Share<T> block(uint32_t parts, uint32_t index) const {
    const Unsigned size = (last() + 1) / parts;
    const Unsigned longer = (last() + 1) % parts;
    return only(index * size + (index < longer ? index : longer), size + (index < longer ? 1 : 0));
  }

  /// Equal blocks, each a multiple of `unit`.
  constexpr Share<T> aligned_block(Unsigned unit, uint32_t parts, uint32_t index) const {
    const Unsigned units = last() / unit / parts + 1;
    if (index > last() / unit / units) return nothing();
    Unsigned size = 0;
    if (__builtin_mul_overflow(units, unit, &size)) size = last() + 1;
    return only(index * size, size);
  }

  /// Chunks in turn.
  constexpr Share<T> chunks(Unsigned size, uint32_t parts, uint32_t index) const {
    Unsigned begin = 0;
    Unsigned round = 0;
    if (__builtin_mul_overflow(size, parts, &round) || round > last()) {
      return __builtin_mul_overflow(size, index, &begin) ? nothing() : only(begin, size);
    }
    // Past its last chunk the compiled loop steps a whole round further, which must not overflow.
    if (round > headroom() || size - 1 > headroom() - round) [[unlikely]] {
      if (size > 1) return aligned_block(size, parts, index);
      // A loop inside `distribute` then ignores `upper`, so only single steps are safe.
      return index == 0 ? Share<T>{lower, lower, 1, true} : nothing();
    }
    const Unsigned first = Unsigned(lower) + size * index;
    return {T(first), T(first + size - 1), round, last() / size % parts == index};
  }

  /// Chunks of one, which is what nearly every GPU loop has, in the fewest instructions.
  constexpr Share<T> single_steps(uint32_t parts, uint32_t index) const {
    // The step past the last iteration must not overflow, so near the type's limit fewer take part.
    const Unsigned step = headroom() < parts ? headroom() : parts;
    if (index >= step) return nothing();
    return {T(lower + index), T(lower + index), step, last() % step == index};
  }
};

}  // namespace gantry::device
