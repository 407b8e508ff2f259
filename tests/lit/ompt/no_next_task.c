// After a wait for dependences there is no next task. APEX, which does not expect that, gets an
// empty one.
// RUN: %build-host -Dapex_task_schedule=other && %run
// RUN: %build-host -DAPEX -rdynamic && %run
#include <omp-tools.h>

#include "check.h"

static int waits;

void apex_task_schedule(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next) {
  if (status != ompt_taskwait_complete) return;
  ++waits;
#ifdef APEX
  CHECK(next != NULL && next->ptr == NULL);
#else
  CHECK(next == NULL);
#endif
}

static int initialize(ompt_function_lookup_t look_up, int host, ompt_data_t* data) {
  ((ompt_set_callback_t)look_up("ompt_set_callback"))(ompt_callback_task_schedule,
                                                      (ompt_callback_t)apex_task_schedule);
  return 1;
}

ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t tool = {.initialize = initialize};
  return &tool;
}

int main(void) {
#pragma omp taskwait depend(in : waits)
  CHECK_EQ(waits, 1);
}
