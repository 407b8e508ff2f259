// For a tool, no team of a league leaves its last barrier before all have come to it.
// RUN: %build-host && %run
#include <omp-tools.h>
#include <omp.h>
#include <unistd.h>

#include "check.h"

enum { kTeams = 5 };
static _Atomic int arrived, left;

static void on_barrier(ompt_sync_region_t kind, ompt_scope_endpoint_t at, ompt_data_t* region,
                       ompt_data_t* task, const void* code) {
  if (kind != ompt_sync_region_barrier_teams) return;
  if (at == ompt_scope_begin) {
    ++arrived;
  } else {
    CHECK_EQ(arrived, kTeams);
    ++left;
  }
}

static int initialize(ompt_function_lookup_t look_up, int host, ompt_data_t* data) {
  ((ompt_set_callback_t)look_up("ompt_set_callback"))(ompt_callback_sync_region,
                                                      (ompt_callback_t)on_barrier);
  return 1;
}

ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t tool = {.initialize = initialize};
  return &tool;
}

int main(void) {
#pragma omp teams num_teams(kTeams)
  usleep(omp_get_team_num() * 5000);
  CHECK_EQ(left, kTeams);
}
