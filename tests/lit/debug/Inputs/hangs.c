// Programs that hang, each in the way that the first argument names.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

static omp_lock_t lock;
static omp_nest_lock_t nest_lock;

static void on_locks(void) {
#pragma omp parallel num_threads(4)
  {
    const int self = omp_get_thread_num();
    if (self == 0) omp_set_lock(&lock);
    if (self == 1) omp_set_nest_lock(&nest_lock);
#pragma omp barrier
    if (self == 0) {
#pragma omp critical
      omp_set_nest_lock(&nest_lock);
    }
    if (self == 1) omp_set_lock(&lock);
    if (self == 2) {
      usleep(100000);
#pragma omp critical
      puts("unreachable");
    }
#pragma omp barrier
    puts("unreachable");
  }
}

static void on_event(void) {
#pragma omp parallel num_threads(3)
  usleep(1);
#pragma omp task
  {
    omp_event_handle_t event = {0};
#pragma omp task detach(event)
    usleep(1);
#pragma omp taskwait
    puts("unreachable");
  }
}

static void on_device(void) {
#pragma omp target nowait
  for (;;) sleep(1);
#pragma omp target device(1)
  for (;;) sleep(1);
}

int main(int count, char** words) {
  omp_init_lock(&lock);
  omp_init_nest_lock(&nest_lock);
  if (words[count - 1][0] == 'l') on_locks();
  if (words[count - 1][0] == 'e') on_event();
  on_device();
}
