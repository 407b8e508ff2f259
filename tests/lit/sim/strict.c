// What faults on a GPU ends the kernel on the simulator, at its line, and with no checker.
// RUN: %build-sim -g -O2 --offload-arch=sim
// RUN: sh %S/Inputs/each-fails %t load store copy freed call frames misaligned \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NVIDIA
// RUN: %run lock
// RUN: %build-sim -g -O0 --offload-arch=sim-amd
// RUN: sh %S/Inputs/each-fails %t load store copy freed call frames lock \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AMD
// RUN: %run misaligned
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static int global[64];

static void load(void) {
  struct {
    int* values;
  } list = {calloc(4, sizeof(int))};
  int first = 1;
#pragma omp target map(list, first)
  // CHECK: used the invalid address 0x{{.*}} at {{.*}}strict.c:[[@LINE+2]]
  // CHECK-NEXT: map(s.values[0:n])
  first = list.values[0];
}

static void store(void) {
  int on_stack = 0;
  int* pointer = &on_stack;
#pragma omp target is_device_ptr(pointer)
  // CHECK: used the invalid address 0x{{.*}} at {{.*}}strict.c:[[@LINE+1]]
  *pointer = 1;
}

static void copy(size_t bytes) {
  int values[64];
  int* pointer = global;
#pragma omp target is_device_ptr(pointer) map(from : values)
  // CHECK: used the invalid address 0x{{.*}} at {{.*}}strict.c:[[@LINE+1]]
  __builtin_memcpy(values, pointer, bytes);
}

void* llvm_omp_target_lock_mem(void* host, size_t bytes, int device);
void llvm_omp_target_unlock_mem(void* host, int device);

static void no_longer_pinned(void) {
  int* pointer = llvm_omp_target_lock_mem(global, sizeof global, 0);
#pragma omp target is_device_ptr(pointer)
  *pointer = 1;
  llvm_omp_target_unlock_mem(global, 0);
#pragma omp target is_device_ptr(pointer)
  // CHECK: used the invalid address 0x{{.*}} at {{.*}}strict.c:[[@LINE+1]]
  *pointer = 2;
}

static void call(void) {
  int (*function)(void) = rand;
  int result = 0;
#pragma omp target map(result) firstprivate(function)
  // CHECK: called the address 0x{{.*}} at {{.*}}strict.c:[[@LINE+1]]
  result = function();
}

// CHECK: overflowed its stack at {{.*}}strict.c:
static void large_frame(int count) {
#pragma omp target
  {
    for (int i = 0; i < 10; i++) *(volatile char*)__builtin_alloca(count) = 1;
  }
}

static void misaligned(int offset) {
  _Alignas(8) char bytes[32] = {0};
#pragma omp target map(bytes)
  // NVIDIA: used the misaligned address 0x{{.*}} at {{.*}}strict.c:[[@LINE+1]]
  *(double*)(bytes + offset) = 1;
}

// AMD: is deadlocked
static void own_lock(void) {
  int lock = 0;
#pragma omp target parallel num_threads(8) map(lock)
  {
    // AMD: spinning at {{.*}}strict.c:[[@LINE+2]]
    // AMD: run in lockstep
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) continue;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
  }
}

int main(int count, char** words) {
  const char* name = words[1];
  if (strcmp(name, "load") == 0) load();
  if (strcmp(name, "store") == 0) store();
  if (strcmp(name, "copy") == 0) copy(100 * count);
  if (strcmp(name, "freed") == 0) no_longer_pinned();
  if (strcmp(name, "call") == 0) call();
  if (strcmp(name, "frames") == 0) large_frame(2000 * count);
  if (strcmp(name, "misaligned") == 0) misaligned(2 * count);
  if (strcmp(name, "lock") == 0) own_lock();
}
