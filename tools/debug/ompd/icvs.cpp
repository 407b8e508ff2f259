// The internal control variables that OMPD shows.
#include <string>

#include "tools/debug/ompd/handles.h"

using namespace gantry;
using namespace gantry::ompd;

namespace {

/// The region and the task that a handle of any scope stands for.
struct Place {
  Copy<team::Team> team;
  Copy<task::Task> task;
  int thread_number = 0;
};

struct Icv {
  const char* name;
  ompd_scope_t scope;
  ompd_word_t (*value)(Place&);
};

#define GANTRY_ICV(name, scope, value)                                              \
  Icv {                                                                             \
    name "-var", ompd_scope_##scope, [](Place& at) -> ompd_word_t { return value; } \
  }
constexpr std::array kIcvs{
    GANTRY_ICV("levels", parallel, at.team->region().level),
    GANTRY_ICV("active-levels", parallel, at.team->region().active_level),
    GANTRY_ICV("team-size", parallel, at.team->size()),
    GANTRY_ICV("thread-num", thread, at.thread_number),
    GANTRY_ICV("nthreads", thread, at.task->icvs.threads),
    GANTRY_ICV("dyn", thread, at.task->icvs.dynamic),
    GANTRY_ICV("default-device", thread, at.task->icvs.default_device),
    GANTRY_ICV("bind", task, static_cast<int>(at.task->icvs.binding)),
    GANTRY_ICV("thread-limit", task, at.task->icvs.thread_limit),
    GANTRY_ICV("max-active-levels", task, at.task->icvs.max_active_levels),
    GANTRY_ICV("final-task", task, at.task->is_final),
    GANTRY_ICV("implicit-task", task, at.task->parent == nullptr),
    GANTRY_ICV("explicit-task", task, at.task->parent != nullptr),
    Icv{.name = "run-sched-var", .scope = ompd_scope_task, .value = nullptr}};
#undef GANTRY_ICV

const Icv& icv_in(ompd_scope_t scope, ompd_icv_id_t id) {
  if (id == ompd_icv_undefined || id > kIcvs.size() || kIcvs[id - 1].scope != scope)
    throw Failure{ompd_rc_bad_input};
  return kIcvs[id - 1];
}

Place place_of(const Program& program, Task task) {
  return {.team = program.read(program.team_of(task)), .task = program.read(task)};
}

Place place_of(void* handle, ompd_scope_t scope) {
  if (scope == ompd_scope_task) {
    const auto& task = *static_cast<ompd_task_handle_t*>(handle);
    return place_of(task.program, task.object);
  }
  if (scope == ompd_scope_parallel) {
    const auto& region = *static_cast<ompd_parallel_handle_t*>(handle);
    return place_of(region.program, region.program.implicit_task(region.object, 0));
  }
  const auto& [program, thread] = *static_cast<ompd_thread_handle_t*>(handle);
  const task::Running running = *program.read(program.read(thread)->running);
  Place place = place_of(program, running.task);
  place.thread_number = static_cast<int>(*program.read(&running.seat->index));
  return place;
}

std::string schedule_of(const base::Icvs& icvs) {
  constexpr std::array kKinds{"", "static", "dynamic", "guided", "auto"};
  return std::string(icvs.monotonic ? "monotonic:" : "") +
         kKinds.at(static_cast<size_t>(icvs.schedule)) +
         (icvs.chunk > 0 ? "," + std::to_string(icvs.chunk) : "");
}

}  // namespace

ompd_rc_t ompd_enumerate_icvs(ompd_address_space_handle_t* space, ompd_icv_id_t current,
                              ompd_icv_id_t* next, const char** name, ompd_scope_t* scope,
                              int* has_more) {
  return answer({space, next, name, scope, has_more}, [&] {
    if (current >= kIcvs.size()) throw Failure{ompd_rc_bad_input};
    *next = current + 1;
    *name = give_text(kIcvs[current].name);
    *scope = kIcvs[current].scope;
    *has_more = *next < kIcvs.size() ? 1 : 0;
  });
}

ompd_rc_t ompd_get_icv_from_scope(void* handle, ompd_scope_t scope, ompd_icv_id_t id,
                                  ompd_word_t* value) {
  return answer({handle, value}, [&] {
    const Icv& icv = icv_in(scope, id);
    if (icv.value == nullptr) throw Failure{ompd_rc_incompatible};
    Place place = place_of(handle, scope);
    *value = icv.value(place);
  });
}

ompd_rc_t ompd_get_icv_string_from_scope(void* handle, ompd_scope_t scope, ompd_icv_id_t id,
                                         const char** text) {
  return answer({handle, text}, [&] {
    const Icv& icv = icv_in(scope, id);
    Place place = place_of(handle, scope);
    *text = give_text(icv.value != nullptr ? std::to_string(icv.value(place))
                                           : schedule_of(place.task->icvs));
  });
}
