// What users are told when a mapping goes wrong.
#pragma once

#include <string>

#include "abi/location.h"
#include "base/status.h"
#include "offload/items.h"
#include "offload/mapping.h"

namespace gantry::offload {

/// Where a construct is, in the source and among the devices.
struct Site {
  const abi::Location* where;
  int device;
};

[[noreturn]] void fail_on_device(Site site, const base::Status& status);

/// "'a[0:10]' (80 bytes)", or the address if the name is unknown.
std::string describe(const char* name, Range host);

/// The same for a mapping, with how it came about.
std::string describe(const Mapping& mapping);

/// A line that asks for -g if `has_source` is false; otherwise nothing.
const char* debug_hint(bool has_source);
const char* debug_hint(const abi::Location* where);

[[noreturn]] void fail_extension(Site site, const Item& item, const Mapping& earlier);
[[noreturn]] void fail_not_present(Site site, const Item& item);
[[noreturn]] void fail_out_of_memory(Site site, const Mapping& mapping,
                                     const std::string& reason = "the device is out of memory");
[[noreturn]] void fail_impossible_size(Site site, const Item& item);

/// An update or a copy back names more than is mapped.
void warn_partly_mapped(Site site, const Item& item, const Mapping& earlier);

}  // namespace gantry::offload
