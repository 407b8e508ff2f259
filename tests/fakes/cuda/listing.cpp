#include "fakes/cuda/listing.h"

#include <elf.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "backends/cuda/cubin.h"
#include "common/calls.h"

namespace gantry::cuda {
namespace {

// What ptxas is seen to write.
constexpr uint8_t kKernelMark = 0x10;
constexpr uint8_t kMostThreadsKey = 0x05;
constexpr uint8_t kParameterKey = 0x17;
constexpr uint8_t kWideParameterKey = 0x45;  ///< In a kernel with more than 4 KiB of them.
constexpr uint8_t kRegistersKey = 0x2f;
constexpr uint32_t kReservedSharedBytes = 1024;  ///< From sm_90 on, counted with a kernel's own.

Signature read_signature(const Cubin& cubin, const std::string& name, size_t symbol) {
  Signature signature;
  for (const Cubin::Attribute& one : cubin.attributes(".nv.info." + name)) {
    if (one.key == kMostThreadsKey)
      signature.most_threads = one.word(0) * one.word(1) * one.word(2);
    if (one.key != kParameterKey && one.key != kWideParameterKey) continue;
    const size_t ordinal = one.word(1) & 0xffff;
    signature.parameters.resize(std::max(signature.parameters.size(), ordinal + 1));
    signature.parameters[ordinal] = {
        .offset = one.word(1) >> 16,
        .bytes = one.key == kParameterKey ? one.word(2) >> 18 : one.word(2) & 0xffff};
  }
  for (const Cubin::Attribute& one : cubin.attributes(".nv.info")) {
    if (one.key == kRegistersKey && one.word(0) == symbol) signature.registers = one.word(1);
  }
  if (const Elf64_Shdr* shared = cubin.find_section(".nv.shared." + name)) {
    const bool has_reserve = cubin.target().number >= 90 && shared->sh_size >= kReservedSharedBytes;
    signature.shared_bytes = shared->sh_size - (has_reserve ? kReservedSharedBytes : 0);
  }
  return signature;
}

Listing list_cubin(const std::byte* image) {
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  Listing listing{.code = {image, std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                                           header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr))}};
  Cubin cubin;
  if (const base::Status status = cubin.read(listing.code); !status.ok()) {
    fake::reject("a cubin is damaged: %s", status.reason());
  }
  listing.target = cubin.target();
  for (size_t i = 0; i < cubin.symbols().size(); ++i) {
    const std::string name(cubin.symbols()[i].name);
    const Elf64_Sym& entry = cubin.symbols()[i].entry;
    const unsigned type = ELF64_ST_TYPE(entry.st_info);
    if (entry.st_shndx == SHN_UNDEF) {
      if (type == STT_FUNC) listing.undefined.push_back(name);
    } else if (type == STT_FUNC && (entry.st_other & kKernelMark) != 0) {
      listing.kernels[name] = read_signature(cubin, name, i);
    } else if (type == STT_OBJECT) {
      listing.variables[name] = entry.st_size;
    }
  }
  return listing;
}

/// One line of PTX as LLVM writes it, split at spaces and punctuation.
class Line {
 public:
  explicit Line(std::string text) {
    text = text.substr(0, std::min(text.find('='), text.find("//")));
    std::ranges::replace_if(text, [](char c) { return std::strchr("()[],;", c) != nullptr; }, ' ');
    std::istringstream stream(text);
    for (std::string word; stream >> word;) words_.push_back(word);
  }

  bool has(const char* word) const { return std::ranges::count(words_, word) > 0; }
  bool starts_with(const char* word) const { return !words_.empty() && words_[0] == word; }
  const std::string& last() const { return words_.back(); }
  std::span<const std::string> operands() const { return std::span(words_).subspan(1); }

  /// The size of what it declares, and its name.
  std::pair<size_t, std::string> declaration() const {
    const bool is_array = std::isdigit(last()[0]) != 0;
    const auto type = std::ranges::find_if(words_, [](const std::string& word) {
      return word.size() > 2 && word[0] == '.' && std::isdigit(word[2]) != 0;
    });
    if (type == words_.end()) fake::reject("PTX declares '%s' with no type", last().c_str());
    const size_t bytes = std::stoul(type->substr(2)) / 8;
    if (!is_array) return {bytes, last()};
    return {bytes * std::stoul(last()), words_[words_.size() - 2]};
  }

 private:
  std::vector<std::string> words_;
};

/// A line between a kernel's name and its body.
void read_heading(const Line& line, Signature& signature) {
  if (line.starts_with(".param")) {
    const auto bytes = static_cast<uint32_t>(line.declaration().first);
    std::vector<Signature::Parameter>& all = signature.parameters;
    const uint32_t end = all.empty() ? 0 : all.back().offset + all.back().bytes;
    all.push_back({.offset = (end + bytes - 1) / bytes * bytes, .bytes = bytes});
  } else if (line.starts_with(".maxntid")) {
    signature.most_threads = 1;
    for (const std::string& size : line.operands()) signature.most_threads *= std::stoul(size);
  }
}

Listing list_ptx(const char* image) {
  Listing listing{.code = std::as_bytes(std::span(image, std::strlen(image)))};
  std::istringstream stream(image);
  Signature* heading = nullptr;
  for (std::string text; std::getline(stream, text);) {
    if (heading == nullptr && !text.starts_with('.')) continue;
    const Line line(text);
    if (heading != nullptr) {
      read_heading(line, *heading);
      if (text.starts_with('{') || text.starts_with(';')) heading = nullptr;
    } else if (line.has(".entry")) {
      heading = &(listing.kernels[line.last()] = {});
    } else if (line.starts_with(".version")) {
      listing.ptx_version = std::stoi(line.last()) * 10 + (line.last().back() - '0');
    } else if (line.starts_with(".target")) {
      const std::string& name = line.operands()[0];
      listing.target = {.number = std::stoi(name.substr(3)), .is_specific = name.ends_with('a')};
    } else if (line.starts_with(".extern")) {
      if (!line.has(".shared")) listing.undefined.push_back(line.last());
    } else if (line.has(".global") || line.has(".const")) {
      const auto [bytes, name] = line.declaration();
      listing.variables[name] = bytes;
    }
  }
  if (listing.ptx_version == 0) fake::reject("an image is neither a cubin nor PTX");
  return listing;
}

}  // namespace

Listing list_image(const void* image) {
  const auto* text = static_cast<const char*>(image);
  if (std::strncmp(text, ELFMAG, SELFMAG) != 0) return list_ptx(text);
  return list_cubin(static_cast<const std::byte*>(image));
}

}  // namespace gantry::cuda
