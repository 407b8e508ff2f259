// Feeds damaged images to every parser of ours: those of the runtime and those of `gantry inspect`.
//
//   fuzz_images FILE...   a quick property test that damages the files; RC_PARAMS seeds it
//   tests/fuzz/run        the same parsers under libFuzzer and the sanitizers
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "abi/images.h"
#include "backends/cpu/elf_check.h"
#include "backends/cuda/cubin.h"
#include "backends/cuda/needs.h"
#include "backends/hsa/code_object.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "file.h"
#include "readers.h"
#include "report.h"

namespace gantry {

// This takes the place of ir.cpp. LLVM's own readers do crash, which the command turns into a
// refusal; tests/lit/inspect/refusals.test holds it to that.
inspect::Code inspect::read_ir(std::string_view /*bytes*/, std::deque<std::string>& /*copies*/) {
  throw Unreadable("IR is left out");
}

namespace {

void read_as_the_runtime_does(std::string_view bytes) {
  const backend::Image image = inspect::as_bytes(bytes);
  abi::gpu_of_image(image);
  if (cpu::is_native_elf(image)) std::ignore = cpu::check_shared_object(image);
  if (cuda::Cubin cubin; cubin.read(image).ok()) {
    cubin.target();
    cuda::needs_of(cubin);
  }
  if (inspect::is_ptx(bytes)) cuda::needs_of_ptx(bytes);
  hsa::CodeObject object;
  std::ignore = hsa::read_code_object(image, object);
}

/// Returns whether the bytes were taken. Whatever they are, nothing may crash or throw anything but
/// a refusal, and the report may hold nothing that a terminal would obey.
bool read_in_every_way(std::string_view bytes) {
  read_as_the_runtime_does(bytes);
  if (bytes.starts_with("!<thin>")) return false;  // It names other files.
  inspect::Contents contents;
  try {
    contents = inspect::read_file(bytes, "");
  } catch (const inspect::Unreadable&) {
    return false;
  }
  static const command::Palette no_colour(std::fopen("/dev/null", "w"));
  const std::string text = as_text(contents, "", inspect::Detail::kSymbols, no_colour);
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' && c != '\n'; })) {
    base::impossible("a report has a control character");
  }
  as_json(contents, "", inspect::Detail::kSymbols);
  return true;
}

}  // namespace
}  // namespace gantry

#ifdef GANTRY_LIBFUZZER

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  gantry::read_in_every_way({bytes, size});
  return 0;
}

#else

#include <rapidcheck.h>

namespace gantry {
namespace {

size_t pick(size_t end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, end));
}

/// Headers and tables are at either end, and their fields break at extreme values.
void damage(std::string& bytes) {
  constexpr size_t kEnd = 3000;
  const size_t near_an_end = pick(std::min(kEnd, bytes.size()));
  const size_t at = *rc::gen::element(near_an_end % 128, near_an_end,
                                      bytes.size() - 1 - near_an_end, pick(bytes.size()));
  const auto value = *rc::gen::element<uint64_t>(0, -1, -8, INT64_MAX, bytes.size(), pick(256));
  const size_t width = *rc::gen::element<size_t>(1, 2, 4, 8);
  const size_t start = at / width * width;
  std::memcpy(&bytes[start], &value, std::min(width, bytes.size() - start));
}

/// The bytes end where a page that cannot be read begins.
void read_before_a_fence(std::string_view bytes) {
  const size_t page = getpagesize();
  const size_t room = (bytes.size() / page + 1) * page;
  auto* memory = static_cast<char*>(
      mmap(nullptr, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  RC_ASSERT(mprotect(memory + room, page, PROT_NONE) == 0);
  char* start = std::ranges::copy_backward(bytes, memory + room).out;
  RC_TAG(read_in_every_way({start, bytes.size()}) ? "taken" : "refused");
  munmap(memory, room + page);
}

bool survives_damage(const char* path) {
  const std::string whole = base::File(open(path, O_RDONLY)).read_all();
  if (!read_in_every_way(whole)) base::fail("%s is refused before any damage", path);
  return rc::check(path, [&] {
    std::string bytes = whole;
    for (size_t left = 1 + pick(4); left > 0; --left) damage(bytes);
    if (pick(8) == 0) bytes.resize(pick(bytes.size()));
    read_before_a_fence(bytes);
  });
}

}  // namespace
}  // namespace gantry

int main(int argc, char** argv) {
  return argc > 1 && std::all_of(argv + 1, argv + argc, gantry::survives_damage) ? 0 : 1;
}

#endif
