#include "ompt/device_listener.h"

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "abi/offload.h"
#include "base/lock.h"
#include "base/settings.h"
#include "base/small_vector.h"
#include "offload/devices.h"
#include "ompt/callbacks.h"
#include "ompt/inquiry.h"
#include "ompt/trace.h"
#include "task/arena.h"

namespace gantry::entry::ompt {
namespace {

using events::Moment;
using events::Operation;
using events::Target;

/// A device that the tool has been told of. It lives for ever.
struct Device {
  explicit Device(const events::DeviceStarted& started)
      : trace(started.device, started.processors),
        type(std::string(started.backend).append(": ").append(started.description)) {}

  Trace trace;
  std::string type;
  base::Lock lock;
  std::vector<uint64_t> modules;
};

constinit std::array<std::atomic<Device*>, base::kMaxDevices> devices{};

/// Null unless that kind of record is being written.
Trace* trace_for(int number, Trace::Kind kind) {
  Device* device = devices[number];
  return device != nullptr && device->trace.wants(kind) ? &device->trace : nullptr;
}

uint64_t own_thread_id() { return task::thread_number + uint64_t{1}; }

/// From a block of this thread's own, so that threads that launch share no counter.
uint64_t new_id() {
  constexpr uint64_t kBlock = 1024;
  static constinit thread_local uint64_t next = 0;
  static constinit thread_local uint64_t end = 0;
  if (next == end) {
    next = unique_ids(kBlock);
    end = next + kBlock;
  }
  return next++;
}

ompt_data_t* target_task_of(Target& target) {
  return data_of(target.target_task != nullptr ? target.target_task->data : target.included_task);
}

ompt_target_t kind_of(const Target& target) {
  constexpr std::array kBlocking = {ompt_target, ompt_target_enter_data, ompt_target_exit_data,
                                    ompt_target_update};
  constexpr std::array kDeferred = {ompt_target_nowait, ompt_target_enter_data_nowait,
                                    ompt_target_exit_data_nowait, ompt_target_update_nowait};
  return pick(target.has_nowait ? kDeferred : kBlocking, target.kind);
}

ompt_target_data_op_t kind_of(const Operation& operation) {
  const bool is_deferred = operation.target->is_deferred;
  if (operation.kind == Operation::Kind::kFill) {
    return is_deferred ? ompt_target_data_memset_async : ompt_target_data_memset;
  }
  if (operation.kind == Operation::Kind::kCopy && operation.from.device == events::kHost) {
    return is_deferred ? ompt_target_data_transfer_to_device_async
                       : ompt_target_data_transfer_to_device;
  }
  if (operation.kind == Operation::Kind::kCopy) {
    return is_deferred ? ompt_target_data_transfer_from_device_async
                       : ompt_target_data_transfer_from_device;
  }
  constexpr std::array kOnHost = {ompt_target_data_alloc, ompt_target_data_delete,
                                  ompt_target_data_associate, ompt_target_data_disassociate};
  return pick(kOnHost, operation.kind);
}

unsigned map_flags(uint64_t type, Target::Kind construct) {
  const auto flag = [&](abi::MapType bit, unsigned value) { return (type & bit) != 0 ? value : 0; };
  const unsigned flags = flag(abi::kMapTo, ompt_target_map_flag_to) |
                         flag(abi::kMapFrom, ompt_target_map_flag_from) |
                         flag(abi::kMapDelete, ompt_target_map_flag_delete);
  const unsigned otherwise = construct == Target::Kind::kExitData ? ompt_target_map_flag_release
                                                                  : ompt_target_map_flag_alloc;
  return (flags != 0 ? flags : otherwise) | flag(abi::kMapImplicit, ompt_target_map_flag_implicit) |
         flag(abi::kMapAlways, ompt_target_map_flag_always) |
         flag(abi::kMapPresent, ompt_target_map_flag_present) |
         flag(abi::kMapClose, ompt_target_map_flag_close);
}

/// Tools take a copy between devices for the work of the one that it comes from.
int tracing_device_of(const Operation& operation) {
  const bool is_from_device =
      operation.kind == Operation::Kind::kCopy && operation.from.device != events::kHost;
  return is_from_device ? operation.from.device : operation.device;
}

/// Score-P aborts on a record of any other kind.
bool is_traced_for_every_tool(Operation::Kind kind) {
  using enum Operation::Kind;
  return kind == kAllocate || kind == kFree || kind == kCopy || kind == kKernel;
}

struct HeldRecord {
  Trace* trace;
  Trace::Kind kind;
  ompt_record_ompt_t record;
};
using HeldRecords = base::SmallVector<HeldRecord, 8>;

/// Score-P frees what it knows of a construct when it has a record for each operation so far. So a
/// construct's records wait for its end, and no buffer can come back with only some of them early.
void add_record(Target& target, const HeldRecord& one) {
  if (!events::are_synchronous) return one.trace->add(one.kind, one.record);
  if (target.held_records == nullptr) target.held_records = new HeldRecords;
  static_cast<HeldRecords*>(target.held_records)->push_back(one);
}

void release_records(Target& target) {
  const std::unique_ptr<HeldRecords> held(static_cast<HeldRecords*>(target.held_records));
  if (held == nullptr) return;
  for (const HeldRecord& one : *held) one.trace->add(one.kind, one.record);
}

void trace_target(Moment moment, Target& target) {
  Trace* trace = trace_for(target.device, Trace::Kind::kTarget);
  if (trace == nullptr) return;
  add_record(target, {trace,
                      Trace::Kind::kTarget,
                      {.time = static_cast<ompt_device_time_t>(base::now()),
                       .thread_id = own_thread_id(),
                       .target_id = id_of(target),
                       .record = {.target = {.kind = kind_of(target),
                                             .endpoint = endpoint(moment),
                                             .device_num = target.device,
                                             .task_id = target.encountering_id,
                                             .target_id = id_of(target),
                                             .codeptr_ra = target.caller.code}}}});
}

void report_target(Moment moment, Target& target) {
  if (target.kind == Target::Kind::kRoutine) return;
  ompt_data_t* task = data_of(target.encountering->data);
  call<ompt_callback_target_emi_t>(ompt_callback_target_emi, {.target = &target}, kind_of(target),
                                   endpoint(moment), target.device, task, target_task_of(target),
                                   data_of(target.data), target.caller.code);
  call<ompt_callback_target_t>(ompt_callback_target, {.target = &target}, kind_of(target),
                               endpoint(moment), target.device, task, id_of(target),
                               target.caller.code);
}

void report_submit(Moment moment, Operation& kernel) {
  const Subject subject{.target = kernel.target, .operation = &kernel};
  call<ompt_callback_target_submit_emi_t>(ompt_callback_target_submit_emi, subject,
                                          endpoint(moment), data_of(kernel.target->data),
                                          &kernel.id, kernel.requested_teams);
  if (moment == Moment::kEnd) return;
  call<ompt_callback_target_submit_t>(ompt_callback_target_submit, subject, id_of(*kernel.target),
                                      kernel.id, kernel.requested_teams);
}

void report_data_operation(Moment moment, Operation& operation) {
  Target& target = *operation.target;
  const Subject subject{.target = &target, .operation = &operation};
  const ompt_target_data_op_t kind = kind_of(operation);
  const bool is_instant =
      kind == ompt_target_data_associate || kind == ompt_target_data_disassociate;
  if (is_instant && moment == Moment::kEnd) return;
  void* from = const_cast<void*>(operation.from.address);
  void* to = const_cast<void*>(operation.to.address);
  call<ompt_callback_target_data_op_emi_t>(
      ompt_callback_target_data_op_emi, subject,
      is_instant ? ompt_scope_beginend : endpoint(moment), target_task_of(target),
      data_of(target.data), &operation.id, kind, from, operation.from.device, to,
      operation.to.device, operation.bytes, target.caller.code);
  // The plain form comes once: beforehand, unless it would lack the new address.
  if (moment != (kind == ompt_target_data_alloc ? Moment::kEnd : Moment::kBegin)) return;
  call<ompt_callback_target_data_op_t>(ompt_callback_target_data_op, subject, id_of(target),
                                       operation.id, kind, from, operation.from.device, to,
                                       operation.to.device, operation.bytes, target.caller.code);
}

ompt_record_ompt_t record_of(const Operation& operation) {
  const auto end = static_cast<ompt_device_time_t>(operation.end);
  ompt_record_ompt_t record{.time = static_cast<ompt_device_time_t>(operation.start),
                            .thread_id = operation.thread,
                            .target_id = id_of(*operation.target)};
  if (operation.kind == Operation::Kind::kKernel) {
    record.record.target_kernel = {.host_op_id = operation.id,
                                   .requested_num_teams = operation.requested_teams,
                                   .granted_num_teams = operation.granted_teams,
                                   .end_time = end};
    return record;
  }
  record.record.target_data_op = {.host_op_id = operation.id,
                                  .optype = kind_of(operation),
                                  .src_addr = const_cast<void*>(operation.from.address),
                                  .src_device_num = operation.from.device,
                                  .dest_addr = const_cast<void*>(operation.to.address),
                                  .dest_device_num = operation.to.device,
                                  .bytes = operation.bytes,
                                  .end_time = end,
                                  .codeptr_ra = operation.target->caller.code};
  return record;
}

void report_unload(int device, uint64_t module) {
  call<ompt_callback_device_unload_t>(ompt_callback_device_unload, {.device = device}, device,
                                      module);
}

class DeviceListener final : public events::DeviceListener {
 public:
  void on(Moment moment, Target& target) override {
    if (moment == Moment::kEnd) {
      if (target.kind != Target::Kind::kRoutine) trace_target(moment, target);
      report_target(moment, target);
      release_records(target);
      if (!target.is_deferred) leave_construct();
      return;
    }
    Activation& task = activation();
    if (target.kind != Target::Kind::kRoutine) target.id = new_id();
    target.encountering_id = target.encountering->data.value;
    target.caller.code = task.in_program(target.caller.code);
    constexpr std::array kStates = {ompt_state_wait_target, ompt_state_wait_target_map,
                                    ompt_state_wait_target_map, ompt_state_wait_target_update,
                                    ompt_state_wait_target_update};
    // A deferred routine's caller has long returned.
    const bool has_frame = !target.is_deferred || target.kind != Target::Kind::kRoutine;
    task.enter(Frame::of_runtime(has_frame ? target.caller.frame : __builtin_frame_address(0)));
    task.set_state(pick(kStates, target.kind), &target);
    task.target = &target;
    report_target(moment, target);
    if (target.kind != Target::Kind::kRoutine) trace_target(moment, target);
    if (target.is_deferred) leave_construct();
  }

  void on(Moment moment, Operation& operation) override {
    const bool is_kernel = operation.kind == Operation::Kind::kKernel;
    const Trace::Kind kind = is_kernel ? Trace::Kind::kKernel : Trace::Kind::kDataOperation;
    if (moment == Moment::kBegin) {
      operation.id = new_id();
      operation.thread = own_thread_id();
      operation.is_awaited |= is_registered(is_kernel ? ompt_callback_target_submit_emi
                                                      : ompt_callback_target_data_op_emi);
    }
    is_kernel ? report_submit(moment, operation) : report_data_operation(moment, operation);
    if (moment == Moment::kBegin) {
      operation.is_traced = trace_for(tracing_device_of(operation), kind) != nullptr &&
                            (!events::are_synchronous || is_traced_for_every_tool(operation.kind));
      operation.is_timed |= operation.is_traced;
    } else if (operation.is_traced) {
      add_record(*operation.target, {&devices[tracing_device_of(operation)].load()->trace, kind,
                                     record_of(operation)});
    }
  }

  void on(const events::Maps& maps) override {
    if (!is_registered(ompt_callback_target_map) && !is_registered(ompt_callback_target_map_emi)) {
      return;
    }
    Target& target = *maps.target;
    base::SmallVector<void*, 8> on_host;
    base::SmallVector<void*, 8> on_device;
    base::SmallVector<size_t, 8> bytes;
    base::SmallVector<unsigned, 8> flags;
    for (const events::Maps::Item& item : maps.items) {
      on_host.push_back(const_cast<void*>(item.host));
      on_device.push_back(const_cast<void*>(item.device));
      bytes.push_back(item.bytes);
      flags.push_back(map_flags(item.type, target.kind));
    }
    const auto count = static_cast<unsigned>(maps.items.size());
    call<ompt_callback_target_map_emi_t>(
        ompt_callback_target_map_emi, {.target = &target}, data_of(target.data), count,
        on_host.data(), on_device.data(), bytes.data(), flags.data(), target.caller.code);
    call<ompt_callback_target_map_t>(ompt_callback_target_map, {.target = &target}, id_of(target),
                                     count, on_host.data(), on_device.data(), bytes.data(),
                                     flags.data(), target.caller.code);
  }

  void on(const events::DeviceStarted& started) override {
    auto* device = new Device(started);
    devices[started.device] = device;
    ompd_bp_device_begin();
    call<ompt_callback_device_initialize_t>(
        ompt_callback_device_initialize, {.device = started.device}, started.device,
        device->type.c_str(), &device->trace, look_up_tracing, kTracingDocumentation);
  }

  void on(Moment moment, const events::Module& module) override {
    Device& device = *devices[module.device];
    std::unique_lock guard(device.lock);
    if (moment == Moment::kEnd) {
      const bool was_loaded = std::erase(device.modules, module.id) > 0;
      guard.unlock();
      if (was_loaded) report_unload(module.device, module.id);
      return;
    }
    device.modules.push_back(module.id);
    guard.unlock();
    // The image is only a part of its file, and tools read it from memory if no file is named.
    const std::string file(module.file);
    void* const unknown = reinterpret_cast<void*>(ompt_addr_none);
    call<ompt_callback_device_load_t>(
        ompt_callback_device_load, {.file = file.c_str(), .device = module.device}, module.device,
        nullptr, int64_t{-1}, unknown, module.image.size(),
        const_cast<std::byte*>(module.image.data()), unknown, module.id);
  }

 private:
  static void leave_construct() {
    Activation& task = activation();
    task.target = nullptr;
    task.resume_work();
    task.leave();
  }
};

}  // namespace

events::DeviceListener& device_listener() {
  static constinit DeviceListener listener;
  return listener;
}

void for_each_trace(base::FunctionRef<void(Trace&)> visit) {
  for (Device* device : devices) {
    if (device != nullptr) visit(device->trace);
  }
}

void finalize_devices() {
  for (int number = 0; number < offload::devices_counted(); ++number) {
    Device* device = devices[number];
    if (device == nullptr) continue;
    device->trace.flush();
    std::unique_lock guard(device->lock);
    const std::vector<uint64_t> modules = std::exchange(device->modules, {});
    guard.unlock();
    for (const uint64_t module : modules) report_unload(number, module);
    ompd_bp_device_end();
    call<ompt_callback_device_finalize_t>(ompt_callback_device_finalize, {.device = number},
                                          number);
    device->trace.close();
  }
}

void reset_devices_in_child() {
  for (Device* device : std::span(devices).first(offload::devices_counted())) {
    if (device == nullptr) continue;
    device->trace.reset_in_child();
    if (!device->lock.try_lock()) new (&device->modules) std::vector<uint64_t>;
    device->lock.unlock();
  }
}

}  // namespace gantry::entry::ompt
