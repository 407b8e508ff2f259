// The primary, close and spread policies of the OpenMP specification.
#include "team/placement.h"

#include <cstdint>

namespace gantry::team {
namespace {

/// Items in a row, divided into consecutive groups whose sizes differ by at most one.
struct Division {
  int64_t items;
  int64_t groups;

  [[nodiscard]] int group_of(int item) const { return static_cast<int>(item * groups / items); }
  [[nodiscard]] int start_of(int group) const {
    return static_cast<int>(((group * items) + groups - 1) / groups);
  }
};

}  // namespace

Placement place_thread(base::Binding policy, Placement parent, int place_count, int team_size,
                       int index) {
  if (place_count == 0) return {};
  const int first = parent.count > 0 ? parent.first : 0;
  const int count = parent.count > 0 ? parent.count : place_count;
  if (policy == base::Binding::kFalse) return {index == 0 ? parent.place : -1, first, count};

  // Offsets count from the start of the parent's partition, and wrap around within it.
  const auto place_at = [&](int offset) { return (first + (offset % count)) % place_count; };
  const int home =
      parent.place < 0 ? 0 : (parent.place - first + place_count) % place_count % count;
  if (policy == base::Binding::kPrimary) return {place_at(home), first, count};

  const bool is_close = policy == base::Binding::kClose;
  if (team_size > count) {
    const int place = place_at(home + Division{team_size, count}.group_of(index));
    return is_close ? Placement{place, first, count} : Placement{place, place, 1};
  }
  if (is_close) return {place_at(home + index), first, count};

  const Division parts = {count, team_size};
  const int part = (parts.group_of(home) + index) % team_size;
  const int start = parts.start_of(part);
  return {place_at(index == 0 ? home : start), place_at(start), parts.start_of(part + 1) - start};
}

}  // namespace gantry::team
