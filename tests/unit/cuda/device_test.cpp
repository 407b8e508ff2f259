// What no OpenMP program can see of the CUDA backend, on the fake driver.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <array>
#include <filesystem>

#include "backends/cuda/backend.h"
#include "base/os.h"

namespace gantry::cuda {
namespace {

using backend::Copy;
using backend::DeviceAddress;
using backend::MemoryKind;

class NoServices final : public backend::HostServices {
  void adopt_this_thread() override {}
  void finish_work_at_exit() override {}
  void run_kernel(int /*device_number*/, const backend::Launch& /*launch*/) override {}
};

class CudaDevice : public testing::Test {
 protected:
  // The backend asks the loader for a name, and gets the library that already has it.
  void SetUp() override {
    if (__has_feature(thread_sanitizer)) GTEST_SKIP() << "this build has no fake driver";
    const auto tests = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    ASSERT_NE(dlopen((tests / "fakes/cuda/libcuda.so.1").c_str(), RTLD_NOW), nullptr) << dlerror();
    static NoServices services;
    [[clang::no_destroy]] static Backend backend(services);
    ASSERT_EQ(backend.device_count(1), 1);
    static backend::Device& opened = backend.open(0, 0);
    device_ = &opened;
    queue_ = &opened.borrow_queue(backend::QueueMode::kBlocking);
  }

  backend::Device* device_ = nullptr;
  backend::Queue* queue_ = nullptr;
};

TEST_F(CudaDevice, GivesEveryKindOfMemoryAtAnyAlignment) {
  for (const MemoryKind kind : {MemoryKind::kDevice, MemoryKind::kHost, MemoryKind::kShared}) {
    for (size_t alignment = 1; alignment <= size_t{1} << 22; alignment *= 4) {
      const DeviceAddress address = device_->allocate(1000, alignment, kind);
      ASSERT_NE(address, 0);
      EXPECT_EQ(address % alignment, 0);
      queue_->fill(address, 1, 1000);
      EXPECT_STREQ(queue_->finish().reason(), "");
      device_->free(address, kind);
    }
  }
}

TEST_F(CudaDevice, CopiesRowsAtPitchesThatTheDriverRefuses) {
  constexpr size_t kFar = size_t{3} << 30;
  const DeviceAddress wide = device_->allocate(kFar + 4, 1, MemoryKind::kDevice);
  const DeviceAddress pinned = device_->allocate(12, 1, MemoryKind::kHost);
  auto& bytes = *new (reinterpret_cast<void*>(pinned)) std::array<char, 12>{"abc"};
  const std::array copies{Copy{.destination = wide,
                               .source = pinned,
                               .bytes = 3,
                               .direction = Copy::Direction::kOnDevice,
                               .rows = 2,
                               .destination_pitch = kFar,
                               .source_pitch = 0},
                          Copy{.destination = pinned + 3,
                               .source = wide,
                               .bytes = 2,
                               .direction = Copy::Direction::kOnDevice,
                               .rows = 2,
                               .destination_pitch = 2,
                               .source_pitch = kFar + 1}};
  queue_->copy(copies);
  EXPECT_STREQ(queue_->finish().reason(), "");
  EXPECT_STREQ(bytes.data(), "abcabbc");
}

// Only the order counts, which holds however slow the machine is.
TEST_F(CudaDevice, StampsAreOnTheHostsClock) {
  const DeviceAddress block = device_->allocate(1 << 20, 1, MemoryKind::kDevice);
  base::Nanoseconds before = 0;
  base::Nanoseconds after = 0;
  const base::Nanoseconds start = base::now();
  queue_->stamp(before);
  queue_->fill(block, 0, 1 << 20);
  queue_->stamp(after);
  EXPECT_STREQ(queue_->finish().reason(), "");
  EXPECT_LT(start, before);
  EXPECT_LT(before, after);
  EXPECT_LT(after, base::now());
}

}  // namespace
}  // namespace gantry::cuda
