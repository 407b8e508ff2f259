#include "report/totals.h"

#include <algorithm>
#include <functional>

namespace gantry::profile {
namespace {

template <class Key, class Total>
std::vector<Total> by_time(const std::map<Key, Total>& totals) {
  std::vector<Total> list;
  list.reserve(totals.size());
  for (const auto& entry : totals) list.push_back(entry.second);
  std::ranges::sort(list, std::greater(), &Total::time);
  return list;
}

}  // namespace

void Tally::add(const Entry& entry) {
  const Event& event = entry.event;
  if (const Unfinished work{.kind = event.kind, .site = event.site};
      entry.is_unfinished && std::ranges::count(totals_.unfinished, work) == 0) {
    totals_.unfinished.push_back(work);
  }

  if (event.kind == Kind::kKernel) {
    const auto& kernel = entry.as<Operation>();
    const KernelTotal none{.site = event.site, .device = event.device};
    KernelTotal& total = kernels_.try_emplace({event.site, event.device}, none).first->second;
    ++total.count;
    total.time += entry.cost();
    total.longest = std::max(total.longest, entry.cost());
    total.most_teams = std::max(total.most_teams, kernel.teams);
  } else if (is_transfer(event.kind)) {
    TransferTotal& total = transfers_[{event.site, event.kind}];
    ++total.count;
    total.bytes += entry.as<DataOperation>().bytes;
    total.time += entry.cost();
  } else if (event.kind == Kind::kAllocate || event.kind == Kind::kFree) {
    totals_.allocations += event.kind == Kind::kAllocate ? 1 : 0;
    totals_.allocation_time += entry.cost();
  } else if (event.kind == Kind::kRegion) {
    add_region(entry.as<Region>());
  } else if (event.kind == Kind::kMember) {
    add_member(entry.as<Member>(), parts_[entry.thread]);
  } else if (event.kind == Kind::kWait) {
    std::vector<Part>& parts = parts_[entry.thread];
    close_parts(parts, event.begin);
    if (!parts.empty()) parts.back().work -= std::min(event.end, parts.back().end) - event.begin;
  }
}

void Tally::add_region(const Region& region) {
  RegionTotal& total = regions_.try_emplace(region.site, RegionTotal{region.site}).first->second;
  ++total.count;
  total.time += region.end - region.begin;
  runs_[region.id] = {.site = region.site, .time = region.end - region.begin};
}

void Tally::add_member(const Member& member, std::vector<Part>& parts) {
  close_parts(parts, member.begin);
  const auto run = runs_.find(member.region);
  if (run == runs_.end()) return;
  if (run->second.members++ == 0) run->second.members_left = member.count;
  parts.push_back({.run = member.region, .end = member.end, .work = member.end - member.begin});
}

void Tally::close_parts(std::vector<Part>& parts, Nanoseconds time) {
  for (; !parts.empty() && parts.back().end <= time; parts.pop_back()) {
    const auto found = runs_.find(parts.back().run);
    if (found == runs_.end()) continue;
    Run& run = found->second;
    const Nanoseconds work = std::clamp<Nanoseconds>(parts.back().work, 0, run.time);
    run.work += work;
    run.busiest = std::max(run.busiest, work);
    if (--run.members_left > 0) continue;
    close_run(run);
    runs_.erase(found);
  }
}

void Tally::close_run(const Run& run) {
  if (run.members == 0) return;
  RegionTotal& total = regions_.at(run.site);
  total.most_threads = std::max(total.most_threads, run.members);
  total.thread_time += run.time * run.members;
  total.waiting += run.time * run.members - run.work;
  total.busiest += run.busiest;
  total.average += run.work / run.members;
}

std::vector<TransferTotal> Tally::transfers_by_variable(const std::vector<Site>& sites) const {
  std::map<std::tuple<std::string, SiteId, Kind>, TransferTotal> variables;
  for (const auto& [key, part] : transfers_) {
    const auto [site, direction] = key;
    const std::string& name = sites[site].variable;
    TransferTotal& total = variables[{name, name.empty() ? site : 0, direction}];
    total.direction = direction;
    total.sites.push_back(site);
    total.count += part.count;
    total.bytes += part.bytes;
    total.time += part.time;
    if (part.time > transfers_.at({total.sites.front(), direction}).time) {
      std::swap(total.sites.front(), total.sites.back());
    }
  }
  return by_time(variables);
}

Totals Tally::finish(const std::vector<Site>& sites) && {
  for (auto& [thread, parts] : parts_) close_parts(parts, base::kNever);
  for (const auto& [id, run] : runs_) close_run(run);
  totals_.kernels = by_time(kernels_);
  totals_.transfers = transfers_by_variable(sites);
  totals_.regions = by_time(regions_);
  return std::move(totals_);
}

}  // namespace gantry::profile
