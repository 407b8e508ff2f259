// The functions of ROCr, AMD's HSA runtime, which is opened when it is first needed.
#pragma once

// The header knows the byte order only of x86.
#ifndef __x86_64__
#define LITTLEENDIAN_CPU
#endif

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <string>
#include <type_traits>

#include "base/status.h"

namespace gantry::hsa {

// These are newer than the headers that Gantry builds against.
inline constexpr int kAgentInfoClockRate = 0xA016;         ///< A uint64_t, in Hz.
inline constexpr int kAgentInfoNearestCpu = 0xA113;        ///< An hsa_agent_t.
inline constexpr int kAgentInfoMemoryProperties = 0xA114;  ///< 64 flags, in 8 bytes.
inline constexpr uint8_t kIsApuFlag = 1 << 1;              ///< In the first of those bytes.
inline constexpr int kHardwareExceptionEvent = 1;  ///< Like a memory fault, it starts with a GPU.

/// Such as "HSA_STATUS_ERROR_OUT_OF_RESOURCES".
std::string name_of(hsa_status_t code);

/// Success, or a failure that names the call and the error.
base::Status status_of(const char* call, hsa_status_t code);

template <class Signature>
struct Function;

/// A function of ROCr. If it returns an hsa_status_t, calling it gives a base::Status.
template <class Result, class... Parameters>
struct Function<Result(Parameters...)> {
  const char* name;
  Result (*unchecked)(Parameters...) = nullptr;

  auto operator()(Parameters... arguments) const {
    if constexpr (std::is_same_v<Result, hsa_status_t>) {
      return status_of(name, unchecked(arguments...));
    } else {
      return unchecked(arguments...);
    }
  }
};

// Every function that Gantry uses, without its "hsa_".
#define GANTRY_ROCR_FUNCTIONS(X)           \
  X(init)                                  \
  X(status_string)                         \
  X(system_get_info)                       \
  X(iterate_agents)                        \
  X(agent_get_info)                        \
  X(agent_iterate_isas)                    \
  X(isa_get_info_alt)                      \
  X(amd_agent_iterate_memory_pools)        \
  X(amd_memory_pool_get_info)              \
  X(amd_agent_memory_pool_get_info)        \
  X(amd_memory_pool_allocate)              \
  X(amd_memory_pool_free)                  \
  X(amd_agents_allow_access)               \
  X(amd_memory_lock)                       \
  X(amd_memory_unlock)                     \
  X(amd_pointer_info)                      \
  X(amd_memory_async_copy)                 \
  X(amd_memory_async_copy_rect)            \
  X(signal_create)                         \
  X(signal_load_scacquire)                 \
  X(signal_silent_store_relaxed)           \
  X(signal_store_screlease)                \
  X(signal_wait_scacquire)                 \
  X(queue_create)                          \
  X(queue_destroy)                         \
  X(queue_add_write_index_relaxed)         \
  X(queue_load_read_index_scacquire)       \
  X(amd_profiling_set_profiler_enabled)    \
  X(amd_profiling_get_dispatch_time)       \
  X(amd_register_system_event_handler)     \
  X(code_object_reader_create_from_memory) \
  X(code_object_reader_destroy)            \
  X(executable_create_alt)                 \
  X(executable_load_agent_code_object)     \
  X(executable_freeze)                     \
  X(executable_iterate_agent_symbols)      \
  X(executable_symbol_get_info)            \
  X(executable_destroy)

struct Rocr {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name that is declared.
#define GANTRY_DECLARE(name) Function<decltype(hsa_##name)> name{"hsa_" #name};
  GANTRY_ROCR_FUNCTIONS(GANTRY_DECLARE)
#undef GANTRY_DECLARE
};

/// Usable once start_rocr() has succeeded.
inline constinit Rocr rocr;

/// Opens and initialises ROCr, for good. Call it once. A failure says what the machine lacks.
base::Status start_rocr();

/// A callback for ROCr's iterations that appends each item to the std::vector at `list`.
template <class List>
hsa_status_t append_to(typename List::value_type item, void* list) {
  static_cast<List*>(list)->push_back(item);
  return HSA_STATUS_SUCCESS;
}

}  // namespace gantry::hsa
