// The main thread and the workers meet at the block's barrier before each region and after it.
#include "workers.h"

#include "events.h"
#include "heap.h"

namespace gantry::device::workers {
namespace {

constexpr size_t kUsualArguments = 32;

GANTRY_PER_BLOCK Shared<Wrapper> next_wrapper;  ///< Null to end.
GANTRY_PER_BLOCK Shared<uint32_t> next_place;
/// A copy of team::region_size, which could not be dropped from any kernel if a kept function read
/// it.
GANTRY_PER_BLOCK Shared<uint32_t> next_size;
GANTRY_PER_BLOCK Shared<void**> next_arguments;
GANTRY_PER_BLOCK Shared<void*> usual_arguments[kUsualArguments];

}  // namespace

GANTRY_API void __kmpc_begin_sharing_variables(void*** list, size_t count) {
  *list = next_arguments =
      count <= kUsualArguments
          ? (void**)usual_arguments
          : static_cast<void**>(heap::allocate(count * sizeof(void*), "a region's variables"));
}

GANTRY_API void __kmpc_end_sharing_variables() {
  if (next_arguments != (void**)usual_arguments) heap::free(next_arguments);
}

GANTRY_API void __kmpc_get_shared_variables(void*** list) { *list = next_arguments; }

GANTRY_API void __kmpc_kernel_prepare_parallel(Wrapper wrapper) { next_wrapper = wrapper; }

/// Returns whether the calling worker takes part.
GANTRY_KEPT_API [[gnu::noinline]] bool __kmpc_kernel_parallel(Wrapper* wrapper) {
  *wrapper = next_wrapper;
  if (*wrapper == nullptr || gpu::thread_id() >= next_size) return false;
  state::set_place(Place(next_place));
  return true;
}

// The next region gives the worker its place afresh.
GANTRY_KEPT_API void __kmpc_kernel_end_parallel() { __gantry_finish_tasks(); }

void run(Wrapper wrapper, void* const* arguments, size_t count, Place place, uint32_t size) {
  void** list = nullptr;
  __kmpc_begin_sharing_variables(&list, count);
  for (size_t i = 0; i < count; ++i) list[i] = arguments[i];
  __kmpc_kernel_prepare_parallel(wrapper);
  next_place = place.bits();
  next_size = team::region_size = size;
  gpu::sync_block();
  gpu::sync_block();
  if (count > kUsualArguments) __kmpc_end_sharing_variables();
}

void dismiss() {
  next_wrapper = nullptr;
  gpu::sync_block();
}

void serve() {
  for (;;) {
    gpu::sync_block();
    Wrapper wrapper = nullptr;
    const bool takes_part = __kmpc_kernel_parallel(&wrapper);
    if (wrapper == nullptr) return;
    if (takes_part) {
      wrapper(0, gpu::thread_id());
      __kmpc_kernel_end_parallel();
    }
    gpu::sync_block();
  }
}

}  // namespace gantry::device::workers
