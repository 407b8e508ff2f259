// The OMPD routines that say what a thread or a task is doing, and Gantry's extensions to them.
#include <algorithm>

#include "tools/debug/ompd/extensions.h"
#include "tools/debug/ompd/handles.h"

using namespace gantry;
using namespace gantry::ompd;

namespace {

#define GANTRY_STATE(state) \
  std::pair<ompd_word_t, const char*> { ompt_state_##state, "ompt_state_" #state }
// LLVM's plugin for gdb never asks for the name of the first.
constexpr std::array kStates{GANTRY_STATE(undefined),
                             GANTRY_STATE(work_serial),
                             GANTRY_STATE(work_parallel),
                             GANTRY_STATE(work_reduction),
                             GANTRY_STATE(wait_barrier),
                             GANTRY_STATE(wait_barrier_implicit_parallel),
                             GANTRY_STATE(wait_barrier_implicit_workshare),
                             GANTRY_STATE(wait_barrier_explicit),
                             GANTRY_STATE(wait_barrier_implementation),
                             GANTRY_STATE(wait_barrier_teams),
                             GANTRY_STATE(wait_taskwait),
                             GANTRY_STATE(wait_taskgroup),
                             GANTRY_STATE(wait_lock),
                             GANTRY_STATE(wait_critical),
                             GANTRY_STATE(wait_ordered),
                             GANTRY_STATE(wait_target),
                             GANTRY_STATE(wait_target_map),
                             GANTRY_STATE(wait_target_update),
                             GANTRY_STATE(idle),
                             GANTRY_STATE(overhead)};
#undef GANTRY_STATE

/// By base::Wait. Only the listeners know which kind of barrier it is.
constexpr std::array kWaitStates{
    ompt_state_wait_barrier,   ompt_state_wait_barrier_implicit_parallel,
    ompt_state_wait_barrier,   ompt_state_wait_taskwait,
    ompt_state_wait_taskgroup, ompt_state_wait_taskwait,
    ompt_state_wait_ordered,   ompt_state_wait_lock,
    ompt_state_wait_target,    ompt_state_overhead};

base::Lock::Tag holder_tag(const Program& program, const void* lock) {
  return program.read(static_cast<const base::Lock*>(lock))->holder();
}

bool is_critical(base::Lock::Tag tag) {
  return (tag & task::kThreadTag) != 0 && (tag & task::kCriticalTag) != 0;
}

pid_t thread_with(const Program& program, base::Lock::Tag tag) {
  const auto has_it = [&](Task task) { return tag != 0 && program.read(task)->lock_tag == tag; };
  for (const Thread one : program.threads()) {
    Copy<team::ListedThread> thread = program.read(one);
    if (thread->tag == (tag & ~task::kCriticalTag) ||
        std::ranges::any_of(program.tasks_of(one), has_it))
      return thread->id;
  }
  return 0;
}

std::pair<ompt_state_t, ompd_wait_id_t> state_of(const Program& program, Thread thread) {
  if (program.is_idle(thread)) return {ompt_state_idle, 0};
  const Task task = program.tasks_of(thread).front();
  if (const auto activation = program.activation_of(task, thread))
    return {activation->state, activation->awaited};
  std::vector<Copy<base::Waiting>> waits = program.waits_of(thread);
  if (waits.empty()) {
    const bool is_serial = program.read(program.team_of(task))->region().level == 0;
    return {is_serial ? ompt_state_work_serial : ompt_state_work_parallel, 0};
  }
  const base::Waiting& wait = *waits.front();
  const bool is_for_critical =
      wait.what == base::Wait::kLock && is_critical(holder_tag(program, wait.object));
  return {
      is_for_critical ? ompt_state_wait_critical : kWaitStates.at(static_cast<size_t>(wait.what)),
      reinterpret_cast<uintptr_t>(wait.object)};
}

ompd_address_t address_of(const void* pointer) {
  return {.segment = ompd_segment_none, .address = reinterpret_cast<uintptr_t>(pointer)};
}

std::string place_of(const Program& program, const abi::Location* where) {
  if (where == nullptr) return "";
  abi::Location location = *program.read(where);
  const std::string text = location.text != nullptr ? program.read_text(location.text) : "";
  location.text = text.c_str();
  return abi::source_line(&location);
}

}  // namespace

ompd_rc_t ompd_enumerate_states(ompd_address_space_handle_t* space, ompd_word_t current,
                                ompd_word_t* next, const char** name, ompd_word_t* has_more) {
  return answer({space, next, name, has_more}, [&] {
    const auto* found =
        std::ranges::find(kStates, current, [](const auto& state) { return state.first; });
    if (kStates.end() - found < 2) throw Failure{ompd_rc_bad_input};
    *next = found[1].first;
    *name = give_text(found[1].second);
    *has_more = kStates.end() - found > 2 ? 1 : 0;
  });
}

ompd_rc_t ompd_get_state(ompd_thread_handle_t* thread, ompd_word_t* state,
                         ompd_wait_id_t* awaited) {
  return answer({thread, state}, [&] {
    const auto [found, object] = state_of(thread->program, thread->object);
    *state = found;
    if (awaited != nullptr) *awaited = object;
  });
}

ompd_rc_t ompd_get_task_function(ompd_task_handle_t* task, ompd_address_t* code) {
  return answer({task, code},
                [&] { *code = address_of(available(task->program.code_of(task->object))); });
}

ompd_rc_t ompd_get_task_frame(ompd_task_handle_t* task, ompd_frame_info_t* exit,
                              ompd_frame_info_t* enter) {
  return answer({task, exit, enter}, [&] {
    const Thread thread = available(task->program.thread_of(task->object, task->likely_thread));
    const auto activation = task->program.activation_of(task->object, thread);
    if (!activation) throw Failure{ompd_rc_needs_state_tracking};
    const ompt_frame_t& frame = activation->frame;
    *exit = {.frame_address = address_of(frame.exit_frame.ptr),
             .frame_flag = frame.exit_frame_flags};
    *enter = {.frame_address = address_of(frame.enter_frame.ptr),
              .frame_flag = frame.enter_frame_flags};
  });
}

ompd_rc_t ompd_get_tool_data(void* handle, ompd_scope_t scope, ompd_word_t* value,
                             ompd_address_t* pointer) {
  return answer({handle, value, pointer}, [&] {
    uint64_t data = 0;
    if (scope == ompd_scope_thread) {
      const auto& thread = *static_cast<ompd_thread_handle_t*>(handle);
      data = thread.program.record_of(thread.object)->data.value;
    } else if (scope == ompd_scope_parallel) {
      const auto& region = *static_cast<ompd_parallel_handle_t*>(handle);
      data = region.program.read(&region.object->tool.data)->value;
    } else if (scope == ompd_scope_task || scope == ompd_scope_implicit_task) {
      const auto& task = *static_cast<ompd_task_handle_t*>(handle);
      data = task.program.read(&task.object->tool.data)->value;
    } else {
      throw Failure{ompd_rc_bad_input};
    }
    *value = static_cast<ompd_word_t>(data);
    *pointer = {.segment = ompd_segment_none, .address = data};
  });
}

ompd_rc_t gantry_ompd_get_wait(ompd_thread_handle_t* thread, GantryWait* wait) {
  return answer({thread, wait}, [&] {
    const Program& program = thread->program;
    std::vector<Copy<base::Waiting>> waits = program.waits_of(thread->object);
    if (waits.empty() || program.is_idle(thread->object)) throw Failure{ompd_rc_unavailable};
    // What a backend waits for on a construct's behalf means nothing to a user.
    const bool is_for_construct = waits.size() > 1 && waits[0]->what == base::Wait::kRuntime;
    const base::Waiting& innermost = *waits[is_for_construct ? 1 : 0];
    const Task task = program.tasks_of(thread->object).front();
    *wait = {.what = innermost.what,
             .children = program.read(task)->incomplete_children(),
             .events = program.read(program.team_of(task))->unfulfilled_events};
    if (innermost.what == base::Wait::kDevice)
      wait->device = program.read(static_cast<const offload::Flight*>(innermost.object))->device;
    if (innermost.what != base::Wait::kLock) return;
    const base::Lock::Tag tag = holder_tag(program, innermost.object);
    wait->is_critical = is_critical(tag);
    wait->holder = thread_with(program, tag);
  });
}

ompd_rc_t gantry_ompd_visit_device_work(ompd_address_space_handle_t* space, GantryVisitWork visit,
                                        void* context) {
  return answer({space}, [&] {
    const Program& program = space->program;
    const auto show = [&](const offload::Flight* at, pid_t waiter) {
      Copy<offload::Flight> flight = program.read(at);
      visit(context, flight->device, place_of(program, flight->where).c_str(), waiter);
      return flight->next;
    };
    for (const Thread thread : program.threads()) {
      for (Copy<base::Waiting>& wait : program.waits_of(thread)) {
        if (wait->what == base::Wait::kDevice)
          show(static_cast<const offload::Flight*>(wait->object), program.read(thread)->id);
      }
    }
    for (const offload::Flight* at = *program.read(program.roots().deferred); at != nullptr;)
      at = show(at, 0);
  });
}
