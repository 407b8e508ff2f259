// All of these may be called from a signal handler: they take no lock and allocate nothing.
#include "ompt/inquiry.h"

#include <sched.h>

#include <array>
#include <atomic>
#include <iterator>

#include "base/settings.h"
#include "base/topology.h"
#include "offload/devices.h"
#include "ompt/activation.h"
#include "team/team.h"

namespace gantry::entry::ompt {
namespace {

// What the inquiries about ancestors return.
constexpr int kAbsent = 0;
constexpr int kAvailable = 2;

template <class T>
void give(T* result, std::type_identity_t<T> value) {
  if (result != nullptr) *result = value;
}

struct Named {
  int value;
  const char* name;
};

/// Steps through `all`, whose first element only marks the start.
int enumerate(std::span<const Named> all, int current, int* next, const char** name) {
  const auto found = std::ranges::find(all, current, &Named::value);
  if (all.end() - found < 2) return 0;
  give(next, found[1].value);
  give(name, found[1].name);
  return 1;
}

int enumerate_states(int current, int* next, const char** name) {
#define GANTRY_STATE(state) \
  Named { ompt_state_##state, "ompt_state_" #state }
  static constexpr std::array kStates = {GANTRY_STATE(undefined),
                                         GANTRY_STATE(work_serial),
                                         GANTRY_STATE(work_parallel),
                                         GANTRY_STATE(work_reduction),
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
  return enumerate(kStates, current, next, name);
}

int enumerate_mutex_implementations(int current, int* next, const char** name) {
  static constexpr auto kImplementations = std::to_array<Named>(
      {{ompt_mutex_impl_none, "none"}, {kFutex, "futex"}, {kTurnCounter, "turn counter"}});
  return enumerate(kImplementations, current, next, name);
}

ompt_data_t* get_thread_data() { return this_thread.is_announced ? &this_thread.data : nullptr; }

int get_state(ompt_wait_id_t* awaited) {
  give(awaited, ompt_wait_id_none);
  if (!this_thread.is_announced) return ompt_state_undefined;
  const Activation* task = find_activation();
  if (task == nullptr) return ompt_state_idle;
  const ompt_state_t state = task->state;
  if (state >= ompt_state_wait_barrier && state < ompt_state_idle) give(awaited, task->awaited);
  return state;
}

int get_task_info(int level, int* flags, ompt_data_t** data, ompt_frame_t** frame,
                  ompt_data_t** region, int* thread_number) {
  const Activation* task = level >= 0 ? find_activation() : nullptr;
  for (; task != nullptr && level > 0; --level) task = task->ancestor;
  if (task == nullptr) return kAbsent;
  give(flags, task->flags);
  give(data, task->data);
  give(frame, const_cast<ompt_frame_t*>(&task->frame));
  give(region, task->region());
  give(thread_number, static_cast<int>(task->implicit->binding.thread_number));
  return kAvailable;
}

int get_parallel_info(int level, ompt_data_t** region, int* team_size) {
  const Activation* task = level >= 0 ? find_activation() : nullptr;
  for (; task != nullptr && level > 0; --level) task = task->implicit->ancestor;
  if (task == nullptr) return kAbsent;
  give(region, task->region());
  give(team_size, static_cast<int>(task->implicit->binding.team_size));
  return kAvailable;
}

// The result says whether there are further blocks, and a task has one at most.
int get_task_memory(void** address, size_t* bytes, int block) {
  const Activation* task = block == 0 ? find_activation() : nullptr;
  const std::span<std::byte> memory = task != nullptr ? task->variables : std::span<std::byte>();
  give(address, memory.data());
  give(bytes, memory.size());
  return 0;
}

int get_target_info(uint64_t* device, ompt_id_t* target_id, ompt_id_t* operation_id) {
  const Subject subject = this_thread.subject != nullptr ? *this_thread.subject : Subject{};
  const events::Target* target = subject.target;
  for (const Activation* task = find_activation(); target == nullptr && task != nullptr;
       task = task->ancestor) {
    target = task->target;
  }
  if (target == nullptr || target->kind == events::Target::Kind::kRoutine) return 0;
  give(device, target->device);
  give(target_id, id_of(*target));
  give(operation_id, subject.operation != nullptr ? subject.operation->id : ompt_id_none);
  return 1;
}

int get_num_places() { return static_cast<int>(base::settings().places.size()); }

int get_place_proc_ids(int place, int capacity, int* processors) {
  if (place < 0 || place >= get_num_places()) return 0;
  const base::CpuSet& set = base::settings().places[place];
  const int count = set.count();
  for (int cpu = 0, found = 0; processors != nullptr && found < std::min(count, capacity); ++cpu) {
    if (set.contains(cpu)) processors[found++] = cpu;
  }
  return count;
}

team::Placement own_placement() {
  const auto* self = static_cast<const team::Member*>(task::running.seat);
  return self != nullptr ? self->placement : team::Placement{};
}

int get_partition_place_nums(int capacity, int* places) {
  const team::Placement placement = own_placement();
  for (int i = 0; places != nullptr && i < std::min(placement.count, capacity); ++i) {
    places[i] = (placement.first + i) % get_num_places();
  }
  return placement.count;
}

}  // namespace

uint64_t unique_ids(uint64_t count) {
  static constinit std::atomic<uint64_t> issued = 0;
  return issued.fetch_add(count, std::memory_order_relaxed) + 1;  // Relaxed: they need only differ.
}

ompt_interface_fn_t look_up_inquiry(const char* name) {
#define GANTRY_INQUIRY(name, function) entry_point<name##_t>(#name, function)
  const EntryPoint all[] = {
      GANTRY_INQUIRY(ompt_enumerate_states, enumerate_states),
      GANTRY_INQUIRY(ompt_enumerate_mutex_impls, enumerate_mutex_implementations),
      GANTRY_INQUIRY(ompt_get_thread_data, get_thread_data),
      GANTRY_INQUIRY(ompt_get_state, get_state),
      GANTRY_INQUIRY(ompt_get_task_info, get_task_info),
      GANTRY_INQUIRY(ompt_get_parallel_info, get_parallel_info),
      GANTRY_INQUIRY(ompt_get_task_memory, get_task_memory),
      GANTRY_INQUIRY(ompt_get_target_info, get_target_info),
      GANTRY_INQUIRY(ompt_get_num_procs, base::processor_count),
      GANTRY_INQUIRY(ompt_get_proc_id, sched_getcpu),
      GANTRY_INQUIRY(ompt_get_num_places, get_num_places),
      GANTRY_INQUIRY(ompt_get_place_proc_ids, get_place_proc_ids),
      GANTRY_INQUIRY(ompt_get_place_num, [] { return own_placement().place; }),
      GANTRY_INQUIRY(ompt_get_partition_place_nums, get_partition_place_nums),
      GANTRY_INQUIRY(ompt_get_num_devices, offload::devices_counted),
      GANTRY_INQUIRY(ompt_get_unique_id, [] { return unique_ids(1); }),
      GANTRY_INQUIRY(ompx_get_event_info, get_event_info)};
#undef GANTRY_INQUIRY
  return find_entry_point(all, name);
}

}  // namespace gantry::entry::ompt
