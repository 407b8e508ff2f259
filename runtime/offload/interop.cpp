#include "offload/interop.h"

#include "base/diagnostics.h"
#include "task/scheduler.h"

namespace gantry::offload {
namespace {

void check(const base::Status& status, const Device& device, const abi::Location* where) {
  if (status.ok()) return;
  base::fail("%sdevice %d cannot serve an interop object: %s", abi::message_prefix(where).c_str(),
             device.number, status.reason());
}

}  // namespace

Interop::Interop(Device& device, const abi::Location* where) : device_(device) {
  check(device.hardware.find_native_handles(handles_), device, where);
}

backend::ForeignStream& Interop::stream() {
  backend::ForeignStream* stream = stream_.load();
  if (stream != nullptr) return *stream;
  backend::ForeignStream* borrowed = nullptr;
  check(device_.hardware.borrow_foreign_stream(borrowed), device_, nullptr);
  if (stream_.compare_exchange_strong(stream, borrowed)) return *borrowed;
  device_.hardware.return_foreign_stream(*borrowed);
  return *stream;
}

// The construct's empty task comes after the work that the program has put in the stream so far,
// and before any that it puts there later. Only the host can hold that later work back, so the
// thread waits for the task's predecessors even with `nowait`.
std::optional<ForeignWork> Interop::order(Interop* interop, const Construct& construct) {
  const auto& [action, where, dependences, is_deferred, caller] = construct;
  const bool is_kept = action == Construct::Action::kKeep;
  const bool has_later_work = interop != nullptr && interop->has_driver() && is_kept;
  if (!dependences.empty() && (!is_deferred || has_later_work))
    task::wait_for(dependences, where, caller);

  backend::ForeignStream* stream = interop != nullptr ? interop->stream_.load() : nullptr;
  if (stream == nullptr) {
    if (is_deferred && !dependences.empty()) task::start_empty(dependences, caller);
    return std::nullopt;
  }
  const ForeignWork work{.device = &interop->device_,
                         .where = where,
                         .end = stream->mark(),
                         .stream_to_return = is_kept ? nullptr : stream};
  if (is_deferred) return work;
  await_foreign_work(work);
  return std::nullopt;
}

}  // namespace gantry::offload
