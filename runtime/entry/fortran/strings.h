// Fortran's character variables, which have a length in place of a terminating zero.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>

namespace gantry::entry::fortran {

/// Fills a variable of `size` as an assignment would. `write` acts like snprintf, and its result is
/// returned.
template <class Write>
size_t assign(char* variable, size_t size, Write write) {
  std::string text(size, ' ');
  const size_t length = write(text.data(), size + 1);
  std::fill_n(std::copy_n(text.data(), std::min(length, size), variable),
              size - std::min(length, size), ' ');
  return length;
}

/// The result of a function of type `character(:), pointer`. `text` may be null.
inline void point_to(const char** result, size_t* length, const char* text) {
  *result = text;
  *length = text != nullptr ? std::strlen(text) : 0;
}

}  // namespace gantry::entry::fortran
