// What was counted in one launch, scaled up to all of its teams and iterations.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "simulator/costs/interface.h"

namespace gantry::costs {

/// How a vendor's GPUs group lanes and bytes. Every launch is counted by the rules of both.
struct Rules {
  uint32_t warp_size;
  uint32_t sector_bytes;
};
inline constexpr std::array kRules{Rules{.warp_size = 32, .sector_bytes = 32},
                                   Rules{.warp_size = 64, .sector_bytes = 64}};

struct WarpCounts {
  double warps = 0;     ///< That came to the site at all.
  double requests = 0;  ///< Each time that a warp did.
  /// Sectors of global memory, passes over the banks of shared memory, or ways taken by a branch.
  double transactions = 0;
  double least = 0;       ///< The transactions of the best layout.
  double collisions = 0;  ///< Lanes whose atomic has the address of another lane's.
};

/// A Site that ran.
struct Row {
  uint32_t site = 0;
  Operation operation = Operation::kBlock;
  uint32_t file = 0;  ///< An index into Sample::files.
  uint32_t line = 0;
  uint32_t amount = 0;
  uint32_t guard = kNoSite;
  double lanes = 0;
  std::array<WarpCounts, kRules.size()> by_rules;

  // For an access.
  bool is_shared = false;
  std::string variable;
  uint64_t variable_bytes = 0;
  uint64_t address = 0;  ///< One of those that it used.
  int64_t stride = 0;    ///< From lane to lane, if most are the same distance apart.
  double bytes = 0;
  double hottest = 0;  ///< The most atomics at any one address.
};

struct Sample {
  int64_t time = 0;  ///< When the launch began, by base::now().
  std::string kernel;
  bool is_amd = false;
  bool is_exact = true;  ///< Every team and iteration was counted.
  uint32_t teams = 0;
  uint32_t threads = 0;
  uint32_t processors = 0;
  uint32_t most_teams = 0;
  uint32_t shared_bytes = 0;
  uint32_t registers = 0;  ///< 0 if unknown.
  uint32_t spilled_bytes = 0;
  std::vector<std::string> files;
  std::vector<Row> rows;  ///< By site.
};

}  // namespace gantry::costs
