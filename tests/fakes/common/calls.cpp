#include "common/calls.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

namespace gantry::fake {
namespace {

/// FAKE_GPU_FAIL.
struct Injection {
  std::string function;
  long nth = 1;
  bool lasts = false;
  std::optional<int> code;
};

Injection read_injection() {
  const char* text = std::getenv("FAKE_GPU_FAIL");
  if (text == nullptr) return {};
  Injection injection{.function = {text, std::strcspn(text, ":")}};
  char* rest = const_cast<char*>(text) + injection.function.size();
  if (*rest == ':') injection.nth = std::strtol(rest + 1, &rest, 10);
  injection.lasts = *rest == '+';
  if (injection.lasts) ++rest;
  if (*rest == ':') injection.code = static_cast<int>(std::strtol(rest + 1, &rest, 0));
  if (*rest != '\0') reject("cannot read FAKE_GPU_FAIL=%s", text);
  return injection;
}

[[gnu::format(printf, 2, 0)]] void print(const char* prefix, const char* pattern, va_list values) {
  flockfile(stderr);
  std::fputs(prefix, stderr);
  std::vfprintf(stderr, pattern, values);
  std::fputc('\n', stderr);
  funlockfile(stderr);
}

}  // namespace

std::optional<int> enter_call(const char* function, int usual_error) {
  static const Injection& injection = *new Injection(read_injection());
  static std::atomic<long> matches = 0;
  trace("%s", function);
  if (injection.function != function && injection.function != "any") return {};
  const long nth = ++matches;
  if (nth == injection.nth) std::fprintf(stderr, "fake: injected into %s\n", function);
  if (nth < injection.nth || (nth > injection.nth && !injection.lasts)) return {};
  return injection.code.value_or(usual_error);
}

void trace(const char* pattern, ...) {
  static const bool is_on = number_from_environment("FAKE_GPU_TRACE", 0) != 0;
  if (!is_on) return;
  va_list values;
  va_start(values, pattern);
  print("fake: ", pattern, values);
  va_end(values);
}

void reject(const char* pattern, ...) {
  va_list values;
  va_start(values, pattern);
  print("fake: REJECTED: ", pattern, values);
  va_end(values);
  std::abort();
}

void start_lasting_thread(const char* name) {
  std::thread thread([] {
    for (;;) pause();
  });
  if (name != nullptr) pthread_setname_np(thread.native_handle(), name);
  thread.detach();
}

long number_from_environment(const char* name, long otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::strtol(text, nullptr, 0);
}

}  // namespace gantry::fake
