#include "backends/mpi/server/execution.h"

#include <cstring>
#include <string>
#include <utility>

#include "backends/mpi/blocks.h"
#include "base/diagnostics.h"

namespace gantry::mpi {
namespace {

using backend::Copy;
using Way = Transfer::Way;

Transfer to_program(const Block& block, int tag) {
  return {.way = Way::kOut, .block = block, .rank = kProgramRank, .tag = tag};
}

}  // namespace

// It allocates nothing, since it also reports crashes.
void send_text(Transport& transport, Reply reply, std::string_view text) {
  struct {
    Reply header;
    std::array<char, 4000> text;
  } message{.header = reply};
  do {
    const size_t bytes = text.copy(message.text.data(), message.text.size());
    text.remove_prefix(bytes);
    Transport::Pending pending =
        transport.send(block_at(&message, sizeof reply + bytes), kProgramRank, kControlTag);
    for (Pace pace; !transport.test(pending);) pace.pause(Pace::Traffic::kNone);
  } while (!text.empty() && reply.tag == kControlTag);
}

void Execution::run(Frame& frame) {
  if (!Reader(frame.bytes()).read(request_) || request_.tag <= kControlTag ||
      request_.tag > transport_.last_tag()) {
    base::fail("rank 0 sent a damaged request: it has no tag");
  }
  device_ = nullptr;
  given_bytes_ = 0;
  if (request_.bytes > kLargestMessage || request_.result_bytes > kLargestMessage ||
      frame.size != std::min(request_.bytes, kFrameBytes)) {
    return refuse("its length is wrong");
  }
  if (request_.bytes > frame.size) {
    frame.buffer.resize(std::max(frame.buffer.size(), request_.bytes));
    const Block rest = block_at(&frame.buffer[frame.size], request_.bytes - frame.size);
    flow_.add(transfer_with(kProgramRank, Way::kIn, rest));
    flow_.finish();
    frame.size = request_.bytes;
  }
  reply_.resize(sizeof(Reply) + request_.result_bytes);
  run_commands(Reader(frame.bytes().subspan(sizeof request_)));
  drain();
  if (queue_ != nullptr) device_->return_queue(*std::exchange(queue_, nullptr));
  if (given_bytes_ != request_.result_bytes) refuse("it expects results that no command gives");
}

void Execution::run_commands(Reader commands) {
  while (!commands.rest().empty() && status_.ok()) {
    CommandHeader header{};
    if (!commands.read(header)) return refuse("a command is cut short");
    const bool is_known = Commands::with_kind(header.code, [&](auto command) {
      const std::optional<Bytes> tail =
          commands.read(command) ? commands.take(header.tail_bytes) : std::nullopt;
      tail ? run(command, *tail) : refuse("a command is cut short");
    });
    if (!is_known) refuse("a command is of no known kind");
  }
}

void Execution::reply() {
  if (const base::Status status = std::move(status_); !status.ok()) {
    return send_text(transport_, {.kind = Reply::Kind::kFailed, .tag = request_.tag},
                     status.reason());
  }
  const Reply header{.kind = Reply::Kind::kDone, .tag = request_.tag};
  std::memcpy(reply_.data(), &header, sizeof header);
  const size_t head = fit_in_reply(given_bytes_) ? reply_.size() : sizeof header;
  flow_.add(to_program(block_at(reply_.data(), head), kControlTag));
  flow_.add(to_program(block_at(reply_.data() + head, reply_.size() - head), request_.tag));
  flow_.finish();
}

void Execution::refuse(const char* what) {
  note(base::Status::error(std::string("rank 0 sent a damaged request: ") + what));
}

void Execution::note(base::Status status) {
  if (status_.ok()) status_ = std::move(status);
}

backend::Device* Execution::device() {
  if (device_ == nullptr) device_ = resources_.open(request_.offer, request_.number);
  if (device_ == nullptr) refuse("there is no such device");
  return status_.ok() ? device_ : nullptr;
}

backend::Queue* Execution::queue() {
  if (device() == nullptr) return nullptr;
  if (queue_ == nullptr) queue_ = &device_->borrow_queue(backend::QueueMode::kBlocking);
  return queue_;
}

void Execution::drain() {
  if (queue_ != nullptr) note(queue_->finish());
  copies_.clear();
}

std::byte* Execution::room_for_result(size_t bytes) {
  if (bytes > kLargestMessage || padded(bytes) > request_.result_bytes - given_bytes_) {
    refuse("it has no room for its results");
    return nullptr;
  }
  return &reply_[sizeof(Reply) + std::exchange(given_bytes_, given_bytes_ + padded(bytes))];
}

// Addresses are the program's own to choose, and a wild one is reported as a crash.
bool Execution::is_sound(const Block& block) {
  uint64_t total = 0;
  uint64_t end = 0;
  if (__builtin_mul_overflow(block.bytes, block.rows, &total) || total == 0 ||
      __builtin_mul_overflow(block.rows - 1, block.pitch, &end) ||
      __builtin_add_overflow(end, block.bytes, &end) ||
      __builtin_add_overflow(end, block.address, &end)) {
    refuse("a copy is empty or larger than any memory");
  }
  return queue() != nullptr;
}

bool Execution::is_sound(const Block& block, int64_t rank) {
  if (rank < 0 || rank >= transport_.rank_count() || request_.peer_tag <= kControlTag ||
      request_.peer_tag > transport_.last_tag()) {
    refuse("a copy names a rank or tag that does not exist");
  }
  return is_sound(block);
}

void Execution::copy(const Copy& copy) { queue_->copy({&copies_.emplace_back(copy), 1}); }

Transfer Execution::transfer_with(int64_t rank, Way way, const Block& block) const {
  return {.way = way,
          .block = block,
          .rank = static_cast<int>(rank),
          .tag = rank == kProgramRank ? request_.tag : request_.peer_tag};
}

std::byte* Execution::stage(size_t piece) {
  staging_.resize(2 * kPieceBytes);
  return &staging_[piece % 2 * kPieceBytes];
}

void Execution::run(const command::Write& write, Bytes tail) {
  if (tail.size() != write.to.total()) refuse("a copy's data has the wrong length");
  if (is_sound(write.to)) copy(unpacking(tail.data(), write.to));
}

void Execution::run(const command::Read& read, Bytes /*tail*/) {
  if (!is_sound(read.from)) return;
  if (std::byte* room = room_for_result(read.from.total())) copy(packing(read.from, room));
}

void Execution::run(const command::Receive& receive, Bytes /*tail*/) {
  const Block& block = receive.to;
  if (!is_sound(block, receive.rank)) return;
  drain();
  if (!resources_.services().devices()[request_.offer].is_gpu) {
    flow_.add(transfer_with(receive.rank, Way::kIn, block));
    return flow_.finish();
  }
  const auto start = [&](size_t done, size_t piece) {
    const Block place = block_at(stage(piece), next_piece(block, done).total());
    flow_.add(transfer_with(receive.rank, Way::kIn, place));
    flow_.advance();
  };
  start(0, 0);
  for (size_t done = 0, piece = 0; done < block.total(); ++piece) {
    const Block part = next_piece(block, done);
    done += part.total();
    flow_.finish();
    if (done < block.total()) start(done, piece + 1);
    copy(unpacking(stage(piece), part));
    drain();
  }
}

void Execution::run(const command::Send& send, Bytes /*tail*/) {
  const Block& block = send.from;
  if (!is_sound(block, send.rank)) return;
  drain();
  if (!resources_.services().devices()[request_.offer].is_gpu) {
    flow_.add(transfer_with(send.rank, Way::kOut, block));
    return flow_.finish();
  }
  for (size_t done = 0, piece = 0; done < block.total(); ++piece) {
    const Block part = next_piece(block, done);
    done += part.total();
    copy(packing(part, stage(piece)));
    drain();
    flow_.finish();
    if (!status_.ok()) return;
    flow_.add(transfer_with(send.rank, Way::kOut, block_at(stage(piece), part.total())));
    flow_.advance();
  }
  flow_.finish();
}

void Execution::run(const command::CopyWithin& within, Bytes /*tail*/) {
  Block from = within.to;
  from.address = within.source;
  from.pitch = within.source_pitch;
  if (!is_sound(within.to) || !is_sound(from)) return;
  copy({.destination = within.to.address,
        .source = from.address,
        .bytes = from.bytes,
        .direction = Copy::Direction::kOnDevice,
        .rows = from.rows,
        .destination_pitch = within.to.pitch,
        .source_pitch = from.pitch});
}

void Execution::run(const command::Fill& fill, Bytes /*tail*/) {
  if (!is_sound({.address = fill.address, .bytes = fill.bytes})) return;
  queue_->fill(fill.address, static_cast<uint8_t>(fill.value), fill.bytes);
}

void Execution::run(const command::Launch& launch, Bytes tail) {
  if (queue() == nullptr) return;
  const backend::Kernel kernel = resources_.find_kernel(*device_, launch.kernel);
  const size_t words = tail.size() / sizeof(base::Word);
  if (kernel == nullptr) return refuse("there is no such kernel");
  if (tail.size() % sizeof(base::Word) != 0 || words > base::kMaxCallWords) {
    return refuse("a kernel's arguments have the wrong length");
  }
  if (launch.environment > static_cast<uint32_t>(backend::EnvironmentParameter::kLast)) {
    return refuse("a kernel's environment has no such place");
  }
  std::byte* teams = launch.counts_teams != 0 ? room_for_result(sizeof(uint32_t)) : nullptr;
  if (!status_.ok()) return;
  queue_->launch({.kernel = kernel,
                  .arguments = {reinterpret_cast<const base::Word*>(tail.data()), words},
                  .environment = static_cast<backend::EnvironmentParameter>(launch.environment),
                  .teams = launch.teams,
                  .threads = launch.threads,
                  .thread_limit = launch.thread_limit,
                  .trip_count = launch.trip_count,
                  .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                  .teams_yz = launch.teams_yz,
                  .threads_yz = launch.threads_yz,
                  .granted_teams = teams != nullptr ? new (teams) uint32_t(0) : nullptr});
}

void Execution::run(const command::Stamp& /*stamp*/, Bytes /*tail*/) {
  std::byte* room = room_for_result(sizeof(base::Nanoseconds));
  if (queue() != nullptr) queue_->stamp(*new (room) base::Nanoseconds(0));
}

void Execution::run(const command::Mark& /*mark*/, Bytes /*tail*/) {
  drain();
  if (status_.ok()) send_text(transport_, {.kind = Reply::Kind::kMarked, .tag = request_.tag}, {});
}

}  // namespace gantry::mpi
