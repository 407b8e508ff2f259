#include "checker/shadow/memory.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "checker/shadow/task_order.h"

namespace gantry::check {
namespace {

// Wide margins cost only address space, but each takes one of the process's 65,530 mappings.
constexpr size_t kMostWithWideMargins = 1024;
constexpr size_t kLeastWideMargin = size_t{1} << 20;
constexpr size_t kWidestMargin = size_t{64} << 20;

constexpr size_t kMostFreed = 1024;
constexpr size_t kMostFreedWithCells = 16;

uintptr_t end_of(uintptr_t begin, size_t bytes) {
  return begin + std::min(bytes, UINTPTR_MAX - begin);
}

void copy_cells(const Block& from, Block& to) {
  const uintptr_t begin = std::max(from.host_address, to.host_address);
  const uintptr_t end = std::min(from.host_address + from.bytes, to.host_address + to.bytes);
  if (begin >= end) return;
  to.prepare_cells(size_t{1} << from.cells.shift);
  if (to.cells.shift != from.cells.shift) return;
  // A mapping has its host address's alignment, so the granules match.
  const auto index = [](const Block& block, uintptr_t host) {
    return ((host - block.host_address + block.begin) >> block.cells.shift) - block.cells.first;
  };
  const size_t count = index(from, end - 1) - index(from, begin) + 1;
  for (const auto table : {&Cells::writes, &Cells::reads}) {
    const Cells::Table& source = from.cells.*table;
    const Cells::Table& target = to.cells.*table;
    for (size_t i = index(from, begin), j = index(to, begin), last = i + count; i < last;
         ++i, ++j) {
      if (source.stamps[i] <= target.stamps[j]) continue;
      target.stamps[j] = source.stamps[i];
      target.sites[j] = source.sites[i];
    }
  }
}

}  // namespace

Block* Memory::allocate(size_t bytes, size_t alignment) {
  if (bytes > PTRDIFF_MAX / 2) return nullptr;
  const size_t margin =
      live_ < kMostWithWideMargins ? std::clamp(bytes, kLeastWideMargin, kWidestMargin) : kGapBytes;
  const size_t total = bytes + alignment + 2 * margin;
  Pages storage(total);
  if (storage.data() == nullptr) {
    while (!freed_.empty()) forget_oldest();
    storage = Pages(total);
  }
  if (storage.data() == nullptr) return nullptr;
  auto block = std::make_shared<Block>();
  block->low = reinterpret_cast<uintptr_t>(storage.data());
  block->high = block->low + total;
  block->begin = (block->low + margin + alignment - 1) & -alignment;
  block->bytes = bytes;
  block->storage = std::move(storage);
  ++live_;
  return (blocks_[block->low] = block).get();
}

// A kernel that has met the block may still be using it, in a program with a race.
void Memory::free(Block& block) {
  const auto [first, last] = by_host_.equal_range(block.host_address);
  const auto entry =
      std::find_if(first, last, [&](const auto& one) { return one.second == &block; });
  if (entry != last) by_host_.erase(entry);
  block.is_gone = true;
  block.checked_bytes = 0;
  block.host = nullptr;
  block.writer = nullptr;
  block.storage.clear();
  const auto drop = [&](const Block& owner, Pages& pages) {
    if (blocks_[owner.low].use_count() == 1) pages = Pages();
    pages.clear();
  };
  const auto drop_cells = [&](Block& owner) {
    owner.family = nullptr;
    drop(owner, owner.cells.pages);
  };
  drop(block, block.state_pages);
  drop(block, block.snapshot_pages);
  if (block.kind != Block::Kind::kMapping || !block.family || !block.family->is_open)
    drop_cells(block);
  --live_;
  freed_.push_back(&block);
  if (freed_.size() > kMostFreedWithCells) drop_cells(**(freed_.end() - kMostFreedWithCells - 1));
  if (freed_.size() > kMostFreed) forget_oldest();
}

void Memory::forget_oldest() {
  blocks_.erase(uintptr_t{freed_.front()->low});
  freed_.pop_front();
}

void Memory::add(int device, const Object& object) {
  if (object.bytes == 0) return;
  auto block = std::make_shared<Block>();
  block->device = device;
  block->name = object.name;
  block->low = block->begin = object.address;
  block->bytes = object.bytes;
  block->high = object.address + object.bytes + kGapBytes;
  block->holds_addresses = object.kind == Object::Kind::kHoldsAddresses;
  if (object.kind != Object::Kind::kUnchecked) {
    block->track(Block::Kind::kVariable, object.address, object.bytes);
    std::memset(block->states, kWritten, object.bytes);
  }
  blocks_.try_emplace(object.address, block);
}

std::shared_ptr<Block> Memory::find(uintptr_t address) const {
  const auto found = entry_at_or_before(blocks_, address);
  return found != blocks_.end() && address < found->second->high ? found->second : nullptr;
}

void Memory::add_mapping(Block& block) {
  by_host_.emplace(block.host_address, &block);
  for (Block* earlier : freed_ | std::views::reverse | std::views::take(kMostFreedWithCells)) {
    if (earlier->family == nullptr || earlier->device != block.device) continue;
    if (earlier->family->is_open && earlier->cells.shift != 0) copy_cells(*earlier, block);
    const bool is_same =
        earlier->host_address == block.host_address && earlier->bytes == block.bytes;
    if (!is_same && earlier->family->is_open) continue;
    if (is_same) block.family = earlier->family;
    earlier->family = nullptr;
    earlier->cells.pages.clear();
  }
}

void Memory::take_mappings(uintptr_t host, size_t bytes, base::FunctionRef<void(Block&)> visit) {
  for (auto entry = by_host_.lower_bound(host);
       entry != by_host_.end() && entry->first - host < bytes; entry = by_host_.erase(entry)) {
    visit(*entry->second);
  }
  // The host will use these bytes for something else, which no report should confuse with them.
  for (Block* earlier : freed_) {
    if (earlier->host_address - host < bytes) earlier->host_address = 0;
  }
  allowed_.erase(allowed_.lower_bound(host), allowed_.lower_bound(end_of(host, bytes)));
}

void Memory::allow(uintptr_t host, size_t bytes) {
  uintptr_t end = end_of(host, bytes);
  if (is_allowed(host)) host = entry_at_or_before(allowed_, host)->first;
  for (auto next = allowed_.lower_bound(host); next != allowed_.end() && next->first < end;
       next = allowed_.erase(next)) {
    end = std::max(end, next->second);
  }
  allowed_.emplace(host, end);
}

bool Memory::is_allowed(uintptr_t host) const {
  const auto range = entry_at_or_before(allowed_, host);
  return range != allowed_.end() && host < range->second;
}

Block* Memory::find_live(int device, uintptr_t host) const {
  const auto last = entry_at_or_before(by_host_, host);
  if (last == by_host_.end()) return nullptr;
  for (auto entry = by_host_.lower_bound(last->first); entry != std::next(last); ++entry) {
    Block* block = entry->second;
    if (block->device == device && host - block->host_address < block->bytes) return block;
  }
  return nullptr;
}

const Block* Memory::find_by_host(int device, uintptr_t host) const {
  const auto is_wanted = [&](const Block* block) {
    return block->device == device && block->host_address != 0 &&
           host - block->host_address < block->bytes;
  };
  for (const auto& [low, block] : blocks_) {
    if (!block->is_gone && is_wanted(block.get())) return block.get();
  }
  const auto newest = std::find_if(freed_.rbegin(), freed_.rend(), is_wanted);
  return newest != freed_.rend() ? *newest : nullptr;
}

}  // namespace gantry::check
