#include "events/log.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>

#include "base/diagnostics.h"
#include "base/settings.h"
#include "events/device_events.h"

namespace gantry::events {
namespace {

using base::format;

std::string duration(base::Nanoseconds time) {
  const auto in = [&](base::Nanoseconds unit) {
    return static_cast<double>(time) / static_cast<double>(unit);
  };
  if (time < base::kMillisecond) return format("%.1f us", in(base::kMicrosecond));
  return time < base::kSecond ? format("%.2f ms", in(base::kMillisecond))
                              : format("%.3f s", in(base::kSecond));
}

std::string data(const char* variable, size_t bytes) {
  const std::string name = abi::variable_name(variable);
  return name.empty() ? format("%zu bytes", bytes)
                      : format("'%s' (%zu bytes)", name.c_str(), bytes);
}

std::string place(const Place& end) {
  return end.device == kHost ? format("host %p", end.address)
                             : format("device %d %p", end.device, end.address);
}

std::string kernel(const Target& target) {
  const auto source = abi::source_of(target.where);
  return source ? "the kernel in " + std::string(source->function)
                : format("kernel %s", target.kernel);
}

class Log final : public DeviceListener {
 public:
  void start() {
    topics_ = base::settings().log;
    start_ = base::now();
    if (topics_.any()) add_device_listener(*this);
  }

  void on(Moment moment, Operation& operation) override {
    if (!covers(operation.kind)) return;
    const Target& target = *operation.target;
    if (moment == Moment::kEnd) return print(target.where, outcome(operation));
    operation.is_timed = operation.is_awaited = true;
    // Said beforehand too, since a kernel may never end.
    if (operation.kind != Operation::Kind::kKernel) return;
    print(target.where, format("launch %s on device %d%s", kernel(target).c_str(), target.device,
                               target.is_deferred ? ", nowait" : ""));
  }

  void on(const Maps& maps) override {
    if (!topics_.mappings || maps.target->kind == Target::Kind::kExitData) return;
    for (const Maps::Item& item : maps.items) {
      if (item.is_new) continue;
      print(maps.target->where, format("found %s already mapped: host %p is device %d %p",
                                       data(item.variable, item.bytes).c_str(), item.host,
                                       maps.target->device, item.device));
    }
  }

  void on(const Fallback& fallback) override {
    if (!topics_.fallbacks) return;
    print(fallback.where, "the region runs on the host, because " + std::string(fallback.reason));
  }

 private:
  bool covers(Operation::Kind kind) const {
    if (kind == Operation::Kind::kKernel) return topics_.launches;
    const bool moves_data = kind == Operation::Kind::kCopy || kind == Operation::Kind::kFill;
    return moves_data ? topics_.transfers : topics_.mappings;
  }

  static std::string outcome(const Operation& operation) {
    const bool is_routine = operation.target->kind == Target::Kind::kRoutine;
    const std::string what = data(operation.variable, operation.bytes);
    const std::string from = place(operation.from);
    const std::string to = place(operation.to);
    const std::string time = duration(operation.end - operation.start);
    switch (operation.kind) {
      case Operation::Kind::kAllocate:
        if (operation.to.address == nullptr) return "could not allocate " + what;
        return is_routine ? "allocated " + what + " at " + to
                          : "mapped " + what + ": " + from + " is " + to;
      case Operation::Kind::kFree:
        return (is_routine ? "freed " : "unmapped ") + what + " at " + from;
      case Operation::Kind::kAssociate:
        return "associated " + what + ": " + from + " is " + to;
      case Operation::Kind::kDisassociate:
        return "disassociated " + what + ": " + from + " was " + to;
      case Operation::Kind::kCopy:
        return "copied " + what + " from " + from + " to " + to + " in " + time;
      case Operation::Kind::kFill:
        return "filled " + what + " at " + to + " in " + time;
      case Operation::Kind::kKernel:
        break;
    }
    return format("finished %s on device %d: %u %s in %s", kernel(*operation.target).c_str(),
                  operation.device, operation.granted_teams,
                  operation.granted_teams == 1 ? "team" : "teams", time.c_str());
  }

  void print(const abi::Location* where, const std::string& what) const {
    std::string line = abi::message_prefix(where) + what;
    // One event is one line, and a name cannot command the terminal.
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, ' ');
    const base::Nanoseconds time = base::now() - start_;
    std::fprintf(stderr, "gantry: [%4ld.%06ld] %s\n", time / base::kSecond,
                 time % base::kSecond / base::kMicrosecond, line.c_str());
  }

  base::LogTopics topics_;
  base::Nanoseconds start_ = 0;
};

constinit Log log;

}  // namespace

void start_log() { log.start(); }

}  // namespace gantry::events
