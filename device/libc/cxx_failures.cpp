// What libstdc++'s headers call to throw or to assert. A GPU has no exceptions, so each ends the
// kernel.
#include "host.h"

using gantry::device::fail;
using gantry::device::text;

#define GANTRY_THROW(name, message, ...)                            \
  [[noreturn, gnu::weak]] void __throw_##name(__VA_ARGS__) {        \
    fail("a kernel threw std::%s: %s", text(#name), text(message)); \
  }

// NOLINTNEXTLINE(cert-dcl58-cpp): these are the library's own names.
namespace std {

GANTRY_THROW(logic_error, what, const char* what)
GANTRY_THROW(domain_error, what, const char* what)
GANTRY_THROW(invalid_argument, what, const char* what)
GANTRY_THROW(length_error, what, const char* what)
GANTRY_THROW(out_of_range, what, const char* what)
GANTRY_THROW(runtime_error, what, const char* what)
GANTRY_THROW(range_error, what, const char* what)
GANTRY_THROW(overflow_error, what, const char* what)
GANTRY_THROW(underflow_error, what, const char* what)
GANTRY_THROW(bad_alloc, "a GPU cannot catch it")
GANTRY_THROW(bad_array_new_length, "a GPU cannot catch it")
GANTRY_THROW(bad_cast, "a GPU cannot catch it")
GANTRY_THROW(bad_function_call, "a GPU cannot catch it")

[[noreturn, gnu::weak]] void __throw_out_of_range_fmt(const char* pattern, ...) {
  __throw_out_of_range(pattern);
}

[[noreturn, gnu::weak]] void __glibcxx_assert_fail(const char* file, int line, const char* function,
                                                   const char* condition) {
  fail("%s:%u: assertion '%s' failed in %s", text(file), line, text(condition), text(function));
}

[[noreturn, gnu::weak]] void terminate() { fail("a kernel called std::terminate"); }

}  // namespace std
