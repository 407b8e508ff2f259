// What a kernel's launches add up to, line by line and variable by variable.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/estimate.h"
#include "model/kernel_advice.h"

namespace gantry::profile {

struct Counts {
  double seconds = 0;  ///< Its share of the estimate, without the launch.
  double requests = 0;
  double bytes_requested = 0;
  double sectors = 0;
  double memory_bytes = 0;
  double lanes = 0;       ///< That took part in an instruction.
  double lane_slots = 0;  ///< That could have.
  double bank_conflicts = 0;
  double atomics = 0;
  double atomic_collisions = 0;
  double barriers = 0;
  double branches = 0;
  double divergent_branches = 0;
  double integer = 0;
  double float32 = 0;
  double float64 = 0;
  double special = 0;

  void add(const Counts& other, double factor);
  double active_share() const { return lane_slots == 0 ? 1 : lanes / lane_slots; }
};

/// Each field with its name in JSON.
inline constexpr std::array<std::pair<const char*, double Counts::*>, 17> kCountFields{{
    {"seconds", &Counts::seconds},
    {"requests", &Counts::requests},
    {"bytes_requested", &Counts::bytes_requested},
    {"sectors", &Counts::sectors},
    {"memory_bytes", &Counts::memory_bytes},
    {"lanes", &Counts::lanes},
    {"lane_slots", &Counts::lane_slots},
    {"bank_conflicts", &Counts::bank_conflicts},
    {"atomics", &Counts::atomics},
    {"atomic_collisions", &Counts::atomic_collisions},
    {"barriers", &Counts::barriers},
    {"branches", &Counts::branches},
    {"divergent_branches", &Counts::divergent_branches},
    {"integer_operations", &Counts::integer},
    {"float32_operations", &Counts::float32},
    {"float64_operations", &Counts::float64},
    {"special_operations", &Counts::special},
}};

struct SourceLine {
  std::string file;
  uint32_t line;

  auto operator<=>(const SourceLine&) const = default;
};

struct LineCosts {
  Counts all;
  std::map<std::string, Counts> variables;
};

struct KernelCosts {
  /// Adds `launches` like this one, whose work is together `weight` times its own.
  void add(const Estimate& estimate, uint64_t launches, double weight, uint32_t directive_line);

  /// "memory", "arithmetic", "latency" or "launch".
  const char* bound() const;

  LineCosts total;
  std::map<SourceLine, LineCosts> lines;
  std::vector<KernelAdvice> advice;
  bool is_exact = true;

  // Of the launches that take the most time.
  double teams = 0;
  uint32_t threads = 0;
  uint32_t registers = 0;  ///< 0 if unknown.
  uint32_t spilled_bytes = 0;
  double occupancy = 0;
  double fill = 0;

 private:
  double heaviest_ = -1;
  std::array<double, 4> by_bound_{};
};

}  // namespace gantry::profile
