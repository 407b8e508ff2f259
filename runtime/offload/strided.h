// Working out which bytes a strided update means.
#pragma once

#include <vector>

#include "abi/strided.h"
#include "offload/items.h"
#include "offload/mapping_table.h"
#include "offload/messages.h"

namespace gantry::offload {

/// Gives each non-contiguous item the range that it spans, and returns their shapes in order. Where
/// the compiler's description is ambiguous, the mapping's size decides, or else a warning says what
/// was assumed. `items` were made from `arrays`.
std::vector<abi::StridedSection> resolve_strided(Items& items, const abi::MapArrays& arrays,
                                                 Notes notes, MappingTable& table, Site site);

}  // namespace gantry::offload
