// What NVIDIA's driver gives a kernel. LLVM's device runtime calls these; Gantry's has its own.
#include <cstdio>

#include "simulator/builtins/builtins.h"
#include "simulator/engine/interface.h"

namespace gantry::sim {

extern "C" {

void* gantry_driver_malloc(size_t bytes) { return gantry_sim_malloc(bytes); }
void gantry_driver_free(void* block) { gantry_sim_free(block); }

int gantry_driver_vprintf(const char* format, const void* arguments) {
  gantry_sim_print(format, arguments);
  return 0;
}

void gantry_driver___assertfail(const char* text, const char* file, uint32_t line,
                                const char* /*function*/, size_t /*character_bytes*/) {
  std::fprintf(stderr, "%s:%u: assertion '%s' failed\n", file, line, text);
  gantry_sim_trap();
}
}

}  // namespace gantry::sim
