#include "simulator/engine/report.h"

#include <algorithm>
#include <map>
#include <vector>

#include "base/diagnostics.h"
#include "simulator/engine/source_lines.h"
#include "simulator/engine/team.h"

namespace gantry::sim {
namespace {

constexpr size_t kMostGroups = 8;
constexpr size_t kMostRanges = 6;
constexpr const char* kLineAdvice = "\n  Compile with -g to see the source line";

std::string name_of_team(const Team& team) {
  const auto& [x, y, z] = team.registers().team;
  const bool is_flat = team.launch().grid[1] == 1 && team.launch().grid[2] == 1;
  const std::string number = is_flat ? base::format("%u", x) : base::format("(%u,%u,%u)", x, y, z);
  return base::format("team %s of kernel %s", number.c_str(), team.launch().kernel->name);
}

std::string name_of_thread(uint32_t number, const std::array<uint32_t, 3>& block) {
  if (block[1] == 1 && block[2] == 1) return base::format("thread %u", number);
  return base::format("thread (%u,%u,%u)", number % block[0], number / block[0] % block[1],
                      number / block[0] / block[1]);
}

/// Such as "threads 0-31, 64". The numbers are sorted.
std::string name_of_threads(const std::vector<uint32_t>& numbers) {
  std::string text = numbers.size() == 1 ? "thread " : "threads ";
  for (size_t first = 0, ranges = 0; first < numbers.size(); ++ranges) {
    if (ranges == kMostRanges) return text + base::format(" and %zu more", numbers.size() - first);
    size_t last = first;
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += base::format("%s%u", first == 0 ? "" : ", ", numbers[first]);
    if (last > first) text += base::format("-%u", numbers[last]);
    first = last + 1;
  }
  return text;
}

std::string activity_of(const Thread& thread) {
  switch (thread.wait) {
    case Wait::kBarrier:
      return base::format("waiting at barrier %u", thread.source);
    case Wait::kMeeting:
      return base::format("waiting in a warp operation with mask %#010lx", thread.mask);
    case Wait::kConvergence:
      return "waiting in a warp operation";
    case Wait::kLockstep:
      return "waiting for the rest of the wave";
    case Wait::kPoll:
      break;
  }
  return "spinning";
}

/// A line for each set of threads that do the same thing in the same place.
std::string list_threads(const Team& team) {
  struct Group {
    std::string activity;
    Trace trace;
    std::vector<uint32_t> threads;
  };
  std::vector<Group> groups;
  for (uint32_t number = 0; number < team.threads().size(); ++number) {
    const Thread& thread = team.threads()[number];
    const bool has_ended = thread.stack.mapping == nullptr;
    const std::string activity = has_ended ? "ended" : activity_of(thread);
    const Trace trace = trace_from(thread.frame, thread.stack);
    auto group = std::ranges::find_if(groups, [&](const Group& other) {
      return other.activity == activity && other.trace == trace;
    });
    if (group == groups.end()) group = groups.insert(group, {.activity = activity, .trace = trace});
    group->threads.push_back(number);
  }

  // Several places in the code may be on one line of the source.
  std::map<std::string, std::vector<uint32_t>> by_line;
  bool has_lines = false;
  for (const Group& group : std::span(groups).first(std::min(groups.size(), kMostGroups))) {
    const std::string line = source_line(*team.launch().image, group.trace);
    has_lines |= !line.empty();
    std::vector<uint32_t>& threads = by_line[group.activity + (line.empty() ? "" : " at " + line)];
    threads.insert(threads.end(), group.threads.begin(), group.threads.end());
    std::ranges::sort(threads);
  }
  std::map<uint32_t, std::string> by_thread;
  for (const auto& [activity, threads] : by_line)
    by_thread[threads.front()] = "\n  " + name_of_threads(threads) + ": " + activity;
  std::string text;
  for (const auto& [first, line] : by_thread) text += line;
  if (groups.size() > kMostGroups) text += "\n  and others elsewhere";
  return has_lines ? text : text + kLineAdvice;
}

std::string advice_on_stack(const Team& team) {
  const uint32_t bytes = team.registers().stack_bytes;
  const bool can_grow = bytes < limits_of(team.launch().image->vendor).stack_bytes;
  return base::format("\n  A thread has %u bytes. Use smaller local arrays or less recursion%s",
                      bytes, can_grow ? ", or raise GANTRY_GPU_STACK_SIZE" : "");
}

std::string advice_for(const Team& team) {
  switch (team.fault().failure) {
    case Failure::kStackOverflow:
      return advice_on_stack(team);
    case Failure::kBadAddress:
      return "\n  Check the index, and that the data is mapped. A pointer inside mapped data still "
             "holds the host's address unless what it points to is mapped through it, as in "
             "map(s.values[0:n])";
    case Failure::kMisalignedAddress:
      return "\n  An NVIDIA GPU needs the alignment of the type. Copy such data with memcpy, or "
             "declare its structure packed";
    case Failure::kBadCall:
      return "\n  That is no code of this device. A function that is called through the host's "
             "pointer needs '#pragma omp declare target indirect'";
    case Failure::kAtomicOnStack:
      return "\n  An NVIDIA GPU has none. Rebuild the program with this Gantry's compilers, which "
             "test the address first";
    case Failure::kDeadlock:
      if (!team.is_stuck_in_lockstep()) return "";
      return "\n  The lanes of an AMD wave run in lockstep, so one that spins stops the others. "
             "Use "
             "a critical construct or omp_set_lock";
    default:
      return "";
  }
}

}  // namespace

std::string describe_failure(const Team& team) {
  const Fault& fault = team.fault();
  if (fault.failure == Failure::kDeadlock) {
    return name_of_team(team) + " is deadlocked: its threads wait for something that none of " +
           "them will do" + list_threads(team) + advice_for(team);
  }
  std::string what = fault.what;
  if (fault.address) what += base::format(" 0x%zx", reinterpret_cast<uintptr_t>(*fault.address));
  std::string text =
      name_of_thread(fault.thread, team.launch().block) + " in " + name_of_team(team) + " " + what;
  if (fault.failure == Failure::kOutOfMemory) return text;
  const std::string line = source_line(*team.launch().image, trace_of(fault, team.current_stack()));
  return line.empty() ? text + advice_for(team) + kLineAdvice
                      : text + " at " + line + advice_for(team);
}

std::string describe_long_wait(const Team& team, int64_t seconds) {
  return base::format(
      "%s has waited for %ld seconds, and no running team is at work. Unless the host or another "
      "kernel ends the wait, this is a deadlock%s",
      name_of_team(team).c_str(), seconds, list_threads(team).c_str());
}

void set_failure(Outcome& outcome, Failure failure, const std::string& message) {
  outcome.failure = failure;
  outcome.message[message.copy(outcome.message.data(), outcome.message.size() - 1)] = '\0';
}

}  // namespace gantry::sim
