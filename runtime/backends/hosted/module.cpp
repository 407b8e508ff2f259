#include "backends/hosted/module.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <string>

#include "base/diagnostics.h"
#include "base/file.h"

namespace gantry::hosted {
namespace {

ino_t inode_of(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 ? status.st_ino : 0;
}

/// The file stays open so that debuggers can read the symbols.
class Module final : public backend::Module {
 public:
  Module(void* handle, int file) : handle_(handle), file_(file), inode_(inode_of(file)) {}
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  ~Module() override {
    dlclose(handle_);
    if (inode_of(file_) == inode_) close(file_);  // The program may have closed and reused it.
  }

  backend::Kernel find_kernel(const char* name) override { return find(name); }

  backend::DeviceAddress find_variable(const char* name) override {
    return reinterpret_cast<backend::DeviceAddress>(find(name));
  }

 private:
  /// Clang 14 hides some symbols, but exports for each an entry that begins with its address.
  void* find(const char* name) const {
    if (void* address = dlsym(handle_, name)) return address;
    const void* entry = dlsym(handle_, (".omp_offloading.entry." + std::string(name)).c_str());
    return entry != nullptr ? *static_cast<void* const*>(entry) : nullptr;
  }

  void* handle_;
  int file_;
  ino_t inode_;
};

/// The loader takes two files with one name for the same, and descriptors are reused, so each name
/// spells a serial number in steps that lead nowhere: "./" for a one and "/" for a zero. It has the
/// thread's number and not "self", which to a debugger would be the debugger, and which shows no
/// descriptors once the main thread has ended.
std::string unique_path(int file) {
  static constinit std::atomic<uint64_t> serial = 0;
  std::array<char, 64> own{};  // "PROCESS/task/THREAD", as this /proc numbers them.
  if (readlink("/proc/thread-self", own.data(), own.size() - 1) < 0) return "";
  std::string steps;
  for (uint64_t bits = serial.fetch_add(1); bits != 0; bits /= 2)
    steps += bits % 2 != 0 ? "./" : "/";
  return base::format("/proc/%s/fd/%s%d", own.data(), steps.c_str(), file);
}

base::Status open_image(int file, backend::Image image, void*& handle) {
  if (file < 0 || !base::write_all(file, image))
    return base::Status::error(base::describe_file_error(errno));
  const std::string path = unique_path(file);
  if (path.empty()) return base::Status::error("it is loaded through /proc, which is not mounted");
  // The loader hides its errno, so a shortage must be found out first.
  const int probe = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (probe < 0) return base::Status::error(base::describe_file_error(errno));
  close(probe);
  handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle != nullptr) return {};
  return base::Status::error(
      base::format("it is damaged, or the loader refuses it: %s", dlerror()));
}

}  // namespace

base::Status load_module(backend::Image image, std::unique_ptr<backend::Module>& module) {
  const int file = memfd_create("gantry-device-image", MFD_CLOEXEC);
  void* handle = nullptr;
  if (base::Status status = open_image(file, image, handle); !status.ok()) {
    if (file >= 0) close(file);
    return status;
  }
  module = std::make_unique<Module>(handle, file);
  return {};
}

}  // namespace gantry::hosted
