// Finding the source lines of code, with a program that reads debug information.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gantry::base {

struct SourceFrame {
  std::string function;  ///< Demangled; empty if it is unknown.
  std::string file;
  uint32_t line = 0;  ///< 0 if it is unknown.

  /// "file:line", or nothing if that is unknown.
  std::string place() const { return line != 0 ? file + ":" + std::to_string(line) : ""; }
};

/// The function that holds an instruction, and then those that it was inlined into.
using InlinedFrames = std::vector<SourceFrame>;

/// A command that takes the options of GNU's addr2line, and answers like it.
using Symbolizer = std::vector<std::string>;

/// `program` is LLVM's llvm-symbolizer.
inline Symbolizer llvm_symbolizer(const char* program) {
  return {program, "--output-style=GNU", "--no-debuginfod"};
}

/// One element for each of the addresses in the file `object`, which is empty if the symbolizer
/// fails. It starts a process, so it is for reports only.
std::vector<InlinedFrames> symbolize(Symbolizer symbolizer, const std::string& object,
                                     std::span<const uintptr_t> addresses);

}  // namespace gantry::base
