#include "report/site.h"

#include <cxxabi.h>

#include <cinttypes>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

#include "abi/fortran_name.h"
#include "abi/kernel_name.h"
#include "base/diagnostics.h"
#include "base/symbolizer.h"

namespace gantry::profile {
namespace {

std::string demangled(const std::string& name) {
  if (!name.starts_with("_Z")) return abi::fortran_name(name);
  char* const text = __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  const std::string result = text == nullptr ? name : text;
  std::free(text);
  return result;
}

void read_kernel_name(const std::string& name, Site& site) {
  const std::optional<abi::KernelName> parts = abi::parse_kernel_name(name);
  site.function = demangled(parts ? std::string(parts->function) : name);
  if (parts) site.line = parts->line;
}

void read_frame(const base::SourceFrame& frame, Site& site) {
  if (!frame.function.empty())
    site.function = frame.function.substr(0, frame.function.find(".omp_outlined"));
  site.line = frame.line;
  if (site.line == 0) return;
  site.file = frame.file;
  site.address.clear();
}

struct Call {
  uint64_t return_address;
  Site* site;
};

void look_up_calls(const std::string& object, std::span<const Call> calls) {
  std::vector<uintptr_t> addresses;
  for (const Call& call : calls) addresses.push_back(call.return_address - 1);
  base::Symbolizer symbolizer = base::llvm_symbolizer(GANTRY_SYMBOLIZER);
  symbolizer.emplace_back("--relativenames");
  const std::vector<base::InlinedFrames> answers = base::symbolize(symbolizer, object, addresses);
  for (size_t i = 0; i < calls.size(); ++i) {
    if (!answers[i].empty()) read_frame(answers[i].front(), *calls[i].site);
  }
}

}  // namespace

std::string Site::place() const {
  if (!file.empty()) return base::format("%s:%u", file.c_str(), line);
  if (line != 0) return base::format("line %u", line);
  return address.empty() ? "(unknown)" : address;
}

std::string Site::short_place() const {
  const std::string whole = place();
  return whole.substr(whole.rfind('/') + 1);
}

std::map<SiteId, Site> resolve_sites(const std::map<SiteId, RawSite>& raw) {
  std::map<SiteId, Site> sites;
  std::map<std::string, std::vector<Call>> calls;
  for (const auto& [id, recorded] : raw) {
    const auto& [kernel, variable, file, function, object] = recorded.texts;
    Site& site = sites[id] = {
        .file = file, .line = recorded.line, .function = function, .variable = variable};
    if (!file.empty()) continue;
    if (!kernel.empty()) {
      read_kernel_name(kernel, site);
    } else if (!object.empty()) {
      site.address =
          base::format("%s+%#" PRIx64, object.substr(object.rfind('/') + 1).c_str(), recorded.code);
      calls[object].push_back({.return_address = recorded.code, .site = &site});
    }
  }
  for (const auto& [object, list] : calls) look_up_calls(object, list);
  return sites;
}

}  // namespace gantry::profile
