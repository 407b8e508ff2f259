// A deferred kernel runs while the host is outside the runtime, and a forked child can launch too.
// REQUIRES: hosted, shared-memory
// UNSUPPORTED: synchronous-tool
// RUN: %build-offload && %run

#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"
#include "team.h"

static int sum_below(int count) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; i++) sum += i;
  return sum;
}

int main(void) {
  require_device();
  int turn = 0;
  CHECK(omp_target_is_accessible(&turn, sizeof turn, omp_get_default_device()));
  const uintptr_t address = (uintptr_t)&turn;
#pragma omp target nowait firstprivate(address)
  {
    bump((int*)address);
    while (peek((int*)address) < 2) {
    }
    bump((int*)address);
  }
  await(&turn, 1);
  CHECK_EQ(sum_below(1000), 499500);
  bump(&turn);
#pragma omp taskwait
  CHECK_EQ(turn, 3);

  const pid_t child = fork();
  if (child == 0) _exit(sum_below(10000) == 49995000 ? 7 : 1);
  int status = 0;
  CHECK_EQ(waitpid(child, &status, 0), child);
  CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 7);
}
