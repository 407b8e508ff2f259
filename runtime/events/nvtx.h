// Ranges for NVIDIA's profilers, which name each construct by its source line.
#pragma once

namespace gantry::events {

/// Listens if a profiler has named its library in NVTX_INJECTION64_PATH.
void start_nvtx();

}  // namespace gantry::events
