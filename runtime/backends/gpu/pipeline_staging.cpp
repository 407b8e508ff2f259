// Copies: which go through pinned memory, and how.
#include <algorithm>

#include "backends/copy_pieces.h"
#include "backends/gpu/pipeline.h"
#include "backends/gpu/queue_resources.h"
#include "base/diagnostics.h"

namespace gantry::gpu {
namespace {

using backend::Copy;
using Direction = Copy::Direction;

constexpr size_t kPiecesPerCopy = 8;
constexpr size_t kStagingAlignment = 64;

struct HostRange {
  uintptr_t begin;
  size_t bytes;
};

HostRange host_end(const Copy& copy) {
  if (copy.direction == Direction::kToHost) {
    return {.begin = copy.destination, .bytes = extent(copy, copy.destination_pitch)};
  }
  return {.begin = copy.source, .bytes = extent(copy, copy.source_pitch)};
}

bool overlap(HostRange a, HostRange b) {
  return a.begin < b.begin + b.bytes && b.begin < a.begin + a.bytes;
}

/// Whether `next` goes on, in the device's memory, where `copy` stops.
bool continues(const Copy& copy, const Copy& next) {
  if (copy.direction != next.direction || copy.rows != 1 || next.rows != 1) return false;
  return copy.direction == Direction::kToHost ? copy.source + copy.bytes == next.source
                                              : copy.destination + copy.bytes == next.destination;
}

}  // namespace

bool Pipeline::copy(const Copy& copy, size_t& done, Effort effort) {
  const Copy whole = simplified(copy);
  if (total_bytes(whole) == 0 || has_failed()) return true;
  if (done == 0 && goes_directly(whole)) return copy_directly(whole);
  return stage(whole, done, effort);
}

bool Pipeline::goes_directly(const Copy& copy) const {
  if (copy.direction == Direction::kOnDevice) return true;
  const bool staging_would_wait = copy.direction == Direction::kToDevice && may_write_host_;
  if (total_bytes(copy) <= resources_.tuning.small_copy && !staging_would_wait) return false;
  const HostRange host = host_end(copy);
  return resources_.device.is_pinned(host.begin, host.bytes);
}

bool Pipeline::copy_directly(const Copy& copy) {
  if (copy.direction == Direction::kOnDevice) {
    if (!may_touch_host()) return false;
  } else {
    const auto is_in_the_way = [&](const Copy& copy_out) {
      return overlap(host_end(copy_out), host_end(copy));
    };
    if (std::ranges::any_of(copy_outs_, is_in_the_way) && !drain()) return false;
    may_write_host_ |= copy.direction == Direction::kToHost;
  }
  submit_copy(copy);
  return true;
}

bool Pipeline::stage(const Copy& copy, size_t& done, Effort effort) {
  const Tuning& tuning = resources_.tuning;
  const size_t total = total_bytes(copy);
  const bool is_large = total > tuning.block;
  if (is_large && effort == Effort::kBrief) return false;
  if (copy.direction == Direction::kToDevice && may_write_host_ && !drain()) return false;
  if (done == 0 && patch_kept_copy(copy)) return true;

  const size_t piece_bytes = std::clamp(total / kPiecesPerCopy, tuning.least_piece, tuning.chunk);
  while (done < total && !has_failed()) {
    const size_t wanted = std::min(total - done, piece_bytes);
    if (!make_room(wanted)) return has_failed();
    const size_t room = open_.staging.bytes - open_.staged_bytes;
    const Copy piece = piece_of(copy, done, std::min(wanted, room));
    stage_piece(piece);
    done += total_bytes(piece);
    // The device works on this piece while the host works on the next, or on the one before.
    if (is_large) close_segment();
  }
  return true;
}

// Leaves room for `bytes`, or else all of a block.
bool Pipeline::make_room(size_t bytes) {
  if (open_.staged_bytes + kStagingAlignment + bytes <= open_.staging.bytes) return true;
  if (open_.staging.bytes != 0) close_segment();
  const size_t in_flight = std::ranges::count_if(
      segments_, [](const Segment& segment) { return segment.staging.bytes != 0; });
  if (has_failed() || in_flight >= resources_.tuning.depth) return false;
  open_.staging = resources_.staging.take(bytes);
  if (open_.staging.bytes != 0) return true;
  if (in_flight == 0) {
    fail(base::Status::error(
        "out of memory: the driver cannot pin host memory for a copy to pass through; free some "
        "pinned memory, or raise the limit that `ulimit -l` shows"));
  }
  return false;
}

// A pointer is attached just after its struct is copied, and so can ride along with it.
bool Pipeline::patch_kept_copy(const Copy& copy) {
  if (!kept_ || kept_->direction != Direction::kToDevice || kept_->rows != 1) return false;
  if (copy.direction != Direction::kToDevice || copy.rows != 1) return false;
  const size_t offset = copy.destination - kept_->destination;
  if (offset >= kept_->bytes || copy.bytes > kept_->bytes - offset) return false;
  backend::copy_on_host(packed_into(copy, kept_->source + offset));
  return true;
}

void Pipeline::stage_piece(const Copy& piece) {
  const bool merges = kept_ && continues(*kept_, piece);
  if (!merges) {
    flush();
    open_.staged_bytes += -open_.staged_bytes % kStagingAlignment;
  }
  const uintptr_t staging = open_.staging.address + open_.staged_bytes;
  open_.staged_bytes += total_bytes(piece);

  const Copy first_leg = packed_into(piece, staging);
  const Copy second_leg = unpacked_from(piece, staging);
  if (piece.direction == Direction::kToDevice) {
    resources_.copy_threads.copy(first_leg);
  } else {
    copy_outs_.push_back(second_leg);
    ++open_.copy_outs;
    may_write_host_ = true;
  }
  if (merges) {
    kept_->bytes += piece.bytes;
  } else {
    kept_ = simplified(piece.direction == Direction::kToDevice ? second_leg : first_leg);
  }
}

}  // namespace gantry::gpu
