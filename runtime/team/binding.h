// Putting a thread on its place as a region begins.
#pragma once

#include "base/settings.h"
#include "team/team.h"

namespace gantry::team {

namespace detail {
void bind(Member& self);
void display_affinity_if_changed();
}  // namespace detail

/// Applies the region's binding policy to the calling thread, and OMP_DISPLAY_AFFINITY.
inline void take_place(Member& self) {
  if (self.team().region().binding != base::Binding::kFalse) [[unlikely]] {
    detail::bind(self);
  }
  if (base::settings().display_affinity) [[unlikely]] {
    detail::display_affinity_if_changed();
  }
}

}  // namespace gantry::team
