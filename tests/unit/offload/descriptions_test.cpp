// Reading what compilers and programs describe: blocks, strided sections, locations and images.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <numeric>
#include <vector>

#include "abi/location.h"
#include "abi/strided.h"
#include "backends/cpu/elf_check.h"
#include "dice.h"
#include "offload/transfers.h"

namespace gantry::offload {
namespace {

using Sizes = std::vector<size_t>;

size_t pick(size_t least, size_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Follows each of `offsets` with one more dimension of `count` indices.
Sizes expand(const Sizes& offsets, size_t first, size_t count, size_t pitch) {
  Sizes result;
  for (const size_t offset : offsets) {
    for (size_t i = 0; i < count; ++i) result.push_back(offset + first + i * pitch);
  }
  return result;
}

/// A random array of bytes, with a block of `extents` somewhere in it.
struct Array {
  Array(const Sizes& extents, size_t element, uint32_t first_value) {
    size_t size = element;
    block = expand({0}, 0, element, 1);
    for (size_t i = extents.size(); i-- > 0;) {
      offsets.insert(offsets.begin(), pick(0, 2));
      dimensions.insert(dimensions.begin(), offsets[0] + extents[i] + pick(0, 1));
      block = expand(block, offsets[0] * size, extents[i], size);
      size *= dimensions[0];
    }
    bytes.resize(size);
    for (uint8_t& byte : bytes) byte = first_value++ % 251;
  }

  Volume volume() { return {reinterpret_cast<uintptr_t>(bytes.data()), offsets, dimensions}; }

  Sizes offsets, dimensions;
  Sizes block;  ///< The offset of each of its bytes.
  std::vector<uint8_t> bytes;
};

RC_GTEST_PROP(CopiesOfBlock, MoveExactlyTheBlock, ()) {
  Sizes extents(pick(1, 4));
  for (size_t& extent : extents) extent = pick(1, 4);
  const size_t element = pick(1, 5);
  Array from(extents, element, 0);
  Array to(extents, element, 100);
  std::vector<uint8_t> expected = to.bytes;
  for (size_t i = 0; i < to.block.size(); ++i) expected[to.block[i]] = from.bytes[from.block[i]];

  const auto copies = copies_of_block(to.volume(), from.volume(), extents, element);
  RC_ASSERT(copies.has_value());
  for (const backend::Copy& copy : *copies) backend::copy_on_host(copy);
  RC_ASSERT(to.bytes == expected);

  size_t& last = extents.back();
  last = 0;
  RC_ASSERT(copies_of_block(to.volume(), from.volume(), extents, element).value().empty());
  for (const size_t too_many : {to.dimensions.back() - to.offsets.back() + 1, SIZE_MAX}) {
    last = too_many;
    RC_ASSERT(!copies_of_block(to.volume(), from.volume(), extents, element));
  }
}

Sizes bytes_of(const abi::StridedSection& section) {
  Sizes offsets{section.start};
  for (const auto [count, pitch] : section.axes) offsets = expand(offsets, 0, count, pitch);
  return expand(offsets, 0, section.run, 1);
}

RC_GTEST_PROP(StridedSection, TheTrueOneIsAmongTheReadings, ()) {
  size_t unit = pick(1, 8);
  size_t row_bytes = 0;
  std::vector<abi::SectionDimension> described{{.offset = 0, .count = 1, .stride = unit}};
  std::vector<abi::SectionDimension> in_bytes{{.offset = 0, .count = unit, .stride = 1}};
  Sizes selected = expand({0}, 0, unit, 1);
  for (size_t rank = pick(1, 4); rank > 0; --rank) {
    const size_t first = pick(0, 3);
    const size_t count = pick(1, 3);
    const size_t step = count == 1 ? 1 : pick(1, 4);  // A single index is taken to have no step.
    described.insert(described.begin(), {.offset = first, .count = count, .stride = step * unit});
    in_bytes.insert(in_bytes.begin(), described.front())->offset *= unit;
    selected = expand(selected, first * unit, count, step * unit);
    row_bytes = unit;
    unit *= first + (count - 1) * step + 1 + pick(0, 3);
  }
  std::ranges::sort(selected);
  RC_ASSERT(std::ranges::any_of(abi::readings_of(described), [&](const auto& reading) {
    return reading.row_bytes == row_bytes && reading.start == selected.front() &&
           reading.start + reading.extent() == selected.back() + 1 && bytes_of(reading) == selected;
  }));
  RC_ASSERT(bytes_of(abi::exact_section(in_bytes.data(), in_bytes.size()).value()) == selected);
}

std::string line_of(const char* text) {
  const abi::Location where{.text = text};
  return abi::source_line(&where);
}

TEST(Location, GivesTheFileAndLineOrTheExpression) {
  EXPECT_EQ(line_of(";dir/heat.c;main;12;3;;"), "dir/heat.c:12");
  EXPECT_EQ(line_of(";odd;name.c;main;12;3;;"), "odd;name.c:12");
  EXPECT_EQ(abi::mapped_expression(";a[0:n];heat.c;4;9;;"), "a[0:n]");
  EXPECT_EQ(abi::mapped_expression(";unknown;heat.c;4;9;;"), "unknown");
}

TEST(Location, GivesNothingForUnknownOrMalformedText) {
  EXPECT_EQ(abi::source_line(nullptr), "");
  for (const char* text : {static_cast<const char*>(nullptr), ";unknown;unknown;0;0;;", "", ";",
                           ";;", ";;;", ";a;1;2;;", ";a;b;1;2;", "a;b;1;2;;"}) {
    EXPECT_EQ(line_of(text), "");
    EXPECT_EQ(abi::mapped_expression(text), "");
  }
}

/// A small library from the system, checked with unreadable memory on both sides.
class SharedObject : public testing::Test {
 protected:
  static constexpr size_t kFence = size_t{1} << 30;

  void SetUp() override {
    void* library = dlopen("libdl.so.2", RTLD_LAZY);
    ASSERT_NE(library, nullptr);
    std::string directory(PATH_MAX, '\0');
    ASSERT_EQ(dlinfo(library, RTLD_DI_ORIGIN, directory.data()), 0);
    directory.resize(directory.find('\0'));
    std::ifstream file(directory + "/libdl.so.2", std::ios::binary);
    image_.assign(std::istreambuf_iterator<char>(file), {});

    room_ = (image_.size() / getpagesize() + 1) * getpagesize();
    void* area = mmap(nullptr, 2 * kFence + room_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(area, MAP_FAILED);
    begin_ = static_cast<std::byte*>(area) + kFence;
    ASSERT_EQ(mprotect(begin_, room_, PROT_READ | PROT_WRITE), 0);
    ASSERT_TRUE(is_accepted(place(image_.size())));
  }

  void TearDown() override {
    if (begin_ != nullptr) munmap(begin_ - kFence, 2 * kFence + room_);
  }

  /// The start of the image, as near to the upper fence as its alignment allows.
  std::span<std::byte> place(size_t bytes) {
    std::byte* start = begin_ + (room_ - bytes) / 8 * 8;
    std::memcpy(start, image_.data(), bytes);
    return {start, bytes};
  }

  static bool is_accepted(backend::Image image) {
    return cpu::is_native_elf(image) && cpu::check_shared_object(image).ok();
  }

  std::vector<char> image_;
  std::byte* begin_ = nullptr;
  size_t room_ = 0;
};

TEST_F(SharedObject, TruncationsAreReadWithinBounds) {
  for (size_t bytes = 0; bytes < image_.size(); bytes += bytes < 1024 ? 1 : 8) {
    // What follows the last segment is of no use to the loader, and may be missing.
    const bool accepted = is_accepted(place(bytes));
    if (bytes < image_.size() / 2) ASSERT_FALSE(accepted) << bytes;
  }
}

TEST_F(SharedObject, DamageIsReadWithinBounds) {
  const std::span<std::byte> image = place(image_.size());
  const std::span words(reinterpret_cast<uint32_t*>(image.data()), image.size() / 4);
  Sizes used;  // Most of the file is padding.
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i] != 0) used.insert(used.end(), {i, i + 1});
  }
  Dice dice(1);
  int refused = 0;
  for (int trial = 0; trial < 10'000; ++trial) {
    place(image_.size());
    for (size_t hits = 1 + dice.below(4); hits > 0; --hits) {
      uint32_t& word = words[used[dice.below(used.size())]];
      const std::array<size_t, 4> values{0, UINT32_MAX, word ^ (1U << dice.below(32)),
                                         image.size() - dice.below(64)};
      word = values[dice.below(values.size())];
    }
    if (!is_accepted(image)) ++refused;
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace gantry::offload
