// Which NVIDIA code runs where, and reading cubins and PTX.
#include <elf.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <string>

#include "backends/cuda/architecture.h"
#include "backends/cuda/cubin.h"
#include "backends/cuda/needs.h"

namespace gantry::cuda {
namespace {

using testing::ElementsAre;

int fit(int cubin, int gpu) { return fit_of_cubin({.number = cubin}, gpu); }
int fit_specific(int cubin, int gpu) {
  return fit_of_cubin({.number = cubin, .is_specific = true}, gpu);
}

TEST(CudaArchitecture, CubinsRunOnLaterGpusOfTheirGeneration) {
  EXPECT_GT(fit(80, 89), 0);
  EXPECT_GT(fit(100, 103), 0);
  EXPECT_EQ(fit(86, 80), 0);
  EXPECT_EQ(fit(89, 90), 0);
  EXPECT_EQ(fit(100, 120), 0);
}

TEST(CudaArchitecture, SpecificAndEmbeddedCodeMustMatch) {
  EXPECT_GT(fit_specific(100, 100), 0);
  EXPECT_EQ(fit_specific(100, 103), 0);
  EXPECT_GT(fit(87, 87), 0);
  EXPECT_EQ(fit(87, 89), 0);
  EXPECT_EQ(fit(80, 87), 0);
}

TEST(CudaArchitecture, TheNearestCubinIsBestAndIrIsLast) {
  EXPECT_GT(fit_specific(90, 90), fit(90, 90));
  EXPECT_GT(fit(86, 89), fit(80, 89));
  EXPECT_GT(fit(80, 89), fit_of_ir(89));
  EXPECT_GT(fit_of_ir(70), 0);
  EXPECT_EQ(fit_of_ir(61), 0);
}

TEST(CudaArchitecture, IrForAnUnknownGpuBecomesPtxForAnEarlierOne) {
  EXPECT_EQ(ptx_target(70), "sm_70");
  EXPECT_EQ(ptx_target(90), "sm_90");
  EXPECT_EQ(ptx_target(101), "sm_100");
  EXPECT_EQ(ptx_target(250), "sm_121");
}

TEST(CudaNeeds, ConstructorsGoByPriorityAndThenByPlace) {
  const Needs needs = needs_of_ptx(
      ".visible .const .align 8 .u64 __init_array_object_z_1_65535 = z;\n"
      ".visible .const .align 8 .u64 __init_array_object_b_1_1000 = b;\n"
      ".visible .const .align 8 .u64 __init_array_object_a_1_65535 = a;\n"
      ".visible .const .align 8 .u64 __init_array_object_c_1_200 = c;\n"
      ".weak .global .align 8 .u64 __init_array_start;\n"
      ".visible .const .align 8 .u64 __fini_array_object_d_1_300 = d;\n");
  EXPECT_THAT(needs.constructors,
              ElementsAre("__init_array_object_c_1_200", "__init_array_object_b_1_1000",
                          "__init_array_object_z_1_65535", "__init_array_object_a_1_65535"));
  EXPECT_THAT(needs.destructors, ElementsAre("__fini_array_object_d_1_300"));
}

TEST(CudaNeeds, AVariablesNameStatesTheKnownFramesOfAnUnboundedStack) {
  EXPECT_FALSE(needs_of_ptx(".visible .global .align 8 .u64 other = 480;\n").has_unbounded_stack);
  const Needs needs = needs_of_ptx(
      ".visible .global .align 8 .u64 __gantry_stack_480 = 480;\n"
      ".visible .global .align 8 .u64 __gantry_stack_96 = 96;\n");
  EXPECT_TRUE(needs.has_unbounded_stack);
  EXPECT_EQ(needs.known_frames, 480);
}

/// The least that passes for a cubin: sm_90a, as CUDA 13 marks it, with one symbol.
struct TinyCubin {
  Elf64_Ehdr header{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1, 0x41, 8},
                    .e_type = ET_EXEC,
                    .e_machine = EM_CUDA,
                    .e_shoff = offsetof(TinyCubin, sections),
                    .e_flags = 90 << 8,
                    .e_shentsize = sizeof(Elf64_Shdr),
                    .e_shnum = 3};
  std::array<Elf64_Shdr, 3> sections{
      {{.sh_type = SHT_STRTAB, .sh_offset = offsetof(TinyCubin, names), .sh_size = sizeof names},
       {.sh_type = SHT_SYMTAB, .sh_offset = offsetof(TinyCubin, symbol), .sh_size = sizeof symbol},
       {.sh_name = 1,
        .sh_type = SHT_LOPROC,
        .sh_offset = offsetof(TinyCubin, compatibility),
        .sh_size = sizeof compatibility}}};
  Elf64_Sym symbol{.st_name = 12};
  std::array<uint8_t, 16> compatibility{4, 11, 8, 0, 2, 9, 0, 0, 0, 0, 0, 0, 2, 9, 1, 0};
  std::array<char, 16> names{"\0.nv.compat\0sum"};
};

Target target_of(const TinyCubin& file) {
  Cubin cubin;
  EXPECT_STREQ(cubin.read(std::as_bytes(std::span(&file, 1))).reason(), "");
  EXPECT_EQ(cubin.symbols()[0].name, "sum");
  return cubin.target();
}

TEST(Cubin, EachToolkitHasItsOwnMarkForSpecificCode) {
  TinyCubin file;
  EXPECT_THAT(target_of(file), testing::FieldsAre(90, true));
  file.compatibility[14] = 0;
  EXPECT_THAT(target_of(file), testing::FieldsAre(90, false));
  file.header.e_flags = 100 << 8 | 0x8;
  EXPECT_THAT(target_of(file), testing::FieldsAre(100, true));
  file.header.e_ident[EI_ABIVERSION] = 7;
  file.header.e_flags = 0x5a0d5a;
  EXPECT_THAT(target_of(file), testing::FieldsAre(90, true));
  file.header.e_flags = 0x500550;
  EXPECT_THAT(target_of(file), testing::FieldsAre(80, false));
}

/// Reads all there is to read of an image that ends where a forbidden page starts.
bool is_accepted(const TinyCubin& file, size_t bytes) {
  constexpr size_t kPage = 4096;
  static std::byte* const end = [] {
    auto* pages = static_cast<std::byte*>(
        mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages + kPage, kPage, PROT_NONE);
    return pages + kPage;
  }();
  std::memcpy(end - bytes, &file, bytes);
  Cubin cubin;
  if (!cubin.read({end - bytes, bytes}).ok()) return false;
  needs_of(cubin);
  cubin.target();
  return true;
}

TEST(Cubin, IsRefusedWhenCutShort) {
  EXPECT_TRUE(is_accepted({}, sizeof(TinyCubin)));
  for (size_t bytes = 0; bytes < sizeof(TinyCubin); ++bytes) EXPECT_FALSE(is_accepted({}, bytes));
}

TEST(Cubin, IsNeverReadPastItsEnd) {
  int refusals = 0;
  for (size_t place = 0; place < sizeof(TinyCubin); ++place) {
    for (int value = 0; value < 256; ++value) {
      TinyCubin file;
      reinterpret_cast<uint8_t*>(&file)[place] = value;
      refusals += is_accepted(file, sizeof file) ? 0 : 1;
    }
  }
  EXPECT_GT(refusals, 0);
}

}  // namespace
}  // namespace gantry::cuda
