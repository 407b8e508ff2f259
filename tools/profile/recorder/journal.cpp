#include "recorder/journal.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/launcher.h"
#include "base/loader.h"
#include "base/thread_id.h"

namespace gantry::profile {
namespace {

constexpr size_t kFirstSegmentBytes = 16 * kChunkBytes;
constexpr size_t kLargestSegmentBytes = size_t{4} << 20;

/// The program's own files matter more than the end of its profile.
constexpr uint64_t kDiskToLeave = uint64_t{32} << 20;

/// A mapped piece of the file. It is never unmapped, since its events may end at any time.
struct Segment {
  std::byte* start;
  size_t bytes;
  const Segment* previous;
};

struct KnownSite {
  SiteKey key;
  SiteId id;
};

/// Reserves disk space, without which a write through the mapping could raise SIGBUS. Returns 0 or
/// an errno.
int reserve(int descriptor, size_t offset, size_t bytes) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes > limit.rlim_cur) return EFBIG;
  struct statvfs disk = {};
  if (offset > 0 && fstatvfs(descriptor, &disk) == 0 && disk.f_blocks > 0 &&
      disk.f_bavail * disk.f_frsize < bytes + kDiskToLeave) {
    return ENOSPC;
  }
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(descriptor, offset, bytes);
  return error;
}

std::string object_path(const base::LoadedObject& object) {
  std::array<char, PATH_MAX> path{};
  const char* name = object.is_library() ? object.path.c_str() : "/proc/self/exe";
  return realpath(name, path.data()) != nullptr ? path.data() : object.name();
}

/// One process's file. It holds no descriptor, which the program could close or run short of.
class Journal {
 public:
  enum class Origin : uint8_t { kStarted, kForked };

  Journal(Destination destination, Origin origin)
      : destination_(std::move(destination)), origin_(origin) {}

  bool open() {
    const std::scoped_lock guard(file_lock_);
    return grow();
  }

  std::string finish() {
    const std::scoped_lock guard(file_lock_);
    if (header_ == nullptr) return "";
    header_->finish = base::now();
    return path_;
  }

  Header* header() const { return header_; }
  bool renew(Room& room);
  SiteId site_for(const SiteKey& key);

  /// In a forked child: cuts this journal off from the parent's file, and returns the child's.
  Journal* successor() const;

 private:
  bool grow();
  int extend(int descriptor);
  int create_file(Header& header);
  const KnownSite& introduce(const SiteKey& key);

  const Destination destination_;
  const Origin origin_;
  const Nanoseconds start_ = base::now();

  std::mutex file_lock_;
  std::string path_;
  Header* header_ = nullptr;
  std::atomic<const Segment*> segments_ = nullptr;
  size_t file_bytes_ = 0;
  Room unused_;
  int error_ = 0;

  std::mutex sites_lock_;
  std::map<SiteKey, KnownSite> sites_;
  std::array<std::atomic<const KnownSite*>, 4096> recent_sites_{};
};

int Journal::create_file(Header& header) {
  if (destination_.kind == Destination::Kind::kTrace && origin_ == Origin::kStarted) {
    // The mappings keep the lock, so programs that this one starts find the name taken.
    const std::string rank = header.rank == kNoRank ? "" : base::format(".rank%d", header.rank);
    path_ = destination_.path + rank + kRecordingSuffix;
    const int file = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (file < 0) return file;
    const bool is_taken = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_taken && ftruncate(file, 0) == 0) return file;
    close(file);
    header.is_child = 1;
  }
  const char* separator = destination_.kind == Destination::Kind::kFolder ? "/" : ".";
  path_ = base::format("%s%s%d-XXXXXX%s", destination_.path.c_str(), separator, header.process,
                       kRecordingSuffix);
  const int file = mkostemps(path_.data(), std::strlen(kRecordingSuffix), O_CLOEXEC);
  // The lock tells a report that the process is still running.
  if (file >= 0) flock(file, LOCK_EX | LOCK_NB);
  return file;
}

int Journal::extend(int descriptor) {
  if (descriptor < 0) return errno;
  const size_t bytes = std::clamp(file_bytes_, kFirstSegmentBytes, kLargestSegmentBytes);
  if (const int error = reserve(descriptor, file_bytes_, bytes); error != 0) return error;
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, file_bytes_);
  if (start == MAP_FAILED) return errno;

  // Written pages stay in the file. An event that ends late brings its page back, for a while.
  constexpr int kSegmentsToRelease = 8;
  const Segment* old = segments_;
  for (int i = 0; i < kSegmentsToRelease && old != nullptr; ++i, old = old->previous) {
    madvise(old->start, old->bytes, MADV_DONTNEED);
  }
  unused_ = {.next = static_cast<std::byte*>(start), .end = static_cast<std::byte*>(start) + bytes};
  segments_ = new Segment{.start = unused_.next, .bytes = bytes, .previous = segments_};
  file_bytes_ += bytes;
  return 0;
}

bool Journal::grow() {
  if (error_ != 0) return false;
  if (header_ != nullptr) {
    const base::File file(::open(path_.c_str(), O_RDWR | O_CLOEXEC));
    header_->loss_reason = error_ = extend(file.descriptor());
    return error_ == 0;
  }

  Header header{.magic = kMagic,
                .process = getpid(),
                .rank = base::launcher_rank().value_or(kNoRank),
                .start = start_,
                .is_child = origin_ == Origin::kForked};
  std::snprintf(header.program.data(), header.program.size(), "%s", program_invocation_short_name);
  const base::File file(create_file(header));
  error_ = extend(file.descriptor());
  if (error_ != 0) {
    if (file.is_open()) unlink(path_.c_str());
    base::warn("process %d is not profiled: cannot make '%s': %s", header.process, path_.c_str(),
               std::strerror(error_));
    return false;
  }
  header_ = new (std::exchange(unused_.next, unused_.next + kChunkBytes)) Header(header);
  return true;
}

bool Journal::renew(Room& room) {
  const int programs_errno = errno;
  const std::scoped_lock guard(file_lock_);
  const bool has_space = unused_.next != unused_.end || grow();
  errno = programs_errno;
  if (!has_space) {
    if (header_ != nullptr) ++header_->lost_events;
    room = {};
    return false;
  }
  std::byte* const chunk = std::exchange(unused_.next, unused_.next + kChunkBytes);
  new (chunk) ChunkHeader{.opened = base::now(), .thread = base::thread_id()};
  room = {.next = chunk + sizeof(ChunkHeader), .end = chunk + kChunkBytes};
  return true;
}

SiteId Journal::site_for(const SiteKey& key) {
  uint64_t hash = key.line;
  for (const void* part :
       std::initializer_list<const void*>{key.kernel, key.variable, key.file, key.code}) {
    hash = (hash ^ reinterpret_cast<uintptr_t>(part)) * 0x9e3779b97f4a7c15;
  }
  std::atomic<const KnownSite*>& recent = recent_sites_[(hash >> 32) % recent_sites_.size()];
  const KnownSite* site = recent;
  if (site == nullptr || site->key != key) recent = site = &introduce(key);
  return site->id;
}

const KnownSite& Journal::introduce(const SiteKey& key) {
  const std::scoped_lock guard(sites_lock_);
  const auto id = static_cast<SiteId>(sites_.size() + 1);
  const auto [entry, is_new] = sites_.try_emplace(key, KnownSite{.key = key, .id = id});
  if (!is_new) return entry->second;

  const base::LoadedObject object = base::loaded_object_at(key.code);
  const std::string path = object.contains(key.code) ? object_path(object) : "";
  std::string texts;
  for (const char* text : {key.kernel, key.variable, key.file, key.function, path.c_str()}) {
    const std::string_view whole = text == nullptr ? "" : text;
    texts += whole.substr(0, SiteEvent::kLongestText);
    texts += whole.size() > SiteEvent::kLongestText ? "..." : "";
    texts += '\0';
  }
  texts.resize((texts.size() + 7) / 8 * 8);
  const SiteEvent event{{.kind = Kind::kSite, .site = id},
                        reinterpret_cast<uintptr_t>(key.code) - object.bias,
                        static_cast<uint32_t>(key.line),
                        static_cast<uint32_t>(texts.size())};
  if (SiteEvent* written = append(event, texts.size())) {
    std::ranges::copy(texts, reinterpret_cast<char*>(written + 1));
  }
  return entry->second;
}

// Takes no lock: the threads that could hold one are gone.
Journal* Journal::successor() const {
  for (const Segment* segment = segments_; segment != nullptr; segment = segment->previous) {
    // Events that were open at the fork may still end in the child.
    if (mmap(segment->start, segment->bytes, PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED) {
      base::warn("a forked child may disturb its parent's profile: %s", std::strerror(errno));
      break;
    }
  }
  return new Journal(destination_, Origin::kForked);
}

constinit Journal* journal = nullptr;

}  // namespace

bool open_journal(Destination destination) {
  journal = new Journal(std::move(destination), Journal::Origin::kStarted);
  if (!journal->open()) return false;
  pthread_atfork(nullptr, nullptr, [] {
    journal = journal->successor();
    room = {};
  });
  return true;
}

std::string finish_journal() { return journal->finish(); }

SiteId site_for(const SiteKey& key) { return journal->site_for(key); }

bool renew_room() { return journal->renew(room); }

void add_hashing_time(Nanoseconds time) {
  if (Header* header = journal->header()) std::atomic_ref(header->hashing) += time;
}

}  // namespace gantry::profile
