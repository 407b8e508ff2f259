// The memory of device blocks, and of what the checker knows of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace gantry::check {

/// Zeroed memory. A large one takes up pages only as they are written.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t bytes);  ///< Its data() is null if there is no room.
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  /// Shadows are several times the size of the data. Once they have a third of the memory, further
  /// ones lie in a temporary file, so that the system can put them out. It ends the program if
  /// there is no room.
  static Pages for_shadow(size_t bytes);

  uint8_t* data() const { return data_; }

  /// Makes it all zero again.
  void clear();

 private:
  enum class Home : uint8_t { kMemory, kShadowMemory, kFile };

  uint8_t* data_ = nullptr;
  size_t bytes_ = 0;
  Home home_ = Home::kMemory;
};

}  // namespace gantry::check
