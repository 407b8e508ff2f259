// The table of environment variables, and the parsers of the simple ones.
#include "base/environment/variables.h"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "base/environment/compound_values.h"
#include "base/environment/other_variables.h"
#include "base/scanner.h"

namespace gantry::base {
namespace {

using Input = Variable::Input;

constexpr bool kPerDevice = true;

constexpr auto kBooleans = std::to_array<Keyword<bool>>({{"true", true},
                                                         {"false", false},
                                                         {"1", true},
                                                         {"0", false},
                                                         {"yes", true},
                                                         {"no", false},
                                                         {"on", true},
                                                         {"off", false}});
constexpr auto kZeroCopyChoices =
    std::to_array<Keyword<ZeroCopy>>({{"auto", ZeroCopy::kOnApus},
                                      {"true", ZeroCopy::kWhereverPossible},
                                      {"false", ZeroCopy::kNowhere},
                                      {"1", ZeroCopy::kWhereverPossible},
                                      {"0", ZeroCopy::kNowhere}});
constexpr auto kSwitches = std::to_array<Keyword<bool>>({{"enabled", true}, {"disabled", false}});
constexpr auto kWaitPolicies = std::to_array<Keyword<WaitPolicy>>(
    {{"active", WaitPolicy::kActive}, {"passive", WaitPolicy::kPassive}});
constexpr auto kOffloadPolicies =
    std::to_array<Keyword<OffloadPolicy>>({{"default", OffloadPolicy::kDefault},
                                           {"mandatory", OffloadPolicy::kMandatory},
                                           {"disabled", OffloadPolicy::kDisabled}});
constexpr auto kDisplays =
    std::to_array<Keyword<DisplayEnvironment>>({{"false", DisplayEnvironment::kOff},
                                                {"true", DisplayEnvironment::kOn},
                                                {"verbose", DisplayEnvironment::kVerbose}});

/// The value if `text` is one of `keywords` and nothing more.
template <typename Keywords>
auto only_keyword(std::string_view text, const Keywords& keywords) {
  Scanner scanner(text);
  const auto value = scanner.keyword(keywords);
  return scanner.at_end() ? value : std::nullopt;
}

/// The value if `text` is an integer of at least `least` and nothing more.
std::optional<int> only_integer(std::string_view text, int least) {
  Scanner scanner(text);
  const std::optional<int> value = scanner.integer(least, INT_MAX);
  return scanner.at_end() ? value : std::nullopt;
}

template <typename T>
bool store(T& field, std::optional<T> value) {
  if (!value) return false;
  field = std::move(*value);
  return true;
}

/// A variable that is one of `kKeywords`, kept in `kField`.
template <auto kField, const auto& kKeywords>
constexpr Variable choice(std::string_view name, std::string_view expected) {
  return {name, expected,
          [](Input& in, Settings& s) { return store(s.*kField, only_keyword(in.text, kKeywords)); },
          [](const Settings& s) { return name_of(kKeywords, s.*kField); }};
}

/// A variable that is a positive limit on devices and the host alike, kept in `kField`.
template <auto kField>
constexpr Variable limit(std::string_view name) {
  return {name, "a positive integer",
          [](Input& in, Settings& s) { return store(s.*kField, only_integer(in.text, 1)); },
          [](const Settings& s) { return std::to_string(s.*kField); }, kPerDevice};
}

/// A variable that is a size from `kLeast` to `kMost` bytes, kept in `kField`.
template <auto kField, int64_t kLeast, int64_t kMost>
constexpr Variable size(std::string_view name, std::string_view expected) {
  return {
      name, expected,
      [](Input& in, Settings& s) { return store(s.*kField, parse_size(in.text, kLeast, kMost)); },
      [](const Settings& s) { return show_size(s.*kField); }};
}

/// Another runtime's name for a variable.
constexpr Variable synonym(std::string_view name, std::string_view expected,
                           bool (*parse)(Input&, Settings&)) {
  return {name, expected, parse, nullptr};
}

template <auto kField, int64_t kLeast, int64_t kMost, int64_t kPlainUnit>
bool parse_bytes(Input& input, Settings& settings) {
  return store(settings.*kField, parse_size(input.text, kLeast, kMost, kPlainUnit));
}

bool parse_thread_limit(Input& input, Settings& settings) {
  return store(settings.icvs.thread_limit, only_integer(input.text, 1));
}

bool parse_show_settings(Input& input, Settings& settings) {
  const std::optional<bool> on = only_keyword(input.text, kBooleans);
  if (on == true) settings.display_environment = DisplayEnvironment::kVerbose;
  return on.has_value();
}

bool set_active_levels(Settings& settings, int levels) {
  settings.icvs.max_active_levels = static_cast<uint8_t>(std::min(levels, kMaxActiveLevels));
  settings.active_levels_are_set = true;
  return true;
}

bool parse_nested(Input& input, Settings& settings) {
  const std::optional<bool> nested = only_keyword(input.text, kBooleans);
  return nested && set_active_levels(settings, *nested ? kMaxActiveLevels : 1);
}

bool parse_active_levels(Input& input, Settings& settings) {
  const std::optional<int> levels = only_integer(input.text, 0);
  return levels && set_active_levels(settings, *levels);
}

bool parse_default_device(Input& input, Settings& settings) {
  if (!store(settings.icvs.default_device, only_integer(input.text, 0))) return false;
  settings.default_device_is_set = true;
  return true;
}

bool parse_display(Input& input, Settings& settings) {
  if (const std::optional<bool> on = only_keyword(input.text, kBooleans)) {
    settings.display_environment = *on ? DisplayEnvironment::kOn : DisplayEnvironment::kOff;
    return true;
  }
  return store(settings.display_environment, only_keyword(input.text, kDisplays));
}

/// Case and spaces count in a format. A line ending does not: it comes from a script's editor.
bool parse_affinity_format(Input& input, Settings& settings) {
  settings.affinity_format = input.text.substr(0, input.text.find_last_not_of("\r\n") + 1);
  return true;
}

bool parse_default_allocator(Input& input, Settings& settings) {
  if (!store(settings.allocator, parse_allocator(input.text))) return false;
  settings.allocator_text = lower_case(input.text);
  std::erase_if(settings.allocator_text, [](char c) { return c <= ' '; });
  return true;
}

/// A variable that takes any text, without the spaces around it.
template <std::string Settings::* kField>
constexpr Variable text(std::string_view name) {
  return {name, "any text",
          [](Input& input, Settings& settings) {
            settings.*kField = trim(input.text);
            return true;
          },
          [](const Settings& settings) { return settings.*kField; }};
}

bool parse_tool_log(Input& input, Settings& settings) {
  const std::string word = lower_case(trim(input.text));
  const bool is_keyword = word == "disabled" || word == "stdout" || word == "stderr";
  settings.tool_verbose_init = is_keyword ? word : trim(input.text);
  return true;
}

bool parse_devices(Input& input, Settings& settings) {
  if (!store(settings.devices, parse_device_list(input.text))) return false;
  settings.devices_are_set = true;
  return true;
}

bool parse_served_devices(Input& input, Settings& settings) {
  const auto requests = parse_device_list(input.text);
  return requests && !names_mpi(*requests) && store(settings.served_devices, requests);
}

bool parse_info(Input& input, Settings& settings) {
  if (!store(settings.info_bits, parse_info_bits(input.text))) return false;
  settings.log = topics_of_info_bits(settings.info_bits);
  return true;
}

constexpr std::string_view kTrueOrFalse = "true or false";
constexpr std::string_view kNotNegative = "an integer that is not negative";
constexpr std::string_view kSubset = "counts of sockets, cores and threads, such as 1s,4c@2,1t";
static_assert(kMaxThreads == 32768 && kMaxDevicesPerBackend == 64,
              "the warnings name these limits");

// As in their own runtimes, the GOMP_ variables yield to OpenMP's and the KMP_ ones override them.
constexpr auto kVariables = std::to_array<Variable>({
    synonym("GOMP_CPU_AFFINITY", "CPUs and ranges of them, such as 0 3 4-15:2", parse_cpu_affinity),
    synonym("GOMP_STACKSIZE", "a size from 16K to 1024G, in K if there is no unit",
            parse_bytes<&Settings::stack_size, 16 * kKibibyte, 1024 * kGibibyte, kKibibyte>),
    synonym("GOMP_SPINCOUNT", "infinite, or an integer with an optional k, M, G or T",
            parse_spin_count),
    synonym("LIBOMPTARGET_HEAP_SIZE", "a size from 1M to 32G, in bytes if there is no unit",
            parse_bytes<&Settings::gpu_heap_size, kMebibyte, 32 * kGibibyte, 1>),
    synonym("LIBOMPTARGET_STACK_SIZE", "a size from 1K to 512K, in bytes if there is no unit",
            parse_bytes<&Settings::gpu_stack_size, kKibibyte, 512 * kKibibyte, 1>),
    {"OMP_NUM_THREADS", "an integer from 1 to 32768, or a list of them such as 4,2",
     parse_thread_list, show_thread_list, kPerDevice},
    {"OMP_DYNAMIC", kTrueOrFalse,
     [](Input& in, Settings& s) { return store(s.icvs.dynamic, only_keyword(in.text, kBooleans)); },
     [](const Settings& s) { return name_of(kBooleans, s.icvs.dynamic); }, kPerDevice},
    {"OMP_THREAD_LIMIT", "a positive integer", parse_thread_limit,
     [](const Settings& s) { return std::to_string(s.icvs.thread_limit); }, kPerDevice},
    {"OMP_NESTED", kTrueOrFalse, parse_nested,
     [](const Settings& s) { return name_of(kBooleans, s.icvs.max_active_levels > 1); },
     kPerDevice},
    {"OMP_MAX_ACTIVE_LEVELS", kNotNegative, parse_active_levels,
     [](const Settings& s) { return std::to_string(s.icvs.max_active_levels); }, kPerDevice},
    {"OMP_SCHEDULE",
     "static, dynamic, guided or auto, with an optional modifier and positive chunk size, as in "
     "monotonic:dynamic,4",
     parse_schedule, show_schedule, kPerDevice},
    {"OMP_PLACES",
     "threads, cores, ll_caches, numa_domains or sockets, with an optional count as in cores(4), "
     "or a list of places such as {0,1},{2:2}",
     parse_place_list, [](const Settings& s) { return describe_places(s.places); }},
    {"OMP_PROC_BIND", "true, false, or a list of primary, close and spread", parse_binding_list,
     show_binding_list},
    size<&Settings::stack_size, 16 * kKibibyte, 1024 * kGibibyte>(
        "OMP_STACKSIZE",
        "a size from 16K to 1024G: an integer and B, K, M or G, or K if there is no unit"),
    choice<&Settings::wait_policy, kWaitPolicies>("OMP_WAIT_POLICY", "active or passive"),
    choice<&Settings::cancellation, kBooleans>("OMP_CANCELLATION", kTrueOrFalse),
    {"OMP_MAX_TASK_PRIORITY", kNotNegative,
     [](Input& in, Settings& s) { return store(s.max_task_priority, only_integer(in.text, 0)); },
     [](const Settings& s) { return std::to_string(s.max_task_priority); }},
    limit<&Settings::teams>("OMP_NUM_TEAMS"),
    limit<&Settings::teams_thread_limit>("OMP_TEAMS_THREAD_LIMIT"),
    {"OMP_DEFAULT_DEVICE", kNotNegative, parse_default_device,
     [](const Settings& s) { return std::to_string(s.icvs.default_device); }},
    choice<&Settings::offload, kOffloadPolicies>("OMP_TARGET_OFFLOAD",
                                                 "default, mandatory or disabled"),
    {"OMP_ALLOCATOR",
     "a predefined allocator such as omp_high_bw_mem_alloc, or a memory space with optional traits "
     "such as omp_default_mem_space:alignment=64,pinned=true",
     parse_default_allocator, [](const Settings& s) { return s.allocator_text; }},
    {"OMP_DISPLAY_ENV", "true, false or verbose", parse_display,
     [](const Settings& s) { return name_of(kDisplays, s.display_environment); }},
    choice<&Settings::display_affinity, kBooleans>("OMP_DISPLAY_AFFINITY", kTrueOrFalse),
    {"OMP_AFFINITY_FORMAT", "any text", parse_affinity_format,
     [](const Settings& s) { return s.affinity_format; }},
    choice<&Settings::tool, kSwitches>("OMP_TOOL", "enabled or disabled"),
    text<&Settings::tool_libraries>("OMP_TOOL_LIBRARIES"),
    {"OMP_TOOL_VERBOSE_INIT", "any text", parse_tool_log,
     [](const Settings& s) { return s.tool_verbose_init; }},
    choice<&Settings::debug, kSwitches>("OMP_DEBUG", "enabled or disabled"),
    {"KMP_BLOCKTIME", "infinite, or an integer with an optional ms or us", parse_block_time,
     show_block_time},
    synonym("KMP_LIBRARY", "throughput, turnaround or serial", parse_library),
    synonym("KMP_STACKSIZE", "a size from 16K to 1024G, in bytes if there is no unit",
            parse_bytes<&Settings::stack_size, 16 * kKibibyte, 1024 * kGibibyte, 1>),
    synonym("KMP_ALL_THREADS", "a positive integer", parse_thread_limit),
    synonym("KMP_DEVICE_THREAD_LIMIT", "a positive integer", parse_thread_limit),
    synonym("KMP_AFFINITY",
            "modifiers and a type, such as granularity=fine,compact,1,0 or "
            "proclist=[0,2-5],explicit",
            parse_affinity),
    synonym("KMP_PLACE_THREADS", kSubset, parse_hardware_subset),
    synonym("KMP_HW_SUBSET", kSubset, parse_hardware_subset),
    choice<&Settings::reduces_in_order, kBooleans>("KMP_DETERMINISTIC_REDUCTION", kTrueOrFalse),
    choice<&Settings::loops_are_monotonic, kBooleans>("KMP_FORCE_MONOTONIC_DYNAMIC_SCHEDULE",
                                                      kTrueOrFalse),
    choice<&Settings::inherits_float_control, kBooleans>("KMP_INHERIT_FP_CONTROL", kTrueOrFalse),
    synonym("KMP_SETTINGS", kTrueOrFalse, parse_show_settings),
    {"GANTRY_DEVICES",
     "a list of cpu, cuda, hsa, sim and mpi, each at most once and with an optional count up to "
     "64, such as cuda,cpu:4",
     parse_devices, [](const Settings& s) { return show_device_list(s.devices); }},
    {"GANTRY_MPI_DEVICES", "a list as in GANTRY_DEVICES, but without mpi", parse_served_devices,
     [](const Settings& s) { return show_device_list(s.served_devices); }},
    size<&Settings::gpu_heap_size, kMebibyte, 32 * kGibibyte>(
        "GANTRY_GPU_HEAP_SIZE",
        "a size from 1M to 32G: an integer and B, K, M or G, or K if there is no unit"),
    size<&Settings::gpu_stack_size, kKibibyte, 512 * kKibibyte>(
        "GANTRY_GPU_STACK_SIZE",
        "a size from 1K to 512K: an integer and B or K, or K if there is no unit"),
    choice<&Settings::zero_copy, kZeroCopyChoices>("GANTRY_ZERO_COPY", "auto, true or false"),
    text<&Settings::cache_directory>("GANTRY_CACHE_DIR"),
    text<&Settings::profile_file>("LIBOMPTARGET_PROFILE"),
    {"LIBOMPTARGET_INFO", "an integer of 32 bits, such as 48, 0x30 or -1", parse_info,
     [](const Settings& s) { return std::to_string(s.info_bits); }},
    {"GANTRY_LOG", kLogTopicsExpected,
     [](Input& in, Settings& s) { return store(s.log, parse_log_topics(in.text)); },
     [](const Settings& s) { return show_log_topics(s.log); }},
});

}  // namespace

std::span<const Variable> variables() { return kVariables; }

}  // namespace gantry::base
