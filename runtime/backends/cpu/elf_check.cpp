#include "backends/cpu/elf_check.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "backends/elf_file.h"

namespace gantry::cpu {
namespace {

#if defined(__x86_64__)
constexpr uint16_t kMachine = EM_X86_64;
#else
constexpr uint16_t kMachine = EM_AARCH64;
#endif

/// Each check returns what is wrong, or null.
class Checker {
 public:
  explicit Checker(const backend::ElfFile& file)
      : file_(file), segments_(file.segments()), sections_(file.sections()) {}

  const char* check() {
    if (file_.header().e_type != ET_DYN) return "it is not a shared object";
    for (const auto part :
         {&Checker::check_segments, &Checker::check_sections, &Checker::check_dynamic}) {
      if (const char* problem = (this->*part)()) return problem;
    }
    return nullptr;
  }

 private:
  bool is_loaded(uint64_t address, uint64_t bytes, uint32_t access) const {
    return std::ranges::any_of(segments_, [&](const Elf64_Phdr& segment) {
      return segment.p_type == PT_LOAD && (segment.p_flags & access) == access &&
             bytes <= segment.p_memsz && address - segment.p_vaddr <= segment.p_memsz - bytes;
    });
  }

  /// Whether a segment puts the section's bytes at the section's address.
  bool is_where_it_says(const Elf64_Shdr& section) const {
    return std::ranges::any_of(segments_, [&](const Elf64_Phdr& segment) {
      const uint64_t inside = section.sh_offset - segment.p_offset;
      return segment.p_type == PT_LOAD && section.sh_size <= segment.p_filesz &&
             inside <= segment.p_filesz - section.sh_size &&
             segment.p_vaddr + inside == section.sh_addr &&
             ((section.sh_flags & SHF_EXECINSTR) == 0 || (segment.p_flags & PF_X) != 0) &&
             ((section.sh_flags & SHF_WRITE) == 0 || (segment.p_flags & PF_W) != 0);
    });
  }

  const Elf64_Shdr* section_at(uint64_t address, uint32_t type) const {
    const auto found = std::ranges::find_if(sections_, [&](const Elf64_Shdr& section) {
      return section.sh_type == type && section.sh_addr == address;
    });
    return found == sections_.end() ? nullptr : &*found;
  }

  const char* check_segments() {
    if (segments_.empty()) return "it has nothing to load";
    uint64_t end_of_last = 0;
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == PT_LOAD) {
        if (segment.p_vaddr < end_of_last ||
            __builtin_add_overflow(segment.p_vaddr, segment.p_memsz, &end_of_last)) {
          return "its segments overlap";
        }
      } else if (segment.p_filesz > 0 && !is_loaded(segment.p_vaddr, segment.p_filesz, PF_R)) {
        return "a segment lies outside the loaded ones";
      }
    }
    return nullptr;
  }

  const char* check_sections() {
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type == SHT_NOBITS || section.sh_size == 0) continue;
      if ((section.sh_flags & SHF_ALLOC) == 0) continue;
      if (!is_where_it_says(section)) return "its sections and segments disagree";
      if (section.sh_type == SHT_DYNSYM && !symbols_are_sound(section)) {
        return "its symbol table is inconsistent";
      }
      if (section.sh_type == SHT_RELA && !relocations_are_sound(section)) {
        return "a relocation points outside it";
      }
    }
    return nullptr;
  }

  bool symbols_are_sound(const Elf64_Shdr& section) const {
    std::vector<backend::ElfFile::Symbol> symbols;
    if (!file_.read_symbols(section, symbols).ok()) return false;
    return std::ranges::all_of(symbols, [&](const backend::ElfFile::Symbol& named) {
      const Elf64_Sym& symbol = named.entry;
      const bool has_address = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
                               ELF64_ST_TYPE(symbol.st_info) != STT_TLS;
      const uint32_t access = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC ? PF_X : PF_R;
      return !has_address || symbol.st_size == 0 ||
             is_loaded(symbol.st_value, symbol.st_size, access);
    });
  }

  bool relocations_are_sound(const Elf64_Shdr& section) const {
    const auto relocations = file_.entries<Elf64_Rela>(section);
    if (!relocations || section.sh_link >= sections_.size()) return false;
    const uint64_t symbols = sections_[section.sh_link].sh_size / sizeof(Elf64_Sym);
    return std::ranges::all_of(*relocations, [&](const Elf64_Rela& relocation) {
      return ELF64_R_SYM(relocation.r_info) < symbols &&
             is_loaded(relocation.r_offset, sizeof(void*), PF_W);
    });
  }

  /// Whether an entry of the dynamic section agrees with the sections, which have been checked.
  bool agrees_with_sections(const Elf64_Dyn& entry, const Elf64_Shdr& strings) const {
    const uint64_t value = entry.d_un.d_val;
    switch (entry.d_tag) {
      case DT_NEEDED:
      case DT_RUNPATH:
      case DT_RPATH:
        return value < strings.sh_size;
      case DT_STRTAB:
        return value == strings.sh_addr;
      case DT_SYMTAB:
        return section_at(value, SHT_DYNSYM) != nullptr;
      case DT_GNU_HASH:
        return section_at(value, SHT_GNU_HASH) != nullptr;
      case DT_RELA:
      case DT_JMPREL:
        return section_at(value, SHT_RELA) != nullptr;
      case DT_INIT_ARRAY:
        return section_at(value, SHT_INIT_ARRAY) != nullptr;
      case DT_INIT:
      case DT_FINI:
        return is_loaded(value, 1, PF_X);
      default:
        return true;
    }
  }

  const char* check_dynamic() {
    const auto segment = std::ranges::find(segments_, uint32_t{PT_DYNAMIC}, &Elf64_Phdr::p_type);
    const Elf64_Shdr* section =
        segment == segments_.end() ? nullptr : section_at(segment->p_vaddr, SHT_DYNAMIC);
    if (section == nullptr || section->sh_link >= sections_.size())
      return "it has no dynamic section";
    const auto entries = file_.entries<Elf64_Dyn>(*section);
    const char* const problem = "its dynamic section is inconsistent";
    if (!entries) return problem;
    const auto end = std::ranges::find(*entries, DT_NULL, &Elf64_Dyn::d_tag);
    const auto has = [&](int64_t tag) {
      return std::ranges::find(entries->begin(), end, tag, &Elf64_Dyn::d_tag) != end;
    };
    const bool is_sound = end != entries->end() && has(DT_STRTAB) && has(DT_SYMTAB) &&
                          std::all_of(entries->begin(), end, [&](const Elf64_Dyn& entry) {
                            return agrees_with_sections(entry, sections_[section->sh_link]);
                          });
    return is_sound ? nullptr : problem;
  }

  const backend::ElfFile& file_;
  std::span<const Elf64_Phdr> segments_;
  std::span<const Elf64_Shdr> sections_;
};

}  // namespace

bool is_native_elf(backend::Image image) {
  Elf64_Ehdr header{};
  if (!image.empty()) std::memcpy(&header, image.data(), std::min(image.size(), sizeof header));
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == kMachine;
}

base::Status check_shared_object(backend::Image image) {
  backend::ElfFile file;
  if (base::Status status = file.read(image); !status.ok()) return status;
  const char* problem = Checker(file).check();
  return problem == nullptr ? base::Status() : base::Status::error(problem);
}

}  // namespace gantry::cpu
