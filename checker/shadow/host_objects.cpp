// The checker is preloaded, so these functions stand in front of the C library's.
#include "checker/shadow/host_objects.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

#include "abi/fortran_name.h"
#include "base/diagnostics.h"
#include "base/loader.h"
#include "base/subprocess.h"
#include "checker/findings/log.h"
#include "checker/shadow/block.h"
#include "checker/shadow/unwritten.h"

namespace gantry::check {
namespace {

/// The function that `kOwn` stands in front of.
template <auto kOwn>
decltype(kOwn) next(const char* name) {
  static constinit std::atomic<void*> found = nullptr;
  if (found.load() == nullptr) found = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<decltype(kOwn)>(found.load());
}

#define GANTRY_NEXT(function) next<&::function>(#function)

template <class T>
struct UnwatchedAllocator {
  using value_type = T;

  UnwatchedAllocator() = default;
  template <class Other>
  UnwatchedAllocator(const UnwatchedAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) {
    void* memory = GANTRY_NEXT(malloc)(count * sizeof(T));
    if (memory == nullptr) base::impossible("the host has no memory left for the checker");
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, size_t /*count*/) { GANTRY_NEXT(free)(memory); }
  bool operator==(const UnwatchedAllocator&) const = default;
};

struct Allocation {
  size_t bytes;
  bool was_found;
};

using Allocations = std::map<uintptr_t, Allocation, std::less<>,
                             UnwatchedAllocator<std::pair<const uintptr_t, Allocation>>>;

constinit std::atomic<void (*)(uintptr_t, size_t)> free_listener = nullptr;
constinit std::mutex allocations_lock;  ///< No other lock is taken under it.

Allocations& allocations() {
  [[clang::no_destroy]] static Allocations all;
  return all;
}

void* note(void* memory, Allocation allocation) {
  if (memory == nullptr || free_listener.load() == nullptr) return memory;
  const std::scoped_lock guard(allocations_lock);
  allocations()[reinterpret_cast<uintptr_t>(memory)] = allocation;
  return memory;
}

/// The same for a block whose bytes from `kept` on hold nothing yet.
void* note_new(void* memory, size_t bytes, size_t kept = 0) {
  if (memory != nullptr && free_listener.load() != nullptr && kept < bytes)
    mark_unwritten(reinterpret_cast<uintptr_t>(memory) + kept, bytes - kept);
  return note(memory, {.bytes = bytes});
}

std::optional<Allocation> forget(void* memory) {
  if (memory == nullptr || free_listener.load() == nullptr) return std::nullopt;
  const std::scoped_lock guard(allocations_lock);
  const auto entry = allocations().extract(reinterpret_cast<uintptr_t>(memory));
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

void tell_listener(uintptr_t begin, std::optional<Allocation> allocation) {
  if (allocation && allocation->was_found) free_listener.load()(begin, allocation->bytes);
}

std::optional<HostObject> find_allocation(uintptr_t address) {
  const std::scoped_lock guard(allocations_lock);
  const auto found = entry_at_or_before(allocations(), address);
  if (found == allocations().end() || address - found->first >= found->second.bytes)
    return std::nullopt;
  found->second.was_found = true;
  return HostObject{.begin = found->first, .bytes = found->second.bytes};
}

std::map<uintptr_t, HostObject> read_variables(const base::LoadedObject& object) {
  const std::vector<std::string> command{GANTRY_NM, "--print-size", "--defined-only", "--demangle",
                                         object.file()};
  std::istringstream lines(base::run_program(command, {}).output);
  std::map<uintptr_t, HostObject> variables;
  HostObject variable{};
  for (char type = 0; lines >> std::hex >> variable.begin >> variable.bytes >> type &&
                      std::getline(lines >> std::ws, variable.name);) {
    variable.begin += object.bias;
    const bool is_data = std::string_view("bBdDrRvVu").find(type) != std::string_view::npos;
    if (is_data && variable.bytes > 0 && variable.bytes > variables[variable.begin].bytes)
      (variables[variable.begin] = variable).name = abi::fortran_name(variable.name);
  }
  return variables;
}

std::optional<HostObject> find_variable(uintptr_t address) {
  const auto* pointer = reinterpret_cast<const void*>(address);
  const base::LoadedObject object = base::loaded_object_at(pointer);
  if (!object.contains(pointer)) return std::nullopt;
  const std::scoped_lock guard(tables_lock());
  [[clang::no_destroy]] static std::map<std::pair<std::string, uintptr_t>,
                                        std::map<uintptr_t, HostObject>> by_object;
  const auto [variables, is_new] = by_object.try_emplace({object.path, object.bias});
  if (is_new) variables->second = read_variables(object);
  const auto found = entry_at_or_before(variables->second, address);
  if (found == variables->second.end() || address - found->first >= found->second.bytes)
    return std::nullopt;
  return found->second;
}

// The library is linked to start first, so no other handler runs while these locks are held.
[[gnu::constructor]] void hold_locks_across_fork() {
  pthread_atfork(
      [] {
        tables_lock().lock();
        allocations_lock.lock();
      },
      [] {
        allocations_lock.unlock();
        tables_lock().unlock();
      },
      [] {
        allocations_lock.unlock();
        std::construct_at(&tables_lock());  // Its owner has a new number.
      });
}

}  // namespace

void watch_host_memory(void (*on_free)(uintptr_t, size_t)) { free_listener = on_free; }

std::optional<HostObject> find_host_object(uintptr_t address) {
  std::optional<HostObject> allocation = find_allocation(address);
  return allocation ? allocation : find_variable(address);
}

bool is_readable(uintptr_t begin, size_t bytes) {
  const int programs_errno = errno;
  std::array<char, 2> copy{};
  const iovec to{.iov_base = copy.data(), .iov_len = copy.size()};
  const std::array<iovec, 2> from{
      {{reinterpret_cast<void*>(begin), 1}, {reinterpret_cast<void*>(begin + bytes - 1), 1}}};
  const ssize_t count = process_vm_readv(getpid(), &to, 1, from.data(), from.size(), 0);
  const bool is_bad = count == 1 || (count < 0 && errno == EFAULT);
  errno = programs_errno;
  return !is_bad;
}

}  // namespace gantry::check

using namespace gantry::check;

#pragma GCC visibility push(default)
extern "C" {

void* malloc(size_t bytes) noexcept { return note_new(GANTRY_NEXT(malloc)(bytes), bytes); }

void* calloc(size_t count, size_t size) noexcept {
  return note(GANTRY_NEXT(calloc)(count, size), {.bytes = count * size});
}

void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return note_new(GANTRY_NEXT(aligned_alloc)(alignment, bytes), bytes);
}

void* memalign(size_t alignment, size_t bytes) noexcept {
  return note_new(GANTRY_NEXT(memalign)(alignment, bytes), bytes);
}

int posix_memalign(void** memory, size_t alignment, size_t bytes) noexcept {
  const int error = GANTRY_NEXT(posix_memalign)(memory, alignment, bytes);
  if (error == 0) note_new(*memory, bytes);
  return error;
}

void* realloc(void* old, size_t bytes) noexcept {
  const auto address = reinterpret_cast<uintptr_t>(old);
  const std::optional<Allocation> before = forget(old);
  void* memory = GANTRY_NEXT(realloc)(old, bytes);
  if (memory == nullptr && bytes != 0) {
    if (before) note(old, *before);
    return nullptr;
  }
  if (memory != old) tell_listener(address, before);
  if (before || old == nullptr) note_new(memory, bytes, before ? before->bytes : 0);
  return note(memory, {.bytes = bytes, .was_found = memory == old && before && before->was_found});
}

void free(void* memory) noexcept {
  tell_listener(reinterpret_cast<uintptr_t>(memory), forget(memory));
  GANTRY_NEXT(free)(memory);
}

int munmap(void* address, size_t bytes) noexcept {
  if (const auto listener = free_listener.load())
    listener(reinterpret_cast<uintptr_t>(address), bytes);
  return GANTRY_NEXT(munmap)(address, bytes);
}
}
#pragma GCC visibility pop
