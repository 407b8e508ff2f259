// Errors in the use of the device's own memory: allocations, its heap, shared memory and stacks.
// RUN: %check-twins
// RUN: not %gantry check -- %t bugs null 2>&1 | FileCheck %s --check-prefix=NULL
// RUN: %gantry check -- %t twins null
#include "twins.h"

static void allocation(void) {
  char* bytes = omp_target_alloc(10, 0);
  int end = bug ? 11 : 10;
  char last = 0;
#pragma omp target teams distribute parallel for is_device_ptr(bytes)
  for (int i = 0; i < end; i++) bytes[i] = (char)i;
  // CHECK: gantry: error: {{.*}}memory.c:[[@LINE-1]]:{{.*}} a write of 1 byte at offset 10 is outside the 10 bytes of a block from omp_target_alloc, through 'bytes' [bounds]
  // CHECK: 1 time, in thread 10 of team 0
  // CHECK: note: {{.*}}memory.c:[[@LINE-7]]: it was allocated here
  if (bug) omp_target_memcpy(&last, bytes, 1, 0, 10, omp_get_initial_device(), 0);
  // CHECK: gantry: error: {{.*}}:[[@LINE-1]]: a copy of 1 byte at offset 10 is outside the 10 bytes
  char all[10];
  omp_target_memcpy(all, bytes, 10, 0, 0, omp_get_initial_device(), 0);
  if (bug) omp_target_free(bytes, 0);
#pragma omp target is_device_ptr(bytes) map(from : last)
  last = bytes[9];
  // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} after it was freed [freed]
  // CHECK: note: {{.*}}:[[@LINE-4]]: it was freed here
  if (!bug) omp_target_free(bytes, 0);
  EXPECT(last == 9 && all[3] == 3);
}

static void misaligned(void) {
  _Alignas(8) char buffer[16] = {0};
  int offset = bug ? 2 : 4;
#pragma omp target
  *(int*)(buffer + offset) = -1;
  // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} needs an address that is a multiple of 4, and is at offset 2 of 'buffer' [misaligned]
  EXPECT(buffer[7] == (char)-1);
}

// Clang's own code moves these arrays in words that are wider than their alignment.
static void reduction_of_arrays(void) {
  int bins[3] = {0};
  char marks[12] = {0};
#pragma omp target parallel num_threads(4) reduction(+ : bins, marks)
  bins[1] += ++marks[8];
  CHECK(bins[1] == 4 && marks[8] == 4);
}

static void device_heap(void) {
  int count = bug ? 5 : 4;
  int is_early = bug;
  int value = 0;
  int* block = NULL;
#pragma omp target map(from : block)
  block = malloc(4 * sizeof(int));
#pragma omp target is_device_ptr(block)
  for (int i = 0; i < count; i++) block[i] = i * count;
  // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} at offset 16 is outside the 16 bytes of a block of the device's heap
  // CHECK: note: {{.*}}:[[@LINE-4]]:{{.*}} it was allocated here
#pragma omp target is_device_ptr(block) map(from : value)
  {
    if (is_early) free(block);
    value = block[2];
    // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} after it was freed [freed]
    // CHECK: note: {{.*}}:[[@LINE-3]]:{{.*}} it was freed here
    if (!is_early) free(block);
    int* own = omp_calloc(4, sizeof(int), omp_default_mem_alloc);
    value += own[3];
    omp_free(own, omp_default_mem_alloc);
  }
  EXPECT(value == 8);
}

static void shared_memory(void) {
  int shift = bug;
  int sum = 0;
#pragma omp target teams num_teams(1) thread_limit(32) map(from : sum)
  {
    int tile[32];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp parallel for
    for (int i = 0; i < 32; i++) tile[i + shift] = i;
    // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} at offset 128 is outside the 128 bytes of {{.*}}'tile'
    sum = tile[1 + shift] + tile[30];
  }
  EXPECT(sum == 31);
}

// Clang moves a variable that threads share off the stack.
static void variable_that_a_team_shares(void) {
  int shift = bug;
  int sum = 0;
#pragma omp target teams num_teams(1) thread_limit(32) map(from : sum)
  {
    int parts[8];
#pragma omp parallel for
    for (int i = 0; i < 8; i++) parts[i + shift] = i;
    // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} at offset 32 is outside the 32 bytes of {{.*}}'parts'
    sum = parts[1 + shift] + parts[6];
  }
  EXPECT(sum == 7);
}

#pragma omp begin declare target
__attribute__((noinline)) static void count_up(int* values, int count) {
  for (int i = 0; i < count; i++) values[i] = i * count;
}

int squares[4] = {0, 1, 4, 9};
#pragma omp end declare target

static void stack_and_globals(void) {
  int count = bug ? 5 : 4;
  int last = count - 1;
  int results[3];
#pragma omp target teams distribute parallel for map(from : results)
  for (int turn = 0; turn < 1; turn++) {
    int local[4];
    count_up(local, count);
    // CHECK: gantry: error: {{.*}}:[[@LINE-14]]:{{.*}} a write of 4 bytes at offset 16 is outside the 16 bytes of
    results[0] = local[1];
    volatile int direct[4] = {turn, 2, last, count};
    results[1] = direct[last];
    // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} at offset 16 is outside the 16 bytes of 'direct' on the stack
    results[2] = squares[last];
    // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} at offset 16 is outside the 16 bytes of 'squares'
  }
  EXPECT(results[0] == 4 && results[1] == 4 && results[2] == 9);
}

static void another_device(void) {
  int* number = omp_target_alloc(sizeof(int), 1);
  int five = 5;
  int seen = 0;
  omp_target_memcpy(number, &five, sizeof five, 0, 0, 1, omp_get_initial_device());
#pragma omp target is_device_ptr(number) map(from : seen) device(bug ? 0 : 1)
  seen = *number;
  // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} on device 0 uses 'number', which is on device 1
  omp_target_free(number, 1);
  EXPECT(seen == 5);
}

static void null_pointer(void) {
  int one = 1;
  int* pointer = bug ? NULL : &one;
  int seen = 0;
#pragma omp target map(to : one) map(from : seen)
  seen = *pointer;
  // NULL: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} through 'pointer' uses a null pointer
  EXPECT(seen == 1);
}

int main(int argc, char** argv) {
  choose_twin(argv);
  allocation();
  misaligned();
  reduction_of_arrays();
  device_heap();
  shared_memory();
  variable_that_a_team_shares();
  stack_and_globals();
  another_device();
  if (argc > 2) null_pointer();
}

// CHECK: gantry: 12 errors and 0 warnings in {{[0-9]+}} kernel runs{{$}}
// TWINS: gantry: no errors in {{[0-9]+}} kernel runs{{$}}
