// Calls to compiled regions and kernels, whose number of parameters is known only at run time.
#pragma once

#include <cstddef>
#include <span>

namespace gantry::base {

/// Clang passes every captured value as a pointer or a pointer-sized integer.
using Word = void*;
using AnyFunction = void (*)();

inline constexpr size_t kMaxCallWords = 1024;

/// Calls `function(leading..., words...)` with at most kMaxCallWords `words`.
void call(AnyFunction function, Word first, std::span<const Word> words);
void call(AnyFunction function, Word first, Word second, std::span<const Word> words);

/// Calls `function` with one array, of pointers to each of `words` and then to `last`.
void call_with_array(AnyFunction function, std::span<const Word> words, Word last);

}  // namespace gantry::base
