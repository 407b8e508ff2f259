// Finding what makes a kernel slower than it need be.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/estimate.h"

namespace gantry::profile {

struct KernelAdvice {
  const char* pattern;  ///< Its name in JSON.
  std::string file;
  uint32_t line = 0;  ///< 0 for the kernel as a whole, or if unknown.
  std::string variable;
  std::string problem;
  std::string fix;
  double saving = 0;  ///< In seconds.
};

/// `directive_line` is that of the target construct, which the device runtime's own code has too.
std::vector<KernelAdvice> advise(const Estimate& estimate, uint32_t directive_line);

}  // namespace gantry::profile
