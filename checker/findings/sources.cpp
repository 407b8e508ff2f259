#include "checker/findings/sources.h"

#include <fcntl.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/file.h"
#include "base/loader.h"
#include "base/symbolizer.h"
#include "base/text.h"
#include "checker/findings/log.h"

namespace gantry::check {
namespace {

constexpr size_t kMostReturns = 24;

struct Known {
  std::set<std::string> paths;
  std::map<std::string, std::vector<std::string>> lines_by_path;
  std::map<const void*, Place> places_by_return;
};

Known& known() {
  [[clang::no_destroy]] static Known all;
  return all;
}

std::vector<std::string> split_lines(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view line = base::take_until(text, '\n');
    lines.emplace_back(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
  }
  return lines;
}

/// From the working directory, if it is below that.
std::string short_name(const std::string& path) {
  std::string whole(PATH_MAX, '\0');
  std::string here(PATH_MAX, '\0');
  if (realpath(path.c_str(), whole.data()) == nullptr || !getcwd(here.data(), here.size()))
    return path;
  whole.resize(whole.find('\0'));
  here = here.substr(0, here.find('\0')) + "/";
  return whole.starts_with(here) ? whole.substr(here.size()) : whole;
}

Place place_in(const std::string& path, uint32_t line, uint32_t column) {
  if (line == 0) return {};
  const auto [file, is_new] = known().lines_by_path.try_emplace(path);
  if (is_new)
    file->second = split_lines(base::File(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read_all());
  return {.file = short_name(path),
          .line = line,
          .column = column,
          .text = line <= file->second.size() ? file->second[line - 1] : ""};
}

Place place_of_line(const std::string& line) {
  const size_t colon = line.rfind(':');
  if (colon == line.npos) return {};
  const std::string file = line.substr(0, colon);
  const auto path = std::ranges::find_if(
      known().paths, [&](const std::string& whole) { return whole.ends_with("/" + file); });
  return place_in(path != known().paths.end() ? *path : file,
                  std::strtoul(&line[colon + 1], nullptr, 10), 0);
}

/// Nothing unless the user wrote the call, or a call that it was inlined through.
Place place_of_return(const void* code) {
  const base::LoadedObject object = base::loaded_object_at(code);
  const std::string name = object.path.substr(object.path.rfind('/') + 1);
  if (!object.contains(code) || name.starts_with("libgantry") || name.starts_with("libc.so") ||
      name.starts_with("libstdc++")) {
    return {};
  }
  const auto answers = base::symbolize(base::llvm_symbolizer(GANTRY_SYMBOLIZER), object.file(),
                                       std::array{object.address_of_call(code)});
  for (const base::SourceFrame& frame : answers.front()) {
    if (!is_system_file(frame.file)) return place_of_line(frame.place());
  }
  return {};
}

}  // namespace

Origin Origin::of_this_call() {
  Origin origin;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* erased) {
        auto& returns = static_cast<Origin*>(erased)->returns;
        returns.push_back(reinterpret_cast<const void*>(_Unwind_GetIP(frame)));
        return returns.size() < kMostReturns ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &origin);
  return origin;
}

void note_source_files(const Image& image) {
  const std::scoped_lock guard(tables_lock());
  const char* last = nullptr;
  for (const Site& site : std::span(image.sites, image.site_count)) {
    if (site.line != 0 && std::exchange(last, site.file) != site.file) known().paths.emplace(last);
  }
}

Place place_of(const Site& site) {
  const std::scoped_lock guard(tables_lock());
  return site.line == 0 ? Place() : place_in(site.file, site.line, site.column);
}

Place place_of(const Origin& origin) {
  const std::scoped_lock guard(tables_lock());
  for (const void* code : origin.returns) {
    const auto [place, is_new] = known().places_by_return.try_emplace(code);
    if (is_new) place->second = place_of_return(code);
    if (place->second.line != 0) return place->second;
  }
  return place_of_line(origin.line);
}

}  // namespace gantry::check
