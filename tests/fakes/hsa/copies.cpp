// The copy engines of the fake ROCr. Each works in order, and no two keep step with each other.
#include <atomic>
#include <map>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "common/serial_queue.h"
#include "hsa/blocks.h"
#include "hsa/signals.h"

namespace gantry::fake::hsa {
namespace {

/// The rows at one end of a copy.
struct End {
  uintptr_t address;
  size_t pitch;
};

struct Transfer {
  const Agent* engine_owner;
  hsa_amd_copy_direction_t direction;
  End to;
  End from;
  size_t bytes;
  size_t rows;

  size_t extent(const End& end) const { return (rows - 1) * end.pitch + bytes; }

  void check() const {
    require_access(*engine_owner, to.address, extent(to), "a copy's destination");
    require_access(*engine_owner, from.address, extent(from), "a copy's source");
  }

  void run() const {
    check();  // Again: the memory may have been freed, or its agents changed.
    for (size_t row = 0; row < rows; ++row) {
      const uintptr_t target = to.address + row * to.pitch;
      const uintptr_t source = from.address + row * from.pitch;
      require(target + bytes <= source || source + bytes <= target, "a copy", "its ends overlap");
      std::memcpy(reinterpret_cast<void*>(target), reinterpret_cast<void*>(source), bytes);
    }
  }
};

SerialQueue& engine_for(const Transfer& transfer) {
  static std::mutex mutex;
  [[clang::no_destroy]] static std::map<std::pair<const Agent*, int>, SerialQueue> engines;
  const std::scoped_lock guard(mutex);
  return engines[{transfer.engine_owner, transfer.direction}];
}

/// Some copies start sooner than a kernel would and some later, so that neither order is a given.
int extra_delays(SerialQueue& engine) {
  static std::atomic<unsigned> starts = 0;
  return engine.has_reached(engine.end()) && ++starts % 3 == 0 ? 8 : 0;
}

void submit(const Transfer& transfer, std::span<const hsa_signal_t> dependences,
            hsa_signal_t completion, const char* function) {
  require(transfer.bytes > 0 && transfer.rows > 0, function, "an empty copy never signals");
  require(dependences.empty() == (dependences.data() == nullptr), function,
          "the dependences and their number disagree");
  transfer.check();
  std::vector<Signal*> awaited;
  for (const hsa_signal_t signal : dependences) {
    awaited.emplace_back(&Handles<Signal>::find(signal.handle, function))->will_await();
  }
  Signal* done = &Handles<Signal>::find(completion.handle, function);
  done->will_complete();
  const bool fails = enter_call("copy", HSA_STATUS_ERROR).has_value();
  SerialQueue& engine = engine_for(transfer);
  const int delays = extra_delays(engine);
  engine.push([=] {
    for (int i = 0; i < delays; ++i) dawdle();
    for (Signal* signal : awaited) signal->await_zero();
    if (fails) return done->complete_with_error();
    transfer.run();
    done->complete();
  });
}

/// A GPU may be named for any memory that it reaches, but a CPU only for the host's.
const Agent& agent_of_end(hsa_agent_t handle, const void* address, const char* function) {
  const Agent& agent = Handles<Agent>::find(handle.handle, function);
  const std::optional<Block> block = find_block(reinterpret_cast<uintptr_t>(address));
  require(!block || block->admits(agent), function, "an agent has no access to its own end");
  return agent;
}

End end_of_rectangle(const hsa_pitched_ptr_t& rows, const hsa_dim3_t& offset,
                     const hsa_dim3_t& range, const char* function) {
  const auto base = reinterpret_cast<uintptr_t>(rows.base);
  require((base | rows.pitch | rows.slice) % 4 == 0, function, "a base or pitch is not aligned");
  require(uint64_t{offset.x} + range.x <= rows.pitch, function, "a row is wider than its pitch");
  require(offset.z == 0 && range.z == 1, function, "the fake copies only one layer");
  return {.address = base + offset.y * rows.pitch + offset.x, .pitch = rows.pitch};
}

}  // namespace
}  // namespace gantry::fake::hsa

using namespace gantry::fake::hsa;

hsa_status_t hsa_amd_memory_async_copy(void* dst, hsa_agent_t dst_agent, const void* src,
                                       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
                                       const hsa_signal_t* dep_signals,
                                       hsa_signal_t completion_signal) {
  if (const hsa_status_t error = enter(__func__)) return error;
  const Agent& to = agent_of_end(dst_agent, dst, __func__);
  const Agent& from = agent_of_end(src_agent, src, __func__);
  require(to.is_gpu() || from.is_gpu(), __func__, "the fake copies only with a GPU's engine");
  Transfer transfer{.engine_owner = &to,
                    .direction = hsaHostToDevice,
                    .to = {.address = reinterpret_cast<uintptr_t>(dst)},
                    .from = {.address = reinterpret_cast<uintptr_t>(src)},
                    .bytes = size,
                    .rows = 1};
  if (to.is_gpu()) transfer.check();  // Between two GPUs, either one's engine may be chosen.
  if (to.is_gpu() && from.is_gpu() && &to != &from) {
    gantry::fake::trace("GPU %d copies %zu bytes to GPU %d", from.index, size, to.index);
  }
  if (from.is_gpu()) {
    transfer.engine_owner = &from;
    transfer.direction = to.is_gpu() ? hsaDeviceToDevice : hsaDeviceToHost;
  }
  submit(transfer, {dep_signals, num_dep_signals}, completion_signal, __func__);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy_rect(
    const hsa_pitched_ptr_t* dst, const hsa_dim3_t* dst_offset, const hsa_pitched_ptr_t* src,
    const hsa_dim3_t* src_offset, const hsa_dim3_t* range, hsa_agent_t copy_agent,
    hsa_amd_copy_direction_t dir, uint32_t num_dep_signals, const hsa_signal_t* dep_signals,
    hsa_signal_t completion_signal) {
  if (const hsa_status_t error = enter(__func__)) return error;
  require(dir != hsaHostToHost, __func__, "it cannot copy from host to host");
  if (gantry::fake::number_from_environment("HSA_ENABLE_SDMA", 1) == 0) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  submit({.engine_owner = &find_gpu(copy_agent, __func__),
          .direction = dir,
          .to = end_of_rectangle(*dst, *dst_offset, *range, __func__),
          .from = end_of_rectangle(*src, *src_offset, *range, __func__),
          .bytes = range->x,
          .rows = range->y},
         {dep_signals, num_dep_signals}, completion_signal, __func__);
  return HSA_STATUS_SUCCESS;
}
