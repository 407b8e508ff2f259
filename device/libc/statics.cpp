// What C++ needs for objects with static storage.
#include "atomic.h"
#include "heap.h"

namespace gantry::device {
namespace {

using atomic::kDevice;

struct Destructor {
  void (*function)(void*);
  void* object;
  Destructor* next;
};

Destructor* newest;

/// Of a local static's guard, whose first byte the compiled code tests.
enum Guard : uint32_t { kUntouched = 0, kDone = 1, kBusy = 0x100 };

// Clang passes AMD's guards as global addresses, and a call of another type is hidden from passes.
#ifdef __AMDGPU__
using GuardWord = __attribute__((address_space(1))) uint32_t;
#else
using GuardWord = uint32_t;
#endif

uint32_t& generic(GuardWord* guard) {
  return *reinterpret_cast<uint32_t*>(reinterpret_cast<uintptr_t>(guard));
}

}  // namespace

GANTRY_LIBRARY_API int __cxa_atexit(void (*function)(void*), void* object, void* /*library*/) {
  auto* added = static_cast<Destructor*>(heap::allocate(sizeof(Destructor), "a destructor"));
  *added = {.function = function, .object = object, .next = atomic::load<kDevice>(newest)};
  while (!atomic::replace<kDevice>(newest, added->next, added)) {
  }
  return 0;
}

// It runs in a kernel of its own, after all that added to the list have ended.
[[gnu::destructor]] static void run_destructors() {
  while (Destructor* destructor = newest) {
    newest = destructor->next;
    destructor->function(destructor->object);
    heap::free(destructor);
  }
}

GANTRY_LIBRARY_API int __cxa_guard_acquire(GuardWord* guard) {
  uint32_t seen = kUntouched;
  if (atomic::replace<kDevice>(generic(guard), seen, uint32_t{kBusy})) return 1;
  // The lanes of an AMD wave come here one at a time: see locks_within_a_wave.
  while (atomic::load<kDevice>(generic(guard)) != kDone) gpu::pause();
  atomic::fence<kDevice>();  // Pairs with __cxa_guard_release.
  return 0;
}

GANTRY_LIBRARY_API void __cxa_guard_release(GuardWord* guard) {
  atomic::fence<kDevice>();
  atomic::store<kDevice>(generic(guard), kDone);
}

}  // namespace gantry::device

extern "C" {
[[gnu::weak]] void* __dso_handle;
}
