// Reads the tables of a device image in ELF, which may be damaged and may lie at any alignment.
#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "abi/bytes.h"
#include "base/status.h"

namespace gantry::backend {

/// Loaders and drivers trust an image, and some are not even told its size, so each backend checks
/// it first. This is the part that they share. It refers to the image, which must outlive it.
class ElfFile {
 public:
  struct Symbol {
    std::string_view name;
    Elf64_Sym entry;
  };

  /// Fails unless `image` is 64-bit little-endian ELF whose segments, sections and their names all
  /// lie within it. The rest may be called only after it has succeeded.
  base::Status read(abi::Bytes image);

  const Elf64_Ehdr& header() const { return header_; }
  std::span<const Elf64_Phdr> segments() const { return segments_; }
  std::span<const Elf64_Shdr> sections() const { return sections_; }

  /// Null if there is no such section.
  const Elf64_Shdr* find_section(std::string_view name) const;

  /// It is empty for a section that only reserves memory.
  abi::Bytes contents(const Elf64_Shdr& section) const;

  /// Nothing unless the section is a whole number of entries.
  template <class Entry>
  std::optional<std::vector<Entry>> entries(const Elf64_Shdr& section) const {
    if (section.sh_size % sizeof(Entry) != 0) return std::nullopt;
    return abi::read_table<Entry>(contents(section), 0, section.sh_size / sizeof(Entry));
  }

  /// Fails unless each symbol of `table` has a name, and lies in a section that exists.
  base::Status read_symbols(const Elf64_Shdr& table, std::vector<Symbol>& symbols) const;

 private:
  base::Status read_segments();
  base::Status read_sections();
  bool is_in_file(const Elf64_Shdr& section) const;

  /// Nothing unless `table` is a string table in which a whole string begins at `offset`.
  std::optional<std::string_view> string_at(uint32_t table, uint32_t offset) const;

  abi::Bytes image_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;
  uint32_t names_ = 0;  ///< The section that has the names of all.
};

}  // namespace gantry::backend
