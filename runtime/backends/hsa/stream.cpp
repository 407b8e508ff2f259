#include "backends/hsa/stream.h"

#include <array>
#include <utility>

#include "backends/hsa/event.h"
#include "backends/hsa/packets.h"
#include "base/settings.h"

namespace gantry::hsa {

using base::Status;

Stream::Stream(const Machine& machine, const Gpu& gpu, CommandPool& commands, Ring& ring, Use use)
    : gpu_(gpu),
      commands_(commands),
      ring_(ring),
      use_(use),
      chain_(commands),
      copier_(machine, gpu, commands, chain_) {
  ring_.add_stream();
}

Status Stream::copy(const backend::Copy& copy) {
  return append_copies([&] { return copier_.copy(copy); });
}

Status Stream::fill(backend::DeviceAddress address, uint8_t value, size_t bytes) {
  return append_copies([&] { return copier_.fill(address, value, bytes); });
}

Status Stream::append_copies(base::FunctionRef<Status()> append) {
  Status status = join_foreign_work();
  may_end_in_copy_ = true;
  if (status.ok()) status = append();
  return status.ok() ? join_foreign_work() : std::move(status);
}

// The barrier bit is the cheapest way to follow a packet, but in a shared ring it would wait for
// other streams' kernels too. There, and after a copy, a barrier packet goes first.
Status Stream::dispatch(const gpu::Dispatch& dispatch) {
  const size_t stack_bytes = base::settings().gpu_stack_size;
  if (Status status = check_dispatch(dispatch, gpu_, stack_bytes); !status.ok()) return status;
  Status status = chain_.append([&](Command& command, hsa_signal_t previous) {
    Status reserved = commands_.reserve(command, kernel_of(dispatch).metadata.argument_bytes);
    if (!reserved.ok()) return reserved;
    write_arguments(dispatch, ring_.native(), command.buffer.data());
    const bool is_first = previous.handle == 0 && use_ != Use::kForeign;
    const bool uses_bit = !is_first && !may_end_in_copy_ && !ring_.is_shared();
    const Order order = uses_bit ? Order::kAfterEnds : Order::kAfterStarts;
    const Packet kernel =
        dispatch_packet(order, dispatch, stack_bytes, command.buffer.data(), command.signal);
    if (is_first || uses_bit) return ring_.submit({&kernel, 1});
    return ring_.submit(std::array{barrier_packet(order, {previous}, {}), kernel});
  });
  if (status.ok()) may_end_in_copy_ = false;
  return status;
}

Status Stream::record(gpu::Event& event) {
  auto& own = static_cast<Event&>(event);
  Status status = own.is_timed() ? append_barrier() : join_foreign_work();
  if (status.ok()) own.move_to(chain_.last());
  return status;
}

Status Stream::wait_for(gpu::Event& event) {
  const Command* command = static_cast<Event&>(event).command();
  return command == nullptr || command->is_done() ? Status() : append_barrier(command->signal);
}

Status Stream::synchronize() {
  Status status = join_foreign_work();
  return status.ok() ? chain_.finish() : std::move(status);
}

Status Stream::append_barrier(hsa_signal_t other) {
  const Order order = use_ == Use::kForeign ? Order::kAfterEnds : Order::kAfterStarts;
  Status status = chain_.append([&](Command& command, hsa_signal_t previous) {
    const Packet barrier = barrier_packet(order, {previous, other}, command.signal);
    return ring_.submit({&barrier, 1});
  });
  if (status.ok()) may_end_in_copy_ = false;
  return status;
}

Status Stream::join_foreign_work() { return use_ == Use::kForeign ? append_barrier() : Status(); }

}  // namespace gantry::hsa
