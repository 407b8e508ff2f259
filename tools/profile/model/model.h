// Putting a GPU's estimated times in the place of the simulator's.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "model/kernel_costs.h"
#include "report/recording.h"

namespace gantry::profile {

/// What the model has found in one process.
struct Modelled {
  const Gpu* gpu = nullptr;                               ///< Null if nothing was counted.
  std::map<std::pair<SiteId, int>, KernelCosts> kernels;  ///< By site and device.
  double kernel_seconds = 0;                              ///< Without their launches.
  Nanoseconds device_time = 0;                            ///< Of all kernels and transfers.
  bool lacks_registers = false;
  bool lacks_samples = false;  ///< For some kernel, or the file is damaged.
};

/// Follows a replay.
class Model {
 public:
  /// Reads the samples that lie beside the recording. Without `gpu` it takes their vendor's
  /// default.
  Model(const Recording& recording, const Gpu* gpu);

  bool covers(int device) const;

  /// For a device that it covers: how long the GPU would take over an operation.
  Nanoseconds time_of(const Entry& entry);

  Modelled finish() &&;

 private:
  struct Use {
    uint64_t launches = 0;
    double weight = 0;
  };

  struct Counted {
    costs::Sample sample;
    std::optional<Estimate> estimate = {};
    std::map<int, Use> uses = {};  ///< By device.
  };

  /// The samples of one site.
  struct History {
    std::deque<Counted> samples;
    size_t begun = 0;  ///< How many the replay has come to.
    std::map<uint32_t, size_t> last_by_teams;
  };

  void read_samples();
  double launch(const Operation& kernel);
  Target target_of(const costs::Row& row) const;

  const Recording& recording_;
  Modelled result_;
  std::map<SiteId, History> histories_;
  std::map<uint64_t, Target> allocations_;  ///< By address, which all simulated devices share.
};

}  // namespace gantry::profile
