#include "checker/shadow/hooks.h"

#include "checker/shadow/team_watch.h"

namespace gantry::check {
namespace {

TeamWatch& watch() { return TeamWatch::running(); }
uintptr_t number(const void* address) { return reinterpret_cast<uintptr_t>(address); }

}  // namespace

Verdict gantry_check_access(void* address, SiteId site, Taint stored) {
  return watch().access(address, site, stored);
}

#define GANTRY_CHECK_WORD(bytes, Word)                                           \
  Verdict gantry_check_read_##bytes(void* address, SiteId site, Taint stored) {  \
    return watch().access_word<Word, false>(address, site, stored);              \
  }                                                                              \
  Verdict gantry_check_write_##bytes(void* address, SiteId site, Taint stored) { \
    return watch().access_word<Word, true>(address, site, stored);               \
  }

GANTRY_CHECK_WORD(1, uint8_t)
GANTRY_CHECK_WORD(2, uint16_t)
GANTRY_CHECK_WORD(4, uint32_t)
GANTRY_CHECK_WORD(8, uint64_t)

void gantry_check_move(void* to, void* from, size_t bytes, SiteId site) {
  watch().move(to, from, bytes, site);
}

void gantry_check_fill(void* to, uint32_t value, size_t bytes, SiteId site) {
  watch().fill(to, value, bytes, site);
}

void* gantry_check_overrun(void* address, size_t bytes, void* object, size_t object_bytes,
                           SiteId site) {
  return watch().overrun(number(address), bytes, number(object), object_bytes, site);
}

void gantry_check_misuse(Taint taint) { watch().misuse(taint); }

void gantry_check_unread_copy(const char* name, SiteId site) {
  watch().note_unread_copy(name, site);
}

void gantry_check_begin_local(void* address, size_t bytes) {
  watch().begin_local(number(address), bytes);
}

void gantry_check_end_locals(uint32_t count) { watch().end_locals(count); }
SiteId gantry_check_set_caller(SiteId site) { return watch().set_caller(site); }

void gantry_check_allocated(void* address) { watch().note_allocation(number(address)); }
void gantry_check_shared(void* address, size_t bytes) {
  watch().note_sharing(number(address), bytes);
}
void gantry_check_freeing(void* address) { watch().note_free(number(address)); }
void gantry_check_unsharing(void* address) { watch().note_unsharing(number(address)); }

void gantry_check_reallocating(void* to, void* from) {
  watch().note_reallocation(number(to), number(from));
}

void gantry_check_publish(void* address, uint32_t is_ordered, SiteId site) {
  watch().publish(number(address), is_ordered != 0, site);
}

void gantry_check_observe(void* address, uint32_t is_ordered) {
  watch().observe(number(address), is_ordered != 0);
}

void gantry_check_fence() { watch().fence(); }
void gantry_check_team_barrier(SiteId site) { watch().arrive_with_team(site); }
void gantry_check_region_barrier(uint32_t threads) { watch().arrive_with_region(threads); }

}  // namespace gantry::check
