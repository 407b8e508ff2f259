#include "base/launcher.h"

#include <climits>
#include <cstdlib>

#include "base/scanner.h"

namespace gantry::base {

std::optional<int> launcher_rank() {
  // Slurm also sets SLURM_PROCID in a batch script, where nothing is parallel yet.
  const char* slurm = std::getenv("SLURM_STEP_ID") != nullptr ? "SLURM_PROCID" : "";
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", slurm}) {
    const char* text = std::getenv(name);
    if (text == nullptr) continue;
    if (const std::optional<int> rank = Scanner(text).integer(0, INT_MAX)) return rank;
  }
  return std::nullopt;
}

}  // namespace gantry::base
