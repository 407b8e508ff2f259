#include "base/diagnostics.h"

#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace gantry::base {
namespace {

[[gnu::format(printf, 1, 0)]] std::string format_list(const char* pattern, va_list arguments) {
  char* text = nullptr;
  if (vasprintf(&text, pattern, arguments) < 0) return pattern;
  std::string result = text;
  std::free(text);
  return result;
}

constinit void (*failure_reporter)(const char*) = nullptr;

void print(const char* severity, const std::string& text) {
  std::fprintf(stderr, "gantry: %s: %s\n", severity, text.c_str());
}

}  // namespace

std::string format(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  std::string text = format_list(pattern, arguments);
  va_end(arguments);
  return text;
}

void note(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  print("note", format_list(pattern, arguments));
  va_end(arguments);
}

void warn(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  print("warning", format_list(pattern, arguments));
  va_end(arguments);
}

void divert_failures(void (*report)(const char*)) { failure_reporter = report; }

void fail(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const std::string message = format_list(pattern, arguments);
  va_end(arguments);
  if (failure_reporter != nullptr) failure_reporter(message.c_str());
  std::fflush(stdout);
  flockfile(stderr);  // Never unlocked: of several threads that fail together, one reports.
  print("error", message);
  std::fflush(stderr);
  _exit(EXIT_FAILURE);
}

void impossible(const char* what) {
  print("internal error", std::string(what) + "; please report this");
  std::abort();
}

}  // namespace gantry::base
