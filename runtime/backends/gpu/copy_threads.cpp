#include "backends/gpu/copy_threads.h"

#include <algorithm>

#include "backends/copy_pieces.h"
#include "base/os.h"
#include "base/topology.h"

namespace gantry::gpu {
namespace {

constexpr int kMostThreads = 8;

int usual_threads() {
  static constinit std::atomic<int> known = 0;
  if (known == 0) known = std::clamp(base::default_thread_count() / 2, 1, kMostThreads);
  return known;
}

}  // namespace

void CopyThreads::copy(const backend::Copy& copy) {
  const size_t slices = (total_bytes(copy) + tuning_.slice - 1) / tuning_.slice;
  if (slices <= 2 || !lock_.try_lock()) return backend::copy_on_host(copy);
  copy_ = copy;
  unfinished_ = slices;
  unclaimed_ = slices;
  helpers_.wake();
  helpers_.grow_to((tuning_.copy_threads != 0 ? tuning_.copy_threads : usual_threads()) - 1);
  work();
  base::wait_until(ended_, [&] { return unfinished_.load() == 0; });
  lock_.unlock();
}

// Its creator may be bound to one processor.
void CopyThreads::prepare_thread() { base::bind_this_thread(base::initial_cpus()); }

void CopyThreads::work() {
  while (copy_a_slice()) {
  }
}

// A claimed slice keeps the copy from ending, so `copy_` is the one that it belongs to.
bool CopyThreads::copy_a_slice() {
  size_t left = unclaimed_.load();
  do {
    if (left == 0) return false;
  } while (!unclaimed_.compare_exchange_weak(left, left - 1));

  const size_t end = std::min(left * tuning_.slice, total_bytes(copy_));
  for (size_t done = (left - 1) * tuning_.slice; done < end;) {
    const backend::Copy piece = piece_of(copy_, done, end - done);
    backend::copy_on_host(piece);
    done += total_bytes(piece);
  }
  if (unfinished_.fetch_sub(1) == 1) ended_.ring();
  return true;
}

}  // namespace gantry::gpu
