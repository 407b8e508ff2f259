// The common routines of cuBLAS and hipBLAS, on the system's BLAS. The simulator's memory is the
// host's, so each works in place, and first tells the checker what it reads and writes.
#include <dlfcn.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string>

#include "checker/shadow/host_interface.h"

namespace gantry::blas {
namespace {

using check::HostAction;
using Status = int;
constexpr Status kSuccess = 0;

struct Handle {
  Status invalid_value;  ///< The two libraries number it differently.
};

template <class T>
constexpr char kLetter = std::is_same_v<T, float>                 ? 's'
                         : std::is_same_v<T, double>              ? 'd'
                         : std::is_same_v<T, std::complex<float>> ? 'c'
                                                                  : 'z';

/// Calls the system's routine, as Fortran would.
template <class Result = void, class... Arguments>
Result call(const std::string& name, const Arguments&... arguments) {
  static void* const library = dlopen("libblas.so.3", RTLD_NOW);
  void* routine = library != nullptr ? dlsym(library, (name + "_").c_str()) : nullptr;
  if (routine == nullptr) {
    std::fprintf(
        stderr,
        "gantry: error: the simulator's BLAS needs '%s' from the system's libblas.so.3: %s\n",
        name.c_str(), dlerror());
    std::exit(EXIT_FAILURE);
  }
  const auto by_reference = []<class T>(const T& argument) -> const void* {
    if constexpr (std::is_pointer_v<T>) return argument;
    return &argument;
  };
  constexpr size_t kLength = 1;  // Of each of up to four letters.
  return reinterpret_cast<Result (*)(decltype(by_reference(arguments))..., size_t, size_t, size_t,
                                     size_t)>(routine)(by_reference(arguments)..., kLength, kLength,
                                                       kLength, kLength);
}

// Each of these takes the numbers of both libraries.
char operation_of(int code) { return "NTC"[code % 111 % 3]; }
char triangle_of(int code) { return code == 0 || code == 122 ? 'L' : 'U'; }
char side_of(int code) { return code % 141 == 0 ? 'L' : 'R'; }
char diagonal_of(int code) { return code % 131 == 0 ? 'N' : 'U'; }

/// An array on the device, in columns. A vector is one row.
struct Operand {
  const void* first;
  size_t element_bytes;
  int rows;
  int columns;
  int leading;
  HostAction action;
};

template <class T>
Operand matrix(T* first, int rows, int columns, int leading, int operation = 0) {
  if (operation_of(operation) != 'N') std::swap(rows, columns);
  return {first,   sizeof(T),
          rows,    columns,
          leading, std::is_const_v<T> ? HostAction::kDeviceRead : HostAction::kDeviceWrite};
}

template <class T>
Operand vector(T* first, int count, int step) {
  return matrix(first, 1, std::max(count, 0), std::abs(step));
}

/// Runs `work` if the operands' shapes are valid, and the checker, if any, has seen them.
template <class Work>
Status run(const Handle* handle, std::initializer_list<Operand> operands, Work work) {
  if (std::ranges::any_of(operands, [](const Operand& one) {
        return one.rows < 0 || one.columns < 0 || one.leading < std::max(one.rows, 1);
      }))
    return handle->invalid_value;
  static const check::HostHook hook = __gantry_host_hook();
  for (const Operand& one : operands) {
    if (hook != nullptr && one.rows > 0 && one.columns > 0)
      hook(one.first, (size_t{1} * (one.columns - 1) * one.leading + one.rows) * one.element_bytes,
           one.action);
  }
  work();
  return kSuccess;
}

template <class T>
struct Routines {
  static std::string named(const char* routine) { return kLetter<T> + std::string(routine); }

  static Status axpy(Handle* handle, int n, const T* alpha, const T* x, int x_step, T* y,
                     int y_step) {
    return run(handle, {vector(x, n, x_step), vector(y, n, y_step)},
               [&] { call(named("axpy"), n, alpha, x, x_step, y, y_step); });
  }
  static Status scal(Handle* handle, int n, const T* alpha, T* x, int step) {
    return run(handle, {vector(x, n, step)}, [&] { call(named("scal"), n, alpha, x, step); });
  }
  static Status copy(Handle* handle, int n, const T* x, int x_step, T* y, int y_step) {
    return run(handle, {vector(x, n, x_step), vector(y, n, y_step)},
               [&] { call(named("copy"), n, x, x_step, y, y_step); });
  }
  static Status dot(Handle* handle, int n, const T* x, int x_step, const T* y, int y_step,
                    T* result) {
    return run(handle, {vector(x, n, x_step), vector(y, n, y_step)},
               [&] { *result = call<T>(named("dot"), n, x, x_step, y, y_step); });
  }
  static Status nrm2(Handle* handle, int n, const T* x, int step, T* result) {
    return run(handle, {vector(x, n, step)}, [&] { *result = call<T>(named("nrm2"), n, x, step); });
  }
  static Status asum(Handle* handle, int n, const T* x, int step, T* result) {
    return run(handle, {vector(x, n, step)}, [&] { *result = call<T>(named("asum"), n, x, step); });
  }
  static Status amax(Handle* handle, int n, const T* x, int step, int* result) {
    return run(handle, {vector(x, n, step)},
               [&] { *result = call<int>('i' + named("amax"), n, x, step); });
  }
  static Status ger(Handle* handle, int m, int n, const T* alpha, const T* x, int x_step,
                    const T* y, int y_step, T* a, int a_leading) {
    return run(handle, {vector(x, m, x_step), vector(y, n, y_step), matrix(a, m, n, a_leading)},
               [&] { call(named("ger"), m, n, alpha, x, x_step, y, y_step, a, a_leading); });
  }
  static Status gemv(Handle* handle, int operation, int m, int n, const T* alpha, const T* a,
                     int a_leading, const T* x, int x_step, const T* beta, T* y, int y_step) {
    const bool is_plain = operation_of(operation) == 'N';
    return run(handle,
               {matrix(a, m, n, a_leading), vector(x, is_plain ? n : m, x_step),
                vector(y, is_plain ? m : n, y_step)},
               [&] {
                 call(named("gemv"), operation_of(operation), m, n, alpha, a, a_leading, x, x_step,
                      beta, y, y_step);
               });
  }
  static Status gemm(Handle* handle, int a_operation, int b_operation, int m, int n, int k,
                     const T* alpha, const T* a, int a_leading, const T* b, int b_leading,
                     const T* beta, T* c, int c_leading) {
    return run(handle,
               {matrix(a, m, k, a_leading, a_operation), matrix(b, k, n, b_leading, b_operation),
                matrix(c, m, n, c_leading)},
               [&] {
                 call(named("gemm"), operation_of(a_operation), operation_of(b_operation), m, n, k,
                      alpha, a, a_leading, b, b_leading, beta, c, c_leading);
               });
  }
  static Status gemm_batch(Handle* handle, int a_operation, int b_operation, int m, int n, int k,
                           const T* alpha, const T* a, int a_leading, int64_t a_stride, const T* b,
                           int b_leading, int64_t b_stride, const T* beta, T* c, int c_leading,
                           int64_t c_stride, int count) {
    Status status = kSuccess;
    for (int i = 0; i < count && status == kSuccess; ++i)
      status = gemm(handle, a_operation, b_operation, m, n, k, alpha, a + i * a_stride, a_leading,
                    b + i * b_stride, b_leading, beta, c + i * c_stride, c_leading);
    return status;
  }
  static Status trsm(Handle* handle, int side, int triangle, int operation, int diagonal, int m,
                     int n, const T* alpha, const T* a, int a_leading, T* b, int b_leading) {
    const int order = side_of(side) == 'L' ? m : n;
    return run(handle, {matrix(a, order, order, a_leading), matrix(b, m, n, b_leading)}, [&] {
      call(named("trsm"), side_of(side), triangle_of(triangle), operation_of(operation),
           diagonal_of(diagonal), m, n, alpha, a, a_leading, b, b_leading);
    });
  }
};

template <Status kInvalidValue>
Status create(Handle** handle) {
  *handle = new Handle{kInvalidValue};
  return kSuccess;
}

Status destroy(Handle* handle) {
  delete handle;
  return kSuccess;
}

/// Streams and pointer modes make no difference here.
Status accept() { return kSuccess; }

}  // namespace

// Each name is bound to its function as the library is loaded.
#define GANTRY_EXPORT(symbol, function)                   \
  extern "C" {                                            \
  [[gnu::visibility("hidden")]] void* choose_##symbol() { \
    return reinterpret_cast<void*>(function);             \
  }                                                       \
  [[gnu::ifunc("choose_" #symbol)]] void symbol();        \
  }
#define GANTRY_IN_BOTH(name, function) \
  GANTRY_EXPORT(cublas##name##_v2, function) GANTRY_EXPORT(hipblas##name, function)
#define GANTRY_FOR_ANY(letter, T)                                            \
  GANTRY_IN_BOTH(letter##axpy, Routines<T>::axpy)                            \
  GANTRY_IN_BOTH(letter##scal, Routines<T>::scal)                            \
  GANTRY_IN_BOTH(letter##copy, Routines<T>::copy)                            \
  GANTRY_IN_BOTH(letter##gemv, Routines<T>::gemv)                            \
  GANTRY_IN_BOTH(letter##gemm, Routines<T>::gemm)                            \
  GANTRY_IN_BOTH(letter##trsm, Routines<T>::trsm)                            \
  GANTRY_EXPORT(cublas##letter##gemmStridedBatched, Routines<T>::gemm_batch) \
  GANTRY_EXPORT(hipblas##letter##gemmStridedBatched, Routines<T>::gemm_batch)
#define GANTRY_FOR_REAL(letter, largest, T)       \
  GANTRY_FOR_ANY(letter, T)                       \
  GANTRY_IN_BOTH(letter##dot, Routines<T>::dot)   \
  GANTRY_IN_BOTH(letter##nrm2, Routines<T>::nrm2) \
  GANTRY_IN_BOTH(letter##asum, Routines<T>::asum) \
  GANTRY_IN_BOTH(largest, Routines<T>::amax)      \
  GANTRY_IN_BOTH(letter##ger, Routines<T>::ger)

// NOLINTBEGIN(readability-identifier-naming): the libraries' names.
GANTRY_EXPORT(cublasCreate_v2, create<7>)
GANTRY_EXPORT(hipblasCreate, create<3>)
GANTRY_IN_BOTH(Destroy, destroy)
GANTRY_IN_BOTH(SetStream, accept)
GANTRY_IN_BOTH(SetPointerMode, accept)
GANTRY_FOR_REAL(S, Isamax, float)
GANTRY_FOR_REAL(D, Idamax, double)
GANTRY_FOR_ANY(C, std::complex<float>)
GANTRY_FOR_ANY(Z, std::complex<double>)
// NOLINTEND(readability-identifier-naming)

}  // namespace gantry::blas
