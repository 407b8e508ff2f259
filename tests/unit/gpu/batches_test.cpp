// Random batches on a StreamDevice, against a model that runs each command at once.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <vector>

#include "backends/copy_pieces.h"
#include "gpu/queue_helpers.h"
#include "threads.h"

namespace gantry::gpu {
namespace {

using backend::Copy;
using backend::MemoryKind;
using backend::QueueMode;
using Direction = Copy::Direction;

/// Adds the bytes at its second argument to those at its first.
bool add_bytes(std::span<const base::Word> arguments) {
  auto* to = static_cast<uint8_t*>(arguments[0]);
  const auto* from = static_cast<const uint8_t*>(arguments[1]);
  for (size_t i = 0; i < address_of(arguments[2]); ++i) to[i] += from[i];
  return true;
}

/// Four areas of memory, and a model of each. They are small, so that commands often overlap.
class World {
 public:
  World(FakeGpu& gpu, uint64_t seed) : dice_(seed) {
    areas_ = {gpu.allocate(kBytes, 1, MemoryKind::kDevice),
              gpu.allocate(kBytes, 1, MemoryKind::kDevice),
              gpu.allocate(kBytes, 1, MemoryKind::kHost), address_of(pageable_.data())};
    for (size_t area = 0; area < areas_.size(); ++area) {
      std::ranges::generate(model_[area], [&] { return dice_.below(256); });
      std::memcpy(reinterpret_cast<void*>(areas_[area]), model_[area].data(), kBytes);
    }
  }

  void give_commands(backend::Queue& queue) {
    for (size_t left = dice_.below(6); left > 0; --left) {
      const size_t kind = dice_.below(10);
      if (kind < 6) give_copies(queue);
      if (kind == 6) give_fill(queue);
      if (kind == 7) give_kernel(queue);
      if (kind == 8) sync_points_.push_back(queue.mark());
      if (kind == 9) queue.stamp(times_.emplace_back());
    }
  }

  /// When the batches are over.
  testing::AssertionResult matches_model() {
    if (!has_reached_its_sync_points())
      return testing::AssertionFailure() << "a sync point is behind";
    if (!std::ranges::is_sorted(times_) || std::ranges::count(times_, 0) > 0) {
      return testing::AssertionFailure() << "the stamps are out of order";
    }
    for (size_t area = 0; area < areas_.size(); ++area) {
      if (std::memcmp(reinterpret_cast<void*>(areas_[area]), model_[area].data(), kBytes) != 0) {
        return testing::AssertionFailure() << "area " << area << " differs";
      }
    }
    return testing::AssertionSuccess();
  }

  bool has_reached_its_sync_points() const {
    return std::ranges::all_of(sync_points_, &backend::SyncPoint::is_reached);
  }

  void wait_for_a_sync_point() {
    if (!sync_points_.empty()) sync_points_[dice_.below(sync_points_.size())].wait();
  }

 private:
  static constexpr size_t kBytes = 6000;
  enum Area : uint8_t { kDevice, kOtherDevice, kPinned, kPageable };

  size_t some_size(size_t most) { return dice_.below(1 + (dice_.one_in(3) ? most : most / 64)); }
  size_t place_for(size_t bytes) { return dice_.below(kBytes - bytes + 1); }
  uintptr_t modelled(Area area, size_t offset) { return address_of(model_[area].data() + offset); }

  /// Its ends are offsets. It may go on from `previous`, or lie inside it.
  Copy some_shape(const Copy& previous) {
    Copy copy{.bytes = some_size(kBytes)};
    if (dice_.one_in(4)) {
      copy.rows = dice_.below(9);
      copy.bytes /= 10;
      copy.source_pitch = copy.bytes + dice_.below(3) * 7;
      copy.destination_pitch = copy.bytes + dice_.below(3) * 5;
    }
    const size_t room = copy.rows * (copy.bytes + 14) - (copy.rows == 1 ? 14 : 0);
    const auto place = [&](size_t before) {
      const size_t near = before + (dice_.one_in(2) ? previous.bytes : previous.bytes / 2);
      return dice_.one_in(2) && near + room <= kBytes ? near : place_for(room);
    };
    copy.destination = place(previous.destination);
    copy.source = place(previous.source);
    return copy;
  }

  void give_copies(backend::Queue& queue) {
    std::vector<Copy>& copies = copies_.emplace_back();
    Copy shape{};
    auto direction = Direction::kToDevice;
    for (size_t left = dice_.below(12); left > 0; --left) {
      if (copies.empty() || dice_.one_in(4)) direction = static_cast<Direction>(dice_.below(3));
      Area to = kDevice;
      Area from = dice_.one_in(2) ? kPinned : kPageable;
      if (direction == Direction::kOnDevice && from == kPageable) from = kOtherDevice;
      if (direction != Direction::kToDevice &&
          (direction == Direction::kToHost || dice_.one_in(2))) {
        std::swap(to, from);
      }
      shape = some_shape(shape);
      Copy copy = shape;
      copy.direction = direction;
      copy.destination = modelled(to, shape.destination);
      copy.source = modelled(from, shape.source);
      backend::copy_on_host(copy);
      copy.destination = areas_[to] + shape.destination;
      copy.source = areas_[from] + shape.source;
      copies.push_back(copy);
    }
    queue.copy(copies);
  }

  Area area_for_the_device() { return static_cast<Area>(dice_.below(kPageable)); }

  void give_fill(backend::Queue& queue) {
    const Area area = area_for_the_device();
    const size_t bytes = some_size(kBytes);
    const size_t offset = place_for(bytes);
    const auto value = static_cast<uint8_t>(dice_.below(256));
    std::memset(model_[area].data() + offset, value, bytes);
    queue.fill(areas_[area] + offset, value, bytes);
  }

  void give_kernel(backend::Queue& queue) {
    const Area to = area_for_the_device();
    const Area from = area_for_the_device();
    const auto words = [](uintptr_t first, uintptr_t second) {
      return std::array{reinterpret_cast<base::Word>(first), reinterpret_cast<base::Word>(second),
                        reinterpret_cast<base::Word>(kBytes)};
    };
    add_bytes(words(modelled(to, 0), modelled(from, 0)));
    queue.launch(launch_of(kernel_, arguments_.emplace_back(words(areas_[to], areas_[from]))));
  }

  Dice dice_;
  Kernel kernel_ = kernel_of(add_bytes);
  std::array<uint8_t, kBytes> pageable_{};
  std::array<uintptr_t, 4> areas_{};
  std::array<std::array<uint8_t, kBytes>, 4> model_{};
  std::deque<std::vector<Copy>> copies_;
  std::deque<std::array<base::Word, 3>> arguments_;
  std::deque<base::Nanoseconds> times_;
  std::vector<backend::SyncPoint> sync_points_;
};

void run_batches(FakeGpu& gpu, uint64_t seed, int count) {
  World world(gpu, seed);
  Dice dice(seed);
  for (int batch = 0; batch < count; ++batch) {
    Borrowed queue(gpu, dice.one_in(2) ? QueueMode::kBlocking : QueueMode::kDeferred);
    world.give_commands(*queue);
    if (dice.one_in(4)) world.wait_for_a_sync_point();
    const base::Status status = dice.one_in(4) ? queue->finish() : queue.end();
    ASSERT_STREQ(status.reason(), "");
    ASSERT_TRUE(world.matches_model()) << "seed " << seed << ", batch " << batch;
  }
}

TEST(StreamBatches, DoWhatTheirCommandsWouldOneByOne) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    run_batches(new_gpu(seed, seed == 0 ? Tuning{} : kTinyTuning), seed, 80);
  }
}

TEST(StreamBatches, ShareLanesAndStagingAmongThreads) {
  FakeGpu& gpu = new_gpu(1, kTinyTuning);
  on_threads(6, [&](uint32_t index) { run_batches(gpu, index, 60); });
}

// Each batch is given while those before it are in flight, and follows the last of them.
TEST(StreamBatches, KeepTheirOrderWhenOneFollowsAnother) {
  FakeGpu& gpu = new_gpu(2, kTinyTuning);
  int followers = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    World world(gpu, seed);
    Dice dice(seed);
    std::deque<Borrowed> queues;
    std::deque<Ending> endings;
    for (std::optional<backend::SyncPoint> last = backend::SyncPoint{};
         last && queues.size() < 6;) {
      if (dice.one_in(2)) {  // It takes the end of the stream, so that the next needs another.
        queues.emplace_back(gpu, QueueMode::kDeferred)->follow(*last);
        queues.back()->then(endings.emplace_back());
      }
      backend::Queue& queue = *queues.emplace_back(gpu, QueueMode::kDeferred);
      followers += last->timeline != nullptr ? 1 : 0;
      queue.follow(*last);
      world.give_commands(queue);
      last = queue.submit();
      queue.then(endings.emplace_back());
    }
    for (Ending& ending : endings) ASSERT_STREQ(ending.await().reason(), "");
    ASSERT_TRUE(world.matches_model()) << "seed " << seed;
  }
  EXPECT_GT(followers, 0);
}

void fail_each_call_in_turn(QueueMode mode, uint64_t seed) {
  FakeGpu& gpu = new_gpu(seed, kTinyTuning);
  for (int call = 0;; ++call) {
    FakeGpu& used = call < 12 ? new_gpu(seed, kTinyTuning) : gpu;  // A new one makes more calls.
    World world(used, seed);
    used.fail_call(call);
    base::Status status;
    {
      Borrowed queue(used, mode);
      world.give_commands(*queue);
      status = queue.end();
    }
    const bool has_failed_a_call = used.fail_call(-1);
    ASSERT_TRUE(world.has_reached_its_sync_points());
    if (status.ok()) {
      ASSERT_TRUE(world.matches_model()) << "call " << call;  // It did without some staging.
    } else {
      ASSERT_THAT(status.reason(), testing::ContainsRegex("FAKE_ERROR|cannot pin"));
    }
    if (!has_failed_a_call) return;
    run_batches(used, seed, 1);
  }
}

TEST(StreamBatches, ReportAnErrorAtAnyCallAndLeaveTheDeviceUsable) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    fail_each_call_in_turn(QueueMode::kBlocking, seed);
    fail_each_call_in_turn(QueueMode::kDeferred, seed);
  }
}

}  // namespace
}  // namespace gantry::gpu
