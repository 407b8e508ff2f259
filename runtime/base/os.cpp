#include "base/os.h"

#include <link.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <span>

#include "base/settings.h"

namespace gantry::base {
namespace {

constexpr size_t kLeastDefaultStack = size_t{8} << 20;
// Under `ulimit -s unlimited`, which users set to get more stack, glibc gives only 2 MiB. Pages
// cost nothing until they are touched, unless the address space is limited too.
constexpr size_t kUnlimitedStack = size_t{256} << 20;
constexpr size_t kStacksInLimitedSpace = 1024;
constexpr size_t kLeastChosenStack = size_t{32} << 10;

constinit std::atomic<size_t> chosen_stack_size = 0;

rlim_t limit_of(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

/// glibc takes these out of a new thread's stack, and threadprivate arrays make them many.
size_t thread_local_bytes() {
  size_t total = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* sum) {
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type == PT_TLS)
            *static_cast<size_t*>(sum) += segment.p_memsz + segment.p_align;
        }
        return 0;
      },
      &total);
  return total;
}

Nanoseconds in_nanoseconds(const timespec& time) { return time.tv_sec * kSecond + time.tv_nsec; }

}  // namespace

Nanoseconds now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return in_nanoseconds(time);
}

Nanoseconds clock_tick() {
  timespec time{};
  clock_getres(CLOCK_MONOTONIC, &time);
  return in_nanoseconds(time);
}

void futex_wait(const std::atomic<uint32_t>& word, uint32_t expected, Nanoseconds deadline) {
  const int programs_errno = errno;
  const timespec limit{.tv_sec = deadline / kSecond, .tv_nsec = deadline % kSecond};
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected,
          deadline == kNever ? nullptr : &limit, nullptr, FUTEX_BITSET_MATCH_ANY);
  errno = programs_errno;
}

void futex_wake(const std::atomic<uint32_t>& word, int count) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count);
}

size_t stack_size() {
  if (const size_t chosen = chosen_stack_size.load(); chosen != 0) return chosen;
  if (settings().stack_size != 0) return settings().stack_size;
  if (limit_of(RLIMIT_STACK) == RLIM_INFINITY) {
    const rlim_t space = std::min(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA));
    return std::clamp<size_t>(space / kStacksInLimitedSpace, kLeastDefaultStack, kUnlimitedStack);
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t usual = 0;
  pthread_attr_getstacksize(&attributes, &usual);
  pthread_attr_destroy(&attributes);
  return std::max(usual, kLeastDefaultStack);
}

void set_stack_size(size_t bytes) { chosen_stack_size.store(std::max(bytes, kLeastChosenStack)); }

int start_thread(pthread_t& thread, void* (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  const size_t stack = std::max<size_t>(stack_size(), PTHREAD_STACK_MIN);  // 128 KiB on AArch64.
  int error = pthread_attr_setstacksize(&attributes, stack + thread_local_bytes());
  if (error == 0) error = pthread_create(&thread, &attributes, body, argument);
  pthread_attr_destroy(&attributes);
  return error;
}

void* allocate_aligned(size_t bytes, size_t alignment) {
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof memory), bytes) != 0) return nullptr;
  if (void* pages = memory; bytes >= 2 * kHugePage) {
    std::align(kHugePage, kHugePage, pages, bytes);
    madvise(pages, bytes - bytes % kHugePage, MADV_HUGEPAGE);
  }
  return memory;
}

}  // namespace gantry::base
