// Target data, enter data, exit data and update, in every spelling that Clang has used.
#include <cstdint>

#include "abi/export.h"
#include "abi/offload.h"
#include "entry/tgt/call.h"
#include "offload/constructs.h"

namespace gantry::entry {

using abi::Location;
using abi::Mapper;

// What defers a construct is the target task around it, which also has its dependences. Some Clangs
// pass the nowait forms four more parameters, all zero, and some pass none.
#define GANTRY_DATA_CONSTRUCT(name, run)                                                           \
  GANTRY_API void __tgt_target_data_##name##_mapper(                                               \
      const Location* where, int64_t device, uint32_t count, void** bases, void** begins,          \
      const int64_t* sizes, const int64_t* types, const char* const* names,                        \
      const Mapper* mappers) {                                                                     \
    const TargetCall call;                                                                         \
    run({where, device, {count, bases, begins, sizes, types, names, mappers}, GANTRY_CALLER});     \
  }                                                                                                \
  GANTRY_API void __tgt_target_data_##name(int64_t device, uint32_t count, void** bases,           \
                                           void** begins, const int64_t* sizes,                    \
                                           const int64_t* types) {                                 \
    const TargetCall call;                                                                         \
    run({nullptr, device, {count, bases, begins, sizes, types, nullptr, nullptr}, GANTRY_CALLER}); \
  }

GANTRY_DATA_CONSTRUCT(begin, offload::enter_data)
GANTRY_DATA_CONSTRUCT(begin_nowait, offload::enter_data)
GANTRY_DATA_CONSTRUCT(end, offload::exit_data)
GANTRY_DATA_CONSTRUCT(end_nowait, offload::exit_data)
GANTRY_DATA_CONSTRUCT(update, offload::update_data)
GANTRY_DATA_CONSTRUCT(update_nowait, offload::update_data)

// An experimental optimisation of LLVM's splits a data region's entry in two, to run other code in
// between. Doing all of it in the first half is always right, and leaves nothing to wait for.
GANTRY_API void __tgt_target_data_begin_mapper_issue(const Location* where, int64_t device,
                                                     uint32_t count, void** bases, void** begins,
                                                     const int64_t* sizes, const int64_t* types,
                                                     const char* const* names,
                                                     const Mapper* mappers, void* /*handle*/) {
  const TargetCall call;
  offload::enter_data(
      {where, device, {count, bases, begins, sizes, types, names, mappers}, GANTRY_CALLER});
}

GANTRY_API void __tgt_target_data_begin_mapper_wait(int64_t /*device*/, void* /*handle*/) {}

}  // namespace gantry::entry
