// What a StreamDevice asks of its driver, and when.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <deque>
#include <latch>
#include <numeric>
#include <vector>

#include "backends/batch.h"
#include "backends/progress.h"
#include "base/stack.h"
#include "gpu/queue_helpers.h"
#include "threads.h"

namespace {
constinit thread_local int calls_of_new = 0;
}  // namespace

// ThreadSanitizer brings its own.
#if !__has_feature(thread_sanitizer)
void* operator new(size_t bytes) {
  ++calls_of_new;
  if (void* block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { std::free(block); }
#endif

namespace gantry::gpu {
namespace {

using backend::Copy;
using backend::MemoryKind;
using backend::QueueMode;
using testing::HasSubstr;
using testing::Not;

bool succeed(std::span<const base::Word> /*arguments*/) { return true; }
bool fault(std::span<const base::Word> /*arguments*/) { return false; }

Copy to_device(uintptr_t device, const void* host, size_t bytes) {
  return {device, address_of(host), bytes, Copy::Direction::kToDevice};
}

Copy to_host(void* host, uintptr_t device, size_t bytes) {
  return {address_of(host), device, bytes, Copy::Direction::kToHost};
}

struct StreamQueueTest : testing::Test {
  FakeGpu& gpu = new_gpu();
  const uintptr_t memory = gpu.allocate(1 << 20, 64, MemoryKind::kDevice);
  int* const on_device = reinterpret_cast<int*>(memory);
  const Kernel empty = kernel_of(succeed, "__omp_offloading_1_2_solve_l7");
  const Kernel faulty = kernel_of(fault, "__omp_offloading_1_2_main_l12");
};

TEST(StreamDevice, StartsOnceOnFirstUse) {
  FakeGpu& gpu = new_gpu();
  EXPECT_FALSE(gpu.is_alive());
  EXPECT_EQ(gpu.take_calls().total(), 0);
  on_threads(4, [&](uint32_t index) {
    if (index % 2 == 0)
      return gpu.free(gpu.allocate(0, 1, MemoryKind::kDevice), MemoryKind::kDevice);
    EXPECT_TRUE(Borrowed(gpu, QueueMode::kBlocking).end().ok());
  });
  EXPECT_EQ(gpu.take_calls().starts, 1);
  EXPECT_TRUE(gpu.is_alive());
}

TEST(StreamDevice, SaysEveryTimeWhyItDidNotStart) {
  FakeGpu& gpu = new_gpu();
  gpu.fail_call(0);
  std::unique_ptr<backend::Module> module;
  EXPECT_STREQ(gpu.load({}, module).reason(), "FAKE_ERROR");
  EXPECT_EQ(gpu.allocate(8, 8, MemoryKind::kDevice), 0U);
  EXPECT_STREQ(Borrowed(gpu, QueueMode::kBlocking).end().reason(), "FAKE_ERROR");
  EXPECT_STREQ(Borrowed(gpu, QueueMode::kDeferred).end().reason(), "FAKE_ERROR");
  EXPECT_EQ(gpu.take_calls().total(), 1);
}

TEST_F(StreamQueueTest, AWarmLaunchIsOneSubmitAndOneWaitAndAllocatesNothing) {
  ASSERT_TRUE(backend::run_launch(gpu, launch_of(empty)).ok());
  gpu.take_calls();
  const int news = calls_of_new;
  ASSERT_TRUE(backend::run_launch(gpu, launch_of(empty)).ok());
  EXPECT_EQ(calls_of_new, news);
  const FakeGpu::Calls calls = gpu.take_calls();
  EXPECT_EQ(calls.dispatches, 1);
  EXPECT_EQ(calls.host_waits, 1);
  EXPECT_EQ(calls.total(), 2);
}

TEST_F(StreamQueueTest, WarmDeferredLaunchesReuseOneStreamAndEvent) {
  for (int i = 0; i < 20; ++i) {
    Borrowed queue(gpu, QueueMode::kDeferred);
    queue->launch(launch_of(empty));
    ASSERT_TRUE(queue.end().ok());
  }
  const FakeGpu::Calls calls = gpu.take_calls();
  EXPECT_EQ(calls.streams, 1);
  EXPECT_EQ(calls.events, 1);
  EXPECT_EQ(calls.host_waits, 0);
}

TEST_F(StreamQueueTest, NeighbouringSmallCopiesAndAnAttachmentAreOneCopy) {
  const std::array values{1, 2, 3, 4};
  const std::array copies{to_device(memory, &values[2], 8), to_device(memory + 8, values.data(), 8),
                          to_device(memory + 4, &values[1], 4)};
  Borrowed queue(gpu, QueueMode::kBlocking);
  queue->copy(copies);
  queue->mark();
  ASSERT_TRUE(queue.end().ok());
  EXPECT_THAT(std::span(on_device, 4), testing::ElementsAre(3, 2, 1, 2));
  const FakeGpu::Calls calls = gpu.take_calls();
  EXPECT_EQ(calls.copies, 1);
  EXPECT_EQ(calls.records, 0);
  EXPECT_EQ(calls.host_waits, 1);
}

TEST_F(StreamQueueTest, PinnedMemoryIsCopiedDirectlyAndPageableInPieces) {
  constexpr size_t kBytes = 1 << 20;
  auto* pinned = reinterpret_cast<void*>(gpu.allocate(kBytes, 64, MemoryKind::kHost));
  gpu.take_calls();
  ASSERT_TRUE(gpu.read(pinned, memory, kBytes).ok());
  const FakeGpu::Calls calls = gpu.take_calls();
  EXPECT_EQ(calls.copies, 1);
  EXPECT_EQ(calls.allocations, 0);

  std::vector<char> pageable(kBytes);
  ASSERT_TRUE(gpu.read(pageable.data(), memory, kBytes).ok());
  EXPECT_EQ(gpu.take_calls().copies, kBytes / Tuning().least_piece);
}

TEST_F(StreamQueueTest, ALackOfPinnedMemoryIsExplained) {
  gpu.can_pin = false;
  EXPECT_THAT(gpu.write(memory, "text", 4).reason(), HasSubstr("cannot pin host memory"));
}

TEST_F(StreamQueueTest, WhatWasReadAheadNeedsNoDriverCall) {
  Borrowed queue(gpu, QueueMode::kBlocking);
  queue->fill(memory, 1, 8);
  queue->read_ahead(memory, 8);
  ASSERT_TRUE(queue.end().ok());
  gpu.take_calls();
  int value = 0;
  const Copy copy = to_host(&value, memory + 4, 4);
  queue->copy({&copy, 1});
  ASSERT_TRUE(queue.end().ok());
  EXPECT_EQ(value, 0x01010101);
  EXPECT_EQ(gpu.take_calls().total(), 0);
}

TEST_F(StreamQueueTest, WhatWasReadAheadIsDroppedAfterAnyOtherWork) {
  for (const bool by_another_queue : {false, true}) {
    Borrowed queue(gpu, QueueMode::kBlocking);
    queue->fill(memory, 1, 4);
    queue->read_ahead(memory, 4);
    ASSERT_TRUE(queue.end().ok());
    if (by_another_queue) {
      ASSERT_TRUE(gpu.zero(memory, 4).ok());
    } else {
      queue->fill(memory, 0, 4);
    }
    int value = -1;
    const Copy copy = to_host(&value, memory, 4);
    queue->copy({&copy, 1});
    ASSERT_TRUE(queue.end().ok());
    EXPECT_EQ(value, 0);
  }
}

TEST_F(StreamQueueTest, ASyncPointIsReachedWhileTheKernelAfterItRuns) {
  for (const QueueMode mode : {QueueMode::kBlocking, QueueMode::kDeferred}) {
    const int value = 5 + static_cast<int>(mode);
    const Copy copy = to_device(memory, &value, 4);
    Borrowed queue(gpu, mode);
    gpu.hold(true);
    queue->copy({&copy, 1});
    const backend::SyncPoint before = queue->mark();
    queue->launch(launch_of(empty));
    const backend::SyncPoint after = queue->mark();
    const std::jthread owner([&] { EXPECT_TRUE(queue.end().ok()); });
    before.wait();
    EXPECT_EQ(*on_device, value);
    EXPECT_FALSE(after.is_reached());
    gpu.hold(false);
    after.wait();
  }
}

TEST_F(StreamQueueTest, ThenReturnsAtOnceAndALargeCopyArrivesWithNobodyWaiting) {
  std::vector<int> result(1 << 18);
  std::iota(on_device, on_device + result.size(), 0);
  const Copy copy = to_host(result.data(), memory, result.size() * sizeof(int));
  Borrowed queue(gpu, QueueMode::kDeferred);
  Ending ending;
  gpu.hold(true);
  queue->launch(launch_of(empty));
  queue->copy({&copy, 1});
  queue->then(ending);
  EXPECT_FALSE(ending.has_come());
  gpu.hold(false);
  ASSERT_TRUE(ending.await().ok());
  EXPECT_TRUE(std::ranges::equal(result, std::span(on_device, result.size())));
}

TEST_F(StreamQueueTest, ADeferredCopyLeavesTheStackOfAnEndingThreadAlone) {
  int variable = 1;
  const Copy copy = to_host(&variable, memory, 4);
  Borrowed queue(gpu, QueueMode::kDeferred);
  queue->copy({&copy, 1});
  const base::AbandonedStack stack;
  ASSERT_TRUE(queue.end().ok());
  EXPECT_EQ(variable, 1);
}

TEST_F(StreamQueueTest, ASlowContinuationHoldsNoOtherBatchUp) {
  struct Slow final : backend::Continuation {
    void resume(base::Status /*status*/) override {
      has_begun.count_down();
      may_end.wait();
      ending.resume({});
    }
    std::latch has_begun{1};
    std::latch may_end{1};
    Ending ending;
  } slow;
  const Borrowed first(gpu, QueueMode::kDeferred);
  first->then(slow);
  slow.has_begun.wait();
  Borrowed second(gpu, QueueMode::kDeferred);
  second->launch(launch_of(empty));
  EXPECT_TRUE(second.end().ok());
  slow.may_end.count_down();
  EXPECT_TRUE(slow.ending.await().ok());
}

TEST_F(StreamQueueTest, ManyBatchesInFlightShareAFewStreams) {
  std::deque<Borrowed> queues;
  std::deque<Ending> endings;
  gpu.hold(true);
  for (int i = 0; i < 200; ++i) {
    queues.emplace_back(gpu, QueueMode::kDeferred)->launch(launch_of(empty));
    queues.back()->then(endings.emplace_back());
  }
  EXPECT_EQ(gpu.take_calls().streams, Tuning().most_shared_streams);
  gpu.hold(false);
  for (Ending& ending : endings) EXPECT_TRUE(ending.await().ok());
}

TEST_F(StreamQueueTest, StampsGiveTheDevicesTimeAroundAKernelAndACopy) {
  for (const QueueMode mode : {QueueMode::kBlocking, QueueMode::kDeferred}) {
    std::array<base::Nanoseconds, 3> times{};
    const Copy copy = to_device(memory, "text", 4);
    Borrowed queue(gpu, mode);
    queue->stamp(times[0]);
    queue->copy({&copy, 1});
    queue->stamp(times[1]);
    queue->launch(launch_of(empty));
    queue->stamp(times[2]);
    ASSERT_TRUE(queue.end().ok());
    EXPECT_GE(times[0], FakeGpu::kFirstTime);
    EXPECT_THAT(times, testing::ElementsAre(times[0], times[0] + 1, times[0] + 2));
  }
}

TEST_F(StreamQueueTest, AFaultNamesTheBatchsKernelsAndThoseInFlight) {
  Borrowed other(gpu, QueueMode::kDeferred);
  Borrowed queue(gpu, QueueMode::kBlocking);
  gpu.hold(true);
  other->launch(launch_of(empty));
  ASSERT_TRUE(other->submit());
  queue->launch(launch_of(faulty));
  gpu.hold(false);
  const base::Status status = queue.end();
  EXPECT_THAT(status.reason(), HasSubstr("FAKE_ILLEGAL_ADDRESS\n  while running the target region "
                                         "at line 12 of 'main'"));
  EXPECT_THAT(status.reason(), HasSubstr("in flight: the target region at line 7 of 'solve'"));
  EXPECT_THAT(status.reason(), HasSubstr("`gantry check`"));
  EXPECT_FALSE(other.end().ok());
  EXPECT_FALSE(gpu.is_alive());
}

TEST_F(StreamQueueTest, ARefusedLaunchStopsItsBatchAndIsNoFault) {
  ASSERT_TRUE(gpu.zero(memory, 4).ok());
  Borrowed queue(gpu, QueueMode::kBlocking);
  gpu.fail_call(0);
  queue->launch(launch_of(empty));
  queue->fill(memory, 1, 4);
  const base::Status status = queue.end();
  EXPECT_THAT(status.reason(), HasSubstr("line 7 of 'solve'"));
  EXPECT_THAT(status.reason(), Not(HasSubstr("gantry check")));
  EXPECT_EQ(*on_device, 0);
}

TEST_F(StreamQueueTest, AQueueCanWaitForAForeignStream) {
  backend::ForeignStream* foreign = nullptr;
  ASSERT_TRUE(gpu.borrow_foreign_stream(foreign).ok());
  for (const QueueMode mode : {QueueMode::kBlocking, QueueMode::kDeferred}) {
    const auto value = static_cast<uint8_t>(mode);
    ASSERT_TRUE(FakeGpu::stream_of(foreign->native()).fill(memory, value, 4).ok());
    Borrowed queue(gpu, mode);
    queue->follow(foreign->mark());
    ASSERT_TRUE(queue.end().ok());
    EXPECT_EQ(*on_device, value * 0x01010101);
  }
  gpu.return_foreign_stream(*foreign);
  backend::ForeignStream* next = nullptr;
  ASSERT_TRUE(gpu.borrow_foreign_stream(next).ok());
  EXPECT_EQ(next, foreign);
}

// A backend is told that it is in a child, which is all that a fork changes for it.
TEST(StreamFork, AChildNeverCallsItsParentsDriver) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto& family = *new FakeGpus;
  FakeGpu& gpu = family.make(0);
  std::unique_ptr<backend::Module> module;
  ASSERT_TRUE(gpu.load({}, module).ok());
  const uintptr_t memory = gpu.allocate(8, 8, MemoryKind::kDevice);
  family.pause_for_fork();
  family.resume_after_fork(true);

  gpu.take_calls();
  EXPECT_THAT(gpu.zero(memory, 8).reason(), HasSubstr("does not survive a fork"));
  EXPECT_THAT(family.make(1).zero(memory, 8).reason(), HasSubstr("does not survive a fork"));
  EXPECT_FALSE(gpu.is_alive());
  gpu.free(memory, MemoryKind::kDevice);
  module.reset();
  EXPECT_EQ(gpu.take_calls().total(), 0);
  EXPECT_EXIT(gpu.allocate(8, 8, MemoryKind::kDevice), testing::ExitedWithCode(1),
              "device 0 failed: .* does not survive a fork");
}

TEST(StreamFork, AChildMayStartADriverThatItsParentDidNot) {
  auto& family = *new FakeGpus;
  FakeGpu& gpu = family.make(0);
  family.resume_after_fork(true);
  EXPECT_NE(gpu.allocate(8, 8, MemoryKind::kDevice), 0U);
}

// The handler stands for a driver's own, which runs after those of the device.
[[noreturn]] void exit_with_a_kernel_in_flight() {
  static FakeGpu& gpu = new_gpu();
  static uintptr_t memory = 0;
  std::atexit([] {
    gpu.take_calls();
    gpu.free(memory, MemoryKind::kDevice);
    std::thread([] { backend::Pollable::poll_all(); }).join();
    if (gpu.take_calls().total() != 0) std::_Exit(1);
  });
  memory = gpu.allocate(8, 8, MemoryKind::kDevice);
  gpu.hold(true);
  backend::Queue& queue = gpu.borrow_queue(QueueMode::kDeferred);
  queue.launch(launch_of(*new Kernel(kernel_of(succeed))));
  queue.then(*new Ending);
  std::exit(7);
}

TEST(StreamExit, WorkInFlightIsLeftAloneAndTheDriverToo) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_a_kernel_in_flight(), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace gantry::gpu
