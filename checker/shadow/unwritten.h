// The mark of memory that nothing has written. It lets the checker tell that of memory which code
// it cannot see may write: a library's, on the host or through a device's address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace gantry::check {

/// In each aligned word. It is not a number, as a float or as half of a double, and is no address.
inline constexpr uint32_t kUnwrittenMark = 0x7ff4'a5c3;

inline uintptr_t word_around(uintptr_t address) { return address & -sizeof kUnwrittenMark; }

inline bool is_marked(uintptr_t address) {
  return std::memcmp(reinterpret_cast<const void*>(word_around(address)), &kUnwrittenMark,
                     sizeof kUnwrittenMark) == 0;
}

/// Calls `visit` with the address of each aligned word that lies within these bytes.
template <class Visit>
void for_each_word(uintptr_t begin, size_t bytes, Visit visit) {
  for (uintptr_t word = word_around(begin + sizeof kUnwrittenMark - 1);
       word + sizeof kUnwrittenMark <= begin + bytes; word += sizeof kUnwrittenMark)
    visit(word);
}

inline void mark_unwritten(uintptr_t begin, size_t bytes) {
  for_each_word(begin, bytes, [](uintptr_t word) {
    std::memcpy(reinterpret_cast<void*>(word), &kUnwrittenMark, sizeof kUnwrittenMark);
  });
}

}  // namespace gantry::check
