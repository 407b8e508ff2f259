// Cutting a copy, strided or not, into smaller ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backends/queue.h"

namespace gantry::backend {

inline size_t total_bytes(const Copy& copy) { return copy.bytes * copy.rows; }

/// From the first byte to the last, at the end of the copy that has this pitch.
inline size_t extent(const Copy& copy, size_t pitch) {
  return (copy.rows - 1) * pitch + copy.bytes;
}

/// The same copy, as one row if its rows touch at both ends.
inline Copy simplified(const Copy& copy) {
  const bool is_dense = copy.source_pitch == copy.bytes && copy.destination_pitch == copy.bytes;
  if (copy.rows != 1 && !is_dense) return copy;
  return {.destination = copy.destination,
          .source = copy.source,
          .bytes = total_bytes(copy),
          .direction = copy.direction};
}

/// What follows the first `done` bytes: whole rows or a part of one, of 1 to `most` bytes in all.
inline Copy piece_of(const Copy& copy, size_t done, size_t most) {
  const size_t row = done / copy.bytes;
  const size_t column = done % copy.bytes;
  Copy piece = copy;
  piece.destination += row * copy.destination_pitch + column;
  piece.source += row * copy.source_pitch + column;
  piece.bytes = std::min(copy.bytes - column, most);
  piece.rows = piece.bytes == copy.bytes ? std::min(copy.rows - row, most / copy.bytes) : 1;
  return piece;
}

/// The two legs of a copy that passes through `buffer`, where its rows touch.
inline Copy packed_into(Copy copy, uintptr_t buffer) {
  copy.destination = buffer;
  copy.destination_pitch = copy.bytes;
  return copy;
}

inline Copy unpacked_from(Copy copy, uintptr_t buffer) {
  copy.source = buffer;
  copy.source_pitch = copy.bytes;
  return copy;
}

}  // namespace gantry::backend
