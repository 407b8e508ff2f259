// Reading parts of an image that may be damaged, and may lie at any alignment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace gantry::abi {

using Bytes = std::span<const std::byte>;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Each of these gives nothing unless all that it names lies within `whole`.

inline std::optional<Bytes> part_of(Bytes whole, uint64_t offset, uint64_t bytes) {
  if (offset > whole.size() || bytes > whole.size() - offset) return std::nullopt;
  return whole.subspan(offset, bytes);
}

template <class Record>
std::optional<Record> read_record(Bytes whole, uint64_t offset) {
  if (!part_of(whole, offset, sizeof(Record))) return std::nullopt;
  Record record;
  std::memcpy(&record, whole.data() + offset, sizeof record);
  return record;
}

template <class Record>
std::optional<std::vector<Record>> read_table(Bytes whole, uint64_t offset, uint64_t count) {
  if (offset > whole.size() || count > (whole.size() - offset) / sizeof(Record))
    return std::nullopt;
  std::vector<Record> records(count);
  if (count > 0) std::memcpy(records.data(), whole.data() + offset, count * sizeof(Record));
  return records;
}

}  // namespace gantry::abi
