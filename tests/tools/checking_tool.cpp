// An OMPT tool that aborts at the first event that breaks the specification's rules, and at exit
// if any begin lacks its end or any device operation its one trace record.
//
// It also holds the rules that Score-P, TAU, APEX and HPCToolkit rely on, unless
// CHECKING_TOOL_ASYNCHRONOUS makes it take the asynchronous stream.
#include <dlfcn.h>
#include <omp-tools.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#define REQUIRE(...) require((__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace {

void require(bool holds, const char* claim, int line) {
  if (holds) return;
  std::fprintf(stderr, "checking tool, line %d: not true: %s\n", line, claim);
  std::abort();
}

enum Pair : uint8_t {
  kThreads,
  kInitialThreads,
  kRegions,
  kTasks,
  kDetachedTasks,
  kLocksAsked,
  kMutexesHeld,
  kDevices,
  kModules,
  kTargets,
  kPairs
};
std::array<std::atomic<long>, kPairs> unended;
std::atomic<int> finalizations;
bool is_forked_child = false;
bool is_synchronous = true;

/// The device construct, and the operation, that the calling thread is in the middle of.
thread_local const ompt_data_t* open_target = nullptr;
thread_local ompt_id_t open_operation = ompt_id_none;

ompt_get_task_info_t get_task_info;
ompt_get_state_t get_state;
ompt_get_thread_data_t get_thread_data;
ompt_get_record_ompt_t get_record;
ompt_advance_buffer_cursor_t advance_cursor;
const void* runtime_base;

constexpr uint64_t kLiveThread = 0x7123;
constexpr uint64_t kLiveRegion = 0x4e61;

struct Task {
  int flags = 0;
  bool is_running = false;
  bool is_detached = false;
  std::vector<int> open;  // Its unended constructs, innermost last.
};

Task& task_of(const ompt_data_t* data) {
  REQUIRE(data != nullptr && data->ptr != nullptr);
  return *static_cast<Task*>(data->ptr);
}

void begin_task(ompt_data_t* data, int flags) {
  REQUIRE(data->ptr == nullptr);
  data->ptr = new Task{.flags = flags};
  ++unended[kTasks];
}

void end_task(ompt_data_t* data) {
  REQUIRE(task_of(data).open.empty());
  delete &task_of(data);
  data->ptr = nullptr;
  --unended[kTasks];
}

void check_code(const void* code) {
  Dl_info owner;
  static thread_local const void* last_checked = nullptr;
  if (code != nullptr && code == last_checked) return;
  REQUIRE(dladdr(code, &owner) != 0 && owner.dli_fbase != runtime_base);
  last_checked = code;
}

/// The thread is announced, `task` is its current task, and that task is inside the runtime.
void check_context(const ompt_data_t* task) {
  REQUIRE(get_thread_data() != nullptr && get_thread_data()->value == kLiveThread);
  ompt_data_t* current = nullptr;
  ompt_frame_t* frame = nullptr;
  REQUIRE(get_task_info(0, nullptr, &current, &frame, nullptr, nullptr) == 2);
  REQUIRE(task == nullptr || current == task);
  const auto enter = frame->enter_frame.value;
  const auto exit = frame->exit_frame.value;
  REQUIRE(enter == 0 || exit == 0 || enter <= exit);
}

void nest(ompt_data_t* task, ompt_scope_endpoint_t at, int construct) {
  check_context(task);
  std::vector<int>& open = task_of(task).open;
  if (at == ompt_scope_begin) return open.push_back(construct);
  // A cancellation leaves a taskgroup only at the barrier that it jumps to.
  auto match = open.rbegin();
  if (construct % 100 == ompt_sync_region_taskgroup) {
    while (match != open.rend() && *match != construct) ++match;
  }
  REQUIRE(match != open.rend() && *match == construct);
  open.erase(std::next(match).base());
}

void on_thread_begin(ompt_thread_t kind, ompt_data_t* thread) {
  REQUIRE(thread->value == 0 && thread == get_thread_data());
  REQUIRE(!is_synchronous || kind == ompt_thread_initial || kind == ompt_thread_worker);
  thread->value = kLiveThread;
  ++unended[kThreads];
  if (kind != ompt_thread_initial) return;
  static thread_local struct Initial {
    Initial() { ++unended[kInitialThreads]; }
    ~Initial() { --unended[kInitialThreads]; }
  } initial;
}

void on_thread_end(ompt_data_t* thread) {
  REQUIRE(thread->value == kLiveThread && thread == get_thread_data());
  REQUIRE(get_task_info(0, nullptr, nullptr, nullptr, nullptr, nullptr) == 0);
  thread->value = 0;
  --unended[kThreads];
}

void on_parallel_begin(ompt_data_t* task, const ompt_frame_t* frame, ompt_data_t* region,
                       unsigned requested, int /*flags*/, const void* code) {
  check_code(code);
  REQUIRE(region->value == 0 && requested > 0 && frame->enter_frame.ptr != nullptr);
  region->value = kLiveRegion;
  nest(task, ompt_scope_begin, 0);
  ++unended[kRegions];
}

void on_parallel_end(ompt_data_t* region, ompt_data_t* task, int /*flags*/, const void* code) {
  check_code(code);
  REQUIRE(region->value == kLiveRegion);
  region->value = 0;
  nest(task, ompt_scope_end, 0);
  --unended[kRegions];
}

void on_implicit_task(ompt_scope_endpoint_t at, ompt_data_t* region, ompt_data_t* task,
                      unsigned count, unsigned index, int flags) {
  check_context(task);
  if (at == ompt_scope_end) return end_task(task);
  REQUIRE(!is_synchronous || open_target == nullptr);
  REQUIRE(flags == ompt_task_initial || (region->value == kLiveRegion && index < count));
  begin_task(task, flags);
}

void on_task_create(ompt_data_t* parent, const ompt_frame_t* frame, ompt_data_t* task, int flags,
                    int /*has_dependences*/, const void* code) {
  check_context(parent);
  check_code(code);
  REQUIRE(frame->enter_frame.ptr != nullptr);
  if (is_synchronous && task_of(parent).flags == ompt_task_initial)
    REQUIRE((flags & ompt_task_undeferred) != 0);
  begin_task(task, flags);
}

void on_task_schedule(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next) {
  Task& task = task_of(prior);
  if (status == ompt_task_early_fulfill) return REQUIRE(!task.is_detached);
  if (status == ompt_task_late_fulfill) {
    REQUIRE(task.is_detached);
    --unended[kDetachedTasks];
    return end_task(prior);
  }
  if (status == ompt_taskwait_complete) {
    REQUIRE((task.flags & ompt_task_taskwait) != 0);
    return end_task(prior);
  }
  ompt_data_t* current = nullptr;
  get_task_info(0, nullptr, &current, nullptr, nullptr, nullptr);
  if (current == next) {
    REQUIRE((status == ompt_task_switch || status == ompt_task_yield) && !task_of(next).is_running);
    task_of(next).is_running = true;
    return;
  }
  REQUIRE(current == prior && task.is_running && next->ptr != nullptr);
  task.is_running = false;
  if (status == ompt_task_complete || status == ompt_task_cancel) return end_task(prior);
  REQUIRE(status == ompt_task_detach || (task.flags & ompt_task_untied) != 0);
  task.is_detached = status == ompt_task_detach;
  if (task.is_detached) ++unended[kDetachedTasks];
}

void on_task_dependence(ompt_data_t* source, ompt_data_t* sink) {
  REQUIRE(&task_of(source) != &task_of(sink));
}

void on_work(ompt_work_t kind, ompt_scope_endpoint_t at, ompt_data_t* /*region*/, ompt_data_t* task,
             uint64_t /*count*/, const void* code) {
  check_code(code);
  nest(task, at, 120 + kind);
}

void on_masked(ompt_scope_endpoint_t at, ompt_data_t* /*region*/, ompt_data_t* task,
               const void* code) {
  check_code(code);
  nest(task, at, 1);
}

template <int kBase>
void on_sync(ompt_sync_region_t kind, ompt_scope_endpoint_t at, ompt_data_t* /*region*/,
             ompt_data_t* task, const void* code) {
  if (code != nullptr) check_code(code);
  nest(task, at, kBase + kind);
}

void on_sync_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t at, ompt_data_t* region,
                  ompt_data_t* task, const void* code) {
  const int state = get_state(nullptr);
  REQUIRE(at == ompt_scope_end ||
          (state >= ompt_state_wait_barrier && state <= ompt_state_wait_taskgroup));
  on_sync<300>(kind, at, region, task, code);
}

bool is_test(ompt_mutex_t kind) {
  return kind == ompt_mutex_test_lock || kind == ompt_mutex_test_nest_lock;
}

thread_local ompt_mutex_t last_asked;

void on_mutex_acquire(ompt_mutex_t kind, unsigned /*hint*/, unsigned /*implementation*/,
                      ompt_wait_id_t mutex, const void* code) {
  check_context(nullptr);
  check_code(code);
  ompt_wait_id_t awaited = 0;
  REQUIRE(get_state(&awaited) >= ompt_state_wait_lock && awaited == mutex);
  last_asked = kind;
  if (!is_test(kind)) ++unended[kLocksAsked];
}

void note_answer() {
  if (!is_test(last_asked)) --unended[kLocksAsked];
  ++unended[kMutexesHeld];
}

void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t /*mutex*/, const void* /*code*/) {
  REQUIRE(kind == last_asked);
  note_answer();
}

void on_mutex_released(ompt_mutex_t /*kind*/, ompt_wait_id_t /*mutex*/, const void* code) {
  check_code(code);
  --unended[kMutexesHeld];
}

void on_nest_lock(ompt_scope_endpoint_t at, ompt_wait_id_t /*mutex*/, const void* /*code*/) {
  at == ompt_scope_begin ? note_answer() : static_cast<void>(--unended[kMutexesHeld]);
}

// Devices

constexpr int kKernel = 0;

struct Operation {
  int kind;
  size_t bytes;
  ompt_id_t target;
  uint64_t began;
  uint64_t ended = 0;
};

struct Operations {
  std::mutex lock;
  std::map<ompt_id_t, Operation> unrecorded;
  std::set<ompt_id_t> open_targets;
};
Operations& operations = *new Operations;
std::atomic<uint64_t> targets_begun;

uint64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * uint64_t{1000000000} + time.tv_nsec;
}

void note(ompt_scope_endpoint_t at, ompt_id_t id, int kind, size_t bytes, ompt_data_t* target) {
  if (is_synchronous) {
    REQUIRE(open_operation == (at == ompt_scope_end ? id : ompt_id_none));
    REQUIRE(target->value == 0 || target == open_target);
    REQUIRE(kind < ompt_target_data_alloc_async);
    open_operation = at == ompt_scope_begin ? id : ompt_id_none;
    if (kind > ompt_target_data_delete) return;  // These have no records.
  }
  const std::scoped_lock guard(operations.lock);
  if (at != ompt_scope_end) {
    const Operation begun{.kind = kind, .bytes = bytes, .target = target->value, .began = now()};
    REQUIRE(operations.unrecorded.emplace(id, begun).second);
  }
  if (at == ompt_scope_begin) return;
  const auto found = operations.unrecorded.find(id);
  REQUIRE(found != operations.unrecorded.end());
  Operation& operation = found->second;
  REQUIRE(operation.kind == kind && operation.target == target->value && operation.ended == 0);
  operation.ended = at == ompt_scope_end ? now() : UINT64_MAX;
}

void check_record(int device, const ompt_record_ompt_t& record) {
  const bool is_kernel = record.type == ompt_callback_target_submit;
  const auto& data = record.record.target_data_op;
  const auto& kernel = record.record.target_kernel;
  const std::scoped_lock guard(operations.lock);
  const auto node = operations.unrecorded.extract(is_kernel ? kernel.host_op_id : data.host_op_id);
  REQUIRE(!node.empty());
  const Operation& operation = node.mapped();
  REQUIRE(is_kernel ? operation.kind == kKernel && kernel.granted_num_teams > 0
                    : operation.kind == data.optype && operation.bytes == data.bytes);
  REQUIRE(record.target_id == operation.target);
  REQUIRE(!is_synchronous || !operations.open_targets.contains(record.target_id));
  REQUIRE(operation.kind != ompt_target_data_transfer_from_device || data.src_device_num == device);
  const uint64_t end = is_kernel ? kernel.end_time : data.end_time;
  REQUIRE(operation.began <= record.time && record.time <= end && end <= operation.ended);
}

void lend_buffer(int /*device*/, ompt_buffer_t** buffer, size_t* bytes) {
  *bytes *= 7;
  *buffer = std::malloc(*bytes);
}

void take_buffer(int device, ompt_buffer_t* buffer, size_t bytes, ompt_buffer_cursor_t cursor,
                 int /*is_ours*/) {
  do {
    check_record(device, *get_record(buffer, cursor));
  } while (advance_cursor(nullptr, buffer, bytes, cursor, &cursor) != 0);
  std::free(buffer);
}

template <class Function>
Function find(ompt_function_lookup_t look_up, const char* name) {
  REQUIRE(look_up(name) != nullptr);
  return reinterpret_cast<Function>(look_up(name));
}
#define FIND(name) find<name##_t>(look_up, #name)

void on_device_initialize(int /*number*/, const char* /*type*/, ompt_device_t* device,
                          ompt_function_lookup_t look_up, const char* /*documentation*/) {
  static std::once_flag once;
  std::call_once(once, [&] {
    get_record = FIND(ompt_get_record_ompt);
    advance_cursor = FIND(ompt_advance_buffer_cursor);
  });
  FIND(ompt_set_trace_ompt)(device, 1, ompt_callback_target_data_op);
  REQUIRE(FIND(ompt_set_trace_ompt)(nullptr, 1, ompt_callback_target_submit) == ompt_set_always);
  REQUIRE(FIND(ompt_start_trace)(device, lend_buffer, take_buffer) == 1);
  ++unended[kDevices];
}

void on_target(ompt_target_t /*kind*/, ompt_scope_endpoint_t at, int /*device*/, ompt_data_t* task,
               ompt_data_t* /*target_task*/, ompt_data_t* target, const void* code) {
  check_context(nullptr);
  check_code(code);
  REQUIRE(task != nullptr && (target->value == 0) == (at == ompt_scope_begin));
  REQUIRE(!is_synchronous || open_target == (at == ompt_scope_begin ? nullptr : target));
  open_target = at == ompt_scope_begin ? target : nullptr;
  const std::scoped_lock guard(operations.lock);
  operations.open_targets.erase(target->value);
  target->value = at == ompt_scope_begin ? ++targets_begun : 0;
  if (at == ompt_scope_begin) operations.open_targets.insert(target->value);
  unended[kTargets] += at == ompt_scope_begin ? 1 : -1;
}

void on_data_op(ompt_scope_endpoint_t at, ompt_data_t* /*target_task*/, ompt_data_t* target,
                ompt_id_t* id, ompt_target_data_op_t kind, void* /*from*/, int /*from_device*/,
                void* /*to*/, int /*to_device*/, size_t bytes, const void* /*code*/) {
  note(at, *id, kind, bytes, target);
}

void on_submit(ompt_scope_endpoint_t at, ompt_data_t* target, ompt_id_t* id, unsigned /*teams*/) {
  note(at, *id, kKernel, 0, target);
}

// It is registered before the runtime's handler, so it runs after the finalizer.
void check_at_exit(int status, void* /*unused*/) {
  REQUIRE(finalizations == 1);
  // These leave threads or tasks in the middle of things.
  if (status != 0 || is_forked_child || unended[kInitialThreads] > 0) return;
  if (unended[kDetachedTasks] > 0 || get_state(nullptr) != ompt_state_undefined) return;
  for (size_t pair = 0; pair < kPairs; ++pair) {
    if (unended[pair] != 0) std::fprintf(stderr, "pair %zu: %ld\n", pair, unended[pair].load());
    REQUIRE(unended[pair] == 0);
  }
  REQUIRE(operations.unrecorded.empty());
}

int initialize(ompt_function_lookup_t look_up, int /*host*/, ompt_data_t* /*tool*/) {
  get_task_info = FIND(ompt_get_task_info);
  get_state = FIND(ompt_get_state);
  get_thread_data = FIND(ompt_get_thread_data);
  if (std::getenv("CHECKING_TOOL_ASYNCHRONOUS") != nullptr || dlsym(RTLD_DEFAULT, "__tsan_init")) {
    REQUIRE(FIND(ompx_take_asynchronous_events)() == 1);
    is_synchronous = false;
  }
  REQUIRE(FIND(ompt_set_callback)(ompt_callback_dispatch, nullptr) >= ompt_set_sometimes_paired);
  Dl_info runtime;
  dladdr(reinterpret_cast<void*>(look_up), &runtime);
  runtime_base = runtime.dli_fbase;

  const auto set = [&](ompt_callbacks_t event, auto* callback) {
    REQUIRE(FIND(ompt_set_callback)(event, reinterpret_cast<ompt_callback_t>(callback)) ==
            ompt_set_always);
  };
  set(ompt_callback_thread_begin, on_thread_begin);
  set(ompt_callback_thread_end, on_thread_end);
  set(ompt_callback_parallel_begin, on_parallel_begin);
  set(ompt_callback_parallel_end, on_parallel_end);
  set(ompt_callback_implicit_task, on_implicit_task);
  set(ompt_callback_task_create, on_task_create);
  set(ompt_callback_task_schedule, on_task_schedule);
  set(ompt_callback_task_dependence, on_task_dependence);
  set(ompt_callback_work, on_work);
  set(ompt_callback_masked, on_masked);
  set(ompt_callback_sync_region, on_sync<200>);
  set(ompt_callback_sync_region_wait, on_sync_wait);
  set(ompt_callback_reduction, on_sync<400>);
  set(ompt_callback_mutex_acquire, on_mutex_acquire);
  set(ompt_callback_mutex_acquired, on_mutex_acquired);
  set(ompt_callback_mutex_released, on_mutex_released);
  set(ompt_callback_nest_lock, on_nest_lock);
  set(ompt_callback_device_initialize, on_device_initialize);
  set(ompt_callback_device_finalize, +[](int) { --unended[kDevices]; });
  set(
      ompt_callback_device_load, +[](int, const char*, int64_t, void*, size_t, void*, void*,
                                     uint64_t) { ++unended[kModules]; });
  set(ompt_callback_device_unload, +[](int, uint64_t) { --unended[kModules]; });
  set(ompt_callback_target_emi, on_target);
  set(ompt_callback_target_data_op_emi, on_data_op);
  set(ompt_callback_target_submit_emi, on_submit);

  on_exit(check_at_exit, nullptr);
  pthread_atfork([] { operations.lock.lock(); }, [] { operations.lock.unlock(); },
                 [] {
                   is_forked_child = true;
                   operations.lock.unlock();
                 });
  return 1;
}

}  // namespace

ompt_start_tool_result_t* ompt_start_tool(unsigned /*version*/, const char* /*runtime*/) {
  static ompt_start_tool_result_t tool{.initialize = initialize,
                                       .finalize = [](ompt_data_t*) { ++finalizations; }};
  return &tool;
}
