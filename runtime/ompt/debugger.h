// The runtime's side of OMPD. The debugger's side is in tools/debug.
#pragma once

#include <cstddef>
#include <cstdint>

#include "offload/flight.h"
#include "ompt/activation.h"
#include "team/thread.h"

namespace gantry::entry::ompt {

/// Where a debugger starts reading. It is exported as `gantry_debug_roots`.
struct DebugRoots {
  /// The OMPD library reads the runtime's own structures, so it must come from the same source.
  static constexpr uint64_t kLayout = (sizeof(team::Team) << 48) + (sizeof(team::Member) << 32) +
                                      (sizeof(Level) << 16) + sizeof(team::ListedThread);

  uint64_t layout = kLayout;
  team::ListedThread* const* threads = &team::ListedThread::first;
  offload::Flight* const* deferred = &offload::Flight::first_deferred;
  base::AnyFunction gcc_adapter = nullptr;  ///< See team::PlainBody.
  ptrdiff_t record_from_running = 0;        ///< The distance to a thread's ThreadRecord.
  const char* settings = nullptr;           ///< As they are displayed; only with OMP_DEBUG.
};

/// Tells debuggers where the OMPD library is.
void start_debugging();

}  // namespace gantry::entry::ompt
