#include "backends/gpu/device.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "abi/llvm_device_runtime.h"
#include "backends/batch.h"
#include "backends/gpu/module.h"
#include "base/diagnostics.h"

namespace gantry::gpu {
namespace {

using abi::device::kScratchAlignment;
using abi::device::Mailbox;
using backend::Copy;
using backend::MemoryKind;

constexpr size_t kPage = 4096;

/// Thread counts that were meant for the host's few cores would starve a GPU.
base::Settings settings_for(int number) {
  base::Settings settings = base::settings();
  settings.icvs.threads = 0;
  settings.icvs.thread_limit = base::kNoThreadLimit;
  return base::device_settings(settings, number);
}

}  // namespace

Device::Device(backend::HostServices& host, int number)
    : host_(host), number_(number), settings_(settings_for(number)) {}

base::Status Device::load(backend::Image image, std::unique_ptr<backend::Module>& module) {
  std::unique_ptr<Code> code;
  base::Status status = load_code(image, code);
  if (!status.ok()) return status;
  module = std::make_unique<Module>(*this, std::move(code), abi::describe_image(image).vendor);
  return {};
}

base::Status Device::make_services() {
  const backend::DeviceAddress heap = allocate(settings_.gpu_heap_size, kPage, MemoryKind::kDevice);
  const backend::DeviceAddress mailbox = allocate(sizeof(Mailbox), kPage, MemoryKind::kHost);
  base::Status status =
      heap != 0 && mailbox != 0
          ? zero(heap, abi::device::kHeapHeaderBytes)
          : base::Status::error(base::format(
                "the device has no room for its heap of %zu bytes; set GANTRY_GPU_HEAP_SIZE lower",
                settings_.gpu_heap_size));
  if (const std::scoped_lock guard(lock_); status.ok() && console() == nullptr) {
    heap_ = heap;
    console_ = new Console(*new (reinterpret_cast<void*>(mailbox)) Mailbox{
        .teams = settings_.teams, .teams_thread_limit = settings_.teams_thread_limit});
    return status;
  }
  if (heap != 0) free(heap, MemoryKind::kDevice);
  if (mailbox != 0) free(mailbox, MemoryKind::kHost);
  return status;
}

base::Status Device::describe(abi::device::State& state) {
  if (console() == nullptr) {
    if (base::Status status = make_services(); !status.ok()) return status;
  }
  const base::Icvs& icvs = settings_.icvs;
  state.number = number_;
  state.processors = limits().processors;
  state.ticks_per_second = limits().ticks_per_second;
  state.mailbox = &console()->mailbox();
  state.heap = reinterpret_cast<void*>(heap_);
  state.heap_bytes = settings_.gpu_heap_size;
  state.icvs = {.threads = icvs.threads,
                .default_device = icvs.default_device,
                .chunk = icvs.chunk,
                .schedule = static_cast<uint8_t>(icvs.schedule),
                .is_monotonic = icvs.monotonic,
                .is_dynamic = icvs.dynamic,
                .max_active_levels = std::min<uint8_t>(icvs.max_active_levels, 1)};
  return {};
}

Preferences Device::preferences() const {
  if (console() == nullptr) return {};
  const volatile Mailbox& mailbox = console()->mailbox();
  return {.teams = static_cast<uint32_t>(mailbox.teams),
          .teams_thread_limit = static_cast<uint32_t>(mailbox.teams_thread_limit),
          .thread_limit = static_cast<uint32_t>(
              settings_.icvs.max_active_levels > 0 ? settings_.icvs.thread_limit : 1),
          .threads = static_cast<uint32_t>(settings_.icvs.threads)};
}

// Sizes are powers of two, so the areas that have been outgrown add up to less than the largest.
base::Status Device::borrow_scratch(uint32_t teams, size_t bytes_per_team, Scratch& scratch) {
  const size_t slot_bytes = teams * bytes_per_team;
  const size_t counters = abi::device::reduction_counters(teams);
  const auto suits = [&](const Scratch& idle) {
    return idle.slot_bytes >= slot_bytes && idle.counters >= counters;
  };
  if (take_idle_scratch(suits, scratch)) return {};
  scratch.slot_bytes = std::bit_ceil(std::max(slot_bytes, 16 * kPage));
  scratch.counters = std::bit_ceil(std::max(counters, kPage));
  const size_t counter_bytes = scratch.counters * sizeof(uint32_t);
  const backend::DeviceAddress area =
      allocate(scratch.slot_bytes + counter_bytes, kScratchAlignment, MemoryKind::kDevice);
  if (area == 0) {
    return base::Status::error(base::format(
        "out of memory: a reduction needs %zu bytes for each of %u teams; ask for fewer with "
        "num_teams",
        bytes_per_team, teams));
  }
  scratch.middle = area + scratch.slot_bytes;
  return zero(scratch.middle, counter_bytes);
}

base::Status Device::borrow_llvm_scratch(size_t bytes, Scratch& scratch) {
  if (take_idle_scratch([&](const Scratch& idle) { return idle.suits_llvm(bytes); }, scratch)) {
    return {};
  }
  using abi::llvm_device::LaunchEnvironment;
  scratch = {.slot_bytes = std::bit_ceil(std::max(bytes, kPage))};
  const backend::DeviceAddress area = allocate(scratch.slot_bytes + sizeof(LaunchEnvironment),
                                               kScratchAlignment, MemoryKind::kDevice);
  if (area == 0) {
    return base::Status::error(base::format("out of memory: a reduction needs %zu bytes", bytes));
  }
  scratch.middle = area + scratch.slot_bytes;
  const LaunchEnvironment environment{.counters = {}, .records = area};
  return write(scratch.middle, &environment, sizeof environment);
}

bool Device::take_idle_scratch(base::FunctionRef<bool(const Scratch&)> suits, Scratch& scratch) {
  const std::scoped_lock guard(lock_);
  const auto found = std::ranges::find_if(idle_scratch_, suits);
  if (found == idle_scratch_.end()) return false;
  scratch = std::exchange(*found, idle_scratch_.back());
  idle_scratch_.pop_back();
  return true;
}

void Device::return_scratch(const Scratch& scratch) {
  const std::scoped_lock guard(lock_);
  idle_scratch_.push_back(scratch);
}

base::Status Device::write(backend::DeviceAddress to, const void* from, size_t bytes) {
  return backend::run_copy(*this, {.destination = to,
                                   .source = reinterpret_cast<uintptr_t>(from),
                                   .bytes = bytes,
                                   .direction = Copy::Direction::kToDevice});
}

base::Status Device::read(void* to, backend::DeviceAddress from, size_t bytes) {
  return backend::run_copy(*this, {.destination = reinterpret_cast<uintptr_t>(to),
                                   .source = from,
                                   .bytes = bytes,
                                   .direction = Copy::Direction::kToHost});
}

base::Status Device::zero(backend::DeviceAddress address, size_t bytes) {
  return backend::run_batch(*this, [&](backend::Queue& queue) { queue.fill(address, 0, bytes); });
}

}  // namespace gantry::gpu
