// The kmp_* extensions of LLVM's and Intel's runtimes. Some also have a name in kmpc_*.
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#include "abi/export.h"
#include "base/diagnostics.h"
#include "base/os.h"
#include "base/scanner.h"
#include "base/settings.h"
#include "base/topology.h"
#include "base/wait.h"
#include "team/cancel.h"
#include "team/current.h"
#include "team/thread.h"

namespace gantry::entry {
namespace {

enum Library : uint8_t { kSerial = 1, kTurnaround = 2, kThroughput = 3 };

/// 0 until the program chooses.
constinit std::atomic<int> chosen_library = 0;

base::CpuSet& cpus_in(kmp_affinity_mask_t* mask, const char* routine) {
  if (mask == nullptr || *mask == nullptr) {
    base::fail("%s: the mask is not from kmp_create_affinity_mask", routine);
  }
  return *static_cast<base::CpuSet*>(*mask);
}

/// What the routines that change a mask return.
int check_cpu(int cpu) {
  if (cpu < 0 || cpu >= kmp_get_affinity_max_proc()) return -1;
  return base::initial_cpus().contains(cpu) ? 0 : -2;
}

}  // namespace

GANTRY_API size_t kmp_get_stacksize_s() { return base::stack_size(); }
GANTRY_API void kmp_set_stacksize_s(size_t bytes) { base::set_stack_size(bytes); }
GANTRY_API void kmp_set_stacksize(int bytes) { base::set_stack_size(std::max(bytes, 0)); }

GANTRY_API int kmp_get_stacksize() {
  return static_cast<int>(std::min<size_t>(base::stack_size(), INT_MAX));
}

// In milliseconds, where INT_MAX is for ever.
GANTRY_API int kmp_get_blocktime() {
  return static_cast<int>(std::min<int64_t>(base::spin_time() / base::kMillisecond, INT_MAX));
}

GANTRY_API void kmp_set_blocktime(int time) {
  base::set_spin_time(time == INT_MAX ? base::kNever : std::max(time, 0) * base::kMillisecond);
}

GANTRY_API int kmp_get_library() {
  if (const int chosen = chosen_library.load(); chosen != 0) return chosen;
  return base::settings().wait_policy == base::WaitPolicy::kActive ? kTurnaround : kThroughput;
}

GANTRY_API void kmp_set_library(int library) {
  if (library < kSerial || library > kThroughput) {
    return base::warn("kmp_set_library(%d) is ignored: the value must be 1, 2 or 3", library);
  }
  const bool was_serial = chosen_library.exchange(library) == kSerial;
  if (library == kSerial) return omp_set_num_threads(1);
  if (was_serial) omp_set_num_threads(base::settings().icvs.threads);
}

GANTRY_API void kmp_set_library_serial() { kmp_set_library(kSerial); }
GANTRY_API void kmp_set_library_turnaround() { kmp_set_library(kTurnaround); }
GANTRY_API void kmp_set_library_throughput() { kmp_set_library(kThroughput); }

// Takes "NAME=value|NAME=value".
GANTRY_API void kmp_set_defaults(const char* text) {
  if (base::settings_are_read()) {
    return base::warn("kmp_set_defaults(\"%s\") is ignored: call it before any other use of OpenMP",
                      text);
  }
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view item = rest.substr(0, rest.find_first_of("|\n"));
    rest.remove_prefix(std::min(rest.size(), item.size() + 1));
    const size_t equals = item.find('=');
    if (equals == std::string_view::npos) continue;
    setenv(std::string(base::trim(item.substr(0, equals))).c_str(),
           std::string(item.substr(equals + 1)).c_str(), /*replace=*/1);
  }
}

// Gantry has none of the warnings or buffers that these are about.
GANTRY_API void kmp_set_warnings_on() {}
GANTRY_API void kmp_set_warnings_off() {}
GANTRY_API void kmp_set_disp_num_buffers(int /*count*/) {}

GANTRY_API int kmp_get_num_known_threads() {
  team::current();
  return team::Thread::count();
}

GANTRY_API int kmp_get_cancellation_status(int kind) {
  return team::is_cancelled(team::current(), static_cast<abi::CancelKind>(kind)) ? 1 : 0;
}

GANTRY_API int kmp_get_affinity_max_proc() {
  const int known = base::initial_cpus().cpus().back() + 1;
  return std::max(known, static_cast<int>(sysconf(_SC_NPROCESSORS_CONF)));
}

GANTRY_API void kmp_create_affinity_mask(kmp_affinity_mask_t* mask) { *mask = new base::CpuSet; }

GANTRY_API void kmp_destroy_affinity_mask(kmp_affinity_mask_t* mask) {
  delete static_cast<base::CpuSet*>(std::exchange(*mask, nullptr));
}

GANTRY_API int kmp_set_affinity_mask_proc(int cpu, kmp_affinity_mask_t* mask) {
  const int error = check_cpu(cpu);
  if (error == 0) cpus_in(mask, __func__).add(cpu);
  return error;
}

GANTRY_API int kmp_unset_affinity_mask_proc(int cpu, kmp_affinity_mask_t* mask) {
  const int error = check_cpu(cpu);
  if (error == 0) cpus_in(mask, __func__).remove(cpu);
  return error;
}

GANTRY_API int kmp_get_affinity_mask_proc(int cpu, kmp_affinity_mask_t* mask) {
  if (check_cpu(cpu) == -1) return -1;
  return cpus_in(mask, __func__).contains(cpu) ? 1 : 0;
}

GANTRY_API int kmp_get_affinity(kmp_affinity_mask_t* mask) {
  team::current();
  cpus_in(mask, __func__) = base::cpus_of_this_thread();
  return 0;
}

GANTRY_API int kmp_set_affinity(kmp_affinity_mask_t* mask) {
  team::current();  // First, or the narrowed mask would pass for the process's.
  return base::bind_this_thread(cpus_in(mask, __func__)) ? 0 : -1;
}

GANTRY_API int kmp_set_thread_affinity_mask_initial() {
  return base::bind_this_thread(base::initial_cpus()) ? 0 : -1;
}

GANTRY_API void* kmp_malloc(size_t size) { return kmp_aligned_malloc(size, 1); }

GANTRY_API void* kmp_aligned_malloc(size_t size, size_t alignment) {
  if (!std::has_single_bit(alignment)) return nullptr;
  return omp_aligned_alloc(alignment, std::max<size_t>(size, 1), omp_default_mem_alloc);
}

GANTRY_API void* kmp_calloc(size_t count, size_t size) {
  return count == 0 || size == 0 ? kmp_malloc(0) : omp_calloc(count, size, omp_default_mem_alloc);
}

GANTRY_API void* kmp_realloc(void* block, size_t size) {
  return omp_realloc(block, size, omp_default_mem_alloc, omp_default_mem_alloc);
}

GANTRY_API void kmp_free(void* block) { omp_free(block, omp_default_mem_alloc); }

GANTRY_ALIAS(kmpc_aligned_malloc, kmp_aligned_malloc);
GANTRY_ALIAS(kmpc_calloc, kmp_calloc);
GANTRY_ALIAS(kmpc_free, kmp_free);
GANTRY_ALIAS(kmpc_get_affinity_mask_proc, kmp_get_affinity_mask_proc);
GANTRY_ALIAS(kmpc_malloc, kmp_malloc);
GANTRY_ALIAS(kmpc_realloc, kmp_realloc);
GANTRY_ALIAS(kmpc_set_affinity_mask_proc, kmp_set_affinity_mask_proc);
GANTRY_ALIAS(kmpc_set_blocktime, kmp_set_blocktime);
GANTRY_ALIAS(kmpc_set_defaults, kmp_set_defaults);
GANTRY_ALIAS(kmpc_set_disp_num_buffers, kmp_set_disp_num_buffers);
GANTRY_ALIAS(kmpc_set_library, kmp_set_library);
GANTRY_ALIAS(kmpc_set_stacksize, kmp_set_stacksize);
GANTRY_ALIAS(kmpc_set_stacksize_s, kmp_set_stacksize_s);
GANTRY_ALIAS(kmpc_unset_affinity_mask_proc, kmp_unset_affinity_mask_proc);

// Fortran's spellings, which take their arguments by reference.

GANTRY_ALIAS(kmp_create_affinity_mask_, kmp_create_affinity_mask);
GANTRY_ALIAS(kmp_destroy_affinity_mask_, kmp_destroy_affinity_mask);
GANTRY_ALIAS(kmp_get_affinity_, kmp_get_affinity);
GANTRY_ALIAS(kmp_get_affinity_max_proc_, kmp_get_affinity_max_proc);
GANTRY_ALIAS(kmp_get_blocktime_, kmp_get_blocktime);
GANTRY_ALIAS(kmp_get_library_, kmp_get_library);
GANTRY_ALIAS(kmp_get_num_known_threads_, kmp_get_num_known_threads);
GANTRY_ALIAS(kmp_get_stacksize_, kmp_get_stacksize);
GANTRY_ALIAS(kmp_get_stacksize_s_, kmp_get_stacksize_s);
GANTRY_ALIAS(kmp_set_affinity_, kmp_set_affinity);
GANTRY_ALIAS(kmp_set_disp_num_buffers_, kmp_set_disp_num_buffers);
GANTRY_ALIAS(kmp_set_library_serial_, kmp_set_library_serial);
GANTRY_ALIAS(kmp_set_library_throughput_, kmp_set_library_throughput);
GANTRY_ALIAS(kmp_set_library_turnaround_, kmp_set_library_turnaround);
GANTRY_ALIAS(kmp_set_warnings_off_, kmp_set_warnings_off);
GANTRY_ALIAS(kmp_set_warnings_on_, kmp_set_warnings_on);

GANTRY_API void kmp_set_blocktime_(const int* time) { kmp_set_blocktime(*time); }
GANTRY_API void kmp_set_library_(const int* library) { kmp_set_library(*library); }
GANTRY_API void kmp_set_stacksize_(const int* bytes) { kmp_set_stacksize(*bytes); }
GANTRY_API void kmp_set_stacksize_s_(const size_t* bytes) { kmp_set_stacksize_s(*bytes); }
GANTRY_API void* kmp_malloc_(const size_t* size) { return kmp_malloc(*size); }
GANTRY_API void kmp_free_(void* const* block) { kmp_free(*block); }

GANTRY_API void kmp_set_defaults_(const char* text, size_t length) {
  kmp_set_defaults(std::string(text, length).c_str());
}

GANTRY_API int kmp_get_cancellation_status_(const int* kind) {
  return kmp_get_cancellation_status(*kind);
}

GANTRY_API void* kmp_aligned_malloc_(const size_t* size, const size_t* alignment) {
  return kmp_aligned_malloc(*size, *alignment);
}

GANTRY_API void* kmp_calloc_(const size_t* count, const size_t* size) {
  return kmp_calloc(*count, *size);
}

GANTRY_API void* kmp_realloc_(void* const* block, const size_t* size) {
  return kmp_realloc(*block, *size);
}

GANTRY_API int kmp_set_affinity_mask_proc_(const int* cpu, kmp_affinity_mask_t* mask) {
  return kmp_set_affinity_mask_proc(*cpu, mask);
}

GANTRY_API int kmp_unset_affinity_mask_proc_(const int* cpu, kmp_affinity_mask_t* mask) {
  return kmp_unset_affinity_mask_proc(*cpu, mask);
}

GANTRY_API int kmp_get_affinity_mask_proc_(const int* cpu, kmp_affinity_mask_t* mask) {
  return kmp_get_affinity_mask_proc(*cpu, mask);
}

}  // namespace gantry::entry
