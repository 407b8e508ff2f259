// From a command line to the compiler's options, without running anything.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <fstream>

#include "compiler/driver/config_files.h"
#include "compiler/driver/link_inputs.h"
#include "compiler/driver/options.h"
#include "compiler/driver/response_files.h"
#include "compiler/driver/stand_ins.h"

namespace gantry::driver {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::ThrowsMessage;

Request request_for(std::string_view line, std::string_view replacement = "") {
  return parse_request(split(line, " "), replacement);
}

std::string devices_in(std::string_view line, std::string_view replacement = "") {
  Words names;
  for (const Device& device : request_for("-fopenmp " + std::string(line), replacement).devices)
    names.push_back(name_of(device));
  return join(names, " ");
}

Options translate(const Request& request, std::string_view program = "gantry-cc",
                  int release = 22) {
  return options_for(request, describe_compiler(language_of(program), "cc", "/bin/cc", release),
                     {.prefix = "/prefix"});
}

TEST(Driver, DevicesAreFoundHoweverTheyAreNamed) {
  EXPECT_EQ(devices_in("--offload-arch sim"), "sim");
  EXPECT_EQ(devices_in("--offload-arch=CPU,Sm_90 --offload-arch=cpu"), "cpu sm_90");
  EXPECT_EQ(devices_in("--offload-arch=gfx90a:xnack+"), "gfx90a:xnack+");
  EXPECT_EQ(devices_in("-fopenmp-targets=nvptx64 -Xopenmp-target -march=sm_80"), "sm_80");
  EXPECT_EQ(devices_in("-Xopenmp-target -march=sim -fopenmp-targets=nvptx64"), "sim");
  EXPECT_EQ(devices_in("-fopenmp-targets=amdgcn-amd-amdhsa,nvptx64-nvidia-cuda "
                       "-Xopenmp-target=amdgcn -march=gfx908 -Xopenmp-target=nvptx64 -march=sm_70"),
            "sm_70 gfx908");
  EXPECT_EQ(devices_in("-fopenmp-targets=nvptx64 --offload-arch=sm_90"), "sm_90");
  EXPECT_EQ(devices_in("-fopenmp-targets=nvptx64"), "native");
  EXPECT_EQ(devices_in("-fopenmp-targets=" + triple_of(Vendor::kHost)), "cpu");
  EXPECT_EQ(devices_in("--offload-arch=sm_80,sm_90 --no-offload-arch=sm_80"), "sm_90");
}

TEST(Driver, AValueIsNotTakenForAnOption) {
  EXPECT_EQ(devices_in("-o --offload-arch=sim -Xlinker --offload-arch=cpu -- --offload-arch=cpu"),
            "");
  EXPECT_TRUE(request_for("-Xlinker -E main.o").links());
  EXPECT_FALSE(request_for("-E main.c").links());
}

TEST(Driver, AMisspeltDeviceGetsTheValidNames) {
  EXPECT_THAT([] { devices_in("--offload-arch=simm"); },
              ThrowsMessage<Refusal>(HasSubstr("'simm'. The names are cpu, sim, sim-amd")));
  EXPECT_THAT([] { devices_in("--offload-arch=sm90"); },
              ThrowsMessage<Refusal>(HasSubstr("sm_89, sm_90")));
  EXPECT_THAT([] { devices_in("", "gfx90"); },
              ThrowsMessage<Refusal>(HasSubstr("GANTRY_OFFLOAD_ARCH: there is no device 'gfx90'")));
}

TEST(Driver, TheVariableReplacesEveryCompilersGpuOptions) {
  for (const std::string options :
       {"-fopenmp --offload-arch=sm_60 --cuda-path=/x -Xcuda-ptxas -v -foffload-lto",
        ("-fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target=amdgcn-amd-amdhsa "
         "-march=gfx908"),
        "-mp=gpu -Minfo=mp -gpu=cc80", "-fiopenmp -fopenmp-targets=spir64",
        "-fopenmp -foffload=nvptx-none -foffload=-lm"}) {
    EXPECT_THAT(translate(request_for(options + " -march=native a.c", " Cpu\r")).given,
                ElementsAre("-fopenmp-targets=" + triple_of(Vendor::kHost), "-fopenmp",
                            "-march=native", "a.c"))
        << options;
  }
  EXPECT_TRUE(request_for("-fopenmp --cuda-path=/x", "sm_90").has("--cuda-path=/x"));
}

TEST(Driver, WithoutOpenMpThereIsNoDevice) {
  EXPECT_THAT(translate(request_for("--offload-arch=sim a.c", "cpu")).given, ElementsAre("a.c"));
  EXPECT_THAT(request_for("-fopenmp -fno-openmp --offload-arch=sim").devices, IsEmpty());
  EXPECT_THAT(translate(request_for("--offload-arch=sm_52 a.cu", "sim")).given,
              ElementsAre("--offload-arch=sm_52", "a.cu"));
}

TEST(Driver, OnlyARepairableReleaseGetsAGpu) {
  const Request cpu = request_for("-fopenmp --offload-arch=cpu");
  const Request gpu = request_for("-fopenmp --offload-arch=sim");
  EXPECT_EQ(translate(gpu).config, "/prefix/etc/gantry.cfg");
  EXPECT_EQ(translate(gpu, "gantry-fc").config, "/prefix/etc/flang.cfg");
  for (const int release : {14, 19, 21, 23, 30}) {
    EXPECT_EQ(translate(cpu, "gantry-c++", release).config, "/prefix/etc/any-clang.cfg");
    EXPECT_THAT([&] { translate(gpu, "gantry-cc", release); },
                ThrowsMessage<Refusal>(HasSubstr("GANTRY_CLANG=clang-22")));
  }
  EXPECT_THAT([&] { translate(gpu, "gantry-fc", 21); },
              ThrowsMessage<Refusal>(HasSubstr("a GPU needs Flang 22")));
  EXPECT_THROW(translate(cpu, "gantry-cc", 13), Refusal);
}

TEST(Driver, OnlyAFamilyOfAmdGpusNeedsCodeObjectVersion6) {
  const auto own = [](const std::string& gpu) {
    return translate(request_for("-fopenmp --offload-arch=" + gpu)).own;
  };
  EXPECT_THAT(own("gfx9-4-generic"), Contains("-mcode-object-version=6"));
  EXPECT_THAT(own("gfx942"), Not(Contains("-mcode-object-version=6")));
}

TEST(Driver, APrintedConfigurationTurnsBackIntoItsRequest) {
  const Request request = request_for("-fopenmp --offload-arch=sim -DA=\"b\"");
  const Path file = temporary_file(print_config(request, translate(request)));
  EXPECT_THAT(expand_printed_configs({"-c", "--config", file, "a.c"}),
              ElementsAre("-c", "--offload-arch=sim", "-fopenmp", "-DA=\"b\"", "a.c"));
}

TEST(Driver, ResponseFilesAreReadAsEditorsSaveThem) {
  EXPECT_THAT(read_arguments("\xef\xbb\xbf-a\r\n\t'b c' \"d'e\"f g\\ h\r\n"),
              ElementsAre("-a", "b c", "d'ef", "g h"));
  const std::string inner = "@" + temporary_file("-x").string();
  const std::string outer = "@" + temporary_file(inner + " -y " + inner).string();
  EXPECT_THAT(expand_response_files({outer, "@/absent"}),
              ElementsAre("-x", "-y", "-x", "@/absent"));

  const Path loop = temporary_file("");
  std::ofstream(loop) << "@" << loop.string();
  EXPECT_THROW(expand_response_files({"@" + loop.string()}), Refusal);
}

RC_GTEST_PROP(Driver, WrittenArgumentsAreReadBack, ()) {
  const auto words = *rc::gen::container<Words>(rc::gen::nonEmpty<std::string>());
  RC_ASSERT(read_arguments(write_arguments(words)) == words);
}

TEST(Driver, ALongCommandMovesToAResponseFile) {
  const Words command(20'000, "some/object.o");
  const Words shortened = within_size_limit(command);
  ASSERT_EQ(shortened.size(), 2U);
  EXPECT_EQ(expand_response_files(shortened), command);
}

TEST(Driver, LibrariesAreFoundAsTheLinkerFindsThem) {
  const Path folder = Path(testing::TempDir()) / ("gantry-link-" + std::to_string(getpid()));
  create_directory(folder);
  for (const char* name : {"libboth.a", "libstatic.a"}) std::ofstream(folder / name) << "!<arch>\n";
  std::ofstream(folder / "libboth.so") << "INPUT()";
  const auto found = [&](const std::string& line) {
    Words words = split(line, " ");
    append(words, {"-L", folder});
    Words names;
    for (const LinkInput& input : find_link_inputs(words)) names.push_back(input.file.filename());
    return join(names, " ");
  };
  EXPECT_EQ(found("-lboth -l static -labsent"), "libstatic.a");
  EXPECT_EQ(found("-Bstatic -lboth -Bdynamic -lboth --library=:libboth.a"), "libboth.a libboth.a");

  const Words link = repair_link({"-L" + folder.string(), "-lstatic", "x", folder / "libstatic.a"});
  ASSERT_EQ(link.size(), 4U);
  EXPECT_EQ(link[1], "-lstatic");
  EXPECT_THAT(*read_file(link[3]), HasSubstr("INPUT(\"" + canonical(folder).string()));
  remove_all(folder);
}

}  // namespace
}  // namespace gantry::driver
