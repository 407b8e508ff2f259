// What a serving rank prints, and its last words, go to rank 0.
#pragma once

#include <atomic>
#include <string>

#include "backends/mpi/transport.h"

namespace gantry::mpi {

/// Output sent this way keeps its place among the program's own, which the launcher's forwarding
/// does not. A crash or a fatal error becomes the failure of a request, so rank 0 can name the
/// line.
class Voice {
 public:
  /// Takes over stdout, stderr, fatal signals and errors, and `exit`.
  static void start(Transport& transport, const std::string& host);

  /// The request that the thread which made it is running, if any. It lives for ever.
  class Errand {
   public:
    Errand();

    // Relaxed: a kernel's threads synchronise with this one when they start.
    void begin(int tag) { tag_.store(tag, std::memory_order_relaxed); }
    void end() { tag_.store(0, std::memory_order_relaxed); }

    /// How many requests are running.
    static int count();

   private:
    friend Voice;

    std::atomic<int> tag_ = 0;
    Errand* next_;
  };

 private:
  [[noreturn]] static void die(const char* reason);
};

}  // namespace gantry::mpi
