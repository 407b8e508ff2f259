#include "compiler/driver/link_inputs.h"

#include <array>
#include <fstream>

namespace gantry::driver {
namespace {

enum class Kind { kOther, kObject, kArchive };

Kind kind_of(const Path& file) {
  // Reading from a pipe would take a source away from the compiler.
  if (std::error_code error; !is_regular_file(file, error)) return Kind::kOther;
  constexpr size_t kElfType = 16;
  constexpr char kRelocatable = 1;
  std::array<char, kElfType + 1> bytes{};
  std::ifstream(file).read(bytes.data(), bytes.size());
  const std::string_view start(bytes.data(), bytes.size());
  if (matches(start, "!<arch>* !<thin>*")) return Kind::kArchive;
  const bool is_object = start.starts_with("\177ELF") && start[kElfType] == kRelocatable;
  return is_object || start.starts_with("BC\xc0\xde") ? Kind::kObject : Kind::kOther;
}

/// The value of the option at `index` if it has one of these two names, and then moves past it.
std::optional<std::string> take_value(const Words& words, size_t& index, std::string_view letter,
                                      const std::string& name) {
  const std::string& word = words[index];
  if (word == letter || word == name) return index + 1 < words.size() ? words[++index] : "";
  if (word.starts_with(name + "=")) return word.substr(name.size() + 1);
  if (word.starts_with(letter)) return word.substr(letter.size());
  return std::nullopt;
}

Path find_library(const std::string& name, const Words& folders, bool is_static) {
  Words files{"lib" + name + ".a"};
  if (!is_static) files.insert(files.begin(), "lib" + name + ".so");
  if (name.starts_with(':')) files = {name.substr(1)};
  for (const Path folder : folders) {
    for (const std::string& file : files)
      if (is_present(folder / file)) return folder / file;
  }
  return {};
}

}  // namespace

std::vector<LinkInput> find_link_inputs(const Words& linker_words) {
  // A folder counts wherever on the line it is named.
  Words folders;
  for (size_t i = 0; i < linker_words.size(); ++i)
    if (auto folder = take_value(linker_words, i, "-L", "--library-path"))
      folders.push_back(*folder);

  std::vector<LinkInput> inputs;
  bool is_static = false;
  for (size_t i = 0; i < linker_words.size(); ++i) {
    const size_t first = i;
    const std::string& word = linker_words[i];
    Path file;
    if (matches(word, "-static -Bstatic -dn -non_shared")) {
      is_static = true;
    } else if (matches(word, "-Bdynamic -dy -call_shared")) {
      is_static = false;
    } else if (const auto name = take_value(linker_words, i, "-l", "--library")) {
      file = find_library(*name, folders, is_static);
    } else if (matches(word, "-o --exclude-libs")) {
      ++i;
    } else if (!word.starts_with('-')) {
      file = word;
    }
    if (const Kind kind = kind_of(file); kind != Kind::kOther)
      inputs.push_back({file, first, i - first + 1, kind == Kind::kArchive});
  }
  return inputs;
}

}  // namespace gantry::driver
