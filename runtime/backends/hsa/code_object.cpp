#include "backends/hsa/code_object.h"

#include <elf.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "abi/bytes.h"
#include "backends/elf_file.h"
#include "base/diagnostics.h"

namespace gantry::hsa {
namespace {

using abi::as_text;
using abi::part_of;
using backend::ElfFile;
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

Status read_version(const Elf64_Ehdr& header, int& version) {
  if (header.e_ident[EI_OSABI] != kHsaAbi || header.e_machine != EM_AMDGPU ||
      header.e_type != ET_DYN) {
    return Status::error("it is not a linked code object for ROCr");
  }
  version = header.e_ident[EI_ABIVERSION] + kVersionAboveAbiVersion;
  if (version == 5 || version == 6) return {};
  return Status::error(base::format(
      "its code object version is %d; build it with -mcode-object-version=5 or 6", version));
}

Status check_layout(const ElfFile& file) {
  if (std::ranges::count(file.segments(), PT_LOAD, &Elf64_Phdr::p_type) == 0) {
    return Status::error("it has nothing to load");
  }
  const auto has_sound_link = [&](const Elf64_Shdr& section) {
    return section.sh_link < file.header().e_shnum;
  };
  if (std::ranges::all_of(file.sections(), has_sound_link)) return {};
  return Status::error("a section refers to one that is not there");
}

/// Whether it could be a kernel's descriptor, which the loader reads from the file.
bool is_descriptor(const ElfFile& file, const Elf64_Sym& symbol) {
  if (symbol.st_size != kDescriptorBytes || symbol.st_shndx >= file.sections().size()) return false;
  const Elf64_Shdr& section = file.sections()[symbol.st_shndx];
  return section.sh_type == SHT_PROGBITS &&
         part_of(file.contents(section), symbol.st_value - section.sh_addr, kDescriptorBytes);
}

/// `descriptors` comes out sorted.
Status read_symbols(const ElfFile& file, std::vector<std::string_view>& descriptors,
                    std::string& undefined) {
  std::vector<ElfFile::Symbol> symbols;
  for (const Elf64_Shdr& table : file.sections()) {
    if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
    if (Status status = file.read_symbols(table, symbols); !status.ok()) return status;
  }
  for (const auto& [name, entry] : symbols) {
    if (entry.st_shndx == SHN_UNDEF && undefined.empty()) undefined = name;
    if (is_descriptor(file, entry)) descriptors.push_back(name);
  }
  std::ranges::sort(descriptors);
  return {};
}

Status read_kernels(const ElfFile& file, std::span<const std::string_view> descriptors,
                    Metadata& metadata) {
  std::optional<Image> note;
  for (const Elf64_Shdr& section : file.sections()) {
    if (!note && section.sh_type == SHT_NOTE) note = find_metadata_note(file.contents(section));
  }
  if (!note) return Status::error("it has no metadata");
  if (Status status = read_metadata(*note, metadata); !status.ok()) return status;
  const auto is_defined = [&](const KernelMetadata& kernel) {
    return std::ranges::binary_search(descriptors, std::string_view(kernel.symbol));
  };
  if (std::ranges::all_of(metadata.kernels, is_defined)) return {};
  return Status::error("a kernel in its metadata has no descriptor");
}

}  // namespace

Status read_code_object(Image image, CodeObject& object) {
  ElfFile file;
  std::vector<std::string_view> descriptors;
  Status status = file.read(image);
  if (status.ok()) status = read_version(file.header(), object.version);
  if (status.ok()) status = check_layout(file);
  if (status.ok()) status = read_symbols(file, descriptors, object.undefined_symbol);
  if (status.ok()) status = read_kernels(file, descriptors, object.metadata);
  return status;
}

}  // namespace gantry::hsa
