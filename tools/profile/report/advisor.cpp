#include "report/advisor.h"
#include "model/estimate.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

namespace gantry::profile {
namespace {

/// Scalars and attached pointers move with many a well-written construct.
constexpr uint64_t kScalarBytes = 64;

/// Advice on scalars and on teams must save this share of all the time that devices worked.
constexpr double kWorthMentioning = 0.01;

constexpr uint64_t kFewestShortLaunches = 20;

/// The entries in each of a history's two halves, and in a device's list of unread transfers.
constexpr size_t kCapacity = size_t{1} << 16;

uint64_t mix(std::initializer_list<uint64_t> words) {
  uint64_t hash = 0;
  for (const uint64_t word : words) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash;
}

/// A table that keeps only the entries which were used last.
template <class Value>
class History {
 public:
  /// Stores `value` and returns what it replaces.
  std::optional<Value> exchange(uint64_t key, Value value) {
    if (recent_.size() == kCapacity) {
      has_forgotten_ |= !older_.empty();
      std::swap(older_, recent_);
      recent_.clear();
    }
    const auto [entry, is_new] = recent_.try_emplace(key, value);
    if (!is_new) return std::exchange(entry->second, value);
    auto old = older_.extract(key);
    return old.empty() ? std::nullopt : std::optional(old.mapped());
  }

  bool has_forgotten() const { return has_forgotten_; }

 private:
  std::unordered_map<uint64_t, Value> recent_;
  std::unordered_map<uint64_t, Value> older_;
  bool has_forgotten_ = false;
};

/// What an operation cost, while it is not yet known whether it was wasted.
struct Cost {
  SiteId site;
  uint64_t bytes;
  Nanoseconds time;
  bool is_mapping = false;
};

struct Allocation {
  Cost cost;
  uint64_t uses_before;  ///< DeviceState::uses when it was made.
  bool is_repeat;
  bool is_used;
  bool has_moved = false;  ///< Some transfer has begun at its first byte.
};

struct DeviceState {
  uint64_t uses = 0;  ///< Kernels so far, and copies to other devices.
  Nanoseconds busy_until = 0;
  Nanoseconds quickest_launch = base::kNever;
  std::unordered_map<uint64_t, Allocation> allocations;  ///< By device address.
  std::map<uint64_t, Cost> unread;  ///< Transfers since the last kernel, by device address.
};

/// The last transfer between a range of host memory and a device.
struct LastTransfer {
  Kind direction;
  uint64_t hash;
};

/// Calls `visit` for the unread transfers that overlap a range, and removes them.
template <class Visit>
void take_unread(DeviceState& device, uint64_t address, uint64_t bytes, const Visit& visit) {
  auto next = device.unread.lower_bound(address);
  if (next != device.unread.begin()) {
    const auto before = std::prev(next);
    if (before->second.bytes > address - before->first) next = before;
  }
  while (next != device.unread.end() && (next->first < address || next->first - address < bytes)) {
    const bool is_inside =
        next->first >= address && next->second.bytes <= bytes - (next->first - address);
    visit(next->second, is_inside);
    next = device.unread.erase(next);
  }
}

/// The operation that is wasted.
Kind kind_of(Waste waste) {
  if (waste == Waste::kFetchedAgain || waste == Waste::kFetchedUnchanged) return Kind::kFromDevice;
  if (waste == Waste::kRepeatedAllocation || waste == Waste::kUnusedAllocation)
    return Kind::kAllocate;
  return waste >= Waste::kShortLaunches ? Kind::kKernel : Kind::kToDevice;
}

}  // namespace

class Advisor::State {
 public:
  explicit State(const Recording& recording) : recording_(recording) {}

  void add(const Entry& entry);
  Findings finish();

 private:
  void use_device(DeviceState& device, Nanoseconds until);
  void launch(const Entry& entry);
  void allocate(const DataOperation& operation, Nanoseconds time);
  void free(const DataOperation& operation, Nanoseconds time);
  void judge_allocation(const DeviceState& device, const Allocation& allocation);
  std::optional<Waste> judge_contents(const DataOperation& transfer);
  void transfer(const DataOperation& transfer, Nanoseconds time);
  Changes& changes_of(SiteId site);
  Advice& blame(Waste waste, const Cost& cost);
  void price_short_launches();
  bool is_worth_giving(const Advice& advice) const;

  const Recording& recording_;
  std::map<int, DeviceState> devices_;
  History<LastTransfer> last_transfers_;
  History<bool> contents_seen_;
  History<bool> allocations_seen_;
  std::map<std::pair<SiteId, int>, uint64_t> short_launches_;
  std::map<std::pair<Waste, SiteId>, Advice> advice_;
  std::map<std::pair<SiteId, Kind>, uint64_t> occasions_;
  std::map<std::string_view, Changes> changes_;
  Nanoseconds device_time_ = 0;
  bool has_forgotten_ = false;
};

Advice& Advisor::State::blame(Waste waste, const Cost& cost) {
  const Advice none{.waste = waste, .site = cost.site};
  Advice& advice = advice_.try_emplace({waste, cost.site}, none).first->second;
  ++advice.count;
  advice.bytes += cost.bytes;
  advice.saving += cost.time;
  advice.is_mapping |= cost.is_mapping;
  return advice;
}

// Which memory a kernel touches is not known, so it counts as using all of its device's.
void Advisor::State::use_device(DeviceState& device, Nanoseconds until) {
  ++device.uses;
  device.busy_until = std::max(device.busy_until, until);
  device.unread.clear();
}

void Advisor::State::launch(const Entry& entry) {
  const auto& kernel = entry.as<Operation>();
  DeviceState& device = devices_[kernel.device];
  const Nanoseconds time = entry.cost();
  constexpr auto kModelledLaunch = static_cast<Nanoseconds>(kLaunchSeconds * base::kSecond);
  device.quickest_launch = std::min(
      device.quickest_launch, entry.modelled_time ? kModelledLaunch : kernel.end - kernel.begin);
  // The model's time includes the launch, which must then be most of it.
  if (time < (entry.modelled_time ? kModelledLaunch * 5 / 4 : kShortKernel)) {
    ++short_launches_[{kernel.site, kernel.device}];
    return;
  }
  const auto known = recording_.devices().find(kernel.device);
  if (known == recording_.devices().end() || kernel.teams == 0 || known->second.is_simulated())
    return;
  // On the CPU device one team can use every processor.
  const bool has_narrow_teams = !known->second.type.starts_with("cpu") ||
                                kernel.detail == static_cast<uint8_t>(TeamSize::kOneThread);
  if (!has_narrow_teams) return;
  const int processors = known->second.processors;
  if (std::cmp_greater_equal(kernel.teams, processors)) return;
  const Nanoseconds idle = time - time / processors * kernel.teams;
  Advice& advice = blame(Waste::kFewTeams, {.site = kernel.site, .bytes = 0, .time = idle});
  advice.teams = std::max(advice.teams, kernel.teams);
  advice.processors = processors;
}

void Advisor::State::allocate(const DataOperation& operation, Nanoseconds time) {
  if (operation.device_address == 0) return;
  DeviceState& device = devices_[operation.device];
  // Memory from omp_target_alloc belongs to no host data. It repeats if its call has freed one.
  const bool is_mapped = operation.host_address != 0;
  const uint64_t key = mix({is_mapped ? operation.host_address : operation.site, operation.bytes,
                            static_cast<uint64_t>(operation.device)});
  const std::optional<bool> was_freed = allocations_seen_.exchange(key, is_mapped);
  device.allocations[operation.device_address] = {.cost = {.site = operation.site,
                                                           .bytes = operation.bytes,
                                                           .time = time,
                                                           .is_mapping = is_mapped},
                                                  .uses_before = device.uses,
                                                  .is_repeat = was_freed.value_or(false),
                                                  .is_used = device.busy_until > operation.begin};
}

void Advisor::State::free(const DataOperation& operation, Nanoseconds time) {
  DeviceState& device = devices_[operation.device];
  auto entry = device.allocations.extract(operation.device_address);
  if (entry.empty()) return;
  Cost& cost = entry.mapped().cost;
  if (!cost.is_mapping) {
    allocations_seen_.exchange(
        mix({cost.site, cost.bytes, static_cast<uint64_t>(operation.device)}), true);
  }
  take_unread(device, operation.device_address, cost.bytes,
              [&](const Cost& sent, bool /*is_inside*/) { blame(Waste::kSentUnused, sent); });
  cost.time += time;
  judge_allocation(device, entry.mapped());
}

void Advisor::State::judge_allocation(const DeviceState& device, const Allocation& allocation) {
  if (!allocation.is_used && device.uses == allocation.uses_before) {
    blame(Waste::kUnusedAllocation, allocation.cost);
  } else if (allocation.is_repeat) {
    blame(Waste::kRepeatedAllocation, allocation.cost);
  }
}

/// Sites share a history if they name one array, whatever section of it.
Changes& Advisor::State::changes_of(SiteId site) {
  const std::string_view name = recording_.sites()[site].variable;
  return changes_[name.substr(0, name.find_first_of("[("))];
}

std::optional<Waste> Advisor::State::judge_contents(const DataOperation& transfer) {
  const bool is_sending = transfer.kind == Kind::kToDevice;
  Changes& changes = changes_of(transfer.site);
  bool& has_changed = is_sending ? changes.changes_on_host : changes.changes_on_device;
  if (transfer.detail != static_cast<uint8_t>(Contents::kHashed)) {
    has_changed = true;
    return std::nullopt;
  }
  const uint64_t range =
      mix({transfer.host_address, transfer.bytes, static_cast<uint64_t>(transfer.device)});
  const bool was_seen =
      transfer.bytes > kScalarBytes &&
      contents_seen_.exchange(mix({range, transfer.hash, is_sending ? 1U : 0U}), true).has_value();
  const std::optional<LastTransfer> last =
      last_transfers_.exchange(range, {.direction = transfer.kind, .hash = transfer.hash});
  has_changed |= last ? last->hash != transfer.hash : !is_sending;
  if (!last) return std::nullopt;

  if (last->hash != transfer.hash) {
    // Results that merely recur are no waste: the host cannot know them without fetching them.
    if (!was_seen || !is_sending) return std::nullopt;
    return last->direction == Kind::kFromDevice ? Waste::kResetFromHost : Waste::kSentAgain;
  }
  if (last->direction == transfer.kind)
    return is_sending ? Waste::kSentAgain : Waste::kFetchedAgain;
  if (!is_sending) return Waste::kFetchedUnchanged;
  return was_seen ? Waste::kSentAgain : Waste::kSentBackUnchanged;
}

void Advisor::State::transfer(const DataOperation& transfer, Nanoseconds time) {
  DeviceState& device = devices_[transfer.device];
  Cost cost{.site = transfer.site, .bytes = transfer.bytes, .time = time};
  if (const auto found = device.allocations.find(transfer.device_address);
      found != device.allocations.end()) {
    const Cost& made = found->second.cost;
    cost.is_mapping = !std::exchange(found->second.has_moved, true) && made.is_mapping &&
                      made.site == transfer.site;
  }
  const std::optional<Waste> waste = judge_contents(transfer);
  if (waste) blame(*waste, cost);

  const bool is_exact = transfer.detail == static_cast<uint8_t>(Contents::kHashed);
  const bool replaces = transfer.kind == Kind::kToDevice && is_exact;
  // If the bytes are the same, only one of the two transfers can go, and this one has the blame.
  if (replaces && waste) return;
  take_unread(device, transfer.device_address, transfer.bytes,
              [&](const Cost& sent, bool is_inside) {
                if (replaces && is_inside) blame(Waste::kOverwrittenUnused, sent);
              });
  if (!replaces || device.busy_until > transfer.begin) return;
  if (device.unread.size() == kCapacity) {
    has_forgotten_ = true;
    return;
  }
  device.unread[transfer.device_address] = cost;
}

void Advisor::State::add(const Entry& entry) {
  const Event& event = entry.event;
  if (event.kind == Kind::kKernel) use_device(devices_[event.device], event.end);
  if (event.kind < Kind::kKernel || entry.is_unfinished) return;
  device_time_ += entry.cost();
  ++occasions_[{event.site, event.kind}];
  if (event.kind == Kind::kKernel) return launch(entry);

  const auto& operation = entry.as<DataOperation>();
  if (event.kind == Kind::kAllocate) return allocate(operation, entry.cost());
  if (event.kind == Kind::kFree) return free(operation, entry.cost());
  if (event.kind == Kind::kBetweenDevices) use_device(devices_[operation.source_device], 0);
  transfer(operation, entry.cost());
}

// The quickest launch on a device is the best measure of what any launch costs there.
void Advisor::State::price_short_launches() {
  for (const auto& [key, count] : short_launches_) {
    if (count < kFewestShortLaunches) continue;
    const auto [site, device] = key;
    const Nanoseconds each = std::min(devices_[device].quickest_launch, 10 * kShortKernel);
    const auto saving = static_cast<Nanoseconds>(count - 1) * each;
    blame(Waste::kShortLaunches, {.site = site, .bytes = 0, .time = saving}).count += count - 1;
  }
}

bool Advisor::State::is_worth_giving(const Advice& advice) const {
  if (advice.waste == Waste::kShortLaunches || advice.bytes / advice.count > kScalarBytes) {
    return true;
  }
  return advice.count >= (advice.waste == Waste::kFewTeams ? 1 : kFewestShortLaunches) &&
         advice.saving >= kWorthMentioning * device_time_;
}

Findings Advisor::State::finish() {
  for (const auto& [number, device] : devices_) {
    // In a recording that breaks off, the kernel may have been about to come.
    if (!recording_.is_whole()) break;
    for (const auto& [address, cost] : device.unread) blame(Waste::kSentUnused, cost);
    for (const auto& [address, allocation] : device.allocations)
      judge_allocation(device, allocation);
  }
  price_short_launches();

  Findings findings{.has_forgotten = has_forgotten_ || last_transfers_.has_forgotten() ||
                                     contents_seen_.has_forgotten() ||
                                     allocations_seen_.has_forgotten()};
  for (auto& [key, advice] : advice_) {
    advice.occasions = occasions_[{advice.site, kind_of(advice.waste)}];
    advice.history = changes_of(advice.site);
    if (is_worth_giving(advice)) findings.advice.push_back(advice);
  }
  std::ranges::sort(findings.advice, std::greater(), &Advice::saving);
  return findings;
}

Advisor::Advisor(const Recording& recording) : state_(std::make_unique<State>(recording)) {}
Advisor::~Advisor() = default;
void Advisor::add(const Entry& entry) { state_->add(entry); }
Findings Advisor::finish() && { return state_->finish(); }

}  // namespace gantry::profile
