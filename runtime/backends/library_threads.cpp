// The program's other threads may start threads of their own at the very time that a library does.
// A new thread inherits its creator's name, so the calling thread bears a special one meanwhile.
#include "backends/library_threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string>

#include "backends/on_demand_threads.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/thread_id.h"

namespace gantry::backend {
namespace {

constexpr const char* kInheritedName = "gantry-library";
constexpr useconds_t kPollWhileMainRuns = 999'999;
constexpr useconds_t kPollAfterMain = 50'000;

/// Sorted. It is empty if /proc is not there.
std::vector<pid_t> threads_of_process() {
  std::vector<pid_t> threads;
  DIR* folder = opendir("/proc/self/task");
  if (folder == nullptr) return threads;
  while (const dirent* entry = readdir(folder)) {
    const auto thread = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (thread != 0) threads.push_back(thread);
  }
  closedir(folder);
  std::ranges::sort(threads);
  return threads;
}

struct ThreadStatus {
  std::string name;
  bool is_zombie = false;
};

/// The file begins "NUMBER (NAME) STATE", and a name may hold any character.
ThreadStatus status_of(pid_t thread) {
  const std::string path = base::format("/proc/self/task/%d/stat", thread);
  const base::File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(64, '\0');
  if (read(file.descriptor(), text.data(), text.size()) < 0) return {};
  const size_t begin = text.find('(');
  const size_t end = text.rfind(')');
  if (begin == std::string::npos || end == std::string::npos) return {};
  return {.name = text.substr(begin + 1, end - begin - 1),
          .is_zombie = text.compare(end, 3, ") Z") == 0};
}

/// A list that only grows needs no lock, which a fork could leave taken.
struct KnownThread {
  pid_t thread;
  const KnownThread* next;
};
constinit std::atomic<const KnownThread*> known_threads = nullptr;

// While these differ, one of the program's own threads has the inherited name.
constinit std::atomic<uint64_t> scopes_opened = 0;
constinit std::atomic<uint64_t> scopes_closed = 0;

void note_library_thread(pid_t thread) {
  auto* known = new KnownThread{.thread = thread, .next = known_threads.load()};
  while (!known_threads.compare_exchange_weak(known->next, known)) {
  }
}

bool is_library_thread(pid_t thread) {
  for (const KnownThread* known = known_threads.load(); known != nullptr; known = known->next) {
    if (known->thread == thread) return true;
  }
  // NVIDIA's driver gives these names to its threads, whichever call starts them.
  const std::string name = status_of(thread).name;
  return name == kInheritedName || name == "cuda-EvtHandlr" || name.starts_with("cuda0000");
}

/// Has a thread that waits for the program's last one to end, and then calls `exit`.
class ExitWatcher final : OnDemandThreads::Job {
 public:
  /// Usually the main thread calls it, and there is then no watcher until that thread ends.
  void arm() {
    if (pid_t none = 0; !process_.compare_exchange_strong(none, getpid())) return;
    const auto on_main_thread_end = [](void* self) { static_cast<ExitWatcher*>(self)->start(); };
    pthread_key_t key{};
    if (base::thread_id() == getpid() && pthread_key_create(&key, on_main_thread_end) == 0) {
      pthread_setspecific(key, this);
    } else {
      start();
    }
  }

 private:
  /// The child of a fork has none of the libraries' threads.
  void start() {
    if (process_ == getpid()) thread_.grow_to(1);
  }

  bool has_work() override { return true; }

  void prepare_thread() override {
    base::census::remove_this_thread();
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
  }

  void work() override {
    while (!status_of(getpid()).is_zombie) usleep(kPollWhileMainRuns);
    const auto is_passive = [](pid_t thread) {
      return thread == getpid() || thread == base::thread_id() || is_library_thread(thread);
    };
    // A listing can miss a thread that starts as its creator ends, so two must agree.
    for (std::vector<pid_t> last;; usleep(kPollAfterMain)) {
      std::vector<pid_t> threads = threads_of_process();
      const uint64_t closed = scopes_closed.load();
      const bool are_all_passive = !threads.empty() && std::ranges::all_of(threads, is_passive);
      if (are_all_passive && threads == last && scopes_opened.load() == closed) break;
      last = std::move(threads);
    }
    std::exit(EXIT_SUCCESS);
  }

  OnDemandThreads thread_{*this};
  std::atomic<pid_t> process_ = 0;
};

constinit ExitWatcher exit_watcher;

}  // namespace

LibraryThreadScope::LibraryThreadScope() : threads_before_(threads_of_process()) {
  ++scopes_opened;
  prctl(PR_GET_NAME, own_name_.data());
  prctl(PR_SET_NAME, kInheritedName);
}

// A new thread is the program's if it has the name of an older one. A library may rename its own.
LibraryThreadScope::~LibraryThreadScope() {
  prctl(PR_SET_NAME, own_name_.data());
  ++scopes_closed;
  for (const pid_t thread : threads_of_process()) {
    if (std::ranges::binary_search(threads_before_, thread)) continue;
    const std::string name = status_of(thread).name;
    const auto is_namesake = [&](pid_t older) { return status_of(older).name == name; };
    if (name != kInheritedName && std::ranges::any_of(threads_before_, is_namesake)) continue;
    // A new thread of the program may be in a scope of its own just now.
    if (name != kInheritedName || scopes_opened == scopes_closed) note_library_thread(thread);
    exit_watcher.arm();
  }
}

}  // namespace gantry::backend
