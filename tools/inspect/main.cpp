// gantry-inspect FILE text|json kernels|symbols [FOLDER]: does the work of `gantry inspect`, which
// has checked the options. It is a program of its own so that the command never loads LLVM.
#include <fmt/format.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>

#include "file.h"
#include "guard.h"
#include "origins.h"
#include "report.h"
#include "tools/common/exit_status.h"
#include "verdict.h"

namespace gantry::inspect {
namespace {

namespace fs = std::filesystem;
using command::Failure;
using command::give_up;

struct Request {
  std::string file;
  bool json;
  Detail detail;
  std::optional<fs::path> folder;  ///< To extract to.
};

std::unique_ptr<llvm::MemoryBuffer> load(const std::string& file) {
  std::error_code ignored;
  if (fs::is_character_file(file, ignored) || fs::is_block_file(file, ignored)) {
    throw Unreadable("it is a device, not a file");
  }
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(file, /*IsText=*/false,
                                                   /*RequiresNullTerminator=*/false);
  if (!buffer) throw Unreadable(buffer.getError().message());
  return std::move(*buffer);
}

/// The string literals of the device runtime that is installed beside this program.
std::set<std::string> runtime_texts(const Code& code) {
  const char* triple =
      code.triple.starts_with("amdgcn") ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda";
  const fs::path file =
      fs::read_symlink("/proc/self/exe").parent_path() / "clang-22" / triple / "libompdevice.a";
  const auto archive = llvm::MemoryBuffer::getFile(file.native());
  if (!archive)
    throw std::runtime_error("cannot read '" + file.native() + "'. Install Gantry again.");
  std::set<std::string> texts;
  for (const Image& member : read_file((*archive)->getBuffer(), file.native()).images) {
    for (const Symbol& symbol : member.code.symbols) {
      if (symbol.is_text) texts.insert(symbol.value);
    }
  }
  return texts;
}

void credit_runtime(std::vector<Image>& images) {
  std::map<std::string, std::set<std::string>> texts;
  for (Image& image : images) {
    if (image.runtime != DeviceRuntime::kGantry) continue;
    const auto [known, is_new] = texts.try_emplace(image.code.triple);
    if (is_new) known->second = runtime_texts(image.code);
    claim_runtime_texts(image.code, known->second);
  }
}

const char* extension_of(const Code& code) {
  if (code.format == Format::kBitcode) return "bc";
  if (code.format == Format::kIrText) return "ll";
  if (code.format == Format::kPtx) return "ptx";
  if (code.format == Format::kUnknown) return "bin";
  if (code.triple.starts_with("nvptx")) return "cubin";
  if (!code.is_linked) return "o";
  return code.triple.starts_with("amdgcn") ? "hsaco" : "so";
}

/// The target's name comes from the file, so it must not be able to name another folder.
std::string target_in_name(const Code& code) {
  constexpr size_t kLongest = 40;
  std::string target = is_for_gpu(code) && !code.architecture.empty()
                           ? code.architecture
                           : code.triple.substr(0, code.triple.find('-'));
  std::ranges::replace_if(
      target, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '+'; }, '_');
  return target.empty() ? "unknown" : target.substr(0, kLongest);
}

void extract(std::vector<Image>& images, const std::string& file, const fs::path& folder) {
  std::error_code error;
  if (!images.empty()) fs::create_directories(folder, error);
  if (error) {
    throw std::runtime_error(
        fmt::format("cannot make the folder '{}': {}.", folder.native(), error.message()));
  }
  const std::string stem = file == "-" ? "input" : fs::path(file).filename();
  for (size_t i = 0; i < images.size(); ++i) {
    Image& image = images[i];
    image.extracted_to = folder / fmt::format("{}.{}.{}.{}", stem, i, target_in_name(image.code),
                                              extension_of(image.code));
    std::ofstream output(image.extracted_to, std::ios::binary);
    output << image.bytes;
    output.close();
    if (output) continue;
    throw std::runtime_error(
        fmt::format("cannot write '{}': {}.", image.extracted_to, std::strerror(errno)));
  }
}

/// Says what could not be read, and returns the exit status.
int report_problems(const Contents& contents, const std::string& file) {
  std::vector<std::string> problems = contents.problems;
  for (size_t i = 0; i < contents.images.size(); ++i) {
    const std::string& problem = contents.images[i].problem;
    if (!problem.empty()) problems.push_back(fmt::format("image {}: {}", i, problem));
  }
  int status = 0;
  for (const std::string& problem : problems) {
    status = give_up(Failure::kGeneral, fmt::format("cannot read all of '{}': {}.", file, problem));
  }
  return status;
}

int inspect(const Request& request) {
  const std::unique_ptr<llvm::MemoryBuffer> buffer = load(request.file);
  Contents contents = [&] {
    const Guard guard(fmt::format("cannot inspect '{}': it is damaged, so badly that reading it "
                                  "failed partway.",
                                  request.file),
                      buffer->getBufferSize());
    return read_file(buffer->getBuffer(), request.file);
  }();
  if (contents.images.empty() && contents.host_symbols.empty() && contents.problems.empty()) {
    throw Unreadable("this " + contents.kind + " has no device code and makes no OpenMP calls");
  }
  if (request.detail == Detail::kSymbols) credit_runtime(contents.images);
  for (Image& image : contents.images) image.verdict = judge(image);
  if (request.folder) extract(contents.images, request.file, *request.folder);
  const int status = command::print_result(
      request.json ? as_json(contents, request.file, request.detail)
                   : as_text(contents, request.file, request.detail, command::Palette(stdout)));
  return std::max(status, report_problems(contents, request.file));
}

int run(std::span<char*> words) {
  if (words.size() < 3) return give_up(Failure::kUsage, "run this as 'gantry inspect FILE'.");
  Request request{
      .file = words[0],
      .json = words[1] == std::string_view("json"),
      .detail = words[2] == std::string_view("symbols") ? Detail::kSymbols : Detail::kKernels};
  if (words.size() > 3) request.folder = words[3];
  try {
    return inspect(request);
  } catch (const Unreadable& reason) {
    return give_up(Failure::kGeneral,
                   fmt::format("cannot inspect '{}': {}.", request.file, reason.what()));
  } catch (const std::exception& error) {
    return give_up(Failure::kGeneral, error.what());
  }
}

}  // namespace
}  // namespace gantry::inspect

int main(int argc, char** argv) { return gantry::inspect::run({argv + 1, argv + argc}); }
