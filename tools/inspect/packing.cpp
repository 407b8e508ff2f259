// LLVM's readers of these formats trust the offsets in them, so only its layouts are used.
#include "packing.h"

#include <fmt/format.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Object/OffloadBundle.h>

#include <algorithm>

#include "base/scanner.h"
#include "llvm_errors.h"

namespace gantry::inspect {
namespace {

using llvm::object::OffloadBinary;

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kCompressedMark = "CCOB";
constexpr std::string_view kStartMark = " __CLANG_OFFLOAD_BUNDLE____START__ ";
constexpr std::string_view kEndMark = " __CLANG_OFFLOAD_BUNDLE____END__ ";

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw Unreadable("a device image or its header is cut short");
  }
  return bytes.substr(offset, size);
}

template <class Record>
Record record_at(std::string_view bytes, uint64_t offset) {
  Record record;
  slice(bytes, offset, sizeof record).copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

std::string_view text_at(std::string_view bytes, uint64_t offset) {
  constexpr size_t kLongest = 256;
  const std::string_view rest = slice(bytes, offset, bytes.size() - offset).substr(0, kLongest);
  return rest.substr(0, rest.find('\0'));
}

/// A linker pads between the pieces that it joins.
std::string_view after_padding(std::string_view bytes) {
  return bytes.substr(std::min(bytes.find_first_not_of('\0'), bytes.size()));
}

Part read_offload_entry(std::string_view binary, uint64_t offset) {
  const auto entry = record_at<OffloadBinary::Entry>(binary, offset);
  Part part{.bytes = slice(binary, entry.ImageOffset, entry.ImageSize)};
  for (uint64_t i = 0; i < entry.NumStrings; ++i) {
    using Pair = OffloadBinary::StringEntry;
    const auto pair = record_at<Pair>(binary, entry.StringOffset + i * sizeof(Pair));
    const std::string_view key = text_at(binary, pair.KeyOffset);
    if (key == "triple") part.triple = text_at(binary, pair.ValueOffset);
    if (key == "arch") part.architecture = text_at(binary, pair.ValueOffset);
  }
  return part;
}

/// After its mark a bundle has a count, and then each part's offset, size and label. Returns how
/// many bytes the bundle takes.
size_t unpack_binary_bundle(std::string_view bytes, std::vector<Part>& parts) {
  struct Entry {
    uint64_t offset, size, label_size;
  };
  if (!bytes.starts_with(kBundleMark)) throw Unreadable("a bundle has lost its header");
  size_t at = kBundleMark.size() + sizeof(uint64_t);
  size_t end = 0;
  for (auto left = record_at<uint64_t>(bytes, kBundleMark.size()); left > 0; --left) {
    const auto entry = record_at<Entry>(bytes, at);
    const std::string_view label = slice(bytes, at + sizeof entry, entry.label_size);
    parts.push_back(labelled_part(label, slice(bytes, entry.offset, entry.size)));
    at += sizeof entry + label.size();
    end = std::max<size_t>(end, entry.offset + entry.size);
  }
  return std::max(at, end);
}

size_t unpack_compressed_bundle(std::string_view bytes, std::vector<Part>& parts,
                                std::deque<std::string>& copies) {
  using Bundle = llvm::object::CompressedOffloadBundle;
  constexpr size_t kLongestHeader = 32;
  const auto header = take(Bundle::CompressedBundleHeader::tryParse(bytes));
  const std::string_view whole = slice(bytes, 0, header.FileSize.value_or(bytes.size()));
  if (whole.size() < kLongestHeader) throw Unreadable("a compressed bundle is cut short");
  constexpr size_t kLargest = size_t{1} << 30;
  if (header.UncompressedFileSize > kLargest) {
    throw Unreadable("a compressed bundle claims to hold more than 1 GiB");
  }
  const auto buffer = llvm::MemoryBuffer::getMemBuffer(whole, "", /*RequiresNullTerminator=*/false);
  unpack_binary_bundle(copies.emplace_back(take(Bundle::decompress(*buffer))->getBuffer()), parts);
  return whole.size();
}

/// Each part stands between two comments.
std::vector<Part> unpack_text_bundle(std::string_view text) {
  std::vector<Part> parts;
  for (size_t mark = text.find(kStartMark); mark != kNowhere; mark = text.find(kStartMark)) {
    text.remove_prefix(mark + kStartMark.size());
    const std::string_view label = text.substr(0, text.find('\n'));
    const size_t end = text.find(kEndMark, label.size());
    if (end == kNowhere) throw Unreadable("the bundle is cut short: its last part has no end mark");
    const std::string_view body = text.substr(0, text.rfind('\n', end) + 1);
    parts.push_back(labelled_part(base::trim(label), body.substr(label.size() + 1)));
    text.remove_prefix(end);
  }
  return parts;
}

/// The first line that is not blank has the mark, after the sign of a comment.
bool is_text_bundle(std::string_view text) {
  constexpr size_t kLongestLead = 16;
  return text.substr(0, kLongestLead + kStartMark.size()).find(kStartMark) != kNowhere;
}

}  // namespace

bool is_offload_binary(std::string_view bytes) { return bytes.starts_with("\x10\xff\x10\xad"); }

std::vector<Part> unpack_offload_binaries(std::string_view bytes) {
  std::vector<Part> parts;
  for (bytes = after_padding(bytes); !bytes.empty(); bytes = after_padding(bytes)) {
    if (!is_offload_binary(bytes)) throw Unreadable("a device image has lost its header");
    const auto header = record_at<OffloadBinary::Header>(bytes, 0);
    if (header.Version != OffloadBinary::Version) {
      throw Unreadable(
          fmt::format("its device images are packed in version {} of Clang's format, "
                      "and only version {} is known",
                      header.Version, uint32_t{OffloadBinary::Version}));
    }
    parts.push_back(read_offload_entry(slice(bytes, 0, header.Size), header.EntryOffset));
    bytes.remove_prefix(header.Size);
  }
  return parts;
}

bool is_bundle(std::string_view bytes) {
  return bytes.starts_with(kBundleMark) || bytes.starts_with(kCompressedMark) ||
         is_text_bundle(bytes);
}

std::vector<Part> unpack_bundles(std::string_view bytes, std::deque<std::string>& copies) {
  if (is_text_bundle(bytes)) return unpack_text_bundle(bytes);
  std::vector<Part> parts;
  for (; !bytes.empty(); bytes = after_padding(bytes)) {
    bytes.remove_prefix(bytes.starts_with(kCompressedMark)
                            ? unpack_compressed_bundle(bytes, parts, copies)
                            : unpack_binary_bundle(bytes, parts));
  }
  return parts;
}

Part labelled_part(std::string_view label, std::string_view bytes) {
  // A triple has three or four fields, so the processor is known by its name.
  const std::string_view target = label.substr(label.find('-') + 1);
  const size_t processor = std::min(target.find("-sm_"), target.find("-gfx"));
  const std::string_view triple = target.substr(0, processor);
  return {.bytes = bytes,
          .is_for_host = label.starts_with("host-"),
          .triple = std::string(triple.substr(0, triple.find_last_not_of('-') + 1)),
          .architecture = std::string(processor == kNowhere ? "" : target.substr(processor + 1))};
}

}  // namespace gantry::inspect
