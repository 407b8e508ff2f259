#include "ompt/tool.h"

#include <omp-tools.h>
#include <omp.h>

#include <atomic>
#include <cstdlib>

#include "abi/export.h"
#include "base/sanitizer.h"
#include "base/settings.h"
#include "base/topology.h"
#include "offload/devices.h"
#include "ompt/callbacks.h"
#include "ompt/device_listener.h"
#include "ompt/discovery.h"
#include "ompt/host_listener.h"
#include "ompt/inquiry.h"
#include "team/current.h"
#include "team/root.h"

namespace gantry::entry::ompt {
namespace {

/// Null before it is initialized, and from when finalization begins.
constinit std::atomic<ompt_start_tool_result_t*> active = nullptr;

void finalize() {
  ompt_start_tool_result_t* tool = active.exchange(nullptr);
  if (tool == nullptr) return;
  finalize_devices();
  team::end_threads_for_tool();
  close_callbacks();
  if (tool->finalize != nullptr) tool->finalize(&tool->tool_data);
}

void finalize_on_request() {
  if (active != nullptr) team::finish_own_tasks();
  finalize();
}

constinit bool takes_asynchronous_events = false;

int take_asynchronous_events() {
  if (events::listener != nullptr) return 0;
  takes_asynchronous_events = true;
  return 1;
}

/// With no tool, the listeners still keep the frames and call the breakpoints that OMPD has.
void listen_for_debugger() {
  if (!base::settings().debug) return;
  events::listener = &host_listener();
  events::add_device_listener(device_listener());
}

ompt_interface_fn_t look_up(const char* name) {
  const EntryPoint own[] = {
      entry_point<ompt_set_callback_t>("ompt_set_callback", set_callback),
      entry_point<ompt_get_callback_t>("ompt_get_callback", get_callback),
      entry_point<ompx_take_asynchronous_events_t>("ompx_take_asynchronous_events",
                                                   take_asynchronous_events),
      entry_point<ompt_finalize_tool_t>("ompt_finalize_tool", finalize_on_request)};
  const ompt_interface_fn_t found = find_entry_point(own, name);
  return found != nullptr ? found : look_up_inquiry(name);
}

}  // namespace

void start_tool() {
  if (!events::kAreCompiledIn) return;
  ompt_start_tool_result_t* tool = find_tool();
  if (tool == nullptr || tool->initialize == nullptr) return listen_for_debugger();
  // These are worked out on first use, which must not be in a signal handler.
  base::processor_count();
  offload::device_count();
  if (tool->initialize(look_up, events::kHost, &tool->tool_data) == 0) {
    close_callbacks();
    return listen_for_debugger();
  }

  team::stop_workers();  // Any that the initializer used have not been announced.
  // ThreadSanitizer watches kernels on the host, so Archer must hear how their threads meet.
  events::are_synchronous = !takes_asynchronous_events && !base::sanitizer::looks_for_races();
  events::listener = &host_listener();
  events::add_device_listener(device_listener());
  active = tool;
  // Exit handlers run in reverse: first deferred work ends, then the tool, and only then the
  // objects that the tool has made so far.
  std::atexit(finalize);
  team::finish_work_at_exit();
}

void resume_in_child() {
  if (events::listener == nullptr) return;
  forget_texts_lock();
  reset_devices_in_child();
}

GANTRY_API int omp_control_tool(int command, int modifier, void* argument) {
  team::current();
  if (active == nullptr) return omp_control_tool_notool;
  const auto callback = registered<ompt_callback_control_tool_t>(ompt_callback_control_tool);
  if (callback == nullptr) return omp_control_tool_nocallback;
  const Entered entered(GANTRY_CALLER);
  const InCallback in_callback({});
  return callback(command, modifier, argument, entered.code());
}

}  // namespace gantry::entry::ompt
