// The driver's interface, for the fake that defines it and for programs that link with it. It is
// NVIDIA's own header where that is installed, and in no case the backend's, so that a mistake in
// the backend's declarations cannot cancel out.
#pragma once

#pragma GCC visibility push(default)
#if __has_include(<cuda.h>)
#include <cuda.h>

// Drivers export both versions, and the backend uses the one that older ones have too.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);
#else
#include "fakes/cuda/without_toolkit.h"
#endif
#pragma GCC visibility pop
