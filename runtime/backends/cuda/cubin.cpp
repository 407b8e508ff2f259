#include "backends/cuda/cubin.h"

#include <algorithm>
#include <cstring>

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

}  // namespace

uint32_t Cubin::Attribute::word(size_t index) const {
  uint32_t word = 0;
  const auto rest = value.subspan(std::min(index * sizeof word, value.size()));
  std::memcpy(&word, rest.data(), std::min(sizeof word, rest.size()));
  return word;
}

base::Status Cubin::read(backend::Image image) {
  base::Status status = read_linked_or_not(image);
  if (!status.ok() || file_.header().e_type == ET_EXEC) return status;
  return base::Status::error("it has not been linked");
}

base::Status Cubin::read_linked_or_not(backend::Image image) {
  if (base::Status status = file_.read(image); !status.ok()) return status;
  const auto table = std::ranges::find(file_.sections(), SHT_SYMTAB, &Elf64_Shdr::sh_type);
  if (table == file_.sections().end()) return base::Status::error("it has no table of symbols");
  return file_.read_symbols(*table, symbols_);
}

Target Cubin::target() const {
  const uint32_t flags = file_.header().e_flags;
  if (file_.header().e_ident[EI_ABIVERSION] < kNewAbi) {
    return {.number = static_cast<uint8_t>(flags), .is_specific = (flags & kOldSpecificFlag) != 0};
  }
  const auto says_specific = [](const Attribute& attribute) {
    return attribute.key == kSpecificKey && attribute.word(0) != 0;
  };
  return {.number = static_cast<uint8_t>(flags >> 8),
          .is_specific = (flags & kNewSpecificFlag) != 0 ||
                         std::ranges::any_of(attributes(".nv.compat"), says_specific)};
}

std::vector<Cubin::Attribute> Cubin::attributes(std::string_view section) const {
  const Elf64_Shdr* found = find_section(section);
  if (found == nullptr) return {};
  std::vector<Attribute> all;
  for (auto rest = file_.contents(*found); rest.size() >= kAttributeBytes;) {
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
