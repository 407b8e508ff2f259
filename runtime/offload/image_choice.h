// Which of a program's images a device runs, or why there is none.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "backends/device.h"
#include "offload/program.h"

namespace gantry::offload {

/// A backend under its name in GANTRY_DEVICES.
struct NamedBackend {
  std::string_view name;
  backend::Backend* backend;
};

struct ImageChoice {
  backend::Image image;  ///< If it is empty, `why_not` says what the program has.
  std::string why_not;
  bool is_damaged = false;
};

/// Who chose the backends in use.
enum class Listing : uint8_t { kByDefault, kByUser };

/// Whether `owner` may take `image`. By default the simulator takes what was built for it and
/// nothing else, so that a production job never lands on it by accident.
bool is_offered(backend::Image image, const NamedBackend& owner, Listing listing);

/// The same for this process's own devices, which GANTRY_DEVICES may list.
bool is_offered(backend::Image image, const NamedBackend& owner);

/// Whether `owner` has a sound image to choose from. This starts no driver.
bool has_code_for(const Program& program, const NamedBackend& owner);

/// The best image for device `index` of `owner`.
ImageChoice choose_image(const Program& program, const NamedBackend& owner, int index);

/// Why no device of `backends`, which are those in use, runs `program`. `others` are the rest.
ImageChoice explain_no_device(const Program& program, std::span<const NamedBackend> backends,
                              std::span<const NamedBackend> others);

}  // namespace gantry::offload
