// The array intrinsics that Flang cannot make into loops. Each result is a descriptor of the right
// rank and type, which is given its elements here.
#include "descriptor.h"
#include "heap.h"
#include "host.h"

namespace gantry::device::fortran {
namespace {

void allocate(Descriptor& result, size_t element_bytes) {
  size_t bytes = result.element_bytes = element_bytes;
  for (int i = 0; i < result.rank; ++i) {
    result.dimensions[i].lower_bound = 1;
    result.dimensions[i].stride = static_cast<int64_t>(bytes);
    bytes *= result.dimensions[i].extent;
  }
  result.base = static_cast<char*>(heap::allocate(bytes, "the result of an intrinsic"));
}

void copy(const Descriptor& to, int64_t to_index, const Descriptor& from, int64_t from_index) {
  __builtin_memcpy(to.element(to_index), from.element(from_index), to.element_bytes);
}

bool is_true(const Descriptor& mask, int64_t index) { return *mask.element(index) != 0; }

/// How far apart two neighbours along `dimension` are in array element order.
int64_t spacing_of(const Descriptor& array, int dimension) {
  int64_t spacing = 1;
  for (int i = 0; i < dimension; ++i) spacing *= array.dimensions[i].extent;
  return spacing;
}

/// Scaled by the largest element, so that no square overflows.
template <class Real>
Real norm(const Descriptor& array, int64_t first, int64_t count, int64_t spacing) {
  const auto size_of = [&](int64_t i) {
    return __builtin_elementwise_abs(
        *reinterpret_cast<const Real*>(array.element(first + i * spacing)));
  };
  double largest = 0;
  for (int64_t i = 0; i < count; ++i) largest = max<double>(largest, size_of(i));
  if (__builtin_isinf(largest)) return largest;
  const double scale = largest > 0 ? largest : 1;
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += size_of(i) / scale * (size_of(i) / scale);
  return scale * __builtin_elementwise_sqrt(sum);
}

template <class Real>
void norms(Descriptor& result, const Descriptor& array, int dimension) {
  for (int i = 0; i < result.rank; ++i)
    result.dimensions[i].extent = array.dimensions[i < dimension ? i : i + 1].extent;
  allocate(result, sizeof(Real));
  const int64_t spacing = spacing_of(array, dimension);
  const int64_t count = array.dimensions[dimension].extent;
  for (int64_t i = 0; i < result.count(); ++i)
    *reinterpret_cast<Real*>(result.element(i)) =
        norm<Real>(array, i / spacing * spacing * count + i % spacing, count, spacing);
}

/// A number or a logical, in a form that suits every kind.
struct Value {
  int64_t integer = 0;
  double real = 0;
  bool is_real = false;
};

Value value_at(const Descriptor& array, int64_t index) {
  const char* element = array.element(index);
  if (array.type == Type::kReal4)
    return {.real = *reinterpret_cast<const float*>(element), .is_real = true};
  if (array.type == Type::kReal8)
    return {.real = *reinterpret_cast<const double*>(element), .is_real = true};
  if (array.type > Type::kLogical8 && array.type != Type::kLogical1)
    fail("a GPU cannot search an array of this type");
  int64_t integer = element[array.element_bytes - 1] < 0 ? -1 : 0;
  __builtin_memcpy(&integer, element, array.element_bytes);
  return {.integer = integer, .real = static_cast<double>(integer)};
}

void transfer(Descriptor& result, const Descriptor& source, const Descriptor& mold) {
  allocate(result, mold.element_bytes);
  const size_t bytes =
      min(result.count() * result.element_bytes, source.count() * source.element_bytes);
  for (size_t i = 0; i < bytes; ++i)
    result.base[i] = source.element(i / source.element_bytes)[i % source.element_bytes];
}

/// An array constructor that is being filled. The compiled code provides its room.
struct Constructor {
  Descriptor* array;
  int64_t count;
  int64_t room;
  bool takes_length;  ///< From its first value.

  char* add(size_t element_bytes) {
    if (takes_length && count == 0) array->element_bytes = element_bytes;
    const size_t each = array->element_bytes;
    if (count == room) {
      room = 2 * room + 8;
      array->base = static_cast<char*>(heap::move(
          heap::allocate(room * each, "an array constructor"), array->base, count * each));
    }
    array->dimensions[0] = {
        .lower_bound = 1, .extent = ++count, .stride = static_cast<int64_t>(each)};
    return array->element(count - 1);
  }
};

}  // namespace

GANTRY_LIBRARY_API void _FortranAInitArrayConstructorVector(Constructor& constructor,
                                                            Descriptor& array, bool takes_length,
                                                            const char* /*file*/, int /*line*/) {
  constructor = {.array = &array,
                 .count = 0,
                 .room = array.base != nullptr ? array.count() : 0,
                 .takes_length = takes_length};
}

GANTRY_LIBRARY_API void _FortranAPushArrayConstructorValue(Constructor& constructor,
                                                           const Descriptor& values) {
  for (int64_t i = 0; i < values.count(); ++i) {
    char* element = constructor.add(values.element_bytes);
    __builtin_memset(element, ' ', constructor.array->element_bytes);
    __builtin_memcpy(element, values.element(i),
                     min(values.element_bytes, constructor.array->element_bytes));
  }
}

GANTRY_LIBRARY_API void _FortranAPushArrayConstructorSimpleScalar(Constructor& constructor,
                                                                  const void* value) {
  __builtin_memcpy(constructor.add(constructor.array->element_bytes), value,
                   constructor.array->element_bytes);
}

GANTRY_LIBRARY_API float _FortranANorm2_4(const Descriptor& array, const char* /*file*/,
                                          int /*line*/, int /*dimension*/) {
  return norm<float>(array, 0, array.count(), 1);
}

GANTRY_LIBRARY_API double _FortranANorm2_8(const Descriptor& array, const char* /*file*/,
                                           int /*line*/, int /*dimension*/) {
  return norm<double>(array, 0, array.count(), 1);
}

GANTRY_LIBRARY_API void _FortranANorm2Dim(Descriptor& result, const Descriptor& array,
                                          int dimension, const char* /*file*/, int /*line*/) {
  if (array.type == Type::kReal4) return norms<float>(result, array, dimension - 1);
  norms<double>(result, array, dimension - 1);
}

GANTRY_LIBRARY_API void _FortranASpread(Descriptor& result, const Descriptor& source, int dimension,
                                        int64_t copies, const char* /*file*/, int /*line*/) {
  --dimension;
  copies = max<int64_t>(copies, 0);
  for (int i = 0; i < result.rank; ++i)
    result.dimensions[i].extent =
        i == dimension ? copies : source.dimensions[i < dimension ? i : i - 1].extent;
  allocate(result, source.element_bytes);
  const int64_t spacing = spacing_of(result, dimension);
  for (int64_t i = 0; i < result.count(); ++i)
    copy(result, i, source, i / (spacing * copies) * spacing + i % spacing);
}

GANTRY_LIBRARY_API void _FortranAPack(Descriptor& result, const Descriptor& source,
                                      const Descriptor& mask, const Descriptor* rest,
                                      const char* /*file*/, int /*line*/) {
  int64_t count = 0;
  for (int64_t i = 0; i < source.count(); ++i) count += is_true(mask, i) ? 1 : 0;
  result.dimensions[0].extent = rest != nullptr ? rest->count() : count;
  allocate(result, source.element_bytes);
  int64_t next = 0;
  for (int64_t i = 0; i < source.count(); ++i) {
    if (is_true(mask, i)) copy(result, next++, source, i);
  }
  for (; next < result.count(); ++next) copy(result, next, *rest, next);
}

GANTRY_LIBRARY_API void _FortranAUnpack(Descriptor& result, const Descriptor& packed,
                                        const Descriptor& mask, const Descriptor& field,
                                        const char* /*file*/, int /*line*/) {
  for (int i = 0; i < result.rank; ++i) result.dimensions[i].extent = mask.dimensions[i].extent;
  allocate(result, packed.element_bytes);
  for (int64_t i = 0, next = 0; i < result.count(); ++i) {
    const bool is_packed = is_true(mask, i);
    copy(result, i, is_packed ? packed : field, is_packed ? next++ : i);
  }
}

GANTRY_LIBRARY_API void _FortranAFindloc(Descriptor& result, const Descriptor& array,
                                         const Descriptor& target, int kind, const char* /*file*/,
                                         int /*line*/, const Descriptor* mask, bool takes_last) {
  const Value wanted = value_at(target, 0);
  int64_t found = -1;
  for (int64_t i = 0; i < array.count() && (found < 0 || takes_last); ++i) {
    const Value value = value_at(array, i);
    const bool is_equal = value.is_real || wanted.is_real ? value.real == wanted.real
                                                          : value.integer == wanted.integer;
    if (is_equal && (mask == nullptr || is_true(*mask, i))) found = i;
  }
  result.dimensions[0].extent = array.rank;
  allocate(result, kind);
  for (int i = 0; i < array.rank; ++i) {
    const int64_t subscript =
        found < 0 ? 0 : found / spacing_of(array, i) % array.dimensions[i].extent + 1;
    __builtin_memcpy(result.element(i), &subscript, kind);
  }
}

/// Of a vector. Its result is a scalar.
GANTRY_LIBRARY_API void _FortranAFindlocDim(Descriptor& result, const Descriptor& array,
                                            const Descriptor& target, int kind, int /*dimension*/,
                                            const char* file, int line, const Descriptor* mask,
                                            bool takes_last) {
  if (array.rank != 1)
    fail("%s:%u: on a GPU, FINDLOC takes DIM only for a vector", text(file), line);
  Descriptor subscripts;
  subscripts.rank = 1;
  _FortranAFindloc(subscripts, array, target, kind, file, line, mask, takes_last);
  result.base = subscripts.base;
}

GANTRY_LIBRARY_API void _FortranATransfer(Descriptor& result, const Descriptor& source,
                                          const Descriptor& mold, const char* /*file*/,
                                          int /*line*/) {
  if (result.rank != 0)
    result.dimensions[0].extent =
        divide_up<size_t>(source.count() * source.element_bytes, mold.element_bytes);
  transfer(result, source, mold);
}

GANTRY_LIBRARY_API void _FortranATransferSize(Descriptor& result, const Descriptor& source,
                                              const Descriptor& mold, const char* /*file*/,
                                              int /*line*/, int64_t count) {
  result.dimensions[0].extent = count;
  transfer(result, source, mold);
}

GANTRY_LIBRARY_API int64_t _FortranASize(const Descriptor& array, const char* /*file*/,
                                         int /*line*/) {
  return array.count();
}

GANTRY_LIBRARY_API int64_t _FortranASizeDim(const Descriptor& array, int dimension,
                                            const char* /*file*/, int /*line*/) {
  return array.dimensions[dimension - 1].extent;
}

GANTRY_LIBRARY_API bool _FortranAIsContiguous(const Descriptor& array) {
  for (int i = 0; i < array.rank && array.count() != 0; ++i) {
    if (array.dimensions[i].extent > 1 &&
        array.dimensions[i].stride !=
            spacing_of(array, i) * static_cast<int64_t>(array.element_bytes))
      return false;
  }
  return true;
}

}  // namespace gantry::device::fortran
