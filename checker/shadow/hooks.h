// What checked kernels call. Each function acts for the running simulated thread.
#pragma once

#include <cstddef>
#include <cstdint>

#include "checker/shadow/image.h"

namespace gantry::check {

/// Goes with a value through a function. It is zero for a sound value. For one that was loaded from
/// unwritten memory it is twice the SiteId of the load, plus kComputed once it is more than a copy.
using Taint = uint32_t;
inline constexpr Taint kComputed = 1;

/// How an access is to go on.
struct Verdict {
  void* address;   ///< A harmless one if the access is out of bounds.
  uint64_t taint;  ///< Of what it reads.
};

#pragma GCC visibility push(default)
extern "C" {

/// Comes before any access. `stored` is the taint of what it writes.
Verdict gantry_check_access(void* address, SiteId site, Taint stored);

// The same for plain accesses of the usual sizes.
Verdict gantry_check_read_1(void* address, SiteId site, Taint stored);
Verdict gantry_check_read_2(void* address, SiteId site, Taint stored);
Verdict gantry_check_read_4(void* address, SiteId site, Taint stored);
Verdict gantry_check_read_8(void* address, SiteId site, Taint stored);
Verdict gantry_check_write_1(void* address, SiteId site, Taint stored);
Verdict gantry_check_write_2(void* address, SiteId site, Taint stored);
Verdict gantry_check_write_4(void* address, SiteId site, Taint stored);
Verdict gantry_check_write_8(void* address, SiteId site, Taint stored);

/// These two stand in for memmove and memset. The site of the read follows that of the write.
void gantry_check_move(void* to, void* from, size_t bytes, SiteId site);
void gantry_check_fill(void* to, uint32_t value, size_t bytes, SiteId site);

/// An access has left the object that its address came from. Returns a harmless address.
void* gantry_check_overrun(void* address, size_t bytes, void* object, size_t object_bytes,
                           SiteId site);

/// A tainted value decides something.
void gantry_check_misuse(Taint taint);

/// A write to a kernel's own copy of the captured variable `name`, which nothing reads afterwards.
void gantry_check_unread_copy(const char* name, SiteId site);

/// A variable on the stack, with a gap on each side, begins. The newest `count` of them end.
void gantry_check_begin_local(void* address, size_t bytes);
void gantry_check_end_locals(uint32_t count);

/// Names the user's call that leads into code without lines. Returns the one before.
SiteId gantry_check_set_caller(SiteId site);

/// The runtime has handed out a block of its heap, or a variable that threads share; it is about to
/// take either back; or it is about to move a block into a new one.
void gantry_check_allocated(void* address);
void gantry_check_shared(void* address, size_t bytes);
void gantry_check_freeing(void* address);
void gantry_check_unsharing(void* address);
void gantry_check_reallocating(void* to, void* from);

/// Before an atomic write, and after an atomic read. `is_ordered` is 0 for a relaxed one.
void gantry_check_publish(void* address, uint32_t is_ordered, SiteId site);
void gantry_check_observe(void* address, uint32_t is_ordered);
void gantry_check_fence();

/// Before the barrier of a whole team, and that of a region's first `threads`.
void gantry_check_team_barrier(SiteId site);
void gantry_check_region_barrier(uint32_t threads);
}
#pragma GCC visibility pop

}  // namespace gantry::check
