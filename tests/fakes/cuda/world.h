// The fake driver's GPUs and contexts, and the checks that every call starts with.
//
// | FAKE_CUDA_GPUS=90,80    | The architecture of each GPU; "90,90" by default, and "" for none |
// | FAKE_CUDA_MEMORY=MIB    | Of each GPU; 81920 by default                                     |
// | FAKE_CUDA_VERSION=13000 | What cuDriverGetVersion says                                      |
// | FAKE_CUDA_PAGEABLE=1    | The GPUs reach pageable memory                                    |
// | FAKE_CUDA_PEERS=0       | The GPUs cannot reach each other                                  |
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <set>
#include <vector>

#include "base/function_ref.h"
#include "common/calls.h"
#include "common/serial_queue.h"
#include "fakes/cuda/declarations.h"

/// A GPU together with its primary context, which is the only kind here.
struct CUctx_st {
  int serial_number;  ///< Its place before CUDA_VISIBLE_DEVICES applies.
  int architecture;
  size_t memory_bytes;
  std::atomic<CUresult> error = CUDA_SUCCESS;  ///< Once set, every call gives it.

  // These are under world_lock().
  bool is_retained = false;
  size_t used_bytes = 0;
  size_t stack_bytes = 1024;
  std::set<CUcontext> peers;
  std::vector<gantry::fake::SerialQueue*> queues;
};

namespace gantry::cuda {

using fake::reject;

// Every GPU has an H100's dimensions.
inline constexpr int kProcessors = 132;
inline constexpr int kThreadsPerProcessor = 2048;
inline constexpr int kUsualSharedBytes = 48 << 10;
inline constexpr int kMostSharedBytes = 227 << 10;
inline constexpr int kMostPitch = INT32_MAX;

/// Guards every table. Nobody waits for a GPU while holding it.
std::mutex& world_lock();

int driver_version();
bool reaches_pageable_memory();

/// Reads the environment. Returns CUDA_ERROR_NO_DEVICE if no GPU is visible.
CUresult initialise();
const std::vector<CUcontext>& visible_gpus();

/// The calling thread's; the last one is current.
std::vector<CUcontext>& context_stack();

/// Returns when all the work that `context` has been given so far is done.
void drain(CUctx_st& context);

/// Runs `body` as the function `name`, unless an error is injected.
CUresult without_driver(const char* name, base::FunctionRef<CUresult()> body);

/// The same, for a function that may only follow cuInit in the same process.
CUresult with_driver(const char* name, base::FunctionRef<CUresult()> body);

/// The same, for one that needs a current context and fails if that has.
CUresult with_context(const char* name, base::FunctionRef<CUresult(CUctx_st&)> body);

/// The objects of one kind that exist. None is ever freed, so a stale handle is always caught.
template <class Object>
class Handles {
 public:
  Object* add(Object* object) {
    const std::scoped_lock guard(world_lock());
    live_.insert(object);
    return object;
  }

  void remove(Object* object) {
    const std::scoped_lock guard(world_lock());
    live_.erase(object);
  }

  /// Rejects a handle that does not exist, or that belongs to another context.
  Object& check(Object* handle, const CUctx_st& context, const char* kind) {
    const std::scoped_lock guard(world_lock());
    if (!live_.contains(handle)) reject("%p is no %s", static_cast<void*>(handle), kind);
    if (handle->context != &context) reject("the %s is not of the current context", kind);
    return *handle;
  }

 private:
  std::set<Object*> live_;
};

}  // namespace gantry::cuda
