#include "backends/hsa/message_pack.h"

#include "abi/bytes.h"

namespace gantry::hsa {

uint32_t MessagePackReader::read_number() {
  const uint64_t number = expect(Type::kNumber);
  if (number <= UINT32_MAX) return static_cast<uint32_t>(number);
  fail();
  return 0;
}

std::string_view MessagePackReader::read_text() { return abi::as_text(take(expect(Type::kText))); }

// A count in place of recursion, so that no nesting can exhaust the stack.
void MessagePackReader::skip() {
  for (uint64_t left = 1; left > 0 && !has_failed_; --left) {
    const Head head = read_head();
    if (head.type == Type::kArray) left += head.number;
    if (head.type == Type::kMap) left += 2 * head.number;
    if (head.type == Type::kText || head.type == Type::kOther) take(head.number);
  }
}

// Within each family of tags, the width of what follows doubles from one tag to the next.
MessagePackReader::Head MessagePackReader::read_head() {
  const uint64_t tag = take_big_endian(1);
  const auto width = [tag](uint64_t first_tag) { return size_t{1} << (tag - first_tag); };
  if (tag <= 0x7f) return {Type::kNumber, tag};
  if (tag <= 0x8f) return {Type::kMap, tag - 0x80};
  if (tag <= 0x9f) return {Type::kArray, tag - 0x90};
  if (tag <= 0xbf) return {Type::kText, tag - 0xa0};
  if (tag == 0xc1) fail();                    // Never used.
  if (tag <= 0xc1) return {Type::kOther, 0};  // Nil.
  if (tag <= 0xc3) return {Type::kFlag, tag - 0xc2};
  if (tag <= 0xc6) return {Type::kOther, take_big_endian(width(0xc4))};      // Bytes.
  if (tag <= 0xc9) return {Type::kOther, take_big_endian(width(0xc7)) + 1};  // An extension.
  if (tag <= 0xcb) return {Type::kOther, 4 * width(0xca)};                   // A real number.
  if (tag <= 0xcf) return {Type::kNumber, take_big_endian(width(0xcc))};
  if (tag <= 0xd3) return read_signed(width(0xd0));
  if (tag <= 0xd8) return {Type::kOther, width(0xd4) + 1};  // An extension of a fixed size.
  if (tag <= 0xdb) return {Type::kText, take_big_endian(width(0xd9))};
  if (tag <= 0xdd) return {Type::kArray, take_big_endian(2 * width(0xdc))};
  if (tag <= 0xdf) return {Type::kMap, take_big_endian(2 * width(0xde))};
  return {Type::kOther, 0};  // A small negative number.
}

MessagePackReader::Head MessagePackReader::read_signed(size_t bytes) {
  const uint64_t number = take_big_endian(bytes);
  const bool is_negative = number >> (8 * bytes - 1) != 0;
  return is_negative ? Head{Type::kOther, 0} : Head{Type::kNumber, number};
}

uint64_t MessagePackReader::expect(Type type) {
  const Head head = read_head();
  if (head.type != type) fail();
  return has_failed_ ? 0 : head.number;
}

uint64_t MessagePackReader::take_big_endian(size_t bytes) {
  uint64_t number = 0;
  for (const std::byte byte : take(bytes)) number = number << 8 | static_cast<uint64_t>(byte);
  return number;
}

std::span<const std::byte> MessagePackReader::take(uint64_t bytes) {
  if (bytes > rest_.size()) {
    fail();
    return {};
  }
  const std::span<const std::byte> taken = rest_.first(bytes);
  rest_ = rest_.subspan(bytes);
  return taken;
}

void MessagePackReader::fail() {
  has_failed_ = true;
  rest_ = {};
}

}  // namespace gantry::hsa
