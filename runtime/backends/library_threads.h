// The threads that a driver or MPI starts, and never ends.
#pragma once

#include <sys/types.h>

#include <array>
#include <vector>

namespace gantry::backend {

/// Put one around each call in which such a library may start threads.
///
/// After `main` has called pthread_exit, a process exits when its last thread ends, which these
/// would prevent. So the process is made to exit when they are all that is left.
class LibraryThreadScope {
 public:
  LibraryThreadScope();
  LibraryThreadScope(const LibraryThreadScope&) = delete;
  LibraryThreadScope& operator=(const LibraryThreadScope&) = delete;
  ~LibraryThreadScope();

 private:
  std::vector<pid_t> threads_before_;
  std::array<char, 16> own_name_{};
};

}  // namespace gantry::backend
