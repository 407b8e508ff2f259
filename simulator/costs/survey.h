// The counting of one launch.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "simulator/costs/requests.h"
#include "simulator/engine/interface.h"

namespace gantry::costs {

class Survey final : public sim::Observer {
 public:
  Survey(const Table& table, const sim::Launch& launch, const sim::Kernel& twin);
  ~Survey();

  sim::TeamObserver& watch(const sim::TeamRegisters& registers) override;

  /// Once the launch is over. Fills in the files, the rows and `is_exact`.
  void finish(Sample& sample);

  class TeamCounter;

 private:
  /// The atomics at one address.
  struct Heat {
    double in_team = 0;  ///< The most of any one team.
    double in_all = 0;   ///< If every team does as those that were counted.
    uint32_t teams = 0;
  };

  /// How many teams this one stands for, or 0 if it is not counted.
  double weight_of(uint64_t team) const;

  void add_team(std::span<const uint64_t> runs, std::span<const Step> steps, double teams);
  void add_access(Row& row, std::span<const Step> steps, double weight, double teams);

  const Table& table_;
  const sim::Kernel& twin_;
  uint64_t teams_;
  std::mutex lock_;
  std::vector<std::unique_ptr<TeamCounter>> counters_;
  std::map<uint32_t, Row> rows_;
  std::map<uint32_t, std::unordered_map<uint64_t, Heat>> heat_;
  bool is_exact_ = true;
};

}  // namespace gantry::costs
