// Target regions, in every spelling that Clang has used.
#include <cstdint>
#include <utility>

#include "abi/export.h"
#include "abi/offload.h"
#include "base/diagnostics.h"
#include "entry/tgt/call.h"
#include "offload/constructs.h"

namespace gantry::entry {
namespace {

using abi::Location;
using abi::Mapper;

constexpr int kRanOnDevice = 0;
constexpr int kRunOnHost = -1;

/// Clang 14 and older send it ahead of the launch.
constinit thread_local uint64_t next_trip_count = 0;

int launch(const Location* where, int64_t device, int32_t teams, int32_t threads,
           const void* region, const abi::KernelArguments& arguments, events::Caller caller) {
  if (!arguments.is_known()) [[unlikely]] {
    base::fail(
        "%sthis region was compiled by a Clang that this version of Gantry does not know "
        "(kernel arguments version %u); compile it with Clang 19, 22 or 23",
        abi::message_prefix(where).c_str(), arguments.version);
  }
  const bool ran = offload::run_target(
      {.where = where, .device = device, .arrays = arguments.arrays(), .caller = caller},
      {.region = region,
       .teams = teams,
       .threads = threads,
       .trip_count = arguments.trip_count,
       .dynamic_shared_bytes = arguments.dynamic_shared_bytes(),
       .environment = arguments.environment(),
       .teams_yz = arguments.teams_yz(),
       .threads_yz = arguments.threads_yz()});
  return ran ? kRanOnDevice : kRunOnHost;
}

int launch_old(const offload::Construct& construct, const void* region, int32_t teams,
               int32_t threads) {
  const bool ran = offload::run_target(construct, {.region = region,
                                                   .teams = teams,
                                                   .threads = threads,
                                                   .trip_count = std::exchange(next_trip_count, 0),
                                                   .dynamic_shared_bytes = 0});
  return ran ? kRanOnDevice : kRunOnHost;
}

}  // namespace

GANTRY_API int __tgt_target_kernel(const Location* where, int64_t device, int32_t teams,
                                   int32_t threads, const void* region,
                                   const abi::KernelArguments* arguments) {
  const TargetCall call;
  return launch(where, device, teams, threads, region, *arguments, GANTRY_CALLER);
}

GANTRY_API int __tgt_target_kernel_nowait(const Location* where, int64_t device, int32_t teams,
                                          int32_t threads, const void* region,
                                          const abi::KernelArguments* arguments) {
  const TargetCall call;
  return launch(where, device, teams, threads, region, *arguments, GANTRY_CALLER);
}

GANTRY_API void __kmpc_push_target_tripcount_mapper(const Location* /*where*/, int64_t /*device*/,
                                                    uint64_t trip_count) {
  next_trip_count = trip_count;
}

GANTRY_API void __kmpc_push_target_tripcount(int64_t /*device*/, uint64_t trip_count) {
  next_trip_count = trip_count;
}

// The task around a nowait form has its dependences. Some Clangs pass four more parameters for
// them, all zero, and some pass none.
#define GANTRY_OLD_LAUNCHES(nowait)                                                               \
  GANTRY_API int __tgt_target##nowait(int64_t device, const void* region, uint32_t count,         \
                                      void** bases, void** begins, const int64_t* sizes,          \
                                      const int64_t* types) {                                     \
    const TargetCall call;                                                                        \
    return launch_old(                                                                            \
        {nullptr, device, {count, bases, begins, sizes, types, nullptr, nullptr}, GANTRY_CALLER}, \
        region, 0, 0);                                                                            \
  }                                                                                               \
  GANTRY_API int __tgt_target_teams##nowait(                                                      \
      int64_t device, const void* region, uint32_t count, void** bases, void** begins,            \
      const int64_t* sizes, const int64_t* types, int32_t teams, int32_t threads) {               \
    const TargetCall call;                                                                        \
    return launch_old(                                                                            \
        {nullptr, device, {count, bases, begins, sizes, types, nullptr, nullptr}, GANTRY_CALLER}, \
        region, teams, threads);                                                                  \
  }                                                                                               \
  GANTRY_API int __tgt_target##nowait##_mapper(                                                   \
      const Location* where, int64_t device, const void* region, uint32_t count, void** bases,    \
      void** begins, const int64_t* sizes, const int64_t* types, const char* const* names,        \
      const Mapper* mappers) {                                                                    \
    const TargetCall call;                                                                        \
    return launch_old(                                                                            \
        {where, device, {count, bases, begins, sizes, types, names, mappers}, GANTRY_CALLER},     \
        region, 0, 0);                                                                            \
  }                                                                                               \
  GANTRY_API int __tgt_target_teams##nowait##_mapper(                                             \
      const Location* where, int64_t device, const void* region, uint32_t count, void** bases,    \
      void** begins, const int64_t* sizes, const int64_t* types, const char* const* names,        \
      const Mapper* mappers, int32_t teams, int32_t threads) {                                    \
    const TargetCall call;                                                                        \
    return launch_old(                                                                            \
        {where, device, {count, bases, begins, sizes, types, names, mappers}, GANTRY_CALLER},     \
        region, teams, threads);                                                                  \
  }

GANTRY_OLD_LAUNCHES()
GANTRY_OLD_LAUNCHES(_nowait)

}  // namespace gantry::entry
