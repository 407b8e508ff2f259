// The transport, in standard MPI. It calls the PMPI_ names where guard.cpp has taken the others.
#include "backends/mpi/transport.h"

#include <mpi.h>
#include <sched.h>

#include <atomic>
#include <cstring>
#include <mutex>

#include "backends/mpi/plugin/main_thread.h"

namespace gantry::mpi {
namespace {

/// A handle is a pointer in some libraries and an integer in others.
template <class To, class From>
To handle_cast(From from) {
  To to{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the handle's own size is meant.
  std::memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

/// A block as MPI's calls take it.
struct Layout {
  explicit Layout(const Block& block) : count(static_cast<int>(block.bytes)) {
    if (block.rows == 1) return;
    MPI_Type_create_hvector(static_cast<int>(block.rows), count, static_cast<MPI_Aint>(block.pitch),
                            MPI_BYTE, &type);
    MPI_Type_commit(&type);
    count = 1;
  }

  int count;
  MPI_Datatype type = MPI_BYTE;
};

/// Nothing waits under it. A mutex's unlocking is a fence, which stalls until the message that was
/// just written has left this processor.
class SpinLock {
 public:
  // Acquire and release: they hand MPI's state from one thread to the next.
  void lock() {
    while (is_taken_.exchange(true, std::memory_order_acquire)) sched_yield();
  }
  void unlock() { is_taken_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_taken_ = false;
};

class World final : public Transport {
 public:
  explicit World(MainThread& main_thread) : main_thread_(main_thread) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count_);
    int is_set = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&last_tag_), &is_set);
  }

  int rank() const override { return rank_; }
  int rank_count() const override { return rank_count_; }
  int last_tag() const override { return *last_tag_; }

  Pending send(const Block& block, int rank, int tag) override {
    const std::scoped_lock guard(lock_);
    const Layout layout(block);
    MPI_Request request{};
    MPI_Isend(reinterpret_cast<void*>(block.address), layout.count, layout.type, rank, tag,
              MPI_COMM_WORLD, &request);
    return {.request = handle_cast<uintptr_t>(request),
            .type = handle_cast<uintptr_t>(layout.type),
            .is_incoming = false};
  }

  Pending receive(const Block& block, int rank, int tag) override {
    const std::scoped_lock guard(lock_);
    const Layout layout(block);
    MPI_Request request{};
    MPI_Irecv(reinterpret_cast<void*>(block.address), layout.count, layout.type,
              rank == kAnyRank ? MPI_ANY_SOURCE : rank, tag, MPI_COMM_WORLD, &request);
    return {.request = handle_cast<uintptr_t>(request),
            .type = handle_cast<uintptr_t>(layout.type),
            .is_incoming = true};
  }

  std::optional<Arrival> test(Pending& pending) override {
    const std::scoped_lock guard(lock_);
    auto request = handle_cast<MPI_Request>(pending.request);
    int is_through = 0;
    MPI_Status status;
    MPI_Test(&request, &is_through, &status);
    if (is_through == 0) return std::nullopt;

    auto type = handle_cast<MPI_Datatype>(pending.type);
    int bytes = 0;
    if (pending.is_incoming) {
      type == MPI_BYTE ? MPI_Get_count(&status, type, &bytes)
                       : MPI_Get_elements(&status, type, &bytes);
    }
    if (type != MPI_BYTE) MPI_Type_free(&type);
    return Arrival{.rank = pending.is_incoming ? status.MPI_SOURCE : 0,
                   .bytes = static_cast<size_t>(bytes)};
  }

  void cancel(Pending& receipt) override {
    const std::scoped_lock guard(lock_);
    auto request = handle_cast<MPI_Request>(receipt.request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

  void close() override {
    lock_.lock();
    main_thread_.run([] { MPI_Finalize(); });
  }

 private:
  MainThread& main_thread_;
  SpinLock lock_;
  int rank_ = 0;
  int rank_count_ = 0;
  int* last_tag_ = nullptr;
};

constinit void (*exit_handler)() = nullptr;

// One thread at a time is all that Gantry needs, and far cheaper than MPI_THREAD_MULTIPLE.
constexpr int kNeededLevel = MPI_THREAD_SERIALIZED;
constinit int granted_level = MPI_THREAD_SINGLE;

Startup start(void (*at_exit)()) {
  int has_started = 0;
  PMPI_Initialized(&has_started);
  if (has_started != 0) {
    return {
        .transport = nullptr,
        .refusal = "this program has started MPI itself, so it cannot run with `--devices mpi`"};
  }
  auto& main_thread = *new MainThread;
  main_thread.run([] { PMPI_Init_thread(nullptr, nullptr, kNeededLevel, &granted_level); });
  if (granted_level < kNeededLevel) {
    return {.transport = nullptr,
            .refusal =
                "this MPI library does not grant MPI_THREAD_SERIALIZED, which `--devices mpi` "
                "needs\n  use one that was built with support for threads"};
  }
  exit_handler = at_exit;
  return {.transport = new World(main_thread), .refusal = nullptr};
}

// The loader ends a library before those that it needs, and MPI's have destructors too.
[[gnu::destructor]] void on_unload() {
  if (exit_handler != nullptr) exit_handler();
}

}  // namespace
}  // namespace gantry::mpi

gantry::mpi::Startup gantry_mpi_start(void (*at_exit)()) { return gantry::mpi::start(at_exit); }
