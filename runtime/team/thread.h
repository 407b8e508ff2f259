// What the runtime keeps for each thread that has used it.
#pragma once

#include <sys/types.h>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/icvs.h"
#include "base/stack.h"
#include "base/waiting.h"
#include "events/events.h"
#include "team/crew.h"
#include "team/team.h"
#include "team/threadprivate.h"

namespace gantry::team {

/// What to do when `num_threads(strict: n)` cannot be met. The values are the compiler's.
enum class Severity : uint8_t { kNone = 0, kWarning = 1, kFatal = 2 };

/// The clauses of the next parallel or teams construct, which arrive in calls of their own.
struct Clauses {
  int threads = 0;  ///< 0 if absent, like the others.
  int teams = 0;
  int least_teams = 0;
  int thread_limit = 0;
  base::Binding binding = base::Binding::kFalse;
  Severity shortfall = Severity::kNone;
  const char* shortfall_message = nullptr;
};

/// How a debugger finds a thread and its thread-local variables.
struct ListedThread {
  static inline constinit ListedThread* first = nullptr;  ///< Under pool::lock().

  ListedThread* next = nullptr;
  pid_t id = 0;
  pthread_t handle{};
  base::Lock::Tag tag = 0;
  const task::Running* running = nullptr;
  const base::Waiting* const* waiting = nullptr;
  base::StackExtent stack;  ///< Empty for the main thread, whose stack is never reused.
};

class Thread {
 public:
  /// Makes a record for the calling thread, which has none.
  static Thread& create(events::Thread::Kind kind);

  /// Tells a tool that the thread has begun. destroy() tells it of the end.
  void announce() const;
  void announce_end() const;
  events::Thread::Kind kind() const { return kind_; }

  /// Ends the calling thread's teams and destroys its record.
  static void destroy();

  /// The calling thread's record, which must exist.
  static Thread& self() { return *own; }
  static int count();  ///< Of the threads that have one.
  static bool exists() { return own != nullptr; }

  /// The crew for a team of several that this thread is about to lead. There is one for each depth
  /// of such teams, whether they are parallel regions, leagues or inside kernels, so that all
  /// those share one set of running threads.
  Crew& push_crew() {
    if (crews_in_use_ == crews_.size()) crews_.push_back(std::make_unique<Crew>());
    return *crews_[crews_in_use_++];
  }
  void pop_crew() { --crews_in_use_; }

  /// A team of one, for a serialised region or an initial thread.
  Team& push_lone_team() {
    if (lone_teams_in_use_ == lone_teams_.size()) lone_teams_.push_back(std::make_unique<Team>(1));
    return *lone_teams_[lone_teams_in_use_++];
  }
  void pop_lone_team() { --lone_teams_in_use_; }

  /// Returns the workers of the crews that are not in use to the pool.
  void dismiss_idle_crews() { crews_.resize(crews_in_use_); }

  /// In the child of a fork, where the workers are gone.
  void abandon_idle_crews();

  /// In the child of a fork: forgets the threads that are gone, and returns where their stacks
  /// were.
  static std::vector<base::StackExtent> forget_others();

  /// Moves the thread to a place, unless it is there.
  void bind(int place);

  Clauses clauses;
  ThreadprivateCopies threadprivate;
  std::vector<std::string> displayed_affinity;  ///< By nesting level.

 private:
  static inline constinit thread_local Thread* own = nullptr;

  std::vector<std::unique_ptr<Crew>> crews_;
  size_t crews_in_use_ = 0;
  std::vector<std::unique_ptr<Team>> lone_teams_;
  size_t lone_teams_in_use_ = 0;
  ListedThread listed_;
  int place_ = -1;
  events::Thread::Kind kind_ = events::Thread::Kind::kInitial;
};

}  // namespace gantry::team
