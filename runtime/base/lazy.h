// A value made on first use and never destroyed.
#pragma once

#include <atomic>

namespace gantry::base {

/// Declare it constinit. Nobody waits: threads that arrive together each make a value and one is
/// kept. So, unlike a local static, it holds no lock that a fork could leave taken.
template <typename T>
class Lazy {
 public:
  /// The value, from `make()` if there is none yet.
  template <typename Make>
  const T& get(Make make) {
    return get(make, [] {});
  }

  /// The same, and calls `kept()` in the one thread whose value is kept.
  template <typename Make, typename Kept>
  const T& get(Make make, Kept kept) {
    const T* value = peek();
    if (value != nullptr) return *value;
    const T* made = new T(make());
    if (!value_.compare_exchange_strong(value, made)) {
      delete made;
      return *value;
    }
    kept();
    return *made;
  }

  /// The value, or null if there is none yet.
  [[nodiscard]] const T* peek() const {
    return value_.load(std::memory_order_acquire);  // Sees what the publishing thread built.
  }

 private:
  std::atomic<const T*> value_ = nullptr;
};

}  // namespace gantry::base
