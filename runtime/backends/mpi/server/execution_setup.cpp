// The commands that involve no queue.
#include <bit>
#include <string>
#include <utility>

#include "backends/mpi/server/execution.h"
#include "backends/mpi/server/program.h"
#include "base/settings.h"

namespace gantry::mpi {

void Execution::run(const command::Allocate& allocate, Bytes /*tail*/) {
  if (!std::has_single_bit(allocate.alignment)) refuse("an alignment is no power of two");
  if (device() == nullptr) return;
  const backend::DeviceAddress address =
      device_->allocate(allocate.bytes, allocate.alignment, backend::MemoryKind::kDevice);
  if (address == 0) return note(base::Status::error(device_->why_no_memory()));
  resources_.add_allocation(*device_, address);
  give(address);
}

void Execution::run(const command::Free& free, Bytes /*tail*/) {
  drain();
  if (device() == nullptr) return;
  if (!resources_.remove_allocation(*device_, free.address))
    return refuse("it frees no allocation");
  device_->free(free.address, backend::MemoryKind::kDevice);
}

void Execution::run(const command::HasImage& has, Bytes /*tail*/) {
  give(uint64_t{resources_.find_image(has.image).has_value()});
}

void Execution::run(const command::AddImage& add, Bytes /*tail*/) {
  if (add.image.bytes > kLargestMessage) return refuse("an image is too large");
  std::vector<std::byte> bytes(add.image.bytes);
  flow_.add(transfer_with(kProgramRank, Transfer::Way::kIn, block_at(bytes.data(), bytes.size())));
  flow_.finish();
  resources_.add_image(add.image, std::move(bytes));
}

std::optional<backend::Image> Execution::image_for(ImageKey key) {
  const std::optional<backend::Image> image = resources_.find_image(key);
  if (!image) refuse("there is no such image");
  if (request_.offer >= resources_.services().devices().size()) refuse("there is no such device");
  return status_.ok() ? image : std::nullopt;
}

void Execution::run(const command::Fit& fit, Bytes /*tail*/) {
  const std::optional<backend::Image> image = image_for(fit.image);
  ServerServices& services = resources_.services();
  if (image) give(int64_t{services.fit(services.devices()[request_.offer], *image)});
}

void Execution::run(const command::Load& load, Bytes /*tail*/) {
  const std::optional<backend::Image> image = image_for(load.image);
  if (!image || device() == nullptr) return;
  ServerServices& services = resources_.services();
  if (services.fit(services.devices()[request_.offer], *image) == 0) {
    return refuse("the device cannot run that image");
  }
  std::unique_ptr<backend::Module> module;
  note(device_->load(*image, module));
  if (!status_.ok()) return;
  give(command::Load::Loaded{.module = resources_.add_module(*device_, std::move(module)),
                             .processors = device_->processor_count()});
}

std::shared_ptr<backend::Module> Execution::module_for(Handle handle) {
  if (device() == nullptr) return nullptr;
  std::shared_ptr<backend::Module> module = resources_.find_module(*device_, handle);
  if (module == nullptr) refuse("there is no such module");
  return module;
}

void Execution::run(const command::FindKernel& find, Bytes tail) {
  const std::shared_ptr<backend::Module> module = module_for(find.module);
  if (module == nullptr) return;
  const backend::Kernel kernel = module->find_kernel(std::string(as_text(tail)).c_str());
  give(kernel != nullptr ? resources_.add_kernel(*device_, find.module, kernel) : Handle{});
}

void Execution::run(const command::FindVariable& find, Bytes tail) {
  const std::shared_ptr<backend::Module> module = module_for(find.module);
  if (module != nullptr) give(module->find_variable(std::string(as_text(tail)).c_str()));
}

void Execution::run(const command::Start& start, Bytes tail) {
  using backend::IndirectFunction;
  if (tail.size() % sizeof(IndirectFunction) != 0) refuse("a table has the wrong length");
  if (start.device_count < 1 || start.device_count > base::kMaxDevices) {
    refuse("there cannot be so many devices");
  }
  const std::shared_ptr<backend::Module> module = module_for(start.module);
  if (module == nullptr) return;
  const backend::Surroundings surroundings{
      .device_count = static_cast<int>(start.device_count),
      .indirect_functions = {reinterpret_cast<const IndirectFunction*>(tail.data()),
                             tail.size() / sizeof(IndirectFunction)}};
  note_served_program(request_.number, surroundings);
  note(module->start(surroundings));
}

void Execution::run(const command::Unload& unload, Bytes /*tail*/) {
  drain();
  if (device() != nullptr && !resources_.remove_module(*device_, unload.module)) {
    refuse("there is no such module");
  }
}

void Execution::run(const command::Leave& /*leave*/, Bytes /*tail*/) { is_leaving_ = true; }

}  // namespace gantry::mpi
