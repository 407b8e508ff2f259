#include "checker/shadow/host_watch.h"

#include "base/diagnostics.h"
#include "checker/findings/log.h"
#include "checker/shadow/data_checks.h"
#include "checker/shadow/unwritten.h"

namespace gantry::check {
namespace {

using enum HostAction;

constexpr size_t kMostLoans = 256;

bool writes(HostAction action) {
  return action == kWrite || action == kLibraryWrite || action == kDeviceWrite ||
         action == kStartReceiving;
}

std::string describe(HostAction action) {
  if (action == kStartSending || action == kStartReceiving)
    return writes(action) ? "MPI receives into" : "MPI sends";
  return writes(action) ? "the host writes" : "the host reads";
}

Place place_of_caller() { return place_of(Origin::of_this_call()); }

/// The bytes of a contiguous array, from Flang's descriptor. None for any other.
std::span<const std::byte> elements_of(uintptr_t descriptor) {
  struct Dimension {
    int64_t lower_bound, extent, stride;
  };
  struct Descriptor {
    const std::byte* base;
    size_t element_bytes;
    int32_t version;
    uint8_t rank;
    Dimension dimensions[];
  };
  const auto& array = *reinterpret_cast<const Descriptor*>(descriptor);
  size_t bytes = array.base != nullptr ? array.element_bytes : 0;
  for (const Dimension& dimension : std::span(array.dimensions, array.rank))
    bytes *= dimension.stride == static_cast<int64_t>(bytes) ? dimension.extent : 0;
  return {array.base, bytes};
}

}  // namespace

HostWatch::HostWatch(Memory& memory)
    : memory_(memory),
      counts_(kCountedPages * sizeof *watchers_),
      watchers_(reinterpret_cast<std::atomic<uint32_t>*>(counts_.data())) {
  if (watchers_ == nullptr) base::fail("the host has no memory left for the checker");
}

void HostWatch::count_watcher(uintptr_t begin, size_t bytes, int change) {
  for (uintptr_t page = begin & -kPage; page < begin + bytes; page += kPage)
    watchers_of(page) += change;
  ++version_;
}

void HostWatch::note_result(const std::shared_ptr<Block>& block) {
  if (block->host == nullptr || !is_enabled(Check::kStaleOnHost)) return;
  const auto [first, last] = with_results_.equal_range(block->host_address);
  if (std::any_of(first, last, [&](const auto& entry) { return entry.second == block; })) return;
  with_results_.emplace(block->host_address, block);
  count_watcher(block->host_address, block->bytes, 1);
}

void HostWatch::note_exposure(Block& block) {
  if (block.is_host_memory || block.is_gone || block.states == nullptr ||
      !exposed_.emplace(block.begin, block.bytes).second)
    return;
  expose(block);
  count_watcher(block.begin, block.bytes, 1);
}

void HostWatch::forget(const Block& block) {
  if (exposed_.erase(block.begin) > 0) count_watcher(block.begin, block.bytes, -1);
  const auto [first, last] = with_results_.equal_range(block.host_address);
  const auto entry =
      std::find_if(first, last, [&](const auto& one) { return one.second.get() == &block; });
  if (entry == last) return;
  count_watcher(block.host_address, block.bytes, -1);
  with_results_.erase(entry);
}

void HostWatch::note_transfer(const Transfer& transfer, TaskId parent, const Position& position) {
  const auto& [host, bytes, writes_host, block, origin] = transfer;
  for (const Loan& message : to_messages_) {
    if (!message.clashes_with(host, bytes, writes_host)) continue;
    const Subject subject = block.subject_at(block.begin);
    Finding finding = finding_about(subject, Check::kRace, place_of(origin),
                                    "a data race with MPI: " + subject.title +
                                        " is copied before the program has waited for its message");
    finding.notes.insert(finding.notes.begin(),
                         {"the message starts here", place_of(message.origin)});
    finding.fix = "first call MPI_Wait";
    report(finding);
  }
  if (parent == nullptr || position.family == nullptr || !is_enabled(Check::kRace)) return;
  const auto is_same = [&](const Loan& loan) {
    return loan.begin == host && loan.bytes == bytes && loan.is_written == writes_host &&
           loan.parent == parent;
  };
  auto dropped = std::ranges::find_if(to_constructs_, is_same);
  if (dropped == to_constructs_.end() && to_constructs_.size() == kMostLoans)
    dropped = to_constructs_.begin();
  if (dropped != to_constructs_.end()) {
    count_watcher(dropped->begin, dropped->bytes, -1);
    to_constructs_.erase(dropped);
  }
  to_constructs_.push_back(
      {host, bytes, writes_host, origin, block.subject_at(block.begin), parent, position});
  count_watcher(host, bytes, 1);
}

void HostWatch::drop_awaited() {
  std::erase_if(to_constructs_, [&](const Loan& loan) {
    const Family& family = *loan.position.family;
    const bool is_over = !family.is_open || family.awaited.has(loan.position.ancestry.index);
    if (is_over) count_watcher(loan.begin, loan.bytes, -1);
    return is_over;
  });
}

/// A library's accesses all come from one place in it, and are few.
bool HostWatch::is_first(const void* code, Check check) {
  const std::scoped_lock guard(tables_lock());
  return is_enabled(check) && (code == nullptr || reported_.emplace(code, check).second);
}

HostWatch::Span HostWatch::span_around(uintptr_t address) const {
  Span span{.version = version_, .begin = 0, .end = UINTPTR_MAX};
  const auto leave_out = [&](uintptr_t begin, size_t bytes) {
    if (begin + bytes <= address) span.begin = std::max(span.begin, begin + bytes);
    if (begin > address) span.end = std::min(span.end, begin);
    if (address - begin < bytes) span.version = 0;
  };
  const auto mapped = entry_at_or_before(with_results_, address);
  if (mapped != with_results_.end() && address - mapped->first < mapped->second->bytes) {
    span = {span.version, mapped->first, mapped->first + mapped->second->bytes, mapped->second};
  } else if (mapped != with_results_.end()) {
    leave_out(mapped->first, mapped->second->bytes);
  }
  if (const auto next = with_results_.upper_bound(address); next != with_results_.end())
    leave_out(next->first, next->second->bytes);
  if (const auto block = entry_at_or_before(exposed_, address); block != exposed_.end())
    leave_out(block->first, block->second);
  if (const auto next = exposed_.upper_bound(address); next != exposed_.end())
    leave_out(next->first, next->second);
  for (const Loan& loan : to_constructs_) leave_out(loan.begin, loan.bytes);
  return span;
}

/// Returns whether the address is a device's.
bool HostWatch::access_device(uintptr_t address, size_t bytes, HostAction action,
                              const void* code) {
  const auto entry = entry_at_or_before(exposed_, address);
  if (entry == exposed_.end() || address - entry->first >= entry->second) return false;
  Block& block = *memory_.find(address);
  if (action <= kWrite && !shares_host_memory_ && is_first(code, Check::kDevicePointer)) {
    const Subject subject = block.subject_at(address);
    Finding finding =
        finding_about(subject, Check::kDevicePointer, place_of_caller(),
                      describe(action) + " " + subject.title + " through a device's address");
    finding.fix = block.kind == Block::Kind::kAllocation
                      ? "copy it with omp_target_memcpy"
                      : "use the host's copy, with '#pragma omp target update'; only kernels and "
                        "libraries can use this address";
    report(finding);
  }
  if (!block.holds(address, bytes)) {
    report(invalid_access(block, entry->first + entry->second,
                          "the end of a library's access of " + amount(bytes), place_of_caller()));
    bytes = entry->first + entry->second - address;
  }
  const Stretch stretch{.block = &block, .address = address, .bytes = bytes};
  if (writes(action)) {
    copy_on_device(stretch, {});
  } else {
    copy_on_device({}, stretch);
  }
  return true;
}

void HostWatch::access_mapped(Block& block, uintptr_t address, size_t bytes, bool writes,
                              const void* code) {
  const uint8_t* host = block.host;
  const size_t first = address - block.host_address;
  for (size_t i = first; host != nullptr && i < std::min(first + bytes, block.checked_bytes.load());
       ++i) {
    uint8_t& state = block.states[i];
    if ((state & (kResult | kUsed)) == 0 || (state & kOverwrittenOnHost) != 0) continue;
    if (writes) state |= kOverwrittenOnHost;
    // If the host's byte has changed, a library has written it.
    if (writes || host[i] == block.data()[i] || host[i] != block.snapshot[i]) continue;
    const size_t word = std::min(i & -sizeof(uint64_t), block.bytes);
    if (std::memcmp(host + word, block.snapshot + word,
                    std::min(sizeof(uint64_t), block.bytes - word)) != 0)
      continue;
    if (!is_first(code, Check::kStaleOnHost)) return;
    const std::scoped_lock guard(tables_lock());
    const Subject subject = block.subject_at(block.begin);
    Finding finding = finding_about(subject, Check::kStaleOnHost, place_of_caller(),
                                    base::format("the host reads an old value of %s: a kernel has "
                                                 "changed the device's copy at offset %zu",
                                                 subject.title.c_str(), first));
    if (block.writer != nullptr)
      finding.notes.insert(finding.notes.begin(),
                           {"this region wrote it last", place_of(block.writer->origin)});
    finding.fix = "before this line add '#pragma omp target update from(" + block.name + ")'";
    report(finding);
    return;
  }
}

void HostWatch::check_loans(uintptr_t address, size_t bytes, HostAction action, const void* code) {
  for (const Loan& loan : to_constructs_) {
    if (!loan.clashes_with(address, bytes, writes(action)) || loan.parent != running_task_() ||
        !is_first(code, Check::kRace))
      continue;
    Finding finding =
        finding_about(loan.subject, Check::kRace, place_of_caller(),
                      "a data race with a deferred construct: " + describe(action) + " " +
                          loan.subject.title + ", which may still be being copied");
    finding.notes.insert(finding.notes.begin(),
                         {loan.is_written ? "this construct copies it to the host"
                                          : "this construct copies it to the device",
                          place_of(loan.origin)});
    finding.fix = "first wait for that construct, with '#pragma omp taskwait'";
    report(finding);
  }
}

void HostWatch::end_life(uintptr_t address, size_t bytes) {
  if (watchers_of(address) == 0 && bytes <= kPage && watchers_of(address + bytes - 1) == 0) return;
  const std::scoped_lock guard(tables_lock());
  std::erase_if(to_constructs_, [&](const Loan& loan) {
    if (!loan.clashes_with(address, bytes, /*writes=*/true)) return false;
    Finding finding = finding_about(loan.subject, Check::kRace, place_of(loan.origin),
                                    "a deferred construct may copy " + loan.subject.title +
                                        (loan.is_written ? " back into" : " from") +
                                        " a frame that has returned");
    finding.notes = {{"the variable ends here", place_of_caller()}};
    finding.fix = "wait for the construct before the variable ends, with '#pragma omp taskwait'";
    report(finding);
    count_watcher(loan.begin, loan.bytes, -1);
    return true;
  });
}

void HostWatch::access(uintptr_t address, size_t bytes, HostAction action, const void* code) {
  [[clang::no_destroy]] static thread_local std::array<Span, 8> recent;
  [[clang::no_destroy]] static thread_local size_t oldest = 0;
  const auto holds = [&](const Span& span) {
    return span.version == version_ && span.begin <= address && address + bytes <= span.end;
  };
  if (const auto* known = std::ranges::find_if(recent, holds); known != recent.end()) {
    if (known->block != nullptr) access_mapped(*known->block, address, bytes, writes(action), code);
    return;
  }
  const std::scoped_lock guard(tables_lock());
  if (access_device(address, bytes, action, code)) return;
  check_loans(address, bytes, action, code);
  const Span& span = recent[oldest++ % recent.size()] = span_around(address);
  if (span.block != nullptr) access_mapped(*span.block, address, bytes, writes(action), code);
}

void HostWatch::access_as_device(uintptr_t address, size_t bytes, HostAction action) {
  const std::scoped_lock guard(tables_lock());
  const std::shared_ptr<Block> block = memory_.find(address);
  if (access_device(address, bytes, action, nullptr) || shares_host_memory_ ||
      memory_.is_allowed(address) || (block != nullptr && block->is_host_memory))
    return;
  if (block != nullptr) {
    report(invalid_access(*block, address, "a library's access of " + amount(bytes),
                          place_of_caller()));
    return;
  }
  report({.check = Check::kUnmapped,
          .message = "a library on the device is given " + amount(bytes) + " of the host's memory",
          .place = place_of_caller(),
          .fix = "map the array, and call the library within '#pragma omp target data "
                 "use_device_ptr(...)'"});
}

void HostWatch::act_slowly(uintptr_t address, size_t bytes, HostAction action, const void* code) {
  if (action == kBeginLife) return mark_unwritten(address, bytes);
  if (action == kEndLife) return end_life(address, bytes);
  if (action == kReadArray || action == kWriteArray) {
    const std::span elements = elements_of(address);
    return act_slowly(reinterpret_cast<uintptr_t>(elements.data()), elements.size(),
                      action == kReadArray ? kRead : kWrite, code);
  }
  if (action == kDeviceRead || action == kDeviceWrite)
    return access_as_device(address, bytes, action);
  if (bytes > 0) access(address, bytes, action, action <= kWrite ? code : nullptr);
  if (action < kStartSending) return;
  const std::scoped_lock guard(tables_lock());
  // Which request a wait is for cannot be told, so any wait ends all.
  if (action == kEndMessages || to_messages_.size() == kMostLoans) to_messages_.clear();
  if (action != kEndMessages)
    to_messages_.push_back({address, bytes, writes(action), Origin::of_this_call()});
}

}  // namespace gantry::check
