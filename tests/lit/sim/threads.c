// Simulated threads wait for each other, and meet in warps, as a GPU's do.
// RUN: %build-sim -O2 --offload-arch=sim && %run
// RUN: %build-sim -O0 --offload-arch=sim-amd -DLOCKSTEP && %run
//
// Any IR runs when the simulator is asked for. This has waves of 32.
// RUN: %build-sim -O2 --offload-arch=gfx1100 -fopenmp-target-jit -Xarch_amdgcn -nogpulib -DLOCKSTEP
// RUN: env GANTRY_DEVICES=sim %run
#include <ompx.h>

#include "check.h"

enum { kThreads = 96 };

static void ids_in_three_dimensions(void) {
  int visits[2][3][4][5][6][7] = {0};
#pragma omp target teams ompx_bare num_teams(4, 3, 2) thread_limit(7, 6, 5)
  ++visits[ompx_block_id_z()][ompx_block_id_y()][ompx_block_id_x()][ompx_thread_id_z()]
          [ompx_thread_id_y()][ompx_thread_id_x()];
  for (size_t i = 0; i < sizeof visits / sizeof(int); ++i) CHECK_EQ(((int*)visits)[i], 1);
}

// The last thread goes first, so every other has to give way.
static void turns_in_shared_memory(void) {
  int order[kThreads];
#pragma omp target teams ompx_bare num_teams(1) thread_limit(kThreads) ompx_dyn_cgroup_mem(4)
  {
    volatile int* turn = llvm_omp_target_dynamic_shared_alloc();
    if (ompx_thread_id_x() == 0) *turn = 0;
    ompx_sync_block_acq_rel();
    while (*turn != kThreads - 1 - ompx_thread_id_x()) continue;
    order[*turn] = ompx_thread_id_x();
    *turn = *turn + 1;
  }
  for (int i = 0; i < kThreads; ++i) CHECK_EQ(order[i], kThreads - 1 - i);
}

static void flag_behind_a_flush(void) {
  int flag = 0;
#pragma omp target parallel num_threads(kThreads) map(flag)
  {
    if (omp_get_thread_num() == omp_get_num_threads() - 1) flag = 1;
    do {
#pragma omp flush
    } while (flag == 0);
  }
  CHECK_EQ(flag, 1);
}

// The holder polls too, so it loses its turn while it has the lock.
static void spin_lock(void) {
  int lock = 0;
  int count = 0;
#pragma omp target teams ompx_bare num_teams(6) thread_limit(kThreads) map(lock, count)
  {
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE) != 0) continue;
    int next = count;
    for (int i = 0; i < 40; ++i) next += __atomic_load_n(&lock, __ATOMIC_RELAXED);
    count = next;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
  }
  CHECK_EQ(count, 6 * kThreads * 40);
}

// A GPU holds this many teams at once, however few processors the host has.
static void teams_wait_for_each_other(void) {
  int arrived = 0;
#pragma omp target teams ompx_bare num_teams(40) thread_limit(2) map(arrived)
  {
    __atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&arrived, __ATOMIC_RELAXED) < 80) continue;
  }
  CHECK_EQ(arrived, 80);
}

static void ended_threads_do_not_count(void) {
  int seen[kThreads] = {0};
#pragma omp target teams ompx_bare num_teams(1) thread_limit(kThreads) ompx_dyn_cgroup_mem(4)
  if (ompx_thread_id_x() % 3 == 0) {
    int* shared = llvm_omp_target_dynamic_shared_alloc();
    if (ompx_thread_id_x() == 93) *shared = 7;
    ompx_sync_block_divergent(ompx_acq_rel);
    seen[ompx_thread_id_x()] = *shared;
  }
  for (int i = 0; i < kThreads; ++i) CHECK_EQ(seen[i], i % 3 == 0 ? 7 : 0);
}

[[gnu::noinline]] static uint64_t active_lanes(void) {
#if defined(__NVPTX__)
  return __nvvm_activemask();
#elif defined(__AMDGPU__)
  return __builtin_amdgcn_ballot_w64(1);
#else
  return 0;
#endif
}

// Lanes part at a branch, and come together again after it, also in a loop.
static void lanes_reconverge(void) {
  uint64_t before[8][3];
  uint64_t within[8][3] = {0};
#pragma omp target teams ompx_bare num_teams(1) thread_limit(8)
  for (int round = 0; round < 3; ++round) {
    const int lane = ompx_thread_id_x();
    before[lane][round] = active_lanes();
    if (lane % 3 == round) within[lane][round] = active_lanes();
  }
  for (int lane = 0; lane < 8; ++lane) {
    for (int round = 0; round < 3; ++round) CHECK_EQ(before[lane][round], 0xff);
    CHECK_EQ(within[lane][lane % 3], (0x49 << lane % 3) & 0xff);
  }
}

// The first lane cannot wait for the others, since they wait for it.
static void lanes_go_on_without_spinning_ones(void) {
  int flag = 0;
#pragma omp target teams ompx_bare num_teams(1) thread_limit(4) map(flag)
  {
    if (ompx_thread_id_x() == 0) __atomic_store_n(&flag, (int)active_lanes(), __ATOMIC_RELAXED);
    while (__atomic_load_n(&flag, __ATOMIC_RELAXED) == 0) continue;
  }
  CHECK_EQ(flag, 1);
}

static int try_shuffles(int lane, int* got) {
#ifdef __NVPTX__
  enum { kEights = 24 << 8 };
  got[0] = __nvvm_shfl_sync_up_i32(-1, lane, 3, kEights);
  got[1] = __nvvm_shfl_sync_down_i32(-1, lane, 3, kEights | 31);
  got[2] = __nvvm_shfl_sync_bfly_i32(-1, lane, 5, 31);
  got[3] = __nvvm_shfl_sync_idx_i32(-1, lane, 10, kEights | 31);
  got[4] = __nvvm_bar0_popc(lane % 4 == 0);
  return 1;
#else
  return 0;
#endif
}

static void nvidia_shuffles(void) {
  int is_nvidia = 0;
  int got[32][5];
#pragma omp target teams ompx_bare num_teams(1) thread_limit(32) map(is_nvidia)
  is_nvidia = try_shuffles(ompx_thread_id_x(), got[ompx_thread_id_x()]);
  for (int lane = 0; is_nvidia && lane < 32; ++lane) {
    CHECK_EQ(got[lane][0], lane % 8 < 3 ? lane : lane - 3);
    CHECK_EQ(got[lane][1], lane % 8 < 5 ? lane + 3 : lane);
    CHECK_EQ(got[lane][2], lane ^ 5);
    CHECK_EQ(got[lane][3], lane / 8 * 8 + 2);
    CHECK_EQ(got[lane][4], 8);
  }
}

// On AMD they have 32 bits, and a structure that holds one must keep its layout.
static void shared_pointers_in_memory(void) {
  int result = 0;
#pragma omp target teams ompx_bare num_teams(1) thread_limit(1) ompx_dyn_cgroup_mem(8) map(result)
  {
    typedef __attribute__((address_space(3))) int Shared;
    volatile struct {
      Shared* pointer;
      int after;
    } holder;
    int* shared = llvm_omp_target_dynamic_shared_alloc();
    shared[1] = 40;
    holder.after = 2;
    holder.pointer = (Shared*)shared;
    result = holder.pointer[1] + holder.after;
  }
  CHECK_EQ(result, 42);
}

int main(void) {
  CHECK_EQ(omp_get_num_devices(), 1);
  ids_in_three_dimensions();
#ifndef LOCKSTEP  // In which a lane that spins stops the others of its wave.
  turns_in_shared_memory();
  spin_lock();
  lanes_go_on_without_spinning_ones();
#endif
  flag_behind_a_flush();
  teams_wait_for_each_other();
  ended_threads_do_not_count();
  lanes_reconverge();
  nvidia_shuffles();
  shared_pointers_in_memory();
}
