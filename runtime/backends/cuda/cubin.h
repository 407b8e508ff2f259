// Reads NVIDIA's machine code, which comes in an ELF file.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "backends/cuda/architecture.h"
#include "backends/device.h"
#include "backends/elf_file.h"
#include "base/status.h"

namespace gantry::cuda {

/// It refers to the image, which must outlive it.
class Cubin {
 public:
  using Symbol = backend::ElfFile::Symbol;

  /// One record of a section such as .nv.info. NVIDIA does not document these: the keys in use are
  /// those that ptxas is seen to write.
  struct Attribute {
    uint8_t key;
    std::span<const std::byte> value;

    /// The value's 32-bit word with this number; what lies past its end is zero.
    uint32_t word(size_t index) const;
  };

  /// Fails unless every table, name and section lies within `image`. The driver is told no size,
  /// so it would read past the end of a damaged image.
  base::Status read(backend::Image image);

  /// The same, but it also takes an object that has yet to be linked.
  base::Status read_linked_or_not(backend::Image image);

  Target target() const;
  std::span<const Symbol> symbols() const { return symbols_; }

  /// Null if there is no such section.
  const Elf64_Shdr* find_section(std::string_view name) const { return file_.find_section(name); }
  std::vector<Attribute> attributes(std::string_view section) const;

 private:
  backend::ElfFile file_;
  std::vector<Symbol> symbols_;
};

}  // namespace gantry::cuda
