// What a serving rank prints, and the reason why it fails, go to rank 0.
#pragma once

#include <atomic>
#include <string>

#include "backends/mpi/transport.h"

namespace gantry::mpi {

/// Takes over stdout, stderr, fatal signals and errors, and `exit`. Output sent this way keeps its
/// place among the program's own, which the launcher's forwarding does not. A crash or a fatal
/// error becomes the failure of a request, so rank 0 can name the line.
void start_forwarding(Transport& transport, const std::string& host);

/// Names the request that a thread is running, if any, so that a crash can fail it. It lives for
/// ever, and serves one thread at a time.
class RunningRequest {
 public:
  RunningRequest();

  void begin(int tag);
  void end();

  /// How many requests are running.
  static int count();

  /// Tells rank 0 that the calling thread's request has failed, and waits for this rank to be
  /// ended.
  [[noreturn]] static void fail(const char* reason);

 private:
  std::atomic<int> tag_ = 0;
  RunningRequest* next_;
};

}  // namespace gantry::mpi
