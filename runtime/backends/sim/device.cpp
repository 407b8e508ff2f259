#include "backends/sim/device.h"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <tuple>
#include <utility>
#include <vector>

#include "backends/gpu/jit.h"
#include "backends/gpu/launcher.h"
#include "backends/hosted/module.h"
#include "backends/sim/checker.h"
#include "backends/sim/engine.h"
#include "base/diagnostics.h"
#include "base/lazy.h"
#include "base/settings.h"
#include "base/topology.h"

namespace gantry::sim {
namespace {

// The same on every host, so that a program's geometry and rounding are too. More would make each
// kernel that fills the device dearer; with fewer, a team's part of a reduction outgrows the
// caches.
constexpr uint32_t kProcessors = 13;
constexpr uint32_t kResidentThreads = 2048;
// A thread switches fibers a dozen times in a reduction.
constexpr uint32_t kIterationsWorthAReduction = 128;

constexpr gpu::Limits kNvidiaLimits{.processors = kProcessors,
                                    .most_teams = limits_of(Vendor::kNvidia).grid[0],
                                    .most_threads = UINT64_MAX,
                                    .ticks_per_second = 1'000'000'000,
                                    .iterations_worth_a_reduction = kIterationsWorthAReduction};
constexpr gpu::Limits kAmdLimits{.processors = kProcessors,
                                 .most_teams = INT32_MAX,
                                 .most_threads = limits_of(Vendor::kAmd).grid[0],
                                 .ticks_per_second = 100'000'000,
                                 .iterations_worth_a_reduction = kIterationsWorthAReduction};

/// The thread that launches may be bound to one processor, and its new threads would be too.
void use_all_processors() { base::bind_this_thread(base::initial_cpus()); }

/// `runtime` is that of the real GPU's backend.
backend::Identity identity_of(int index, omp_interop_fr_t runtime) {
  return {.vendor_name = "unknown",
          .vendor_id = 0,
          .runtime_name = "sim",
          .runtime_id = runtime,
          .unique_id = base::format("SIM-%d", index),
          .description = "a simulated NVIDIA or AMD GPU on the host's processors"};
}

/// The libraries in simulator/blas have done their work when they return, so it is always empty.
class Stream final : public backend::ForeignStream {
 public:
  void* native() override { return this; }
  backend::SyncPoint mark() override { return {}; }
};

/// What a gpu::Function's handle points to.
struct Handle {
  const Image* image;
  const Kernel* kernel;
  const check::Image* checks;
  const costs::Table* costs;
  std::string_view resources;
};

/// Where `gantry profile` wants the counts, or null.
const char* costs_folder() {
  static constinit base::Lazy<const char*> folder;
  return folder.get([]() -> const char* {
    const char* value = std::getenv(costs::kFolderVariable);
    return value != nullptr && !DeviceChecker::exists() ? strdup(value) : nullptr;
  });
}

/// Empty if the vendor's code generator is not installed.
std::string measure_resources(backend::Image image) {
  const bool is_amd = abi::describe_image(image).vendor == abi::GpuVendor::kAmd;
  const char* wanted = std::getenv(costs::kArchitectureVariable);
  if (wanted == nullptr || std::string_view(wanted).starts_with("gfx") != is_amd)
    wanted = is_amd ? "gfx90a" : "sm_90";
  std::vector<std::byte> text;
  if (!gpu::compile(image, base::format("resources %s", wanted), text).ok()) return "";
  return {reinterpret_cast<const char*>(text.data()), text.size()};
}

class Code final : public gpu::Code {
 public:
  Code(std::unique_ptr<backend::Module> object, Owner device, std::string resources)
      : object_(std::move(object)),
        resources_(std::move(resources)),
        image_(*reinterpret_cast<const Image*>(object_->find_variable(kImageSymbol))),
        checks_(
            reinterpret_cast<const check::Image*>(object_->find_variable(check::kImageSymbol))) {
    give_pages_to(device);
  }

  // The checker's reports may name an image's code at any later time.
  ~Code() override {
    give_pages_to(Owner::kHost);
    if (checks_ != nullptr) std::ignore = object_.release();
  }

  /// Null unless the code is checked.
  const check::Image* checks() const { return checks_; }

  Vendor vendor() const { return image_.vendor; }

  std::optional<gpu::Function> find_function(const char* name) override {
    const Kernel* kernel = image_.find_kernel(name);
    if (kernel == nullptr) return std::nullopt;
    const auto* table =
        reinterpret_cast<const costs::Table*>(object_->find_variable(costs::kTableSymbol));
    return gpu::Function{
        .handle = &handles_.emplace_back(&image_, kernel, checks_, table, resources_),
        .occupancy = {.warp_size = image_.warp_size,
                      .most_threads = kernel->max_threads,
                      .resident_threads = kResidentThreads}};
  }

  std::optional<gpu::Variable> find_variable(const char* name) override {
    const Variable* variable = image_.find_variable(name);
    if (variable == nullptr) return std::nullopt;
    return gpu::Variable{.address = reinterpret_cast<backend::DeviceAddress>(variable->address),
                         .bytes = variable->bytes};
  }

 private:
  void give_pages_to(Owner owner) const {
    engine().set_owner(image_.begin, image_.end - image_.begin, owner);
  }

  std::unique_ptr<backend::Module> object_;
  std::string resources_;
  const Image& image_;
  const check::Image* checks_;
  std::deque<Handle> handles_;
};

}  // namespace

Device::Device(backend::HostServices& host, hosted::Runners& runners, int index, int number)
    : gpu::Device(host, number),
      identities_{identity_of(index, omp_ifr_cuda), identity_of(index, omp_ifr_hsa)},
      queues_(*this, runners),
      owner_(owner_for_device(index)) {}

backend::DeviceAddress Device::allocate(size_t bytes, size_t alignment, backend::MemoryKind kind) {
  if (DeviceChecker::exists())
    return DeviceChecker::get().allocate(number(), bytes, alignment, kind);
  const Owner owner = kind == backend::MemoryKind::kDevice ? owner_ : Owner::kEveryDevice;
  return reinterpret_cast<backend::DeviceAddress>(engine().allocate(bytes, alignment, owner));
}

void Device::free(backend::DeviceAddress address, backend::MemoryKind /*kind*/) {
  if (DeviceChecker::exists()) return DeviceChecker::get().free(address);
  engine().free(reinterpret_cast<void*>(address));
}

base::Status Device::find_native_handles(backend::NativeHandles& handles) {
  handles.device = number();
  return {};
}

base::Status Device::borrow_foreign_stream(backend::ForeignStream*& stream) {
  static constinit Stream only;
  stream = &only;
  return {};
}

const gpu::Limits& Device::limits() {
  return vendor_.load() == Vendor::kAmd ? kAmdLimits : kNvidiaLimits;
}

void Device::share_host_range(uintptr_t address, size_t bytes) {
  engine().set_owner(reinterpret_cast<void*>(address), bytes, Owner::kEveryDevice);
}

base::Status Device::register_host_memory(uintptr_t address, size_t bytes,
                                          backend::DeviceAddress& on_device) {
  share_host_range(address, bytes);
  events::data::raise(events::data::Accessible{address, bytes});
  on_device = address;
  return {};
}

void Device::unregister_host_memory(uintptr_t address, size_t bytes) {
  engine().set_owner(reinterpret_cast<void*>(address), bytes, Owner::kHost);
}

base::Status Device::load_code(backend::Image image, std::unique_ptr<gpu::Code>& code) {
  std::vector<std::byte> compiled;
  std::unique_ptr<backend::Module> object;
  engine();  // The image links with it.
  const bool is_counted = costs_folder() != nullptr;
  const char* target = DeviceChecker::exists() ? "check" : (is_counted ? "count" : "sim");
  base::Status status = gpu::compile(image, target, compiled);
  if (status.ok()) status = hosted::load_module(compiled, object);
  if (!status.ok()) return status;
  auto loaded =
      std::make_unique<Code>(std::move(object), owner_, is_counted ? measure_resources(image) : "");
  if (loaded->checks() != nullptr) DeviceChecker::get().note_image(number(), *loaded->checks());
  vendor_ = loaded->vendor();
  code = std::move(loaded);
  return {};
}

base::Status Device::execute(const backend::Launch& launch) {
  gpu::Launcher launcher(*this);
  gpu::Dispatch dispatch{};
  if (base::Status status = launcher.prepare(launch, dispatch); !status.ok()) return status;
  const auto& handle = *static_cast<const Handle*>(dispatch.kernel->function.handle);
  const size_t stack_bytes = std::min<size_t>(base::settings().gpu_stack_size, UINT32_MAX);
  const Launch simulated{
      .image = handle.image,
      .kernel = handle.kernel,
      .arguments = std::as_bytes(dispatch.arguments),
      .grid = dispatch.geometry.teams,
      .block = dispatch.geometry.threads,
      .dynamic_shared_bytes = dispatch.dynamic_shared_bytes,
      .stack_setting = static_cast<uint32_t>(stack_bytes),
      .device = owner_,
      .uses_host_memory = uses_host_memory_.load(),
      .host_threads = static_cast<uint32_t>(base::default_thread_count()),
      .prepare_host_thread = use_all_processors,
      // Such a kernel is one region, whose barriers every thread must reach.
      .has_strict_barriers = dispatch.kernel->environment.mode == abi::KernelMode::kSpmd};
  Outcome outcome;
  if (handle.costs != nullptr) {
    gpu::Limits largest = limits();
    largest.processors = UINT16_MAX;
    largest.iterations_worth_a_reduction = 0;
    const gpu::Geometry widest =
        gpu::choose_geometry(launch, dispatch.kernel->environment,
                             dispatch.kernel->function.occupancy, largest, preferences());
    engine().run_counted(
        {.folder = costs_folder(),
         .table = handle.costs,
         .trip_count = launch.trip_count,
         .processors = gpu::choose_processors(launch, dispatch.kernel->environment,
                                              dispatch.kernel->function.occupancy, limits()),
         .most_teams = widest.teams[0],
         .resources = handle.resources},
        simulated, outcome);
  } else if (handle.checks == nullptr) {
    engine().run(simulated, outcome);
  } else {
    DeviceChecker::get().run({.device = number(),
                              .construct = launch.construct,
                              .image = handle.checks,
                              .mode = dispatch.kernel->environment.mode},
                             simulated, outcome);
  }
  if (outcome.failure == Failure::kNone) return launcher.conclude({});
  has_failed_ = true;
  return launcher.conclude(base::Status::error(outcome.message.data()));
}

}  // namespace gantry::sim
