// Compiled device code, kept on disk.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace gantry::gpu {

/// An entry holds its whole key and a checksum, and appears by renaming. So any number of processes
/// may share a directory without locks, and a damaged entry is only a miss. Nothing here fails: a
/// directory that cannot be used is an empty cache.
class CodeCache {
 public:
  static constexpr uint64_t kUsualCapacity = uint64_t{512} << 20;

  explicit CodeCache(std::string directory, uint64_t capacity = kUsualCapacity)
      : directory_(std::move(directory)), capacity_(capacity) {}

  /// By GANTRY_CACHE_DIR, XDG_CACHE_HOME or HOME; empty if none is set.
  static std::string usual_directory();

  std::optional<std::string> find(std::string_view key) const;

  /// Drops the entries that were used longest ago if the cache outgrows its capacity.
  void store(std::string_view key, std::string_view code) const;

 private:
  std::string path_of(std::string_view key) const;
  void evict() const;

  std::string directory_;
  uint64_t capacity_;
};

}  // namespace gantry::gpu
