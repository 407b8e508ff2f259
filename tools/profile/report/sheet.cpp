#include "report/sheet.h"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstring>
#include <initializer_list>
#include <set>
#include <utility>

#include "base/diagnostics.h"
#include "report/timeline.h"

namespace gantry::profile {
namespace {

using base::format;
using Holds = Sheet::Column::Holds;

Sheet::Table kernel_table(const Profile& profile) {
  const Recording& recording = profile.recording;
  std::set<int> devices;
  for (const KernelTotal& kernel : profile.totals.kernels) devices.insert(kernel.device);
  Sheet::Table table{"Kernels",
                     {{"KERNEL", Holds::kPlace},
                      {"FUNCTION", Holds::kName},
                      {"LAUNCHES"},
                      {"TIME"},
                      {"OF RUN"},
                      {"MEAN"},
                      {"TEAMS"}}};
  if (devices.size() > 1) table.columns.push_back({"DEVICE"});
  for (const KernelTotal& kernel : profile.totals.kernels) {
    if (profile.costs_of(kernel) != nullptr) continue;
    const Site& site = recording.sites()[kernel.site];
    table.rows.push_back(
        {{site.place(), site.function, count_text(kernel.count), duration_text(kernel.time),
          percent(kernel.time, recording.end() - recording.start()),
          duration_text(kernel.time / static_cast<Nanoseconds>(kernel.count)),
          kernel.most_teams == 0 ? "-" : count_text(kernel.most_teams)},
         {kernel.site}});
    if (devices.size() > 1) table.rows.back().cells.push_back(std::to_string(kernel.device));
  }
  return table;
}

Sheet::Table transfer_table(const Profile& profile) {
  Sheet::Table table{"Transfers",
                     {{"VARIABLE", Holds::kName},
                      {"DIRECTION", Holds::kName},
                      {"COPIES"},
                      {"BYTES"},
                      {profile.modelled.gpu != nullptr ? "MODEL TIME" : "TIME"},
                      {"BANDWIDTH"},
                      {"AT", Holds::kPlace}}};
  for (const TransferTotal& total : profile.totals.transfers) {
    const Site& site = profile.recording.sites()[total.sites.front()];
    const size_t others = total.sites.size() - 1;
    table.rows.push_back(
        {{site.variable_name(), direction_text(total.direction), count_text(total.count),
          bytes_text(total.bytes), duration_text(total.time),
          scaled(total.bandwidth(), 1000, {"B/s", "kB/s", "MB/s", "GB/s"}),
          site.place() + (others == 0 ? "" : format(" +%zu", others))},
         total.sites,
         direction_text(total.direction)});
  }
  return table;
}

Sheet::Table region_table(const Profile& profile) {
  Sheet::Table table{"Parallel regions on the host",
                     {{"HOST REGION", Holds::kPlace},
                      {"FUNCTION", Holds::kName},
                      {"RUNS"},
                      {"THREADS"},
                      {"TIME"},
                      {"WAITING"},
                      {"IMBALANCE"}}};
  for (const RegionTotal& region : profile.totals.regions) {
    const Site& site = profile.recording.sites()[region.site];
    const std::string waiting =
        duration_text(region.waiting) + " (" + percent(region.waiting, region.thread_time) + ")";
    table.rows.push_back(
        {{site.place(), site.function, count_text(region.count), count_text(region.most_threads),
          duration_text(region.time), waiting, percent(region.imbalance(), 1)},
         {region.site}});
  }
  return table;
}

std::string ending_note(const Profile& profile) {
  const Recording& recording = profile.recording;
  std::string note =
      recording.is_still_growing()
          ? "The process is still running; this is what it has done so far."
          : "The process ended without calling exit; this is what it did until then.";
  constexpr size_t kMostNamed = 3;
  const std::vector<Unfinished>& open = profile.totals.unfinished;
  size_t count = 0;
  for (const Unfinished& work : open) {
    if (work.kind == Kind::kConstruct || ++count > kMostNamed) continue;
    note += count == 1 ? " Unfinished: " : ", ";
    note += work.kind == Kind::kKernel ? "kernel " : "";
    note += Label{.kind = work.kind}.name(recording.sites()[work.site]);
  }
  if (count > kMostNamed) note += format(" and %zu more", count - kMostNamed);
  return count == 0 ? note : note + ".";
}

std::vector<std::string> notes_on(const Profile& profile) {
  const Recording& recording = profile.recording;
  const Header& header = recording.header();
  std::vector<std::string> notes;
  if (header.finish == 0) notes.push_back(ending_note(profile));
  if (header.lost_events != 0) {
    notes.push_back(format(
        "The last %s events are missing: the recording could not grow (%s). TMPDIR or --keep "
        "moves it.",
        count_text(header.lost_events).c_str(), std::strerror(header.loss_reason)));
  }
  if (recording.damaged_chunks() != 0) {
    notes.emplace_back("The recording is damaged or cut short, so events are missing.");
  }
  if (profile.findings.has_forgotten) {
    notes.emplace_back("Too much different data moved to remember it all; savings may be larger.");
  }
  const Modelled& model = profile.modelled;
  if (model.lacks_samples) notes.emplace_back("Some kernels' counts are missing or damaged.");
  if (model.lacks_registers) {
    notes.push_back(format("Registers are unknown: they need a build for %s.",
                           model.gpu->is_amd ? "sim-amd" : "sim, and NVIDIA's ptxas"));
  }
  constexpr int kNoticeable = 20;
  if (model.gpu == nullptr &&
      header.hashing >
          std::max((recording.end() - header.start) / kNoticeable, base::kMillisecond)) {
    notes.push_back(format("The profiler itself took %s of the run to compare transferred data.",
                           duration_text(header.hashing).c_str()));
  }
  const auto lacks_file = [](const Site& site) { return site.file.empty(); };
  if (std::any_of(recording.sites().begin() + 1, recording.sites().end(), lacks_file)) {
    notes.emplace_back("Compile with -g to see all files, lines and variables.");
  }
  return notes;
}

std::string overview_of(const Profile& profile) {
  const Totals& totals = profile.totals;
  Nanoseconds kernel_time = 0;
  Nanoseconds transfer_time = 0;
  uint64_t bytes = 0;
  for (const KernelTotal& kernel : totals.kernels) kernel_time += kernel.time;
  for (const TransferTotal& transfer : totals.transfers) {
    transfer_time += transfer.time;
    bytes += transfer.bytes;
  }
  if (totals.kernels.empty() && totals.transfers.empty() && totals.allocations == 0) {
    return totals.regions.empty() ? "No kernel, transfer or parallel region ran."
                                  : "Nothing ran on a device.";
  }
  if (const Gpu* gpu = profile.modelled.gpu) {
    return format("On an %s, by a model that no GPU has validated: kernels %s, transfers %s (%s).",
                  gpu->title, duration_text(kernel_time).c_str(),
                  duration_text(transfer_time).c_str(), bytes_text(bytes).c_str());
  }
  return format("Kernels %s, transfers %s (%s), allocation %s.", duration_text(kernel_time).c_str(),
                duration_text(transfer_time).c_str(), bytes_text(bytes).c_str(),
                duration_text(totals.allocation_time).c_str());
}

}  // namespace

const char* direction_text(Kind direction) {
  if (direction == Kind::kFill) return "set on device";
  if (direction == Kind::kBetweenDevices) return "between devices";
  return direction == Kind::kToDevice ? "to device" : "from device";
}

std::string crowding_note(const Recording& recording, Nanoseconds resolution) {
  return format("Of its %" PRIu64
                " events, neighbours shorter than %s are drawn as one; "
                "--timeline-events raises the limit.",
                recording.event_count(), duration_text(resolution).c_str());
}

const KernelCosts* Profile::costs_of(const KernelTotal& kernel) const {
  const auto found = modelled.kernels.find({kernel.site, kernel.device});
  return found != modelled.kernels.end() ? &found->second : nullptr;
}

Profile analyse(const Recording& recording, const Gpu* gpu, double least_saving) {
  Tally tally;
  Advisor advisor(recording);
  Model model(recording, gpu);
  recording.replay([&](Entry entry) {
    if (entry.event.kind >= Kind::kKernel && model.covers(entry.event.device))
      entry.modelled_time = model.time_of(entry);
    tally.add(entry);
    advisor.add(entry);
  });
  return {.recording = recording,
          .totals = std::move(tally).finish(recording.sites()),
          .findings = std::move(advisor).finish(),
          .modelled = std::move(model).finish(),
          .least_saving = least_saving};
}

Sheet describe(const Profile& profile) {
  const Recording& recording = profile.recording;
  const Header& header = recording.header();
  const std::string rank = header.rank == kNoRank ? "" : format("rank %d, ", header.rank);
  Sheet sheet{
      .title = format("profile of %s (%sprocess %d): %s", recording.program().c_str(), rank.c_str(),
                      header.process, duration_text(recording.end() - recording.start()).c_str()),
      .overview = overview_of(profile),
      .notes = notes_on(profile),
      .tips = tips_for(profile)};
  for (const auto make :
       {modelled_kernel_table, line_table, kernel_table, transfer_table, region_table}) {
    if (Sheet::Table table = make(profile); !table.rows.empty()) {
      sheet.tables.push_back(std::move(table));
    }
  }
  return sheet;
}

}  // namespace gantry::profile
