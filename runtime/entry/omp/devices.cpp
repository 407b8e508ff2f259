// The routines that ask about devices and pause them.
#include "offload/devices.h"

#include <omp.h>

#include <cstdio>
#include <string>
#include <string_view>

#include "abi/export.h"
#include "entry/ranks.h"
#include "offload/messages.h"
#include "team/current.h"
#include "team/root.h"

namespace gantry::entry {
namespace {

constexpr const char* kHostUid = "HOST";

team::ContentionGroup& group() { return *team::current().team().region().group; }

// A soft pause must keep threadprivate data, and so the threads; idle ones sleep anyway. Both kinds
// give a device's unused memory back and keep what is mapped.
int pause(omp_pause_resource_t kind, offload::Device* device) {
  const team::Member& self = team::current();
  const bool is_sequential = self.team().region().level == 0 && self.outer.seat == nullptr;
  if (!is_sequential || (kind != omp_pause_soft && kind != omp_pause_hard)) return 1;
  if (device != nullptr) {
    device->data.pool.trim();
  } else if (kind == omp_pause_hard) {
    team::stop_workers();
  }
  return 0;
}

}  // namespace

GANTRY_API int omp_get_num_devices() { return devices_of_program(); }
GANTRY_API int omp_get_initial_device() { return devices_of_program(); }
GANTRY_API int omp_is_initial_device() {
  return group().defaults->device == team::kHostDevice ? 1 : 0;
}

GANTRY_API int omp_get_device_num() {
  return group().defaults->device == team::kHostDevice ? offload::device_count()
                                                       : group().defaults->device;
}

GANTRY_API int omp_get_default_device() {
  return offload::effective_default_device(team::icvs().default_device);
}

GANTRY_API void omp_set_default_device(int device) { team::icvs().default_device = device; }

GANTRY_API const char* omp_get_uid_from_device(int device) {
  if (device == omp_initial_device || device == offload::device_count()) return kHostUid;
  if (device < 0 || device > offload::device_count()) return nullptr;
  return offload::device_at(device).hardware.identity().unique_id.c_str();
}

GANTRY_API int omp_get_device_from_uid(const char* uid) {
  for (int device = 0; uid != nullptr && device <= offload::device_count(); ++device) {
    if (std::string_view(uid) == omp_get_uid_from_device(device)) return device;
  }
  return omp_invalid_device;
}

GANTRY_API int omp_pause_resource(omp_pause_resource_t kind, int device) {
  if (device == omp_initial_device || device == offload::device_count())
    return pause(kind, nullptr);
  if (device < 0 || device > offload::device_count()) return 1;
  return pause(kind, &offload::device_at(device));
}

GANTRY_API int omp_pause_resource_all(omp_pause_resource_t kind) {
  int failed = 0;
  for (int device = 0; device <= offload::device_count(); ++device) {
    failed |= omp_pause_resource(kind, device);
  }
  return failed;
}

GANTRY_API void* llvm_omp_target_dynamic_shared_alloc() {
  return group().dynamic_shared.empty() ? nullptr : group().dynamic_shared.data();
}

GANTRY_API void ompx_dump_mapping_tables() {
  for (int number = 0; number < offload::device_count(); ++number) {
    offload::device_at(number).data.table.for_each([&](const offload::Mapping& mapping) {
      const std::string count =
          mapping.is_counted() ? std::to_string(mapping.references + mapping.holds) : "infinite";
      std::fprintf(stderr, "gantry: device %d holds %s; reference count %s\n", number,
                   offload::describe(mapping).c_str(), count.c_str());
    });
  }
}

}  // namespace gantry::entry
