// The address tree and the pool of device memory.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/sanitizer.h"
#include "dice.h"
#include "offload/address_tree.h"
#include "offload/fake_device.h"
#include "offload/memory_pool.h"
#include "threads.h"

namespace gantry::offload {
namespace {

/// A tree beside a std::map. Each change is followed by look-ups around it and far from it.
class CheckedTree {
 public:
  static constexpr uintptr_t kKeys = 25'000;  ///< More than three full levels hold.

  void toggle(uintptr_t number) {
    const uintptr_t key = 3 * number;
    if (model_.erase(key) != 0) {
      tree_.erase(key);
    } else {
      tree_.insert(key, model_[key] = reinterpret_cast<Mapping*>(8 * (key + 1)));
    }
    check(key + dice_.below(3) - 1);
    check(dice_.below(3 * kKeys));
  }

 private:
  void check(uintptr_t key) const {
    const auto above = model_.upper_bound(key);
    const AddressTree::Neighbours found = tree_.around(key);
    ASSERT_EQ(found.above, above == model_.end() ? nullptr : above->second) << key;
    ASSERT_EQ(found.at_or_below, above == model_.begin() ? nullptr : std::prev(above)->second)
        << key;
  }

  Dice dice_{1};
  AddressTree tree_;
  std::map<uintptr_t, Mapping*> model_;
};

TEST(AddressTree, FillsAndEmptiesInAnyOrder) {
  constexpr uintptr_t kKeys = CheckedTree::kKeys;
  std::vector<uintptr_t> up(kKeys);
  for (uintptr_t i = 0; i < kKeys; ++i) up[i] = i;
  std::vector<uintptr_t> down(up.rbegin(), up.rend());
  std::vector<uintptr_t> mixed = up;
  Dice dice(1);
  for (uintptr_t i = 1; i < kKeys; ++i) std::swap(mixed[i], mixed[dice.below(i + 1)]);

  CheckedTree tree;
  for (const auto* order : {&up, &mixed, &down, &up, &mixed, &down}) {
    for (size_t i = 0; i < kKeys && !HasFailure(); ++i) tree.toggle((*order)[i]);
  }
}

TEST(AddressTree, FollowsRunsOfInsertionsAndRemovals) {
  CheckedTree tree;
  Dice dice(2);
  for (int run = 0; run < 500 && !HasFailure(); ++run) {
    const uintptr_t first = dice.below(2000);
    const uintptr_t count = dice.below(200);
    const bool ascends = dice.one_in(2);
    for (uintptr_t i = 0; i < count; ++i) tree.toggle(first + (ascends ? i : count - i));
  }
}

constexpr size_t kMebibyte = size_t{1} << 20;

TEST(MemoryPool, BlocksAreAlignedAndNeverOverlap) {
  if (base::sanitizer::watches_memory()) GTEST_SKIP() << "the pool then keeps nothing";
  FakeDevice device(1);
  MemoryPool pool(device);
  Dice dice(1);
  std::map<uintptr_t, Block> live;
  for (int i = 0; i < 5000 || !live.empty(); ++i) {
    if (dice.one_in(300)) pool.trim();
    if (i >= 5000 || dice.below(400) < live.size()) {
      const auto block = live.extract(std::next(live.begin(), dice.below(live.size())));
      pool.release(block.mapped());
      continue;
    }
    const size_t bytes = 1 + dice.below(size_t{2} << dice.below(18));
    const size_t alignment = size_t{1} << dice.below(18);
    const Block block =
        pool.allocate(bytes, alignment, dice.one_in(2) ? Cohort::kSingly : Cohort::kInBulk);
    ASSERT_GE(block.bytes, bytes);
    ASSERT_EQ(block.address % std::max(alignment, MemoryPool::kLeastAlignment), 0U);
    const auto above = live.lower_bound(block.address);
    if (above != live.end()) ASSERT_LE(block.address + block.bytes, above->first);
    if (above != live.begin()) {
      ASSERT_LE(std::prev(above)->first + std::prev(above)->second.bytes, block.address);
    }
    live[block.address] = block;
    *reinterpret_cast<char*>(block.address) = 0;  // The device notices if it has the block back.
  }
  pool.trim();
}

TEST(MemoryPool, ReusesLargeBlocksButKeepsOnlySoMany) {
  if (base::sanitizer::watches_memory()) GTEST_SKIP() << "the pool then keeps nothing";
  FakeDevice device(1);
  MemoryPool pool(device);
  const auto churn = [&](size_t count, size_t bytes) {
    std::vector<Block> blocks(count);
    for (Block& block : blocks) block = pool.allocate(bytes, 1);
    for (const Block& block : blocks) pool.release(block);
    return blocks.back().address;
  };
  const backend::DeviceAddress first = churn(1, kMebibyte);
  EXPECT_EQ(churn(1, kMebibyte), first);
  churn(100, kMebibyte / 16);
  EXPECT_LT(device.blocks_in_use(), 50U);
  churn(3, MemoryPool::kMostCachedBytes / 3 + 1);
  EXPECT_LE(device.bytes_in_use(), MemoryPool::kMostCachedBytes);
  pool.trim();
}

TEST(MemoryPool, GivesUpWhatItKeepsBeforeItFails) {
  FakeDevice device(1, 4 * kMebibyte);
  MemoryPool pool(device);
  for (const size_t bytes : {size_t{512}, kMebibyte, size_t{4096}, 4 * kMebibyte, size_t{1024}}) {
    std::vector<Block> blocks(4 * kMebibyte / bytes);
    for (Block& block : blocks) ASSERT_NE((block = pool.allocate(bytes, 1)).address, 0U) << bytes;
    EXPECT_EQ(pool.allocate(bytes, 1).address, 0U);
    for (const Block& block : blocks) pool.release(block);
  }
  EXPECT_EQ(pool.allocate(SIZE_MAX, 1).address, 0U);
  pool.trim();
}

TEST(MemoryPool, ThreadsGetBlocksOfTheirOwn) {
  FakeDevice device(1);
  MemoryPool pool(device);
  on_threads(4, [&](uint32_t thread) {
    Dice dice(thread);
    std::vector<Block> blocks(20);
    for (int round = 0; round < 50; ++round) {
      for (Block& block : blocks) {
        block = pool.allocate(size_t{8192} << dice.below(4), 1);
        *reinterpret_cast<Block**>(block.address) = &block;
      }
      if (dice.one_in(4)) pool.trim();
      for (const Block& block : blocks) {
        EXPECT_EQ(*reinterpret_cast<Block**>(block.address), &block);
        pool.release(block);
      }
    }
  });
  pool.trim();
}

}  // namespace
}  // namespace gantry::offload
