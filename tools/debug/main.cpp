// gantry-where, which does the work of `gantry where`: it asks the OMPD library about every thread.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "tools/common/exit_status.h"
#include "tools/debug/ompd/extensions.h"
#include "tools/debug/stopped_program.h"

namespace gantry::debug {
namespace {

constexpr ompd_thread_id_t kLwp = 1;
constexpr size_t kMostScopes = 12;  // Of a thread's tasks and regions.

const StoppedProgram& program_of(ompd_address_space_context_t* context) {
  return *reinterpret_cast<const StoppedProgram*>(context);
}

constexpr ompd_callbacks_t kCallbacks{
    .alloc_memory =
        [](ompd_size_t bytes, void** block) {
          *block = std::malloc(bytes);
          return *block != nullptr ? ompd_rc_ok : ompd_rc_nomem;
        },
    .free_memory =
        [](void* block) {
          std::free(block);
          return ompd_rc_ok;
        },
    .symbol_addr_lookup =
        [](ompd_address_space_context_t* context, ompd_thread_context_t* /*thread*/,
           const char* name, ompd_address_t* address, const char* /*file*/) {
          address->address = program_of(context).find_symbol(name).value_or(0);
          return address->address != 0 ? ompd_rc_ok : ompd_rc_error;
        },
    .read_memory =
        [](ompd_address_space_context_t* context, ompd_thread_context_t* /*thread*/,
           const ompd_address_t* from, ompd_size_t bytes, void* copy) {
          return program_of(context).read(from->address, {static_cast<std::byte*>(copy), bytes})
                     ? ompd_rc_ok
                     : ompd_rc_error;
        }};

/// A line of the report. Source lines are looked up at the end, when the program runs again.
struct Line {
  std::string text;
  uintptr_t code = 0;
};

/// The handles that it gets are not released, since the process ends with the report.
class Survey {
 public:
  explicit Survey(StoppedProgram& program) : program_(program) {
    ompd_word_t version = 0;
    ompd_get_api_version(&version);
    ompd_initialize(version, &kCallbacks);
    const ompd_rc_t result =
        ompd_process_initialize(reinterpret_cast<ompd_address_space_context_t*>(&program), &space_);
    if (result == ompd_rc_incompatible)
      throw std::runtime_error(
          "the program runs on another release of Gantry. Use that one's 'gantry where'.");
    if (result != ompd_rc_ok)
      throw std::runtime_error(
          "the program does not run on Gantry, or its libgantry.so is gone or older.");
    int has_more = 1;
    for (ompd_icv_id_t id = ompd_icv_undefined; has_more != 0;) {
      const char* name = nullptr;
      ompd_scope_t scope{};
      if (ompd_enumerate_icvs(space_, id, &id, &name, &scope, &has_more) != ompd_rc_ok) break;
      icvs_[name] = {id, scope};
    }
  }

  std::vector<Line> report() {
    std::vector<pid_t> idle;
    size_t strangers = 0;
    for (const auto& [id, stack] : program_.stacks()) {
      ompd_thread_handle_t* thread = nullptr;
      ompd_word_t state = 0;
      GantryWait wait{};
      const auto own = std::ranges::find_if(
          stack, [&](uintptr_t code) { return !program_.is_in_runtime(code); });
      if (ompd_get_thread_handle(space_, kLwp, sizeof id, &id, &thread) != ompd_rc_ok) {
        ++strangers;
        continue;
      }
      const bool is_of_idle_device = own == stack.end() &&
                                     gantry_ompd_get_wait(thread, &wait) == ompd_rc_ok &&
                                     wait.what == base::Wait::kRuntime;
      if (is_of_idle_device ||
          (ompd_get_state(thread, &state, nullptr) == ompd_rc_ok && state == ompt_state_idle)) {
        idle.push_back(id);
        continue;
      }
      lines_.push_back({.text = fmt::format("thread {} {}", id, activity_of(thread)),
                        .code = own != stack.end() ? *own : 0});
      add_scopes(thread);
    }
    if (!idle.empty())
      lines_.push_back({.text = fmt::format("idle workers: {}", fmt::join(idle, ", "))});
    if (strangers > 0)
      lines_.push_back({.text = fmt::format("threads that have not used OpenMP: {}", strangers)});
    add_device_work();
    return lines_;
  }

 private:
  ompd_word_t icv(void* handle, const char* name) const {
    const auto& [id, scope] = icvs_.at(name);
    ompd_word_t value = 0;
    ompd_get_icv_from_scope(handle, scope, id, &value);
    return value;
  }

  /// The threads of a team, by their numbers in it. They are 0 and null where one has yet to start.
  struct TeamMember {
    pid_t id = 0;
    ompd_thread_handle_t* thread = nullptr;
  };
  const std::vector<TeamMember>& members_of(ompd_parallel_handle_t* region) {
    for (const auto& [known, members] : teams_) {
      if (is_same(known, region)) return members;
    }
    std::vector<TeamMember> members(icv(region, "team-size-var"));
    for (int number = 0; TeamMember& member : members) {
      if (ompd_get_thread_in_parallel(region, number++, &member.thread) == ompd_rc_ok)
        ompd_get_thread_id(member.thread, kLwp, sizeof member.id, &member.id);
    }
    return teams_.emplace_back(region, std::move(members)).second;
  }

  static bool is_same(ompd_parallel_handle_t* one, ompd_parallel_handle_t* other) {
    int order = 1;
    ompd_parallel_handle_compare(one, other, &order);
    return order == 0;
  }

  /// The threads of its team that have not come to the barrier.
  std::vector<pid_t> missing_at_barrier(ompd_thread_handle_t* thread) {
    ompd_parallel_handle_t* region = nullptr;
    std::vector<pid_t> missing;
    if (ompd_get_curr_parallel_handle(thread, &region) != ompd_rc_ok) return missing;
    for (const TeamMember& member : members_of(region)) {
      GantryWait wait{};
      ompd_parallel_handle_t* its_region = nullptr;
      const bool has_come =
          gantry_ompd_get_wait(member.thread, &wait) == ompd_rc_ok &&
          wait.what <= base::Wait::kRegionEnd &&
          ompd_get_curr_parallel_handle(member.thread, &its_region) == ompd_rc_ok &&
          is_same(region, its_region);
      if (!has_come) missing.push_back(member.id);
    }
    return missing;
  }

  std::string activity_of(ompd_thread_handle_t* thread) {
    using base::Wait;
    GantryWait wait{};
    if (gantry_ompd_get_wait(thread, &wait) != ompd_rc_ok) return "runs";
    if (wait.what == Wait::kDevice) return fmt::format("waits for device {}", wait.device);
    std::string text = fmt::format(
        "waits {}", wait.is_critical ? "for a critical construct" : describe(wait.what));
    if (wait.holder != 0) return text + fmt::format(", which thread {} holds", wait.holder);
    if (wait.what <= Wait::kRegionEnd) {
      const std::vector<pid_t> missing = missing_at_barrier(thread);
      if (!missing.empty()) text += fmt::format(" (missing: thread {})", fmt::join(missing, ", "));
    } else if (wait.what <= Wait::kDependences) {
      text += fmt::format(" (incomplete children: {}, unfulfilled events: {})", wait.children,
                          wait.events);
    }
    return text;
  }

  void add_scopes(ompd_thread_handle_t* thread) {
    pid_t id = 0;
    ompd_get_thread_id(thread, kLwp, sizeof id, &id);
    ompd_task_handle_t* task = nullptr;
    ompd_rc_t result = ompd_get_curr_task_handle(thread, &task);
    for (size_t count = 0; result == ompd_rc_ok;
         result = ompd_get_scheduling_task_handle(task, &task)) {
      if (++count > kMostScopes) return lines_.push_back({.text = "  in more tasks and regions"});
      ompd_address_t code{};
      ompd_parallel_handle_t* region = nullptr;
      ompd_get_task_function(task, &code);
      ompd_get_task_parallel_handle(task, &region);
      if (icv(task, "explicit-task-var") != 0) {
        lines_.push_back({.text = "  in a task", .code = code.address});
      } else if (icv(region, "levels-var") > 0) {
        const std::vector<TeamMember>& members = members_of(region);
        const auto number = std::ranges::find(members, id, &TeamMember::id) - members.begin();
        lines_.push_back({.text = fmt::format("  as number {} of {} in a parallel region", number,
                                              members.size()),
                          .code = code.address});
      } else if (code.address != 0) {
        lines_.push_back({.text = "  in a target or teams region", .code = code.address});
      }
    }
  }

  void add_device_work() {
    std::map<std::string, size_t> counts;
    const auto count = [](void* context, int device, const char* place, pid_t waiter) {
      const std::string construct =
          waiter != 0 ? fmt::format("a construct of thread {}", waiter) : "a deferred construct";
      ++(*static_cast<decltype(counts)*>(context))[fmt::format(
          "device {} works on {}{}{}", device, construct, *place != 0 ? " at " : "", place)];
    };
    gantry_ompd_visit_device_work(space_, count, &counts);
    for (const auto& [text, times] : counts)
      lines_.push_back({.text = times > 1 ? fmt::format("{} ({} times)", text, times) : text});
  }

  StoppedProgram& program_;
  ompd_address_space_handle_t* space_ = nullptr;
  std::map<std::string, std::pair<ompd_icv_id_t, ompd_scope_t>> icvs_;
  std::vector<std::pair<ompd_parallel_handle_t*, std::vector<TeamMember>>> teams_;
  std::vector<Line> lines_;
};

int show(const std::string& target) {
  constexpr size_t kMostDigits = 9;
  const bool is_process = !target.empty() && target.size() <= kMostDigits &&
                          target.find_first_not_of("0123456789") == std::string::npos;
  const auto program = is_process ? std::make_unique<StoppedProgram>(std::stoi(target))
                                  : std::make_unique<StoppedProgram>(target);
  const std::vector<Line> lines = Survey(*program).report();
  program->resume();

  std::set<uintptr_t> codes;
  for (const Line& line : lines) codes.insert(line.code);
  codes.erase(0);
  const std::map<uintptr_t, std::string> places = program->find_lines(codes);
  std::string text;
  for (const Line& line : lines)
    text +=
        command::printable(line.code != 0 ? line.text + " at " + places.at(line.code) : line.text) +
        "\n";
  return command::print_result(text);
}

}  // namespace
}  // namespace gantry::debug

int main(int count, char** words) {
  try {
    return gantry::debug::show(count > 1 ? words[1] : "");
  } catch (const std::exception& error) {
    return gantry::command::give_up(gantry::command::Failure::kGeneral, error.what());
  }
}
