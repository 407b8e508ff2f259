// What machine code says of its kernels, through the backends' own readers.
#include <unordered_map>

#include "backends/cuda/cubin.h"
#include "backends/hsa/metadata.h"
#include "readers.h"

namespace gantry::inspect {
namespace {

// Attributes in .nv.info, each with a function's symbol and a number.
constexpr uint8_t kStackKey = 0x12;
constexpr uint8_t kRegistersKey = 0x2f;
constexpr uint32_t kUnknownSize = UINT32_MAX;

/// In .nv.info.KERNEL, with the three dimensions.
constexpr uint8_t kMostThreadsKey = 0x05;

std::unordered_map<std::string_view, Symbol*> by_name(Code& code) {
  std::unordered_map<std::string_view, Symbol*> symbols;
  for (Symbol& symbol : code.symbols) symbols[symbol.name] = &symbol;
  return symbols;
}

void read_kernel_sections(const cuda::Cubin& cubin, Symbol& kernel) {
  const Elf64_Shdr* shared = cubin.find_section(".nv.shared." + kernel.name);
  kernel.resources.shared_bytes = shared == nullptr ? 0 : shared->sh_size;
  for (const cuda::Cubin::Attribute& attribute : cubin.attributes(".nv.info." + kernel.name)) {
    if (attribute.key != kMostThreadsKey) continue;
    kernel.resources.most_threads =
        uint64_t{attribute.word(0)} * attribute.word(1) * attribute.word(2);
  }
}

}  // namespace

void read_cubin_resources(std::string_view bytes, Code& code) {
  cuda::Cubin cubin;
  const base::Status status = cubin.read_linked_or_not(as_bytes(bytes));
  if (!status.ok()) throw Unreadable(status.reason());
  if (cubin.target().is_specific) code.architecture += 'a';
  const auto symbols = by_name(code);
  for (const cuda::Cubin::Attribute& attribute : cubin.attributes(".nv.info")) {
    if (attribute.word(0) >= cubin.symbols().size()) continue;
    const auto function = symbols.find(cubin.symbols()[attribute.word(0)].name);
    if (function == symbols.end()) continue;
    Resources& resources = function->second->resources;
    if (attribute.key == kRegistersKey) resources.registers = attribute.word(1);
    if (attribute.key != kStackKey) continue;
    resources.has_dynamic_stack = attribute.word(1) == kUnknownSize;
    resources.stack_bytes = resources.has_dynamic_stack ? 0 : attribute.word(1);
  }
  for (Symbol& symbol : code.symbols) {
    if (symbol.kind == Symbol::Kind::kKernel) read_kernel_sections(cubin, symbol);
  }
}

void read_amd_resources(std::string_view metadata, Code& code) {
  if (metadata.empty()) return;
  hsa::Metadata read;
  const base::Status status = hsa::read_metadata(as_bytes(metadata), read);
  if (!status.ok()) throw Unreadable(status.reason());
  const auto symbols = by_name(code);
  for (const hsa::KernelMetadata& kernel : read.kernels) {
    const auto symbol = symbols.find(kernel.name);
    if (symbol == symbols.end()) continue;
    symbol->second->kind = Symbol::Kind::kKernel;
    symbol->second->resources = {.most_threads = kernel.most_threads,
                                 .shared_bytes = kernel.shared_bytes,
                                 .registers = kernel.vector_registers,
                                 .scalar_registers = kernel.scalar_registers,
                                 .stack_bytes = kernel.private_bytes,
                                 .has_dynamic_stack = kernel.has_dynamic_stack};
  }
}

}  // namespace gantry::inspect
