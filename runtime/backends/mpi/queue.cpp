#include "backends/mpi/queue.h"

#include <utility>

#include "backends/mpi/blocks.h"
#include "backends/mpi/device.h"

namespace gantry::mpi {
namespace {

using backend::Copy;

// A larger copy is a message of its own, which needs no packing but may need a handshake.
constexpr size_t kLargestSmallCopy = size_t{16} << 10;
constexpr size_t kMostPackedBytes = size_t{16} << 20;

}  // namespace

Queue::Queue(Device& device)
    : device_(device),
      own_(device.cluster().link.transport(), device.recipient()),
      at_source_(device.cluster().link.transport(), device.recipient()) {}

void Queue::begin_loan(backend::QueueMode mode, uint64_t loan) {
  mode_ = mode;
  loan_ = loan;
  source_ = &device_;
}

uint64_t Queue::sole_loan() const { return device_.is_latest_loan(loan_) ? loan_ : 0; }

bool Queue::is_small(const Copy& copy) const {
  return total_bytes(copy) <= kLargestSmallCopy && own_.bytes_so_far() < kMostPackedBytes;
}

void Queue::copy_to_device(const Copy& copy) {
  if (is_small(copy)) {
    std::byte* tail = own_.add(command::Write{destination_of(copy)}, total_bytes(copy));
    return backend::copy_on_host(packing(source_of(copy), tail));
  }
  own_.add(command::Receive{.to = destination_of(copy), .rank = kProgramRank});
  own_.stream(Transfer::Way::kOut, source_of(copy));
}

void Queue::copy_to_host(const Copy& copy) {
  has_copies_to_host_ = true;
  if (is_small(copy)) {
    own_.add(command::Read{source_of(copy)});
    return own_.expect(destination_of(copy));
  }
  own_.add(command::Send{.from = source_of(copy), .rank = kProgramRank});
  own_.stream(Transfer::Way::kIn, destination_of(copy));
}

void Queue::copy_on_device(const Copy& copy) {
  if (source_ == &device_) {
    own_.add(command::CopyWithin{
        .to = destination_of(copy), .source = copy.source, .source_pitch = copy.source_pitch});
    return;
  }
  at_source_.add(command::Send{.from = source_of(copy), .rank = device_.recipient().rank});
  own_.add(command::Receive{.to = destination_of(copy), .rank = source_->recipient().rank});
}

void Queue::read_from(backend::Device& source) {
  source_ = static_cast<Device*>(&source);
  at_source_.redirect(source_->recipient());
}

void Queue::copy(std::span<const Copy> copies) {
  if (read_ahead_.serve(copies, [&] { return sole_loan(); })) return;
  for (const Copy& given : copies) {
    const Copy copy = simplified(given);
    if (total_bytes(copy) == 0) continue;
    if (copy.direction == Copy::Direction::kToDevice) copy_to_device(copy);
    if (copy.direction == Copy::Direction::kToHost) copy_to_host(copy);
    if (copy.direction == Copy::Direction::kOnDevice) copy_on_device(copy);
  }
}

void Queue::read_ahead(backend::DeviceAddress address, size_t bytes) {
  if (const auto fetch = read_ahead_.add(address, bytes, sole_loan())) copy_to_host(*fetch);
}

void Queue::fill(backend::DeviceAddress address, uint8_t value, size_t bytes) {
  read_ahead_.note_other_work();
  own_.add(command::Fill{.address = address, .bytes = bytes, .value = value});
}

void Queue::launch(const backend::Launch& launch) {
  read_ahead_.note_other_work();
  // Other regions wait for this one's data, but need not wait for its kernel.
  if (std::exchange(has_fresh_mark_, false) && mode_ == backend::QueueMode::kDeferred) {
    own_.report_progress();
  }
  own_.add(command::Launch{.kernel = reinterpret_cast<Handle>(launch.kernel),
                           .trip_count = launch.trip_count,
                           .teams = launch.teams,
                           .threads = launch.threads,
                           .thread_limit = launch.thread_limit,
                           .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                           .teams_yz = launch.teams_yz,
                           .threads_yz = launch.threads_yz,
                           .environment = static_cast<uint32_t>(launch.environment),
                           .counts_teams = launch.granted_teams != nullptr},
           std::as_bytes(launch.arguments));
  if (launch.granted_teams != nullptr)
    own_.expect(block_at(launch.granted_teams, sizeof(uint32_t)));
}

void Queue::stamp(base::Nanoseconds& time) {
  device_.align_clock();
  time = 0;
  own_.add(command::Stamp{});
  own_.expect(block_at(&time, sizeof time));
  stamps_.push_back(&time);
}

backend::SyncPoint Queue::mark() {
  if (own_.is_empty()) return {};
  has_fresh_mark_ = !has_copies_to_host_;  // Those arrive only with the reply.
  return {.timeline = this, .position = own_.mark()};
}

void Queue::wait_for(uint64_t position) {
  Cluster& cluster = device_.cluster();
  cluster.link.wait([&] {
    cluster.completer.hurry(*this);
    return has_reached(position) || cluster.link.is_cut();
  });
}

base::Status Queue::finish() {
  if (own_.is_empty()) return {};
  if (!stamps_.empty()) sent_at_ = base::now();
  return end_batch(device_.cluster().link.call(own_, partner()));
}

void Queue::then(backend::Continuation& next) {
  if (own_.is_empty() || device_.cluster().link.is_cut()) return next.resume(finish());
  next_ = &next;
  device_.cluster().completer.submit(*this);
}

Backlog& Queue::backlog() { return device_.backlog(); }

void Queue::send_deferred() {
  if (!stamps_.empty()) sent_at_ = base::now();
  device_.cluster().link.send(own_, partner(), this);
}

void Queue::resume() { next_->resume(end_batch(own_.take_status())); }

base::Status Queue::end_batch(base::Status status) {
  if (!stamps_.empty()) device_.clock().translate(stamps_, sent_at_, base::now());
  stamps_.clear();
  has_fresh_mark_ = has_copies_to_host_ = false;
  read_ahead_.end_batch(status);
  return status;
}

}  // namespace gantry::mpi
