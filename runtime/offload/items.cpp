#include "offload/items.h"

#include <algorithm>
#include <cstring>

#include "abi/location.h"
#include "base/diagnostics.h"

namespace gantry::offload {
namespace {

using Role = Item::Role;

// The modifiers of a list item apply to all that its mapper maps, but compiled mappers drop them.
constexpr uint64_t kInherited = abi::kMapAlways | abi::kMapDelete | abi::kMapClose | abi::kMapHold;

[[noreturn, gnu::cold]] void fail_unknown_type(uint64_t type) {
  base::fail(
      "a map clause was compiled by a Clang that this version of Gantry does not know (map type "
      "%#lx); compile it with Clang 19, 22 or 23",
      type);
}

uintptr_t read_pointer(uintptr_t address) {
  uintptr_t value = 0;
  std::memcpy(&value, reinterpret_cast<void*>(address), sizeof value);
  return value;
}

/// For the types whose base is the address of a pointer, and not the pointer's value.
void follow_pointer(Item& item) {
  if (item.has(abi::kMapLiteral)) {
    // A lambda's capture: the base is the lambda's field, and `begin` is what it refers to.
    // For `this`, Clang passes the field's address twice.
    item.role = Role::kAttach;
    item.type |= abi::kMapAlways;
    item.pointer = item.base;
    item.base = item.host.begin == item.pointer ? read_pointer(item.pointer) : item.host.begin;
    item.host = {.begin = item.base, .end = item.base};
    return;
  }
  item.pointer = item.base;
  if (item.has(abi::kMapAttach)) {
    item.role = Role::kAttach;
  } else {
    item.base = item.device_base = read_pointer(item.pointer);
  }
}

/// Flang names an array's descriptor, and not the elements that it points to.
const char* name_of(const abi::MapArrays& arrays, uint32_t index) {
  if (arrays.names == nullptr) return nullptr;
  const auto parent = static_cast<uint32_t>(abi::parent_of(arrays.types[index]));
  const bool inherits = (arrays.types[index] & abi::kMapPointerAndObject) != 0 && parent < index &&
                        abi::mapped_expression(arrays.names[index]).empty();
  return arrays.names[inherits ? parent : index];
}

}  // namespace

uintptr_t Item::pointer_value() const {
  return has(abi::kMapAttach) ? read_pointer(pointer) : base;
}

Items::Items(const abi::MapArrays& arrays, Notes notes) : own_count_(arrays.count) {
  for (uint32_t i = 0; i < arrays.count; ++i) {
    add(arrays.bases[i], arrays.begins[i], arrays.sizes[i], arrays.types[i], name_of(arrays, i));
  }
  if (!notes.empty()) apply(notes);
  for (uint32_t i = 0; arrays.mappers != nullptr && i < arrays.count; ++i) {
    const Item& item = (*this)[i];
    if (arrays.mappers[i] != nullptr && item.role == Role::kStorage &&
        !item.has(abi::kMapNonContiguous)) {
      expand(i, arrays.mappers[i], arrays.bases[i], item.host);
    }
  }
}

void Items::apply(Notes notes) {
  for (Item& item : *this) {
    for_each(notes, Note::Kind::kSection, [&](const Note& section) {
      if (item.host.begin != section.address || !item.has(abi::kMapTo | abi::kMapFrom)) return;
      item.type |= abi::kMapNonContiguous;
      if (item.name != nullptr && section.name != nullptr) item.name = section.name;
    });
    for_each(notes, Note::Kind::kPrivate, [&](const Note& copy) {
      if (item.role != Role::kPrivate || item.host.begin != copy.address ||
          item.host.size() != copy.bytes)
        return;
      item.base = item.device_base = reinterpret_cast<uintptr_t>(&copy + 1);
      item.host = {.begin = item.base, .end = item.base + copy.bytes};
    });
  }
  for_each(notes, Note::Kind::kCapture, [&](const Note& capture) {
    const uint64_t type = capture.bytes != 0 ? abi::kMapTo : abi::kMapLiteral;
    add(reinterpret_cast<void*>(capture.address), reinterpret_cast<void*>(capture.value),
        static_cast<int64_t>(capture.bytes), type | abi::kMapPointerAndObject | abi::kMapImplicit,
        nullptr);
  });
}

void Items::expand(uint32_t index, abi::Mapper mapper, void* base, Range range) {
  Item& item = (*this)[index];
  item.role = Role::kMapped;
  inherited_type_ = item.type & kInherited;
  inherited_name_ = item.name;
  mapper(this, base, reinterpret_cast<void*>(range.begin), static_cast<int64_t>(range.size()),
         static_cast<int64_t>(item.type & ~abi::kMapNonContiguous), item.name);
}

void Items::add_references() {
  for (Item& item : *this) {
    if ((item.role != Role::kStorage && item.role != Role::kPointee) || !item.mapping->is_counted())
      continue;
    item.holds_reference = std::none_of(begin(), &item, [&](const Item& earlier) {
      return earlier.mapping == item.mapping && earlier.holds_reference;
    });
    // Relaxed: the count stays above zero, and the lock orders it before any writer.
    if (item.holds_reference) item.mapping->references.fetch_add(1, std::memory_order_relaxed);
  }
}

void Items::add_component(void* base, void* begin, int64_t size, int64_t type, const char* name) {
  constexpr uint64_t kOwnItemsOnly = abi::kMapKernelParameter | abi::kMapReturnAddress;
  add(base, begin, size, (type & ~kOwnItemsOnly) | inherited_type_,
      name != nullptr ? name : inherited_name_);
}

void Items::add(void* base, void* begin, int64_t size, uint64_t type, const char* name) {
  if ((type & abi::kMapUnknown) != 0) [[unlikely]] {
    fail_unknown_type(type);
  }
  const auto first = reinterpret_cast<uintptr_t>(begin);
  // A null pointer's section is empty whatever its length, as in a mapper over unset members.
  const size_t bytes = begin == nullptr ? 0 : size;
  Item& item = push_back({.host = {.begin = first, .end = first + bytes},
                          .base = reinterpret_cast<uintptr_t>(base),
                          .pointer = 0,
                          .type = type,
                          .name = name,
                          .role = bytes != 0 ? Role::kStorage : Role::kPointee,
                          .device_base = reinterpret_cast<uintptr_t>(base)});
  if (item.has(abi::kMapLiteral)) item.role = Role::kIgnored;
  if (item.has(abi::kMapPrivate))
    item.role = bytes != 0 && begin != nullptr ? Role::kPrivate : Role::kIgnored;
  if (item.has(abi::kMapPointerAndObject | abi::kMapAttach) && base != nullptr) [[unlikely]] {
    follow_pointer(item);
  }
}

}  // namespace gantry::offload
