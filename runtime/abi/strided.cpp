#include "abi/strided.h"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace gantry::abi {
namespace {

constexpr size_t kMostDimensions = 16;
constexpr size_t kMostReadings = 4096;

/// One guess at the dimensions from some point inwards.
struct Guess {
  size_t start;
  size_t unit;   ///< What the outermost of them counts.
  size_t reach;  ///< The least size of the array that they index.
};

Guess extend(const Guess& inner, const SectionDimension& dimension, size_t unit) {
  const size_t offset = dimension.offset * unit;
  return {.start = inner.start + offset,
          .unit = unit,
          .reach = offset + (dimension.count - 1) * dimension.stride + unit};
}

/// The divisors of the stride, in ascending order.
std::vector<size_t> steps_to_try(const SectionDimension& dimension) {
  std::vector<size_t> steps;
  for (size_t step = 1; step <= dimension.stride / step; ++step) {
    if (dimension.stride % step != 0) continue;
    steps.push_back(step);
    if (step * step != dimension.stride) steps.push_back(dimension.stride / step);
  }
  std::ranges::sort(steps);
  return steps;
}

/// A row holds a whole number of inner units and all that is selected in it, and divides the
/// stride.
std::vector<Guess> guess_rows(const std::vector<Guess>& inners, const SectionDimension& dimension) {
  std::vector<Guess> guesses;
  const size_t stride = dimension.stride;
  for (const size_t step : steps_to_try(dimension)) {
    const size_t unit = stride / step;
    for (const Guess& inner : inners) {
      if (unit >= inner.reach && unit % inner.unit == 0 && guesses.size() < kMostReadings) {
        guesses.push_back(extend(inner, dimension, unit));
      }
    }
  }
  // Compiled code may index past a row's end; then the plain reading is all there is.
  if (guesses.empty()) guesses.push_back(extend(inners[0], dimension, stride));
  return guesses;
}

bool is_empty(const SectionDimension& dimension) {
  return dimension.count == 0 || dimension.stride == 0;
}

}  // namespace

bool gives_offsets_in_bytes(std::span<const std::span<const std::byte>> images) {
  // Clang signs what it compiles, and device/host.cpp does it for NVIDIA's machine code.
  constexpr std::string_view kSignature = "clang version 23.";
  return std::ranges::any_of(images, [&](std::span<const std::byte> image) {
    return memmem(image.data(), image.size(), kSignature.data(), kSignature.size()) != nullptr;
  });
}

// The element is (0, its size, 1) here, and (0, 1, its size) in the other form. That does not tell
// the two apart for an array of bytes, so it is only a check.
StridedSection shape_of(std::span<const SectionDimension> dimensions, size_t element) {
  StridedSection shape{.run = element, .axes = {}};
  for (size_t i = dimensions.size(); i-- > 0;) {
    const SectionDimension& dimension = dimensions[i];
    if (shape.axes.empty() && dimension.stride == shape.run) {
      shape.run *= dimension.count;
    } else if (dimension.count > 1) {
      shape.axes.insert(shape.axes.begin(), {.count = dimension.count, .pitch = dimension.stride});
    }
  }
  return shape;
}

std::optional<StridedSection> exact_section(const SectionDimension* first, size_t size) {
  if (size < 2 || size > kMostDimensions) return std::nullopt;
  const std::span dimensions(first, size - 1);
  const SectionDimension& element = first[size - 1];
  if (element.offset != 0 || element.stride != 1) return std::nullopt;
  if (std::ranges::any_of(dimensions, is_empty)) return StridedSection{};
  StridedSection section = shape_of(dimensions, element.count);
  for (const SectionDimension& dimension : dimensions) section.start += dimension.offset;
  return section;
}

std::span<const SectionDimension> dimensions_at(const SectionDimension* first, size_t size) {
  // Nothing marks the end of the list, so this may look at one entry's worth of the caller's frame.
  const auto could_end_after = [&](size_t count) __attribute__((no_sanitize("address"))) {
    const SectionDimension& element = first[count - 1];
    const SectionDimension& innermost = first[count - 2];
    return element.offset == 0 && element.count == 1 && element.stride != 0 &&
           innermost.stride % element.stride == 0 &&
           (size == count || size == innermost.count * element.stride);
  };
  for (size_t count = 2; count <= kMostDimensions; ++count) {
    if (!could_end_after(count)) continue;
    // An innermost section of just the first element looks like the element itself.
    const bool has_more =
        (size == count + 1 || size == first[count - 1].stride) && could_end_after(count + 1);
    return {first, has_more ? count + 1 : count};
  }
  return {};
}

std::vector<StridedSection> readings_of(std::span<const SectionDimension> dimensions) {
  if (dimensions.size() < 2 || std::ranges::any_of(dimensions, is_empty)) return {StridedSection{}};
  const size_t element = dimensions.back().stride;
  dimensions = dimensions.first(dimensions.size() - 1);

  StridedSection shape = shape_of(dimensions, element);
  std::vector<Guess> guesses;
  for (size_t i = dimensions.size(); i-- > 0;) {
    const SectionDimension& dimension = dimensions[i];
    guesses = guesses.empty() ? std::vector{extend({}, dimension, element)}
                              : guess_rows(guesses, dimension);
  }

  std::vector<StridedSection> readings;
  for (const Guess& guess : guesses) {
    shape.start = guess.start;
    shape.row_bytes = guess.unit;
    readings.push_back(shape);
  }
  return readings;
}

}  // namespace gantry::abi
