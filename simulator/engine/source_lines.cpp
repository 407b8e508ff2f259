#include "simulator/engine/source_lines.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/symbolizer.h"

namespace gantry::sim {
namespace {

constexpr size_t kLongestTrace = 32;

/// What a frame pointer points to.
struct Frame {
  const Frame* caller;
  uintptr_t return_address;
};

/// An address within the call that returns to `return_address`, which may be any word of a stack.
const void* call_before(uintptr_t return_address) {
  return reinterpret_cast<const void*>(return_address - 1);
}

Dl_info object_at(const void* address) {
  Dl_info object{};
  dladdr(address, &object);
  return object;
}

bool is_users(std::string_view function, std::string_view place) {
  constexpr std::array kRuntimeNames{"__kmpc_", "omp_", "ompx_", "gantry::", "__assert_fail"};
  constexpr std::array kLibraryPaths{"/lib/clang/", "/usr/include/", "/include/c++/", "/ompx.h:"};
  const auto names_it = [&](const char* name) { return function.starts_with(name); };
  const auto holds_it = [&](const char* path) { return place.find(path) != place.npos; };
  return !place.empty() && std::ranges::none_of(kRuntimeNames, names_it) &&
         std::ranges::none_of(kLibraryPaths, holds_it);
}

}  // namespace

Trace trace_from(const void* frame, const Stack& stack) {
  Trace trace;
  for (const auto* at = static_cast<const Frame*>(frame);
       stack.holds(at) && trace.size() < kLongestTrace; at = at->caller) {
    trace.push_back(call_before(at->return_address));
  }
  return trace;
}

Trace trace_of(const Fault& fault, const Stack& stack) {
  Trace trace = trace_from(fault.frame, stack);
  if (fault.instruction == nullptr) return trace;
  // The C library's memcpy makes no frame, and nor has the target of a wild call. Their return
  // address is still on top of the stack.
  if (stack.holds(fault.stack_pointer))
    trace.insert(trace.begin(), call_before(*static_cast<const uintptr_t*>(fault.stack_pointer)));
  trace.insert(trace.begin(), fault.instruction);
  return trace;
}

std::string source_line(const Image& image, const Trace& trace) {
  const Dl_info object = object_at(&image);
  std::vector<uintptr_t> addresses;
  for (const void* code : trace) {
    if (object_at(code).dli_fbase != object.dli_fbase) continue;
    addresses.push_back(static_cast<const char*>(code) -
                        static_cast<const char*>(object.dli_fbase));
  }
  for (const base::InlinedFrames& frames :
       base::symbolize(base::llvm_symbolizer(GANTRY_SYMBOLIZER), object.dli_fname, addresses)) {
    for (const base::SourceFrame& frame : frames) {
      if (is_users(frame.function, frame.place())) return frame.place();
    }
  }
  return "";
}

}  // namespace gantry::sim
