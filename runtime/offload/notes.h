// What Gantry's compilers tell the runtime about a construct, beyond what Clang's interface
// carries. The code around the construct leaves notes with its thread, and a target task keeps a
// copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abi/tasks.h"

namespace gantry::offload {

/// A firstprivate value follows its note, and is aligned like it.
struct alignas(64) Note {
  enum class Kind : uint8_t {
    kSection,    ///< The item at `address` is only the first element of the section `name`.
    kDimension,  ///< That section's next, going inwards: `count` indices, `bytes` apart.
    kPrivate,    ///< The firstprivate item at `address` had the value that follows.
    kLocal,  ///< The `bytes` at `address` are a variable that may be gone when the construct runs.
    kCapture,      ///< A lambda's field at `address` points to `value`, which is a lambda if it has
                   ///< `bytes`.
    kThreadLimit,  ///< The construct has a thread_limit clause of `count`.
  } kind;
  uintptr_t address = 0;
  size_t bytes = 0;
  size_t count = 0;
  uintptr_t value = 0;
  const char* name = nullptr;

  const Note* next() const {
    return this + 1 + (kind == Kind::kPrivate ? (bytes + sizeof *this - 1) / sizeof *this : 0);
  }
};

using Notes = std::span<const Note>;

template <class Visit>
void for_each(Notes notes, Note::Kind kind, Visit visit) {
  for (const Note* note = notes.data(); note != notes.data() + notes.size(); note = note->next()) {
    if (note->kind == kind) visit(*note);
  }
}

namespace notes {

/// For the next construct of the current task.
void add(const Note& note);

/// `closure` is the mapped lambda, and `depth` counts the references from it to the one with the
/// field.
void add_capture(uintptr_t closure, size_t depth, size_t offset, size_t closure_bytes);

/// That construct is over.
void end();

/// The room that a new target task needs at its end, and then filling that.
size_t bytes_for_task();
void copy_to(abi::TaskBody* target_task);

/// Those of the construct that the current task is starting. They last as long as that does.
Notes current();

}  // namespace notes
}  // namespace gantry::offload
