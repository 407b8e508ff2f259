// The integer functions of <stdlib.h>, and its searching and sorting.
#include "gpu.h"

// Without the attribute, the compiler would make some of these a call to the function itself.
#define GANTRY_INTEGER_API GANTRY_LIBRARY_API [[clang::no_builtin]]

namespace {

template <class T>
struct Division {
  T quotient;
  T remainder;
};

struct Parsed {
  unsigned long magnitude = 0;
  bool is_negative = false;
  bool has_overflowed = false;
};

int digit_of(char character) {
  if (character >= '0' && character <= '9') return character - '0';
  const int lower = character | 0x20;
  return lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : INT32_MAX;
}

Parsed parse(const char* text, const char** end, int base) {
  Parsed number;
  if (end != nullptr) *end = text;
  while (*text == ' ' || (*text >= '\t' && *text <= '\r')) ++text;
  if (*text == '+' || *text == '-') number.is_negative = *text++ == '-';
  if ((base == 0 || base == 16) && text[0] == '0' && (text[1] | 0x20) == 'x' &&
      digit_of(text[2]) < 16) {
    text += 2;
    base = 16;
  }
  if (base == 0) base = *text == '0' ? 8 : 10;
  for (; digit_of(*text) < base; ++text) {
    number.has_overflowed |= __builtin_mul_overflow(number.magnitude, base, &number.magnitude);
    number.has_overflowed |=
        __builtin_add_overflow(number.magnitude, digit_of(*text), &number.magnitude);
    if (end != nullptr) *end = text + 1;
  }
  return number;
}

using Compare = int (*)(const void*, const void*);

struct Array {
  char* first;
  size_t size;
  Compare compare;

  char* at(size_t index) const { return first + index * size; }

  void swap(size_t one, size_t other) const {
    for (size_t i = 0; i < size; ++i) {
      const char kept = at(one)[i];
      at(one)[i] = at(other)[i];
      at(other)[i] = kept;
    }
  }

  /// Restores a heap of `count` elements whose largest is first.
  void sink(size_t parent, size_t count) const {
    for (size_t child = 2 * parent + 1; child < count; parent = child, child = 2 * parent + 1) {
      if (child + 1 < count && compare(at(child), at(child + 1)) < 0) ++child;
      if (compare(at(parent), at(child)) >= 0) return;
      swap(parent, child);
    }
  }
};

}  // namespace

GANTRY_INTEGER_API int abs(int value) { return value < 0 ? -value : value; }
GANTRY_INTEGER_API long labs(long value) { return value < 0 ? -value : value; }
GANTRY_INTEGER_API long long llabs(long long value) { return value < 0 ? -value : value; }

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
GANTRY_INTEGER_API Division<int> div(int a, int b) { return {a / b, a % b}; }
GANTRY_INTEGER_API Division<long> ldiv(long a, long b) { return {a / b, a % b}; }
GANTRY_INTEGER_API Division<long> lldiv(long a, long b) { return {a / b, a % b}; }

GANTRY_INTEGER_API unsigned long strtoul(const char* text, const char** end, int base) {
  const Parsed number = parse(text, end, base);
  if (number.has_overflowed) return UINT64_MAX;
  return number.is_negative ? -number.magnitude : number.magnitude;
}

GANTRY_INTEGER_API long strtol(const char* text, const char** end, int base) {
  const Parsed number = parse(text, end, base);
  if (number.has_overflowed || number.magnitude > INT64_MAX)
    return number.is_negative ? INT64_MIN : INT64_MAX;
  return static_cast<long>(number.is_negative ? -number.magnitude : number.magnitude);
}

GANTRY_INTEGER_API long strtoll(const char* text, const char** end, int base) {
  return strtol(text, end, base);
}
GANTRY_INTEGER_API unsigned long strtoull(const char* text, const char** end, int base) {
  return strtoul(text, end, base);
}
GANTRY_INTEGER_API long atol(const char* text) { return strtol(text, nullptr, 10); }
GANTRY_INTEGER_API long atoll(const char* text) { return strtol(text, nullptr, 10); }
GANTRY_INTEGER_API int atoi(const char* text) {
  return static_cast<int>(strtol(text, nullptr, 10));
}

GANTRY_INTEGER_API void* bsearch(const void* key, char* first, size_t count, size_t size,
                                 Compare compare) {
  while (count > 0) {
    char* middle = first + count / 2 * size;
    const int order = compare(key, middle);
    if (order == 0) return middle;
    if (order > 0) first = middle + size;
    count = order > 0 ? (count - 1) / 2 : count / 2;
  }
  return nullptr;
}

// A heap sort needs no stack.
GANTRY_INTEGER_API void qsort(char* first, size_t count, size_t size, Compare compare) {
  const Array array{first, size, compare};
  for (size_t i = count / 2; i-- > 0;) array.sink(i, count);
  while (count > 1) {
    array.swap(0, --count);
    array.sink(0, count);
  }
}
