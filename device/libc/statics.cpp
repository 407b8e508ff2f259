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

GANTRY_LIBRARY_API int __cxa_guard_acquire(uint32_t* guard) {
  uint32_t seen = kUntouched;
  const bool is_first = atomic::replace<kDevice>(*guard, seen, uint32_t{kBusy});
  const bool is_beside_first = gpu::kLanesRunInLockstep && gpu::ballot(UINT64_MAX, is_first) != 0;
  if (is_first) return 1;
  // In lockstep the first lane cannot go on until its neighbours return, and they then stand still
  // until it is done. They wait a little all the same, for the simulator's lanes, which do not.
  constexpr uint32_t kRoundsBesideFirst = 10000;
  for (uint32_t round = 0; atomic::load<kDevice>(*guard) != kDone; ++round) {
    if (is_beside_first && round == kRoundsBesideFirst) break;
    gpu::pause();
  }
  atomic::fence<kDevice>();  // Pairs with __cxa_guard_release.
  return 0;
}

GANTRY_LIBRARY_API void __cxa_guard_release(uint32_t* guard) {
  atomic::fence<kDevice>();
  atomic::store<kDevice>(*guard, kDone);
}

}  // namespace gantry::device

extern "C" {
[[gnu::weak]] void* __dso_handle;
}
