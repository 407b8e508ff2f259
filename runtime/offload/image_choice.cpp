#include "offload/image_choice.h"

#include <algorithm>

#include "abi/images.h"
#include "base/diagnostics.h"
#include "base/settings.h"

namespace gantry::offload {
namespace {

ImageChoice damaged(const Program& program, const char* reason) {
  return {.why_not = base::format("the device code in '%s' is damaged or not for this machine: %s",
                                  program.object.name().c_str(), reason),
          .is_damaged = true};
}

bool requires_shared_memory(const Program& program) {
  return (program.binary.requirements & abi::kRequiresUnifiedSharedMemory) != 0;
}

std::string what_it_has(const Program& program) {
  std::string targets;
  for (const backend::Image image : program.binary.images) {
    const std::string gpu = abi::gpu_of_image(image);
    targets += targets.empty() ? "" : " and ";
    targets += gpu.empty() ? "the CPU device" : gpu;
  }
  if (!targets.empty() && requires_shared_memory(program)) {
    targets += " that requires unified_shared_memory";
  }
  return "'" + program.object.name() + "' has " +
         (targets.empty() ? "no device code" : "code for " + targets);
}

}  // namespace

bool is_offered(backend::Image image, const NamedBackend& owner, Listing listing) {
  if (!owner.backend->recognises(image)) return false;
  return listing == Listing::kByUser ||
         (owner.name == "sim") == abi::describe_image(image).is_for_simulator;
}

bool is_offered(backend::Image image, const NamedBackend& owner) {
  return is_offered(image, owner,
                    base::settings().devices_are_set ? Listing::kByUser : Listing::kByDefault);
}

bool has_code_for(const Program& program, const NamedBackend& owner) {
  return program.binary.problem == nullptr &&
         std::ranges::any_of(program.binary.images, [&](backend::Image image) {
           return is_offered(image, owner) && owner.backend->check(image).ok();
         });
}

ImageChoice choose_image(const Program& program, const NamedBackend& owner, int index) {
  if (program.binary.problem != nullptr) return damaged(program, program.binary.problem);
  if (requires_shared_memory(program) && !owner.backend->reaches_host_memory(index)) {
    return explain_no_device(program, {&owner, 1}, {});
  }
  ImageChoice best;
  int best_fit = 0;
  for (const backend::Image image : program.binary.images) {
    if (!is_offered(image, owner)) continue;
    if (const base::Status status = owner.backend->check(image); !status.ok()) {
      if (best_fit == 0) best = damaged(program, status.reason());
    } else if (const int fit = owner.backend->fit(index, image); fit > best_fit) {
      best = {.image = image};
      best_fit = fit;
    }
  }
  if (best_fit > 0 || best.is_damaged) return best;
  return explain_no_device(program, {&owner, 1}, {});
}

ImageChoice explain_no_device(const Program& program, std::span<const NamedBackend> backends,
                              std::span<const NamedBackend> others) {
  if (program.binary.problem != nullptr) return damaged(program, program.binary.problem);
  std::string lacks;
  bool is_for_others = false;
  for (const backend::Image image : program.binary.images) {
    bool is_known = !abi::gpu_of_image(image).empty();
    for (const NamedBackend& one : backends) {
      if (!is_offered(image, one)) continue;
      is_known = true;
      const base::Status status = one.backend->check(image);
      if (!status.ok()) return damaged(program, status.reason());
      const std::string inventory = one.backend->inventory();
      if (lacks.find(inventory) != std::string::npos) continue;
      lacks += lacks.empty() ? ", but " : ", and ";
      lacks += inventory;
    }
    const auto recognises = [&](const NamedBackend& one) { return one.backend->recognises(image); };
    if (std::ranges::any_of(others, recognises)) is_known = is_for_others = true;
    if (!is_known) return damaged(program, "it is in no known format");
  }
  if (!lacks.empty() || program.binary.images.empty()) {
    return {.why_not = what_it_has(program) + lacks};
  }
  return {.why_not =
              what_it_has(program) +
              (is_for_others
                   ? ", and GANTRY_DEVICES lists no device that can run it; see `gantry devices`"
                   : ", which this device cannot run")};
}

}  // namespace gantry::offload
