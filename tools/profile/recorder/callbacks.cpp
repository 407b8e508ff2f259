#include "recorder/callbacks.h"

#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // Makes XXH3_64bits use the processor's widest vectors.
#else
#include <xxhash.h>
#endif

#include <algorithm>
#include <cstdio>
#include <optional>
#include <utility>

#include "base/diagnostics.h"
#include "recorder/journal.h"

namespace gantry::profile {
namespace {

constexpr int kHost = -1;
constexpr auto kComparable = static_cast<uint8_t>(Contents::kHashed);

/// A shorter wait counts as work: reading the clock twice is a good part of it.
constexpr Nanoseconds kShortestWait = 500;

constinit ompx_get_event_info_t get_event_info = nullptr;
constinit std::atomic<ompt_get_record_ompt_t> get_record = nullptr;

ompx_event_info_t current_event() {
  ompx_event_info_t info{};
  get_event_info(&info, sizeof info);
  return info;
}

SiteId site_of(const ompx_event_info_t& info, const void* code) {
  return site_for({.kernel = info.kernel,
                   .variable = info.variable,
                   .file = info.file,
                   .function = info.function,
                   .code = info.file == nullptr ? code : nullptr,
                   .line = info.line});
}

void end_event(void* event) {
  if (event != nullptr) static_cast<Event*>(event)->end = base::now();
}

// The host. A region's data is its Region, and a task's says what it is waiting for.

/// The data of a region, and of an implicit task, inside a kernel. The CPU device raises the same
/// events as the host, and they do not belong in its tables.
constexpr uint64_t kInKernel = 1;
constexpr uint64_t kHostLeague = 2;

/// A task's data while it waits, plus the Wait.
constexpr uint64_t kWaiting = 2;

/// What the calling thread is in the middle of.
struct ThreadState {
  Event* open_wait = nullptr;
  Operation* awaited_kernel = nullptr;
  int kernel_depth = 0;
  bool is_in_construct = false;
  bool expects_own_initial_task = false;
};
constinit thread_local ThreadState self;

void begin_wait(Wait reason) {
  if (self.open_wait != nullptr || self.kernel_depth > 0) return;
  self.open_wait = append(Event{.kind = Kind::kWait, .detail = static_cast<uint8_t>(reason)});
}

void end_wait() {
  Event* const wait = std::exchange(self.open_wait, nullptr);
  if (wait == nullptr) return;
  wait->end = base::now();
  if (wait->end - wait->begin < kShortestWait) retract(*wait);
}

void note_team_size(TeamSize size) {
  if (self.awaited_kernel == nullptr) return;
  self.awaited_kernel->detail = std::max(self.awaited_kernel->detail, static_cast<uint8_t>(size));
}

void on_thread_begin(ompt_thread_t kind, ompt_data_t* /*thread*/) {
  self.expects_own_initial_task = kind == ompt_thread_initial;
}

void on_parallel_begin(ompt_data_t* /*task*/, const ompt_frame_t* /*frame*/, ompt_data_t* region,
                       unsigned /*requested*/, int flags, const void* code) {
  if (self.kernel_depth > 0 || (flags & ompt_parallel_league) != 0) {
    region->value = self.kernel_depth > 0 ? kInKernel : kHostLeague;
    return;
  }
  Region* const event =
      append(Region{{.kind = Kind::kRegion, .site = site_of(current_event(), code)}, 0});
  region->ptr = event;
  if (event != nullptr) event->id = region->value;
}

void on_parallel_end(ompt_data_t* region, ompt_data_t* /*task*/, int /*flags*/,
                     const void* /*code*/) {
  if (region->value > kHostLeague) end_event(region->ptr);
}

void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* region, ompt_data_t* task,
                      unsigned count, unsigned index, int flags) {
  if (endpoint == ompt_scope_end) {
    if (task->value == kInKernel) --self.kernel_depth;
    return;
  }
  // An initial task that is neither a thread's own nor a league's is a kernel's.
  const bool is_initial = (flags & ompt_task_initial) != 0;
  const bool is_own = is_initial && std::exchange(self.expects_own_initial_task, false);
  if (region->value == kInKernel || (is_initial && !is_own && region->value == 0)) {
    task->value = kInKernel;
    ++self.kernel_depth;
    note_team_size(!is_initial && count > 1 ? TeamSize::kSeveralThreads : TeamSize::kOneThread);
  } else if (region->value > kHostLeague) {
    append(Member{{.kind = Kind::kMember}, region->value, index, count});
  }
}

void on_sync_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t* /*region*/,
                  ompt_data_t* task, const void* /*code*/) {
  if (self.kernel_depth > 0) return;
  if (endpoint == ompt_scope_end) {
    task->value = 0;
    return end_wait();
  }
  const bool is_for_tasks = kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup;
  const Wait reason = is_for_tasks ? Wait::kTasks : Wait::kBarrier;
  task->value = kWaiting + static_cast<uint64_t>(reason);
  begin_wait(reason);
}

// A wait for dependences comes as a task that stands in for it, whose data is the waiter's address.
void on_task_create(ompt_data_t* waiter, const ompt_frame_t* /*frame*/, ompt_data_t* task,
                    int flags, int /*has_dependences*/, const void* /*code*/) {
  if ((flags & ompt_task_taskwait) == 0) return;
  task->ptr = waiter;
  on_sync_wait(ompt_sync_region_taskwait, ompt_scope_begin, nullptr, waiter, nullptr);
}

// A thread that runs tasks at a barrier is not waiting.
void on_task_schedule(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next) {
  if (status == ompt_taskwait_complete) {
    auto* const waiter = static_cast<ompt_data_t*>(prior->ptr);
    return on_sync_wait(ompt_sync_region_taskwait, ompt_scope_end, nullptr, waiter, nullptr);
  }
  if (next == nullptr) return;
  if (prior->value >= kWaiting) end_wait();
  if (next->value >= kWaiting) begin_wait(static_cast<Wait>(next->value - kWaiting));
}

void on_mutex_acquire(ompt_mutex_t kind, unsigned /*hint*/, unsigned /*implementation*/,
                      ompt_wait_id_t /*mutex*/, const void* /*code*/) {
  if (kind != ompt_mutex_test_lock && kind != ompt_mutex_test_nest_lock) begin_wait(Wait::kLock);
}

void on_mutex_acquired(ompt_mutex_t /*kind*/, ompt_wait_id_t /*mutex*/, const void* /*code*/) {
  end_wait();
}

void on_nest_lock(ompt_scope_endpoint_t /*endpoint*/, ompt_wait_id_t /*mutex*/,
                  const void* /*code*/) {
  end_wait();
}

// Devices. An operation's id is the address of its event.

std::optional<Construct> blocking_construct(ompt_target_t kind) {
  switch (kind) {
    case ompt_target:
      return Construct::kTarget;
    case ompt_target_enter_data:
      return Construct::kEnterData;
    case ompt_target_exit_data:
      return Construct::kExitData;
    case ompt_target_update:
      return Construct::kUpdate;
    default:
      return std::nullopt;
  }
}

void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
               ompt_data_t* /*task*/, ompt_data_t* /*target_task*/, ompt_data_t* target,
               const void* code) {
  const std::optional<Construct> construct = blocking_construct(kind);
  if (!construct) return;
  self.is_in_construct = endpoint == ompt_scope_begin;
  self.awaited_kernel = nullptr;
  if (endpoint == ompt_scope_end) return end_event(target->ptr);
  target->ptr = append(Event{.kind = Kind::kConstruct,
                             .detail = static_cast<uint8_t>(*construct),
                             .device = static_cast<int16_t>(device),
                             .site = site_of(current_event(), code)});
}

Operation operation(Kind kind, int device, const ompx_event_info_t& info, const void* code) {
  Operation event{};
  event.kind = kind;
  event.device = static_cast<int16_t>(device);
  event.site = site_of(info, code);
  event.queue = static_cast<uint16_t>(std::max(info.queue, 0));
  return event;
}

void on_submit(ompt_scope_endpoint_t endpoint, ompt_data_t* /*target*/, ompt_id_t* id,
               unsigned /*teams*/) {
  if (endpoint == ompt_scope_end) return end_event(reinterpret_cast<Event*>(*id));
  const ompx_event_info_t info = current_event();
  Operation* const event = append(operation(Kind::kKernel, info.device, info, nullptr));
  *id = reinterpret_cast<uintptr_t>(event);
  if (self.is_in_construct) self.awaited_kernel = event;
}

Kind kind_of(ompt_target_data_op_t type, int source_device, int destination_device) {
  switch (type) {
    case ompt_target_data_alloc:
    case ompt_target_data_alloc_async:
      return Kind::kAllocate;
    case ompt_target_data_delete:
    case ompt_target_data_delete_async:
      return Kind::kFree;
    case ompt_target_data_memset:
    case ompt_target_data_memset_async:
      return Kind::kFill;
    case ompt_target_data_transfer_to_device:
    case ompt_target_data_transfer_to_device_async:
    case ompt_target_data_transfer_from_device:
    case ompt_target_data_transfer_from_device_async:
      if (source_device == kHost) return Kind::kToDevice;
      return destination_device == kHost ? Kind::kFromDevice : Kind::kBetweenDevices;
    default:
      return Kind::kNone;
  }
}

// After the copy: before it, this would warm the cache for it, and be first to meet a bad address.
void hash_contents(DataOperation& event) {
  constexpr size_t kWorthTiming = 4096;
  const Nanoseconds start = event.bytes < kWorthTiming ? 0 : base::now();
  event.hash = XXH3_64bits(reinterpret_cast<const void*>(event.host_address), event.bytes);
  if (start != 0) add_hashing_time(base::now() - start);
}

void on_data_operation(ompt_scope_endpoint_t endpoint, ompt_data_t* /*target_task*/,
                       ompt_data_t* /*target*/, ompt_id_t* id, ompt_target_data_op_t type,
                       void* source, int source_device, void* destination, int destination_device,
                       size_t bytes, const void* code) {
  const Kind kind = kind_of(type, source_device, destination_device);
  const bool device_is_source = destination_device == kHost;
  const auto device_address = reinterpret_cast<uintptr_t>(device_is_source ? source : destination);
  if (endpoint == ompt_scope_end) {
    auto* const event = reinterpret_cast<DataOperation*>(*id);
    if (event == nullptr) return;
    event->end = base::now();
    event->device_address = device_address;
    if (event->detail == kComparable) hash_contents(*event);
    return;
  }

  *id = 0;
  const int device = device_is_source ? source_device : destination_device;
  if (kind == Kind::kNone || device == kHost) return;
  const ompx_event_info_t info = current_event();
  DataOperation event{operation(kind, device, info, code), bytes,
                      reinterpret_cast<uintptr_t>(device_is_source ? destination : source),
                      device_address, 0};
  event.source_device = static_cast<int16_t>(source_device);
  if ((kind == Kind::kToDevice || kind == Kind::kFromDevice) && info.rows == 1) {
    event.detail = kComparable;
  }
  *id = reinterpret_cast<uintptr_t>(append(event));
}

// A buffer for one record comes back at once, so a crash leaves no record behind in the runtime.
void on_buffer_request(int /*device*/, ompt_buffer_t** buffer, size_t* bytes) {
  *buffer = new ompt_record_ompt_t;
  *bytes = sizeof(ompt_record_ompt_t);
}

void add_device_times(const ompt_record_ompt_t& record) {
  const bool is_kernel =
      record.type == ompt_callback_target_submit_emi || record.type == ompt_callback_target_submit;
  const auto& [kernel, data] =
      std::pair(&record.record.target_kernel, &record.record.target_data_op);
  auto* const event =
      reinterpret_cast<Operation*>(is_kernel ? kernel->host_op_id : data->host_op_id);
  if (event == nullptr) return;
  event->device_begin = record.time;
  event->device_end = is_kernel ? kernel->end_time : data->end_time;
  if (is_kernel) event->teams = kernel->granted_num_teams;
}

void on_buffer_complete(int /*device*/, ompt_buffer_t* buffer, size_t bytes,
                        ompt_buffer_cursor_t first, int is_owned) {
  if (bytes > 0) add_device_times(*get_record.load()(buffer, first));
  if (is_owned != 0) delete static_cast<ompt_record_ompt_t*>(buffer);
}

void on_device_initialize(int number, const char* type, ompt_device_t* device,
                          ompt_function_lookup_t lookup, const char* /*documentation*/) {
  const auto count_processors =
      reinterpret_cast<ompt_get_device_num_procs_t>(lookup("ompt_get_device_num_procs"));
  DeviceEvent event{{.kind = Kind::kDevice, .device = static_cast<int16_t>(number)},
                    count_processors(device),
                    {}};
  std::snprintf(event.type.data(), event.type.size(), "%s", type);
  append(event);

  get_record = reinterpret_cast<ompt_get_record_ompt_t>(lookup("ompt_get_record_ompt"));
  const auto set_trace = reinterpret_cast<ompt_set_trace_ompt_t>(lookup("ompt_set_trace_ompt"));
  const auto start_trace = reinterpret_cast<ompt_start_trace_t>(lookup("ompt_start_trace"));
  set_trace(device, /*enable=*/1, ompt_callback_target_data_op_emi);
  set_trace(device, /*enable=*/1, ompt_callback_target_submit_emi);
  if (start_trace(device, on_buffer_request, on_buffer_complete) == 0) {
    base::warn("device %d cannot be traced; its profile has the host's times", number);
  }
}

}  // namespace

bool register_callbacks(ompt_function_lookup_t lookup) {
  if (const ompt_interface_fn_t take = lookup("ompx_take_asynchronous_events"))
    reinterpret_cast<ompx_take_asynchronous_events_t>(take)();
  get_event_info = reinterpret_cast<ompx_get_event_info_t>(lookup("ompx_get_event_info"));
  if (get_event_info == nullptr) return false;
  const auto set_callback = reinterpret_cast<ompt_set_callback_t>(lookup("ompt_set_callback"));
  const auto set = [&](ompt_callbacks_t event, auto* callback) {
    set_callback(event, reinterpret_cast<ompt_callback_t>(callback));
  };
  set(ompt_callback_thread_begin, on_thread_begin);
  set(ompt_callback_parallel_begin, on_parallel_begin);
  set(ompt_callback_parallel_end, on_parallel_end);
  set(ompt_callback_implicit_task, on_implicit_task);
  set(ompt_callback_sync_region_wait, on_sync_wait);
  set(ompt_callback_task_create, on_task_create);
  set(ompt_callback_task_schedule, on_task_schedule);
  set(ompt_callback_mutex_acquire, on_mutex_acquire);
  set(ompt_callback_mutex_acquired, on_mutex_acquired);
  set(ompt_callback_nest_lock, on_nest_lock);
  set(ompt_callback_device_initialize, on_device_initialize);
  set(ompt_callback_target_emi, on_target);
  set(ompt_callback_target_submit_emi, on_submit);
  set(ompt_callback_target_data_op_emi, on_data_operation);
  return true;
}

}  // namespace gantry::profile
