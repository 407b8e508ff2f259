// The AQL queues of the fake ROCr. A packet is checked when the doorbell announces it, and started
// later. Kernels overlap unless a barrier says otherwise.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "common/serial_queue.h"
#include "hsa/launch.h"
#include "hsa/signals.h"
#include "hsa/system.h"

namespace gantry::fake::hsa {
namespace {

using ErrorCallback = void (*)(hsa_status_t, hsa_queue_t*, void*);

constexpr uint32_t kLeastPackets = 64;
constexpr int kMostQueues = 24;  ///< What one GPU runs without taking turns.

struct alignas(64) Packet {
  uint16_t header = HSA_PACKET_TYPE_INVALID << HSA_PACKET_HEADER_TYPE;
  std::array<std::byte, 62> rest{};

  int field(int shift, int width) const { return (header >> shift) & ((1 << width) - 1); }
  int type() const { return field(HSA_PACKET_HEADER_TYPE, HSA_PACKET_HEADER_WIDTH_TYPE); }
  bool has_barrier_bit() const { return field(HSA_PACKET_HEADER_BARRIER, 1) != 0; }
  int acquire_scope() const { return field(HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE, 2); }
  int release_scope() const { return field(HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE, 2); }

  bool operator==(const Packet&) const = default;
};

/// The way in which FAKE_GPU_FAIL has asked a kernel to fail.
struct Mishap {
  std::optional<int> queue_error = enter_call("kernel", HSA_STATUS_ERROR_EXCEPTION);
  bool resets_gpu = enter_call("reset", HSA_STATUS_ERROR).has_value();
};

/// Its handle is the address of its first part, which is what the caller sees.
class Queue : public hsa_queue_t {
 public:
  static constexpr const char* kName = "queue";

  Queue(const Agent& gpu, uint32_t packets, ErrorCallback on_error, void* data)
      : hsa_queue_t{.type = HSA_QUEUE_TYPE_MULTI,
                    .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                    .size = packets},
        gpu_(gpu),
        on_error_(on_error),
        data_(data),
        ring_(packets),
        doorbell_([this](hsa_signal_value_t index) { announce(index); }) {
    base_address = ring_.data();
    doorbell_signal.handle = Handles<Signal>::add(&doorbell_);
  }

  const Agent& gpu() const { return gpu_; }
  uint64_t read_index() const { return read_index_; }
  uint64_t claim(uint64_t packets) { return write_index_.fetch_add(packets); }
  void set_profiled(bool is_profiled) { is_profiled_ = is_profiled; }

  void close() {
    const std::scoped_lock guard(mutex_);
    require(has_stopped_ || (read_index_ == write_index_ && running_ == 0), "hsa_queue_destroy",
            "the queue has unfinished packets");
    Handles<Signal>::remove(doorbell_);
  }

 private:
  Packet& slot(uint64_t index) { return ring_[index % size]; }

  bool is_published(uint64_t index) {
    return Packet{.header = std::atomic_ref(slot(index).header).load()}.type() !=
           HSA_PACKET_TYPE_INVALID;
  }

  /// A packet may be announced before an earlier one is, and then has to wait for it.
  void announce(uint64_t index) {
    trace("doorbell");
    const std::scoped_lock guard(mutex_);
    require(index < write_index_, "a doorbell", "it names a slot that nobody has claimed");
    if (index < accepted_) return;
    require(index - read_index_ < size, "a doorbell", "the queue has overflowed");
    require(is_published(index), "a doorbell", "its packet has not been published");
    announced_ = std::max(announced_, index + 1);
    for (; accepted_ < announced_ && is_published(accepted_); ++accepted_) accept(slot(accepted_));
  }

  void accept(const Packet& packet) {
    require(packet.header >> 13 == 0 && packet.acquire_scope() <= HSA_FENCE_SCOPE_SYSTEM &&
                packet.release_scope() <= HSA_FENCE_SCOPE_SYSTEM,
            "a packet", "its header has reserved bits set");
    if (packet.type() == HSA_PACKET_TYPE_BARRIER_AND) return accept_barrier(packet);
    require(packet.type() == HSA_PACKET_TYPE_KERNEL_DISPATCH, "a packet", "its type is unknown");
    accept_dispatch(packet);
  }

  void accept_barrier(const Packet& packet) {
    const auto barrier = std::bit_cast<hsa_barrier_and_packet_t>(packet);
    require(barrier.reserved0 == 0 && barrier.reserved1 == 0 && barrier.reserved2 == 0,
            "a barrier packet", "a reserved field is not zero");
    std::vector<Signal*> awaited;
    for (const hsa_signal_t handle : barrier.dep_signal) {
      if (Signal* signal = find_signal_if_any(handle, "a barrier packet")) {
        awaited.emplace_back(signal)->will_await();
      }
    }
    Signal* done = owe(barrier.completion_signal);
    processor_.push([=, this] {
      if (!start(packet)) return;
      const uint64_t started = read_clock();
      for (Signal* signal : awaited) signal->await_zero();
      finish(done, started);
    });
  }

  // The fake has no caches that could show a missing fence, so it insists on the widest.
  void accept_dispatch(const Packet& packet) {
    require(packet.acquire_scope() == HSA_FENCE_SCOPE_SYSTEM &&
                packet.release_scope() == HSA_FENCE_SCOPE_SYSTEM,
            "a dispatch packet", "its fences do not have system scope");
    const auto dispatch = std::bit_cast<hsa_kernel_dispatch_packet_t>(packet);
    const Launch launch(dispatch, gpu_, *this);
    Signal* done = owe(dispatch.completion_signal);
    const Mishap mishap;
    processor_.push([=, this] {
      if (!start(packet)) return;
      SerialQueue* runner = take_runner();
      runner->push([=, this] { run(launch, mishap, done, runner); });
    });
  }

  static Signal* owe(hsa_signal_t completion) {
    Signal* signal = find_signal_if_any(completion, "a packet");
    if (signal != nullptr) signal->will_complete();
    return signal;
  }

  /// Frees the packet's slot. Returns false if the queue has stopped.
  bool start(const Packet& packet) {
    std::unique_lock guard(mutex_);
    idle_.wait(guard, [&] { return has_stopped_ || running_ == 0 || !packet.has_barrier_bit(); });
    if (has_stopped_) return false;
    require(slot(read_index_) == packet, "a packet", "it was overwritten before it was read");
    std::atomic_ref(slot(read_index_).header).store(Packet{}.header);
    ++read_index_;
    ++running_;
    return true;
  }

  void finish(Signal* done, uint64_t started) {
    const Stamp stamp{.gpu = &gpu_, .time = {.start = started, .end = read_clock()}};
    const std::scoped_lock guard(mutex_);
    if (done != nullptr) done->complete(is_profiled_ ? std::optional(stamp) : std::nullopt);
    --running_;
    idle_.notify_all();
  }

  SerialQueue* take_runner() {
    const std::scoped_lock guard(mutex_);
    if (idle_runners_.empty()) return new SerialQueue;
    SerialQueue* runner = idle_runners_.back();
    idle_runners_.pop_back();
    return runner;
  }

  void run(const Launch& launch, const Mishap& mishap, Signal* done, SerialQueue* runner) {
    const uint64_t started = read_clock();
    const Outcome outcome = launch.run();
    std::unique_lock guard(mutex_);
    idle_runners_.push_back(runner);
    const bool has_failed = outcome.has_failed() || mishap.queue_error || mishap.resets_gpu;
    has_stopped_ |= has_failed;
    guard.unlock();
    if (!has_failed) return finish(done, started);
    // As on a GPU, the kernel's signal then never changes.
    if (mishap.resets_gpu) return raise_reset(gpu_);
    if (outcome.bad_address) return raise_memory_fault(gpu_, *outcome.bad_address);
    require(on_error_ != nullptr, "a queue", "it has an error, and no callback to report it to");
    on_error_(static_cast<hsa_status_t>(mishap.queue_error.value_or(outcome.queue_error)), this,
              data_);
  }

  const Agent& gpu_;
  ErrorCallback on_error_;
  void* data_;
  std::vector<Packet> ring_;
  Signal doorbell_;
  SerialQueue processor_;
  std::atomic<uint64_t> write_index_ = 0;
  std::atomic<uint64_t> read_index_ = 0;
  std::atomic<bool> is_profiled_ = false;

  std::mutex mutex_;
  std::condition_variable idle_;
  uint64_t announced_ = 0;
  uint64_t accepted_ = 0;
  int running_ = 0;
  bool has_stopped_ = false;
  std::vector<SerialQueue*> idle_runners_;
};

std::array<std::atomic<int>, 64> queues_of_gpu{};

Queue& find_queue(const hsa_queue_t* queue, const char* function) {
  check_running(function);
  return Handles<Queue>::find(reinterpret_cast<uint64_t>(queue), function);
}

}  // namespace
}  // namespace gantry::fake::hsa

using namespace gantry::fake::hsa;

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              ErrorCallback callback, void* data, uint32_t /*private_segment_size*/,
                              uint32_t /*group_segment_size*/, hsa_queue_t** queue) {
  if (const hsa_status_t error = enter(__func__)) return error;
  const Agent& gpu = find_gpu(agent, __func__);
  require(std::has_single_bit(size) && size <= most_packets(), __func__, "the size is invalid");
  require(type == HSA_QUEUE_TYPE_MULTI, __func__, "the fake has only queues for many producers");
  if (++queues_of_gpu.at(gpu.index) > kMostQueues) {
    --queues_of_gpu[gpu.index];
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  auto* made = new Queue(gpu, std::max(size, kLeastPackets), callback, data);
  Handles<Queue>::add(made);
  return answer<hsa_queue_t*>(static_cast<void*>(queue), made);
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  if (const hsa_status_t error = enter(__func__)) return error;
  Queue& found = find_queue(queue, __func__);
  found.close();
  --queues_of_gpu[found.gpu().index];
  Handles<Queue>::remove(found);
  return HSA_STATUS_SUCCESS;
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t* queue, uint64_t value) {
  return find_queue(queue, __func__).claim(value);
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t* queue) {
  return find_queue(queue, __func__).read_index();
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* queue, int enable) {
  if (const hsa_status_t error = enter(__func__)) return error;
  find_queue(queue, __func__).set_profiled(enable != 0);
  return HSA_STATUS_SUCCESS;
}
