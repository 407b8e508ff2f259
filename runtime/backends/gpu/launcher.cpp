#include "backends/gpu/launcher.h"

#include <utility>

#include "base/diagnostics.h"

namespace gantry::gpu {
namespace {

/// In LLVM's runtime a main thread cannot run its parallel regions alone.
void add_a_worker(const Kernel& kernel, Geometry& geometry) {
  if (kernel.environment.mode != abi::KernelMode::kGeneric || geometry.threads[0] > 1) return;
  const uint32_t wanted = kernel.function.occupancy.warp_size + 1;
  const int32_t bound = kernel.environment.most_threads;
  if (bound <= 0 || std::cmp_less_equal(wanted, bound)) geometry.threads[0] = wanted;
}

}  // namespace

base::Status Launcher::prepare(const backend::Launch& launch, Dispatch& dispatch) {
  const Kernel& kernel = *static_cast<const Kernel*>(launch.kernel);
  dispatch = {.kernel = &kernel,
              .geometry = choose_geometry(launch, kernel.environment, kernel.function.occupancy,
                                          device_.limits(), device_.preferences()),
              .dynamic_shared_bytes = launch.dynamic_shared_bytes};
  if (kernel.has_llvms_runtime) add_a_worker(kernel, dispatch.geometry);
  const Extent& teams = dispatch.geometry.teams;
  const uint64_t threads = uint64_t{teams[0]} * dispatch.geometry.threads[0];
  if (kernel.direct != nullptr && launch.trip_count != 0 && launch.trip_count <= threads &&
      threads <= abi::device::kMostDirectThreads)
    dispatch.kernel = kernel.direct;
  if (launch.granted_teams != nullptr) *launch.granted_teams = teams[0] * teams[1] * teams[2];
  base::Word middle = nullptr;
  if (base::Status status = find_scratch(dispatch, middle); !status.ok()) return status;
  arguments_.clear();
  if (launch.environment == abi::EnvironmentParameter::kFirst) arguments_.push_back(middle);
  for (const base::Word argument : launch.arguments) arguments_.push_back(argument);
  if (launch.environment == abi::EnvironmentParameter::kLast) arguments_.push_back(middle);
  dispatch.arguments = arguments_;
  if (kernel.may_print && !std::exchange(is_watching_, true)) device_.console()->begin_watch();
  return {};
}

base::Status Launcher::find_scratch(const Dispatch& dispatch, base::Word& middle) {
  if (dispatch.kernel->environment.reduction_bytes <= 0) return {};
  const size_t bytes = dispatch.kernel->environment.reduction_bytes;
  const uint32_t teams = dispatch.geometry.teams[0];
  const bool is_llvms = dispatch.kernel->has_llvms_runtime;
  const size_t llvms_bytes = bytes * dispatch.kernel->environment.reduction_records;
  const auto suits = [&](const Scratch& last) {
    if (is_llvms) return last.suits_llvm(llvms_bytes);
    return last.slot_bytes >= teams * bytes &&
           last.counters >= abi::device::reduction_counters(teams);
  };
  if (scratch_.empty() || !suits(scratch_.back())) {
    Scratch scratch;
    base::Status status = is_llvms ? device_.borrow_llvm_scratch(llvms_bytes, scratch)
                                   : device_.borrow_scratch(teams, bytes, scratch);
    if (!status.ok()) return status;
    scratch_.push_back(scratch);
  }
  middle = reinterpret_cast<base::Word>(scratch_.back().middle);
  return {};
}

base::Status Launcher::conclude(base::Status outcome) {
  if (std::exchange(is_watching_, false)) device_.console()->end_watch();
  // A kernel that failed may have left its counters anywhere.
  if (outcome.ok()) {
    for (const Scratch& scratch : scratch_) device_.return_scratch(scratch);
  }
  scratch_.clear();
  if (outcome.ok() || device_.console() == nullptr) return outcome;
  const std::string fault = device_.console()->fault();
  return fault.empty() ? std::move(outcome)
                       : base::Status::error(fault + "\n  " + outcome.reason());
}

}  // namespace gantry::gpu
