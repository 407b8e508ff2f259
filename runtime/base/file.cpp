#include "base/file.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace gantry::base {

File::~File() {
  if (is_open()) close(descriptor_);
}

std::string File::read_all() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) return "";
  std::string text(status.st_size, '\0');
  size_t done = 0;
  while (done < text.size()) {
    const ssize_t got = pread(descriptor_, text.data() + done, text.size() - done, done);
    if (got == 0 || (got < 0 && errno != EINTR)) break;
    if (got > 0) done += got;
  }
  text.resize(done);
  return text;
}

bool write_all(int descriptor, std::span<const std::byte> bytes) {
  // Writing past `ulimit -f`, even to a file in memory, would end the program with a signal.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(descriptor, bytes.data() + done, bytes.size() - done, done);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += written;
  }
  return true;
}

const char* describe_file_error(int error) {
  if (error == EMFILE) return "the process has as many files open as ulimit -n allows";
  return error == EFBIG ? "it needs a larger file than ulimit -f allows" : std::strerror(error);
}

}  // namespace gantry::base
