// Assignment, allocation, pointers and STOP, for which Flang calls its library. Debian has none for
// a GPU.
#include "descriptor.h"
#include "heap.h"
#include "host.h"

namespace gantry::device::fortran {
namespace {

bool have_same_shape(const Descriptor& to, const Descriptor& from) {
  for (int i = 0; i < from.rank; ++i) {
    if (to.dimensions[i].extent != from.dimensions[i].extent) return false;
  }
  return true;
}

/// Gives `to` new, contiguous elements. A scalar leaves it the shape that it has.
void allocate_like(Descriptor& to, const Descriptor& from) {
  size_t bytes = to.element_bytes = from.element_bytes;
  for (int i = 0; i < to.rank; ++i) {
    if (from.rank != 0) to.dimensions[i] = from.dimensions[i];
    to.dimensions[i].stride = static_cast<int64_t>(bytes);
    bytes *= to.dimensions[i].extent;
  }
  to.base = static_cast<char*>(heap::allocate(bytes, "an array"));
}

void copy_description(Descriptor& to, const Descriptor& from) {
  __builtin_memcpy(&to, &from,
                   offsetof(Descriptor, dimensions) + from.rank * sizeof(Descriptor::Dimension));
}

/// The least address of any element, for a `direction` of -1, or the end of the last one for 1.
const char* edge(const Descriptor& array, int direction) {
  const char* address = array.base + (direction > 0 ? array.element_bytes : 0);
  for (int i = 0; i < array.rank; ++i) {
    const int64_t span = (array.dimensions[i].extent - 1) * array.dimensions[i].stride;
    if (span * direction > 0) address += span;
  }
  return address;
}

/// Only characters can differ in length, and they are padded with blanks.
void copy_elements(const Descriptor& to, const Descriptor& from) {
  const size_t common = min(to.element_bytes, from.element_bytes);
  for (int64_t i = 0, count = to.count(); i < count; ++i) {
    char* element = to.element(i);
    __builtin_memcpy(element, from.element(i), common);
    __builtin_memset(element + common, ' ', to.element_bytes - common);
  }
}

void copy_through_temporary(const Descriptor& to, const Descriptor& from) {
  Descriptor temporary;
  copy_description(temporary, from);
  allocate_like(temporary, from);
  copy_elements(temporary, from);
  copy_elements(to, temporary);
  heap::free(temporary.base);
}

}  // namespace

// A type with allocatable components never comes here: see the repair derived_assignment.
GANTRY_LIBRARY_API void _FortranAAssign(Descriptor& to, const Descriptor& from, const char* file,
                                        int line) {
  if (to.attribute == Descriptor::kAllocatable &&
      (to.base == nullptr || !have_same_shape(to, from) ||
       to.element_bytes != from.element_bytes)) {
    Descriptor source;  // It may be `to` itself.
    copy_description(source, from);
    char* old = to.base;
    allocate_like(to, source);
    copy_elements(to, source);
    return heap::free(old);
  }
  if (!have_same_shape(to, from)) fail("%s:%u: the two sides differ in shape", text(file), line);
  if (edge(to, -1) < edge(from, 1) && edge(from, -1) < edge(to, 1)) {
    return copy_through_temporary(to, from);
  }
  copy_elements(to, from);
}

GANTRY_LIBRARY_API void _FortranAAssignTemporary(Descriptor& to, const Descriptor& from,
                                                 const char* file, int line) {
  _FortranAAssign(to, from, file, line);
}

// Around a call that needs an argument to be contiguous.

GANTRY_LIBRARY_API void _FortranACopyInAssign(Descriptor& temporary, const Descriptor& argument,
                                              const char* /*file*/, int /*line*/) {
  copy_description(temporary, argument);
  allocate_like(temporary, argument);
  copy_elements(temporary, argument);
}

GANTRY_LIBRARY_API void _FortranACopyOutAssign(const Descriptor* argument, Descriptor& temporary,
                                               const char* /*file*/, int /*line*/) {
  if (argument != nullptr) copy_elements(*argument, temporary);
  heap::free(temporary.base);
}

GANTRY_LIBRARY_API void _FortranAShallowCopyDirect(const Descriptor& to, const Descriptor& from,
                                                   const char* /*file*/, int /*line*/) {
  copy_elements(to, from);
}

GANTRY_LIBRARY_API void _FortranAAllocatableSetBounds(Descriptor& array, int dimension,
                                                      int64_t lower, int64_t upper) {
  array.dimensions[dimension] = {.lower_bound = upper < lower ? 1 : lower,
                                 .extent = max<int64_t>(upper - lower + 1, 0)};
}

GANTRY_LIBRARY_API int _FortranAAllocatableAllocate(Descriptor& array, void* /*stream*/,
                                                    bool has_stat, const Descriptor* /*message*/,
                                                    const char* file, int line, void* /*copier*/) {
  constexpr int kAllocatedAlready = 12;
  constexpr int kNoMemory = 19;
  // A table that a GPU does not have gives the components their first values.
  if (array.type == Type::kDerived)
    fail("%s:%u: a GPU cannot allocate a derived type", text(file), line);
  if (array.base != nullptr && !has_stat) fail("%s:%u: it is allocated already", text(file), line);
  if (array.base != nullptr) return kAllocatedAlready;
  size_t bytes = array.element_bytes;
  for (int i = 0; i < array.rank; bytes *= array.dimensions[i++].extent)
    array.dimensions[i].stride = static_cast<int64_t>(bytes);
  array.base =
      static_cast<char*>(has_stat ? heap::try_allocate(bytes) : heap::allocate(bytes, "an array"));
  return array.base != nullptr ? 0 : kNoMemory;
}

GANTRY_LIBRARY_API int _FortranAAllocatableDeallocate(Descriptor& array, bool has_stat,
                                                      const Descriptor* /*message*/,
                                                      const char* file, int line) {
  constexpr int kNotAllocated = 11;
  if (array.base == nullptr && !has_stat) fail("%s:%u: it is not allocated", text(file), line);
  if (array.base == nullptr) return kNotAllocated;
  heap::free(array.base);
  array.base = nullptr;
  return 0;
}

GANTRY_LIBRARY_API bool _FortranAPointerIsAssociatedWith(const Descriptor& pointer,
                                                         const Descriptor* target) {
  if (target == nullptr || pointer.base == nullptr) return pointer.base != nullptr;
  if (pointer.base != target->base || pointer.rank != target->rank) return false;
  for (int i = 0; i < pointer.rank; ++i) {
    const Descriptor::Dimension& own = pointer.dimensions[i];
    if (own.extent > 1 && own.stride != target->dimensions[i].stride) return false;
  }
  return have_same_shape(pointer, *target) && pointer.count() != 0 &&
         pointer.element_bytes == target->element_bytes;
}

GANTRY_LIBRARY_API [[noreturn]] void _FortranAStopStatement(int code, bool is_error,
                                                            bool /*is_quiet*/) {
  fail("a kernel reached %s %u", text(is_error ? "ERROR STOP" : "STOP"),
       static_cast<uint8_t>(code));
}

GANTRY_LIBRARY_API [[noreturn]] void _FortranAStopStatementText(const char* code, size_t length,
                                                                bool is_error, bool /*is_quiet*/) {
  char ended[128] = {};
  __builtin_memcpy(ended, code, min(length, sizeof ended - 1));
  fail("a kernel reached %s '%s'", text(is_error ? "ERROR STOP" : "STOP"), text(ended));
}

GANTRY_LIBRARY_API [[noreturn]] void _FortranAReportFatalUserError(const char* message,
                                                                   const char* file, int line) {
  fail("%s:%u: %s", text(file), line, text(message));
}

}  // namespace gantry::device::fortran
