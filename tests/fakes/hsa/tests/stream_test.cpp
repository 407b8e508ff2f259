// The AMD backend's streams and events on the fake ROCr, in shapes that programs seldom reach.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <memory>
#include <thread>
#include <vector>

#include "backends/hsa/backend.h"
#include "backends/hsa/device.h"
#include "backends/hsa/packets.h"
#include "dice.h"

#define ASSERT_OK(call) ASSERT_STREQ((call).reason(), "")

namespace gantry::hsa {
namespace {

using backend::Copy;
using backend::MemoryKind;
using Direction = Copy::Direction;
using Kind = gpu::Event::Kind;
using Use = gpu::Stream::Use;
using Bytes = std::vector<uint8_t>;

class NoServices final : public backend::HostServices {
 public:
  void adopt_this_thread() override {}
  void finish_work_at_exit() override {}
  void run_kernel(int /*device_number*/, const backend::Launch& /*launch*/) override {}
};

constinit NoServices services;
[[clang::no_destroy]] constinit Backend family(services);

Device& device(int index = 0) {
  static const std::array<backend::Device*, 2> devices{&family.open(0, 0), &family.open(1, 1)};
  return static_cast<Device&>(*devices.at(index));
}

uint8_t* at(uintptr_t address) { return reinterpret_cast<uint8_t*>(address); }

/// Zeroed. The fake's device memory is the host's, so a test may look at it.
uintptr_t allocate(size_t bytes, MemoryKind kind = MemoryKind::kDevice, int index = 0) {
  const uintptr_t address = device(index).allocate(bytes, 16, kind);
  std::memset(at(address), 0, bytes);
  return address;
}

gpu::Stream& new_stream(Use use = Use::kRuntime) {
  std::unique_ptr<gpu::Stream> stream;
  EXPECT_STREQ(device().make_stream(use, stream).reason(), "");
  return *stream.release();
}

gpu::Event& new_event(Kind kind = Kind::kPlain) {
  std::unique_ptr<gpu::Event> event;
  EXPECT_STREQ(device().make_event(kind, event).reason(), "");
  return *event.release();
}

/// A foreign stream in which the "program" has put a packet that holds it up until open().
class Gate {
 public:
  Gate() {
    hsa_signal_create(1, 0, nullptr, &signal_);
    auto* queue = static_cast<hsa_queue_t*>(stream.native());
    const uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    static_cast<Packet*>(queue->base_address)[index % queue->size] =
        barrier_packet(Order::kAfterStarts, {signal_}, {});
    hsa_signal_store_screlease(queue->doorbell_signal, index);
  }

  void open() { hsa_signal_store_screlease(signal_, 0); }

  gpu::Stream& stream = new_stream(Use::kForeign);

 private:
  hsa_signal_t signal_{};
};

bool is_reached(gpu::Event& event) {
  bool reached = false;
  EXPECT_STREQ(event.query(reached).reason(), "");
  return reached;
}

/// Lets the fake run whatever nothing holds up.
void let_work_run() {
  static const uintptr_t place = allocate(1);
  static gpu::Stream& stream = new_stream();
  for (int i = 0; i < 20; ++i) {
    ASSERT_OK(stream.fill(place, 0, 1));
    ASSERT_OK(stream.synchronize());
  }
}

/// Memory of some kind, and what it should hold.
struct Area {
  static constexpr size_t kBytes = 40'000;

  uintptr_t address;
  bool is_host;
  Bytes model = Bytes(kBytes);
};

Copy random_copy(Dice& dice, const Area& to, const Area& from) {
  Copy copy{.destination = dice.below(64), .source = dice.below(64), .bytes = 1 + dice.below(70)};
  copy.rows = 1 + dice.below(dice.one_in(2) ? 6 : 200);
  const auto pitch = [&] { return dice.one_in(8) ? dice.below(80) : copy.bytes + dice.below(9); };
  copy.destination_pitch = pitch();
  copy.source_pitch = pitch();
  copy.direction = from.is_host ? Direction::kToDevice
                                : (to.is_host ? Direction::kToHost : Direction::kOnDevice);
  return copy;
}

Copy between(Copy copy, const void* to, const void* from) {
  copy.destination += reinterpret_cast<uintptr_t>(to);
  copy.source += reinterpret_cast<uintptr_t>(from);
  return copy;
}

void run_random_commands(uint64_t seed, int commands) {
  Dice dice(seed);
  std::array areas{Area{allocate(Area::kBytes, MemoryKind::kHost), true},
                   Area{allocate(Area::kBytes), false}, Area{allocate(Area::kBytes), false}};
  Area peer{allocate(Area::kBytes, MemoryKind::kDevice, 1), false};
  for (Area* area : {&areas[0], &peer}) {
    std::ranges::generate(area->model, [&] { return dice.below(256); });
    std::ranges::copy(area->model, at(area->address));
  }
  gpu::Stream& stream = new_stream();
  for (int i = 0; i < commands; ++i) {
    Area& to = areas[dice.below(areas.size())];
    Area& from = !to.is_host && dice.one_in(4) ? peer : areas[dice.below(areas.size())];
    if (&to == &from) {
      const size_t start = dice.below(64);
      const size_t bytes = 1 + dice.below(dice.one_in(4) ? Area::kBytes - 64 : 64);
      std::fill_n(&to.model[start], bytes, i);
      ASSERT_OK(stream.fill(to.address + start, i, bytes));
      continue;
    }
    const Copy copy = random_copy(dice, to, from);
    backend::copy_on_host(between(copy, to.model.data(), from.model.data()));
    ASSERT_OK(stream.copy(between(copy, at(to.address), at(from.address))));
  }
  ASSERT_OK(stream.synchronize());
  for (const Area& area : areas) {
    EXPECT_EQ(std::memcmp(at(area.address), area.model.data(), Area::kBytes), 0) << seed;
  }
}

TEST(Stream, CopiesAndFillsAnyShapeInOrderWhileOthersDo) {
  std::array<std::jthread, 8> threads;
  uint64_t seed = 0;
  for (std::jthread& thread : threads) thread = std::jthread(run_random_commands, seed++, 150);
}

TEST(Stream, CopiesRowsWithoutAnEngineForRectangles) {
  setenv("HSA_ENABLE_SDMA", "0", 1);
  run_random_commands(8, 60);
  unsetenv("HSA_ENABLE_SDMA");
}

TEST(Stream, CopiesAfterThePacketsOfTheProgram) {
  const uintptr_t place = allocate(1);
  Gate gate;
  // The engine that waits for the gate is not the one that let_work_run() uses.
  const uintptr_t seen = allocate(1, MemoryKind::kHost);
  ASSERT_OK(gate.stream.copy({seen, place, 1, Direction::kToHost}));
  let_work_run();
  *at(place) = 7;
  gate.open();
  ASSERT_OK(gate.stream.synchronize());
  EXPECT_EQ(*at(seen), 7);
}

TEST(Stream, WaitsForAnEventOfAnother) {
  const uintptr_t place = allocate(1);
  const uintptr_t seen = allocate(1, MemoryKind::kHost);
  Gate gate;
  gpu::Event& opened = new_event();
  gpu::Event& copied = new_event();
  gpu::Stream& follower = new_stream();
  ASSERT_OK(gate.stream.record(opened));
  ASSERT_OK(follower.wait_for(opened));
  ASSERT_OK(follower.copy({seen, place, 1, Direction::kToHost}));
  ASSERT_OK(follower.record(copied));
  let_work_run();
  EXPECT_FALSE(is_reached(opened));
  EXPECT_FALSE(is_reached(copied));
  *at(place) = 7;
  gate.open();
  ASSERT_OK(copied.wait());
  EXPECT_EQ(*at(seen), 7);
  EXPECT_TRUE(is_reached(opened));
}

TEST(Event, StaysReachedWhileItsStreamGoesOn) {
  const uintptr_t place = allocate(1);
  gpu::Stream& stream = new_stream();
  gpu::Event& event = new_event();
  ASSERT_OK(stream.fill(place, 1, 1));
  ASSERT_OK(stream.record(event));
  ASSERT_OK(stream.synchronize());
  for (int i = 0; i < 300; ++i) {
    ASSERT_OK(stream.fill(place, 2, 1));
    ASSERT_TRUE(is_reached(event));
  }
  ASSERT_OK(stream.synchronize());
}

// The fake's clock has another rate and another zero. How long anything takes does not matter.
TEST(Event, TellsWhenItWasReachedOnTheHostsClock) {
  constexpr base::Nanoseconds kError = 50 * base::kMillisecond;
  Gate gate;
  gpu::Event& event = new_event(Kind::kTimed);
  ASSERT_OK(gate.stream.record(event));
  std::this_thread::sleep_for(std::chrono::nanoseconds(2 * kError));
  const base::Nanoseconds before = base::now();
  gate.open();
  ASSERT_OK(event.wait());
  const base::Nanoseconds after = base::now();
  std::this_thread::sleep_for(std::chrono::nanoseconds(2 * kError));
  base::Nanoseconds time = 0;
  ASSERT_OK(event.read_time(time));
  EXPECT_GT(time, before - kError);
  EXPECT_LT(time, after + kError);
}

TEST(Ring, WaitsForRoomAndWrapsAround) {
  Gate gate;
  gpu::Event& opened = new_event();
  ASSERT_OK(gate.stream.record(opened));
  // Far more packets than the shared rings hold, all behind the gate.
  std::vector<gpu::Stream*> streams(48);
  std::ranges::generate(streams, [] { return &new_stream(); });
  const std::jthread producer([&] {
    for (int round = 0; round < 120; ++round) {
      for (gpu::Stream* stream : streams) ASSERT_OK(stream->wait_for(opened));
    }
    for (gpu::Stream* stream : streams) ASSERT_OK(stream->synchronize());
  });
  const auto is_overfull = [](gpu::Stream* stream) {
    const auto* queue = static_cast<hsa_queue_t*>(stream->native());
    return hsa_queue_add_write_index_relaxed(queue, 0) -
               hsa_queue_load_read_index_scacquire(queue) >
           queue->size;
  };
  while (std::ranges::none_of(streams, is_overfull)) std::this_thread::yield();
  gate.open();
}

// The two code objects are for gfx90a and gfx11-generic.
TEST(Backend, PrefersACodeObjectToIrAndIrToNothing) {
  const auto fit = [](const std::string& bytes) {
    return family.fit(0, std::as_bytes(std::span(bytes)));
  };
  const auto code_object = [](const char* path) {
    std::ifstream file(path, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  const int of_ir = fit("BC\xc0\xde amdgcn-amd-amdhsa");
  EXPECT_GT(fit(code_object(GANTRY_CODE_OBJECTS "/5.hsaco")), of_ir);
  EXPECT_GT(of_ir, 0);
  EXPECT_EQ(fit(code_object(GANTRY_CODE_OBJECTS "/6.hsaco")), 0);
}

TEST(Memory, HasAnyAlignmentAndIsGivenBack) {
  constexpr size_t kMostOfIt = size_t{3} << 30;
  for (const MemoryKind kind : {MemoryKind::kDevice, MemoryKind::kHost, MemoryKind::kShared}) {
    for (size_t alignment = 1; alignment <= size_t{1} << 24; alignment *= 4) {
      const uintptr_t address = device().allocate(kMostOfIt, alignment, kind);
      ASSERT_NE(address, 0U);
      EXPECT_EQ(address % alignment, 0U);
      EXPECT_TRUE(device().is_pinned(address, kMostOfIt));
      device().free(address, kind);
    }
  }
  EXPECT_EQ(device().allocate(SIZE_MAX - 1, size_t{1} << 20, MemoryKind::kDevice), 0U);
}

TEST(Memory, IsPinnedOnlyWithinABlockThatTheGpuReaches) {
  const uintptr_t block = allocate(100, MemoryKind::kHost, 1);
  const Bytes pageable(100);
  EXPECT_TRUE(device().is_pinned(block + 1, 99));
  EXPECT_FALSE(device().is_pinned(block + 1, 100));
  EXPECT_FALSE(device().is_pinned(reinterpret_cast<uintptr_t>(pageable.data()), 100));
  EXPECT_FALSE(device().is_pinned(allocate(100, MemoryKind::kDevice, 1), 100));
}

}  // namespace
}  // namespace gantry::hsa
