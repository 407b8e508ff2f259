// The OMPD routines that start and end the library, and those about a whole process.
#include <cstdlib>

#include "base/text.h"
#include "tools/debug/ompd/handles.h"

using namespace gantry;
using namespace gantry::ompd;

namespace {
constexpr ompd_word_t kOpenMp50 = 201811;
constexpr ompd_word_t kOpenMp52 = 202111;
}  // namespace

// OpenMP lets the library take memory only from the debugger. The version script keeps these
// inside.
void* operator new(size_t bytes) {
  void* block = nullptr;
  if (debugger.alloc_memory(bytes, &block) != ompd_rc_ok || block == nullptr)
    throw std::bad_alloc();
  return block;
}
void operator delete(void* block) noexcept {
  if (block != nullptr) debugger.free_memory(block);
}

ompd_rc_t ompd_initialize(ompd_word_t version, const ompd_callbacks_t* callbacks) {
  if (callbacks == nullptr) return ompd_rc_bad_input;
  if (version < kOpenMp50 || version > kOpenMp52) return ompd_rc_unsupported;
  debugger = *callbacks;
  return ompd_rc_ok;
}

ompd_rc_t ompd_finalize() {
  return std::exchange(debugger, {}).alloc_memory != nullptr ? ompd_rc_ok : ompd_rc_unsupported;
}

ompd_rc_t ompd_get_api_version(ompd_word_t* version) {
  if (version == nullptr) return ompd_rc_bad_input;
  *version = kOpenMp52;
  return ompd_rc_ok;
}

ompd_rc_t ompd_get_version_string(const char** text) {
  if (text == nullptr) return ompd_rc_bad_input;
  *text = "Gantry " GANTRY_VERSION;
  return ompd_rc_ok;
}

ompd_rc_t ompd_process_initialize(ompd_address_space_context_t* context,
                                  ompd_address_space_handle_t** space) {
  return answer({context, space},
                [&] { *space = new ompd_address_space_handle_t{Program(context)}; });
}

// A kernel's state is on its device, where only the vendor's debugger can read it.
ompd_rc_t ompd_device_initialize(ompd_address_space_handle_t* /*process*/,
                                 ompd_address_space_context_t* /*context*/, ompd_device_t /*kind*/,
                                 ompd_size_t /*size*/, void* /*id*/,
                                 ompd_address_space_handle_t** /*device*/) {
  return ompd_rc_unsupported;
}

ompd_rc_t ompd_rel_address_space_handle(ompd_address_space_handle_t* space) {
  return answer({space}, [&] { delete space; });
}

ompd_rc_t ompd_get_omp_version(ompd_address_space_handle_t* space, ompd_word_t* version) {
  return answer({space, version}, [&] { *version = kOpenMp52; });
}

ompd_rc_t ompd_get_omp_version_string(ompd_address_space_handle_t* space, const char** text) {
  return answer({space, text}, [&] { *text = give_text("OpenMP 5.2"); });
}

ompd_rc_t ompd_get_display_control_vars(ompd_address_space_handle_t* space,
                                        const char* const** variables) {
  return answer({space, variables}, [&] {
    const std::string display =
        space->program.read_text(available(space->program.roots().settings));
    std::vector<const char*> all;
    for (std::string_view rest = display; !rest.empty();) {
      // A line reads: [host] NAME='value'
      const std::string_view line = base::take_until(rest, '\n');
      const size_t equals = line.find("='");
      if (equals == std::string_view::npos) continue;
      const size_t name = line.rfind(' ', equals) + 1;
      all.push_back(give_text(std::string(line.substr(name, equals + 1 - name))
                                  .append(line.substr(equals + 2, line.size() - equals - 3))));
    }
    const char** list = new const char*[all.size() + 1]{};
    std::ranges::copy(all, list);
    *variables = list;
  });
}

ompd_rc_t ompd_rel_display_control_vars(const char* const** variables) {
  return answer({variables}, [&] {
    for (const char* const* one = available(*variables); *one != nullptr; ++one) delete[] *one;
    delete[] std::exchange(*variables, nullptr);
  });
}
