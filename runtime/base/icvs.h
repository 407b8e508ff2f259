// The internal control variables that each task carries.
#pragma once

#include <climits>
#include <cstdint>

namespace gantry::base {

/// The values are those of omp_sched_t.
enum class ScheduleKind : uint8_t { kStatic = 1, kDynamic = 2, kGuided = 3, kAuto = 4 };

/// The values are those of omp_proc_bind_t.
enum class Binding : uint8_t { kFalse = 0, kTrue = 1, kPrimary = 2, kClose = 3, kSpread = 4 };

inline constexpr int kNoThreadLimit = INT_MAX;
inline constexpr int kMaxThreads = 32768;  ///< In one team.
inline constexpr int kMaxActiveLevels = 255;

/// Small enough to copy into every task.
struct Icvs {
  uintptr_t default_allocator = 1;  ///< An omp_allocator_handle_t; 1 is omp_default_mem_alloc.
  int32_t threads = 1;              ///< The first element of nthreads-var.
  int32_t thread_limit = kNoThreadLimit;
  int32_t default_device = 0;
  int32_t chunk = 0;  ///< Of run-sched-var; 0 stands for the kind's default.
  ScheduleKind schedule = ScheduleKind::kStatic;
  bool monotonic = false;
  bool dynamic = false;
  uint8_t max_active_levels = 1;
  Binding binding = Binding::kFalse;  ///< The first element of bind-var.
  uint8_t list_position = 0;          ///< How far nesting has advanced through the two lists.
  uint16_t unused = 0;                ///< Leaves no padding, so comparison is by whole words.

  bool operator==(const Icvs&) const = default;
};
static_assert(sizeof(Icvs) == 32);

}  // namespace gantry::base
