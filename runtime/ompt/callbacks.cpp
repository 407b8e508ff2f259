#include "ompt/callbacks.h"

namespace gantry::entry::ompt {
namespace {

constinit std::atomic<bool> is_closed = false;

bool is_known(int event) { return event > 0 && event <= ompt_callback_error; }

bool is_other_form_registered(ompt_callbacks_t event) {
  constexpr std::pair<ompt_callbacks_t, ompt_callbacks_t> kForms[] = {
      {ompt_callback_target, ompt_callback_target_emi},
      {ompt_callback_target_data_op, ompt_callback_target_data_op_emi},
      {ompt_callback_target_map, ompt_callback_target_map_emi},
      {ompt_callback_target_submit, ompt_callback_target_submit_emi}};
  for (const auto& [plain, emi] : kForms) {
    if (event == plain || event == emi) return is_registered(event == plain ? emi : plain);
  }
  return false;
}

}  // namespace

ompt_set_result_t set_callback(ompt_callbacks_t event, ompt_callback_t callback) {
  if (!is_known(event) || is_closed) return ompt_set_error;
  if (callback != nullptr && is_other_form_registered(event)) return ompt_set_error;
  detail::callbacks[event] = callback;
  // The compiled code deals out a static schedule's later chunks, and the sections, by itself.
  return event == ompt_callback_dispatch ? ompt_set_sometimes_paired : ompt_set_always;
}

int get_callback(ompt_callbacks_t event, ompt_callback_t* callback) {
  const ompt_callback_t found = is_known(event) ? registered<ompt_callback_t>(event) : nullptr;
  if (found == nullptr) return 0;
  if (callback != nullptr) *callback = found;
  return 1;
}

void close_callbacks() {
  is_closed = true;
  for (auto& callback : detail::callbacks) callback = nullptr;
}

}  // namespace gantry::entry::ompt
