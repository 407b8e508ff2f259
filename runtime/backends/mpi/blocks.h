// Between blocks and the copies of the backend interface.
#pragma once

#include "backends/copy_pieces.h"
#include "backends/mpi/protocol.h"

namespace gantry::mpi {

inline Block source_of(const backend::Copy& copy) {
  return {
      .address = copy.source, .bytes = copy.bytes, .rows = copy.rows, .pitch = copy.source_pitch};
}

inline Block destination_of(const backend::Copy& copy) {
  return {.address = copy.destination,
          .bytes = copy.bytes,
          .rows = copy.rows,
          .pitch = copy.destination_pitch};
}

/// The copy that fills `block` from `buffer`, where its rows touch.
inline backend::Copy unpacking(const void* buffer, const Block& block) {
  return backend::unpacked_from({.destination = block.address,
                                 .source = 0,
                                 .bytes = block.bytes,
                                 .direction = backend::Copy::Direction::kToDevice,
                                 .rows = block.rows,
                                 .destination_pitch = block.pitch},
                                reinterpret_cast<uintptr_t>(buffer));
}

/// The reverse.
inline backend::Copy packing(const Block& block, void* buffer) {
  return backend::packed_into({.destination = 0,
                               .source = block.address,
                               .bytes = block.bytes,
                               .direction = backend::Copy::Direction::kToHost,
                               .rows = block.rows,
                               .source_pitch = block.pitch},
                              reinterpret_cast<uintptr_t>(buffer));
}

/// The message that follows the first `done` bytes. Both ends cut alike, whatever their pitch.
inline Block next_piece(const Block& block, size_t done) {
  return source_of(backend::piece_of(packing(block, nullptr), done, kPieceBytes));
}

}  // namespace gantry::mpi
