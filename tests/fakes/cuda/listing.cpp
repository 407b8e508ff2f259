#include "fakes/cuda/listing.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <sstream>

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

/// A reader that shares nothing with the backend's. It trusts the file, as the driver does.
class Sections {
 public:
  explicit Sections(const std::byte* image) : image_(image), header_(at<Elf64_Ehdr>(0)) {
    const uint64_t names = header_of(header_.e_shstrndx).sh_offset;
    for (size_t i = 0; i < header_.e_shnum; ++i)
      all_[text_at(names + header_of(i).sh_name)] = header_of(i);
  }

  template <class Value>
  Value at(uint64_t offset) const {
    Value value;
    std::memcpy(&value, image_ + offset, sizeof value);
    return value;
  }

  const Elf64_Ehdr& header() const { return header_; }
  const char* text_at(uint64_t offset) const {
    return reinterpret_cast<const char*>(image_ + offset);
  }
  Elf64_Shdr header_of(size_t index) const {
    return at<Elf64_Shdr>(header_.e_shoff + index * sizeof(Elf64_Shdr));
  }

  /// One that is missing is empty.
  Elf64_Shdr named(const std::string& name) const {
    return all_.contains(name) ? all_.at(name) : Elf64_Shdr{};
  }

  /// The first three words of each attribute with `key`. A record has a format, a key and 16 bits,
  /// which in one format count the bytes that follow.
  std::vector<std::array<uint32_t, 3>> attributes(const std::string& section, uint8_t key) const {
    constexpr uint8_t kSizedFormat = 4;
    std::vector<std::array<uint32_t, 3>> found;
    const Elf64_Shdr info = named(section);
    for (uint64_t next = info.sh_offset; next < info.sh_offset + info.sh_size;) {
      const size_t bytes = at<uint8_t>(next) == kSizedFormat ? at<uint16_t>(next + 2) : 0;
      if (at<uint8_t>(next + 1) == key)
        std::memcpy(&found.emplace_back(), image_ + next + 4, std::min(bytes, sizeof found[0]));
      next += 4 + bytes;
    }
    return found;
  }

 private:
  const std::byte* image_;
  Elf64_Ehdr header_;
  std::map<std::string, Elf64_Shdr> all_;
};

Signature read_signature(const Sections& cubin, int architecture, const std::string& name,
                         size_t symbol) {
  Signature signature;
  const std::string info = ".nv.info." + name;
  for (const auto& [x, y, z] : cubin.attributes(info, kMostThreadsKey))
    signature.most_threads = x * y * z;
  for (const uint8_t key : {kParameterKey, kWideParameterKey}) {
    for (const auto& [unused, place, size] : cubin.attributes(info, key)) {
      const size_t ordinal = place & 0xffff;
      signature.parameters.resize(std::max(signature.parameters.size(), ordinal + 1));
      signature.parameters[ordinal] = {.offset = place >> 16,
                                       .bytes = key == kParameterKey ? size >> 18 : size & 0xffff};
    }
  }
  for (const auto& [function, count, unused] : cubin.attributes(".nv.info", kRegistersKey)) {
    if (function == symbol) signature.registers = count;
  }
  const uint64_t shared = cubin.named(".nv.shared." + name).sh_size;
  const bool has_reserve = architecture >= 90 && shared >= kReservedSharedBytes;
  signature.shared_bytes = shared - (has_reserve ? kReservedSharedBytes : 0);
  return signature;
}

/// The tools note their own options, which is not where the backend looks. Older ones write no
/// note.
ImageTarget target_of(const Sections& cubin) {
  const Elf64_Shdr note = cubin.named(".note.nv.tkinfo");
  const std::string_view options(cubin.text_at(note.sh_offset), note.sh_size);
  if (const size_t at = options.find("-arch sm_"); at != std::string_view::npos) {
    char* end = nullptr;
    const long number = std::strtol(&options[at + std::strlen("-arch sm_")], &end, 10);
    return {.number = static_cast<int>(number), .is_specific = *end == 'a'};
  }
  const uint32_t flags = cubin.header().e_flags;
  return {.number = static_cast<int>(flags & 0xff), .is_specific = (flags & 0x800) != 0};
}

Listing list_cubin(const std::byte* image) {
  const Sections cubin(image);
  const Elf64_Ehdr& header = cubin.header();
  Listing listing{.code = {image, std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                                           header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr))},
                  .target = target_of(cubin)};
  const Elf64_Shdr symbols = cubin.named(".symtab");
  const uint64_t names = cubin.header_of(symbols.sh_link).sh_offset;
  for (size_t i = 0; i < symbols.sh_size / sizeof(Elf64_Sym); ++i) {
    const auto entry = cubin.at<Elf64_Sym>(symbols.sh_offset + i * sizeof(Elf64_Sym));
    const std::string name = cubin.text_at(names + entry.st_name);
    const unsigned type = ELF64_ST_TYPE(entry.st_info);
    if (entry.st_shndx == SHN_UNDEF) {
      // The driver defines that one, for the assertions of CUDA's own kernels.
      if (type == STT_FUNC && name != "__assertfail") listing.undefined.push_back(name);
    } else if (type == STT_FUNC && (entry.st_other & kKernelMark) != 0) {
      listing.kernels[name] = read_signature(cubin, listing.target.number, name, i);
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
