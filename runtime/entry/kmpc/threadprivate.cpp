// Threadprivate variables.
#include "team/threadprivate.h"

#include <cstddef>
#include <cstdint>

#include "abi/export.h"
#include "abi/location.h"
#include "team/current.h"
#include "team/thread.h"

namespace gantry::entry {

GANTRY_API void* __kmpc_threadprivate_cached(const abi::Location* /*where*/, int32_t /*thread*/,
                                             void* original, size_t size, void** cache) {
  team::current();

  return team::Thread::self().threadprivate.copy_of(original, size, cache,
                                                    task::thread_number == 0);
}

GANTRY_API void __kmpc_threadprivate_register(const abi::Location* /*where*/, void* original,
                                              team::ThreadprivateConstructor construct,
                                              void* /*copy_construct*/,
                                              team::ThreadprivateDestructor destroy) {
  team::register_threadprivate(original, construct, destroy);
}

}  // namespace gantry::entry
