#include "backends/cuda/call_graph.h"

#include <algorithm>

#include "base/text.h"

namespace gantry::cuda {
namespace {

constexpr auto kNowhere = std::string_view::npos;

/// The name that follows `keyword` and maybe a result, as in ".func (.param .b32 r) NAME(" or
/// "call (r), NAME, (a);". Empty if `line` lacks the keyword.
std::string_view name_after(std::string_view keyword, std::string_view line) {
  const size_t place = line.find(keyword);
  if (place == kNowhere) return {};
  const auto skip = [&](size_t count) { line.remove_prefix(std::min(count, line.size())); };
  skip(place + keyword.size());
  skip(line.find_first_not_of(" \t"));
  if (line.starts_with('(')) skip(line.find(')'));
  skip(line.find_first_not_of("), "));
  return line.substr(0, line.find_first_of("(,; "));
}

}  // namespace

CallGraph::CallGraph(std::string_view ptx) {
  Function* current = nullptr;
  while (!ptx.empty()) {
    const std::string_view line = base::take_until(ptx, '\n');
    if (const std::string_view kernel = name_after(".entry ", line); !kernel.empty()) {
      current = &functions_[kernels_.emplace_back(kernel)];
    } else if (const std::string_view function = name_after(".func ", line); !function.empty()) {
      current = &functions_[function];
    } else if (current != nullptr) {
      current->grows_stack |= line.starts_with("\talloca.");
      for (const std::string_view keyword : {"\tcall ", "\tcall.uni "}) {
        const std::string_view callee = name_after(keyword, line);
        if (!callee.empty()) current->callees.push_back(callee);
      }
    }
  }
}

bool CallGraph::has_unbounded_stack() {
  for (auto& [name, function] : functions_) function.visit = Visit::kNotYet;
  return !std::ranges::all_of(kernels_, [&](std::string_view name) { return is_bounded(name); });
}

// A callee that is no known function is a register or an alias.
bool CallGraph::is_bounded(std::string_view name) {
  const auto found = functions_.find(name);
  if (found == functions_.end() || found->second.grows_stack) return false;
  Function& function = found->second;
  if (function.visit != Visit::kNotYet) return function.visit == Visit::kDone;
  function.visit = Visit::kUnderWay;
  for (const std::string_view callee : function.callees) {
    if (!is_bounded(callee)) return false;
  }
  function.visit = Visit::kDone;
  return true;
}

}  // namespace gantry::cuda
