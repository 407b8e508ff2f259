#include "backends/hsa/faults.h"

#include <array>
#include <cstdint>
#include <utility>

#include "base/diagnostics.h"

namespace gantry::hsa {
namespace {

using Health = Faults::Health;

/// Why a GPU refuses an access. The first match holds.
struct Cause {
  uint32_t mask;
  Health health;
  const char* text;
};

constexpr std::array<Cause, 6> kCauses{{
    {HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC, Health::kLost,
     "the memory has an error that ECC cannot correct"},
    {static_cast<uint32_t>(HSA_AMD_MEMORY_FAULT_HANG), Health::kLost, "the GPU hung and was reset"},
    {HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT, Health::kFaulted, "nothing is mapped there"},
    {HSA_AMD_MEMORY_FAULT_READ_ONLY, Health::kFaulted, "it is read-only"},
    {HSA_AMD_MEMORY_FAULT_NX, Health::kFaulted, "there is no code there"},
    {HSA_AMD_MEMORY_FAULT_HOST_ONLY, Health::kFaulted, "only the host may use it"},
}};

Cause cause_of(uint32_t mask) {
  for (const Cause& cause : kCauses) {
    if ((mask & cause.mask) != 0) return cause;
  }
  return {mask, Health::kFaulted, "ROCr gives no cause"};
}

}  // namespace

void Faults::note_queue_error(hsa_status_t code) {
  const auto report = [&](Health health, const char* what) {
    note(health, base::format("%s (%s)", what, name_of(code).c_str()));
  };
  switch (static_cast<int>(code)) {
    case HSA_STATUS_ERROR_EXCEPTION:
      return report(Health::kFaulted, "the kernel trapped");
    case HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION:
      return report(Health::kFaulted, "the kernel ran an illegal instruction");
    case HSA_STATUS_ERROR_MEMORY_FAULT:
    case HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION:
      return report(Health::kFaulted, "the kernel used a bad address, or overran its stack");
    case HSA_STATUS_ERROR_OUT_OF_RESOURCES:
      return report(Health::kFaulted,
                    "the GPU has no room for the kernel's stacks; free some of its memory, or set "
                    "GANTRY_GPU_STACK_SIZE lower");
    default:
      return report(Health::kLost, "ROCr has stopped the GPU's queue");
  }
}

void Faults::note_event(const hsa_amd_event_t& event) {
  if (event.event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT) {
    return note(Health::kLost, "the GPU was reset (HSA_AMD_GPU_HW_EXCEPTION_EVENT)");
  }
  const hsa_amd_gpu_memory_fault_info_t& fault = event.memory_fault;
  const Cause cause = cause_of(fault.fault_reason_mask);
  // The hardware reports a page, and sometimes not even the right one.
  note(cause.health, base::format("memory fault near address %#lx: %s "
                                  "(HSA_AMD_GPU_MEMORY_FAULT_EVENT)",
                                  fault.virtual_address, cause.text));
}

void Faults::note_failed_copy() {
  note(Health::kLost, "ROCr reports that an asynchronous copy has failed");
}

base::Status Faults::status() const {
  const Fault* fault = first_;
  return fault == nullptr ? base::Status() : base::Status::error(fault->reason);
}

Health Faults::health() const {
  const Fault* fault = first_;
  return fault == nullptr ? Health::kSound : fault->health;
}

void Faults::note(Health health, std::string reason) {
  const Fault* fault = new Fault{health, std::move(reason)};
  const Fault* none = nullptr;
  if (!first_.compare_exchange_strong(none, fault)) delete fault;
}

}  // namespace gantry::hsa
