#include "backends/mpi/backend.h"

#include <algorithm>
#include <set>
#include <utility>

#include "backends/library_threads.h"
#include "backends/mpi/cluster.h"
#include "backends/mpi/device.h"
#include "backends/mpi/start.h"
#include "base/diagnostics.h"
#include "base/settings.h"

namespace gantry::mpi {
namespace {

constinit std::atomic<Cluster*> joined = nullptr;

void leave_job() {
  if (Cluster* cluster = joined.load()) cluster->link.close();
}

}  // namespace

bool Backend::recognises(backend::Image image) {
  return std::ranges::any_of(kinds_, [&](auto* kind) { return kind->recognises(image); });
}

base::Status Backend::check(backend::Image image) {
  if (image.size() > kLargestMessage) {
    return base::Status::error("an image of over 1 GiB cannot be sent to another rank");
  }
  for (backend::Backend* kind : kinds_) {
    if (kind->recognises(image)) return kind->check(image);
  }
  return {};
}

void Backend::join_job(int ranks_wanted) {
  why_no_job_ = take_token();
  if (why_no_job_.load() != nullptr) return;
  Transport& transport = []() -> Transport& {
    const backend::LibraryThreadScope scope;
    return start_transport(leave_job);
  }();
  if (transport.rank_count() == 1) {
    base::fail(
        "`--devices mpi` needs at least two ranks, and this job has one\n"
        "  rank 0 runs the program and the others serve devices: use `mpirun -np 2` or more, from "
        "the MPI library that Gantry was built with");
  }
  Roster roster = gather_greetings(transport, version_);
  share_out(roster, ranks_wanted < 0 ? transport.rank_count() : ranks_wanted);
  if (roster.devices.size() > base::kMaxRemoteDevices) {
    base::fail("the other ranks offer %zu devices, and the most is %d; see GANTRY_MPI_DEVICES",
               roster.devices.size(), base::kMaxRemoteDevices);
  }
  joined = new Cluster(transport, std::move(roster), host_);
}

int Backend::device_count(int wanted) {
  if (joined.load() == nullptr) {
    const std::scoped_lock guard(joining_);
    if (joined.load() == nullptr && why_no_job_.load() == nullptr) join_job(wanted);
  }
  const Cluster* cluster = joined.load();
  return cluster != nullptr ? static_cast<int>(cluster->devices.size()) : 0;
}

int Backend::fit(int index, backend::Image image) {
  Cluster& cluster = *joined.load();
  const RemoteDevice& device = cluster.devices[index];
  const Recipient recipient{.rank = device.rank, .offer = device.offer};
  ImageKey key{};
  int64_t fit = 0;
  base::Status status = cluster.provide(recipient, image, key);
  if (status.ok()) status = cluster.ask(recipient, command::Fit{key}, &fit);
  if (!status.ok()) base::fail("cannot ask about the program's device code: %s", status.reason());
  return static_cast<int>(fit);
}

std::string Backend::inventory() {
  if (const char* reason = why_no_job_.load()) return reason;
  const Cluster* cluster = joined.load();
  if (cluster == nullptr) return "no other rank was asked for";
  std::set<std::string> kinds;
  for (const RemoteDevice& device : cluster->devices) {
    kinds.insert(device.details.is_gpu != 0 ? device.details.description.string()
                                            : device.details.backend.string());
  }
  if (kinds.empty()) return "the other ranks offer no device; see GANTRY_MPI_DEVICES";
  std::string list;
  for (const std::string& kind : kinds) list += (list.empty() ? "" : "; ") + kind;
  return "the other ranks share no memory with this one, and offer only: " + list;
}

backend::Device& Backend::open(int index, int device_number) {
  Cluster& cluster = *joined.load();
  return *new Device(cluster, cluster.devices[index], device_number);
}

// The child calls nothing else that takes a lock of this backend.
void Backend::lock_for_fork() {
  Cluster* cluster = joined.load();
  if (cluster != nullptr) cluster->queues_lock.lock();
  locked_for_fork_ = cluster;
}

void Backend::resume_after_fork(bool in_child) {
  Cluster* cluster = joined.load();
  if (in_child && cluster != nullptr) {
    cluster->link.cut("this process is a fork, and only its parent is part of the MPI job");
  }
  if (locked_for_fork_ != nullptr) locked_for_fork_->queues_lock.unlock();
}

}  // namespace gantry::mpi
