// Makes a C program its own OMPT tool. The program defines initialize_tool() and finalize_tool().
#pragma once

#include <omp-tools.h>

#include "check.h"

static ompt_function_lookup_t look_up;

// The entry point of that name, with its type: CALL(ompt_get_state)(NULL).
#define CALL(name) ((name##_t)look_up(#name))
#define SET(event, callback) \
  CALL(ompt_set_callback)(ompt_callback_##event, (ompt_callback_t)(callback))

static int initialize_tool(void);
static void finalize_tool(void);

static int on_initialize(ompt_function_lookup_t given, int host, ompt_data_t* data) {
  CHECK_EQ(host, -1);
  look_up = given;
#ifdef TOOL_IS_ASYNCHRONOUS
  CALL(ompx_take_asynchronous_events)();
#endif
  data->value = 17;
  return initialize_tool();
}

static void on_finalize(ompt_data_t* data) {
  CHECK_EQ(data->value, 17);
  finalize_tool();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): a program includes this once.
ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t tool = {on_initialize, on_finalize, {0}};
  CHECK(version >= 202011 && runtime != NULL);
  return &tool;
}

static inline ompx_event_info_t event_info(void) {
  ompx_event_info_t info;
  CHECK_EQ(CALL(ompx_get_event_info)(&info, sizeof info), 1);
  return info;
}

static inline const char* endpoint_name(ompt_scope_endpoint_t at) {
  if (at == ompt_scope_beginend) return "beginend";
  return at == ompt_scope_begin ? "begin" : "end";
}
