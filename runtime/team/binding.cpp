#include "team/binding.h"

#include "team/affinity_format.h"
#include "team/current.h"
#include "team/thread.h"

namespace gantry::team::detail {

void bind(Member& self) {
  const Region& region = self.team().region();
  const auto places = static_cast<int>(base::settings().places.size());
  if (places == 0) return;
  self.placement = place_thread(region.binding, region.origin, places,
                                static_cast<int>(self.team().size()), static_cast<int>(self.index));
  Thread::self().bind(self.placement.place);
}

void display_affinity_if_changed() {
  const AffinityFacts facts = affinity_facts();
  std::vector<std::string>& displayed = Thread::self().displayed_affinity;
  const auto level = static_cast<size_t>(facts.level);
  if (displayed.size() <= level) displayed.resize(level + 1);
  // Any change counts, also in a field that the user's format leaves out.
  std::string state = expand_affinity_format("%t %T %n %N %a %A", facts);
  if (state == displayed[level]) return;
  displayed[level] = std::move(state);
  display_affinity(affinity_format(), facts);
}

}  // namespace gantry::team::detail
