#include "backends/hsa/backend.h"

#include <algorithm>

#include "abi/images.h"
#include "backends/hsa/code_object.h"
#include "backends/hsa/device.h"
#include "backends/hsa/machine.h"

namespace gantry::hsa {
namespace {

/// IR runs on any GPU, but has to be compiled first.
constexpr int kFitOfIr = 1;

/// All that decides which programs a GPU can run.
std::string model_of(const Gpu& gpu) {
  const std::string target = gpu.target().text();
  if (gpu.reaches_host_memory) return target + " (with unified shared memory)";
  if (gpu.target().xnack != Feature::kOff) return target + " (no unified shared memory)";
  return target + " (set HSA_XNACK=1 for xnack+ and unified shared memory)";
}

}  // namespace

bool Backend::recognises(backend::Image image) {
  return abi::describe_image(image).vendor == abi::GpuVendor::kAmd;
}

base::Status Backend::check(backend::Image image) {
  if (abi::describe_image(image).is_ir) return {};
  CodeObject object;
  return read_code_object(image, object);
}

int Backend::device_count(int wanted) {
  if (wanted == 0) return 0;
  const int present = static_cast<int>(machine().gpus.size());
  return wanted < 0 ? present : std::min(wanted, present);
}

int Backend::fit(int index, backend::Image image) {
  if (abi::describe_image(image).is_ir) return kFitOfIr;
  CodeObject object;
  if (!read_code_object(image, object).ok()) return 0;
  const int rank = rank_target(object.metadata.target, machine().gpus[index].targets);
  return rank == 0 ? 0 : kFitOfIr + rank;
}

bool Backend::reaches_host_memory(int index) { return machine().gpus[index].reaches_host_memory; }

std::string Backend::inventory() {
  const std::vector<Gpu>& gpus = machine().gpus;
  if (!problem_.ok()) return problem_.reason();
  if (gpus.empty()) return "ROCr finds no AMD GPU; see rocminfo, and ROCR_VISIBLE_DEVICES";
  std::string list;
  for (const Gpu& gpu : gpus) {
    const std::string model = model_of(gpu);
    if (list.find(model) == std::string::npos) list += (list.empty() ? "" : " and ") + model;
  }
  return (gpus.size() == 1 ? "the AMD GPU here is " : "the AMD GPUs here are ") + list;
}

backend::Device& Backend::open(int index, int device_number) {
  return *new Device(*this, device_number, machine(), machine().gpus[index]);
}

// The child of a fork in the middle of this runs it again, and finds the driver lost.
const Machine& Backend::machine() {
  std::call_once(discovery_, [this] {
    auto* machine = new Machine;
    note_driver_use();
    problem_ = has_lost_driver() ? base::Status::error("ROCr does not work in the child of a fork")
                                 : discover(*machine);
    machine_ = machine;
  });
  return *machine_;
}

}  // namespace gantry::hsa
