// The string functions that ordinary code, and the C++ library's headers, call most.
#include "gpu.h"

// Without the attribute, the compiler would make each loop a call to the function itself.
#define GANTRY_STRING_API GANTRY_LIBRARY_API [[clang::no_builtin]]

using Byte = unsigned char;

GANTRY_STRING_API void* memmove(void* to, const void* from, size_t bytes) {
  const bool is_forward = to < from;
  for (size_t done = 0; done < bytes; ++done) {
    const size_t i = is_forward ? done : bytes - 1 - done;
    static_cast<Byte*>(to)[i] = static_cast<const Byte*>(from)[i];
  }
  return to;
}

GANTRY_STRING_API void* memcpy(void* to, const void* from, size_t bytes) {
  return memmove(to, from, bytes);
}

GANTRY_STRING_API void* memset(void* to, int value, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) static_cast<Byte*>(to)[i] = value;
  return to;
}

GANTRY_STRING_API int memcmp(const void* left, const void* right, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) {
    const int difference = static_cast<const Byte*>(left)[i] - static_cast<const Byte*>(right)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

GANTRY_STRING_API size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

GANTRY_STRING_API int strncmp(const char* left, const char* right, size_t most) {
  for (size_t i = 0; i < most; ++i) {
    if (left[i] != right[i] || left[i] == 0) return Byte(left[i]) - Byte(right[i]);
  }
  return 0;
}

GANTRY_STRING_API int strcmp(const char* left, const char* right) {
  return strncmp(left, right, SIZE_MAX);
}

GANTRY_STRING_API char* strcpy(char* to, const char* from) {
  return static_cast<char*>(memmove(to, from, strlen(from) + 1));
}

GANTRY_STRING_API size_t strnlen(const char* text, size_t most) {
  size_t length = 0;
  while (length < most && text[length] != 0) ++length;
  return length;
}

GANTRY_STRING_API const void* memchr(const void* bytes, int wanted, size_t count) {
  for (const auto* at = static_cast<const Byte*>(bytes); count > 0; ++at, --count) {
    if (*at == Byte(wanted)) return at;
  }
  return nullptr;
}

GANTRY_STRING_API int bcmp(const void* left, const void* right, size_t bytes) {
  return memcmp(left, right, bytes);
}

GANTRY_STRING_API const void* strchr(const char* text, int wanted) {
  return memchr(text, wanted, strlen(text) + 1);
}

GANTRY_STRING_API const char* strrchr(const char* text, int wanted) {
  for (size_t i = strlen(text) + 1; i-- > 0;) {
    if (text[i] == static_cast<char>(wanted)) return text + i;
  }
  return nullptr;
}

GANTRY_STRING_API const char* strstr(const char* text, const char* wanted) {
  for (const size_t length = strlen(wanted); strncmp(text, wanted, length) != 0;) {
    if (*text++ == 0) return nullptr;
  }
  return text;
}

GANTRY_STRING_API size_t strspn(const char* text, const char* accepted) {
  size_t length = 0;
  while (text[length] != 0 && strchr(accepted, text[length]) != nullptr) ++length;
  return length;
}

GANTRY_STRING_API size_t strcspn(const char* text, const char* rejected) {
  size_t length = 0;
  while (strchr(rejected, text[length]) == nullptr) ++length;
  return length;
}

GANTRY_STRING_API const char* strpbrk(const char* text, const char* wanted) {
  text += strcspn(text, wanted);
  return *text != 0 ? text : nullptr;
}

GANTRY_STRING_API char* strncat(char* to, const char* from, size_t most) {
  char* end = to + strlen(to);
  const size_t length = strnlen(from, most);
  memmove(end, from, length);
  end[length] = 0;
  return to;
}

GANTRY_STRING_API char* strcat(char* to, const char* from) { return strncat(to, from, SIZE_MAX); }

GANTRY_STRING_API char* stpcpy(char* to, const char* from) {
  return strcpy(to, from) + strlen(from);
}

GANTRY_STRING_API char* strncpy(char* to, const char* from, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) to[i] = i == 0 || to[i - 1] != 0 ? from[i] : '\0';
  return to;
}
