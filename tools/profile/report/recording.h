// Reading a recording, in memory that does not grow with its length.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/file.h"
#include "base/function_ref.h"
#include "format.h"
#include "report/site.h"

namespace gantry::profile {

/// An event as a report sees it. All of its times lie within the recording.
struct Entry {
  const Event& event;
  int64_t thread;
  bool is_unfinished;  ///< It then ends with the recording.
  std::optional<Nanoseconds> modelled_time = {};

  /// What an operation has cost: its device's time, or for memory the host's.
  Nanoseconds cost() const {
    if (modelled_time) return *modelled_time;
    if (event.kind == Kind::kAllocate || event.kind == Kind::kFree) return event.end - event.begin;
    return as<Operation>().device_end - as<Operation>().device_begin;
  }

  template <class E>
  const E& as() const {
    return static_cast<const E&>(event);
  }
};

struct Device {
  std::string type;
  int processors = 0;

  bool is_simulated() const { return type.starts_with("sim"); }
};

/// The header of the file, or nothing if it is not a recording of this version.
std::optional<Header> read_header(const base::File& file);

class Recording {
 public:
  /// Throws std::runtime_error if the file is no recording.
  explicit Recording(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  const Header& header() const { return header_; }
  std::string program() const;
  Nanoseconds start() const { return header_.start; }
  Nanoseconds end() const { return end_; }
  uint64_t event_count() const { return event_count_; }
  size_t thread_count() const { return thread_count_; }
  const std::map<int, Device>& devices() const { return devices_; }

  /// The process has run its exit handlers, and nothing is missing.
  bool is_whole() const;
  bool is_still_growing() const { return is_still_growing_; }
  uint64_t damaged_chunks() const { return damaged_chunks_; }

  /// Sites that read the same have one number. 0 is the unknown site.
  const std::vector<Site>& sites() const { return sites_; }

  std::optional<SiteId> site_of_kernel(const std::string& name) const;

  /// Visits the events of all threads, in the order in which they began.
  void replay(base::FunctionRef<void(const Entry&)> visit) const;

 private:
  void survey();
  void number_sites(const std::map<SiteId, RawSite>& raw);
  void normalise(Event& event) const;

  std::filesystem::path path_;
  base::File file_;
  Header header_{};
  uint64_t chunk_count_ = 0;
  Nanoseconds end_ = 0;
  uint64_t event_count_ = 0;
  size_t thread_count_ = 0;
  uint64_t damaged_chunks_ = 0;
  bool is_still_growing_ = false;
  std::map<int, Device> devices_;
  std::vector<Site> sites_;
  std::unordered_map<SiteId, SiteId> site_numbers_;
  std::map<std::string, SiteId> kernel_sites_;
};

}  // namespace gantry::profile
