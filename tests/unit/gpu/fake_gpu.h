// A vendor's driver in memory, which holds its callers to gpu/stream.h and runs commands late.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "backends/gpu/stream_device.h"
#include "dice.h"

namespace gantry::gpu {

/// A fake kernel is a host function, which returns false to fault.
using FakeKernel = bool (*)(std::span<const base::Word> arguments);

/// The kernels of every image, by name.
std::map<std::string, FakeKernel>& fake_kernels();

/// Sizes at which a few hundred bytes take every path.
inline constexpr Tuning kTinyTuning{.small_copy = 32,
                                    .block = 256,
                                    .chunk = 1024,
                                    .least_piece = 300,
                                    .depth = 2,
                                    .most_chunks = 3,
                                    .copy_threads = 2,
                                    .slice = 200,
                                    .most_shared_streams = 3};

/// Commands run only while some thread asks or waits, and streams take turns as a seed decides.
/// Like any device it lives for ever, so make it with `new`.
class FakeGpu final : public StreamDevice {
 public:
  struct Calls {
    int starts = 0;
    int streams = 0;
    int events = 0;
    int allocations = 0;
    int frees = 0;
    int unloads = 0;
    int copies = 0;
    int dispatches = 0;
    int records = 0;
    int stream_waits = 0;  ///< Of one stream for another.
    int host_waits = 0;
    int queries = 0;

    int total() const;
  };

  FakeGpu(StreamBackend& family, int number, uint64_t seed, const Tuning& tuning)
      : StreamDevice(family, number, tuning), dice_(seed) {}

  /// What has been called since the last time.
  Calls take_calls();

  /// While held, no kernel runs.
  void hold(bool is_held) { is_held_ = is_held; }

  /// Makes the call that is `count` calls away fail, once. Returns whether the last one came.
  bool fail_call(int count);

  /// For work that a test puts in a foreign stream itself.
  static Stream& stream_of(void* native);

  bool can_reach_peers = true;
  bool can_pin = true;

  const backend::Identity& identity() override { return identity_; }
  bool reaches_host_memory() override { return false; }
  base::Status pin(uintptr_t /*address*/, size_t /*bytes*/,
                   backend::DeviceAddress& /*on_device*/) override {
    return base::Status::error("this GPU pins nothing");
  }
  void unpin(uintptr_t /*address*/) override {}
  bool reaches(backend::Device& /*peer*/) override { return can_reach_peers; }
  const Limits& limits() override { return limits_; }
  base::Status start() override;
  base::Status load_image(backend::Image image, std::unique_ptr<Code>& code) override;
  backend::DeviceAddress allocate_memory(size_t bytes, size_t alignment,
                                         backend::MemoryKind kind) override;
  void free_memory(backend::DeviceAddress address, backend::MemoryKind kind) override;
  bool is_pinned(uintptr_t address, size_t bytes) override;
  base::Status make_stream(Stream::Use use, std::unique_ptr<Stream>& stream) override;
  base::Status make_event(Event::Kind kind, std::unique_ptr<Event>& event) override;
  Health health() override { return has_faulted_ ? Health::kFaulted : Health::kSound; }
  backend::NativeHandles native_handles() override { return {.device = number()}; }

  /// A stamp's time is the number of copies, fills and kernels that have run, plus this.
  static constexpr base::Nanoseconds kFirstTime = 1000;

 private:
  class FakeCode;
  class FakeEvent;
  class FakeStream;
  struct Command;

  struct Allocation {
    size_t bytes;
    backend::MemoryKind kind;
  };

  base::Status enter(int Calls::* count);
  bool lies_in(uintptr_t address, size_t bytes, backend::MemoryKind kind) const;
  void run_some();
  template <class Done>
  base::Status run_until(std::unique_lock<std::mutex>& guard, Done done);

  const backend::Identity identity_{.vendor_name = "fake", .runtime_name = "fake"};
  const Limits limits_{.processors = 1, .most_teams = 1, .most_threads = 1};
  std::mutex mutex_;
  Dice dice_;
  Calls calls_;
  int calls_to_failure_ = -1;
  bool has_started_ = false;
  base::Nanoseconds clock_ = kFirstTime;
  std::vector<FakeStream*> streams_;
  std::map<uintptr_t, Allocation> allocations_;
  std::atomic<bool> is_held_ = false;
  std::atomic<bool> has_faulted_ = false;
};

/// Takes any image, and offers as many devices as it is told.
class FakeGpus final : public StreamBackend {
 public:
  explicit FakeGpus(int count = 1);

  /// A device that the runtime does not know of.
  FakeGpu& make(uint64_t seed, const Tuning& tuning = {}) {
    return *new FakeGpu(*this, 0, seed, tuning);
  }

  bool recognises(backend::Image /*image*/) override { return true; }
  base::Status check(backend::Image /*image*/) override { return {}; }
  int device_count(int /*wanted*/) override { return count_; }
  backend::Device& open(int index, int number) override {
    return *new FakeGpu(*this, number, index, Tuning{});
  }

 private:
  int count_;
};

}  // namespace gantry::gpu
