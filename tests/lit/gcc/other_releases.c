// What older and newer releases of GCC call, written out by hand.
// UNSUPPORTED: conda
// RUN: %build-gcc %prefix/lib/libgantry.so -Wl,-rpath,%prefix/lib
// RUN: %run-gcc && %with-tool %run-gcc

#include <omp.h>
#include <stdbool.h>
#include <stdint.h>

#include "check.h"
#include "team.h"

typedef void Code(void*);
void GOMP_parallel_start(Code*, void*, unsigned threads);
void GOMP_parallel_loop_guided_start(Code*, void*, unsigned, long, long, long step, long chunk);
void GOMP_parallel_sections_start(Code*, void*, unsigned threads, unsigned sections);
void GOMP_parallel_end(void);
bool GOMP_loop_guided_next(long*, long*);
void GOMP_loop_end_nowait(void);
unsigned GOMP_sections_next(void);
void GOMP_task(Code*, void*, void*, long size, long alignment, bool, unsigned, uintptr_t*);
void GOMP_taskwait_depend_nowait(uintptr_t*);
void GOMP_add_alloc(void*);
bool GOMP_is_alloc(void*);
void GOMP_interop(int, int, void***, int*, char**, int, void**, int, void***, unsigned, void*);
int gcc_memcpy_async(void*, void*, size_t, size_t, size_t, int, int, int, omp_depend_t*);
__asm__(".symver gcc_memcpy_async, omp_target_memcpy_async@OMP_5.1.1");

static int total;

static void add_sections(void* unused) {
  for (unsigned number; (number = GOMP_sections_next()) != 0;) add(&total, 1000 * number);
  GOMP_loop_end_nowait();
}

static void add_iterations(void* unused) {
  for (long i, end; GOMP_loop_guided_next(&i, &end);) {
    for (; i > end; i -= 2) add(&total, i);
  }
  GOMP_loop_end_nowait();
}

static void nest(void* threads) {
  CHECK_EQ(omp_get_num_threads(), *(int*)threads);
  GOMP_parallel_loop_guided_start(add_iterations, NULL, 2, 20, 0, -2, 1);
  CHECK(omp_get_level() == 2 && omp_get_num_threads() == 2);
  add_iterations(NULL);
  GOMP_parallel_end();
#pragma omp task
  bump(&total);
}

// Before 4.9 the program runs the leader's part of a region itself.
static void open_regions(int threads) {
  total = 0;
  GOMP_parallel_start(nest, &threads, threads);
  nest(&threads);
  GOMP_parallel_end();
  CHECK_EQ(total, 111 * threads);
  GOMP_parallel_sections_start(add_sections, NULL, threads, 3);
  add_sections(NULL);
  GOMP_parallel_end();
  CHECK(total == 111 * threads + 6000 && omp_get_level() == 0);
}

static void count(void* unused) { bump(&total); }

static void start_task(uintptr_t* dependences) {
  enum { kHasDependences = 8 };
  GOMP_task(count, NULL, NULL, 0, 1, true, kHasDependences, dependences);
}

// From 13 on there are inoutset, omp_all_memory, taskwait nowait and asynchronous copies.
static void dependences(void) {
  int held = 0;
  int other = 0;
  int copy = -1;
  omp_event_handle_t event;
  total = 0;
#pragma omp task detach(event) depend(out : held) shared(held)
  held = 1;
  uintptr_t in_set[] = {(uintptr_t)&other, 5};
  start_task((uintptr_t[]){0, 1, 0, 0, 0, (uintptr_t)in_set});
  CHECK_EQ(total, 1);
  GOMP_taskwait_depend_nowait((uintptr_t[]){2, 1, (uintptr_t)&other, (uintptr_t)&held});
  start_task((uintptr_t[]){0, 1, 0, 0, 0, (uintptr_t)in_set});
  start_task((uintptr_t[]){1, 1, 0});
  omp_depend_t objects[2];
#pragma omp depobj(objects[0]) depend(in : event)
#pragma omp depobj(objects[1]) depend(inout : copy)
  const int host = omp_get_initial_device();
  CHECK_EQ(gcc_memcpy_async(&copy, &total, sizeof copy, 0, 0, host, host, 2, objects), 0);
  CHECK(total == 1 && copy == -1);
  omp_fulfill_event(event);
#pragma omp taskwait depend(in : copy)
  CHECK_EQ(copy, 3);
}

// From 14 on there are gfortran's allocators construct and GCC's own allocators, and then interop.
static void newest(void) {
  enum { kPinned = 200 };
  void* block = omp_alloc(8, (omp_allocator_handle_t)kPinned);
  CHECK(block != NULL && !GOMP_is_alloc(block));
  GOMP_add_alloc(block);
  CHECK(GOMP_is_alloc(block) && !GOMP_is_alloc(block));
  omp_free(block, omp_null_allocator);

  void* interop = &interop;
  GOMP_interop(-5, 1, (void**[]){&interop}, (int[]){1}, NULL, 0, NULL, 0, NULL, 0, NULL);
  CHECK(interop == NULL);
}

int main(void) {
  omp_set_max_active_levels(2);
  for (int threads = 1; threads <= 3; threads++) open_regions(threads);
  dependences();
  newest();
}
