#include "backends/elf_file.h"

#include <algorithm>
#include <utility>

namespace gantry::backend {

using base::Status;

Status ElfFile::read(abi::Bytes image) {
  image_ = image;
  const auto header = abi::read_record<Elf64_Ehdr>(image, 0);
  if (!header) return Status::error("its ELF header is cut short");
  header_ = *header;
  if (!abi::as_text(image).starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64 ||
      header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    return Status::error("it is not 64-bit little-endian ELF");
  }
  Status status = read_segments();
  if (status.ok()) status = read_sections();
  return status;
}

Status ElfFile::read_segments() {
  auto segments = abi::read_table<Elf64_Phdr>(image_, header_.e_phoff, header_.e_phnum);
  const auto is_sound = [&](const Elf64_Phdr& segment) {
    return header_.e_phentsize == sizeof segment &&
           abi::part_of(image_, segment.p_offset, segment.p_filesz) &&
           (segment.p_type != PT_LOAD || segment.p_filesz <= segment.p_memsz);
  };
  if (!segments || !std::ranges::all_of(*segments, is_sound)) {
    return Status::error("a segment lies outside the image");
  }
  segments_ = std::move(*segments);
  return {};
}

// With too many sections for the header's fields, the first section has the true values. The table
// usually comes last in the file, so it also shows whether the end is intact.
Status ElfFile::read_sections() {
  const auto first = abi::read_record<Elf64_Shdr>(image_, header_.e_shoff);
  const uint64_t count = header_.e_shnum == 0 && first ? first->sh_size : header_.e_shnum;
  auto sections = abi::read_table<Elf64_Shdr>(image_, header_.e_shoff, count);
  if (count == 0 || !sections || header_.e_shentsize != sizeof(Elf64_Shdr)) {
    return Status::error("its table of sections is missing or cut short");
  }
  sections_ = std::move(*sections);
  names_ = header_.e_shstrndx == SHN_XINDEX ? sections_[0].sh_link : header_.e_shstrndx;
  for (const Elf64_Shdr& section : sections_) {
    if (is_in_file(section) && !abi::part_of(image_, section.sh_offset, section.sh_size)) {
      return Status::error("a section lies outside the image");
    }
  }
  for (const Elf64_Shdr& section : sections_) {
    if (!string_at(names_, section.sh_name)) return Status::error("a section has no name");
  }
  return {};
}

// NVIDIA's own section types include some that only reserve memory.
bool ElfFile::is_in_file(const Elf64_Shdr& section) const {
  const bool is_reserved_memory = header_.e_machine == EM_CUDA && section.sh_type >= SHT_LOPROC &&
                                  (section.sh_flags & SHF_WRITE) != 0;
  return section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS && !is_reserved_memory;
}

abi::Bytes ElfFile::contents(const Elf64_Shdr& section) const {
  return is_in_file(section) ? image_.subspan(section.sh_offset, section.sh_size) : abi::Bytes();
}

std::optional<std::string_view> ElfFile::string_at(uint32_t table, uint32_t offset) const {
  if (table >= sections_.size() || sections_[table].sh_type != SHT_STRTAB) return std::nullopt;
  const std::string_view strings = abi::as_text(contents(sections_[table]));
  const size_t end = strings.find('\0', offset);
  if (end == std::string_view::npos) return std::nullopt;
  return strings.substr(offset, end - offset);
}

const Elf64_Shdr* ElfFile::find_section(std::string_view name) const {
  for (const Elf64_Shdr& section : sections_) {
    if (string_at(names_, section.sh_name) == name) return &section;
  }
  return nullptr;
}

Status ElfFile::read_symbols(const Elf64_Shdr& table, std::vector<Symbol>& symbols) const {
  const auto all = entries<Elf64_Sym>(table);
  if (!all) return Status::error("a table of symbols is cut short");
  for (const Elf64_Sym& entry : *all) {
    const std::optional<std::string_view> name = string_at(table.sh_link, entry.st_name);
    if (!name) return Status::error("a symbol has no name");
    if (entry.st_shndx >= sections_.size() && entry.st_shndx < SHN_LORESERVE) {
      return Status::error("a symbol points outside the image");
    }
    symbols.push_back({.name = *name, .entry = entry});
  }
  return {};
}

}  // namespace gantry::backend
