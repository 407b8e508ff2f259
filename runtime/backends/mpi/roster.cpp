#include "backends/mpi/roster.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "backends/mpi/flow.h"
#include "base/diagnostics.h"

namespace gantry::mpi {
namespace {

void add_greeting(Roster& roster, const Frame& frame, const std::string& signature) {
  decltype(Greeting::signature) theirs;
  if (!Reader(frame.bytes()).read(theirs) || theirs.string() != signature) {
    const std::string other = theirs.string();
    base::fail("rank %d runs %s, and rank 0 runs %s\n  use one installation on every machine",
               frame.rank, other.starts_with("Gantry ") ? other.c_str() : "another program",
               signature.c_str());
  }
  Reader reader(frame.bytes());
  Greeting greeting{};
  if (!reader.read(greeting) || !roster.hosts[frame.rank].empty() ||
      greeting.offers > kFrameBytes || reader.rest().size() != greeting.offers * sizeof(Offer)) {
    base::fail("rank %d sent a damaged greeting", frame.rank);
  }
  roster.hosts[frame.rank] = greeting.host.bytes[0] != 0 ? greeting.host.string() : "its machine";
  for (uint32_t offer = 0; offer < greeting.offers; ++offer) {
    reader.read(roster.devices.emplace_back(frame.rank, offer).details);
  }
}

}  // namespace

Roster gather_greetings(Transport& transport, std::string_view version) {
  Roster roster{.hosts = std::vector<std::string>(transport.rank_count())};
  const std::string signature = signature_of(version);
  Inbox inbox(transport, Transport::kAnyRank);
  Frame frame;
  for (int greeted = 1; greeted < transport.rank_count(); ++greeted) {
    for (Pace pace; !inbox.poll(frame);) pace.pause(Pace::Traffic::kNone);
    add_greeting(roster, frame, signature);
  }
  return roster;
}

void share_out(Roster& roster, int last_rank) {
  std::vector<RemoteDevice>& devices = roster.devices;
  std::erase_if(devices, [&](const RemoteDevice& device) { return device.rank > last_rank; });
  std::ranges::sort(devices, {}, [](const RemoteDevice& device) {
    return std::tuple(device.details.is_gpu == 0, device.rank, device.offer);
  });

  std::map<std::pair<std::string, std::string>, size_t> place_of;
  std::vector<std::vector<const RemoteDevice*>> gpus;  // Each with all the offers of it.
  for (const RemoteDevice& device : devices) {
    if (device.details.is_gpu == 0) break;
    const auto [place, is_new] = place_of.try_emplace(
        {roster.hosts[device.rank], device.details.unique_id.string()}, gpus.size());
    if (is_new) gpus.emplace_back();
    gpus[place->second].push_back(&device);
  }
  std::vector<int> gpus_of_rank(roster.hosts.size());
  std::set<std::pair<int, uint32_t>> chosen;
  for (const std::vector<const RemoteDevice*>& offers : gpus) {
    const RemoteDevice* best = std::ranges::min(
        offers, {}, [&](const RemoteDevice* offer) { return gpus_of_rank[offer->rank]; });
    ++gpus_of_rank[best->rank];
    chosen.emplace(best->rank, best->offer);
  }
  std::erase_if(devices, [&](const RemoteDevice& device) {
    return device.details.is_gpu != 0 && !chosen.contains({device.rank, device.offer});
  });
}

}  // namespace gantry::mpi
