// What _FORTIFY_SOURCE and __builtin___memcpy_chk make of the string functions.
#include "host.h"

using namespace gantry::device;

namespace {

template <class Result>
Result* within(Result* to, size_t bytes, size_t room) {
  if (bytes > room) fail("a string function would write %u bytes to a buffer of %u", bytes, room);
  return to;
}

}  // namespace

GANTRY_LIBRARY_API void* __memmove_chk(void* to, const void* from, size_t bytes, size_t room) {
  return __builtin_memmove(within(to, bytes, room), from, bytes);
}

GANTRY_LIBRARY_API void* __memcpy_chk(void* to, const void* from, size_t bytes, size_t room) {
  return __builtin_memcpy(within(to, bytes, room), from, bytes);
}

GANTRY_LIBRARY_API void* __memset_chk(void* to, int value, size_t bytes, size_t room) {
  return __builtin_memset(within(to, bytes, room), value, bytes);
}

GANTRY_LIBRARY_API char* __strcpy_chk(char* to, const char* from, size_t room) {
  return __builtin_strcpy(within(to, __builtin_strlen(from) + 1, room), from);
}

GANTRY_LIBRARY_API char* __strncpy_chk(char* to, const char* from, size_t bytes, size_t room) {
  return __builtin_strncpy(within(to, bytes, room), from, bytes);
}

GANTRY_LIBRARY_API char* __strcat_chk(char* to, const char* from, size_t room) {
  return __builtin_strcat(within(to, __builtin_strlen(to) + __builtin_strlen(from) + 1, room),
                          from);
}
