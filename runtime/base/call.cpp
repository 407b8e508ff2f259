#include "base/call.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/small_vector.h"

// In the C calling conventions of x86-64 and AArch64 the caller removes the arguments, so a callee
// ignores any beyond its own. A few sizes of call therefore serve every count.

namespace gantry::base {
namespace {

template <size_t>
using WordAt = Word;

/// It leaves no symbol and no debug information, since gdb warns about a name of this length.
template <size_t... kIndex, class... Leading>
[[gnu::no_sanitize("function"), gnu::always_inline, gnu::nodebug]] inline void call_padded(
    std::index_sequence<kIndex...> /*size*/, AnyFunction function, std::span<const Word> words,
    Leading... leading) {
  auto* typed = reinterpret_cast<void (*)(Leading..., WordAt<kIndex>...)>(function);
  if constexpr (sizeof...(kIndex) <= 16) {
    typed(leading..., (kIndex < words.size() ? words[kIndex] : nullptr)...);
  } else {
    std::array<Word, sizeof...(kIndex)> padded{};
    std::ranges::copy(words, padded.begin());
    Word* all = padded.data();
    typed(leading..., all[kIndex]...);
  }
}

/// Out of line, so that small calls do not pay for its stack frame.
template <size_t kSize, class... Leading>
[[gnu::noinline]] void call_large(AnyFunction function, std::span<const Word> words,
                                  Leading... leading) {
  call_padded(std::make_index_sequence<kSize>(), function, words, leading...);
}

template <class... Leading>
void call_any(AnyFunction function, std::span<const Word> words, Leading... leading) {
  if (words.size() <= 4) {
    return call_padded(std::make_index_sequence<4>(), function, words, leading...);
  }
  if (words.size() <= 16) return call_large<16>(function, words, leading...);
  if (words.size() <= 64) return call_large<64>(function, words, leading...);
  call_large<kMaxCallWords>(function, words, leading...);
}

}  // namespace

void call(AnyFunction function, Word first, std::span<const Word> words) {
  call_any(function, words, first);
}

void call(AnyFunction function, Word first, Word second, std::span<const Word> words) {
  call_any(function, words, first, second);
}

[[gnu::no_sanitize("function")]] void call_with_array(AnyFunction function,
                                                      std::span<const Word> words, Word last) {
  SmallVector<const Word*, 16> pointers;
  for (const Word& word : words) pointers.push_back(&word);
  pointers.push_back(&last);
  reinterpret_cast<void (*)(const Word* const*)>(function)(pointers.data());
}

}  // namespace gantry::base
