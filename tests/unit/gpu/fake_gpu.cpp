#include "gpu/fake_gpu.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <utility>

#include "backends/copy_pieces.h"
#include "base/diagnostics.h"
#include "team/current.h"
#include "team/root.h"

namespace gantry::gpu {
namespace {

using backend::Copy;
using backend::MemoryKind;

constexpr uint8_t kPoison = 0xDB;

void require(bool holds, const char* rule) {
  if (!holds) base::impossible(rule);
}

class Services final : public backend::HostServices {
 public:
  void adopt_this_thread() override { team::current(); }
  void finish_work_at_exit() override { team::finish_work_at_exit(); }
  void run_kernel(int /*device*/, const backend::Launch& /*launch*/) override { std::abort(); }
};
constinit Services services;

}  // namespace

std::map<std::string, FakeKernel>& fake_kernels() {
  static auto& kernels = *new std::map<std::string, FakeKernel>;
  return kernels;
}

FakeGpus::FakeGpus(int count) : StreamBackend(services), count_(count) {}

class FakeGpu::FakeCode final : public Code {
 public:
  explicit FakeCode(FakeGpu& gpu) : gpu_(gpu) {}
  ~FakeCode() override {
    const std::scoped_lock guard(gpu_.mutex_);
    std::ignore = gpu_.enter(&Calls::unloads);
  }

  std::optional<Function> find_function(const char* name) override {
    const auto found = fake_kernels().find(name);
    if (found == fake_kernels().end()) return std::nullopt;
    return Function{.handle = reinterpret_cast<void*>(found->second), .occupancy = {1, 1, 1}};
  }
  std::optional<Variable> find_variable(const char* /*name*/) override { return std::nullopt; }

 private:
  FakeGpu& gpu_;
};

class FakeGpu::FakeEvent final : public Event {
 public:
  FakeEvent(FakeGpu& gpu, Kind kind) : gpu_(gpu), kind_(kind) {}

  base::Status query(bool& is_reached) override {
    const std::scoped_lock guard(gpu_.mutex_);
    if (base::Status status = gpu_.enter(&Calls::queries); !status.ok()) return status;
    require(state != State::kNew, "an event is asked before it is recorded");
    gpu_.run_some();
    is_reached = state == State::kReached;
    return {};
  }

  base::Status wait() override {
    std::unique_lock guard(gpu_.mutex_);
    if (base::Status status = gpu_.enter(&Calls::host_waits); !status.ok()) return status;
    require(state != State::kNew, "an event is awaited before it is recorded");
    ++users;
    base::Status status = gpu_.run_until(guard, [&] { return state == State::kReached; });
    --users;
    return status;
  }

  base::Status read_time(base::Nanoseconds& when) override {
    const std::scoped_lock guard(gpu_.mutex_);
    require(kind_ == Kind::kTimed && state == State::kReached, "an event has no time to read");
    when = time;
    return gpu_.enter(&Calls::queries);
  }

  enum class State : uint8_t { kNew, kAhead, kReached };
  State state = State::kNew;
  int users = 0;
  base::Nanoseconds time = 0;

 private:
  FakeGpu& gpu_;
  Kind kind_;
};

struct FakeGpu::Command {
  enum class Kind : uint8_t { kCopy, kFill, kKernel, kRecord, kWait };

  Kind kind;
  Copy copy;  ///< For a fill, the value is its source.
  FakeKernel kernel;
  std::array<base::Word, 8> arguments;
  size_t argument_count;
  FakeEvent* event;
};

class FakeGpu::FakeStream final : public Stream {
 public:
  explicit FakeStream(FakeGpu& gpu) : gpu_(gpu) {}

  base::Status copy(const Copy& copy) override {
    const std::scoped_lock guard(gpu_.mutex_);
    require(total_bytes(copy) != 0, "a copy is empty");
    if (copy.direction != Copy::Direction::kOnDevice) {
      const bool to_host = copy.direction == Copy::Direction::kToHost;
      require(gpu_.lies_in(copy.destination, extent(copy, copy.destination_pitch),
                           to_host ? MemoryKind::kHost : MemoryKind::kDevice) &&
                  gpu_.lies_in(copy.source, extent(copy, copy.source_pitch),
                               to_host ? MemoryKind::kDevice : MemoryKind::kHost),
              "a copy is not between pinned memory and this device's");
    }
    return add(&Calls::copies, {.kind = Command::Kind::kCopy, .copy = copy});
  }

  base::Status fill(backend::DeviceAddress address, uint8_t value, size_t bytes) override {
    const std::scoped_lock guard(gpu_.mutex_);
    require(bytes != 0, "a fill is empty");
    return add(&Calls::copies, {.kind = Command::Kind::kFill,
                                .copy = {.destination = address, .source = value, .bytes = bytes}});
  }

  base::Status dispatch(const Dispatch& dispatch) override {
    const std::scoped_lock guard(gpu_.mutex_);
    Command command{.kind = Command::Kind::kKernel,
                    .kernel = reinterpret_cast<FakeKernel>(dispatch.kernel->function.handle),
                    .argument_count = dispatch.arguments.size()};
    std::ranges::copy(dispatch.arguments, command.arguments.begin());
    return add(&Calls::dispatches, command);
  }

  base::Status record(Event& event) override {
    const std::scoped_lock guard(gpu_.mutex_);
    auto& fake = static_cast<FakeEvent&>(event);
    require(fake.state != FakeEvent::State::kAhead && fake.users == 0, "an event is still in use");
    base::Status status = add(&Calls::records, {.kind = Command::Kind::kRecord, .event = &fake});
    if (status.ok()) fake.state = FakeEvent::State::kAhead;
    return status;
  }

  base::Status wait_for(Event& event) override {
    const std::scoped_lock guard(gpu_.mutex_);
    auto& fake = static_cast<FakeEvent&>(event);
    require(fake.state != FakeEvent::State::kNew, "a stream waits for an unrecorded event");
    base::Status status = add(&Calls::stream_waits, {.kind = Command::Kind::kWait, .event = &fake});
    if (status.ok()) ++fake.users;
    return status;
  }

  base::Status synchronize() override {
    std::unique_lock guard(gpu_.mutex_);
    if (base::Status status = gpu_.enter(&Calls::host_waits); !status.ok()) return status;
    require(!std::exchange(is_in_use_, true), "two threads use one stream");
    base::Status status = gpu_.run_until(guard, [&] { return commands_.empty(); });
    is_in_use_ = false;
    return status;
  }

  void* native() override { return this; }

  bool run_one() {
    if (commands_.empty() || gpu_.has_faulted_ || !run(commands_.front())) return false;
    commands_.erase(commands_.begin());
    return true;
  }

 private:
  base::Status add(int Calls::* count, const Command& command) {
    require(!is_in_use_, "two threads use one stream");
    base::Status status = gpu_.enter(count);
    if (status.ok()) commands_.push_back(command);
    return status;
  }

  bool run(const Command& command) {
    switch (command.kind) {
      case Command::Kind::kRecord:
        command.event->state = FakeEvent::State::kReached;
        command.event->time = gpu_.clock_;
        return true;
      case Command::Kind::kWait:
        if (command.event->state != FakeEvent::State::kReached) return false;
        --command.event->users;
        return true;
      case Command::Kind::kCopy:
        backend::copy_on_host(command.copy);
        break;
      case Command::Kind::kFill:
        std::memset(reinterpret_cast<void*>(command.copy.destination),
                    static_cast<int>(command.copy.source), command.copy.bytes);
        break;
      case Command::Kind::kKernel:
        if (gpu_.is_held_) return false;
        gpu_.has_faulted_ = !command.kernel({command.arguments.data(), command.argument_count});
        break;
    }
    ++gpu_.clock_;
    return !gpu_.has_faulted_;
  }

  FakeGpu& gpu_;
  std::vector<Command> commands_;
  bool is_in_use_ = false;
};

int FakeGpu::Calls::total() const {
  return starts + streams + events + allocations + frees + unloads + copies + dispatches + records +
         stream_waits + host_waits + queries;
}

FakeGpu::Calls FakeGpu::take_calls() {
  const std::scoped_lock guard(mutex_);
  return std::exchange(calls_, {});
}

bool FakeGpu::fail_call(int count) {
  const std::scoped_lock guard(mutex_);
  return std::exchange(calls_to_failure_, count) < 0;
}

Stream& FakeGpu::stream_of(void* native) { return *static_cast<FakeStream*>(native); }

base::Status FakeGpu::enter(int Calls::* count) {
  require(has_started_ != (count == &Calls::starts), "the device must start first, and only once");
  require(!has_lost_driver(), "the driver is called in the child of a fork");
  ++(calls_.*count);
  if (has_faulted_) return base::Status::error("FAKE_ILLEGAL_ADDRESS");
  if (calls_to_failure_ < 0) return {};
  return calls_to_failure_-- == 0 ? base::Status::error("FAKE_ERROR") : base::Status();
}

void FakeGpu::run_some() {
  for (size_t left = dice_.below(4); left > 0; --left) {
    const size_t first = dice_.below(streams_.size());
    for (size_t i = 0; i < streams_.size(); ++i) {
      if (streams_[(first + i) % streams_.size()]->run_one()) break;
    }
  }
}

template <class Done>
base::Status FakeGpu::run_until(std::unique_lock<std::mutex>& guard, Done done) {
  while (!done()) {
    if (has_faulted_) return base::Status::error("FAKE_ILLEGAL_ADDRESS");
    run_some();
    guard.unlock();
    if (is_held_) std::this_thread::yield();
    guard.lock();
  }
  return {};
}

base::Status FakeGpu::start() {
  const std::scoped_lock guard(mutex_);
  base::Status status = enter(&Calls::starts);
  has_started_ = status.ok();
  return status;
}

base::Status FakeGpu::load_image(backend::Image /*image*/, std::unique_ptr<Code>& code) {
  code = std::make_unique<FakeCode>(*this);
  return {};
}

backend::DeviceAddress FakeGpu::allocate_memory(size_t bytes, size_t alignment, MemoryKind kind) {
  const std::scoped_lock guard(mutex_);
  if (!enter(&Calls::allocations).ok() || (kind == MemoryKind::kHost && !can_pin)) return 0;
  void* block = nullptr;
  if (posix_memalign(&block, std::max(alignment, sizeof(void*)), bytes) != 0) return 0;
  std::memset(block, kPoison, std::min<size_t>(bytes, 4096));
  allocations_[reinterpret_cast<uintptr_t>(block)] = {.bytes = bytes, .kind = kind};
  return reinterpret_cast<uintptr_t>(block);
}

void FakeGpu::free_memory(backend::DeviceAddress address, MemoryKind /*kind*/) {
  const std::scoped_lock guard(mutex_);
  std::ignore = enter(&Calls::frees);
  require(allocations_.erase(address) == 1, "memory is freed that was not allocated");
  std::free(reinterpret_cast<void*>(address));
}

bool FakeGpu::lies_in(uintptr_t address, size_t bytes, MemoryKind kind) const {
  auto found = allocations_.upper_bound(address);
  if (found == allocations_.begin()) return false;
  const auto& [begin, allocation] = *--found;
  return allocation.kind == kind && address + bytes <= begin + allocation.bytes;
}

bool FakeGpu::is_pinned(uintptr_t address, size_t bytes) {
  const std::scoped_lock guard(mutex_);
  return lies_in(address, bytes, MemoryKind::kHost);
}

base::Status FakeGpu::make_stream(Stream::Use /*use*/, std::unique_ptr<Stream>& stream) {
  const std::scoped_lock guard(mutex_);
  if (base::Status status = enter(&Calls::streams); !status.ok()) return status;
  stream.reset(streams_.emplace_back(new FakeStream(*this)));
  return {};
}

base::Status FakeGpu::make_event(Event::Kind kind, std::unique_ptr<Event>& event) {
  const std::scoped_lock guard(mutex_);
  base::Status status = enter(&Calls::events);
  if (status.ok()) event = std::make_unique<FakeEvent>(*this, kind);
  return status;
}

}  // namespace gantry::gpu
