// The operations on characters of the default kind that Flang leaves to its library.
#include "descriptor.h"
#include "heap.h"

namespace gantry::device::fortran {

/// The shorter is padded with blanks.
GANTRY_LIBRARY_API int _FortranACharacterCompareScalar1(const unsigned char* left,
                                                        const unsigned char* right,
                                                        size_t left_length, size_t right_length) {
  for (size_t i = 0; i < max(left_length, right_length); ++i) {
    const int difference = (i < left_length ? left[i] : ' ') - (i < right_length ? right[i] : ' ');
    if (difference != 0) return difference < 0 ? -1 : 1;
  }
  return 0;
}

GANTRY_LIBRARY_API size_t _FortranALenTrim1(const char* characters, size_t length) {
  while (length > 0 && characters[length - 1] == ' ') --length;
  return length;
}

GANTRY_LIBRARY_API void _FortranATrim(Descriptor& result, const Descriptor& string,
                                      const char* /*file*/, int /*line*/) {
  result.element_bytes = _FortranALenTrim1(string.base, string.element_bytes);
  result.base = static_cast<char*>(heap::allocate(result.element_bytes, "the result of TRIM"));
  __builtin_memcpy(result.base, string.base, result.element_bytes);
}

}  // namespace gantry::device::fortran
