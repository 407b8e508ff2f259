// Threadprivate variables of programs built with -fnoopenmp-use-tls. Others use native TLS.
#pragma once

#include <cstddef>
#include <vector>

#include "base/lock.h"

namespace gantry::team {

using ThreadprivateConstructor = void* (*)(void* copy);
using ThreadprivateDestructor = void (*)(void* copy);

/// Says how copies of `original` are made and destroyed. Either function may be null.
void register_threadprivate(void* original, ThreadprivateConstructor construct,
                            ThreadprivateDestructor destroy);

/// Guards the list of variables. Held across a fork.
base::Lock& threadprivate_lock();

/// One thread's copies. The first thread to use the runtime uses the originals.
class ThreadprivateCopies {
 public:
  /// The destructors may use OpenMP, so the thread's record must still be whole.
  void destroy_all();

  /// `cache` is a word, zero at first, that the program sets aside for the variable.
  void* copy_of(void* original, size_t size, void** cache, bool uses_original);

 private:
  struct Copy {
    void* address = nullptr;
    ThreadprivateDestructor destroy = nullptr;
  };

  std::vector<Copy> copies_;  ///< By the variable's number.
};

}  // namespace gantry::team
