// A profile in words, as the terminal and the page show it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/model.h"
#include "report/advisor.h"
#include "report/numbers.h"
#include "report/recording.h"
#include "report/totals.h"

namespace gantry::profile {

/// All that is known of one process, but for its timeline.
struct Profile {
  const Recording& recording;
  Totals totals;
  Findings findings;
  Modelled modelled;
  double least_saving;

  /// Null unless the kernel's time is the model's.
  const KernelCosts* costs_of(const KernelTotal& kernel) const;
};

/// `gpu` may be null. Advice must save `least_saving`, as a share of the run.
Profile analyse(const Recording& recording, const Gpu* gpu, double least_saving);

struct Sheet {
  struct Column {
    /// A place is cut at its start if it is too long, and a name at its end.
    enum class Holds : uint8_t { kPlace, kName, kNumber };

    const char* heading;
    Holds holds = Holds::kNumber;
  };

  struct Row {
    std::vector<std::string> cells;
    std::vector<SiteId> sites;
    const char* direction = "";  ///< If only the sites' transfers of one direction are meant.
  };

  struct Table {
    const char* title;
    std::vector<Column> columns;
    std::vector<Row> rows = {};
  };

  struct Tip {
    const char* pattern;  ///< Its name in JSON.
    Nanoseconds saving;
    Site place;
    std::string problem;
    std::string fix;
    SiteId site;
    uint64_t count;
    uint64_t bytes;
  };

  std::string title;
  std::string overview;
  std::vector<std::string> notes;
  std::vector<Table> tables;  ///< Only those that have rows.
  std::vector<Tip> tips;      ///< The largest saving first.
};

Sheet describe(const Profile& profile);

/// Says that a timeline has crowds.
std::string crowding_note(const Recording& recording, Nanoseconds resolution);

// tips.cpp
std::vector<Sheet::Tip> tips_for(const Profile& profile);

// cost_tables.cpp
Sheet::Table modelled_kernel_table(const Profile& profile);
Sheet::Table line_table(const Profile& profile);
std::vector<Sheet::Column> cost_columns();
std::vector<std::string> cost_cells(const Counts& counts, const Gpu& gpu);

/// Such as "to device", for a transfer.
const char* direction_text(Kind direction);

}  // namespace gantry::profile
