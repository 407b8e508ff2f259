#include "offload/strided.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/diagnostics.h"
#include "offload/program.h"

namespace gantry::offload {
namespace {

using abi::StridedSection;

Range span_of(const StridedSection& section, uintptr_t base) {
  return {.begin = base + section.start, .end = base + section.start + section.extent()};
}

/// So that a loop warns once. If more constructs than this are ambiguous, some warn again.
bool is_first_warning(const void* construct) {
  static constinit std::array<std::atomic<const void*>, 256> warned{};
  return warned[reinterpret_cast<uintptr_t>(construct) / 8 % warned.size()].exchange(construct) !=
         construct;
}

/// Keeps the readings that pass, unless none does.
template <class Test>
bool prefer(std::vector<StridedSection>& readings, Test passes) {
  if (std::ranges::none_of(readings, passes)) return false;
  std::erase_if(readings, [&](const StridedSection& reading) { return !passes(reading); });
  return true;
}

[[noreturn]] void fail_to_place(const Item& item, Site site, const char* advice) {
  const std::string name = abi::mapped_expression(item.name);
  base::fail(
      "%scannot update the strided section '%s': the compiler does not say where it is\n  %s%s",
      abi::message_prefix(site.where).c_str(), name.empty() ? "?" : name.c_str(), advice,
      debug_hint(site.where));
}

/// For a member array the compiler gives the struct's address and not the array's. But the struct's
/// own item begins at the first element named, which is this section's unless it is another's.
uintptr_t start_of_member(const Item& item, std::span<const Item> items, Site site) {
  const int parent = abi::parent_of(item.type);
  const uintptr_t start = items[parent].host.begin;
  const auto is_rival = [&](const Item& other) {
    return &other != &item && abi::parent_of(other.type) == parent &&
           (other.has(abi::kMapNonContiguous) || other.host.begin == start);
  };
  if (std::ranges::any_of(items, is_rival)) {
    fail_to_place(item, site, "give each strided member of a struct a target update of its own");
  }
  return start;
}

/// `construct` is an address in the program's constants.
bool gives_offsets_in_bytes(const void* construct) {
  bool answer = false;
  registry::for_each([&](Program& program) {
    if (!program.object.contains(construct)) return;
    std::optional<bool>& known = program.gives_offsets_in_bytes;
    if (!known) known = abi::gives_offsets_in_bytes(program.binary.images);
    answer = *known;
  });
  return answer;
}

std::vector<StridedSection> readings_of(const Item& item, Site site, const void* construct) {
  // The compiler passes the dimensions in place of the data.
  const auto* first = reinterpret_cast<const abi::SectionDimension*>(item.host.begin);
  if (gives_offsets_in_bytes(construct)) {
    if (const auto section = abi::exact_section(first, item.host.size())) return {*section};
  }
  const auto dimensions = abi::dimensions_at(first, item.host.size());
  if (dimensions.empty()) fail_to_place(item, site, "update contiguous sections in a loop instead");
  return abi::readings_of(dimensions);
}

StridedSection choose(const Item& item, std::span<const Item> items, MappingTable& table, Site site,
                      const void* construct) {
  std::vector<StridedSection> readings = readings_of(item, site, construct);
  if (abi::parent_of(item.type) >= 0) {
    readings[0].start = start_of_member(item, items, site) - item.base;
    return readings[0];
  }
  if (readings.size() == 1) return readings[0];

  const auto mapped_around = [&](const StridedSection& reading) {
    const auto found = table.find(span_of(reading, item.base));
    return found ? found->host : Range{};
  };
  const bool is_mapped = prefer(readings, [&](const StridedSection& reading) {
    return mapped_around(reading).contains(span_of(reading, item.base));
  });
  prefer(readings, [&](const StridedSection& reading) {
    return (mapped_around(reading).end - item.base) % reading.row_bytes == 0;
  });

  const StridedSection& chosen = readings[0];
  const auto rival = std::ranges::find_if(
      readings, [&](const StridedSection& reading) { return reading.start != chosen.start; });
  if (is_mapped && rival != readings.end() && is_first_warning(construct)) {
    base::warn(
        "%sthe compiler does not say where the strided section %s starts; assuming rows of %zu "
        "bytes and a start %zu bytes into the array, though it could be %zu\n"
        "  to be exact, index from a pointer to the first row that you update%s",
        abi::message_prefix(site.where).c_str(),
        describe(item.name, span_of(chosen, item.base)).c_str(), chosen.row_bytes, chosen.start,
        rival->start, debug_hint(site.where));
  }
  return chosen;
}

/// The exact shape, if the compiler has noted it. `item` is then the first element.
std::optional<StridedSection> section_in(Notes notes, const Item& item) {
  std::optional<StridedSection> section;
  for_each(notes, Note::Kind::kSection, [&](const Note& first) {
    if (first.address != item.host.begin) return;
    std::vector<abi::SectionDimension> dimensions;
    for (const Note* note = &first + 1;
         note != notes.data() + notes.size() && note->kind == Note::Kind::kDimension; ++note)
      dimensions.push_back({.offset = 0, .count = note->count, .stride = note->bytes});
    const bool is_empty = std::ranges::count(dimensions, 0, &abi::SectionDimension::count) > 0;
    section = is_empty ? StridedSection{} : abi::shape_of(dimensions, item.host.size());
    section->start = item.host.begin - item.base;
  });
  return section;
}

void expand_runs(Items& items, uint32_t index, abi::Mapper mapper, Range run,
                 std::span<const StridedSection::Axis> axes) {
  if (axes.empty()) return items.expand(index, mapper, reinterpret_cast<void*>(run.begin), run);
  for (size_t i = 0; i < axes[0].count; ++i) {
    expand_runs(items, index, mapper, run.shifted(i * axes[0].pitch), axes.subspan(1));
  }
}

}  // namespace

std::vector<StridedSection> resolve_strided(Items& items, const abi::MapArrays& arrays, Notes notes,
                                            MappingTable& table, Site site) {
  std::vector<StridedSection> sections;
  for (uint32_t i = 0; i < arrays.count; ++i) {
    Item& item = items[i];
    if (!item.has(abi::kMapNonContiguous)) continue;
    const std::optional<StridedSection> noted = section_in(notes, item);
    const StridedSection& section = sections.emplace_back(
        noted                               ? *noted
        : item.role == Item::Role::kStorage ? choose(item, items.own(), table, site, arrays.types)
                                            : StridedSection{});
    item.host = span_of(section, item.base);
    if (section.run == 0) {
      item.role = Item::Role::kIgnored;
    } else if (arrays.mappers != nullptr && arrays.mappers[i] != nullptr) {
      expand_runs(items, i, arrays.mappers[i],
                  {.begin = item.host.begin, .end = item.host.begin + section.run}, section.axes);
    }
  }
  return sections;
}

}  // namespace gantry::offload
