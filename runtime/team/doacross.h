// Loops whose iterations wait for named earlier ones.
#pragma once

#include <atomic>
#include <cstdint>

#include "abi/loops.h"
#include "base/small_vector.h"
#include "team/loop.h"

namespace gantry::team {

/// One thread's view of a doacross loop nest.
class Doacross {
 public:
  void begin(Member& self, const abi::LoopDimension* dimensions, uint32_t count);
  void wait(Member& self, const int64_t* iteration) const;
  void post(Member& self, const int64_t* iteration) const;
  void end();

  size_t rank() const { return dimensions_.size(); }
  bool is_active() const { return posted_ != nullptr; }

 private:
  static constexpr uint64_t kOutside = UINT64_MAX;

  uint64_t bit_of(const int64_t* iteration) const;

  std::atomic<uint64_t>* posted_ = nullptr;  ///< A bit for each iteration.
  base::SmallVector<abi::LoopDimension, 2> dimensions_;
};

}  // namespace gantry::team
