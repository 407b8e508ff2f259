// Kernels use pinned and managed memory in place, and it maps like any other.
// UNSUPPORTED: remote
// RUN: %build-offload && %run
#include <omp.h>
#include <stdlib.h>

#include "check.h"
#include "device.h"

void* llvm_omp_target_lock_mem(void* host, size_t bytes, int device);
void llvm_omp_target_unlock_mem(void* host, int device);
void* llvm_omp_target_alloc_host(size_t bytes, int device);
void* llvm_omp_target_alloc_shared(size_t bytes, int device);
void llvm_omp_target_free_host(void* address, int device);
void llvm_omp_target_free_shared(void* address, int device);

enum { kCount = 5000 };

static void use(int* on_host, int* on_device) {
  CHECK(on_host && on_device);
  for (int i = 0; i < kCount; i++) on_host[i] = i;
#pragma omp target teams distribute parallel for is_device_ptr(on_device)
  for (int i = 0; i < kCount; i++) on_device[i] *= 2;
#pragma omp target teams distribute parallel for map(on_host[0 : kCount])
  for (int i = 0; i < kCount; i++) on_host[i] += 1;
  for (int i = 0; i < kCount; i++) CHECK_EQ(on_host[i], 2 * i + 1);
}

static void use_pinned_trait(void) {
  const omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true}};
  const omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, 1, traits);
  int* values = omp_alloc(kCount * sizeof(int), allocator);
  use(values, values);
  omp_free(values, allocator);
  omp_destroy_allocator(allocator);
}

int main(void) {
  use_pinned_trait();  // Before any device has started.
  require_device();
  use_pinned_trait();

  // Two ranges that share a page.
  const size_t bytes = kCount * sizeof(int);
  int* first = malloc(2 * bytes);
  int* second = first + kCount;
  use(first, llvm_omp_target_lock_mem(first, bytes, 0));
  int* second_on_device = llvm_omp_target_lock_mem(second, bytes, 0);
  llvm_omp_target_unlock_mem(first, 0);
  use(second, second_on_device);
  llvm_omp_target_unlock_mem(second, 0);
  free(first);

  int* values = llvm_omp_target_alloc_host(bytes, 0);
  use(values, values);
  llvm_omp_target_free_host(values, 0);
  values = llvm_omp_target_alloc_shared(bytes, 0);
  use(values, values);
  llvm_omp_target_free_shared(values, 0);
}
