#include "report/numbers.h"

#include "base/diagnostics.h"

namespace gantry::profile {

using base::format;

std::string scaled(double value, double step, std::initializer_list<const char*> units) {
  const char* const* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  const int decimals = unit == units.begin() || value >= 99.95 ? 0 : (value >= 9.995 ? 1 : 2);
  return format("%.*f %s", decimals, value, *unit);
}

std::string bytes_text(uint64_t bytes) {
  return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string count_text(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string times(uint64_t count) { return count == 1 ? "once" : count_text(count) + " times"; }

std::string percent(double part, double whole) {
  return format("%.1f%%", whole == 0 ? 0 : 100 * part / whole);
}

std::string duration_text(base::Nanoseconds time) {
  return scaled(time, 1000, {"ns", "us", "ms", "s"});
}

}  // namespace gantry::profile
