// The fake ROCr rejects what it claims to, so that passing on it means something.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <initializer_list>

#include "backends/hsa/machine.h"
#include "backends/hsa/packets.h"

namespace gantry::hsa {
namespace {

/// Each test dies in a fresh process, since the fake does not survive a fork.
class FakeRocrDeathTest : public testing::Test {
 protected:
  FakeRocrDeathTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_STREQ(discover(machine_).reason(), "");
  }

  const Gpu& gpu(int index = 0) const { return machine_.gpus.at(index); }

  static char* allocate(const Pool& pool) {
    void* block = nullptr;
    hsa_amd_memory_pool_allocate(pool.handle, 64, 0, &block);
    return static_cast<char*>(block);
  }

  static hsa_signal_t new_signal(hsa_signal_value_t value = 1) {
    hsa_signal_t signal{};
    hsa_signal_create(value, 0, nullptr, &signal);
    return signal;
  }

  void copy_in(void* to, const void* from, size_t bytes) const {
    hsa_amd_memory_async_copy(to, gpu().agent, from, gpu().cpu, bytes, 0, nullptr, new_signal());
  }

  void submit(std::initializer_list<Packet> packets) const {
    hsa_queue_t* queue = nullptr;
    hsa_queue_create(gpu().agent, 64, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, 0, 0, &queue);
    std::ranges::copy(packets, static_cast<Packet*>(queue->base_address));
    hsa_queue_add_write_index_relaxed(queue, packets.size());
    hsa_signal_store_screlease(queue->doorbell_signal, packets.size() - 1);
  }

 private:
  Machine machine_;
};

TEST_F(FakeRocrDeathTest, RejectsWrongHandles) {
  EXPECT_DEATH(hsa_signal_load_scacquire({gpu().agent.handle}), "is not a live signal");
  char* block = allocate(gpu().device_pool);
  EXPECT_DEATH(hsa_amd_memory_pool_free(block + 1), "not the start of a live block");
}

TEST_F(FakeRocrDeathTest, RejectsMemoryThatTheGpuCannotReach) {
  char* own = allocate(gpu().device_pool);
  char* pinned = allocate(gpu().host_pool);
  const std::array<char, 8> pageable{};
  EXPECT_DEATH(copy_in(own, pageable.data(), 8), "source: the 8 bytes .* not within a block");
  EXPECT_DEATH(copy_in(own, pinned, 8), "source: GPU 0 has no access");
  EXPECT_DEATH(copy_in(own, pinned, 65), "destination: the 65 bytes .* not within a block");
  EXPECT_DEATH(copy_in(allocate(gpu(1).device_pool), pinned, 8), "no access to its own end");
}

TEST_F(FakeRocrDeathTest, RejectsAMisalignedRectangle) {
  const hsa_pitched_ptr_t rows{.base = allocate(gpu().device_pool), .pitch = 6};
  const hsa_dim3_t corner{};
  const hsa_dim3_t range{2, 2, 1};
  EXPECT_DEATH(hsa_amd_memory_async_copy_rect(&rows, &corner, &rows, &corner, &range, gpu().agent,
                                              hsaDeviceToDevice, 0, nullptr, new_signal()),
               "not aligned");
}

TEST_F(FakeRocrDeathTest, RejectsWrongPackets) {
  EXPECT_DEATH(submit({{.head = HSA_PACKET_TYPE_INVALID}}), "has not been published");
  EXPECT_DEATH(submit({{.head = HSA_PACKET_TYPE_AGENT_DISPATCH}}), "its type is unknown");
  EXPECT_DEATH(submit({{.head = HSA_PACKET_TYPE_BARRIER_AND | 1 << 16}}), "a reserved field");
  EXPECT_DEATH(submit({{.head = HSA_PACKET_TYPE_KERNEL_DISPATCH}}), "system scope");
  const uint32_t fences = HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                          HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  EXPECT_DEATH(submit({{.head = HSA_PACKET_TYPE_KERNEL_DISPATCH | fences}}), "live kernel object");
}

TEST_F(FakeRocrDeathTest, RejectsASignalThatIsStillInUse) {
  const hsa_signal_t gate = new_signal();
  const hsa_signal_t passed = new_signal(0);
  const hsa_signal_t done = new_signal();
  const Packet held = barrier_packet(Order::kAfterStarts, {gate, passed}, done);
  EXPECT_DEATH(submit({held, held}), "two pieces of work");
  EXPECT_DEATH((submit({held}), hsa_signal_store_screlease(done, 1)), "work is under way");
  EXPECT_DEATH((submit({held}), hsa_signal_store_screlease(passed, 1)), "used again before");
}

}  // namespace
}  // namespace gantry::hsa
