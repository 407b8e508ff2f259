// An image that cannot be loaded for want of something is not called damaged.
// RUN: %build-offload
// DEFINE: %{says} = 2>&1 | FileCheck %s --implicit-check-not=damaged --check-prefix
// RUN: env OMP_TARGET_OFFLOAD=mandatory not %run files %{says}=FILES
// FILES: cannot be loaded: {{.*}}ulimit -n
// RUN: env OMP_TARGET_OFFLOAD=mandatory not %run last-file %{says}=FILES
// RUN: env OMP_TARGET_OFFLOAD=mandatory not %run size %{says}=SIZE
// SIZE: cannot be loaded: {{.*}}ulimit -f
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

int main(int count, char** words) {
  const rlim_t next = dup(0);
  close(next);
  const rlim_t files = next + (strcmp(words[1], "last-file") == 0);
  if (strcmp(words[1], "size") == 0) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2048, 2048});
  } else {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files, files});
  }
#pragma omp target
  {
  }
}
