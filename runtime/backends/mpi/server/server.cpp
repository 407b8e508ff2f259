#include "backends/mpi/server/server.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <utility>
#include <vector>

#include "backends/mpi/server/execution.h"
#include "backends/mpi/server/forwarding.h"
#include "backends/mpi/start.h"
#include "backends/on_demand_threads.h"
#include "base/diagnostics.h"

namespace gantry::mpi {
namespace {

// Each look may take the processor from a kernel, so they are frequent only after one has paid.
constexpr gpu::PollPace::Naps kStandbyNaps{.shortest = 100 * base::kMicrosecond,
                                           .longest = 16 * base::kMillisecond};
constexpr base::Nanoseconds kLongestNapWhileBusy = base::kMillisecond;

/// The main thread runs each request itself, since waking another takes longer than a round trip.
/// Meanwhile a thread on standby looks now and then for further requests, and runs one if there is.
/// Another thread then takes its place.
class Server final : backend::OnDemandThreads::Job {
 public:
  Server(Transport& transport, ServerServices& services)
      : transport_(transport), resources_(services), inbox_(transport, kProgramRank) {}

  [[noreturn]] void listen() {
    resources_.services().adopt_this_thread();
    fill_standby();
    for (Worker worker(*this);;) {
      for (Pace pace; !take(worker.frame);) pace.pause(Pace::Traffic::kNone);
      // Relaxed, here and below: it only steers the thread on standby, which looks again.
      is_listening_.store(false, std::memory_order_relaxed);
      run(worker);
      is_listening_.store(true, std::memory_order_relaxed);
      reply(worker);
    }
  }

 private:
  /// What one thread works with.
  struct Worker {
    explicit Worker(Server& server) : execution(server.transport_, server.resources_) {}

    Frame frame;
    Execution execution;
    RunningRequest request;
  };

  bool take(Frame& frame) {
    const std::unique_lock guard(inbox_lock_, std::try_to_lock);
    if (!guard || !inbox_.poll(frame)) return false;
    taken_.store(taken_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    return true;
  }

  void run(Worker& worker) {
    Request request{};
    Reader(worker.frame.bytes()).read(request);
    worker.request.begin(request.tag);
    worker.execution.run(worker.frame);
    if (worker.execution.is_leaving()) {
      // A program that ends in mid-kernel gets no destructors, as on a device of its own.
      if (RunningRequest::count() == 1) resources_.remove_all_modules();
      std::fflush(nullptr);
    }
    worker.request.end();
  }

  void reply(Worker& worker) {
    worker.execution.reply();
    if (!worker.execution.is_leaving()) return;
    inbox_lock_.lock();
    inbox_.close();
    transport_.close();
    _exit(EXIT_SUCCESS);
  }

  void fill_standby() {
    is_standby_vacant_ = true;
    threads_.wake();
    if (const int error = threads_.grow_to(busy_threads_ + 1); error != 0) {
      base::fail("cannot start a thread: %s", std::strerror(error));
    }
  }

  bool has_work() override { return is_standby_vacant_.load(); }
  void prepare_thread() override { resources_.services().adopt_this_thread(); }

  void work() override {
    if (!is_standby_vacant_.exchange(false)) return;
    Worker& worker = borrow_worker();
    wait_on_standby(worker.frame);
    ++busy_threads_;
    fill_standby();
    run(worker);
    reply(worker);
    --busy_threads_;
    const std::scoped_lock guard(workers_lock_);
    idle_workers_.push_back(&worker);
  }

  Worker& borrow_worker() {
    const std::scoped_lock guard(workers_lock_);
    if (idle_workers_.empty()) return workers_.emplace_back(*this);
    Worker& worker = *idle_workers_.back();
    idle_workers_.pop_back();
    return worker;
  }

  void wait_on_standby(Frame& frame) {
    uint64_t seen = 0;
    for (gpu::PollPace pace(kStandbyNaps);; pace.pause()) {
      const bool is_needed = !is_listening_.load(std::memory_order_relaxed);
      if (is_needed && take(frame)) break;
      const uint64_t taken = taken_.load(std::memory_order_relaxed);
      if (std::exchange(seen, taken) != taken) pace.shorten_naps_to(kLongestNapWhileBusy);
    }
  }

  Transport& transport_;
  Resources resources_;
  base::Lock inbox_lock_;
  Inbox inbox_;
  std::atomic<uint64_t> taken_ = 0;
  std::atomic<bool> is_listening_ = true;
  std::atomic<bool> is_standby_vacant_ = false;
  std::atomic<int> busy_threads_ = 0;  ///< Those beside the main one that run a request.
  base::Lock workers_lock_;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_workers_;
  backend::OnDemandThreads threads_{*this};
};

void greet(Transport& transport, const Greeting& greeting, std::span<const LocalDevice> devices) {
  std::vector<std::byte> message(bytes_of(greeting).begin(), bytes_of(greeting).end());
  for (const LocalDevice& device : devices) {
    // Its number is not known yet, so this one is only asked who it is.
    const backend::Identity& identity = device.backend->open(device.index, 0).identity();
    const Offer offer{.backend = std::string_view(device.backend_name),
                      .vendor_name = std::string_view(identity.vendor_name),
                      .unique_id = std::string_view(identity.unique_id),
                      .description = std::string_view(identity.description),
                      .vendor_id = identity.vendor_id,
                      .is_gpu = device.is_gpu};
    message.insert(message.end(), bytes_of(offer).begin(), bytes_of(offer).end());
  }
  if (message.size() > kFrameBytes) {
    base::fail("a rank can offer at most %zu devices; see GANTRY_MPI_DEVICES",
               (kFrameBytes - sizeof greeting) / sizeof(Offer));
  }
  Flow flow(transport);
  flow.add({.way = Transfer::Way::kOut,
            .block = block_at(message.data(), message.size()),
            .rank = kProgramRank,
            .tag = kControlTag});
  flow.finish();
}

}  // namespace

void serve(ServerServices& services, std::string_view version) {
  Transport& transport = start_transport(nullptr);
  if (transport.rank() == kProgramRank) {
    base::fail("the launcher does not belong to the MPI library that Gantry was built with");
  }
  Greeting greeting{.signature = std::string_view(signature_of(version)),
                    .offers = services.devices().size()};
  gethostname(greeting.host.bytes.data(), greeting.host.bytes.size());
  greet(transport, greeting, services.devices());
  start_forwarding(transport, greeting.host.string());
  Server(transport, services).listen();
}

}  // namespace gantry::mpi
