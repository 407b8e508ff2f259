#include "base/launcher.h"

#include <climits>
#include <cstdlib>

#include "base/scanner.h"

namespace gantry::base {

namespace {

// Slurm also sets its variables in a batch script, where nothing is parallel yet.
std::optional<int> first_number(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* text = std::getenv(name);
    if (text == nullptr ||
        (std::string_view(name).starts_with("SLURM") && std::getenv("SLURM_STEP_ID") == nullptr))
      continue;
    if (const std::optional<int> number = Scanner(text).integer(0, INT_MAX)) return number;
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> launcher_rank() {
  return first_number({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"});
}

std::optional<int> launcher_size() {
  return first_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

std::string launcher_job() {
  std::string job;
  for (const char* name : {"PMIX_NAMESPACE", "SLURM_JOB_ID", "SLURM_STEP_ID"}) {
    if (const char* text = std::getenv(name)) job.append(text).append(" ");
  }
  return job;
}

}  // namespace gantry::base
