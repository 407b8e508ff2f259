#include "checker/shadow/pages.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "base/control_group.h"
#include "base/diagnostics.h"
#include "checker/findings/log.h"

namespace gantry::check {
namespace {

constexpr size_t kLeastMapping = size_t{16} << 10;
constexpr size_t kLeastInFile = size_t{1} << 20;
constexpr int kReadWrite = PROT_READ | PROT_WRITE;

constinit std::atomic<size_t> shadow_bytes_in_memory = 0;

/// `ulimit -m` counts too, though Linux does not enforce it.
size_t shadow_budget() {
  static const size_t budget = [] {
    rlimit resident{};
    getrlimit(RLIMIT_RSS, &resident);
    return std::min<size_t>({static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * getpagesize()),
                             static_cast<size_t>(base::memory_limit("").value_or(INT64_MAX)),
                             resident.rlim_cur}) /
           3;
  }();
  return budget;
}

/// A file with no name. The caller holds tables_lock().
class ShadowFile {
 public:
  static ShadowFile& the() {
    [[clang::no_destroy]] static ShadowFile file;
    return file;
  }

  /// Null if the disk has no room. It is reserved now, since a later shortage would be a signal.
  uint8_t* map(size_t bytes) {
    const Extent extent{.offset = end_, .bytes = static_cast<off_t>(bytes)};
    rlimit size{};
    getrlimit(RLIMIT_FSIZE, &size);
    if (end_ + bytes > size.rlim_cur) return nullptr;
    void* memory = fallocate(descriptor_, 0, extent.offset, extent.bytes) == 0
                       ? mmap(nullptr, bytes, kReadWrite, MAP_SHARED, descriptor_, extent.offset)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
      release(extent);
      return nullptr;
    }
    end_ += __builtin_align_up(extent.bytes, getpagesize());
    extents_[memory] = extent;
    return static_cast<uint8_t*>(memory);
  }

  /// Leaves zeroed memory in its place.
  void give_back(void* memory, size_t bytes) {
    replace(memory, bytes, MAP_ANONYMOUS, {});
    if (const auto entry = extents_.extract(memory)) release(entry.mapped());
  }

 private:
  struct Extent {
    off_t offset;
    off_t bytes;
  };

  ShadowFile() {
    // Not /tmp, which is often memory itself.
    const char* folder = std::getenv("TMPDIR");
    descriptor_ =
        open(folder != nullptr ? folder : "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    pthread_atfork(nullptr, nullptr, [] { the().leave_to_parent(); });
  }

  void replace(void* memory, size_t bytes, int flags, Extent extent) const {
    if (mmap(memory, bytes, kReadWrite, MAP_PRIVATE | MAP_FIXED | flags, descriptor_,
             extent.offset) == MAP_FAILED)
      base::fail("the checker cannot remap %zu bytes: %s", bytes, std::strerror(errno));
  }

  void release(Extent extent) const {
    fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, extent.offset, extent.bytes);
  }

  void leave_to_parent() {
    for (const auto& [memory, extent] : std::exchange(extents_, {}))
      replace(memory, extent.bytes, 0, extent);
    close(std::exchange(descriptor_, -1));
  }

  int descriptor_ = -1;
  off_t end_ = 0;
  std::map<void*, Extent> extents_;
};

}  // namespace

Pages::Pages(size_t bytes) : bytes_(bytes) {
  void* memory = bytes < kLeastMapping
                     ? std::calloc(bytes + 1, 1)
                     : mmap(nullptr, bytes, kReadWrite, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED) data_ = static_cast<uint8_t*>(memory);
}

Pages Pages::for_shadow(size_t bytes) {
  if (bytes >= kLeastInFile && shadow_bytes_in_memory + bytes > shadow_budget()) {
    const std::scoped_lock guard(tables_lock());
    if (uint8_t* data = ShadowFile::the().map(bytes)) {
      Pages pages;
      pages.data_ = data;
      pages.bytes_ = bytes;
      pages.home_ = Home::kFile;
      return pages;
    }
  }
  Pages pages(bytes);
  if (pages.data() == nullptr) {
    base::fail(
        "the checker needs %zu bytes more than the host has; try a smaller input, or "
        "'gantry check --skip race'",
        bytes);
  }
  pages.home_ = Home::kShadowMemory;
  shadow_bytes_in_memory += bytes;
  return pages;
}

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  std::swap(home_, other.home_);
  return *this;
}

// Not through munmap, which is the checker's own.
Pages::~Pages() {
  if (home_ == Home::kFile) clear();
  if (home_ == Home::kShadowMemory) shadow_bytes_in_memory -= bytes_;
  if (bytes_ < kLeastMapping) {
    std::free(data_);
  } else if (data_ != nullptr) {
    syscall(SYS_munmap, data_, bytes_);
  }
}

void Pages::clear() {
  if (data_ == nullptr) return;
  if (home_ == Home::kFile) {
    const std::scoped_lock guard(tables_lock());
    ShadowFile::the().give_back(data_, bytes_);
    home_ = Home::kMemory;
  } else if (bytes_ < kLeastMapping || madvise(data_, bytes_, MADV_DONTNEED) != 0) {
    std::memset(data_, 0, bytes_);
  }
}

}  // namespace gantry::check
