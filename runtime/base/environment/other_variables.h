// The `parse` functions (see Variable) of the variables of LLVM's and GCC's runtimes.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/environment/variables.h"

namespace gantry::base {

/// KMP_BLOCKTIME and GOMP_SPINCOUNT.
bool parse_block_time(Variable::Input& input, Settings& settings);
std::string show_block_time(const Settings& settings);
bool parse_spin_count(Variable::Input& input, Settings& settings);

/// KMP_LIBRARY.
bool parse_library(Variable::Input& input, Settings& settings);

/// GOMP_CPU_AFFINITY and KMP_AFFINITY, which become places and a binding policy.
bool parse_cpu_affinity(Variable::Input& input, Settings& settings);
bool parse_affinity(Variable::Input& input, Settings& settings);

/// KMP_HW_SUBSET, which comes after every variable that sets places.
bool parse_hardware_subset(Variable::Input& input, Settings& settings);

/// Those that exist and have no effect here. Their names are no misspellings.
std::span<const std::string_view> ignored_variables();

}  // namespace gantry::base
