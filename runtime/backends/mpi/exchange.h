// One request of rank 0's, from its first command to its reply.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "backends/mpi/flow.h"
#include "backends/mpi/protocol.h"
#include "base/status.h"

namespace gantry::mpi {

/// Whom a request is for.
struct Recipient {
  int rank;
  uint32_t offer;
  int32_t number = kUnnumbered;
};

/// One thread fills it and gives it to the Link. When it is over, it can be filled again.
class Exchange {
 public:
  Exchange(Transport& transport, Recipient recipient);

  /// Returns the place for the command's tail, which is valid until the next command.
  template <class Command>
  std::byte* add(const Command& command, size_t tail_bytes = 0) {
    return append(Commands::code_of<Command>(), bytes_of(command), tail_bytes);
  }

  template <class Command>
  void add(const Command& command, Bytes tail) {
    std::ranges::copy(tail, add(command, tail.size()));
  }

  /// Says where the result of the last command is to go.
  void expect(const Block& landing);

  /// The data of the last command, which is too large to be part of the request or the reply.
  void stream(Transfer::Way way, const Block& block);

  bool is_empty() const { return request_.size() == sizeof(Request); }
  size_t bytes_so_far() const { return request_.size() + result_bytes_; }
  const Recipient& recipient() const { return recipient_; }
  void redirect(Recipient recipient) { recipient_ = recipient; }

  /// A new position, which the end of the request reaches.
  uint64_t mark() { return ++marks_; }

  /// Makes the positions so far be reached before the commands that follow have run.
  void report_progress();

  /// Any thread may ask these two. Acquire: what the reply brought is then in place.
  uint64_t reached() const { return reached_.load(std::memory_order_acquire); }
  bool is_over() const { return is_over_.load(std::memory_order_acquire); }

  /// Ends the use of an exchange that is over.
  base::Status take_status();

 private:
  friend class Link;

  std::byte* append(uint32_t code, Bytes command, size_t tail_bytes);
  void seal(int tag, int peer_tag);
  bool take_results(Bytes results);
  void land(Bytes results) const;
  void clear();

  Recipient recipient_;
  std::vector<std::byte> request_;
  std::vector<Block> landings_;
  size_t result_bytes_ = 0;
  std::vector<Transfer> streams_;
  std::vector<std::byte> large_results_;  ///< Those that do not fit in the reply.
  uint64_t marks_ = 0;
  uint64_t reported_mark_ = 0;

  // The Link's, under its lock.
  Flow flow_;
  int tag_ = kControlTag;
  bool is_flowing_ = false;
  bool has_reply_ = false;
  Exchange* lead_ = nullptr;     ///< Itself, or the one whose partner it is.
  Exchange* partner_ = nullptr;  ///< Of a lead, which is over only when both are.
  void* owner_ = nullptr;        ///< Unless null, Link::take_finished() gives it.
  base::Status status_;
  std::atomic<uint64_t> reached_ = 0;
  std::atomic<bool> is_over_ = false;
};

}  // namespace gantry::mpi
