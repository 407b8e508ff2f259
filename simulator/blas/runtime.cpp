// The routines of CUDA's and HIP's runtimes that programs call around BLAS. All work is done by the
// time that a call returns, so there is never anything to wait for.
#include <omp.h>

namespace {

enum Error : int { kSuccess, kInvalidValue, kNoMemory };

thread_local int current_device = 0;

Error set_device(int device) {
  if (device < 0 || device >= omp_get_num_devices()) return kInvalidValue;
  current_device = device;
  return kSuccess;
}

/// Bit 0 of `kind` says that the destination is the device, and bit 1 that the source is.
Error copy(void* to, const void* from, size_t bytes, int kind) {
  const auto device_for = [&](int bit) {
    return (kind & bit) != 0 ? current_device : omp_get_initial_device();
  };
  return kind <= 3 && omp_target_memcpy(to, from, bytes, 0, 0, device_for(1), device_for(2)) == 0
             ? kSuccess
             : kInvalidValue;
}

template <class T>
Error give(T* place, T value, Error error = kSuccess) {
  *place = value;
  return error;
}

Error allocate(void** memory, size_t bytes) {
  void* block = omp_target_alloc(bytes, current_device);
  return give(memory, block, block != nullptr || bytes == 0 ? kSuccess : kNoMemory);
}

}  // namespace

#define GANTRY_RUNTIME(api)                                                                   \
  extern "C" {                                                                                \
  Error api##SetDevice(int device) { return set_device(device); }                             \
  Error api##GetDevice(int* device) { return give(device, current_device); }                  \
  Error api##GetDeviceCount(int* count) { return give(count, omp_get_num_devices()); }        \
  Error api##DeviceSynchronize() { return kSuccess; }                                         \
  Error api##StreamCreate(void** stream) { return give<void*>(stream, stream); }              \
  Error api##StreamSynchronize(void* /*stream*/) { return kSuccess; }                         \
  Error api##StreamDestroy(void* /*stream*/) { return kSuccess; }                             \
  Error api##Malloc(void** memory, size_t bytes) { return allocate(memory, bytes); }          \
  Error api##Free(void* memory) { return omp_target_free(memory, current_device), kSuccess; } \
  Error api##Memcpy(void* to, const void* from, size_t bytes, int kind) {                     \
    return copy(to, from, bytes, kind);                                                       \
  }                                                                                           \
  Error api##GetLastError() { return kSuccess; }                                              \
  const char* api##GetErrorString(Error error) {                                              \
    return error == kSuccess    ? "no error"                                                  \
           : error == kNoMemory ? "out of memory"                                             \
                                : "invalid argument";                                         \
  }                                                                                           \
  }

GANTRY_RUNTIME(cuda)
GANTRY_RUNTIME(hip)
