#include "backends/hsa/code_object.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "abi/bytes.h"
#include "base/diagnostics.h"

namespace gantry::hsa {
namespace {

using abi::as_text;
using abi::part_of;
using abi::read_table;
using backend::Image;
using base::Status;

constexpr uint8_t kHsaAbi = 64;
constexpr int kVersionAboveAbiVersion = 2;
constexpr uint32_t kMetadataNote = 32;
constexpr std::string_view kNoteOwner{"AMDGPU", sizeof "AMDGPU"};
constexpr size_t kDescriptorBytes = 64;

/// The contents of the metadata note among `notes`, if it is there.
std::optional<Image> find_metadata_note(Image notes) {
  const auto padded = [](uint64_t bytes) { return (bytes + 3) / 4 * 4; };
  for (uint64_t at = 0; const auto note = abi::read_record<Elf64_Nhdr>(notes, at);) {
    at += sizeof *note;
    const std::optional<Image> owner = part_of(notes, at, note->n_namesz);
    at += padded(note->n_namesz);
    if (note->n_type == kMetadataNote && owner && as_text(*owner) == kNoteOwner) {
      return part_of(notes, at, note->n_descsz);
    }
    at += padded(note->n_descsz);
  }
  return std::nullopt;
}

/// The tables of one ELF file. Each step relies on those before it.
class Elf {
 public:
  explicit Elf(Image image) : image_(image) {}

  Status read_header(int& version) {
    if (image_.size() < sizeof header_) return Status::error("its ELF header is cut short");
    std::memcpy(&header_, image_.data(), sizeof header_);
    if (!as_text(image_).starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64 ||
        header_.e_ident[EI_DATA] != ELFDATA2LSB || header_.e_ident[EI_OSABI] != kHsaAbi ||
        header_.e_machine != EM_AMDGPU || header_.e_type != ET_DYN) {
      return Status::error("it is not a linked code object for ROCr");
    }
    version = header_.e_ident[EI_ABIVERSION] + kVersionAboveAbiVersion;
    if (version == 5 || version == 6) return {};
    return Status::error(base::format(
        "its code object version is %d; build it with -mcode-object-version=5 or 6", version));
  }

  Status read_segments() {
    const auto segments = read_table<Elf64_Phdr>(image_, header_.e_phoff, header_.e_phnum);
    const auto is_sound = [&](const Elf64_Phdr& segment) {
      return part_of(image_, segment.p_offset, segment.p_filesz) &&
             (segment.p_type != PT_LOAD || segment.p_filesz <= segment.p_memsz);
    };
    if (!segments || header_.e_phentsize != sizeof(Elf64_Phdr) ||
        !std::ranges::all_of(*segments, is_sound)) {
      return Status::error("a segment lies outside the code object");
    }
    if (std::ranges::count(*segments, PT_LOAD, &Elf64_Phdr::p_type) > 0) return {};
    return Status::error("it has nothing to load");
  }

  Status read_sections() {
    auto sections = read_table<Elf64_Shdr>(image_, header_.e_shoff, header_.e_shnum);
    const auto is_sound = [&](const Elf64_Shdr& section) {
      return section.sh_link < header_.e_shnum &&
             (section.sh_type == SHT_NOBITS || part_of(image_, section.sh_offset, section.sh_size));
    };
    if (!sections || header_.e_shentsize != sizeof(Elf64_Shdr) ||
        !std::ranges::all_of(*sections, is_sound)) {
      return Status::error("a section lies outside the code object");
    }
    sections_ = std::move(*sections);
    const auto has_name = [&](const Elf64_Shdr& section) {
      return name_at(header_.e_shstrndx, section.sh_name).has_value();
    };
    if (std::ranges::all_of(sections_, has_name)) return {};
    return Status::error("the name of a section lies outside its table");
  }

  Status read_symbols(std::string& undefined) {
    for (const Elf64_Shdr& table : sections_) {
      if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
      const auto symbols =
          read_table<Elf64_Sym>(image_, table.sh_offset, table.sh_size / sizeof(Elf64_Sym));
      for (const Elf64_Sym& symbol : *symbols) {
        const std::optional<std::string_view> name = name_at(table.sh_link, symbol.st_name);
        if (!name || (symbol.st_shndx >= sections_.size() && symbol.st_shndx < SHN_LORESERVE)) {
          return Status::error("a symbol points outside the code object");
        }
        if (symbol.st_shndx == SHN_UNDEF && undefined.empty()) undefined = *name;
        if (is_descriptor(symbol)) descriptors_.push_back(*name);
      }
    }
    std::ranges::sort(descriptors_);
    return {};
  }

  Status read_kernels(Metadata& metadata) const {
    const std::optional<Image> note = metadata_note();
    if (!note) return Status::error("it has no metadata");
    if (Status status = read_metadata(*note, metadata); !status.ok()) return status;
    const auto is_defined = [&](const KernelMetadata& kernel) {
      return std::ranges::binary_search(descriptors_, std::string_view(kernel.symbol));
    };
    if (std::ranges::all_of(metadata.kernels, is_defined)) return {};
    return Status::error("a kernel in its metadata has no descriptor");
  }

 private:
  Image contents(const Elf64_Shdr& section) const {
    return image_.subspan(section.sh_offset, section.sh_size);
  }

  std::optional<std::string_view> name_at(size_t table, size_t offset) const {
    if (table >= sections_.size() || sections_[table].sh_type != SHT_STRTAB) return std::nullopt;
    const std::string_view names = as_text(contents(sections_[table]));
    const size_t end = names.find('\0', offset);
    if (end == std::string_view::npos) return std::nullopt;
    return names.substr(offset, end - offset);
  }

  /// Whether it could be a kernel's descriptor, which the loader reads from the file.
  bool is_descriptor(const Elf64_Sym& symbol) const {
    if (symbol.st_size != kDescriptorBytes || symbol.st_shndx >= sections_.size()) return false;
    const Elf64_Shdr& section = sections_[symbol.st_shndx];
    return section.sh_type == SHT_PROGBITS &&
           part_of(contents(section), symbol.st_value - section.sh_addr, kDescriptorBytes);
  }

  std::optional<Image> metadata_note() const {
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_NOTE) continue;
      if (const std::optional<Image> note = find_metadata_note(contents(section))) return note;
    }
    return std::nullopt;
  }

  Image image_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
  std::vector<std::string_view> descriptors_;
};

}  // namespace

Status read_code_object(Image image, CodeObject& object) {
  Elf elf(image);
  Status status = elf.read_header(object.version);
  if (status.ok()) status = elf.read_segments();
  if (status.ok()) status = elf.read_sections();
  if (status.ok()) status = elf.read_symbols(object.undefined_symbol);
  if (status.ok()) status = elf.read_kernels(object.metadata);
  return status;
}

}  // namespace gantry::hsa
