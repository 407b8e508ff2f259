#include "simulator/engine/helpers.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace gantry::sim {
namespace {

// An idle thread ends, or it would keep alive a process whose own threads all have.
constexpr std::chrono::seconds kIdleLife{1};

class Helpers {
 public:
  void run(uint32_t helpers, void (*prepare)(), base::FunctionRef<void()> work) {
    Offer offer{.work = work, .places = helpers};
    std::unique_lock guard(lock_);
    offers_.push_back(&offer);
    prepare_ = prepare;
    while (threads_ < helpers && start_thread()) ++threads_;
    guard.unlock();
    for (uint32_t i = 0; i < helpers; ++i) offered_.notify_one();
    work();
    guard.lock();
    std::erase(offers_, &offer);
    left_.wait(guard, [&] { return offer.working == 0; });
  }

 private:
  struct Offer {
    base::FunctionRef<void()> work;
    uint32_t places;
    uint32_t working = 0;
  };

  bool start_thread() {
    const auto body = [](void* self) -> void* {
      static_cast<Helpers*>(self)->serve();
      return nullptr;
    };
    pthread_t thread{};
    return pthread_create(&thread, nullptr, body, this) == 0 && pthread_detach(thread) == 0;
  }

  void serve() {
    std::unique_lock guard(lock_);
    if (prepare_ != nullptr) prepare_();
    while (offered_.wait_for(guard, kIdleLife, [&] { return !offers_.empty(); })) {
      Offer& offer = *offers_.front();
      if (--offer.places == 0) std::erase(offers_, &offer);
      ++offer.working;
      guard.unlock();
      offer.work();
      guard.lock();
      if (--offer.working == 0) left_.notify_all();
    }
    --threads_;
  }

  std::mutex lock_;
  std::condition_variable offered_;
  std::condition_variable left_;
  std::vector<Offer*> offers_;
  void (*prepare_)() = nullptr;
  uint32_t threads_ = 0;
};

constinit Helpers* process_helpers = nullptr;

// The child of a fork has none of the threads, and the lock may be held, so it starts afresh.
[[gnu::constructor]] void on_load() {
  const auto renew = [] { process_helpers = new Helpers; };
  renew();
  pthread_atfork(nullptr, nullptr, renew);
}

}  // namespace

void run_with_helpers(uint32_t helpers, void (*prepare)(), base::FunctionRef<void()> work) {
  if (helpers == 0) return work();
  process_helpers->run(helpers, prepare, work);
}

}  // namespace gantry::sim
