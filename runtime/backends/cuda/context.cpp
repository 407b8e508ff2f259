#include "backends/cuda/context.h"

namespace gantry::cuda {
namespace {

Context::Health health_after(api::Result error) {
  using enum api::Result;
  switch (error) {
    case kIllegalAddress:
    case kLaunchTimeout:
    case kAssert:
    case kHardwareStackError:
    case kIllegalInstruction:
    case kMisalignedAddress:
    case kInvalidAddressSpace:
    case kInvalidPc:
    case kLaunchFailed:
    case kTensorMemoryLeak:
      return Context::Health::kFaulted;
    case kDeinitialized:
    case kDeviceUnavailable:
    case kEccUncorrectable:
    case kNvlinkUncorrectable:
    case kContained:
    case kContextIsDestroyed:
    case kMpsClientTerminated:
    case kUnknown:
      return Context::Health::kLost;
    default:
      return Context::Health::kSound;
  }
}

}  // namespace

// A context never recovers from these errors, and the first one is the cause of the rest.
void Context::note(api::Result error) {
  const Health health = health_after(error);
  Health sound = Health::kSound;
  if (health != sound) health_.compare_exchange_strong(sound, health);
}

}  // namespace gantry::cuda
