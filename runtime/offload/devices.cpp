#include "offload/devices.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <span>
#include <vector>

#include "base/diagnostics.h"
#include "base/loader.h"
#include "base/settings.h"
#include "events/data_events.h"
#include "offload/flight.h"
#include "offload/image_choice.h"
#include "offload/messages.h"
#include "offload/pinned_memory.h"
#include "offload/program.h"
#include "task/head_start.h"

namespace gantry::offload {
namespace {

using base::OffloadPolicy;

struct KnownBackend : NamedBackend {
  std::bitset<base::kMaxDevices> has_number;
};

/// A number that has been given out. Its device is made on first use.
struct Numbered {
  const NamedBackend* owner;
  int index;
  std::atomic<Device*> device;
};

constinit base::Lock lock;
constinit std::array<KnownBackend, base::kMaxBackends> known{};
constinit size_t known_count = 0;
constinit std::array<Numbered, base::kMaxDevices> numbered{};
constinit std::atomic<int> count = 0;
constinit std::atomic<uint64_t> counted_generation = 0;

std::span<KnownBackend> backends() { return {known.data(), known_count}; }

KnownBackend* find_known(std::string_view name) {
  const auto found = std::ranges::find(backends(), name, &KnownBackend::name);
  return found == backends().end() ? nullptr : &*found;
}

ImageChoice why_none_runs(const Program& program) {
  const std::vector<base::DeviceRequest> requests = requested_devices();
  std::vector<NamedBackend> listed;
  std::vector<NamedBackend> others;
  for (const KnownBackend& one : backends()) {
    const bool is_listed =
        std::ranges::count(requests, one.name, &base::DeviceRequest::backend) > 0;
    (is_listed ? listed : others).push_back(one);
  }
  return explain_no_device(program, listed, others);
}

/// Numbers those of the backend's devices that can run `program` and have no number yet.
void number_devices(KnownBackend& one, int devices, const Program& program) {
  if (!has_code_for(program, one)) return;
  for (int index = 0; index < devices && count < base::kMaxDevices; ++index) {
    if (one.has_number[index] || choose_image(program, one, index).image.empty()) continue;
    one.has_number[index] = true;
    numbered[count].owner = &one;
    numbered[count].index = index;
    ++count;
  }
}

void count_devices() {
  const uint64_t generation = registry::generation();
  if (base::settings().offload != OffloadPolicy::kDisabled) {
    for (const base::DeviceRequest& request : requested_devices()) {
      KnownBackend* one = find_known(request.backend);
      if (one == nullptr || request.count == 0) continue;
      bool has_code = false;
      registry::for_each([&](const Program& program) { has_code |= has_code_for(program, *one); });
      // This may open a driver. A thread that holds the dynamic loader's lock may want ours.
      const int devices = has_code ? one->backend->device_count(request.count) : 0;
      const std::scoped_lock guard(lock);
      registry::for_each([&](const Program& program) { number_devices(*one, devices, program); });
    }
  }
  counted_generation = generation;
}

std::string why_no_devices() {
  std::string reason = "the program has no device code; compile and link it with --offload-arch";
  registry::for_each([&](const Program& program) { reason = why_none_runs(program).why_not; });
  return reason;
}

/// Falling back for want of a GPU is ordinary. With damaged code, or with other ranks standing
/// idle, it is not.
void warn_of_odd_fallback() {
  static constinit std::atomic<uint64_t> checked_generation = 0;
  const uint64_t generation = registry::generation();
  if (checked_generation.exchange(generation) == generation) return;
  registry::for_each([](Program& program) {
    const ImageChoice choice = why_none_runs(program);
    const bool is_odd = choice.is_damaged || base::names_mpi(base::settings().devices);
    if (is_odd && !program.has_warned.exchange(true)) {
      base::warn("target regions run on the host, because %s", choice.why_not.c_str());
    }
  });
}

std::string no_such_device(int64_t number) {
  if (number == kInvalidDevice) return "the device is omp_invalid_device";
  const int devices = device_count();
  if (devices == 0)
    return base::format("there is no device %ld: %s", number, why_no_devices().c_str());
  return base::format("there is no device %ld; the devices are 0 to %d, and %d is the host", number,
                      devices - 1, devices);
}

Device* ready(int number) {
  Device& device = device_at(number);
  device.modules.load_new_programs(count);
  return &device;
}

[[gnu::cold]] void select_host(int64_t number, const abi::Location* where, Describe what) {
  const OffloadPolicy policy = base::settings().offload;
  const int devices = device_count();
  if (policy == OffloadPolicy::kDisabled && number != kInvalidDevice) return;
  if (number == kInitialDevice || (devices > 0 && number == devices)) return;
  const std::string prefix = abi::message_prefix(where);
  if (devices == 0 && policy == OffloadPolicy::kMandatory) {
    base::fail("%sOMP_TARGET_OFFLOAD=mandatory, but there is no device to %s: %s", prefix.c_str(),
               what().c_str(), why_no_devices().c_str());
  }
  if (devices == 0 && number >= 0) return warn_of_odd_fallback();
  base::fail("%scannot %s: %s%s", prefix.c_str(), what().c_str(), no_such_device(number).c_str(),
             debug_hint(where));
}

template <class Visit>
void for_each_open_device(Visit visit) {
  for (int number = 0; number < count; ++number) {
    if (Device* device = numbered[number].device) visit(*device);
  }
}

}  // namespace

void add_backend(const char* name, backend::Backend& backend) {
  known[known_count++] = {{.name = name, .backend = &backend}, {}};
}

std::vector<base::DeviceRequest> requested_devices() {
  std::vector<base::DeviceRequest> requests = base::settings().devices;
  if (!base::settings().devices_are_set) requests.push_back({.backend = "sim"});
  return requests;
}

backend::Backend* find_backend(std::string_view name) {
  const KnownBackend* one = find_known(name);
  return one == nullptr ? nullptr : one->backend;
}

int device_count() {
  if (counted_generation.load() != registry::generation()) [[unlikely]] {
    count_devices();
  }
  return count;
}

int devices_counted() { return count; }

Device& device_at(int number) {
  Numbered& slot = numbered[number];
  if (slot.device == nullptr) [[unlikely]] {
    const std::scoped_lock guard(lock);
    if (slot.device == nullptr) {
      slot.device = new Device(*slot.owner, slot.index,
                               slot.owner->backend->open(slot.index, number), number);
    }
  }
  return *slot.device;
}

int effective_default_device(int value) {
  const int devices = device_count();
  if (value >= 0 && value < devices) return value;
  const base::Settings& settings = base::settings();
  if (value != settings.icvs.default_device || value < 0) return value;
  if (devices == 0) return settings.offload == OffloadPolicy::kMandatory ? kInvalidDevice : 0;
  if (value == devices || settings.offload == OffloadPolicy::kMandatory) return value;
  static constinit std::atomic<bool> warned = false;
  if (!warned.exchange(true)) {
    base::warn("OMP_DEFAULT_DEVICE=%d: %s; using the default, 0", value,
               no_such_device(value).c_str());
  }
  return 0;
}

Device* select_device(int64_t number, const abi::Location* where, Describe what) {
  if (number < 0 || number >= device_count()) {
    select_host(number, where, what);
    return nullptr;
  }
  Device* device = ready(static_cast<int>(number));
  if (device->modules.has_only_failures()) [[unlikely]] {
    // Its data constructs must do nothing either, or they would overwrite the host's results.
    report_fallback(*device, where, device->modules.why_no_kernel(nullptr));
    return nullptr;
  }
  return device;
}

std::string why_on_host(int64_t number) {
  if (base::settings().offload == OffloadPolicy::kDisabled) return "OMP_TARGET_OFFLOAD is disabled";
  const int devices = device_count();
  if (number >= 0 && number < devices) {
    return device_at(static_cast<int>(number)).modules.why_no_kernel(nullptr);
  }
  if (devices == 0 && number >= 0) return why_no_devices();
  return base::format("its device number, %ld, is the host's", number);
}

void report_fallback(const Device& device, const abi::Location* where, const std::string& reason) {
  events::data::raise(events::data::Fallback{reason.c_str()});
  const std::string prefix = abi::message_prefix(where);
  if (base::settings().offload == OffloadPolicy::kMandatory) {
    base::fail("%sOMP_TARGET_OFFLOAD=mandatory, but device %d cannot be used here: %s",
               prefix.c_str(), device.number, reason.c_str());
  }
  static constinit std::atomic<uint64_t> warned_generation = 0;
  if (warned_generation.exchange(registry::generation()) == registry::generation()) return;
  base::warn("%starget regions run on the host, because %s", prefix.c_str(), reason.c_str());
}

Selection select_device_for_routine(int number, const char* routine, const void* caller) {
  const int devices = device_count();
  if (number >= 0 && number < devices) return {.is_valid = true, .device = ready(number)};
  const OffloadPolicy policy = base::settings().offload;
  if (number == kInitialDevice || number == devices ||
      (policy == OffloadPolicy::kDisabled && number >= 0)) {
    return {.is_valid = true, .device = nullptr};
  }
  const bool is_fatal = policy == OffloadPolicy::kMandatory || number == kInvalidDevice;
  static constinit std::atomic<const void*> last_warned = nullptr;
  if (!is_fatal && last_warned.exchange(caller) == caller) return {};
  const std::string line = base::line_of_call(caller);
  const std::string text =
      base::format("%s%s%s fails: %s%s", line.c_str(), line.empty() ? "" : ": ", routine,
                   no_such_device(number).c_str(), debug_hint(!line.empty()));
  if (is_fatal) base::fail("%s", text.c_str());
  base::warn("%s", text.c_str());
  return {};
}

void unregister_program(const abi::BinaryDescriptor& descriptor) {
  const std::shared_ptr<Program> program = registry::remove(descriptor);
  if (program == nullptr) return;
  task::forget_routines();
  for_each_open_device([&](Device& device) { device.modules.unload(*program); });
}

void pause_for_fork() {
  for (const KnownBackend& one : backends()) one.backend->pause_for_fork();
}

// In the order in which they nest elsewhere.
void lock_for_fork() {
  pinned_memory::lock().lock();
  lock.lock();
  registry::lock().lock();
  for_each_open_device([](Device& device) {
    device.modules.lock().lock();
    device.allocations.lock().lock();
    device.data.table.lock().lock();
    device.data.pool.lock().lock();
  });
  for (const KnownBackend& one : backends()) one.backend->lock_for_fork();
  Flight::lock.lock();
}

void resume_after_fork(bool in_child, std::span<const base::StackExtent> lost_stacks) {
  Flight::lock.unlock();
  for (const KnownBackend& one : backends()) one.backend->resume_after_fork(in_child);
  for_each_open_device([&](Device& device) {
    if (in_child) device.data.table.forget_other_threads(lost_stacks);
    device.data.pool.lock().unlock();
    device.data.table.lock().unlock();
    device.allocations.lock().unlock();
    device.modules.lock().unlock();
  });
  registry::lock().unlock();
  lock.unlock();
  pinned_memory::lock().unlock();
}

}  // namespace gantry::offload
