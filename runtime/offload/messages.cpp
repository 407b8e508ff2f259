#include "offload/messages.h"

#include "base/diagnostics.h"

namespace gantry::offload {
namespace {

[[noreturn]] void fail_to_map(Site site, const char* name, Range host, const std::string& reason,
                              const char* advice) {
  base::fail("%scannot map %s on device %d: %s\n  %s%s", abi::message_prefix(site.where).c_str(),
             describe(name, host).c_str(), site.device, reason.c_str(), advice,
             debug_hint(site.where));
}

}  // namespace

std::string describe(const char* name, Range host) {
  const std::string expression = abi::mapped_expression(name);
  const auto bytes = static_cast<ptrdiff_t>(host.size());
  if (expression.empty()) return base::format("the data at %#lx (%td bytes)", host.begin, bytes);
  return base::format("'%s' (%td bytes)", expression.c_str(), bytes);
}

std::string describe(const Mapping& mapping) {
  if (mapping.kind == Mapping::Kind::kDeclared) {
    return base::format("'%s' (%zu bytes), which is declare target", mapping.name,
                        mapping.host.size());
  }
  const std::string what = describe(mapping.name, mapping.host);
  if (mapping.kind == Mapping::Kind::kAssociated) return what + ", from omp_target_associate_ptr";
  const std::string line = abi::source_line(mapping.where);
  return what + (line.empty() ? ", mapped earlier" : ", mapped at " + line);
}

const char* debug_hint(bool has_source) {
  return has_source ? "" : "\n  compile with -g to see variable names and source lines here";
}

const char* debug_hint(const abi::Location* where) {
  return debug_hint(!abi::source_line(where).empty());
}

void fail_on_device(Site site, const base::Status& status) {
  base::fail("%sdevice %d failed: %s", abi::message_prefix(site.where).c_str(), site.device,
             status.reason());
}

void fail_extension(Site site, const Item& item, const Mapping& earlier) {
  fail_to_map(site, item.name, item.host, "it extends " + describe(earlier),
              "a mapping cannot grow: map the whole range first, or unmap the earlier part");
}

void fail_not_present(Site site, const Item& item) {
  base::fail(
      "%s%s is not present on device %d, although its clause says `present`\n"
      "  map all of it first, with target data or target enter data%s",
      abi::message_prefix(site.where).c_str(), describe(item.name, item.host).c_str(), site.device,
      debug_hint(site.where));
}

void fail_out_of_memory(Site site, const Mapping& mapping, const std::string& reason) {
  fail_to_map(site, mapping.name, mapping.host, reason,
              "check the section's length, or unmap data that is no longer needed");
}

void fail_impossible_size(Site site, const Item& item) {
  fail_to_map(site, item.name, item.host, "no memory is that large",
              "check the section's length, which may be negative or unset");
}

void warn_partly_mapped(Site site, const Item& item, const Mapping& earlier) {
  base::warn("%sonly part of %s is copied: on device %d it extends %s%s",
             abi::message_prefix(site.where).c_str(), describe(item.name, item.host).c_str(),
             site.device, describe(earlier).c_str(), debug_hint(site.where));
}

}  // namespace gantry::offload
