// GCC's schedule and depend clauses, in the form that Clang gives them.
#pragma once

#include <cstdint>

#include "abi/gcc.h"
#include "base/small_vector.h"

namespace gantry::entry::gomp {

/// The schedule parameter of GOMP_loop_start and its kin.
abi::ScheduleCode decode_schedule(int64_t code);

abi::Dependence decode(abi::gcc::DependObject object);

using Dependences = base::SmallVector<abi::Dependence, 8>;

/// Appends a construct's depend clauses. `list` may be null.
void decode_dependences(const uintptr_t* list, Dependences& into);

}  // namespace gantry::entry::gomp
