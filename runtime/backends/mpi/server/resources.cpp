#include "backends/mpi/server/resources.h"

#include <utility>

#include "base/settings.h"

namespace gantry::mpi {

backend::Device* Resources::open(uint32_t offer, int32_t number) {
  if (offer >= opened_.size() || number < 0 || number >= base::kMaxDevices) return nullptr;
  if (opened_[offer].load() == nullptr) [[unlikely]] {
    const std::scoped_lock guard(lock_);
    const LocalDevice& local = services_.devices()[offer];
    if (opened_[offer].load() == nullptr)
      opened_[offer] = &local.backend->open(local.index, number);
  }
  return opened_[offer].load();
}

void Resources::add_image(ImageKey key, std::vector<std::byte> bytes) {
  const std::scoped_lock guard(lock_);
  images_.insert({key, std::move(bytes)});
}

std::optional<backend::Image> Resources::find_image(ImageKey key) {
  const std::scoped_lock guard(lock_);
  const auto found = images_.find(key);
  if (found == images_.end()) return std::nullopt;
  return found->second;
}

Handle Resources::add_module(backend::Device& device, std::unique_ptr<backend::Module> module) {
  const std::scoped_lock guard(lock_);
  modules_[++last_handle_] = {.device = &device, .module = std::move(module)};
  return last_handle_;
}

std::shared_ptr<backend::Module> Resources::find_module(backend::Device& device, Handle handle) {
  const std::scoped_lock guard(lock_);
  const auto found = modules_.find(handle);
  return found != modules_.end() && found->second.device == &device ? found->second.module
                                                                    : nullptr;
}

bool Resources::remove_module(backend::Device& device, Handle handle) {
  const std::shared_ptr<backend::Module> module =
      find_module(device, handle);  // Outlives the lock.
  if (module == nullptr) return false;
  const std::scoped_lock guard(lock_);
  modules_.erase(handle);
  std::erase_if(kernels_, [&](const auto& entry) { return entry.second.module == handle; });
  return true;
}

// The newest first, as destructors run at exit.
void Resources::remove_all_modules() {
  std::unique_lock guard(lock_);
  std::map<Handle, Loaded> modules = std::exchange(modules_, {});
  kernels_.clear();
  guard.unlock();
  while (!modules.empty()) modules.erase(std::prev(modules.end()));
}

Handle Resources::add_kernel(backend::Device& device, Handle module, backend::Kernel kernel) {
  const std::scoped_lock guard(lock_);
  kernels_[++last_handle_] = {.device = &device, .module = module, .kernel = kernel};
  return last_handle_;
}

backend::Kernel Resources::find_kernel(backend::Device& device, Handle handle) {
  const std::scoped_lock guard(lock_);
  const auto found = kernels_.find(handle);
  return found != kernels_.end() && found->second.device == &device ? found->second.kernel
                                                                    : nullptr;
}

void Resources::add_allocation(backend::Device& device, backend::DeviceAddress address) {
  const std::scoped_lock guard(lock_);
  allocations_.emplace(&device, address);
}

bool Resources::remove_allocation(backend::Device& device, backend::DeviceAddress address) {
  const std::scoped_lock guard(lock_);
  return allocations_.erase({&device, address}) != 0;
}

}  // namespace gantry::mpi
