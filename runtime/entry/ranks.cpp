#include "entry/ranks.h"

#include <atomic>
#include <map>
#include <utility>
#include <vector>

#include "abi/export.h"
#include "backends/mpi/server/server.h"
#include "base/settings.h"
#include "offload/devices.h"
#include "team/root.h"

namespace gantry::entry {
namespace {

constinit std::atomic<int> served_program_devices = 0;
constinit base::Lock functions_lock;

/// By device number and the address on rank 0.
auto& served_functions() {
  static auto& functions = *new std::map<std::pair<int, uintptr_t>, uintptr_t>;
  return functions;
}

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

  void note_surroundings(int device, const backend::Surroundings& surroundings) override {
    served_program_devices = surroundings.device_count;
    const std::scoped_lock guard(functions_lock);
    for (const backend::IndirectFunction& function : surroundings.indirect_functions) {
      served_functions()[{device, function.on_host}] = function.on_device;
    }
  }

  void adopt_this_thread() override { team::adopt_this_thread(events::Thread::Kind::kOfBackend); }

 private:
  std::vector<mpi::LocalDevice> devices_;
};

}  // namespace

int devices_of_program() {
  const int served = served_program_devices.load();
  return served != 0 ? served : offload::device_count();
}

uintptr_t function_on_device(int device, uintptr_t function) {
  if (served_program_devices.load() == 0) {
    const auto found = offload::device_at(device).data.table.find({function, function + 1});
    return found ? found->device : function;
  }
  const std::scoped_lock guard(functions_lock);
  const auto found = served_functions().find({device, function});
  return found != served_functions().end() ? found->second : function;
}

GANTRY_API void gantry_serve_devices() {
  Services services;
  mpi::serve(services, GANTRY_VERSION);
}

GANTRY_API void gantry_dismiss_ranks() { offload::find_backend("mpi")->device_count(-1); }

}  // namespace gantry::entry
