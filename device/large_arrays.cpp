// Arrays of run-time length that are too large for a thread's stack, or that other threads must
// reach.
#include "gpu.h"
#include "heap.h"

namespace gantry::device {

/// Null if the array is to go on the stack.
GANTRY_API void* __gantry_try_array(size_t bytes, size_t alignment) {
  constexpr size_t kMostOnStack = 8192;  // Half of what a thread has by default.
  return bytes > kMostOnStack ? heap::try_allocate(bytes, alignment) : nullptr;
}

GANTRY_API void* __gantry_take_array(size_t bytes, size_t alignment) {
  return heap::allocate(bytes, "an array that threads share", alignment);
}

GANTRY_API void __gantry_free_array(void* array) {
  if (array != nullptr) heap::free(array);
}

}  // namespace gantry::device
