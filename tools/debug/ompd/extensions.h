// What `gantry where` asks beyond OMPD: whom a thread waits for, and what devices are doing.
#pragma once

#include <omp-tools.h>
#include <sys/types.h>

#include <cstdint>

#include "base/waiting.h"

extern "C" {

struct GantryWait {
  gantry::base::Wait what;
  bool is_critical;  ///< The lock is that of a critical construct.
  pid_t holder;      ///< The thread that holds the lock, or 0 if that is unknown.
  int device;
  uint32_t children;  ///< Of the current task, that are incomplete.
  uint32_t events;    ///< Of the team's detached tasks, that are unfulfilled.
};

/// Returns ompd_rc_unavailable if the thread is not waiting.
ompd_rc_t gantry_ompd_get_wait(ompd_thread_handle_t* thread, GantryWait* wait);

/// `place` is "file:line", or empty. `waiter` is 0 for a deferred construct.
using GantryVisitWork = void (*)(void* context, int device, const char* place, pid_t waiter);
ompd_rc_t gantry_ompd_visit_device_work(ompd_address_space_handle_t* space, GantryVisitWork visit,
                                        void* context);
}
