// A vector whose first elements live inside it, so that the usual case allocates nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <type_traits>

#include "base/diagnostics.h"

namespace gantry::base {

/// Elements are plain data: growth is one realloc, and nothing is ever destroyed.
template <class T, uint32_t kInline>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // NOLINTNEXTLINE(modernize-use-equals-default): `= default` would let `{}` zero the storage.
  SmallVector() {}
  SmallVector(const SmallVector&) = delete;
  SmallVector& operator=(const SmallVector&) = delete;
  ~SmallVector() {
    if (is_on_heap()) std::free(static_cast<void*>(data_));
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }
  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool is_full() const { return size_ == capacity_; }

  T& push_back(T value) {
    if (is_full()) [[unlikely]] {
      reserve(size_t{2} * capacity_);
    }
    return *new (data_ + size_++) T(value);
  }

  void pop_back() { --size_; }
  void clear() { size_ = 0; }

  /// Drops the elements from `size` on.
  void truncate(size_t size) { size_ = static_cast<uint32_t>(size); }

  void reserve(size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }

 private:
  bool is_on_heap() const { return capacity_ > kInline; }

  [[gnu::noinline]] void grow(size_t capacity) {
    void* old = is_on_heap() ? static_cast<void*>(data_) : nullptr;
    void* memory = capacity > UINT32_MAX ? nullptr : std::realloc(old, capacity * sizeof(T));
    if (memory == nullptr)
      fail("out of memory: the host cannot hold a list of %zu items", capacity);
    if (!is_on_heap()) std::memcpy(memory, storage_, size_ * sizeof(T));
    data_ = static_cast<T*>(memory);
    capacity_ = static_cast<uint32_t>(capacity);
  }

  T* data_ = reinterpret_cast<T*>(storage_);
  uint32_t size_ = 0;
  uint32_t capacity_ = kInline;
  alignas(T) std::byte storage_[kInline * sizeof(T)];
};

}  // namespace gantry::base
