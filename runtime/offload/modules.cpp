#include "offload/modules.h"

#include <algorithm>
#include <array>
#include <utility>

#include "backends/batch.h"
#include "base/diagnostics.h"
#include "base/settings.h"
#include "events/data_events.h"
#include "offload/activity.h"
#include "offload/pinned_memory.h"

namespace gantry::offload {
namespace {

using Kind = abi::Symbol::Kind;

// Loading may need the dynamic loader's lock, and a thread that holds that lock may be waiting here
// to offload from a constructor. So after this long a waiter loads a copy of its own, and whichever
// copy comes second is dropped.
constexpr base::Nanoseconds kPatienceWithLoader = 2 * base::kSecond;

/// Spares a launch the lock. Any change to the registry empties it.
struct RecentKernel {
  const void* region;
  const Modules* modules;
  uint64_t generation;
  KernelRecord record;
};
constinit thread_local std::array<RecentKernel, 4> recent_kernels{};

uintptr_t address_of(const abi::Symbol& symbol) {
  return reinterpret_cast<uintptr_t>(symbol.address);
}

bool is_launched(Kind kind) {
  return kind == Kind::kKernel || kind == Kind::kConstructor || kind == Kind::kDestructor;
}

bool is_indirect(Kind kind) {
  return kind == Kind::kIndirectFunction || kind == Kind::kVirtualTable;
}

bool should_share_host_memory(backend::Device& device) {
  const base::ZeroCopy setting = base::settings().zero_copy;
  return device.reaches_host_memory() &&
         (registry::requires_shared_memory() || setting == base::ZeroCopy::kWhereverPossible ||
          (setting == base::ZeroCopy::kOnApus && device.prefers_zero_copy()));
}

/// A function counts as one byte, so that pointers to it are translated like any.
size_t bytes_of(const abi::Symbol& symbol) {
  return symbol.kind == Kind::kIndirectFunction ? 1 : symbol.size;
}

}  // namespace

void Modules::load_new_programs_slowly(int device_count) {
  base::wait_until(
      loading_ended_, [&] { return !is_loading_.exchange(true); },
      base::now() + kPatienceWithLoader);
  const uint64_t generation = registry::generation();
  data_.shares_host_memory = should_share_host_memory(device_);
  if (data_.shares_host_memory) device_.share_host_memory();
  for (const std::shared_ptr<Program>& program : registry::programs()) {
    if (has(*program)) continue;
    const base::LibraryPin pin(program->object);
    if (!program->is_registered) continue;
    Loaded loaded = load(program, device_count);
    report_start(loaded);
    const Installed installed = install(loaded);
    if (events::are_devices_heard() && installed.id != 0) report_load(*program, installed);
  }
  pinned_memory::register_with(*owner_.backend, device_);
  loaded_generation_ = generation;
  is_loading_ = false;
  loading_ended_.ring();
}

bool Modules::has(const Program& program) {
  const std::scoped_lock guard(lock_);
  return std::ranges::any_of(
      loaded_, [&](const Loaded& loaded) { return loaded.program.get() == &program; });
}

Modules::Loaded Modules::load(const std::shared_ptr<Program>& program, int device_count) {
  Loaded loaded;
  loaded.program = program;
  const ImageChoice choice = choose_image(*program, owner_, index_);
  loaded.failure = choice.why_not;
  if (choice.image.empty()) return loaded;

  static constinit std::atomic<uint64_t> loads = 0;
  loaded.id = ++loads;
  loaded.image = choice.image;
  registry::note_loading(*program);
  base::Status status = device_.load(choice.image, loaded.module);
  if (status.ok()) status = resolve(loaded);
  if (status.ok()) status = start(loaded, device_count);
  if (!status.ok()) {
    loaded.objects.reset();
    loaded.module.reset();
    loaded.addresses.clear();
    loaded.failure = base::format("the device code in '%s' cannot be loaded: %s",
                                  program->object.name().c_str(), status.reason());
  }
  return loaded;
}

void Modules::report_start(const Loaded& first) {
  if (!events::are_devices_heard() || has_reported_start_.exchange(true)) return;
  events::raise_for_device(
      events::DeviceStarted{.device = number_,
                            .backend = owner_.name,
                            .description = device_.identity().description,
                            .processors = first.module != nullptr ? device_.processor_count() : 0});
}

void Modules::report_load(const Program& program, const Installed& installed) const {
  const std::string file = program.object.name();
  events::raise_for_device(
      events::Moment::kBegin,
      events::Module{
          .device = number_, .id = installed.id, .image = installed.image, .file = file});
  for (size_t i = 0; i < installed.addresses.size(); ++i) {
    const abi::Symbol& symbol = program.binary.symbols[i];
    if (symbol.kind != Kind::kVariable || installed.addresses[i] == 0) continue;
    perform_routine(
        {.kind = events::Operation::Kind::kAssociate,
         .device = number_,
         .from = {.address = symbol.address},
         .to = {.address = reinterpret_cast<void*>(installed.addresses[i]), .device = number_},
         .bytes = symbol.size,
         .variable = symbol.name},
        {}, [](events::Operation& /*done*/) {});
  }
}

base::Status Modules::resolve(Loaded& loaded) {
  using Direction = backend::Copy::Direction;
  for (const abi::Symbol& symbol : loaded.program->binary.symbols) {
    uintptr_t& address = loaded.addresses.emplace_back(
        is_launched(symbol.kind)
            ? reinterpret_cast<uintptr_t>(loaded.module->find_kernel(symbol.name))
            : loaded.module->find_variable(symbol.name));
    if (address == 0 && symbol.kind == Kind::kVirtualTable) continue;
    if (address == 0) return base::Status::error(base::format("it lacks '%s'", symbol.name));
    base::Status status;
    if (is_indirect(symbol.kind)) {
      status = copy_pointer(reinterpret_cast<uintptr_t>(&address), address, Direction::kToHost);
    } else if (symbol.kind == Kind::kReference && data_.shares_host_memory) {
      status = copy_pointer(address, address_of(symbol), Direction::kToDevice);
    }
    if (!status.ok()) return status;
  }
  return {};
}

base::Status Modules::start(Loaded& loaded, int device_count) {
  const std::vector<abi::Symbol>& symbols = loaded.program->binary.symbols;
  std::vector<backend::IndirectFunction> functions;
  for (size_t i = 0; i < symbols.size(); ++i) {
    if (!is_indirect(symbols[i].kind) || loaded.addresses[i] == 0) continue;
    // An object may point to any word of its virtual table.
    for (size_t offset = 0; offset < bytes_of(symbols[i]); offset += sizeof(void*)) {
      functions.push_back(
          {.on_host = address_of(symbols[i]) + offset, .on_device = loaded.addresses[i] + offset});
    }
  }
  base::Status status =
      loaded.module->start({.device_count = device_count, .indirect_functions = functions});

  loaded.objects = std::make_unique<StaticObjects>(device_, number_);
  for (size_t i = 0; i < symbols.size() && status.ok(); ++i) {
    const Kind kind = symbols[i].kind;
    if (kind != Kind::kConstructor && kind != Kind::kDestructor) continue;
    const auto kernel = reinterpret_cast<backend::Kernel>(std::exchange(loaded.addresses[i], 0));
    if (kind == Kind::kConstructor) status = loaded.objects->construct(kernel);
    if (kind == Kind::kDestructor) loaded.objects->add_destructor(kernel);
  }
  return status;
}

base::Status Modules::copy_pointer(uintptr_t destination, uintptr_t source,
                                   backend::Copy::Direction direction) {
  return backend::run_copy(device_, {.destination = destination,
                                     .source = source,
                                     .bytes = sizeof(void*),
                                     .direction = direction});
}

// Gantry's compilers reach a variable that several images may define through a pointer.
void Modules::share_first_copy(Loaded& loaded, const abi::Symbol& variable) {
  const auto first =
      data_.table.find({.begin = address_of(variable), .end = address_of(variable) + 1});
  const uintptr_t pointer =
      loaded.module->find_variable((abi::kPointerPrefix + std::string(variable.name)).c_str());
  if (!first || pointer == 0) return;
  const base::Status status = copy_pointer(pointer, reinterpret_cast<uintptr_t>(&first->device),
                                           backend::Copy::Direction::kToDevice);
  if (!status.ok())
    base::fail("device %d cannot share '%s' among libraries: %s", number_, variable.name,
               status.reason());
}

Modules::Installed Modules::install(Loaded& loaded) {
  const std::scoped_lock guard(lock_);
  if (std::ranges::count(loaded_, loaded.program, &Loaded::program) > 0) return {};
  const abi::Binary& binary = loaded.program->binary;
  for (size_t i = 0; i < loaded.addresses.size(); ++i) {
    const abi::Symbol& symbol = binary.symbols[i];
    uintptr_t& address = loaded.addresses[i];
    if (address == 0) continue;
    // An inline variable or a template's kernel may be in several programs; the first one stands.
    const bool is_first =
        symbol.kind == Kind::kKernel
            ? kernels_
                  .try_emplace(symbol.address, reinterpret_cast<backend::Kernel>(address),
                               symbol.name, binary.environment)
                  .second
            : data_.table.add_permanent(
                  {.begin = address_of(symbol), .end = address_of(symbol) + bytes_of(symbol)},
                  address, Mapping::Kind::kDeclared, symbol.name);
    if (!is_first && symbol.kind == Kind::kVariable) share_first_copy(loaded, symbol);
    if (!is_first) address = 0;
    if (is_first) events::data::raise(events::data::Variable{symbol, address});
  }
  outcome_ = std::max(outcome_.load(),
                      loaded.module != nullptr ? Outcome::kSomeCode : Outcome::kOnlyFailures);
  const Loaded& kept = loaded_.emplace_back(std::move(loaded));
  return kept.module != nullptr ? Installed(kept) : Installed{};
}

void Modules::unload(const Program& program) {
  Loaded gone;  // Outlives the lock.
  std::unique_lock guard(lock_);
  const auto found = std::ranges::find_if(
      loaded_, [&](const Loaded& loaded) { return loaded.program.get() == &program; });
  if (found == loaded_.end()) return;
  gone = std::move(*found);
  loaded_.erase(found);
  for (size_t i = 0; i < gone.addresses.size(); ++i) {
    const abi::Symbol& symbol = program.binary.symbols[i];
    if (gone.addresses[i] == 0) continue;
    if (symbol.kind == Kind::kKernel) {
      kernels_.erase(symbol.address);
    } else {
      data_.table.remove_permanent(address_of(symbol), Mapping::Kind::kDeclared);
    }
  }
  // Data that the library mapped may stay, but the texts that describe it go.
  data_.table.for_each([&](Mapping& mapping) {
    if (program.object.contains(mapping.where)) mapping.where = nullptr;
    if (program.object.contains(mapping.name)) mapping.name = nullptr;
  });
  guard.unlock();
  if (gone.module == nullptr) return;
  events::raise_for_device(events::Moment::kEnd, events::Module{.device = number_, .id = gone.id});
}

KernelRecord Modules::find_kernel(const void* region) {
  RecentKernel& recent =
      recent_kernels[reinterpret_cast<uintptr_t>(region) % recent_kernels.size()];
  const uint64_t generation = loaded_generation_.load();
  if (recent.region == region && recent.modules == this && recent.generation == generation) {
    return recent.record;
  }
  const std::scoped_lock guard(lock_);
  const auto found = kernels_.find(region);
  if (found == kernels_.end()) return {};
  recent = {.region = region, .modules = this, .generation = generation, .record = found->second};
  return recent.record;
}

std::string Modules::why_no_kernel(const void* region) {
  const std::scoped_lock guard(lock_);
  for (const Loaded& loaded : loaded_) {
    const auto& symbols = loaded.program->binary.symbols;
    // A table that could not be read may have listed any region.
    const bool is_owner = region == nullptr || loaded.program->binary.problem != nullptr ||
                          std::ranges::count(symbols, region, &abi::Symbol::address) > 0;
    if (is_owner && !loaded.failure.empty()) return loaded.failure;
  }
  return "no device code is registered for this region; link with the same offload flags as were "
         "used to compile";
}

}  // namespace gantry::offload
