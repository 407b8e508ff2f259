// What the checker finds, and the log through which `gantry check` learns of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::check {

enum class Check : uint8_t {
  kUnmapped,
  kBounds,
  kFreed,
  kMisaligned,
  kUninitialized,
  kSection,
  kHostFree,
  kRace,
  kBarrier,
  kStale,
  kCopyBack,
  kLost,
  kLeak,
  kStaleOnHost,
  kDevicePointer,
  kDeadlock,
};

enum class Severity : uint8_t { kError, kWarning, kNote };

struct CheckInfo {
  std::string_view name;
  Severity severity;
};

/// In the order of Check.
inline constexpr auto kChecks = std::to_array<CheckInfo>({
    {"unmapped", Severity::kError},
    {"bounds", Severity::kError},
    {"freed", Severity::kError},
    {"misaligned", Severity::kError},
    {"uninitialized", Severity::kError},
    {"section", Severity::kError},
    {"host-free", Severity::kError},
    {"race", Severity::kError},
    {"barrier", Severity::kError},
    {"stale", Severity::kWarning},
    {"copy-back", Severity::kWarning},
    {"lost", Severity::kWarning},
    {"leak", Severity::kNote},
    {"stale-host", Severity::kWarning},
    {"device-pointer", Severity::kError},
    {"deadlock", Severity::kError},
});

constexpr const CheckInfo& info_of(Check check) { return kChecks[static_cast<size_t>(check)]; }

/// A bit for each Check.
using Checks = uint32_t;
inline constexpr Checks kAllChecks = (1U << kChecks.size()) - 1;
constexpr Checks bit_of(Check check) { return 1U << static_cast<uint32_t>(check); }

/// Holds the Checks in decimal, a colon, and the path of the log.
inline constexpr const char* kSetupVariable = "__GANTRY_CHECK";

/// A place in the source. What is not known is empty or zero.
struct Place {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string text;  ///< Of the line.

  bool operator==(const Place&) const = default;
};

struct Note {
  std::string message;
  Place place;

  bool operator==(const Note&) const = default;
};

struct Thread {
  uint64_t team = 0;
  uint32_t number = 0;

  bool operator==(const Thread&) const = default;
};

struct Finding {
  Check check{};
  std::string message;
  Place place;
  std::string variable;
  std::optional<Thread> thread;  ///< The first that it happened to.
  std::vector<Note> notes;
  std::string fix;
  uint64_t count = 0;

  bool operator==(const Finding&) const = default;
};

/// Such as "1 byte" or "3 bytes".
std::string amount(uint64_t count, const char* noun = "byte");

/// By its name's suffix.
bool is_fortran(std::string_view file);

/// The finding's own place, and for a race or two barriers also the other one.
std::vector<Place> places_of(const Finding& finding);

/// The same for all findings of one check at the same lines, about one variable.
uint64_t id_of(const Finding& finding);

/// What would let a program be checked.
enum class Remedy : bool { kUnknown, kRebuild };

// The log is records that any number of processes append, each with one write.

std::string finding_record(const Finding& finding);
std::string count_record(uint64_t id, uint64_t count);  ///< Adds to a finding's count.
std::string refusal_record(const std::string& reason, Remedy remedy);
std::string program_record();  ///< A process has loaded device code.
std::string start_record();    ///< A process has begun to use a device.
std::string end_record();      ///< Such a process has ended by itself.
std::string launch_record();

struct Log {
  std::vector<Finding> findings;  ///< In the order in which they were first seen.
  std::string refusal;            ///< Why the program cannot be checked.
  Remedy remedy = Remedy::kUnknown;
  bool has_device_code = false;
  bool has_started = false;
  uint64_t launches = 0;
  int64_t unfinished = 0;  ///< Processes that began to use a device, and died or still run.

  bool needs_rebuilding() const { return remedy == Remedy::kRebuild || !has_device_code; }
};

/// Stops at a record that is cut short.
Log read_log(std::string_view text);

}  // namespace gantry::check
