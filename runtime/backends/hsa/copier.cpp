#include "backends/hsa/copier.h"

#include <algorithm>

#include "backends/hsa/memory.h"

namespace gantry::hsa {
namespace {

using backend::Copy;
using base::Status;
using Direction = Copy::Direction;

/// The engine takes rectangles whose bases and pitches are multiples of this.
constexpr size_t kWord = 4;

/// The engine has 28 bits for a pitch.
constexpr size_t kLargestPitch = size_t{1} << 28;

/// How much of a fill comes from the host.
constexpr size_t kSeedBytes = 4096;

Status start_copy(uintptr_t to, hsa_agent_t to_agent, uintptr_t from, hsa_agent_t from_agent,
                  size_t bytes, hsa_signal_t previous, hsa_signal_t completion) {
  const bool waits = previous.handle != 0;
  return rocr.amd_memory_async_copy(reinterpret_cast<void*>(to), to_agent,
                                    reinterpret_cast<void*>(from), from_agent, bytes, waits ? 1 : 0,
                                    waits ? &previous : nullptr, completion);
}

/// One end of a rectangle: a base that is aligned, and the rest of the address as an offset.
struct Corner {
  hsa_pitched_ptr_t rows;
  hsa_dim3_t offset;

  Corner(uintptr_t address, size_t pitch)
      : rows{.base = reinterpret_cast<void*>(address - address % kWord), .pitch = pitch},
        offset{.x = static_cast<uint32_t>(address % kWord)} {}
};

bool is_rectangle(const Copy& copy) {
  const auto suits = [&](uintptr_t address, size_t pitch) {
    return pitch % kWord == 0 && pitch <= kLargestPitch && address % kWord + copy.bytes <= pitch;
  };
  return copy.rows > 1 && copy.rows <= UINT32_MAX &&
         suits(copy.destination, copy.destination_pitch) && suits(copy.source, copy.source_pitch);
}

/// Every kWord-th row from `first` on. Whatever the pitches were, these are aligned.
Copy interleaved(Copy copy, size_t first) {
  copy.destination += first * copy.destination_pitch;
  copy.source += first * copy.source_pitch;
  copy.rows = (copy.rows - first + kWord - 1) / kWord;
  copy.destination_pitch *= kWord;
  copy.source_pitch *= kWord;
  return copy;
}

hsa_amd_copy_direction_t direction_of(const Copy& copy) {
  if (copy.direction == Direction::kToDevice) return hsaHostToDevice;
  return copy.direction == Direction::kToHost ? hsaDeviceToHost : hsaDeviceToDevice;
}

}  // namespace

Status Copier::copy(const Copy& copy) {
  Route route{};
  Status status = find_route(copy, route);
  if (!status.ok()) return status;
  if (is_rectangle(copy)) return copy_rectangle(copy, route);
  // Interleaving changes the order of the rows, which matters if they overlap.
  if (copy.rows <= kWord || copy.destination_pitch < copy.bytes) return copy_rows(copy, route);
  for (size_t first = 0; first < kWord && status.ok(); ++first) {
    const Copy part = interleaved(copy, first);
    status = is_rectangle(part) ? copy_rectangle(part, route) : copy_rows(part, route);
  }
  return status;
}

// ROCr's own fill makes the caller wait and takes whole words only. So a seed comes from the host,
// and then each copy on the GPU doubles what is filled.
Status Copier::fill(backend::DeviceAddress address, uint8_t value, size_t bytes) {
  size_t filled = std::min(bytes, kSeedBytes);
  Status status = chain_.append([&](Command& command, hsa_signal_t previous) {
    if (Status reserved = commands_.reserve(command, filled); !reserved.ok()) return reserved;
    std::fill_n(command.buffer.data(), filled, std::byte{value});
    return start_copy(address, gpu_.agent, reinterpret_cast<uintptr_t>(command.buffer.data()),
                      gpu_.cpu, filled, previous, command.signal);
  });
  for (; filled < bytes && status.ok(); filled *= 2) {
    status = copy_row(address + filled, address, std::min(filled, bytes - filled),
                      {.to = gpu_.agent, .from = gpu_.agent});
  }
  return status;
}

// Mapping a block for other GPUs is slow, so only those that a copy between GPUs names are.
Status Copier::find_route(const Copy& copy, Route& route) {
  route = {.to = copy.direction == Direction::kToHost ? gpu_.cpu : gpu_.agent,
           .from = copy.direction == Direction::kToDevice ? gpu_.cpu : gpu_.agent};
  if (copy.direction != Direction::kOnDevice || gpu_.peers.empty()) return {};
  Residence to;
  Residence from;
  Status status = find_residence(machine_, copy.destination, to);
  if (status.ok()) status = find_residence(machine_, copy.source, from);
  const auto is_foreign = [&](const Residence& end) {
    return end.gpu != nullptr && end.gpu != &gpu_;
  };
  if (!is_foreign(to) && !is_foreign(from)) return status;
  // ROCr may use the engine of either GPU, so each needs both ends.
  for (const Residence& end : {to, from}) {
    if (status.ok() && end.gpu != nullptr) status = share_with_peers(end);
  }
  if (to.gpu != nullptr) route.to = to.gpu->agent;
  if (from.gpu != nullptr) route.from = from.gpu->agent;
  return status;
}

Status Copier::copy_row(uintptr_t to, uintptr_t from, size_t bytes, Route route) {
  return chain_.append([&](Command& command, hsa_signal_t previous) {
    return start_copy(to, route.to, from, route.from, bytes, previous, command.signal);
  });
}

// A signal for each row: on a bus without atomics the engine overwrites a signal, and cannot count.
Status Copier::copy_rows(const Copy& copy, Route route) {
  Status status;
  for (size_t row = 0; row < copy.rows && status.ok(); ++row) {
    status = copy_row(copy.destination + row * copy.destination_pitch,
                      copy.source + row * copy.source_pitch, copy.bytes, route);
  }
  return status;
}

Status Copier::copy_rectangle(const Copy& copy, Route route) {
  const Corner to(copy.destination, copy.destination_pitch);
  const Corner from(copy.source, copy.source_pitch);
  const hsa_dim3_t range{static_cast<uint32_t>(copy.bytes), static_cast<uint32_t>(copy.rows), 1};
  hsa_status_t code = HSA_STATUS_SUCCESS;
  Status status = chain_.append([&](Command& command, hsa_signal_t previous) {
    const bool waits = previous.handle != 0;
    code = rocr.amd_memory_async_copy_rect.unchecked(
        &to.rows, &to.offset, &from.rows, &from.offset, &range, gpu_.agent, direction_of(copy),
        waits ? 1 : 0, waits ? &previous : nullptr, command.signal);
    return status_of(rocr.amd_memory_async_copy_rect.name, code);
  });
  // That is ROCr's answer where kernels do the copying, as with HSA_ENABLE_SDMA=0.
  return code == HSA_STATUS_ERROR_OUT_OF_RESOURCES ? copy_rows(copy, route) : std::move(status);
}

}  // namespace gantry::hsa
