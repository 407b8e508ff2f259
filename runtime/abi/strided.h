// The array sections with strides that `target update` may name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace gantry::abi {

/// One dimension as Clang describes it, outermost first. A last one stands for the element.
struct SectionDimension {
  uint64_t offset;  ///< An index up to Clang 22, and in bytes from 23 on.
  uint64_t count;
  uint64_t stride;  ///< In bytes: the section's step times the size of what the index counts.
};

/// Equal runs of bytes on a grid.
struct StridedSection {
  struct Axis {
    size_t count;
    size_t pitch;
  };

  size_t start = 0;        ///< From the array's base.
  size_t run = 0;          ///< 0 if the section is empty.
  std::vector<Axis> axes;  ///< Outermost first.
  size_t row_bytes = 0;    ///< What the outermost index counts.

  /// From the first byte to just past the last.
  size_t extent() const {
    size_t bytes = run;
    for (const Axis& axis : axes) bytes += (axis.count - 1) * axis.pitch;
    return bytes;
  }
};

/// The dimensions that begin at `first`, the element's included; none if they make no sense.
/// `size` is the item's: their number if it is a constant, and else the innermost one's bytes.
std::span<const SectionDimension> dimensions_at(const SectionDimension* first, size_t size);

/// The runs and axes of `dimensions`, none of which is empty, for elements of that many bytes.
StridedSection shape_of(std::span<const SectionDimension> dimensions, size_t element);

/// Whether any of the images is from a compiler that gives offsets in bytes. It searches them.
bool gives_offsets_in_bytes(std::span<const std::span<const std::byte>> images);

/// What such a compiler means by the `size` dimensions at `first`, unless they are another's.
std::optional<StridedSection> exact_section(const SectionDimension* first, size_t size);

/// Every section that the description can mean, the one with the smallest steps first.
///
/// Clang 22 gives an outer dimension's offset as an index but not the size of its rows. With
/// `double A[8][10], B[8][20]`, both `A[1:2:2][0:4]` and `B[1:2][0:4:1]` arrive as (1, 2, 160),
/// (0, 4, 8), although they start 80 and 160 bytes in.
std::vector<StridedSection> readings_of(std::span<const SectionDimension> dimensions);

}  // namespace gantry::abi
