#include "host.h"

#include "atomic.h"

// The host finds it by name, and writes it.
[[gnu::used, gnu::retain,
  gnu::visibility("protected")]] gantry::abi::device::State __gantry_device = {
    .version = gantry::abi::device::kVersion};

// NVIDIA's machine code does not say which compiler it came from. See abi::gives_offsets_in_bytes.
[[gnu::used, gnu::retain, gnu::visibility("protected")]] char __gantry_compiler[] =
    "clang version " __clang_version__;

namespace gantry::device {
namespace {

/// Cuts off what does not fit.
class FaultText {
 public:
  explicit FaultText(abi::device::Fault& fault)
      : next_(fault.text), end_(fault.text + sizeof fault.text - 1) {}

  void add(char character) {
    if (next_ != end_) *next_++ = character;
  }

  void add_text(const char* characters) {
    while (*characters != 0) add(*characters++);
  }

  /// The host makes it decimal. A division would cost every kernel that can fail its registers.
  void add_number(uint64_t number) {
    add(abi::device::Fault::kNumberMark);
#pragma nounroll
    for (int shift = 60; shift >= 0; shift -= 4)
      add(static_cast<char>('a' + (number >> shift & 0xf)));
  }

 private:
  char* next_;
  char* end_;
};

}  // namespace

[[gnu::noinline, clang::minsize]] void fail(const char* pattern, uint64_t first, uint64_t second,
                                            uint64_t third, uint64_t fourth) {
  abi::device::Fault& fault = host().mailbox->fault;
  if (atomic::add<atomic::kDevice>(device_counters().faults, 1) == 0) {
    FaultText message(fault);
    for (; *pattern != 0; ++pattern) {
      if (*pattern != '%') {
        message.add(*pattern);
        continue;
      }
      *++pattern == 's' ? message.add_text(reinterpret_cast<const char*>(first))
                        : message.add_number(first);
      first = second;
      second = third;
      third = fourth;
    }
    fault.team = gpu::block_id();
    fault.thread = linear_thread_id();
    atomic::fence<atomic::kSystem>();  // The text reaches the host before the flag.
    atomic::store<atomic::kSystem>(fault.is_written, 1);
    atomic::fence<atomic::kSystem>();  // And the flag before the trap.
  }
  // Any thread's trap may stop the one that is writing.
  while (atomic::load<atomic::kSystem>(fault.is_written) == 0) gpu::pause();
  __builtin_trap();
}

/// This image's version of a function, given the host's. Any other address comes back unchanged.
GANTRY_API void* __llvm_omp_indirect_call_lookup(void* function) {
  const auto wanted = reinterpret_cast<uint64_t>(function);
  const abi::device::IndirectFunction* table = host().indirect_functions;
  for (uint64_t begin = 0, end = host().indirect_function_count; begin < end;) {
    const uint64_t middle = (begin + end) / 2;
    if (table[middle].on_host == wanted) return reinterpret_cast<void*>(table[middle].on_device);
    if (table[middle].on_host < wanted) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return function;
}

}  // namespace gantry::device
