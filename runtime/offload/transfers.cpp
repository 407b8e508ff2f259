#include "offload/transfers.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "backends/copy_pieces.h"
#include "events/data_events.h"
#include "offload/job.h"
#include "task/head_start.h"

namespace gantry::offload {
namespace {

using backend::Copy;
using Direction = Copy::Direction;

constexpr size_t kRelayBytes = size_t{32} << 20;

class RoutineJob : public Job {
 protected:
  RoutineJob(Device& device, events::Caller caller)
      : Job(device,
            {.kind = events::Target::Kind::kRoutine, .device = device.number, .caller = caller}) {}

  void copy(backend::Queue& queue, Activity::Route route, std::span<const Copy> copies) {
    activity() != nullptr ? activity()->copy(queue, route, copies) : queue.copy(copies);
  }
};

class CopyJob final : public RoutineJob {
 public:
  CopyJob(Device& to, Device& from, std::vector<Copy> copies, events::Caller caller)
      : RoutineJob(to, caller),
        from_(from),
        route_{.source = from.number, .destination = to.number},
        copies_(std::move(copies)) {}

  bool joins_chain() override { return true; }

  bool step(backend::Queue& queue) override {
    if (std::exchange(is_submitted_, true)) return false;
    events::data::raise(events::data::Copies{nullptr, copies_});
    if (&from_ != &device()) queue.read_from(from_.hardware);
    copy(queue, route_, copies_);
    return true;
  }

 private:
  Device& from_;
  Activity::Route route_;
  std::vector<Copy> copies_;
  bool is_submitted_ = false;
};

/// Copies between devices that cannot reach each other, a bufferful at a time through the host.
class RelayJob final : public RoutineJob {
 public:
  RelayJob(Device& to, Device& from, std::vector<Copy> copies, events::Caller caller)
      : RoutineJob(from, caller), to_(to), from_(from), copies_(std::move(copies)) {
    std::erase_if(copies_, [](const Copy& copy) { return total_bytes(copy) == 0; });
    for (const Copy& copy : copies_) buffer_bytes_ += total_bytes(copy);
    buffer_bytes_ = std::min(buffer_bytes_, kRelayBytes);
    buffer_ = std::make_unique_for_overwrite<std::byte[]>(buffer_bytes_);
  }

  bool step(backend::Queue& /*queue*/) override {
    const Activity::Route route{.source = from_.number, .destination = to_.number};
    if (std::exchange(is_buffer_full_, false)) {
      copy(move_to(to_), route, writes_);
      return true;
    }
    cut_next_bufferful();
    if (reads_.empty()) return false;
    copy(move_to(from_), route, reads_);
    is_buffer_full_ = true;
    return true;
  }

 private:
  void cut_next_bufferful() {
    reads_.clear();
    writes_.clear();
    for (size_t used = 0; used < buffer_bytes_ && next_copy_ < copies_.size();) {
      const Copy piece = piece_of(copies_[next_copy_], done_, buffer_bytes_ - used);
      const auto place = reinterpret_cast<uintptr_t>(buffer_.get() + used);
      reads_.emplace_back(packed_into(piece, place)).direction = Direction::kToHost;
      writes_.emplace_back(unpacked_from(piece, place)).direction = Direction::kToDevice;
      used += total_bytes(piece);
      done_ += total_bytes(piece);
      if (done_ < total_bytes(copies_[next_copy_])) continue;
      ++next_copy_;
      done_ = 0;
    }
  }

  Device& to_;
  Device& from_;
  std::vector<Copy> copies_;
  size_t next_copy_ = 0;
  size_t done_ = 0;  ///< Bytes of that copy.
  size_t buffer_bytes_ = 0;
  std::unique_ptr<std::byte[]> buffer_;
  std::vector<Copy> reads_;
  std::vector<Copy> writes_;
  bool is_buffer_full_ = false;
};

class FillJob final : public RoutineJob {
 public:
  FillJob(Device& device, uintptr_t address, uint8_t value, size_t bytes, events::Caller caller)
      : RoutineJob(device, caller), address_(address), bytes_(bytes), value_(value) {}

  bool joins_chain() override { return true; }

  bool step(backend::Queue& queue) override {
    if (bytes_ == 0) return false;
    events::data::raise(events::data::Fill{address_, bytes_});
    const size_t bytes = std::exchange(bytes_, 0);
    activity() != nullptr ? activity()->fill(queue, address_, value_, bytes)
                          : queue.fill(address_, value_, bytes);
    return true;
  }

 private:
  uintptr_t address_;
  size_t bytes_;
  uint8_t value_;
};

bool fits(const Volume& volume, std::span<const size_t> extents) {
  for (size_t i = 0; i < extents.size(); ++i) {
    if (extents[i] > volume.dimensions[i] ||
        volume.offsets[i] > volume.dimensions[i] - extents[i]) {
      return false;
    }
  }
  return true;
}

bool reaches(Device& to, Device& from) {
  return &to == &from || (&to.family == &from.family && to.hardware.reaches(from.hardware));
}

/// The bytes that a step in `dimension` moves.
size_t pitch(const Volume& volume, size_t dimension, size_t element_bytes) {
  for (const size_t inner : volume.dimensions.subspan(dimension + 1)) element_bytes *= inner;
  return element_bytes;
}

}  // namespace

std::optional<std::vector<Copy>> copies_of_block(const Volume& to, const Volume& from,
                                                 std::span<const size_t> extents,
                                                 size_t element_bytes) {
  if (!fits(to, extents) || !fits(from, extents)) return std::nullopt;
  if (std::ranges::count(extents, 0) > 0) return std::vector<Copy>{};
  Copy first{.destination = to.address,
             .source = from.address,
             .bytes = extents.back() * element_bytes,
             .direction = Direction::kOnDevice};
  for (size_t i = 0; i < extents.size(); ++i) {
    first.destination += to.offsets[i] * pitch(to, i, element_bytes);
    first.source += from.offsets[i] * pitch(from, i, element_bytes);
  }
  if (extents.size() == 1) return std::vector{first};

  const size_t rows = extents.size() - 2;
  first.rows = extents[rows];
  first.destination_pitch = pitch(to, rows, element_bytes);
  first.source_pitch = pitch(from, rows, element_bytes);
  std::vector copies{first};
  for (size_t i = 0; i < rows; ++i) {
    const size_t planes = copies.size();
    for (size_t next = planes; next < planes * extents[i]; ++next) {
      Copy copy = copies[next - planes];
      copy.destination += pitch(to, i, element_bytes);
      copy.source += pitch(from, i, element_bytes);
      copies.push_back(copy);
    }
  }
  return copies;
}

void transfer(Device* to, Device* from, std::vector<Copy> copies, events::Caller caller) {
  if (to == nullptr && from == nullptr) {
    task::wait_for_predecessors();
    for (const Copy& copy : copies) backend::copy_on_host(copy);
    return;
  }
  if (to != nullptr && from != nullptr && !reaches(*to, *from)) {
    return Job::run<RelayJob>(*to, *from, std::move(copies), caller);
  }
  Direction direction = Direction::kOnDevice;
  if (to == nullptr) direction = Direction::kToHost;
  if (from == nullptr) direction = Direction::kToDevice;
  for (Copy& copy : copies) copy.direction = direction;
  Job::run<CopyJob>(to != nullptr ? *to : *from, from != nullptr ? *from : *to, std::move(copies),
                    caller);
}

void fill(Device* device, uintptr_t address, uint8_t value, size_t bytes, events::Caller caller) {
  if (device != nullptr) return Job::run<FillJob>(*device, address, value, bytes, caller);
  task::wait_for_predecessors();
  std::memset(reinterpret_cast<void*>(address), value, bytes);
}

}  // namespace gantry::offload
