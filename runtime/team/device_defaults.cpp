#include "team/device_defaults.h"

#include <array>

#include "base/lazy.h"
#include "base/settings.h"
#include "memory/allocator.h"

namespace gantry::team {
namespace {

DeviceDefaults make_defaults(int device, const base::Settings& settings, uintptr_t allocator) {
  base::Icvs icvs = settings.icvs;
  icvs.default_allocator = allocator;
  return {.device = device,
          .icvs = icvs,
          .thread_list = settings.thread_list,
          .teams = settings.teams,
          .teams_thread_limit = settings.teams_thread_limit};
}

}  // namespace

const DeviceDefaults& defaults_of(int device) {
  static constinit std::array<base::Lazy<DeviceDefaults>, 1 + base::kMaxDevices> by_device;
  return by_device[device - kHostDevice].get([device] {
    const base::Settings& host = base::settings();
    if (device == kHostDevice)
      return make_defaults(device, host, memory::initial_default_allocator());
    return make_defaults(device, base::device_settings(host, device),
                         defaults_of(kHostDevice).icvs.default_allocator);
  });
}

}  // namespace gantry::team
