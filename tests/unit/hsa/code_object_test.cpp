// Reading AMD code objects: real ones from LLVM, and the same after damage.
#include "backends/hsa/code_object.h"

#include <elf.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iterator>
#include <set>
#include <string>

#include "backends/hsa/message_pack.h"
#include "dice.h"

namespace gantry::hsa {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string code_object(const std::string& name) {
  std::ifstream file(GANTRY_CODE_OBJECTS "/" + name + ".hsaco", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Puts bytes right before a page that faults, so that reading past their end is seen.
backend::Image at_edge(const std::string& bytes) {
  constexpr size_t kRoom = 1 << 20;
  static auto* const edge = [] {
    void* area = mmap(nullptr, 2 * kRoom, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(area, kRoom, PROT_READ | PROT_WRITE);
    return static_cast<std::byte*>(area) + kRoom;
  }();
  std::memcpy(edge - bytes.size(), bytes.data(), bytes.size());
  return {edge - bytes.size(), edge};
}

std::string refusal(const std::string& bytes) {
  CodeObject object;
  return read_code_object(at_edge(bytes), object).reason();
}

std::string replaced(std::string bytes, const std::string& from, const std::string& to) {
  return bytes.replace(bytes.find(from), from.size(), to);
}

TEST(MessagePack, ReadsNumbersOfEveryWidth) {
  MessagePackReader reader(
      at_edge("\x7f\xcc\xff\xcd\x01\x02\xce\xff\0\0\x01\xcf\0\0\0\0\0\0\0\x09"
              "\xd0\x05\xd1\x01\0"s));
  for (const uint32_t number : {0x7fU, 0xffU, 0x102U, 0xff000001U, 9U, 5U, 0x100U}) {
    EXPECT_EQ(reader.read_number(), number);
  }
  EXPECT_FALSE(reader.has_failed());
}

TEST(MessagePack, RefusesWhatIsNoSmallNaturalNumber) {
  for (const std::string& bytes :
       {""s, "\xff"s, "\xd0\x80"s, "\xcf\0\0\0\x01\0\0\0\0"s, "\xcd\x01"s, "\xa1x"s, "\xc3"s}) {
    MessagePackReader reader(at_edge(bytes));
    EXPECT_EQ(reader.read_number(), 0U);
    EXPECT_TRUE(reader.has_failed());
  }
}

TEST(MessagePack, SkipsEveryKindOfValue) {
  const std::string deep = std::string(100'000, '\x91') + "\xc0";
  for (const std::string& value :
       {"\xc0"s, "\xc2"s, "\xe0"s, "\xd3\xffxxxxxxx"s, "\xcaxxxx"s, "\xcbxxxxxxxx"s, "\xc4\x02xx"s,
        "\xc6\0\0\0\x01x"s, "\xc7\x02txx"s, "\xd4tx"s, "\xd8txxxxxxxxxxxxxxxx"s, "\xd9\x01x"s,
        "\xda\0\x02xx"s, "\xdc\0\x02\x01\xa1x"s, "\xdf\0\0\0\x01\xa1k\x92\x01\x80"s, deep}) {
    MessagePackReader reader(at_edge(value + "\xa4next"));
    reader.skip();
    EXPECT_EQ(reader.read_text(), "next");
    MessagePackReader cut_short(at_edge(value.substr(0, value.size() - 1)));
    cut_short.skip();
    EXPECT_TRUE(cut_short.has_failed());
  }
}

TEST(MessagePack, StopsAtTheEndOfAnArrayThatClaimsMore) {
  MessagePackReader reader(at_edge("\xdd\xff\xff\xff\xff\x01\x02"));
  int items = 0;
  reader.read_array([&] { ++items, reader.skip(); });
  EXPECT_EQ(items, 3);
  EXPECT_TRUE(reader.has_failed());
}

void expect_kernels(const Metadata& metadata, uint32_t wave_size) {
  ASSERT_EQ(metadata.kernels.size(), 2U);
  const KernelMetadata& plain = metadata.kernels[0];
  EXPECT_EQ(plain.symbol, "plain.kd");
  EXPECT_EQ(plain.argument_bytes, 0U);
  EXPECT_EQ(plain.most_threads, 64U);
  EXPECT_EQ(plain.wave_size, wave_size);
  EXPECT_FALSE(plain.has_dynamic_stack);

  const KernelMetadata& demanding = metadata.kernels[1];
  EXPECT_EQ(demanding.name, "demanding");
  EXPECT_EQ(demanding.shared_bytes, 400U);
  EXPECT_TRUE(demanding.has_dynamic_stack);
  EXPECT_GT(demanding.vector_registers, 0U);
  ASSERT_EQ(demanding.parameters.size(), 3U);
  EXPECT_EQ(demanding.parameters[1].bytes, 4U);
  EXPECT_EQ(demanding.parameters[2].offset, 16U);
  std::vector<uint32_t> places(kImplicitCount);
  for (const auto& [kind, slot] : demanding.implicit_arguments) {
    places[static_cast<size_t>(kind)] = slot.offset - 24;
  }
  EXPECT_THAT(places, testing::ElementsAre(0, 4, 8, 12, 14, 16, 64, 120, 200));
}

TEST(CodeObject, ReadsVersion5) {
  CodeObject object;
  ASSERT_STREQ(read_code_object(at_edge(code_object("5")), object).reason(), "");
  EXPECT_EQ(object.version, 5);
  EXPECT_EQ(object.metadata.target.text(), "gfx90a:xnack-");
  expect_kernels(object.metadata, 64);
}

TEST(CodeObject, ReadsVersion6) {
  CodeObject object;
  ASSERT_STREQ(read_code_object(at_edge(code_object("6")), object).reason(), "");
  EXPECT_EQ(object.version, 6);
  EXPECT_EQ(object.metadata.target.text(), "gfx11-generic");
  expect_kernels(object.metadata, 32);
}

TEST(CodeObject, SaysWhatIsWrong) {
  const std::string sound = code_object("5");
  std::string older = sound;
  older[EI_ABIVERSION] = 2;
  EXPECT_THAT(refusal(older), HasSubstr("version is 4; build it with -mcode-object-version=5"));
  EXPECT_THAT(refusal(replaced(sound, "AMDGPU", "ABCDEF")), HasSubstr("has no metadata"));
  EXPECT_THAT(refusal(replaced(sound, "--gfx90a", "--abc90a")), HasSubstr("no known target"));
  EXPECT_THAT(refusal(replaced(sound, ".sgpr_count", ".sgpr_caunt")), HasSubstr("lacks a field"));
  EXPECT_THAT(refusal(replaced(sound, "plain.kd", "plane.kd")), HasSubstr("has no descriptor"));
  EXPECT_THAT(refusal(replaced(sound, "front_size@", "front_size0")), HasSubstr("wave size"));
  EXPECT_THAT(refusal(replaced(sound, "segment_size\xcd\x01\x18", "segment_size\xcd\0\x20"s)),
              HasSubstr("puts an argument outside"));
}

TEST(CodeObject, RefusesEveryTruncation) {
  const std::string sound = code_object("6");
  for (size_t size = 0; size < sound.size(); ++size) ASSERT_NE(refusal(sound.substr(0, size)), "");
}

/// What launching relies on.
void expect_usable(const KernelMetadata& kernel) {
  for (const Slot& slot : kernel.parameters) {
    EXPECT_LE(uint64_t{slot.offset} + slot.bytes, kernel.argument_bytes);
  }
  for (const auto& [kind, slot] : kernel.implicit_arguments) {
    EXPECT_LE(uint64_t{slot.offset} + slot.bytes, kernel.argument_bytes);
    EXPECT_LE(slot.bytes, 8U);
  }
  EXPECT_THAT(kernel.wave_size, testing::AnyOf(32U, 64U));
  EXPECT_THAT(kernel.most_threads, testing::AllOf(testing::Gt(0U), testing::Le(1024U)));
}

TEST(CodeObject, IsRefusedOrUsableAfterAnyDamage) {
  const std::string sound = code_object("5");
  const size_t metadata_start = sound.find("amdhsa.kernels");
  const size_t metadata_bytes = sound.find("amdhsa.version") - metadata_start;
  Dice dice(1);
  std::set<std::string> outcomes;
  for (int round = 0; round < 20'000 && !HasFailure(); ++round) {
    std::string bytes = sound;
    for (size_t changes = 1 + dice.below(3); changes > 0; --changes) {
      const size_t place = dice.one_in(2) ? metadata_start + dice.below(metadata_bytes)
                                          : dice.below(dice.one_in(8) ? 64 : bytes.size());
      bytes[place] = static_cast<char>(dice.one_in(4) ? 0xff : dice.below(256));
    }
    CodeObject object;
    const base::Status status = read_code_object(at_edge(bytes), object);
    outcomes.insert(status.reason());
    if (status.ok()) std::ranges::for_each(object.metadata.kernels, expect_usable);
  }
  // The damage was of many kinds, and some of it was harmless.
  EXPECT_GT(outcomes.size(), 12U);
  EXPECT_TRUE(outcomes.contains(""));
}

}  // namespace
}  // namespace gantry::hsa
