// Reading MessagePack, the format of a code object's metadata.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace gantry::hsa {

/// Reads values in the order in which they lie. After a value that is malformed or of another type
/// than was asked for, every read gives zero or nothing, so one look at has_failed() is enough.
class MessagePackReader {
 public:
  explicit MessagePackReader(std::span<const std::byte> bytes) : rest_(bytes) {}

  bool has_failed() const { return has_failed_; }

  bool read_flag() { return expect(Type::kFlag) != 0; }
  uint32_t read_number();
  std::string_view read_text();

  /// Passes over one value, with all that it holds.
  void skip();

  /// Calls `read_item()` for each item of an array. It must read or skip one value.
  template <class ReadItem>
  void read_array(ReadItem read_item) {
    for (uint64_t left = expect(Type::kArray); left > 0 && !has_failed_; --left) read_item();
  }

  /// Calls `read_field(key)` for each field of a map. It reads the value and returns true, or
  /// returns false to have it skipped.
  template <class ReadField>
  void read_map(ReadField read_field) {
    for (uint64_t left = expect(Type::kMap); left > 0 && !has_failed_; --left) {
      if (!read_field(read_text())) skip();
    }
  }

 private:
  enum class Type : uint8_t { kFlag, kNumber, kText, kArray, kMap, kOther };

  /// The start of a value.
  struct Head {
    Type type;
    uint64_t number;  ///< A flag or number itself, or how many items, fields or bytes follow.
  };

  Head read_head();
  Head read_signed(size_t bytes);
  uint64_t expect(Type type);
  uint64_t take_big_endian(size_t bytes);
  std::span<const std::byte> take(uint64_t bytes);
  void fail();

  std::span<const std::byte> rest_;
  bool has_failed_ = false;
};

}  // namespace gantry::hsa
