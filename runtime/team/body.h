// The code of a parallel or teams region.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "abi/gcc.h"
#include "base/call.h"

namespace gantry::team {

/// As Clang outlines it: the function takes two thread numbers and then the arguments.
struct Body {
  base::AnyFunction function;
  std::span<const base::Word> arguments;

  /// Where the program's own code is.
  const void* code() const;
};

/// As GCC outlines it, in the shape of a Body.
class PlainBody {
 public:
  /// Runs on each thread in place of `function(data)`, and calls that.
  using Wrapper = void (*)(abi::gcc::Function function, void* data, void* context);

  PlainBody(abi::gcc::Function function, void* data, Wrapper wrapper = nullptr,
            void* context = nullptr)
      : words_{reinterpret_cast<void*>(function), data, reinterpret_cast<void*>(wrapper), context} {
  }

  operator Body() const { return {.function = adapter(), .arguments = words_}; }

  static base::AnyFunction adapter() { return reinterpret_cast<base::AnyFunction>(call); }

 private:
  static void call(int32_t* /*thread*/, int32_t* /*index*/, abi::gcc::Function function, void* data,
                   Wrapper wrapper, void* context) {
    wrapper != nullptr ? wrapper(function, data, context) : function(data);
  }

  std::array<base::Word, 4> words_;
};

inline const void* Body::code() const {
  return function == PlainBody::adapter() ? arguments[0] : reinterpret_cast<const void*>(function);
}

}  // namespace gantry::team
