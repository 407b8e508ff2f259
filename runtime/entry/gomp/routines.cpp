// The routines whose parameters or results differ in GCC's omp.h. runtime/entry/Versions.cmake
// exports each under its usual name, with libgomp's version only.
#include <omp.h>

#include <cstddef>
#include <span>
#include <vector>

#include "abi/export.h"
#include "abi/gcc.h"
#include "base/diagnostics.h"
#include "entry/gomp/clauses.h"

namespace gantry::entry::gomp {
namespace {

using abi::gcc::DependObject;

/// GCC's depend objects as one of Clang's, which is a list after a record that holds its length.
class Converted {
 public:
  Converted(int count, const DependObject* objects) : list_(1) {
    for (const DependObject& object : std::span(objects, objects != nullptr ? count : 0)) {
      list_.push_back(decode(object));
    }
    list_[0].address = list_.size() - 1;
    object_ = list_.data() + 1;
  }

  omp_depend_t* object() { return &object_; }

 private:
  std::vector<abi::Dependence> list_;
  omp_depend_t object_;
};

}  // namespace

extern "C" int gcc_omp_target_memcpy_async(void* to, const void* from, size_t bytes,
                                           size_t to_offset, size_t from_offset, int to_device,
                                           int from_device, int count,
                                           const DependObject* objects) {
  return omp_target_memcpy_async(to, from, bytes, to_offset, from_offset, to_device, from_device, 1,
                                 Converted(count, objects).object());
}

extern "C" int gcc_omp_target_memcpy_rect_async(
    void* to, const void* from, size_t element_bytes, int rank, const size_t* extents,
    const size_t* to_offsets, const size_t* from_offsets, const size_t* to_dimensions,
    const size_t* from_dimensions, int to_device, int from_device, int count,
    const DependObject* objects) {
  return omp_target_memcpy_rect_async(to, from, element_bytes, rank, extents, to_offsets,
                                      from_offsets, to_dimensions, from_dimensions, to_device,
                                      from_device, 1, Converted(count, objects).object());
}

extern "C" void* gcc_omp_target_memset_async(void* address, int value, size_t bytes, int device,
                                             int count, const DependObject* objects) {
  return omp_target_memset_async(address, value, bytes, device, 1,
                                 Converted(count, objects).object());
}

extern "C" int gcc_omp_get_device_from_uid(const char* uid) {
  const int device = omp_get_device_from_uid(uid);
  return device == omp_invalid_device ? abi::gcc::kInvalidDevice : device;
}

// The stub for libgomp sends every routine of OpenACC here.
GANTRY_API void gantry_refuse_openacc() {
  base::fail(
      "this program uses OpenACC, which Gantry does not provide; run it on GCC's own runtime, "
      "without `gantry run`");
}

}  // namespace gantry::entry::gomp
