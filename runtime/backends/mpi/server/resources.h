// What a serving rank keeps for rank 0. Every handle in a request is looked up here.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "backends/device.h"
#include "backends/mpi/protocol.h"
#include "base/lock.h"

namespace gantry::mpi {

/// A device that this rank offers.
struct LocalDevice {
  std::string backend_name;
  backend::Backend* backend;
  int index;
  bool is_gpu;  ///< Otherwise MPI can read and write its memory.
};

/// What the rest of the runtime does for a serving rank.
class ServerServices {
 public:
  virtual std::span<const LocalDevice> devices() = 0;

  /// As backend::Backend::fit, but for any bytes.
  virtual int fit(const LocalDevice& device, backend::Image image) = 0;

  /// Each thread calls this before it runs a request.
  virtual void adopt_this_thread() = 0;

 protected:
  ~ServerServices() = default;
};

/// Any thread may call it. A look-up gives null or nothing if there is no such thing.
class Resources {
 public:
  explicit Resources(ServerServices& services)
      : services_(services), opened_(services.devices().size()) {}

  ServerServices& services() const { return services_; }

  /// The first call for an offer fixes its number.
  backend::Device* open(uint32_t offer, int32_t number);

  void add_image(ImageKey key, std::vector<std::byte> bytes);
  std::optional<backend::Image> find_image(ImageKey key);

  Handle add_module(backend::Device& device, std::unique_ptr<backend::Module> module);
  std::shared_ptr<backend::Module> find_module(backend::Device& device, Handle handle);
  bool remove_module(backend::Device& device, Handle handle);
  void remove_all_modules();

  Handle add_kernel(backend::Device& device, Handle module, backend::Kernel kernel);
  backend::Kernel find_kernel(backend::Device& device, Handle handle);

  void add_allocation(backend::Device& device, backend::DeviceAddress address);
  bool remove_allocation(backend::Device& device, backend::DeviceAddress address);

 private:
  struct Loaded {
    backend::Device* device;
    std::shared_ptr<backend::Module> module;
  };
  struct Found {
    backend::Device* device;
    Handle module;
    backend::Kernel kernel;
  };

  ServerServices& services_;
  std::vector<std::atomic<backend::Device*>> opened_;
  base::Lock lock_;
  Handle last_handle_ = 0;
  std::map<ImageKey, std::vector<std::byte>> images_;
  std::map<Handle, Loaded> modules_;
  std::unordered_map<Handle, Found> kernels_;
  std::set<std::pair<backend::Device*, backend::DeviceAddress>> allocations_;
};

}  // namespace gantry::mpi
