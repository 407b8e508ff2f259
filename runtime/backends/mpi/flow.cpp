#include "backends/mpi/flow.h"

#include <utility>

#include "backends/mpi/blocks.h"
#include "base/diagnostics.h"
#include "base/settings.h"

namespace gantry::mpi {
namespace {

// This covers a round trip on a fast network without a system call. It is not a count of looks,
// because on a crowded host the library gives the processor away in each.
constexpr base::Nanoseconds kQuickTime = 10 * base::kMicrosecond;

}  // namespace

void Flow::add(const Transfer& transfer) {
  if (transfer.block.total() != 0) transfers_.push_back(transfer);
}

void Flow::start_piece() {
  const Transfer& transfer = transfers_[next_];
  const bool is_whole = transfer.block.total() <= kPieceBytes;
  const Block piece = is_whole ? transfer.block : next_piece(transfer.block, next_bytes_);
  window_[started_++ % kWindow] =
      transfer.way == Transfer::Way::kOut
          ? Piece{.pending = transport_.send(piece, transfer.rank, transfer.tag)}
          : Piece{.pending = transport_.receive(piece, transfer.rank, transfer.tag),
                  .incoming_bytes = piece.total()};
  next_bytes_ += piece.total();
  if (next_bytes_ < transfer.block.total()) return;
  ++next_;
  next_bytes_ = 0;
}

bool Flow::end_piece() {
  Piece& piece = window_[ended_ % kWindow];
  const std::optional<Transport::Arrival> arrival = transport_.test(piece.pending);
  if (!arrival) return false;
  if (arrival->bytes != piece.incoming_bytes) {
    base::fail("rank %d sent %zu bytes to rank %d where %zu were due", arrival->rank,
               arrival->bytes, transport_.rank(), piece.incoming_bytes);
  }
  ++ended_;
  return true;
}

bool Flow::advance() {
  for (;;) {
    while (next_ < transfers_.size() && started_ - ended_ < kWindow) start_piece();
    if (ended_ == started_) break;
    if (!end_piece()) return false;
  }
  transfers_.clear();
  next_ = 0;
  return true;
}

void Flow::finish() {
  for (Pace pace; !advance();) pace.pause(Pace::Traffic::kData);
}

void Flow::abandon() {
  transfers_.clear();
  next_ = next_bytes_ = started_ = ended_ = 0;
}

// The receipt is posted only now, when this rank has nothing more urgent to do.
bool Inbox::poll(Frame& frame) {
  if (!pending_) {
    pending_ = transport_.receive(block_at(next_.buffer.data(), kFrameBytes), rank_, kControlTag);
  }
  const std::optional<Transport::Arrival> arrival = transport_.test(*pending_);
  if (!arrival) return false;
  pending_.reset();
  frame.buffer.swap(next_.buffer);
  frame.size = arrival->bytes;
  frame.rank = arrival->rank;
  return true;
}

void Inbox::close() {
  if (pending_) transport_.cancel(*pending_);
  pending_.reset();
}

void Pace::pause(Traffic traffic) {
  if (!slow_ && base::settings().wait_policy != base::WaitPolicy::kPassive) {
    const base::Nanoseconds now = base::now();
    if (!since_) since_ = now;
    if (now - *since_ < kQuickTime) return;
  }
  if (!slow_ || traffic == Traffic::kData) slow_.emplace(naps_);
  slow_->pause();
}

}  // namespace gantry::mpi
