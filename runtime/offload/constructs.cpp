#include "offload/constructs.h"

#include <algorithm>

#include "base/diagnostics.h"
#include "events/data_events.h"
#include "events/device_events.h"
#include "offload/devices.h"
#include "offload/job.h"
#include "offload/strided.h"
#include "task/arena.h"
#include "task/head_start.h"
#include "task/scheduler.h"

namespace gantry::offload {
namespace {

using Kind = events::Target::Kind;

int64_t device_number(const Construct& construct) {
  if (construct.device == abi::kInitialDeviceInClause) return kInitialDevice;
  return construct.device == abi::kDefaultDevice
             ? effective_default_device(task::running.task->icvs.default_device)
             : construct.device;
}

Device* device_for(const Construct& construct) {
  return select_device(device_number(construct), construct.where, [&] {
    const Items items(construct.arrays);
    const auto* first = std::ranges::find(items, Item::Role::kStorage, &Item::role);
    return first == items.end() ? "run a target construct"
                                : "map " + describe(first->name, first->host);
  });
}

/// What to look up to see whether an item, which may be empty, is mapped.
Range probe_for(const Item& item) {
  return {.begin = item.host.begin, .end = std::max(item.host.end, item.host.begin + 1)};
}

uint32_t thread_limit_clause() {
  const task::Task& task = *task::running.task;
  uint32_t limit = task.has_thread_limit_clause ? task.icvs.thread_limit : 0;
  for_each(notes::current(), Note::Kind::kThreadLimit,
           [&](const Note& note) { limit = note.count; });
  return limit;
}

[[gnu::always_inline]] events::data::Construct event_of(const Plan& plan, const Device& device,
                                                        const Construct& construct, Kind kind) {
  using Raised = events::data::Construct::Kind;
  const task::Task& task = *task::running.task;
  return {.id = &plan,
          .kind = kind == Kind::kKernel      ? Raised::kKernel
                  : kind == Kind::kEnterData ? Raised::kEnterData
                  : kind == Kind::kExitData  ? Raised::kExitData
                                             : Raised::kUpdate,
          .where = construct.where,
          .arrays = construct.arrays,
          .shares_host_memory = device.data.shares_host_memory,
          .task = &task,
          .deferred_by = task.is_target ? task.parent : nullptr,
          .has_dependences = task.node != nullptr};
}

/// What the four constructs share.
class ConstructJob : public Job {
 protected:
  ConstructJob(Device& device, const Construct& construct, Kind kind, const char* kernel = nullptr)
      : Job(device, {.kind = kind,
                     .device = device.number,
                     .kernel = kernel,
                     .where = construct.where,
                     .caller = construct.caller}),
        has_mappers_(construct.arrays.mappers != nullptr),
        plan_(device.data, {.where = construct.where, .device = device.number}, activity()),
        notes_(notes::current()),
        items_(construct.arrays, notes_) {
    if (task::is_deferred_target(*task::running.task))
      plan_.set_deferred(task::running.task->creator);
    events::data::raise(event_of(plan_, device, construct, kind));
  }

  ~ConstructJob() override { events::data::raise(events::data::ConstructEnd{&plan_}); }

  /// Tells listeners of the mapped items. `locate` gives an item's device address, or zero.
  template <class Locate>
  [[gnu::noinline]] void report_maps(Locate locate) {
    base::SmallVector<events::Maps::Item, 8> mapped;
    for (const Item& item : items_) {
      if (item.role != Item::Role::kStorage && item.role != Item::Role::kPointee) continue;
      const backend::DeviceAddress address = locate(item);
      if (address == 0) continue;
      mapped.push_back({.host = reinterpret_cast<void*>(item.host.begin),
                        .device = reinterpret_cast<void*>(address),
                        .bytes = item.host.size(),
                        .type = item.type,
                        .variable = item.name,
                        .is_new = item.is_in_new_mapping});
    }
    activity()->report_maps(mapped);
  }

  /// A local variable that is gone cannot hold a pointer, whatever is mapped at its address now.
  void drop_pointers_that_are_gone() {
    for_each(notes_, Note::Kind::kLocal, [&](const Note& local) {
      const Range variable{.begin = local.address, .end = local.address + local.bytes};
      for (Item& item : items_) {
        const Range pointer{.begin = item.pointer, .end = item.pointer + sizeof(void*)};
        if (item.role != Item::Role::kAttach || !variable.contains(pointer)) continue;
        const auto holder = device().data.table.find(pointer);
        if (holder && !variable.contains(holder->host)) item.role = Item::Role::kIgnored;
      }
    });
  }

  void report_entered() {
    report_maps([](const Item& item) { return item.device_base + (item.host.begin - item.base); });
  }

  bool has_mappers_;  ///< They read the host's data as the job is made: too early for a chain.
  bool has_begun_ = false;
  Plan plan_;
  Notes notes_;
  Items items_;
};

class DataJob final : public ConstructJob {
 public:
  DataJob(Device& device, const Construct& construct, Kind kind)
      : ConstructJob(device, construct, kind), kind_(kind), arrays_(construct.arrays) {}

  bool joins_chain() override {
    const auto is_strided = [](const Item& item) { return item.has(abi::kMapNonContiguous); };
    return kind_ == Kind::kUpdate && !has_mappers_ && std::ranges::none_of(items_, is_strided);
  }

  bool step(backend::Queue& queue) override {
    if (!std::exchange(has_begun_, true)) {
      drop_pointers_that_are_gone();
      plan_.set_lasting();
      make_plan();
      const bool has_copies = plan_.submit(queue);
      if (kind_ == Kind::kEnterData) return_addresses();
      if (kind_ == Kind::kEnterData && activity() != nullptr) report_entered();
      if (has_copies) return true;
    }
    plan_.finish();
    return false;
  }

 private:
  void make_plan() {
    if (kind_ == Kind::kEnterData) return plan_.enter(items_);
    if (kind_ == Kind::kExitData && activity() != nullptr) report_leaving();
    if (kind_ == Kind::kExitData) return plan_.exit(items_);
    const Site site{.where = where(), .device = device().number};
    plan_.update(items_, resolve_strided(items_, arrays_, notes_, device().data.table, site));
  }

  void report_leaving() {
    report_maps([&](const Item& item) {
      const auto found = device().data.table.find(probe_for(item));
      return found ? found->device : 0;
    });
  }

  /// For use_device_ptr and use_device_addr.
  void return_addresses() {
    for (uint32_t i = 0; i < arrays_.count; ++i) {
      const Item& item = items_[i];
      if (!item.has(abi::kMapReturnAddress)) continue;
      const bool is_null = item.has(abi::kMapNullIfAbsent) && item.mapping == nullptr &&
                           !device().data.shares_host_memory;
      arrays_.bases[i] = is_null ? nullptr : reinterpret_cast<void*>(item.device_base);
      if (item.mapping != nullptr)
        events::data::raise(
            events::data::Exposure{item.device_base + (item.host.begin - item.base)});
    }
  }

  Kind kind_;
  abi::MapArrays arrays_;
};

// The exit is planned only when the kernel is done: until then its references must keep its data
// mapped, whatever other constructs do meanwhile.
class KernelJob final : public ConstructJob {
 public:
  KernelJob(Device& device, const Construct& construct, const KernelRequest& request,
            const KernelRecord& record)
      : ConstructJob(device, construct, Kind::kKernel, record.name),
        launch_{.kernel = record.kernel,
                .arguments = {},
                .environment = request.environment != abi::EnvironmentParameter::kNone
                                   ? request.environment
                                   : record.environment,
                .teams = request.teams == abi::kNoTeams
                             ? 1
                             : static_cast<uint32_t>(std::max(request.teams, 0)),
                .threads = static_cast<uint32_t>(std::max(request.threads, 0)),
                .thread_limit = thread_limit_clause(),
                .trip_count = request.trip_count,
                .dynamic_shared_bytes = request.dynamic_shared_bytes,
                .teams_yz = request.teams_yz,
                .threads_yz = request.threads_yz,
                .construct = &plan_} {}

  bool joins_chain() override {
    has_entered_ = !has_mappers_ && plan_.enter_lasting(items_);
    return has_entered_;
  }

  bool step(backend::Queue& queue) override {
    if (!std::exchange(has_begun_, true)) {
      if (!has_entered_) drop_pointers_that_are_gone();
      if (!has_entered_) plan_.enter(items_);
      plan_.submit(queue);
      gather_arguments();
      if (activity() != nullptr) {
        report_entered();
        activity()->launch(queue, launch_);
        return true;  // With nothing read ahead, so that each copy has a time of its own.
      }
      queue.launch(launch_);
      plan_.foresee_exit(queue);
      return true;
    }
    plan_.finish();
    if (std::exchange(has_exited_, true)) return false;
    plan_.exit(items_);
    if (plan_.submit(queue)) return true;
    plan_.finish();
    return false;
  }

 private:
  void gather_arguments() {
    for (const Item& item : items_.own()) {
      if (!item.has(abi::kMapKernelParameter)) continue;
      arguments_.push_back(reinterpret_cast<base::Word>(item.device_base));
    }
    if (arguments_.size() > base::kMaxCallWords) {
      base::fail(
          "%sthis target region needs %u arguments, and a kernel takes at most %zu; gather "
          "some variables in a struct",
          abi::message_prefix(where()).c_str(), arguments_.size(), base::kMaxCallWords);
    }
    launch_.arguments = arguments_;
  }

  bool has_entered_ = false;
  bool has_exited_ = false;
  backend::Launch launch_;
  base::SmallVector<base::Word, 10> arguments_;
};

/// The host may stand in for a device that lacks the code, but only while the device holds none of
/// the region's data: the host's copy would be stale, and its results overwritten later.
[[gnu::cold]] void allow_fallback(Device& device, const Construct& construct, const void* region) {
  const std::string prefix = abi::message_prefix(construct.where);
  const std::string reason = device.modules.why_no_kernel(region);
  for (const Item& item : Items(construct.arrays)) {
    const bool is_data = item.role == Item::Role::kStorage || item.role == Item::Role::kPointee;
    if (!is_data || !device.data.table.find(probe_for(item))) continue;
    base::fail(
        "%sdevice %d cannot run this region: %s\n  nor can the host, because the device holds "
        "%s; set OMP_TARGET_OFFLOAD=disabled to run everything on the host",
        prefix.c_str(), device.number, reason.c_str(), describe(item.name, item.host).c_str());
  }
  report_fallback(device, construct.where, reason);
  events::raise_for_device(events::Fallback{.where = construct.where, .reason = reason});
}

void run_data_construct(const Construct& construct, Kind kind) {
  if (Device* device = device_for(construct)) Job::run<DataJob>(*device, construct, kind);
}

}  // namespace

bool run_target(const Construct& construct, const KernelRequest& request) {
  Device* device = device_for(construct);
  if (device == nullptr) {
    task::wait_for_predecessors();
    if (events::are_devices_heard()) {
      const std::string reason = why_on_host(device_number(construct));
      events::raise_for_device(events::Fallback{.where = construct.where, .reason = reason});
    }
    return false;
  }
  const KernelRecord record = device->modules.find_kernel(request.region);
  if (record.kernel == nullptr) [[unlikely]] {
    task::wait_for_predecessors();
    allow_fallback(*device, construct, request.region);
    return false;
  }
  Job::run<KernelJob>(*device, construct, request, record);
  return true;
}

void enter_data(const Construct& construct) { run_data_construct(construct, Kind::kEnterData); }
void exit_data(const Construct& construct) { run_data_construct(construct, Kind::kExitData); }
void update_data(const Construct& construct) { run_data_construct(construct, Kind::kUpdate); }

}  // namespace gantry::offload
