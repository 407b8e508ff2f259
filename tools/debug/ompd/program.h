// The runtime's structures in a stopped program, read through the debugger's callbacks.
#pragma once

#include <omp-tools.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ompt/debugger.h"

namespace gantry::ompd {

inline constinit ompd_callbacks_t debugger{};

/// What the functions here throw, and the library's routines return.
struct Failure {
  ompd_rc_t code;
};

/// The bytes of one of the program's objects. Its pointers are the program's too.
template <class T>
struct Copy {
  alignas(T) std::array<std::byte, sizeof(T)> bytes;

  T* operator->() { return reinterpret_cast<T*>(bytes.data()); }
  T& operator*() { return *operator->(); }
};

using Thread = const team::ListedThread*;
using Task = const task::Task*;
using Team = const team::Team*;

/// Every pointer that goes in or comes out is an address in the program.
class Program {
 public:
  explicit Program(ompd_address_space_context_t* context);

  template <class T>
  Copy<T> read(const T* object) const {
    Copy<T> copy;
    read(object, sizeof copy.bytes, copy.bytes.data());
    return copy;
  }
  std::string read_text(const char* text) const;
  const entry::ompt::DebugRoots& roots() const { return roots_; }

  std::vector<Thread> threads() const;

  /// The task that the thread runs, and then those that it has suspended.
  std::vector<Task> tasks_of(Thread thread) const;

  /// Null if no thread has started the task, or it has ended. `likely` is tried first.
  Thread thread_of(Task task, Thread likely = nullptr) const;

  Team team_of(Task task) const { return static_cast<Team>(read(task)->arena); }
  Task implicit_task(Team team, int number) const;
  const void* code_of(Task task) const;

  /// The thread's waits, from the innermost.
  std::vector<Copy<base::Waiting>> waits_of(Thread thread) const;

  /// A worker between two regions stays in the team of the last one.
  bool is_idle(Thread thread) const;

  /// What the listeners know of a thread and of a task on it. They run only with OMP_DEBUG or a
  /// tool.
  Copy<entry::ompt::ThreadRecord> record_of(Thread thread) const;
  std::optional<entry::ompt::Activation> activation_of(Task task, Thread thread) const;

 private:
  void read(const void* address, size_t bytes, void* copy) const;

  ompd_address_space_context_t* context_;
  entry::ompt::DebugRoots roots_;
};

}  // namespace gantry::ompd
