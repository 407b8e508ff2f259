#include "common/program.h"

#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "abi/images.h"
#include "backends/gpu/jit.h"
#include "backends/hosted/module.h"
#include "common/calls.h"
#include "simulator/engine/interface.h"

namespace gantry::fake {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::byte>;

Bytes read_file(const fs::path& path) {
  Bytes bytes(fs::file_size(path));
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), bytes.size());
  return bytes;
}

Bytes compile(const Bytes& ir, std::string_view target) {
  Bytes code;
  const base::Status status = gpu::compile(ir, target, code);
  if (!status.ok()) reject("the fake cannot compile an image's IR: %s", status.reason());
  return code;
}

/// Where the program, and every library that it has loaded, may have kept its IR.
std::vector<fs::path> folders_of_ir() {
  if (const char* folder = std::getenv("FAKE_GPU_IR")) return {folder};
  std::vector<fs::path> folders;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* list) {
        fs::path file = object->dlpi_name;
        if (file.empty()) file = fs::read_symlink("/proc/thread-self/exe");
        static_cast<decltype(&folders)>(list)->push_back(file += ".ir");
        return 0;
      },
      &folders);
  return folders;
}

std::vector<fs::path> kept_images() {
  std::vector<fs::path> images;
  for (const fs::path& folder : folders_of_ir()) {
    if (!fs::is_directory(folder)) continue;
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder)) {
      if (file.path().extension() == ".img") images.push_back(file);
    }
  }
  return images;
}

/// Empty if it was not kept.
Bytes find_ir(std::span<const std::byte> code, std::string_view target) {
  const auto vendor = target.starts_with("sm_") ? abi::GpuVendor::kNvidia : abi::GpuVendor::kAmd;
  for (fs::path& path : kept_images()) {
    Bytes image = read_file(path);
    if (std::ranges::equal(image, code)) return read_file(path.replace_extension(".bc"));
    const abi::ImageKind kind = abi::describe_image(image);
    // The backend has just compiled the right one, so that comes from the cache.
    if (kind.is_ir && kind.vendor == vendor && std::ranges::equal(compile(image, target), code)) {
      return image;
    }
  }
  return {};
}

class SimulatedProgram final : public Program {
 public:
  explicit SimulatedProgram(const Bytes& object) {
    const base::Status status = hosted::load_module(object, object_);
    if (!status.ok()) reject("the fake cannot load an image's IR: %s", status.reason());
    image_ = reinterpret_cast<const sim::Image*>(object_->find_variable(sim::kImageSymbol));
    sim::gantry_sim_set_owner(image_->begin, image_->end - image_->begin, sim::Owner::kFirstDevice);
  }

  ~SimulatedProgram() override {
    sim::gantry_sim_set_owner(image_->begin, image_->end - image_->begin, sim::Owner::kHost);
  }

  std::optional<gpu::Variable> find_variable(const char* name) override {
    const sim::Variable* variable = image_->find_variable(name);
    if (variable == nullptr) return {};
    return gpu::Variable{reinterpret_cast<uintptr_t>(variable->address), variable->bytes};
  }

  bool has_kernel(const char* name) override { return image_->find_kernel(name) != nullptr; }

  base::Status run(const char* name, const gpu::Geometry& geometry, const Provision& provision,
                   std::span<const uint64_t> arguments) override {
    const sim::Kernel* kernel = image_->find_kernel(name);
    if (kernel == nullptr || kernel->parameter_count != arguments.size()) {
      reject("the IR has no kernel '%s' with %zu parameters", name, arguments.size());
    }
    Bytes packed(kernel->argument_bytes);
    for (size_t i = 0; i < arguments.size(); ++i) {
      const sim::Parameter& parameter = kernel->parameters[i];
      std::memcpy(&packed[parameter.offset], &arguments[i],
                  std::min<size_t>(parameter.bytes, sizeof arguments[i]));
    }
    // A team may be given more shared memory than the engine has, as long as it uses no more.
    const uint32_t room = sim::limits_of(image_->vendor).shared_bytes - kernel->shared_bytes;
    sim::Outcome outcome;
    sim::gantry_sim_run({.image = image_,
                         .kernel = kernel,
                         .arguments = packed,
                         .grid = geometry.teams,
                         .block = geometry.threads,
                         .dynamic_shared_bytes = std::min(provision.dynamic_shared_bytes, room),
                         .stack_setting = provision.stack_bytes,
                         .uses_host_memory = provision.reaches_host_memory},
                        outcome);
    if (outcome.failure == sim::Failure::kNone) return {};
    return base::Status::error(outcome.message.data());
  }

 private:
  std::unique_ptr<backend::Module> object_;
  const sim::Image* image_;
};

}  // namespace

void set_reachable(uintptr_t address, size_t bytes, bool is_reachable) {
  sim::gantry_sim_set_owner(reinterpret_cast<void*>(address), bytes,
                            is_reachable ? sim::Owner::kEveryDevice : sim::Owner::kHost);
}

std::unique_ptr<Program> Program::load(std::span<const std::byte> code, std::string_view target) {
  const Bytes ir = find_ir(code, target);
  return ir.empty() ? nullptr : std::make_unique<SimulatedProgram>(compile(ir, "sim"));
}

}  // namespace gantry::fake
