// printf and its kin. A call packs its format and arguments into the ring in the host's memory, and
// the host makes the text.
#include <stdarg.h>

#include "abi/conversions.h"
#include "atomic.h"
#include "host.h"

/// Tells the host that this image needs its ring watched.
[[gnu::used, gnu::retain, gnu::visibility("protected")]] char __gantry_prints = 1;

namespace gantry::device {
namespace {

using abi::device::kRingBytes;
using Argument = abi::Conversion::Argument;

constexpr uint32_t kOutput = 1;
constexpr uint32_t kError = 2;
constexpr size_t kWord = sizeof(uint64_t);

enum class Layout : uint8_t { kVariadic, kStruct };

/// A va_list, or the struct that Clang may make of printf's arguments: one after another.
class Arguments {
 public:
  Arguments(const void* list, Layout layout)
      : next_(static_cast<const char*>(list)),
        is_padded_(!gpu::kPacksArguments || layout == Layout::kStruct) {}

  template <class T>
  T take() {
    if (is_padded_) next_ = __builtin_align_up(next_, sizeof(T));
    T value;
    __builtin_memcpy(&value, next_, sizeof value);
    next_ += sizeof value;
    return value;
  }

 private:
  const char* next_;
  bool is_padded_;
};

uint64_t& ring_at(uint64_t position) { return host().mailbox->ring[position % kRingBytes / kWord]; }

/// Puts a record's words in the ring from `position` on, or only counts them.
struct Packer {
  uint64_t position;
  bool writes;

  void add(uint64_t word) {
    if (writes) ring_at(position) = word;
    position += kWord;
  }

  /// With a precision, `text` need not end.
  void add_text(const char* text, int32_t precision = -1) {
    if (text == nullptr) text = "(null)";
    const uint64_t most = precision < 0 ? kRingBytes : precision;
    uint64_t word = 0;
    for (uint64_t i = 0; i < most && text[i] != 0; ++i) {
      word |= uint64_t{static_cast<uint8_t>(text[i])} << (i % kWord * 8);
      if (i % kWord != kWord - 1) continue;
      add(word);
      word = 0;
    }
    add(word);
  }

  void add_call(const char* format, Arguments arguments) {
    add_text(format);
    for (abi::Conversion next = abi::next_conversion(format); *next.begin != 0;
         next = abi::next_conversion(next.end)) {
      if (next.takes_width) add(arguments.take<int32_t>());
      if (next.takes_precision) add(next.precision = arguments.take<int32_t>());
      if (next.argument == Argument::kString) {
        add_text(arguments.take<const char*>(), next.precision);
      } else if (next.argument != Argument::kNone) {
        add(next.argument == Argument::kInt ? arguments.take<int32_t>()
                                            : arguments.take<uint64_t>());
      }
    }
  }
};

[[gnu::noinline]] void pack(Packer& packer, const char* format, Arguments arguments) {
  packer.add_call(format, arguments);
}

/// The text's length is known only to the host, so success is zero.
[[gnu::noinline]] int print(uint32_t stream, const char* format, const void* list,
                            Layout layout = Layout::kVariadic) {
  // If OpenMP's optimiser can follow the pointer, it drops the caller's stores of later arguments.
  const volatile uintptr_t hidden = reinterpret_cast<uintptr_t>(list);
  const Arguments arguments(reinterpret_cast<const void*>(hidden), layout);
  Packer counter{.position = sizeof(abi::device::PrintRecord), .writes = false};
  pack(counter, format, arguments);
  const uint64_t bytes = counter.position;
  if (bytes > kRingBytes)
    fail("one call of printf has more than %u KiB of text; split it", kRingBytes >> 10);
  const uint64_t start = atomic::add<atomic::kDevice>(device_counters().ring_reserved, bytes);

  // A lane that has room writes inside the loop, because lanes in lockstep with it may be waiting
  // for the host to read its record. The ballot keeps the compiler from moving that out.
  for (bool is_done = false;; gpu::pause()) {
    if (!is_done &&
        start + bytes - atomic::load<atomic::kSystem>(host().mailbox->printed) <= kRingBytes) {
      atomic::fence<atomic::kSystem>();  // The host has zeroed these words.
      Packer writer{.position = start + sizeof(abi::device::PrintRecord), .writes = true};
      pack(writer, format, arguments);
      const abi::device::PrintRecord header{.bytes = static_cast<uint32_t>(bytes),
                                            .stream = stream};
      atomic::fence<atomic::kSystem>();  // The header tells the host that the rest is there.
      atomic::store<atomic::kSystem>(ring_at(start), __builtin_bit_cast(uint64_t, header));
      is_done = true;
    }
    if (gpu::kLanesRunInLockstep ? gpu::ballot(UINT64_MAX, !is_done) == 0 : is_done) return 0;
  }
}

}  // namespace

// A stream is only a name for one of the host's.
extern "C" {
[[gnu::weak]] void* stdout = reinterpret_cast<void*>(uintptr_t{kOutput});
[[gnu::weak]] void* stderr = reinterpret_cast<void*>(uintptr_t{kError});
}

GANTRY_LIBRARY_API int vfprintf(void* stream, const char* format, void* arguments) {
  return print(stream == stderr ? kError : kOutput, format, arguments);
}

GANTRY_LIBRARY_API int fprintf(void* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int result = vfprintf(stream, format, arguments);
  va_end(arguments);
  return result;
}

GANTRY_LIBRARY_API int vprintf(const char* format, va_list arguments) {
  return print(kOutput, format, arguments);
}

GANTRY_LIBRARY_API int printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int result = print(kOutput, format, arguments);
  va_end(arguments);
  return result;
}

// What older compilers make of printf.
GANTRY_API int __llvm_omp_vprintf(const char* format, const void* arguments, uint32_t /*bytes*/) {
  return print(kOutput, format, arguments, Layout::kStruct);
}

GANTRY_LIBRARY_API int puts(const char* text) { return print(kOutput, "%s\n", &text); }

GANTRY_LIBRARY_API int fputs(const char* text, void* stream) {
  return vfprintf(stream, "%s", &text);
}

GANTRY_LIBRARY_API int fputc(int character, void* stream) {
  vfprintf(stream, "%c", &character);
  return static_cast<uint8_t>(character);
}

GANTRY_LIBRARY_API int putc(int character, void* stream) { return fputc(character, stream); }
GANTRY_LIBRARY_API int putchar(int character) { return fputc(character, stdout); }

// The host prints what it finds as soon as it can.
GANTRY_LIBRARY_API int fflush(void* /*stream*/) { return 0; }

}  // namespace gantry::device
