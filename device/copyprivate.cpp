// The copyprivate clause. One thread cannot read another's stack, so the values pass through the
// heap. Clang tells neither their sizes nor their types, so each gets a slot of a fixed size.
#include "abi/ident.h"
#include "barrier.h"
#include "heap.h"

namespace gantry::device {
namespace {

constexpr size_t kSlotBytes = 4096;
constexpr uint64_t kUntouched = 0x6761'6e74'7279'2e2e;

struct alignas(heap::kAlignment) Slot {
  char value[kSlotBytes];  ///< All zero at first, which stands in for a constructor.
  uint64_t guard;
};

/// Assigns each variable of one list of addresses to that of another.
using Assign = void (*)(void* to, void* from);

GANTRY_PER_BLOCK Shared<void**> passed;

void** publish(void* own, size_t count, Assign assign) {
  auto* slots = static_cast<Slot*>(
      heap::allocate(count * (sizeof(Slot) + sizeof(void*)), "a copyprivate clause"));
  auto** list = reinterpret_cast<void**>(slots + count);
  for (size_t i = 0; i < count; ++i) {
    slots[i] = {.guard = kUntouched};
    list[i] = slots + i;
  }
  assign(list, own);
  for (size_t i = 0; i < count; ++i) {
    if (slots[i].guard != kUntouched) {
      fail(
          "a variable in a copyprivate clause has more than %u bytes, which is a GPU's limit; "
          "copy it through a shared variable",
          kSlotBytes);
    }
  }
  return list;
}

}  // namespace

/// For variables that the compiler has put where the whole team can reach them.
GANTRY_API void __gantry_copy_reachable(const abi::Location* /*where*/, int32_t /*thread*/,
                                        size_t list_bytes, void* own, Assign assign,
                                        int32_t ran_the_single) {
  if (state::team_size() == 1) return;
  if (ran_the_single != 0)
    passed = static_cast<void**>(
        __builtin_memcpy(heap::allocate(list_bytes, "a copyprivate clause"), own, list_bytes));
  team_barrier();
  if (ran_the_single == 0) assign(own, passed);
  team_barrier();
  if (ran_the_single != 0) heap::free(passed);
}

GANTRY_API void __kmpc_copyprivate(const abi::Location* /*where*/, int32_t /*thread*/,
                                   size_t list_bytes, void* own, Assign assign,
                                   int32_t ran_the_single) {
  if (state::team_size() == 1) return;
  if (ran_the_single != 0) passed = publish(own, list_bytes / sizeof(void*), assign);
  team_barrier();
  if (ran_the_single == 0) assign(own, passed);
  team_barrier();
  if (ran_the_single != 0) heap::free(passed[0]);
}

}  // namespace gantry::device
