// Data races and barrier divergence. Each twin adds the synchronisation that is missing.
// UNSUPPORTED: synchronous-tool
// RUN: %check-twins
// RUN: not %gantry check -- %t bugs deadlock 2>&1 | FileCheck %s --check-prefix=DEADLOCK
// RUN: %gantry check -- %t twins deadlock
#include "twins.h"

static void missing_reduction(void) {
  int sum = 0;
  if (bug) {
#pragma omp target teams distribute parallel for num_teams(1) map(sum)
    for (int i = 0; i < kCount; i++) sum += i;
    // CHECK: gantry: error: {{.*}}races.c:[[@LINE-1]]:{{.*}} a data race within a team: {{.*}} of 'sum' [race]
    // CHECK: first in thread 1 of team 0
    // CHECK: note: {{.*}}races.c:[[@LINE-3]]:{{.*}} thread 0 of team 0 writes it here
    // CHECK: fix: {{.*}}reduction(+: sum)
  } else {
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < kCount; i++) sum += i;
  }
  EXPECT(sum == kSum);
}

static void missing_atomic_between_teams(void) {
  int counts[2] = {0};
  int is_plain = bug;
#pragma omp target teams distribute num_teams(8)
  for (int i = 0; i < 8; i++) {
    if (is_plain) {
      counts[i % 2]++;
      // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} a data race between teams: {{.*}} of 'counts'
      // CHECK: fix: {{.*}}omp atomic
    } else {
#pragma omp atomic
      counts[i % 2]++;
    }
  }
  EXPECT(counts[0] == 4 && counts[1] == 4);
}

static void missing_barrier(void) {
  int is_early = bug;
  int rotated[8];
#pragma omp target teams num_teams(1) map(from : rotated)
  {
    int tile[8] = {0};
#pragma omp parallel num_threads(8)
    {
      int me = omp_get_thread_num();
      tile[me] = me;
      if (!is_early) {
#pragma omp barrier
      }
      rotated[me] = tile[(me + 1) % 8];
      // CHECK: gantry: error: {{.*}}:[[@LINE-5]]:{{.*}} a data race within a team: a write of 4 bytes at offset 4 of 'tile'
      // CHECK: note: {{.*}}:[[@LINE-2]]:{{.*}} thread 0 of team 0 reads it here
      // CHECK: fix: put '#pragma omp barrier' between the two
    }
  }
  EXPECT(rotated[0] == 1 && rotated[7] == 0);
}

static void missing_critical(void) {
  int is_plain = bug;
  int most = 0;
#pragma omp target parallel num_threads(4) map(most)
  {
    int mine = omp_get_thread_num() + 1;
    if (is_plain) {
      if (mine > most) most = mine;
      // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} a data race within a team: {{.*}} of 'most'
    } else {
#pragma omp critical
      if (mine > most) most = mine;
    }
  }
  EXPECT(most == 4);
}

// Threads that write different bytes of one word do not race.
static void neighbouring_bytes(void) {
  char marks[8] = {0};
  int share = bug ? 2 : 1;
#pragma omp target teams distribute parallel for num_teams(1)
  for (int i = 0; i < 8; i++) marks[i / share] = (char)i;
  // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} a data race within a team: a write of 1 byte at offset 0 of 'marks'
  EXPECT(marks[7] == 7);
}

// The optimiser has all threads run the serial parts of this region, which is no race of the
// user's.
static void serial_code(void) {
  int values[4] = {1, 0, 0, 0};
#pragma omp target teams num_teams(1)
  {
    int before = values[0];
    values[0] = before + 1;
    values[3] = before;
#pragma omp parallel for
    for (int i = 1; i < 3; i++) values[i] = values[0];
    values[1] *= 3;
  }
  CHECK(values[0] == 2 && values[1] == 6 && values[3] == 1);
}

static void missing_dependence(void) {
  int* a = numbers();
  int sum = 0;
  int other = 0;
  int* awaited = bug ? &other : a;
#pragma omp target data map(to : a[0 : kCount]) map(sum)
  {
#pragma omp target nowait depend(out : a[0])
    for (int i = 0; i < kCount; i++) a[i] = 2 * i;
#pragma omp target nowait depend(in : awaited[0]) map(sum)
    for (int i = 0; i < kCount; i++) sum += a[i];
    // CHECK: gantry: error: {{.*}} a data race between constructs that nothing orders: {{.*}} of 'a[0:kCount]'
    // CHECK: fix: give both constructs 'depend(inout: a)'
#pragma omp taskwait
#pragma omp target update from(a[0 : kCount])
  }
  EXPECT(sum == 2 * kSum);
  free(a);
}

static void missing_taskwait_before_a_copy(void) {
  int values[kCount] = {0};
#pragma omp target data map(values)
  {
#pragma omp target nowait
    for (int i = 0; i < kCount; i++) values[i] = i;
    if (!bug) {
#pragma omp taskwait
    }
#pragma omp target update from(values)
    // CHECK: gantry: error: {{.*}} a data race between constructs that nothing orders: {{.*}} of 'values'
#pragma omp taskwait
  }
  EXPECT(values[9] == 9);
}

static void different_barriers(void) {
  int split = bug ? 4 : 8;
  int marks[8];
#pragma omp target parallel num_threads(8) map(from : marks)
  {
    int me = omp_get_thread_num();
    if (me < split) {
      marks[me] = 1;
#pragma omp barrier
      marks[me] += me;
    } else {
#pragma omp barrier
      // CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} the threads of a team wait at different barriers [barrier]
      // CHECK: note: {{.*}}:[[@LINE-5]]:{{.*}} thread 0 waits here
      marks[me] = 2;
    }
  }
  EXPECT(marks[7] == 8);
}

static void skipped_barrier(void) {
  int split = bug ? 4 : 8;
  int marks[8] = {0};
#pragma omp target parallel num_threads(8)
  {
    int me = omp_get_thread_num();
    if (me < split) {
      marks[me] = 1;
#pragma omp barrier
      // DEADLOCK: gantry: error: {{.*}}races.c:[[@LINE-1]]:{{.*}} [barrier]
      if (marks[(me + 1) % split] != 1) __builtin_trap();
    }
  }
  EXPECT(marks[7] == 1);
}

int main(int argc, char** argv) {
  choose_twin(argv);
  if (argc > 2) {
    skipped_barrier();
    return 0;
  }
  missing_reduction();
  missing_atomic_between_teams();
  missing_barrier();
  missing_critical();
  neighbouring_bytes();
  serial_code();
  missing_dependence();
  missing_taskwait_before_a_copy();
  different_barriers();
}

// CHECK: gantry: 8 errors and 0 warnings in {{[0-9]+}} kernel runs{{$}}
// TWINS: gantry: no errors in {{[0-9]+}} kernel runs{{$}}
