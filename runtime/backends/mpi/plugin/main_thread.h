// The thread that starts MPI, which the standard says must also finalise it.
#pragma once

#include <condition_variable>
#include <mutex>

namespace gantry::mpi {

/// No thread of the program will do: any may be the first to ask for a device, and any may call
/// `exit`. So this one does nothing else, and sleeps in between. It lives for ever.
class MainThread {
 public:
  using Call = void (*)();

  MainThread();

  /// Runs `call` on the thread, and waits for it.
  ///
  /// MPI loads and unloads libraries, which another thread cannot while the caller is inside
  /// `dlopen`, as a library's constructor is. The caller then makes this call and all later ones.
  void run(Call call);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  Call offered_ = nullptr;  ///< Null again once a thread has taken it.
  bool is_done_ = false;
  bool is_usable_ = false;
};

}  // namespace gantry::mpi
