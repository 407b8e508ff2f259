// The kernel tells what each thread sleeps in. If all sleep on futexes with no time limit, and none
// has run between two looks, nobody is left to wake them. The threads that a library such as MPI
// keeps in `poll` do not count, as long as all the program's own wait in Gantry.
#include "checker/shadow/deadlock.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <dlfcn.h>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "base/loader.h"
#include "base/thread_id.h"
#include "base/waiting.h"
#include "checker/findings/log.h"
#include "checker/findings/sources.h"

namespace gantry::check {
namespace {

using namespace std::chrono_literals;

constexpr auto kBetweenLooks = 250ms;

struct Sleeper {
  bool is_polling;
  std::string schedule;  ///< Changes whenever the thread runs.

  bool operator==(const Sleeper&) const = default;
};
using Sleepers = std::map<pid_t, Sleeper>;

std::map<events::data::TaskId, Origin>& awaiting_events() {
  [[clang::no_destroy]] static std::map<events::data::TaskId, Origin> tasks;
  return tasks;
}

bool polls(long call) {
#ifdef SYS_poll
  if (call == SYS_poll || call == SYS_epoll_wait || call == SYS_select) return true;
#endif
  return call == SYS_ppoll || call == SYS_epoll_pwait || call == SYS_pselect6;
}

/// All the other threads, or nothing if one may yet act.
std::optional<Sleepers> look() {
  Sleepers sleepers;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", gone)) {
    const auto thread =
        static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    long call = 0;
    std::array<uint64_t, 4> arguments{};
    std::ifstream state(entry.path() / "syscall");
    if (thread == base::thread_id()) continue;
    if (!(state >> call)) return std::nullopt;
    if (call < 0) continue;  // The main thread has called pthread_exit.
    for (uint64_t& argument : arguments) state >> std::hex >> argument;
    const auto [word, operation, value, limit] = arguments;
    // Another process can end a wait on a shared futex, but pthread_join's has a thread's number.
    const bool is_private = (operation & FUTEX_PRIVATE_FLAG) != 0 ||
                            exists(entry.path().parent_path() / std::to_string(value), gone);
    if (!polls(call) && (call != SYS_futex || limit != 0 || !is_private)) return std::nullopt;
    Sleeper& sleeper = sleepers[thread] = {.is_polling = polls(call)};
    if (!sleeper.is_polling)
      std::getline(std::ifstream(entry.path() / "schedstat"), sleeper.schedule);
  }
  return sleepers;
}

struct Answer {
  Origin origin;  ///< The calls in which a sleeping thread is. None if it blocks signals.
  base::Wait what = base::Wait::kRuntime;
};
constinit Answer* answer = nullptr;
constinit const base::Waiting* (*current_wait)() = nullptr;
sem_t has_answered;

Answer ask(pid_t thread) {
  struct sigaction handler{};
  handler.sa_flags = SA_RESTART;
  handler.sa_handler = [](int) {
    answer->origin = Origin::of_this_call();
    if (const base::Waiting* waiting = current_wait()) answer->what = waiting->what;
    sem_post(&has_answered);
  };
  current_wait =
      reinterpret_cast<decltype(current_wait)>(dlsym(RTLD_DEFAULT, "gantry_current_wait"));
  if (current_wait == nullptr) current_wait = []() -> const base::Waiting* { return nullptr; };
  answer = new Answer;  // A late answer still needs its place.
  sigaction(SIGRTMAX - 1, &handler, nullptr);
  syscall(SYS_tgkill, getpid(), thread, SIGRTMAX - 1);
  timespec limit{};
  clock_gettime(CLOCK_REALTIME, &limit);
  ++limit.tv_sec;
  return sem_timedwait(&has_answered, &limit) == 0 ? *answer : Answer{};
}

bool waits_in_gantry(const Origin& origin) {
  for (const void* code : origin.returns) {
    const std::string library = std::filesystem::path(base::loaded_object_at(code).path).filename();
    if (!library.starts_with("libc.so") && !library.starts_with("libgantry-check"))
      return library.starts_with("libgantry.so");
  }
  return false;
}

/// Nothing if the program may yet go on.
std::optional<Finding> describe(const Sleepers& sleepers) {
  const bool has_pollers =
      std::ranges::any_of(sleepers, [](const auto& one) { return one.second.is_polling; });
  Finding finding{.check = Check::kDeadlock};
  for (const auto& [thread, sleeper] : sleepers) {
    const auto [origin, what] = ask(thread);
    const std::string wait = what != base::Wait::kRuntime ? base::describe(what) : "here";
    const Place place = place_of(origin);
    const bool is_in_gantry = waits_in_gantry(origin);
    if (place.line == 0) continue;
    if (!is_in_gantry && has_pollers) return std::nullopt;
    if (is_in_gantry && finding.message.empty()) {
      finding.message = "a deadlock: this thread waits " + wait + ", and no thread can go on";
      finding.place = place;
    } else if (const Note note{"another thread waits " + wait, place};
               std::ranges::count(finding.notes, note) == 0) {
      finding.notes.push_back(note);
    }
  }
  if (finding.message.empty()) return std::nullopt;
  const std::scoped_lock guard(tables_lock());
  for (const auto& [task, origin] : awaiting_events()) {
    if (const Note note{"nothing has fulfilled the event of this task", place_of(origin)};
        std::ranges::count(finding.notes, note) == 0)
      finding.notes.push_back(note);
  }
  finding.fix =
      awaiting_events().empty()
          ? "all threads of a team must meet the same barriers, and take locks in one order"
          : "call omp_fulfill_event from a thread that does not wait for the task";
  return finding;
}

void keep_watch() {
  sem_init(&has_answered, 0, 0);
  std::optional<Sleepers> last;
  std::optional<Sleepers> cleared;
  // A process ends with its last thread, which must not be this one.
  for (std::optional<Sleepers> now; !now || !now->empty(); last = now) {
    std::this_thread::sleep_for(kBetweenLooks);
    now = look();
    if (!now || now != last || now == cleared) continue;
    if (const std::optional<Finding> finding = describe(*now)) {
      report(*finding);
      std::fflush(stdout);
      _exit(EXIT_FAILURE);
    }
    std::this_thread::sleep_for(kBetweenLooks);
    cleared = look();  // Asking has made the threads run.
  }
}

}  // namespace

void watch_for_deadlock() {
  [[clang::no_destroy]] static std::once_flag once;
  if (!is_enabled(Check::kDeadlock)) return;
  std::call_once(once, [] {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread(keep_watch).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  });
}

void note_detachment(const events::data::Detachment& event) {
  const std::scoped_lock guard(tables_lock());
  if (event.is_fulfilled) {
    awaiting_events().erase(event.task);
  } else {
    awaiting_events()[event.task] = Origin::of_this_call();
  }
}

}  // namespace gantry::check
