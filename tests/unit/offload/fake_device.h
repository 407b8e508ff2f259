// A device that does everything as late as it may, in an order that a seed decides.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "backends/device.h"
#include "base/os.h"
#include "dice.h"

namespace gantry::offload {

/// It only copies, and only while some thread waits or calls advance().
class FakeDevice final : public backend::Device {
 public:
  static constexpr size_t kQueues = 8;

  explicit FakeDevice(uint64_t seed, size_t capacity = SIZE_MAX) : capacity_(capacity) {
    for (size_t i = 0; i < kQueues; ++i) idle_.push_back(&queues_.emplace_back(*this, seed + i));
  }

  ~FakeDevice() {
    EXPECT_EQ(live_.size(), 0U) << "device memory has leaked";
    for (const auto& [address, bytes] : freed_) {
      const std::span block(reinterpret_cast<uint8_t*>(address), touched(bytes));
      EXPECT_TRUE(std::ranges::all_of(block, [](uint8_t byte) { return byte == kPoison; }))
          << "a freed block was written";
      std::free(block.data());
    }
  }

  /// Runs one command of a queue, if it has any.
  void advance(Dice& dice) { queues_[dice.below(kQueues)].run_one(); }

  size_t bytes_in_use() const { return used_; }
  size_t blocks_in_use() const { return live_.size(); }

  const backend::Identity& identity() override { std::abort(); }
  bool reaches_host_memory() override { return false; }
  base::Status load(backend::Image, std::unique_ptr<backend::Module>&) override { std::abort(); }

  backend::DeviceAddress allocate(size_t bytes, size_t alignment, backend::MemoryKind) override {
    const std::scoped_lock guard(mutex_);
    void* block = bytes > capacity_ - used_ ? nullptr : base::allocate_aligned(bytes, alignment);
    if (block == nullptr) return 0;
    std::memset(block, kPoison, touched(bytes));
    used_ += bytes;
    return live_.emplace(reinterpret_cast<uintptr_t>(block), bytes).first->first;
  }

  /// No address is used twice, so a late write stays visible.
  void free(backend::DeviceAddress address, backend::MemoryKind) override {
    const std::scoped_lock guard(mutex_);
    auto block = live_.extract(address);
    ASSERT_FALSE(block.empty()) << "freed twice, or never allocated";
    std::memset(reinterpret_cast<void*>(address), kPoison, touched(block.mapped()));
    used_ -= block.mapped();
    freed_.insert(std::move(block));
  }

  backend::Queue& borrow_queue(backend::QueueMode) override {
    const std::scoped_lock guard(mutex_);
    backend::Queue& queue = *idle_.at(idle_.size() - 1);
    idle_.pop_back();
    return queue;
  }

  void return_queue(backend::Queue& queue) override {
    const std::scoped_lock guard(mutex_);
    idle_.push_back(&queue);
  }

 private:
  static constexpr uint8_t kPoison = 0xDB;

  /// Only the start of a block is poisoned, so that huge ones cost nothing.
  static size_t touched(size_t bytes) { return std::min<size_t>(bytes, 4096); }

  class Queue final : public backend::Queue {
   public:
    Queue(FakeDevice& device, uint64_t seed) : device_(device), seed_(seed) {}

    void copy(std::span<const backend::Copy> copies) override {
      const std::scoped_lock guard(mutex_);
      for (const backend::Copy& copy : copies) pending_.push_back(&copy);
      submitted_ += copies.size();
    }
    void fill(backend::DeviceAddress, uint8_t, size_t) override { std::abort(); }
    void launch(const backend::Launch&) override { std::abort(); }
    void then(backend::Continuation&) override { std::abort(); }
    backend::SyncPoint mark() override { return {.timeline = this, .position = submitted_}; }

    base::Status finish() override {
      wait_for(submitted_);
      return {};
    }

    void run_one() {
      const std::scoped_lock guard(mutex_);
      if (pending_.empty()) return;
      backend::copy_on_host(*pending_.front());
      pending_.pop_front();
      ++reached_;
    }

   private:
    bool has_reached(uint64_t position) override { return reached_ >= position; }

    void wait_for(uint64_t position) override {
      if (has_reached(position)) return;
      Dice dice(seed_ + position * kQueues);
      while (!has_reached(position)) {
        if (dice.one_in(2)) {
          device_.advance(dice);
        } else {
          run_one();
        }
      }
    }

    FakeDevice& device_;
    const uint64_t seed_;
    std::mutex mutex_;
    std::deque<const backend::Copy*> pending_;  ///< Borrowed, as the interface allows.
    uint64_t submitted_ = 0;
    std::atomic<uint64_t> reached_ = 0;
  };

  const size_t capacity_;
  std::deque<Queue> queues_;
  std::mutex mutex_;
  std::vector<backend::Queue*> idle_;
  std::map<uintptr_t, size_t> live_;
  std::map<uintptr_t, size_t> freed_;
  size_t used_ = 0;
};

}  // namespace gantry::offload
