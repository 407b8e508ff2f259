#include "backends/gpu/code_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <span>
#include <vector>

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/os.h"
#include "base/settings.h"

namespace gantry::gpu {
namespace {

// Eviction touches no other file, whatever directory the user names.
constexpr std::string_view kNamePrefix = "gantry-code-";
constexpr size_t kDigestLength = 16;

std::string digest(std::string_view bytes) {
  return base::format("%016zx", std::hash<std::string_view>()(bytes));
}

void make_directories(const std::string& path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

}  // namespace

std::string CodeCache::usual_directory() {
  if (!base::settings().cache_directory.empty()) return base::settings().cache_directory;
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches == '/')
    return std::string(caches) + "/gantry";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? std::string(home) + "/.cache/gantry" : "";
}

std::string CodeCache::path_of(std::string_view key) const {
  return (directory_ + "/").append(kNamePrefix) + digest(key);
}

// An entry is the key, the code's digest and the code.
std::optional<std::string> CodeCache::find(std::string_view key) const {
  if (directory_.empty()) return std::nullopt;
  const base::File file(open(path_of(key).c_str(), O_RDONLY | O_CLOEXEC));
  // The code will run in this process, so another user's is not to be trusted.
  struct stat status{};
  if (fstat(file.descriptor(), &status) != 0 || status.st_uid != geteuid()) return std::nullopt;
  const std::string entry = file.read_all();
  if (entry.size() < key.size() + kDigestLength || !entry.starts_with(key)) return std::nullopt;
  std::string code = entry.substr(key.size() + kDigestLength);
  if (entry.compare(key.size(), kDigestLength, digest(code)) != 0) return std::nullopt;
  futimens(file.descriptor(), nullptr);
  return code;
}

void CodeCache::store(std::string_view key, std::string_view code) const {
  if (directory_.empty()) return;
  make_directories(directory_);
  const std::string path = path_of(key);
  std::string draft = path + ".XXXXXX";
  const base::File file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file.is_open()) return;
  const std::string entry = std::string(key).append(digest(code)).append(code);
  if (!base::write_all(file.descriptor(), std::as_bytes(std::span(entry))) ||
      rename(draft.c_str(), path.c_str()) != 0) {
    unlink(draft.c_str());
  }
  evict();
}

void CodeCache::evict() const {
  struct Entry {
    base::Nanoseconds used;
    uint64_t bytes;
    std::string name;
  };
  DIR* directory = opendir(directory_.c_str());
  if (directory == nullptr) return;
  std::vector<Entry> entries;
  while (const dirent* file = readdir(directory)) {
    struct stat status{};
    if (!std::string_view(file->d_name).starts_with(kNamePrefix) ||
        fstatat(dirfd(directory), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
      continue;
    }
    entries.emplace_back(status.st_mtim.tv_sec * base::kSecond + status.st_mtim.tv_nsec,
                         status.st_size, file->d_name);
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > capacity_) unlinkat(dirfd(directory), entry.name.c_str(), 0);
  }
  closedir(directory);
}

}  // namespace gantry::gpu
