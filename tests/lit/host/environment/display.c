// RUN: %build-host
// RUN: env OMP_DISPLAY_ENV=true OMP_NUM_THREADS=3,2 OMP_SCHEDULE=GUIDED,4 %run 2>&1 | FileCheck %s
// The display comes once at start-up and once for each call, and always shows the initial values.
#include <omp.h>

int main(void) {
  omp_set_num_threads(7);
  omp_display_env(1);
}

// CHECK:      OPENMP DISPLAY ENVIRONMENT BEGIN
// CHECK-NEXT:   _OPENMP='202111'
// CHECK-NEXT:   [host] OMP_NUM_THREADS='3,2'
// CHECK:        [host] OMP_NESTED='true'
// CHECK:        [host] OMP_SCHEDULE='guided,4'
// CHECK-NOT:    GANTRY_DEVICES
// CHECK:      OPENMP DISPLAY ENVIRONMENT END
// CHECK-NEXT: OPENMP DISPLAY ENVIRONMENT BEGIN
// CHECK:        [host] OMP_NUM_THREADS='3,2'
// CHECK:        [host] GANTRY_DEVICES='cuda,hsa,cpu:4'
// CHECK-NEXT:   [host] GANTRY_MPI_DEVICES=''
// CHECK-NEXT:   [host] GANTRY_GPU_HEAP_SIZE='128M'
// CHECK-NEXT:   [host] GANTRY_GPU_STACK_SIZE=''
// CHECK-NEXT:   [host] GANTRY_ZERO_COPY='auto'
// CHECK-NEXT:   [host] GANTRY_CACHE_DIR='{{.*}}'
// CHECK-NEXT:   [host] LIBOMPTARGET_PROFILE=''
// CHECK-NEXT:   [host] LIBOMPTARGET_INFO='0'
// CHECK-NEXT:   [host] GANTRY_LOG='none'
// CHECK-NEXT: OPENMP DISPLAY ENVIRONMENT END
// CHECK-NOT:  OPENMP
