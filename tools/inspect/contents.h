// What `gantry inspect` finds in a file. Views refer to the file's bytes.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::inspect {

/// Thrown for bytes that cannot be read. The text is a clause, such as "its header is cut short".
struct Unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Origin : uint8_t {
  kUser,
  kGenerated,  ///< By Clang's OpenMP code generation, or by the optimiser.
  kDeviceRuntime,
  kHostRuntime,
  kLibrary,  ///< The C, C++ or math library, or the start-up files.
};

/// A local variable that the compiler has taken off the stack, so that other threads can reach it.
struct Globalised {
  enum class Place : uint8_t { kSharedMemory, kAllocated };

  Place place;
  std::string name;  ///< Empty if unknown.
  std::optional<uint64_t> bytes;
  std::string first_use;  ///< "file:line", or empty if unknown.
  std::string storage;    ///< The symbol of its shared memory, if it is there.
};

struct Warning {
  std::string where;  ///< "file:line", if that is not the kernel's.
  std::string text;
  std::string advice;
};

/// What one team or thread of a kernel needs. Only machine code has registers and a stack.
struct Resources {
  std::optional<uint64_t> most_threads;
  std::optional<uint64_t> shared_bytes;
  std::optional<uint64_t> registers;
  std::optional<uint64_t> scalar_registers;
  std::optional<uint64_t> stack_bytes;  ///< The part that the compiler can bound.
  bool has_dynamic_stack = false;
};

struct Symbol {
  enum class Kind : uint8_t { kVariable, kFunction, kKernel };

  std::string name;
  Kind kind = Kind::kVariable;
  bool is_defined = false;
  bool is_local = false;
  bool is_in_shared_memory = false;
  bool is_text = false;  ///< It is a constant, and `value` is its text.
  std::optional<uint64_t> bytes;
  std::string value;         ///< A variable's first bytes, where they are known.
  std::vector<size_t> uses;  ///< The symbols that it calls or refers to, by their index.

  // Of a function.
  std::string file;  ///< From debug information.
  std::vector<Globalised> globalised;
  Resources resources;

  // From explain_symbols().
  Origin origin = Origin::kUser;
  std::string meaning;
};

enum class Format : uint8_t { kUnknown, kElf, kBitcode, kIrText, kPtx };

/// A section, or a variable in IR, that holds device images.
struct Embedded {
  enum class Packing : uint8_t { kOffloadBinaries, kBundles, kBare };

  Packing packing;
  std::string_view bytes;
  std::string label;  ///< Of a bare image: a bundle's name for it, if any.
};

/// One ELF file, IR module or PTX text, for the host or for a device.
struct Code {
  Format format = Format::kUnknown;
  bool is_linked = false;
  std::string triple;
  std::string architecture;
  std::string compiler;  ///< Such as "clang version 22.1.8".
  std::string source;    ///< The file that was compiled, if there is just one.
  std::vector<Symbol> symbols;
  std::vector<std::string> locations;  ///< Texts of the form ";file;function;line;column;;".
  std::vector<Embedded> embedded;
};

enum class Mode : uint8_t { kUnknown, kHostThreads, kSpmd, kGeneric, kConverted, kBare };

struct Kernel {
  std::string name;
  std::string function;  ///< That has the target region, demangled.
  std::string file;      ///< Empty if unknown.
  std::optional<uint64_t> line;
  Mode mode = Mode::kUnknown;
  std::string form;  ///< Such as "lean". Empty if the speed passes have not seen it.
  std::optional<uint64_t> least_threads;
  std::optional<uint64_t> most_teams;
  Resources resources;
  std::vector<Globalised> globalised;
  std::vector<Warning> warnings;
};

enum class DeviceRuntime : uint8_t { kNone, kHost, kGantry, kLlvm, kOldLlvm };

/// Whether this machine can run an image.
struct Verdict {
  bool can_run = false;
  std::string reason;  ///< On what it runs, or why not.
};

struct Image {
  std::string member;  ///< Of the archive, if any.
  std::string_view bytes;
  Code code;
  std::string problem;  ///< If it is not empty, it says why `code` has no symbols.
  DeviceRuntime runtime = DeviceRuntime::kNone;
  std::vector<Kernel> kernels;
  Verdict verdict;
  std::string extracted_to;
};

struct Contents {
  std::string kind;  ///< Such as "executable".
  std::vector<Image> images;
  std::vector<Symbol> host_symbols;   ///< Only those that are there because of OpenMP.
  std::vector<std::string> problems;  ///< With parts that are no image.
  std::deque<std::string> copies;     ///< Bytes that are not in the file as they are.
};

}  // namespace gantry::inspect
