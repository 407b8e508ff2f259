// What the code that Gantry's compilers have repaired calls. See compiler/clang and
// compiler/passes.
#include "abi/export.h"
#include "offload/notes.h"
#include "task/group.h"
#include "team/current.h"
#include "team/league.h"
#include "team/parallel.h"

namespace gantry::entry {
namespace {

using Kind = offload::Note::Kind;

void note(const offload::Note& added) {
  team::current();
  offload::notes::add(added);
}

}  // namespace

GANTRY_API void __gantry_note_section(uintptr_t first, const char* name) {
  note({.kind = Kind::kSection, .address = first, .name = name});
}

GANTRY_API void __gantry_note_dimension(size_t count, size_t pitch) {
  note({.kind = Kind::kDimension, .bytes = pitch, .count = count});
}

GANTRY_API void __gantry_note_private(uintptr_t variable, size_t bytes) {
  note({.kind = Kind::kPrivate, .address = variable, .bytes = bytes});
}

GANTRY_API void __gantry_note_local(uintptr_t variable, size_t bytes) {
  note({.kind = Kind::kLocal, .address = variable, .bytes = bytes});
}

GANTRY_API void __gantry_note_capture(uintptr_t closure, size_t depth, size_t offset,
                                      size_t bytes) {
  team::current();
  offload::notes::add_capture(closure, depth, offset, bytes);
}

GANTRY_API void __gantry_note_thread_limit(size_t threads) {
  note({.kind = Kind::kThreadLimit, .count = threads});
}

GANTRY_API void __gantry_end_notes() { offload::notes::end(); }

GANTRY_API void __gantry_begin_taskgroup() {
  team::current();
  task::begin_group(nullptr, GANTRY_CALLER);
}

GANTRY_API void __gantry_end_taskgroup() { task::end_group(nullptr, GANTRY_CALLER); }

// The checker stands in front of this one. See checker/shadow/host_interface.h.
GANTRY_API void* __gantry_host_hook() { return nullptr; }

GANTRY_API int __gantry_is_alone() { return team::would_run_alone() ? 1 : 0; }

GANTRY_API void __gantry_run_on_host(void (*region)(void*), void* arguments) {
  team::run_outside_team([=] { region(arguments); });
}

}  // namespace gantry::entry
