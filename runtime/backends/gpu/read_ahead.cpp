#include "backends/gpu/read_ahead.h"

#include <algorithm>
#include <utility>

#include "backends/copy_pieces.h"

namespace gantry::gpu {
namespace {

using backend::Copy;

// Copying this much once more on the host takes far less time than a wait for the device.
constexpr size_t kMostBytes = size_t{16} << 10;

}  // namespace

std::optional<Copy> ReadAhead::add(backend::DeviceAddress address, size_t bytes, SoleLoan loan) {
  if (loan == 0 || bytes == 0) return std::nullopt;
  if (std::exchange(loan_, loan) != loan || has_arrived_) {
    // An earlier fetch of this batch may share its place with a later one, which lands after it.
    fetches_.clear();
    used_ = 0;
    has_arrived_ = false;
  }
  if (fetches_.is_full() || bytes > kMostBytes - used_) return std::nullopt;
  bytes_.resize(kMostBytes);
  const auto place = reinterpret_cast<uintptr_t>(bytes_.data() + used_);
  used_ += bytes;
  return fetches_.push_back({.destination = place,
                             .source = address,
                             .bytes = bytes,
                             .direction = Copy::Direction::kToHost});
}

const Copy* ReadAhead::fetch_for(const Copy& copy) const {
  if (copy.direction != Copy::Direction::kToHost || copy.rows == 0) return nullptr;
  const Copy* found = std::ranges::find_if(fetches_, [&](const Copy& fetch) {
    return fetch.source <= copy.source &&
           copy.source + extent(copy, copy.source_pitch) <= fetch.source + fetch.bytes;
  });
  return found != fetches_.end() ? found : nullptr;
}

bool ReadAhead::serve(std::span<const Copy> copies, base::FunctionRef<SoleLoan()> current_loan) {
  const SoleLoan loan = std::exchange(loan_, 0);
  if (loan == 0 || !has_arrived_ || loan != current_loan()) return false;
  const auto is_fetched = [&](const Copy& copy) { return fetch_for(copy) != nullptr; };
  if (!std::ranges::all_of(copies, is_fetched)) return false;
  for (Copy copy : copies) {
    const Copy& fetch = *fetch_for(copy);
    copy.source = fetch.destination + (copy.source - fetch.source);
    backend::copy_on_host(copy);
  }
  return true;
}

}  // namespace gantry::gpu
