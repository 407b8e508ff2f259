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

constexpr uint32_t kRoom = sizeof(abi::device::Fault::text) - 5 * sizeof(uint64_t);
static_assert((offsetof(abi::device::Mailbox, fault.text) + kRoom) % sizeof(uint64_t) == 0);

volatile uint64_t* arguments_in(abi::device::Fault& fault) {
  return reinterpret_cast<uint64_t*>(fault.text + kRoom);
}

/// Every kernel that can fail is charged the registers of this code, so it keeps all that it can in
/// memory. The text's last words hold the arguments and the pattern meanwhile, and what does not
/// fit before them is cut off.
[[gnu::always_inline]] inline void write_text(abi::device::Fault& fault) {
  volatile uint64_t* arguments = arguments_in(fault);
  volatile char* text = fault.text;
  uint32_t length = 0;
  const auto add = [&](char character) {
    text[length] = character;
    length = min<uint32_t>(length + 1, kRoom - 1);
  };
  const auto next = [&] {
    const uint64_t pattern = arguments[4];
    arguments[4] = pattern + 1;
    return *reinterpret_cast<const char*>(pattern);
  };
#pragma nounroll
  for (char character = next(); character != 0; character = next()) {
    if (character != '%') {
      add(character);
      continue;
    }
    if (next() == 's') {
#pragma nounroll
      for (const auto* part = reinterpret_cast<const char*>(arguments[0]); *part != 0; ++part)
        add(*part);
    } else {
      // The host makes it decimal, which takes a division.
      add(abi::device::Fault::kNumberMark);
#pragma nounroll
      for (int shift = 60; shift >= 0; shift -= 4)
        add(static_cast<char>('a' + (arguments[0] >> shift & 0xf)));
    }
#pragma nounroll
    for (int i = 0; i < 3; ++i) arguments[i] = arguments[i + 1];
  }
  add(0);
}

}  // namespace

[[gnu::noinline, clang::minsize]] void fail(const char* pattern, uint64_t first, uint64_t second,
                                            uint64_t third, uint64_t fourth) {
  abi::device::Fault& fault = host().mailbox->fault;
  if (atomic::add<atomic::kDevice>(device_counters().faults, 1) == 0) {
    volatile uint64_t* arguments = arguments_in(fault);
    arguments[0] = first;
    arguments[1] = second;
    arguments[2] = third;
    arguments[3] = fourth;
    arguments[4] = text(pattern);
    write_text(fault);
    fault.team = gpu::block_id();
    fault.thread = linear_thread_id();
    atomic::fence<atomic::kSystem>();  // The text reaches the host before the flag.
    atomic::store<atomic::kSystem>(fault.is_written, 1);
    atomic::fence<atomic::kSystem>();  // And the flag before the trap.
  }
  // Any thread's trap may stop the one that is writing.
#pragma nounroll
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
