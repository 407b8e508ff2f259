// A running program that is held still, or a core file: its threads, memory, symbols and lines.
#pragma once

#include <elfutils/libdwfl.h>
#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace gantry::debug {

/// The constructors throw std::runtime_error with a message for the user.
class StoppedProgram {
 public:
  explicit StoppedProgram(pid_t process);
  explicit StoppedProgram(const std::string& core_file);
  StoppedProgram(const StoppedProgram&) = delete;
  StoppedProgram& operator=(const StoppedProgram&) = delete;
  ~StoppedProgram();

  /// Lets a running program go on. Only find_lines() works afterwards.
  void resume();

  /// For each thread, an address in each of its calls, from the innermost.
  std::map<pid_t, std::vector<uintptr_t>> stacks() const;

  bool read(uintptr_t address, std::span<std::byte> copy) const;
  std::optional<uintptr_t> find_symbol(const std::string& name) const;

  /// Whether the code is Gantry's, or that of the C or C++ library.
  bool is_in_runtime(uintptr_t address) const;

  /// "file:line" for each address; without debug information, the function and its file.
  std::map<uintptr_t, std::string> find_lines(const std::set<uintptr_t>& addresses) const;

 private:
  void stop_threads(pid_t process);

  Dwfl* session_ = nullptr;
  int file_ = -1;  ///< The process's memory, or the core.
  Elf* core_ = nullptr;
  std::map<pid_t, int> held_;  ///< Each thread, with the signal that it was about to get.
};

}  // namespace gantry::debug
