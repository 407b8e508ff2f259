#include "report/recording.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <set>
#include <stdexcept>

#include "abi/device_runtime.h"
#include "base/diagnostics.h"
#include "base/text.h"

namespace gantry::profile {
namespace {

/// A later time than this, after the start, is damage.
constexpr Nanoseconds kLongestRun = Nanoseconds{400} * 24 * 3600 * base::kSecond;

template <size_t kSize>
std::string text_in(const std::array<char, kSize>& field) {
  return {field.data(), strnlen(field.data(), kSize)};
}

/// Walks the events of one chunk.
class Chunk {
 public:
  Chunk(const base::File& file, uint64_t index, Nanoseconds start) : index_(index), start_(start) {
    is_damaged_ = pread(file.descriptor(), bytes_.data(), kChunkBytes, index * kChunkBytes) !=
                  static_cast<ssize_t>(kChunkBytes);
    std::memcpy(&header_, bytes_.data(), sizeof header_);
    settle();
  }

  const ChunkHeader& header() const { return header_; }
  bool is_damaged() const { return is_damaged_; }
  bool is_done() const { return size_ == 0; }
  Event& event() { return *reinterpret_cast<Event*>(&bytes_[offset_]); }

  /// The order of its next event among those of other chunks.
  std::pair<Nanoseconds, uint64_t> turn() { return {event().begin, index_}; }

  void advance() {
    offset_ += size_;
    settle();
  }

 private:
  bool is_plausible(Nanoseconds time) const {
    return time >= start_ && time - start_ < kLongestRun;
  }

  void settle() {
    size_ = 0;
    const size_t left = kChunkBytes - offset_;
    if (left < sizeof(Event) || event().kind == Kind::kNone) return;
    size_t size = size_of(event().kind);
    if (event().kind == Kind::kSite && size <= left) {
      size += static_cast<const SiteEvent&>(event()).text_bytes;
    }
    if (size == 0 || size > left || size % alignof(Event) != 0 || !is_plausible(event().begin) ||
        (event().end != 0 && !is_plausible(event().end))) {
      is_damaged_ = true;
      return;
    }
    size_ = size;
  }

  alignas(Event) std::array<std::byte, kChunkBytes> bytes_{};
  ChunkHeader header_{};
  uint64_t index_;
  Nanoseconds start_;
  size_t offset_ = sizeof(ChunkHeader);
  size_t size_ = 0;
  bool is_damaged_;
};

RawSite read_site(const SiteEvent& event) {
  std::string_view rest(reinterpret_cast<const char*>(&event + 1), event.text_bytes);
  RawSite site{.code = event.code, .line = event.line};
  for (std::string& text : site.texts) text = base::take_until(rest, '\0');
  return site;
}

/// Work that a process which dies leaves open. Idle workers always have an open wait.
bool is_work(Kind kind) {
  return kind == Kind::kConstruct || kind == Kind::kRegion || kind >= Kind::kKernel;
}

/// Gives each member the site and the end of its region.
class RegionJoin {
 public:
  void open(const Region& region) { open_[region.id] = {.site = region.site, .end = region.end}; }

  bool complete(Member& member) {
    const auto found = open_.find(member.region);
    if (found == open_.end()) return false;
    member.site = found->second.site;
    member.end = std::max(member.begin, found->second.end);
    if (++found->second.members >= member.count) open_.erase(found);
    return true;
  }

 private:
  struct Open {
    SiteId site;
    Nanoseconds end;
    uint32_t members = 0;
  };
  std::unordered_map<uint64_t, Open> open_;
};

}  // namespace

std::optional<Header> read_header(const base::File& file) {
  Header header{};
  if (pread(file.descriptor(), &header, sizeof header, 0) != sizeof header) return std::nullopt;
  if (header.magic != kMagic || header.start <= 0 || header.start > INT64_MAX / 2)
    return std::nullopt;
  return header;
}

Recording::Recording(const std::filesystem::path& path)
    : path_(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status = {};
  if (fstat(file_.descriptor(), &status) != 0) {
    const int error = access(path.c_str(), R_OK) != 0 ? errno : EIO;
    throw std::runtime_error(
        base::format("cannot read '%s': %s.", path.c_str(), std::strerror(error)));
  }
  const std::optional<Header> header = read_header(file_);
  if (!header) {
    throw std::runtime_error(base::format(
        "'%s' is not a recording of this version of Gantry. Make one with 'gantry profile --keep'.",
        path.c_str()));
  }
  header_ = *header;
  chunk_count_ = (status.st_size + kChunkBytes - 1) / kChunkBytes;
  is_still_growing_ = header_.finish == 0 && flock(file_.descriptor(), LOCK_SH | LOCK_NB) != 0 &&
                      errno == EWOULDBLOCK;
  survey();
}

std::string Recording::program() const { return text_in(header_.program); }

bool Recording::is_whole() const {
  return header_.finish != 0 && header_.lost_events == 0 && damaged_chunks_ == 0;
}

void Recording::survey() {
  std::map<SiteId, RawSite> raw_sites;
  std::set<int64_t> threads;
  bool has_open_work = false;
  end_ = start();
  for (uint64_t index = 1; index < chunk_count_; ++index) {
    Chunk chunk(file_, index, start());
    if (!chunk.is_done()) threads.insert(chunk.header().thread);
    for (; !chunk.is_done(); chunk.advance()) {
      const Event& event = chunk.event();
      end_ = std::max({end_, event.begin, event.end});
      has_open_work |= event.end == 0 && is_work(event.kind);
      if (event.kind == Kind::kSite) {
        raw_sites[event.site] = read_site(static_cast<const SiteEvent&>(event));
      } else if (event.kind == Kind::kDevice) {
        const auto& device = static_cast<const DeviceEvent&>(event);
        devices_[event.device] = {.type = text_in(device.type), .processors = device.processors};
      } else {
        ++event_count_;
      }
    }
    damaged_chunks_ += chunk.is_damaged() ? 1 : 0;
  }
  const Nanoseconds last = header_.finish == 0 && has_open_work ? header_.death : header_.finish;
  if (last > end_ && last - start() < kLongestRun) end_ = last;
  thread_count_ = threads.size();
  number_sites(raw_sites);
}

void Recording::number_sites(const std::map<SiteId, RawSite>& raw) {
  std::map<Site, SiteId> numbers{{Site{}, 0}};
  sites_.emplace_back();
  for (const auto& [id, site] : resolve_sites(raw)) {
    const auto [entry, is_new] = numbers.try_emplace(site, sites_.size());
    if (is_new) sites_.push_back(site);
    site_numbers_[id] = entry->second;
    const auto& texts = raw.at(id).texts;
    if (texts[SiteEvent::kVariable].empty())
      kernel_sites_.try_emplace(texts[SiteEvent::kKernelName], entry->second);
  }
}

std::optional<SiteId> Recording::site_of_kernel(const std::string& name) const {
  auto found = kernel_sites_.find(name);
  if (found == kernel_sites_.end() && name.ends_with(abi::device::kDirectSuffix)) {
    found = kernel_sites_.find(
        name.substr(0, name.size() - std::string_view(abi::device::kDirectSuffix).size()));
  }
  return found != kernel_sites_.end() ? std::optional(found->second) : std::nullopt;
}

void Recording::normalise(Event& event) const {
  const auto number = site_numbers_.find(event.site);
  event.site = number == site_numbers_.end() ? 0 : number->second;
  event.end = event.end == 0 ? end_ : std::clamp(event.end, event.begin, end_);
  if (event.kind < Kind::kKernel) return;

  // The host's times stand in for those that the device has not given.
  auto& operation = static_cast<Operation&>(event);
  if (operation.device_begin <= 0 || operation.device_end < operation.device_begin) {
    operation.device_begin = event.begin;
    operation.device_end = event.end;
  }
  operation.device_begin = std::clamp(operation.device_begin, event.begin, end_);
  operation.device_end = std::clamp(operation.device_end, operation.device_begin, end_);
}

// A merge of the chunks, of which about one for each thread is open at a time.
void Recording::replay(base::FunctionRef<void(const Entry&)> visit) const {
  using Open = std::unique_ptr<Chunk>;
  const auto is_later = [](const Open& a, const Open& b) { return a->turn() > b->turn(); };
  std::vector<Open> heap;
  Open upcoming;
  uint64_t next_index = 1;
  const auto admit_chunks = [&] {
    while (upcoming != nullptr || next_index < chunk_count_) {
      if (upcoming == nullptr) upcoming = std::make_unique<Chunk>(file_, next_index++, start());
      if (!upcoming->is_done()) {
        if (!heap.empty() && upcoming->header().opened > heap.front()->event().begin) return;
        heap.push_back(std::move(upcoming));
        std::ranges::push_heap(heap, is_later);
      }
      upcoming.reset();
    }
  };

  RegionJoin regions;
  for (admit_chunks(); !heap.empty(); admit_chunks()) {
    std::ranges::pop_heap(heap, is_later);
    Chunk& chunk = *heap.back();
    Event& event = chunk.event();
    if (event.kind >= Kind::kConstruct && event.begin <= end_) {
      const bool is_unfinished = event.end == 0 && is_work(event.kind);
      normalise(event);
      if (event.kind == Kind::kRegion) regions.open(static_cast<Region&>(event));
      if (event.kind != Kind::kMember || regions.complete(static_cast<Member&>(event))) {
        visit({.event = event, .thread = chunk.header().thread, .is_unfinished = is_unfinished});
      }
    }
    chunk.advance();
    if (chunk.is_done()) {
      heap.pop_back();
    } else {
      std::ranges::push_heap(heap, is_later);
    }
  }
}

}  // namespace gantry::profile
