// Waiting for tasks, and reducing across them. No two tasks of a thread run at once, so they can
// all work on the original of a variable.
#include "abi/ident.h"
#include "events.h"

namespace gantry::device {

using abi::Location;

GANTRY_API int32_t __kmpc_omp_taskwait(const Location* /*where*/, int32_t /*thread*/) {
  events::wait();
  return 0;
}

GANTRY_API void __kmpc_omp_wait_deps(const Location* /*where*/, int32_t /*thread*/, uint32_t count,
                                     const abi::Dependence* first, int32_t /*more_count*/,
                                     const void* /*more*/) {
  events::wait_for({first, count});
}

GANTRY_API void __kmpc_omp_taskwait_deps_51(const Location* /*where*/, int32_t /*thread*/,
                                            uint32_t count, const abi::Dependence* first,
                                            int32_t /*more_count*/, const void* /*more*/,
                                            int32_t nowait) {
  if (nowait == 0) events::wait_for({first, count});
}

GANTRY_API int32_t __kmpc_omp_taskyield(const Location* /*where*/, int32_t /*thread*/,
                                        int32_t /*part*/) {
  gpu::pause();
  return 0;
}

GANTRY_API void __kmpc_taskgroup(const Location* /*where*/, int32_t /*thread*/) {}
GANTRY_API void __kmpc_end_taskgroup(const Location* /*where*/, int32_t /*thread*/) {
  events::wait();
}

GANTRY_API void* __kmpc_taskred_init(int32_t /*thread*/, int32_t /*count*/, const void* /*items*/) {
  return nullptr;
}

GANTRY_API void* __kmpc_taskred_modifier_init(const Location* /*where*/, int32_t /*thread*/,
                                              int32_t /*is_worksharing*/, int32_t /*count*/,
                                              const void* /*items*/) {
  return nullptr;
}

GANTRY_API void __kmpc_task_reduction_modifier_fini(const Location* /*where*/, int32_t /*thread*/,
                                                    int32_t /*is_worksharing*/) {
  events::wait();
}

GANTRY_API void* __kmpc_task_reduction_get_th_data(int32_t /*thread*/, void* /*group*/,
                                                   void* variable) {
  return variable;
}

}  // namespace gantry::device
