#include "abi/offload.h"

#include <algorithm>
#include <string_view>

#include "abi/bytes.h"

namespace gantry::abi {
namespace {

/// Clang 14 to 19.
struct OldEntry {
  void* address;
  const char* name;
  uint64_t size;
  uint32_t flags;
  uint32_t data;
};

/// Clang 22 on.
struct NewEntry {
  uint64_t zero;
  uint16_t version;
  uint16_t language;
  uint32_t flags;
  void* address;
  const char* name;
  uint64_t size;
  uint64_t data;
  void* auxiliary;
};

/// `OffloadBinary`, in which Clang 15 and 16 leave each image.
struct Envelope {
  static constexpr uint32_t kMagic = 0xad10ff10;

  struct Contents {
    std::array<uint64_t, 3> kinds_and_strings;
    uint64_t image_offset;
    uint64_t image_bytes;
  };

  uint32_t magic;
  uint32_t version;
  uint64_t bytes;
  uint64_t contents_offset;
};

constexpr uint16_t kOpenMp = 1;
constexpr uint32_t kConstructorFlag = 0x2;
constexpr uint32_t kDestructorFlag = 0x4;
constexpr uint32_t kIndirectFlag = 0x8;
constexpr uint32_t kRequiresFlag = 0x10;
constexpr uint32_t kVirtualTableFlag = 0x20;
constexpr uint32_t kKnownFlags = 0x3f;

/// Leaves `image` bare. Returns false if it is in an envelope that cannot be opened.
bool unwrap(Bytes& image) {
  const auto envelope = read_record<Envelope>(image, 0);
  if (!envelope || envelope->magic != Envelope::kMagic) return true;
  const auto contents = read_record<Envelope::Contents>(image, envelope->contents_offset);
  if (envelope->version != 1 || !contents) return false;
  const std::optional<Bytes> bare = part_of(image, contents->image_offset, contents->image_bytes);
  if (!bare) return false;
  image = *bare;
  return true;
}

// An old `requires` entry also begins with a zero word, but a pointer follows it.
bool is_known(const NewEntry& entry) {
  return entry.zero == 0 && entry.version == 1 && entry.language <= UINT8_MAX &&
         (entry.language != kOpenMp || entry.flags <= kKnownFlags);
}

bool is_known(const OldEntry& entry) {
  return entry.flags == kRequiresFlag ||
         (entry.address != nullptr && entry.name != nullptr && entry.flags <= kKnownFlags);
}

/// None unless the whole table has that layout.
template <class Entry>
std::span<const Entry> as_entries(const BinaryDescriptor& descriptor) {
  const size_t bytes = descriptor.entries_end - descriptor.entries_begin;
  const std::span entries(reinterpret_cast<const Entry*>(descriptor.entries_begin),
                          bytes / sizeof(Entry));
  const bool fits = entries.size_bytes() == bytes &&
                    std::ranges::all_of(entries, [](const Entry& one) { return is_known(one); });
  return fits ? entries : std::span<const Entry>();
}

Symbol::Kind kind_of(uint32_t flags, uint64_t size, std::string_view name) {
  if ((flags & kVirtualTableFlag) != 0) return Symbol::Kind::kVirtualTable;
  if (name.ends_with("_decl_tgt_ref_ptr")) return Symbol::Kind::kReference;
  if ((flags & kIndirectFlag) != 0) return Symbol::Kind::kIndirectFunction;
  if (size != 0) return Symbol::Kind::kVariable;
  if (flags == kConstructorFlag && name.ends_with("_ctor")) return Symbol::Kind::kConstructor;
  return flags == kDestructorFlag ? Symbol::Kind::kDestructor : Symbol::Kind::kKernel;
}

template <class Entry>
void add(const Entry& entry, Binary& binary) {
  if ((entry.flags & kRequiresFlag) != 0) {
    binary.requirements |= entry.data;
    return;
  }
  binary.symbols.push_back({.kind = kind_of(entry.flags, entry.size, entry.name),
                            .address = entry.address,
                            .name = entry.name,
                            .size = entry.size});
}

}  // namespace

Binary read_binary(const BinaryDescriptor& descriptor) {
  Binary binary;
  for (const DeviceImage& image : std::span(descriptor.images, descriptor.image_count)) {
    if (!unwrap(binary.images.emplace_back(image.begin, std::max(image.begin, image.end))))
      binary.problem = "its image is packed in an unknown layout, perhaps that of a newer Clang";
  }
  if (const auto entries = as_entries<NewEntry>(descriptor); !entries.empty()) {
    binary.environment = EnvironmentParameter::kFirst;
    for (const NewEntry& entry : entries) {
      if (entry.language == kOpenMp) add(entry, binary);
    }
  } else if (const auto old_entries = as_entries<OldEntry>(descriptor); !old_entries.empty()) {
    for (const OldEntry& entry : old_entries) add(entry, binary);
  } else if (descriptor.entries_begin != descriptor.entries_end) {
    binary.problem =
        "its table of device symbols has an unknown layout, perhaps that of a newer Clang";
  }
  return binary;
}

}  // namespace gantry::abi
