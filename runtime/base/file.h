// An open file, read and written whole.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace gantry::base {

class File {
 public:
  /// Takes over `descriptor`, which may be the -1 of a failed call.
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

  /// As much as can be read, from the start.
  std::string read_all() const;

 private:
  int descriptor_;
};

/// Writes from the start of a file and leaves its position alone. If it fails, errno says why.
bool write_all(int descriptor, std::span<const std::byte> bytes);

/// strerror, but it names the limit that write_all() has met.
const char* describe_file_error(int error);

}  // namespace gantry::base
