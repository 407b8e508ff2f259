// The checker as the runtime and the simulated device see it.
#include "backends/sim/checker.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <unordered_map>

#include "abi/images.h"
#include "base/diagnostics.h"
#include "checker/findings/log.h"
#include "checker/shadow/data_checks.h"
#include "checker/shadow/deadlock.h"
#include "checker/shadow/host_watch.h"
#include "checker/shadow/team_watch.h"

namespace gantry::check {
namespace {

namespace data = events::data;
using data::Construct;
using data::ConstructId;

using backend::Copy;
using backend::DeviceAddress;
using Kind = Block::Kind;

struct Item {
  uintptr_t begin;
  uintptr_t end;
  uint64_t type;
  const char* name;
};

/// A construct that is under way.
struct ConstructState {
  events::data::Construct::Kind kind{};
  Origin origin;
  Position position;
  data::TaskId deferred_by = nullptr;
  std::vector<Item> items;  ///< Its own, that have storage.
  std::vector<std::string> implicit_copies;
};

class Launch final : public sim::Observer {
 public:
  explicit Launch(LaunchState& state) : state_(state) {}

  sim::TeamObserver& watch(const sim::TeamRegisters& registers) override {
    const std::scoped_lock guard(tables_lock());
    return watches_.emplace_back(state_, registers);
  }

  void conclude(HostWatch& host) {
    const std::scoped_lock guard(tables_lock());
    for (TeamWatch& watch : watches_) watch.hand_in_reads();
    for (TeamWatch& watch : watches_) watch.hand_in_writes(host);
    watches_.clear();
  }

 private:
  LaunchState& state_;
  std::deque<TeamWatch> watches_;
};

class Checker final : public sim::DeviceChecker {
 public:
  void on(const data::Program& event) override;
  void on(const data::Fallback& event) override;
  void on(const data::Variable& event) override;
  void on(const data::Construct& event) override;
  void on(const data::ConstructEnd& event) override;
  void on(const data::Mapping& event) override;
  void on(const data::Unmapping& event) override;
  void on(const data::Copies& event) override;
  void on(const data::Fill& event) override;
  void on(const data::Allocation& event) override;
  void on(const data::Free& event) override;
  void on(const data::Dependences& event) override;
  void on(const data::Wait& event) override;
  void on(const data::Accessible& event) override;
  void on(const data::Exposure& event) override;
  void on(const data::Detachment& event) override { note_detachment(event); }

  DeviceAddress allocate(int device, size_t bytes, size_t alignment,
                         backend::MemoryKind kind) override;
  void free(DeviceAddress address) override;
  void note_image(int device, const Image& image) override;
  void run(const Context& context, const sim::Launch& launch, sim::Outcome& outcome) override;

  void note_host_free(uintptr_t begin, size_t bytes);
  void note_exit();
  void note_end();
  HostWatch& host() { return host_; }

 private:
  void start();
  void end_block(DeviceAddress address, const Origin& origin);
  Stretch stretch_at(DeviceAddress address, size_t bytes, const Origin& origin);
  void note_row(const Copy& row, const ConstructState& construct,
                base::FunctionRef<void(const Stretch&, uint32_t)> check);
  std::shared_ptr<LaunchRecord> make_record(const ConstructState& construct, const Image* image,
                                            uint64_t teams);
  void find_heap(const sim::Image& image);
  void check_host_arrays(const ConstructState& construct, const KernelFacts& facts, int device);

  Memory memory_;
  HostWatch host_{memory_};
  TaskOrder task_order_;
  std::unordered_map<ConstructId, ConstructState> constructs_;
  uint64_t next_team_ = 1;
  std::atomic<pid_t> process_ = 0;  ///< That first used a device.
  bool shares_host_memory_ = false;
};

Checker& checker() {
  [[clang::no_destroy]] static Checker only;
  return only;
}

// A preloaded library's destructors come after the program's.
[[gnu::destructor]] void at_exit() { checker().note_exit(); }

void Checker::on(const data::Program& event) {
  const auto& [file, binary, running_task] = event;
  const bool has_kernels =
      std::ranges::count(binary.symbols, abi::Symbol::Kind::kKernel, &abi::Symbol::kind) > 0;
  const auto is_ir = [](std::span<const std::byte> image) {
    const abi::ImageKind kind = abi::describe_image(image);
    return kind.is_ir && kind.vendor != abi::GpuVendor::kNone;
  };
  if (has_kernels && std::ranges::none_of(binary.images, is_ir))
    refuse(base::format("'%s' has no device code in the form of GPU IR", file), Remedy::kRebuild);
  append_to_log(program_record());
  const std::scoped_lock guard(tables_lock());
  shares_host_memory_ |= (binary.requirements & abi::kRequiresUnifiedSharedMemory) != 0;
  if (shares_host_memory_) host_.share_host_memory();
  host_.learn_tasks(running_task);
  watch_for_deadlock();
  watch_host_memory([](uintptr_t begin, size_t bytes) { checker().note_host_free(begin, bytes); });
}

void Checker::on(const data::Fallback& event) { refuse(event.reason, Remedy::kUnknown); }

void Checker::start() {
  if (process_ != 0) return;
  process_ = getpid();
  append_to_log(start_record());
}

void Checker::note_exit() {
  const std::scoped_lock guard(tables_lock());
  if (process_ == getpid() && is_enabled(Check::kLeak)) report_leaks(memory_);
  note_end();
}

void Checker::note_end() {
  if (pid_t own = getpid(); process_.compare_exchange_strong(own, -1)) append_to_log(end_record());
}

void Checker::note_image(int device, const Image& image) {
  const std::scoped_lock guard(tables_lock());
  note_source_files(image);
  for (const Object& object : std::span(image.globals, image.global_count))
    memory_.add(device, object);
}

// The device's first value stands for the host's, which the program may have changed by now. That
// does not hold for addresses, or for what a constructor has written.
void Checker::on(const data::Variable& event) {
  const auto& [symbol, address] = event;
  if (symbol.kind != abi::Symbol::Kind::kVariable) return;
  const std::scoped_lock guard(tables_lock());
  const std::shared_ptr<Block> block = memory_.find(address);
  if (!block || block->kind != Kind::kVariable || block->begin != address ||
      block->bytes != symbol.size)
    return;
  block->host_address = reinterpret_cast<uintptr_t>(symbol.address);
  block->watch_host();
  if (block->host == nullptr) return;
  const bool is_comparable = !block->holds_addresses && block->writer == nullptr;
  std::memcpy(block->snapshot, is_comparable ? block->data() : block->host.load(), block->bytes);
}

void Checker::on(const data::Construct& construct) {
  ConstructState state{.kind = construct.kind,
                       .origin = {.line = abi::source_line(construct.where)}};
  const abi::MapArrays& arrays = construct.arrays;
  for (uint32_t i = 0; i < arrays.count; ++i) {
    const auto begin = reinterpret_cast<uintptr_t>(arrays.begins[i]);
    constexpr uint64_t kImplicitCopy = abi::kMapLiteral | abi::kMapImplicit;
    if ((arrays.types[i] & kImplicitCopy) == kImplicitCopy && arrays.names != nullptr)
      state.implicit_copies.push_back(abi::mapped_expression(arrays.names[i]));
    if ((arrays.types[i] & (abi::kMapLiteral | abi::kMapAttach | abi::kMapNonContiguous)) != 0)
      continue;
    state.items.push_back({.begin = begin,
                           .end = begin + arrays.sizes[i],
                           .type = static_cast<uint64_t>(arrays.types[i]),
                           .name = arrays.names != nullptr ? arrays.names[i] : nullptr});
  }
  const std::scoped_lock guard(tables_lock());
  start();
  shares_host_memory_ |= construct.shares_host_memory;
  state.position = task_order_.place(construct);
  state.deferred_by = construct.deferred_by;
  constructs_[construct.id] = std::move(state);
}

void Checker::on(const data::ConstructEnd& event) {
  const auto& [id] = event;
  const std::scoped_lock guard(tables_lock());
  constructs_.erase(id);
}

DeviceAddress Checker::allocate(int device, size_t bytes, size_t alignment,
                                backend::MemoryKind kind) {
  const std::scoped_lock guard(tables_lock());
  Block* block = memory_.allocate(bytes, alignment);
  if (block == nullptr) return 0;
  block->device = device;
  block->is_host_memory = kind != backend::MemoryKind::kDevice;
  return block->begin;
}

void Checker::free(DeviceAddress address) {
  const std::scoped_lock guard(tables_lock());
  Block& block = *memory_.find(address);
  host_.forget(block);
  memory_.free(block);
}

void Checker::on(const data::Mapping& mapping) {
  const ConstructId id = mapping.construct;
  const std::scoped_lock guard(tables_lock());
  const ConstructState& construct = constructs_[id];
  Block& block = *memory_.find(mapping.device);
  block.track(mapping.is_private ? Kind::kPrivate : Kind::kMapping, mapping.device, mapping.bytes);
  block.name = abi::mapped_expression(mapping.name);
  block.made_at = construct.origin;
  if (mapping.is_private) return;
  for (const Item& item : construct.items) {
    if (item.begin >= mapping.host + mapping.bytes || item.end <= mapping.host) continue;
    block.map_type |= item.type;
    if (block.name.empty()) block.name = abi::mapped_expression(item.name);
  }
  block.host_address = mapping.host;
  block.host_base = mapping.base;
  memory_.add_mapping(block);

  std::optional<HostObject> object = find_host_object(mapping.host);
  if (!object && mapping.base - mapping.host < mapping.bytes)
    object = find_host_object(mapping.base);
  if (object ? check_section(block, *object) : is_readable(mapping.host, mapping.bytes))
    block.watch_host();
}

void Checker::end_block(DeviceAddress address, const Origin& origin) {
  Block& block = *memory_.find(address);
  block.ended_at = origin;
  if (block.kind == Kind::kMapping || (block.kind == Kind::kAllocation && !shares_host_memory_))
    check_for_lost_result(block, origin);
}

void Checker::on(const data::Unmapping& event) {
  const auto& [id, address] = event;
  const std::scoped_lock guard(tables_lock());
  end_block(address, constructs_[id].origin);
}

void Checker::on(const data::Allocation& event) {
  const auto& [address, bytes, caller] = event;
  const std::scoped_lock guard(tables_lock());
  start();
  Block& block = *memory_.find(address);
  block.track(block.is_host_memory ? Kind::kPinned : Kind::kAllocation, address, bytes);
  block.made_at = {.returns = {caller}};
  if (block.is_host_memory) std::memset(block.states, kWritten, bytes);
  host_.note_exposure(block);
}

void Checker::on(const data::Free& event) {
  const auto& [address, caller] = event;
  const std::scoped_lock guard(tables_lock());
  end_block(address, {.returns = {caller}});
}

void Checker::note_host_free(uintptr_t begin, size_t bytes) {
  const std::scoped_lock guard(tables_lock());
  memory_.take_mappings(begin, bytes, [&](Block& block) {
    host_.forget(block);
    block.host = nullptr;
    report_host_free(block, Origin::of_this_call());
  });
}

Stretch Checker::stretch_at(DeviceAddress address, size_t bytes, const Origin& origin) {
  const std::shared_ptr<Block> block = memory_.find(address);
  const std::string access = "a copy of " + amount(bytes);
  if (block == nullptr) {
    if (shares_host_memory_) return {};
    report({.check = Check::kUnmapped,
            .message = access + " is given an address on a device that is not device memory",
            .place = place_of(origin),
            .fix = "check the order of the pointers and of the device numbers"});
    return {};
  }
  if (block->is_gone || !block->holds(address, bytes)) {
    report(invalid_access(*block, address, access, place_of(origin)));
    return {};
  }
  return {.block = block->kind != Kind::kUnchecked ? block.get() : nullptr,
          .address = address,
          .bytes = bytes};
}

/// `check` gets each end that is on a device, and its Site::Flag.
void Checker::note_row(const Copy& row, const ConstructState& construct,
                       base::FunctionRef<void(const Stretch&, uint32_t)> check) {
  const Origin& origin = construct.origin;
  using Direction = Copy::Direction;
  const Stretch from =
      row.direction != Direction::kToDevice ? stretch_at(row.source, row.bytes, origin) : Stretch{};
  const Stretch to = row.direction != Direction::kToHost
                         ? stretch_at(row.destination, row.bytes, origin)
                         : Stretch{};
  if (from.block != nullptr) check(from, Site::kReads);
  if (to.block != nullptr) check(to, Site::kWrites);
  const bool is_to_host = row.direction == Direction::kToHost;
  const Stretch& on_device = is_to_host ? from : to;
  const uintptr_t host = is_to_host ? row.destination : row.source;
  // The runtime's own copies, such as a pointer's new value, come from elsewhere.
  if (on_device.block != nullptr &&
      on_device.block->host_address + (on_device.address - on_device.block->begin) == host)
    host_.note_transfer({host, row.bytes, is_to_host, *on_device.block, origin},
                        construct.deferred_by, construct.position);
  if (row.direction == Direction::kToHost) return copy_to_host(from, row.destination, origin);
  if (row.direction == Direction::kToDevice) return copy_to_device(to, row.source);
  copy_on_device(to, from);
}

// Only an update or an exit is sure to copy. Whether a region does depends on what else is running.
void Checker::on(const data::Copies& event) {
  const auto& [id, copies] = event;
  if (copies.empty()) return;
  const ConstructState routine{.origin = id == nullptr ? Origin::of_this_call() : Origin{}};
  const std::scoped_lock guard(tables_lock());
  const ConstructState& construct = id != nullptr ? constructs_[id] : routine;
  Releases none;
  std::shared_ptr<LaunchRecord> record;
  std::optional<RaceDetector> races;
  if (construct.position.family != nullptr && is_enabled(Check::kRace) &&
      (construct.kind == Construct::Kind::kUpdate ||
       construct.kind == Construct::Kind::kExitData)) {
    record = make_record(construct, nullptr, 1);
    races.emplace(record, none, 1, 1).begin_team(0);
  }
  const auto check_race = [&](const Stretch& stretch, uint32_t flags) {
    if (races) check_copy_for_race(stretch, flags, *races, *record);
  };
  for (const Copy& copy : copies) {
    for (size_t row = 0; row < copy.rows && copy.bytes > 0; ++row) {
      note_row({.destination = copy.destination + row * copy.destination_pitch,
                .source = copy.source + row * copy.source_pitch,
                .bytes = copy.bytes,
                .direction = copy.direction},
               construct, check_race);
    }
  }
}

void Checker::on(const data::Fill& event) {
  const auto& [address, bytes] = event;
  const Origin origin = Origin::of_this_call();
  const std::scoped_lock guard(tables_lock());
  copy_on_device(stretch_at(address, bytes, origin), {});
}

void Checker::on(const data::Dependences& event) {
  const auto& [parent, child, dependences] = event;
  const std::scoped_lock guard(tables_lock());
  task_order_.note_dependences(parent, child, dependences);
  if (child == nullptr) host_.drop_awaited();
}

void Checker::on(const data::Wait& event) {
  const auto& [parent] = event;
  const std::scoped_lock guard(tables_lock());
  task_order_.note_wait(parent);
  host_.drop_awaited();
}

void Checker::on(const data::Exposure& event) {
  const std::scoped_lock guard(tables_lock());
  if (const std::shared_ptr<Block> block = memory_.find(event.address)) host_.note_exposure(*block);
}

void Checker::on(const data::Accessible& event) {
  const auto& [host, bytes] = event;
  find_host_object(host);  // From now on its release is noted.
  const std::scoped_lock guard(tables_lock());
  memory_.allow(host, bytes);
}

std::shared_ptr<LaunchRecord> Checker::make_record(const ConstructState& construct,
                                                   const Image* image, uint64_t teams) {
  teams = std::min(teams, Stamp::kTeams / 2);
  if (next_team_ + teams >= Stamp::kTeams) {
    next_team_ = 1;
    task_order_.note_wait(nullptr);
    host_.drop_awaited();
    for (const auto& [low, block] : memory_.blocks()) block->cells.pages.clear();
  }
  auto record = std::make_shared<LaunchRecord>();
  record->first_team = next_team_;
  record->end_team = next_team_ += teams;
  record->image = image;
  record->origin = construct.origin;
  Family* family = construct.position.family.get();
  if (family == nullptr || !family->is_open) return record;
  record->position = construct.position;
  family->launches.push_back(record);
  if (family->launches.size() > Ancestry::kWindow) family->launches.pop_front();
  return record;
}

void Checker::find_heap(const sim::Image& image) {
  const sim::Variable* variable = image.find_variable(abi::device::kStateName);
  if (variable == nullptr) return;
  const auto& state = *static_cast<const abi::device::State*>(variable->address);
  const std::shared_ptr<Block> heap = memory_.find(reinterpret_cast<uintptr_t>(state.heap));
  if (heap == nullptr || heap->kind == Kind::kHeap) return;
  heap->track(Kind::kHeap, heap->begin, heap->bytes);
  std::memset(heap->states, kUnchecked, kGapBytes);  // The runtime's counters.
}

// Only a kernel's debug information tells how large an array on the host's stack is.
void Checker::check_host_arrays(const ConstructState& construct, const KernelFacts& facts,
                                int device) {
  for (const Object& array : std::span(facts.objects, facts.object_count)) {
    if (array.kind != Object::Kind::kHostArray) continue;
    for (const Item& item : construct.items) {
      const std::string name = abi::mapped_expression(item.name);
      if (name.substr(0, name.find('[')) != array.name) continue;
      Block* block = memory_.find_live(device, item.begin);
      if (block == nullptr || block->host == nullptr ||
          !block->name.starts_with(array.name + std::string("[")))
        continue;
      if (!check_section(*block,
                         {.begin = block->host_base, .bytes = array.bytes, .name = array.name}))
        block->host = nullptr;
    }
  }
}

void Checker::run(const Context& context, const sim::Launch& launch, sim::Outcome& outcome) {
  const KernelFacts& facts = context.image->kernels[launch.kernel - launch.image->kernels];
  if (context.construct != nullptr && facts.has_lines == 0)
    refuse(base::format("kernel %s has no debug information", launch.kernel->name),
           Remedy::kRebuild);
  LaunchState state{.context = context, .launch = launch, .facts = facts, .memory = memory_};
  {
    const std::scoped_lock guard(tables_lock());
    const ConstructState& construct = constructs_[context.construct];
    state.record = make_record(
        construct, context.image,
        std::max<uint64_t>(uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2], 1));
    if (context.mode == abi::KernelMode::kGeneric)
      state.record->main_thread = (launch.block[0] - 1) & -launch.image->warp_size;
    state.shares_host_memory = shares_host_memory_;
    state.implicit_copies = construct.implicit_copies;
    find_heap(*launch.image);
    check_host_arrays(construct, facts, context.device);
  }
  if (context.construct != nullptr) append_to_log(launch_record());
  Launch observer(state);
  sim::Launch observed = launch;
  observed.observer = &observer;
  gantry_sim_run(observed, outcome);
  observer.conclude(host_);
}

}  // namespace
}  // namespace gantry::check

gantry::events::data::Listener& gantry::events::data::gantry_data_listener() {
  return check::checker();
}

gantry::check::HostHook __gantry_host_hook() {
  return [](const void* address, size_t bytes, gantry::check::HostAction action) {
    gantry::check::checker().host().act(reinterpret_cast<uintptr_t>(address), bytes, action,
                                        __builtin_return_address(0));
  };
}

// A program may end well without its destructors. The runtime and the checker fail this way.
extern "C" [[gnu::visibility("default")]] void _exit(int status) {
  if (status == 0) gantry::check::checker().note_end();
  syscall(SYS_exit_group, status);
  __builtin_unreachable();
}
