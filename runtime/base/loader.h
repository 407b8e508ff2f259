// What the dynamic loader knows about the program and its libraries.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace gantry::base {

struct LoadedObject {
  uintptr_t begin = 0;
  uintptr_t end = 0;
  uintptr_t bias = 0;  ///< Added to the addresses in its file.
  std::string path;    ///< Empty for the main program.

  bool is_library() const { return !path.empty(); }
  bool contains(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - begin < end - begin;
  }

  /// For messages.
  std::string name() const;

  /// For a symbolizer: the file, and the address in it of the call that returns to `code`.
  std::string file() const;
  uintptr_t address_of_call(const void* code) const;
};

/// The object that holds `address`; one that contains nothing if there is none.
LoadedObject loaded_object_at(const void* address);

/// "file:line" of the call that returns to `code`; nothing without debug information. It runs
/// addr2line, so it is for error messages only.
std::string line_of_call(const void* code);

/// Keeps a library from being unloaded, if it is still loaded.
class LibraryPin {
 public:
  explicit LibraryPin(const LoadedObject& object);
  LibraryPin(const LibraryPin&) = delete;
  LibraryPin& operator=(const LibraryPin&) = delete;
  ~LibraryPin();

 private:
  void* handle_;
};

/// Lets an exit handler that was registered before this was made tell `exit` from `dlclose`, which
/// runs such handlers too.
class ExitWatch {
 public:
  ExitWatch();
  ExitWatch(const ExitWatch&) = delete;
  ExitWatch& operator=(const ExitWatch&) = delete;
  ~ExitWatch();

  bool process_is_exiting() const { return has_fired_; }

 private:
  std::atomic<bool> has_fired_ = false;
};

}  // namespace gantry::base
