// Which code runs on which NVIDIA GPU. A GPU's number is that in its name: 90 for sm_90.
#pragma once

#include <string>

namespace gantry::cuda {

/// What a cubin was compiled for. One for a family, such as sm_100f, is an ordinary one.
struct Target {
  int number;
  bool is_specific;  ///< Such as sm_90a.
};

/// Gantry's device runtime needs threads that are scheduled independently.
inline constexpr int kOldestGpu = 70;

/// As backend::Backend::fit. Any cubin that runs is better than IR.
int fit_of_cubin(Target cubin, int gpu);
int fit_of_ir(int gpu);

/// What to compile IR for, given that it fits: such as "sm_90".
std::string ptx_target(int gpu);

}  // namespace gantry::cuda
