// The `parse` and `show` functions (see Variable) of variables whose values have several parts.
#pragma once

#include <string>

#include "base/environment/variables.h"

namespace gantry::base {

/// OMP_NUM_THREADS.
bool parse_thread_list(Variable::Input& input, Settings& settings);
std::string show_thread_list(const Settings& settings);

/// OMP_SCHEDULE.
bool parse_schedule(Variable::Input& input, Settings& settings);
std::string show_schedule(const Settings& settings);

/// OMP_PLACES, which also turns binding on.
bool parse_place_list(Variable::Input& input, Settings& settings);

/// OMP_PROC_BIND, which comes after OMP_PLACES and supplies the default places if there are none.
bool parse_binding_list(Variable::Input& input, Settings& settings);
std::string show_binding_list(const Settings& settings);

inline constexpr int64_t kKibibyte = 1024;
inline constexpr int64_t kMebibyte = 1024 * kKibibyte;
inline constexpr int64_t kGibibyte = 1024 * kMebibyte;

/// A size as OMP_STACKSIZE has it, in bytes. Zero shows as nothing.
std::optional<size_t> parse_size(std::string_view text, int64_t least, int64_t most,
                                 int64_t plain_unit = kKibibyte);
std::string show_size(size_t bytes);

/// The reverse of parse_device_list().
std::string show_device_list(const std::vector<DeviceRequest>& requests);

}  // namespace gantry::base
