// Dependence lists, which compilers pass in two parts.
#pragma once

#include <cstdint>
#include <span>

#include "abi/tasks.h"
#include "base/small_vector.h"

namespace gantry::entry {

/// Both parts as one list. The second is nearly always empty, and then nothing is copied.
class DependenceList {
 public:
  DependenceList(int32_t count, const abi::Dependence* first, int32_t second_count = 0,
                 const abi::Dependence* second = nullptr)
      : all_(first, count) {
    if (second_count <= 0) return;
    for (const abi::Dependence& one : all_) joined_.push_back(one);
    for (const abi::Dependence& one : std::span(second, second_count)) joined_.push_back(one);
    all_ = joined_;
  }

  std::span<const abi::Dependence> all() const { return all_; }

 private:
  std::span<const abi::Dependence> all_;
  base::SmallVector<abi::Dependence, 1> joined_;
};

}  // namespace gantry::entry
