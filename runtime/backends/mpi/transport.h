// The little that Gantry asks of MPI. A plugin implements it, so that nothing else links MPI.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace gantry::mpi {

/// Memory in rows, each `pitch` after the one before. In a message the rows touch.
struct Block {
  uintptr_t address;
  uint64_t bytes;
  uint64_t rows = 1;
  uint64_t pitch = 0;

  uint64_t total() const { return bytes * rows; }
};

inline Block block_at(const void* address, size_t bytes) {
  return {.address = reinterpret_cast<uintptr_t>(address), .bytes = bytes};
}

/// Any thread may call it, and nothing in it waits. Messages between two ranks with one tag arrive
/// in order. If a message cannot be delivered, MPI ends the job.
class Transport {
 public:
  static constexpr int kAnyRank = -1;

  /// A message on its way. Only the transport knows what is in it.
  struct Pending {
    uintptr_t request;
    uintptr_t type;
    bool is_incoming;
  };

  /// Both are zero for a message that was sent.
  struct Arrival {
    int rank;
    size_t bytes;
  };

  virtual int rank() const = 0;
  virtual int rank_count() const = 0;
  virtual int last_tag() const = 0;

  /// A block has less than 2 GiB.
  virtual Pending send(const Block& block, int rank, int tag) = 0;
  virtual Pending receive(const Block& block, int rank, int tag) = 0;

  /// Moves all messages along, and tells whether this one is through. It is then gone.
  virtual std::optional<Arrival> test(Pending& pending) = 0;
  virtual void cancel(Pending& receipt) = 0;

  /// Waits for every rank to call it. A thread that uses the transport later never returns.
  virtual void close() = 0;

 protected:
  ~Transport() = default;
};

struct Startup {
  Transport* transport;
  const char* refusal;  ///< Why there is no transport, as a message for the user.
};

}  // namespace gantry::mpi

/// Starts MPI. `at_exit` runs after the program's exit handlers and destructors, while MPI still
/// works.
extern "C" [[gnu::visibility("default")]] gantry::mpi::Startup gantry_mpi_start(void (*at_exit)());
