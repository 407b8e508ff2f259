// The registers that the real code generators give an image's kernels.
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <cstdlib>

#include "base/diagnostics.h"
#include "base/subprocess.h"
#include "compiler/jit/targets.h"
#include "compiler/jit/toolchain.h"

namespace gantry::jit {
namespace {

using namespace llvm;

std::string find_assembler() {
  const char* home = std::getenv("CUDA_HOME");
  const std::string toolkit = std::string(home != nullptr ? home : "/usr/local/cuda") + "/bin";
  if (const ErrorOr<std::string> path = sys::findProgramByName("ptxas", {toolkit})) return *path;
  if (const ErrorOr<std::string> path = sys::findProgramByName("ptxas")) return *path;
  refuse("ptxas is not installed");
}

std::string measure_for_nvidia(Module& image, const std::string& gpu) {
  const std::array<std::string, 6> command{find_assembler(), "--verbose", "-arch=" + gpu,
                                           "/dev/stdin",     "-o",        "/dev/null"};
  const std::string ptx = compile_for_nvidia(image, gpu);
  const std::string report = base::run_program(command, std::as_bytes(std::span(ptx))).errors;
  const Regex facts("^'([^']+)'[^,]*, ([0-9]+) bytes spill stores[^U]*Used ([0-9]+) registers");
  std::string lines;
  for (const StringRef part : split(report, "Compiling entry function ")) {
    if (SmallVector<StringRef> found; facts.match(part, &found))
      lines += (found[1] + " " + found[3] + " " + found[2] + "\n").str();
  }
  return lines;
}

std::string measure_for_amd(Module& image, const std::string& gpu) {
  constexpr uint64_t kRegisterBytes = 4;
  const std::string code = compile_for_amd(image, gpu);
  const auto file = cantFail(object::ELF64LEFile::create(code));
  std::string lines;
  for (const auto& segment : cantFail(file.program_headers())) {
    if (segment.p_type != ELF::PT_NOTE) continue;
    Error error = Error::success();
    for (const auto note : file.notes(segment, error)) {
      msgpack::Document metadata;
      if (note.getType() != ELF::NT_AMDGPU_METADATA ||
          !metadata.readFromBlob(note.getDescAsStringRef(segment.p_align), /*Multi=*/false))
        continue;
      for (msgpack::DocNode& node : metadata.getRoot().getMap()["amdhsa.kernels"].getArray()) {
        msgpack::MapDocNode& kernel = node.getMap();
        lines += base::format("%s %lu %lu\n", kernel[".name"].getString().str().c_str(),
                              kernel[".vgpr_count"].getUInt(),
                              kRegisterBytes * kernel[".vgpr_spill_count"].getUInt());
      }
    }
    cantFail(std::move(error));
  }
  return lines;
}

}  // namespace

std::string measure_resources(Module& image, const std::string& gpu) {
  return gpu.starts_with("sm_") ? measure_for_nvidia(image, gpu) : measure_for_amd(image, gpu);
}

}  // namespace gantry::jit
