#include "backends/mpi/plugin/main_thread.h"

#include <dlfcn.h>
#include <pthread.h>

#include <chrono>
#include <csignal>
#include <utility>

namespace gantry::mpi {
namespace {

// Nothing tells who holds the loader's lock, so the caller takes so long a wait for it as its own.
constexpr std::chrono::seconds kPatienceWithLoader{2};

void wait_for_loader() { dlclose(dlopen(nullptr, RTLD_LAZY)); }

}  // namespace

MainThread::MainThread() {
  const auto body = [](void* self) -> void* {
    static_cast<MainThread*>(self)->serve();
    return nullptr;
  };
  pthread_t thread{};
  is_usable_ = pthread_create(&thread, nullptr, body, this) == 0 && pthread_detach(thread) == 0;
}

void MainThread::run(Call call) {
  std::unique_lock guard(mutex_);
  if (is_usable_) {
    offered_ = call;
    is_done_ = false;
    changed_.notify_all();
    is_usable_ = changed_.wait_for(guard, kPatienceWithLoader, [&] { return offered_ == nullptr; });
    offered_ = nullptr;
  }
  if (is_usable_) return changed_.wait(guard, [&] { return is_done_; });
  guard.unlock();
  call();
}

void MainThread::serve() {
  for (std::unique_lock guard(mutex_);;) {
    changed_.wait(guard, [&] { return offered_ != nullptr; });
    guard.unlock();
    wait_for_loader();
    guard.lock();
    const Call call = std::exchange(offered_, nullptr);
    if (call == nullptr) return;
    changed_.notify_all();
    guard.unlock();
    call();
    // The program's signals are for its own threads. MPI's children must not inherit this.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    guard.lock();
    is_done_ = true;
    changed_.notify_all();
  }
}

}  // namespace gantry::mpi
