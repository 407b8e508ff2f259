#include "offload/foreign_work.h"

#include <utility>

#include "offload/job.h"

namespace gantry::offload {
namespace {

class ForeignJob final : public Job {
 public:
  explicit ForeignJob(const ForeignWork& work) : Job(*work.device, work.where), work_(work) {}

  bool step(backend::Queue& queue) override {
    if (!std::exchange(is_following_, true)) {
      queue.follow(work_.end);
      return true;
    }
    if (backend::ForeignStream* stream = std::exchange(work_.stream_to_return, nullptr)) {
      device().hardware.return_foreign_stream(*stream);
    }
    return false;
  }

 private:
  ForeignWork work_;
  bool is_following_ = false;
};

}  // namespace

void await_foreign_work(const ForeignWork& work) { Job::run<ForeignJob>(work); }

}  // namespace gantry::offload
