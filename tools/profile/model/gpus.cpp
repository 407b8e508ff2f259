#include "model/gpus.h"

#include <algorithm>
#include <cctype>

namespace gantry::profile {
namespace {

std::string letters_of(std::string_view text) {
  std::string letters;
  for (const unsigned char character : text) {
    if (std::isalnum(character) != 0) letters += static_cast<char>(std::tolower(character));
  }
  return letters;
}

}  // namespace

std::string gpu_names() {
  std::string names;
  for (const Gpu& gpu : kGpus) names.append(names.empty() ? "" : ", ").append(gpu.name);
  return names;
}

const Gpu* find_gpu(std::string_view name) {
  const std::string typed = letters_of(name);
  const auto* found = std::ranges::find_if(kGpus, [&](const Gpu& gpu) {
    return typed == gpu.name || typed == letters_of(gpu.architecture);
  });
  return found != kGpus.end() ? found : nullptr;
}

}  // namespace gantry::profile
