#include "base/loader.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>

#include "base/diagnostics.h"
#include "base/symbolizer.h"

namespace gantry::base {

std::string LoadedObject::name() const { return is_library() ? path : program_invocation_name; }

std::string LoadedObject::file() const {
  return is_library() ? path : format("/proc/%d/exe", getpid());
}

uintptr_t LoadedObject::address_of_call(const void* code) const {
  return reinterpret_cast<uintptr_t>(code) - bias - 1;
}

LoadedObject loaded_object_at(const void* address) {
  struct Search {
    const void* address;
    LoadedObject found;
  } search{.address = address, .found = {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* erased) {
        LoadedObject object{.begin = UINTPTR_MAX, .end = 0, .bias = info->dlpi_addr, .path = {}};
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD) continue;
          object.begin = std::min(object.begin, object.bias + segment.p_vaddr);
          object.end = std::max(object.end, object.bias + segment.p_vaddr + segment.p_memsz);
        }
        Search& wanted = *static_cast<Search*>(erased);
        if (!object.contains(wanted.address)) return 0;
        object.path = info->dlpi_name;
        wanted.found = object;
        return 1;
      },
      &search);
  return search.found;
}

std::string line_of_call(const void* code) {
  const LoadedObject object = loaded_object_at(code);
  if (!object.contains(code)) return "";
  const InlinedFrames frames =
      symbolize({"addr2line"}, object.file(), std::array{object.address_of_call(code)}).front();
  return frames.empty() ? "" : frames.front().place();
}

LibraryPin::LibraryPin(const LoadedObject& object)
    : handle_(object.is_library() ? dlopen(object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD)
                                  : nullptr) {}

LibraryPin::~LibraryPin() {
  if (handle_ != nullptr) dlclose(handle_);
}

// The watch poses as a library of its own, so that its handler can be taken off the list again.
ExitWatch::ExitWatch() {
  __cxxabiv1::__cxa_atexit([](void* self) { static_cast<ExitWatch*>(self)->has_fired_ = true; },
                           this, this);
}

ExitWatch::~ExitWatch() { __cxxabiv1::__cxa_finalize(this); }

}  // namespace gantry::base
