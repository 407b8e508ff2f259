#include "offload/notes.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "task/arena.h"

namespace gantry::offload::notes {
namespace {

/// While a construct waits for its dependences, its thread may run tasks that leave notes too.
struct Pending {
  const task::Task* owner;
  Pending* outer;
  std::vector<Note> notes{};
  std::vector<uintptr_t> closures{};  ///< Those on the way to the last capture.
};

constinit thread_local Pending* pending = nullptr;

Notes pending_for(const task::Task* task) {
  return pending != nullptr && pending->owner == task ? Notes(pending->notes) : Notes();
}

Pending& own() {
  if (pending == nullptr || pending->owner != task::running.task)
    pending = new Pending{.owner = task::running.task, .outer = pending};
  return *pending;
}

/// A target task ends with its notes and then their number.
std::byte* count_in(task::Task& task) {
  return reinterpret_cast<std::byte*>(&task) + task.bytes - sizeof(size_t);
}

Note* notes_in(task::Task& task, size_t count) {
  return reinterpret_cast<Note*>(reinterpret_cast<uintptr_t>(count_in(task)) & -alignof(Note)) -
         count;
}

}  // namespace

void add(const Note& note) {
  std::vector<Note>& notes = own().notes;
  const size_t place = notes.size();
  notes.resize(place + (note.next() - &note));
  notes[place] = note;
  if (note.kind == Note::Kind::kPrivate)
    std::memcpy(static_cast<void*>(notes.data() + place + 1), reinterpret_cast<void*>(note.address),
                note.bytes);
}

void add_capture(uintptr_t closure, size_t depth, size_t offset, size_t closure_bytes) {
  std::vector<uintptr_t>& closures = own().closures;
  closures.resize(depth);
  const uintptr_t field = (depth == 0 ? closure : closures.back()) + offset;
  const uintptr_t value = *reinterpret_cast<const uintptr_t*>(field);
  if (closure_bytes != 0) closures.push_back(value);
  add({.kind = Note::Kind::kCapture, .address = field, .bytes = closure_bytes, .value = value});
}

void end() { delete std::exchange(pending, pending->outer); }

size_t bytes_for_task() {
  const size_t count = pending_for(task::running.task).size();
  return sizeof count + (count != 0 ? (count + 1) * sizeof(Note) : 0);
}

void copy_to(abi::TaskBody* target_task) {
  task::Task& task = task::Task::of(target_task);
  const Notes notes = pending_for(task::running.task);
  const size_t count = notes.size();
  std::memcpy(count_in(task), &count, sizeof count);
  if (count != 0) std::memcpy(notes_in(task, count), notes.data(), notes.size_bytes());
}

Notes current() {
  task::Task& task = *task::running.task;
  if (task.was_made_as_target) [[unlikely]] {
    size_t count = 0;
    std::memcpy(&count, count_in(task), sizeof count);
    return {notes_in(task, count), count};
  }
  if (pending == nullptr) return {};
  // A construct with dependences runs in an undeferred task, which has not been adopted.
  return pending_for(pending->owner == &task || task.creator != nullptr ? &task : task.parent);
}

}  // namespace gantry::offload::notes
