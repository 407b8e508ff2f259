#include "hsa/system.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace gantry::fake::hsa {
namespace {

std::atomic<pid_t> initialised_in = 0;
std::atomic<hsa_amd_system_event_callback_t> event_handler = nullptr;
std::atomic<void*> event_data = nullptr;

void raise_event(int type, const hsa_amd_gpu_memory_fault_info_t& details) {
  hsa_amd_event_t event{.memory_fault = details};
  std::memcpy(&event.event_type, &type, sizeof type);  // These headers lack the newer types.
  const hsa_amd_system_event_callback_t handler = event_handler;
  if (handler != nullptr && handler(&event, event_data) == HSA_STATUS_SUCCESS) return;
  std::fprintf(stderr, "fake: nobody claims event %d\n", type);
  std::abort();
}

const char* text_of(int code) {
  switch (code) {
#define FAKE_TEXT(name) \
  case name:            \
    return #name ": So says the fake.";
    FAKE_TEXT(HSA_STATUS_SUCCESS)
    FAKE_TEXT(HSA_STATUS_ERROR)
    FAKE_TEXT(HSA_STATUS_ERROR_INVALID_ARGUMENT)
    FAKE_TEXT(HSA_STATUS_ERROR_INVALID_ALLOCATION)
    FAKE_TEXT(HSA_STATUS_ERROR_INVALID_CODE_OBJECT)
    FAKE_TEXT(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS)
    FAKE_TEXT(HSA_STATUS_ERROR_OUT_OF_RESOURCES)
    FAKE_TEXT(HSA_STATUS_ERROR_VARIABLE_UNDEFINED)
    FAKE_TEXT(HSA_STATUS_ERROR_EXCEPTION)
    FAKE_TEXT(HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION)
    FAKE_TEXT(HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION)
#undef FAKE_TEXT
    default:
      return nullptr;
  }
}

hsa_status_t injected_error(const char* function) {
  return static_cast<hsa_status_t>(
      enter_call(function, HSA_STATUS_ERROR_OUT_OF_RESOURCES).value_or(HSA_STATUS_SUCCESS));
}

}  // namespace

void check_running(const char* function) {
  require(initialised_in != 0, function, "hsa_init has not succeeded");
  require(initialised_in == getpid(), function, "ROCr does not work in the child of a fork");
}

hsa_status_t enter(const char* function) {
  check_running(function);
  return injected_error(function);
}

uint64_t read_clock() {
  using Ticks = std::chrono::duration<uint64_t, std::ratio<1, kTicksPerSecond>>;
  constexpr std::chrono::hours kOwnEpoch(1000);
  return duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch() + kOwnEpoch)
      .count();
}

void raise_memory_fault(const Agent& gpu, uint64_t address) {
  raise_event(HSA_AMD_GPU_MEMORY_FAULT_EVENT,
              {.agent = gpu.handle(),
               .virtual_address = address / kPage * kPage,
               .fault_reason_mask = HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT});
}

void raise_reset(const Agent& gpu) {
  constexpr int kHardwareException = 1;
  raise_event(kHardwareException, {.agent = gpu.handle()});
}

}  // namespace gantry::fake::hsa

using namespace gantry::fake::hsa;

hsa_status_t hsa_init() {
  if (initialised_in != 0) check_running(__func__);
  if (const hsa_status_t error = injected_error(__func__)) return error;
  if (initialised_in.exchange(getpid()) == 0) gantry::fake::start_lasting_thread();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char** status_string) {
  if (const hsa_status_t error = injected_error(__func__)) return error;
  const char* text = text_of(status);
  if (text == nullptr) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  return answer<const char*>(static_cast<void*>(status_string), text);
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
  if (const hsa_status_t error = enter(__func__)) return error;
  switch (attribute) {
    case HSA_SYSTEM_INFO_TIMESTAMP:
      return answer<uint64_t>(value, read_clock());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
      return answer<uint64_t>(value, kTicksPerSecond);
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
      return answer<bool>(value, std::ranges::any_of(agents(), &Agent::has_xnack_on));
    default:
      gantry::fake::reject("%s: the fake has no attribute %#x", __func__, attribute);
  }
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback,
                                                   void* data) {
  if (const hsa_status_t error = enter(__func__)) return error;
  require(callback != nullptr, __func__, "the callback is null");
  if (event_handler != nullptr) return HSA_STATUS_ERROR;
  event_data = data;
  event_handler = callback;
  return HSA_STATUS_SUCCESS;
}
