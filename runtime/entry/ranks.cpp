#include "entry/ranks.h"

#include <vector>

#include "abi/export.h"
#include "backends/mpi/server/program.h"
#include "backends/mpi/server/server.h"
#include "base/settings.h"
#include "offload/devices.h"
#include "team/root.h"

namespace gantry::entry {
namespace {

class Services final : public mpi::ServerServices {
 public:
  Services() {
    std::vector<base::DeviceRequest> requests = base::settings().served_devices;
    if (requests.empty()) requests = {{"cuda", -1}, {"hsa", -1}, {"cpu", 1}, {"sim", 1}};
    for (const base::DeviceRequest& request : requests) {
      backend::Backend* backend = offload::find_backend(request.backend);
      const int count = request.count == 0 ? 0 : backend->device_count(request.count);
      for (int index = 0; index < count; ++index) {
        devices_.push_back({.backend_name = request.backend,
                            .backend = backend,
                            .index = index,
                            .is_gpu = request.backend == "cuda" || request.backend == "hsa"});
      }
    }
  }

  std::span<const mpi::LocalDevice> devices() override { return devices_; }

  int fit(const mpi::LocalDevice& device, backend::Image image) override {
    using offload::Listing;
    const bool is_offered = offload::is_offered(
        image, {.name = device.backend_name, .backend = device.backend},
        base::settings().served_devices.empty() ? Listing::kByDefault : Listing::kByUser);
    return is_offered && device.backend->check(image).ok()
               ? device.backend->fit(device.index, image)
               : 0;
  }

  void adopt_this_thread() override { team::adopt_this_thread(events::Thread::Kind::kOfBackend); }

 private:
  std::vector<mpi::LocalDevice> devices_;
};

}  // namespace

int devices_of_program() {
  const int served = mpi::served_program_devices();
  return served != 0 ? served : offload::device_count();
}

uintptr_t function_on_device(int device, uintptr_t function) {
  if (mpi::served_program_devices() != 0) return mpi::served_function(device, function);
  const auto found = offload::device_at(device).data.table.find({function, function + 1});
  return found ? found->device : function;
}

GANTRY_API void gantry_serve_devices() {
  Services services;
  mpi::serve(services, GANTRY_VERSION);
}

GANTRY_API void gantry_dismiss_ranks() { offload::find_backend("mpi")->device_count(-1); }

}  // namespace gantry::entry
