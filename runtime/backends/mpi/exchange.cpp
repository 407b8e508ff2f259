#include "backends/mpi/exchange.h"

#include <cstring>

#include "backends/mpi/blocks.h"
#include "base/diagnostics.h"

namespace gantry::mpi {

Exchange::Exchange(Transport& transport, Recipient recipient)
    : recipient_(recipient), request_(sizeof(Request)), flow_(transport) {}

std::byte* Exchange::append(uint32_t code, Bytes command, size_t tail_bytes) {
  const CommandHeader header{.code = code, .tail_bytes = static_cast<uint32_t>(tail_bytes)};
  const size_t start = request_.size();
  const size_t tail = start + sizeof header + padded(command.size());
  if (tail + tail_bytes > kLargestMessage) {
    base::fail("one construct has over %zu MiB of commands for device %d; split it",
               kLargestMessage >> 20, recipient_.number);
  }
  request_.resize(tail + padded(tail_bytes));
  std::memcpy(&request_[start], &header, sizeof header);
  std::memcpy(&request_[start + sizeof header], command.data(), command.size());
  return request_.data() + tail;
}

void Exchange::expect(const Block& landing) {
  landings_.push_back(landing);
  result_bytes_ += padded(landing.total());
}

void Exchange::stream(Transfer::Way way, const Block& block) {
  streams_.push_back({.way = way, .block = block, .rank = recipient_.rank, .tag = kControlTag});
}

void Exchange::report_progress() {
  add(command::Mark{});
  reported_mark_ = marks_;
}

// In the order in which the other rank takes them.
void Exchange::seal(int tag, int peer_tag) {
  tag_ = tag;
  const Request header{.bytes = request_.size(),
                       .result_bytes = result_bytes_,
                       .tag = tag,
                       .peer_tag = peer_tag,
                       .offer = recipient_.offer,
                       .number = recipient_.number};
  std::memcpy(request_.data(), &header, sizeof header);
  const auto add_transfer = [&](Transfer::Way way, const Block& block, int its_tag) {
    flow_.add({.way = way, .block = block, .rank = recipient_.rank, .tag = its_tag});
  };
  const size_t head = std::min(request_.size(), kFrameBytes);
  add_transfer(Transfer::Way::kOut, block_at(request_.data(), head), kControlTag);
  add_transfer(Transfer::Way::kOut, block_at(request_.data() + head, request_.size() - head), tag);
  for (const Transfer& stream : streams_) add_transfer(stream.way, stream.block, tag);
  if (fit_in_reply(result_bytes_)) return;
  large_results_.resize(result_bytes_);
  add_transfer(Transfer::Way::kIn, block_at(large_results_.data(), result_bytes_), tag);
}

bool Exchange::take_results(Bytes results) {
  if (!fit_in_reply(result_bytes_)) return results.empty();
  if (results.size() != result_bytes_) return false;
  land(results);
  return true;
}

void Exchange::land(Bytes results) const {
  for (const Block& landing : landings_) {
    backend::copy_on_host(unpacking(results.data(), landing));
    results = results.subspan(padded(landing.total()));
  }
}

void Exchange::clear() {
  request_.resize(sizeof(Request));
  landings_.clear();
  result_bytes_ = 0;
  streams_.clear();
  large_results_.clear();
  has_reply_ = false;
  tag_ = kControlTag;
}

base::Status Exchange::take_status() {
  // Relaxed: only the thread that sends it next asks again.
  is_over_.store(false, std::memory_order_relaxed);
  return std::move(status_);
}

}  // namespace gantry::mpi
