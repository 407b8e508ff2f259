// Messages in motion: data in pieces, frames as they arrive, and the pace of looking for either.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "backends/gpu/poll_pace.h"
#include "backends/mpi/protocol.h"
#include "backends/mpi/reader.h"
#include "base/os.h"

namespace gantry::mpi {

struct Transfer {
  enum class Way : uint8_t { kOut, kIn };

  Way way;
  Block block;
  int rank;
  int tag;
};

/// Carries out transfers in order, a few pieces at a time. One thread at a time uses it.
class Flow {
 public:
  explicit Flow(Transport& transport) : transport_(transport) {}

  void add(const Transfer& transfer);

  /// Returns whether all that was added is through.
  bool advance();
  void finish();

  /// Forgets what is under way, whose other end has failed.
  void abandon();

 private:
  static constexpr size_t kWindow = 4;

  struct Piece {
    Transport::Pending pending;
    size_t incoming_bytes;
  };

  void start_piece();
  bool end_piece();

  Transport& transport_;
  std::vector<Transfer> transfers_;
  size_t next_ = 0;        ///< The first transfer that is not all started.
  size_t next_bytes_ = 0;  ///< How much of it is.
  std::array<Piece, kWindow> window_{};
  size_t started_ = 0;  ///< Pieces.
  size_t ended_ = 0;
};

/// A message with the control tag.
struct Frame {
  std::vector<std::byte> buffer = std::vector<std::byte>(kFrameBytes);  ///< It may grow.
  size_t size = 0;
  int rank = 0;

  Bytes bytes() const { return {buffer.data(), size}; }
};

/// Receives frames. One thread at a time uses it.
class Inbox {
 public:
  /// `rank` may be Transport::kAnyRank.
  Inbox(Transport& transport, int rank) : transport_(transport), rank_(rank) {}

  /// Returns whether `frame` has become the next one.
  bool poll(Frame& frame);
  void close();

 private:
  Transport& transport_;
  int rank_;
  Frame next_;
  std::optional<Transport::Pending> pending_;
};

/// What a thread does between two looks. MPI wakes nobody, and its own waits spin for ever.
class Pace {
 public:
  /// Some networks move data only while both ends look, so there is no napping meanwhile.
  enum class Traffic : uint8_t { kNone, kData };

  static constexpr gpu::PollPace::Naps kUsualNaps{.longest = 8 * base::kMillisecond};

  Pace() = default;
  explicit Pace(gpu::PollPace::Naps naps) : naps_(naps) {}

  void pause(Traffic traffic);
  void reset() { *this = Pace(naps_); }

 private:
  gpu::PollPace::Naps naps_ = kUsualNaps;
  std::optional<base::Nanoseconds> since_;
  std::optional<gpu::PollPace> slow_;
};

}  // namespace gantry::mpi
