// Packets and implicit arguments, which the fake checks against the code object, for each version
// of that and each size of wave.
// DEFINE: %{check} = env FAKE_GPU_TRACE=1 %run 2>&1 | FileCheck %s
// RUN: %build-amd %s --offload-arch=gfx1100 -mcode-object-version=6
// RUN: env FAKE_HSA_GPUS=gfx1100 %{check} -DVERSION=6 -DWAVE=32 -DSTACK=16384
// RUN: %build-amd %s --offload-arch=gfx90a,gfx1100
// RUN: env FAKE_HSA_GPUS=gfx1100 %{check} -DVERSION=5 -DWAVE=32 -DSTACK=16384
// RUN: env GANTRY_GPU_STACK_SIZE=40K %{check} -DVERSION=5 -DWAVE=64 -DSTACK=40960
// CHECK: loads {{.*}}, version [[VERSION]]
//
// What the GPU cannot do is refused, with the numbers.
// DEFINE: %{refuses} = 2>&1 | FileCheck %s --check-prefixes=REFUSED
// REFUSED: gantry: error:
// RUN: not %run threads %{refuses},THREADS
// THREADS-SAME: a team of 7 x 600 x 2 threads is more than the {{[0-9]+}} that the kernel was
// RUN: not %run grid %{refuses},GRID
// GRID-SAME: 2000000000 teams of 3 threads are more than the GPU's 4294967295 threads
// RUN: not %run lds %{refuses},LDS
// LDS-SAME: and 70000 of dynamic shared memory, and the GPU has 65536
// RUN: env GANTRY_GPU_STACK_SIZE=200K not %run %{refuses},STACK
// STACK-SAME: the GPU allows 131056; set GANTRY_GPU_STACK_SIZE lower
#include <omp.h>
#include <ompx.h>

#include "check.h"

// CHECK: teams 2x4x5, threads 7x3x2, wave [[WAVE]], dynamic LDS 100,
static void run_bare(int teams_y, int threads_y, int shared_bytes) {
  int visits = 0;
#pragma omp target teams ompx_bare num_teams(2, teams_y, 5) thread_limit(7, threads_y, 2) \
    ompx_dyn_cgroup_mem(shared_bytes) map(visits)
  {
    int* shared = llvm_omp_target_dynamic_shared_alloc();
    if (ompx_thread_id_x() + ompx_thread_id_y() + ompx_thread_id_z() == 0) {
      shared[24] = ompx_grid_dim_y() * ompx_block_dim_y();
    }
    ompx_sync_block_acq_rel();
    __atomic_fetch_add(&visits, shared[24], __ATOMIC_RELAXED);
  }
  CHECK_EQ(visits, 40 * 42 * 12);
}

// Every wave takes part in a reduction.
// CHECK: teams 3x1x1, threads 192x1x1, wave [[WAVE]], dynamic LDS 0,
static void reduce(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(3) num_threads(192) reduction(+ : sum)
  for (int i = 0; i < 1000; ++i) sum += i;
  CHECK_EQ(sum, 499500);
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// A call through a pointer also makes the compiler ask for every implicit argument.
// CHECK: dynamic stack [[STACK]]{{$}}
static void recurse(void) {
  int value = 12;
#pragma omp target map(value)
  {
    int (*volatile function)(int) = fibonacci;
    value = function(value);
  }
  CHECK_EQ(value, 144);
}

int main(int argc, char** argv) {
  const char excess = argc > 1 ? argv[1][0] : 0;
  run_bare(excess == 'g' ? 2000000000 : 4, excess == 't' ? 600 : 3, excess == 'l' ? 70000 : 100);
  reduce();
  recurse();
}
