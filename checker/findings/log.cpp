#include "checker/findings/log.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unordered_set>

#include "base/diagnostics.h"
#include "base/file.h"

namespace gantry::check {
namespace {

struct Setup {
  Checks checks;
  std::string log;
};

const Setup& setup() {
  [[clang::no_destroy]] static const Setup read = [] {
    const char* text = std::getenv(kSetupVariable);
    const char* colon = text != nullptr ? std::strchr(text, ':') : nullptr;
    if (colon == nullptr) base::fail("the checker is loaded, but not by 'gantry check'");
    return Setup{.checks = static_cast<Checks>(std::strtoul(text, nullptr, 10)), .log = colon + 1};
  }();
  return read;
}

std::string in_fortran(std::string advice) {
  constexpr auto kSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"#pragma omp", "!$omp"},
      {"[0:COUNT]", ""},
      {"[first:count], and both count elements, not bytes", "(first:last)"},
      {"a structure", "a derived type"},
      {"its members", "its components"},
  });
  for (const auto& [c, fortran] : kSpellings) {
    for (size_t at = 0; (at = advice.find(c, at)) != advice.npos;)
      advice.replace(at, c.size(), fortran);
  }
  return advice;
}

}  // namespace

std::recursive_mutex& tables_lock() {
  [[clang::no_destroy]] static constinit std::recursive_mutex lock;
  return lock;
}

bool is_enabled(Check check) { return (setup().checks & bit_of(check)) != 0; }

uint64_t report(Finding finding) {
  const uint64_t id = id_of(finding);
  if (!is_enabled(finding.check)) return id;
  const std::scoped_lock guard(tables_lock());
  [[clang::no_destroy]] static std::unordered_set<uint64_t> logged;
  finding.count = 1;
  if (is_fortran(finding.place.file)) finding.fix = in_fortran(finding.fix);
  append_to_log(logged.insert(id).second ? finding_record(finding) : count_record(id, 1));
  return id;
}

// The file is opened each time, because programs close descriptors that they did not open.
void append_to_log(const std::string& record) {
  const int programs_errno = errno;
  const base::File log(open(setup().log.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!log.is_open() ||
      write(log.descriptor(), record.data(), record.size()) != std::ssize(record)) {
    base::fail("cannot write to the log of 'gantry check', %s: %s", setup().log.c_str(),
               std::strerror(errno));
  }
  errno = programs_errno;
}

void refuse(const std::string& reason, Remedy remedy) {
  append_to_log(refusal_record(reason, remedy));
  std::fflush(stdout);
  _exit(EXIT_FAILURE);
}

}  // namespace gantry::check
