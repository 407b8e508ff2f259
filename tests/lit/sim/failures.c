// A kernel that fails or can never end is reported with its team, thread and source line.
// RUN: %build-sim -g -O2 --offload-arch=sim
// RUN: sh %S/Inputs/each-fails %t trap assert wild copy stack divide spin shared threads \
// RUN:   barriers mask | FileCheck %s --check-prefixes=CHECK,NVIDIA
// RUN: %build-sim -g -O0 --offload-arch=sim-amd
// RUN: sh %S/Inputs/each-fails %t trap assert wild copy stack divide spin shared threads \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AMD
//
// The stack's size is a setting, up to a real GPU's limit.
// RUN: env GANTRY_GPU_STACK_SIZE=100K %run deep
// RUN: not env GANTRY_GPU_STACK_SIZE=16K %run deep 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: not env GANTRY_GPU_STACK_SIZE=256K %run deep 2>&1 | FileCheck %s --check-prefix=LARGE
// SMALL: overflowed its stack
// SMALL-NEXT: A thread has 1{{[67]...}} bytes
// LARGE: asks for 26{{....}} bytes of stack for each thread, and the GPU allows 131072
//
// A fault of the host's own code is still the host's.
// RUN: %run host | FileCheck %s --check-prefix=HOST
// HOST: the program's handler
#include <assert.h>
#include <ompx.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void trap(void) {
#pragma omp target teams num_teams(5) thread_limit(64)
#pragma omp parallel
  // CHECK: gantry: {{.*}}thread 37 in team 3 of kernel {{.*}}trap{{.*}} trapped at {{.*}}failures.c:[[@LINE+1]]
  if (omp_get_team_num() == 3 && omp_get_thread_num() == 37) __builtin_trap();
}

static void failed_assert(void) {
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(32) nowait
  // CHECK: gantry: {{.*}}i != 70
  // CHECK: thread 6 in team 2 of kernel {{.*}} trapped at {{.*}}failures.c:[[@LINE+1]]
  for (int i = 0; i < 128; ++i) assert(i != 70);
#pragma omp taskwait
}

static void wild(void) {
  int good[64];
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(32)
  // CHECK: thread 9 in team 1 of {{.*}} used the invalid address 0x40 at {{.*}}failures.c:[[@LINE+1]]
  for (int i = 0; i < 64; ++i) *(i == 41 ? (volatile int*)64 : &good[i]) = i;
}

static void wild_copy(size_t bytes) {
  char good[256] = "";
#pragma omp target
  // CHECK: used the invalid address 0x{{.*}} at {{.*}}failures.c:[[@LINE+1]]
  __builtin_memcpy((char*)64, good, bytes);
}

// CHECK: overflowed its stack at {{.*}}failures.c:
// CHECK-NEXT: A thread has {{1[6-9]...|2....}} bytes
static int recurse(int depth) {
  volatile int* frame = __builtin_alloca(256 * sizeof(int));
  frame[depth % 256] = 1;
  return depth == 0 ? 0 : recurse(depth - 1) + frame[depth % 256];
}

static void use_stack(int depth) {
  int sum = 0;
#pragma omp target map(from : sum)
  sum = recurse(depth);
  assert(sum == depth);
}

static void divide(int zero) {
  int result = 7;
#pragma omp target map(result)
  // CHECK: divided an integer by zero{{.*}} at {{.*}}failures.c:[[@LINE+1]]
  result /= zero;
}

// CHECK: team 0 of kernel {{.*}} is deadlocked
static void spin(void) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(64) ompx_dyn_cgroup_mem(4)
  {
    volatile int* flag = llvm_omp_target_dynamic_shared_alloc();
    if (ompx_thread_id_x() == 0) *flag = 0;
    if (ompx_thread_id_x() < 8) {
      // CHECK-NEXT: {{threads 0-7|thread 0}}: spinning at {{.*}}failures.c:[[@LINE+2]]
      // AMD-NEXT: threads 1-7: waiting for the rest of the wave
      while (*flag == 0) continue;
    } else if (ompx_thread_id_x() < 60) {
      // CHECK-NEXT: threads 8-59: waiting at barrier 0 at {{.*}}failures.c:[[@LINE+1]]
      ompx_sync_block_divergent(ompx_acq_rel);
      *flag = 1;
    }
    // CHECK-NEXT: threads 60-63: ended
  }
}

// NVIDIA: needs {{[0-9]+}} bytes of static and 70000 of dynamic shared memory, and the GPU has 49152
// AMD: needs {{[0-9]+}} bytes of static and 70000 of dynamic shared memory, and the GPU has 65536
// CHECK: has teams of 2048 threads in x, and the GPU allows 1 to 1024
static void launch(int threads, int shared_bytes) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(threads) \
    ompx_dyn_cgroup_mem(shared_bytes)
  {
  }
}

// NVIDIA: is deadlocked
static void different_barriers(void) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(64)
  {
#ifdef __NVPTX__
    // NVIDIA-NEXT: threads 0-31: waiting at barrier 1 at {{.*}}failures.c:[[@LINE+1]]
    if (ompx_thread_id_x() < 32) __nvvm_barrier_sync_cnt(1, 64);
    // NVIDIA-NEXT: threads 32-63: waiting at barrier 2 at {{.*}}failures.c:[[@LINE+1]]
    __nvvm_barrier_sync(2);
#endif
  }
}

// NVIDIA: is deadlocked
static void incomplete_mask(void) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(32)
  {
    // NVIDIA-NEXT: threads 0-15: waiting in a warp operation with mask 0xffffffff at {{.*}}failures.c:[[@LINE+1]]
    if (ompx_thread_id_x() < 16) ompx_ballot_sync(UINT32_MAX, 1);
    // NVIDIA-NEXT: threads 16-31: waiting at barrier 0
    ompx_sync_block_divergent(ompx_acq_rel);
  }
}

static void on_fault(int number) {
  static const char text[] = "the program's handler\n";
  _exit(number == SIGSEGV && write(STDOUT_FILENO, text, strlen(text)) > 0 ? 0 : 1);
}

static void host_fault(void) {
  signal(SIGSEGV, on_fault);
  use_stack(1);
  *(volatile int*)64 = 1;
}

int main(int count, char** words) {
  const char* name = words[1];
  if (strcmp(name, "trap") == 0) trap();
  if (strcmp(name, "assert") == 0) failed_assert();
  if (strcmp(name, "wild") == 0) wild();
  if (strcmp(name, "copy") == 0) wild_copy(100 * count);
  if (strcmp(name, "stack") == 0) use_stack(1 << 20);
  if (strcmp(name, "deep") == 0) use_stack(50);
  if (strcmp(name, "divide") == 0) divide(count - 2);
  if (strcmp(name, "spin") == 0) spin();
  if (strcmp(name, "shared") == 0) launch(32, 70000);
  if (strcmp(name, "threads") == 0) launch(2048, 0);
  if (strcmp(name, "barriers") == 0) different_barriers();
  if (strcmp(name, "mask") == 0) incomplete_mask();
  if (strcmp(name, "host") == 0) host_fault();
}
