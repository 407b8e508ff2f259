#include "entry/device_report.h"

#include <string>

#include "abi/export.h"
#include "base/settings.h"
#include "offload/devices.h"

namespace gantry::entry {
namespace {

/// Nothing if one of the backend's devices can run the image.
std::string find_obstacle(const base::DeviceRequest& request, backend::Backend& backend,
                          backend::Image image) {
  if (base::settings().offload == base::OffloadPolicy::kDisabled)
    return "OMP_TARGET_OFFLOAD=disabled";
  if (const base::Status status = backend.check(image); !status.ok()) return status.reason();
  if (!offload::is_offered(image, {.name = request.backend, .backend = &backend})) {
    return "'--devices " + request.backend + "' would try it there";
  }
  if (request.count == 0) return "no device was asked for";
  for (int index = 0; index < backend.device_count(request.count); ++index) {
    if (backend.fit(index, image) > 0) return {};
  }
  return backend.inventory();
}

}  // namespace

GANTRY_API void gantry_visit_devices(void (*visit)(const DeviceReport*, void* context),
                                     void* context) {
  const base::Settings& settings = base::settings();
  int number = 0;
  for (const base::DeviceRequest& request : offload::requested_devices()) {
    const auto report = [&](int device, const char* description) {
      const DeviceReport one{
          .backend = request.backend.c_str(), .number = device, .description = description};
      visit(&one, context);
    };
    backend::Backend* backend = offload::find_backend(request.backend);
    if (settings.offload == base::OffloadPolicy::kDisabled) {
      report(-1, "OMP_TARGET_OFFLOAD=disabled");
    } else if (request.backend == "sim" && !settings.devices_are_set) {
      report(-1, "for programs built with --offload-arch=sim or sim-amd, or on request");
    } else if (const int count = backend->device_count(request.count); count == 0) {
      report(-1, request.count == 0 ? "no device was asked for" : backend->inventory().c_str());
    } else {
      for (int index = 0; index < count; ++index, ++number) {
        report(number, backend->open(index, number).identity().description.c_str());
      }
    }
  }
}

GANTRY_API void gantry_visit_backends_for(const void* bytes, size_t size,
                                          void (*visit)(const DeviceReport*, void* context),
                                          void* context) {
  const backend::Image image(static_cast<const std::byte*>(bytes), size);
  for (const base::DeviceRequest& request : offload::requested_devices()) {
    backend::Backend* backend = offload::find_backend(request.backend);
    if (!backend->recognises(image)) continue;
    const std::string obstacle = find_obstacle(request, *backend, image);
    const DeviceReport report{.backend = request.backend.c_str(),
                              .number = obstacle.empty() ? 0 : -1,
                              .description = obstacle.c_str()};
    visit(&report, context);
  }
}

}  // namespace gantry::entry
