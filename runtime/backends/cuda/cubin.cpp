#include "backends/cuda/cubin.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "abi/bytes.h"

namespace gantry::cuda {
namespace {

/// From this ABI version, which came with CUDA 12.8, the flags have another layout.
constexpr uint8_t kNewAbi = 8;

// Code for one GPU only is marked in the flags up to CUDA 12, and then in .nv.compat.
constexpr uint32_t kOldSpecificFlag = 0x800;
constexpr uint32_t kNewSpecificFlag = 0x8;
constexpr uint8_t kSpecificKey = 9;

/// An attribute is a format, a key and two bytes: its value or, in this format, the value's size.
constexpr std::byte kSizedFormat{4};
constexpr size_t kAttributeBytes = 4;

/// NVIDIA's own section types include some that only reserve memory.
bool is_in_file(const Elf64_Shdr& section) {
  const bool is_reserved_memory =
      section.sh_type >= SHT_LOPROC && (section.sh_flags & SHF_WRITE) != 0;
  return section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS && !is_reserved_memory;
}

}  // namespace

uint32_t Cubin::Attribute::word(size_t index) const {
  uint32_t word = 0;
  const auto rest = value.subspan(std::min(index * sizeof word, value.size()));
  std::memcpy(&word, rest.data(), std::min(sizeof word, rest.size()));
  return word;
}

base::Status Cubin::read(backend::Image image) {
  base::Status status = read_linked_or_not(image);
  if (!status.ok() || header_.e_type == ET_EXEC) return status;
  return base::Status::error("it has not been linked");
}

base::Status Cubin::read_linked_or_not(backend::Image image) {
  image_ = image;
  const auto header = abi::read_record<Elf64_Ehdr>(image, 0);
  if (!header) return base::Status::error("its header is cut short");
  header_ = *header;
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    return base::Status::error("it is not 64-bit little-endian code");
  }
  const auto segments = abi::read_table<Elf64_Phdr>(image, header_.e_phoff, header_.e_phnum);
  if (!segments) return base::Status::error("its table of segments lies past its end");
  for (const Elf64_Phdr& segment : *segments) {
    if (!abi::part_of(image, segment.p_offset, segment.p_filesz)) {
      return base::Status::error("a segment lies past its end");
    }
  }
  if (base::Status status = read_sections(); !status.ok()) return status;
  const auto table = std::ranges::find(sections_, SHT_SYMTAB, &Elf64_Shdr::sh_type);
  if (table == sections_.end()) return base::Status::error("it has no table of symbols");
  return read_symbols(*table);
}

// With too many sections for the header's fields, the first section has the true values.
base::Status Cubin::read_sections() {
  const auto first = abi::read_record<Elf64_Shdr>(image_, header_.e_shoff);
  const uint64_t count = header_.e_shnum == 0 && first ? first->sh_size : header_.e_shnum;
  auto sections = abi::read_table<Elf64_Shdr>(image_, header_.e_shoff, count);
  if (count == 0 || !sections || header_.e_shentsize != sizeof(Elf64_Shdr)) {
    return base::Status::error("its table of sections is missing or lies past its end");
  }
  sections_ = std::move(*sections);
  names_ = header_.e_shstrndx == SHN_XINDEX ? sections_[0].sh_link : header_.e_shstrndx;
  for (const Elf64_Shdr& section : sections_) {
    if (is_in_file(section) && !abi::part_of(image_, section.sh_offset, section.sh_size)) {
      return base::Status::error("a section lies past its end");
    }
  }
  for (const Elf64_Shdr& section : sections_) {
    if (string_at(names_, section.sh_name) == nullptr) {
      return base::Status::error("a section has no name");
    }
  }
  return {};
}

base::Status Cubin::read_symbols(const Elf64_Shdr& table) {
  // read_sections() has found the table to lie within the image.
  const auto entries =
      abi::read_table<Elf64_Sym>(image_, table.sh_offset, table.sh_size / sizeof(Elf64_Sym));
  for (const Elf64_Sym& entry : *entries) {
    const char* name = string_at(table.sh_link, entry.st_name);
    if (name == nullptr) return base::Status::error("a symbol has no name");
    symbols_.push_back({.name = name, .entry = entry});
  }
  return {};
}

const char* Cubin::string_at(uint32_t table, uint32_t offset) const {
  if (table >= sections_.size()) return nullptr;
  const Elf64_Shdr& section = sections_[table];
  if (section.sh_type != SHT_STRTAB || offset >= section.sh_size) return nullptr;
  const char* text = reinterpret_cast<const char*>(image_.data()) + section.sh_offset + offset;
  return std::memchr(text, 0, section.sh_size - offset) != nullptr ? text : nullptr;
}

Target Cubin::target() const {
  const uint32_t flags = header_.e_flags;
  if (header_.e_ident[EI_ABIVERSION] < kNewAbi) {
    return {.number = static_cast<uint8_t>(flags), .is_specific = (flags & kOldSpecificFlag) != 0};
  }
  const auto says_specific = [](const Attribute& attribute) {
    return attribute.key == kSpecificKey && attribute.word(0) != 0;
  };
  return {.number = static_cast<uint8_t>(flags >> 8),
          .is_specific = (flags & kNewSpecificFlag) != 0 ||
                         std::ranges::any_of(attributes(".nv.compat"), says_specific)};
}

const Elf64_Shdr* Cubin::find_section(std::string_view name) const {
  for (const Elf64_Shdr& section : sections_) {
    if (string_at(names_, section.sh_name) == name) return &section;
  }
  return nullptr;
}

std::vector<Cubin::Attribute> Cubin::attributes(std::string_view section) const {
  const Elf64_Shdr* found = find_section(section);
  if (found == nullptr || !is_in_file(*found)) return {};
  std::vector<Attribute> all;
  for (auto rest = image_.subspan(found->sh_offset, found->sh_size);
       rest.size() >= kAttributeBytes;) {
    const bool is_sized = rest[0] == kSizedFormat;
    const size_t end = kAttributeBytes + (is_sized ? *abi::read_record<uint16_t>(rest, 2) : 0);
    if (end > rest.size()) break;
    all.push_back({.key = static_cast<uint8_t>(rest[1]),
                   .value = rest.first(end).subspan(is_sized ? kAttributeBytes : 2)});
    rest = rest.subspan(end);
  }
  return all;
}

}  // namespace gantry::cuda
