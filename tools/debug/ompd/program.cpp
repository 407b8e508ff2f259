#include "tools/debug/ompd/program.h"

#include <algorithm>

namespace gantry::ompd {
namespace {

/// A damaged program may have a list with no end.
constexpr size_t kLongestList = size_t{1} << 20;

template <class T>
void append(std::vector<T>& list, const T& element) {
  if (list.size() == kLongestList) throw Failure{ompd_rc_error};
  list.push_back(element);
}

template <class T>
const T* at_distance(const void* from, ptrdiff_t bytes) {
  return reinterpret_cast<const T*>(reinterpret_cast<intptr_t>(from) + bytes);
}

}  // namespace

Program::Program(ompd_address_space_context_t* context) : context_(context) {
  ompd_address_t address{};
  if (debugger.symbol_addr_lookup(context, nullptr, "gantry_debug_roots", &address, nullptr) !=
      ompd_rc_ok)
    throw Failure{ompd_rc_unavailable};
  roots_ = *read(reinterpret_cast<const entry::ompt::DebugRoots*>(address.address));
  if (roots_.layout != entry::ompt::DebugRoots::kLayout) throw Failure{ompd_rc_incompatible};
}

void Program::read(const void* address, size_t bytes, void* copy) const {
  if (address == nullptr) throw Failure{ompd_rc_unavailable};
  const ompd_address_t from{.segment = ompd_segment_none,
                            .address = reinterpret_cast<uintptr_t>(address)};
  if (debugger.read_memory(context_, nullptr, &from, bytes, copy) != ompd_rc_ok)
    throw Failure{ompd_rc_device_read_error};
}

std::string Program::read_text(const char* text) const {
  std::string copy;
  while (const char next = *read(text + copy.size())) copy += next;
  return copy;
}

std::vector<Thread> Program::threads() const {
  std::vector<Thread> all;
  for (Thread one = *read(roots_.threads); one != nullptr; one = read(one)->next) append(all, one);
  return all;
}

// Tasks do not record the one that they suspend. It is the nearest ancestor that runs on the same
// thread, since only an implicit task at a barrier lets any but its descendants run.
std::vector<Task> Program::tasks_of(Thread thread) const {
  const task::Running* own = read(thread)->running;
  std::vector<Task> tasks;
  for (task::Running running = *read(own); running.seat != nullptr;) {
    const auto* member = static_cast<const team::Member*>(running.seat);
    bool runs_here = true;
    for (Task at = running.task;;) {
      Copy<task::Task> task = read(at);
      if (task->parent == nullptr) break;
      if (runs_here && !task->code_has_ended) append(tasks, at);
      runs_here = task->creator == nullptr || task->creator == own;
      at = task->parent;
    }
    append(tasks, &member->implicit_task);
    running = *read(&member->outer);
  }
  return tasks;
}

Thread Program::thread_of(Task task, Thread likely) const {
  const auto runs_it = [&](Thread one) { return std::ranges::count(tasks_of(one), task) > 0; };
  if (likely != nullptr && runs_it(likely)) return likely;
  const std::vector<Thread> all = threads();
  const auto found = std::ranges::find_if(all, runs_it);
  return found != all.end() ? *found : nullptr;
}

Task Program::implicit_task(Team team, int number) const {
  Copy<team::Team> copy = read(team);
  if (number < 0 || std::cmp_greater_equal(number, copy->size())) throw Failure{ompd_rc_bad_input};
  return &copy->member(number).implicit_task;
}

const void* Program::code_of(Task task) const {
  if (read(task)->parent != nullptr)
    return reinterpret_cast<const void*>(
        read(at_distance<abi::TaskBody>(task, sizeof *task))->routine);
  Copy<team::Team> team = read(team_of(task));
  if (team->size() == 1) return team->lone_code;
  const team::Body body = team->body();
  return body.function == roots_.gcc_adapter ? body.arguments[0]
                                             : reinterpret_cast<const void*>(body.function);
}

std::vector<Copy<base::Waiting>> Program::waits_of(Thread thread) const {
  std::vector<Copy<base::Waiting>> waits;
  for (const base::Waiting* at = *read(read(thread)->waiting); at != nullptr;
       at = waits.back()->outer)
    append(waits, read(at));
  return waits;
}

bool Program::is_idle(Thread thread) const {
  const std::vector<Task> tasks = tasks_of(thread);
  if (tasks.size() != 1) return tasks.empty();
  return thread_of(implicit_task(team_of(tasks[0]), 0), thread) == nullptr;
}

Copy<entry::ompt::ThreadRecord> Program::record_of(Thread thread) const {
  return read(
      at_distance<entry::ompt::ThreadRecord>(read(thread)->running, roots_.record_from_running));
}

std::optional<entry::ompt::Activation> Program::activation_of(Task task, Thread thread) const {
  for (const entry::ompt::Level* at = record_of(thread)->top; at != nullptr;) {
    Copy<entry::ompt::Level> level = read(at);
    if (static_cast<const void*>(level->activation.data) == &task->tool.data)
      return level->activation;
    at = level->below;
  }
  return std::nullopt;
}

}  // namespace gantry::ompd
