// Taking a message apart without reading past its end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>
#include <span>

#include "abi/bytes.h"
#include "backends/mpi/protocol.h"

namespace gantry::mpi {

using abi::as_text;
using abi::Bytes;

template <class Value>
Bytes bytes_of(const Value& value) {
  return std::as_bytes(std::span(&value, 1));
}

class Reader {
 public:
  explicit Reader(Bytes message) : rest_(message) {}

  Bytes rest() const { return rest_; }

  /// Nothing if the message has fewer bytes left.
  std::optional<Bytes> take(size_t bytes) {
    if (bytes > rest_.size()) return std::nullopt;
    const Bytes taken = rest_.first(bytes);
    rest_ = rest_.subspan(std::min(padded(bytes), rest_.size()));
    return taken;
  }

  template <class Value>
  bool read(Value& value) {
    const std::optional<Bytes> bytes = take(sizeof value);
    if (bytes) std::memcpy(&value, bytes->data(), sizeof value);
    return bytes.has_value();
  }

 private:
  Bytes rest_;
};

}  // namespace gantry::mpi
