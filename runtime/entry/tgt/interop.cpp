// The interop construct, and the routines that read its objects.
#include <omp.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "abi/export.h"
#include "abi/location.h"
#include "abi/offload.h"
#include "entry/dependences.h"
#include "entry/tgt/call.h"
#include "offload/devices.h"
#include "offload/interop.h"
#include "team/current.h"

namespace gantry::entry {
namespace {

using offload::Interop;
using Action = Interop::Construct::Action;

/// Indexed by -1 - omp_interop_property_t.
struct Property {
  const char* name;
  omp_interop_rc_t type;
  const char* type_name;
};
constexpr std::array<Property, 9> kProperties{{
    {"fr_id", omp_irc_type_int, "omp_interop_fr_t"},
    {"fr_name", omp_irc_type_str, "const char *"},
    {"vendor", omp_irc_type_int, "int"},
    {"vendor_name", omp_irc_type_str, "const char *"},
    {"device_num", omp_irc_type_int, "int"},
    {"platform", omp_irc_type_ptr, "void *"},
    {"device", omp_irc_type_ptr, "void *"},
    {"device_context", omp_irc_type_ptr, "void *"},
    {"targetsync", omp_irc_type_ptr, "void *"},
}};

const Property* describe(omp_interop_property_t property) {
  const int index = -1 - property;
  return index >= 0 && static_cast<size_t>(index) < kProperties.size() ? &kProperties[index]
                                                                       : nullptr;
}

std::optional<intptr_t> value_of(Interop& interop, omp_interop_property_t property) {
  const backend::Identity& identity = interop.device().hardware.identity();
  switch (property) {
    case omp_ipr_fr_id:
      return identity.runtime_id != 0 ? std::optional<intptr_t>(identity.runtime_id) : std::nullopt;
    case omp_ipr_fr_name:
      return reinterpret_cast<intptr_t>(identity.runtime_name);
    case omp_ipr_vendor:
      return identity.vendor_id;
    case omp_ipr_vendor_name:
      return reinterpret_cast<intptr_t>(identity.vendor_name);
    case omp_ipr_device_num:
      return interop.device().number;
    case omp_ipr_platform:
      return interop.handles().platform;
    case omp_ipr_device:
      return interop.handles().device;
    case omp_ipr_device_context:
      return interop.handles().context;
    case omp_ipr_targetsync:
      if (!interop.has_driver()) return std::nullopt;
      return reinterpret_cast<intptr_t>(interop.stream().native());
    default:
      return std::nullopt;
  }
}

intptr_t read(omp_interop_t handle, omp_interop_property_t property, omp_interop_rc_t type,
              int* code) {
  const auto answer = [&](omp_interop_rc_t result, intptr_t value = 0) {
    if (code != nullptr) *code = result;
    return value;
  };
  if (handle == nullptr) return answer(omp_irc_empty);
  const Property* described = describe(property);
  if (described == nullptr) return answer(omp_irc_out_of_range);
  // To some drivers these two are numbers, and to others pointers.
  const bool may_be_number = property == omp_ipr_platform || property == omp_ipr_device;
  if (described->type != type && !(may_be_number && type == omp_irc_type_int))
    return answer(described->type);
  const std::optional<intptr_t> value = value_of(*static_cast<Interop*>(handle), property);
  return value ? answer(omp_irc_success, *value) : answer(omp_irc_no_value);
}

void order(Interop* interop, const Interop::Construct& construct) {
  if (const std::optional<offload::ForeignWork> work = Interop::order(interop, construct))
    defer([work = *work] { await_foreign_work(work); }, construct.dependences, construct.caller);
}

}  // namespace

GANTRY_API void __tgt_interop_init(const abi::Location* where, int32_t /*thread*/,
                                   Interop** interop, int32_t /*type*/, int32_t number,
                                   int32_t count, const abi::Dependence* dependences,
                                   int32_t nowait) {
  team::current();
  if (number == abi::kDefaultDevice) {
    number = offload::effective_default_device(team::icvs().default_device);
  }
  offload::Device* device =
      offload::select_device(number, where, [] { return std::string("make an interop object"); });
  Interop* made = device != nullptr ? new Interop(*device, where) : nullptr;
  order(made, {Action::kKeep, where, DependenceList(count, dependences).all(), nowait != 0,
               GANTRY_CALLER});
  *interop = made;
}

GANTRY_API void __tgt_interop_use(const abi::Location* where, int32_t /*thread*/, Interop** interop,
                                  int32_t /*number*/, int32_t count,
                                  const abi::Dependence* dependences, int32_t nowait) {
  team::current();
  order(*interop, {Action::kKeep, where, DependenceList(count, dependences).all(), nowait != 0,
                   GANTRY_CALLER});
}

GANTRY_API void __tgt_interop_destroy(const abi::Location* where, int32_t /*thread*/,
                                      Interop** interop, int32_t /*number*/, int32_t count,
                                      const abi::Dependence* dependences, int32_t nowait) {
  team::current();
  order(*interop, {Action::kDestroy, where, DependenceList(count, dependences).all(), nowait != 0,
                   GANTRY_CALLER});
  delete std::exchange(*interop, nullptr);
}

// Gantry adds no properties to the standard ones.
GANTRY_API int omp_get_num_interop_properties(omp_interop_t /*interop*/) { return 0; }

GANTRY_API omp_intptr_t omp_get_interop_int(omp_interop_t interop, omp_interop_property_t property,
                                            int* code) {
  return read(interop, property, omp_irc_type_int, code);
}

GANTRY_API void* omp_get_interop_ptr(omp_interop_t interop, omp_interop_property_t property,
                                     int* code) {
  return reinterpret_cast<void*>(read(interop, property, omp_irc_type_ptr, code));
}

GANTRY_API const char* omp_get_interop_str(omp_interop_t interop, omp_interop_property_t property,
                                           int* code) {
  return reinterpret_cast<const char*>(read(interop, property, omp_irc_type_str, code));
}

GANTRY_API const char* omp_get_interop_name(omp_interop_t /*interop*/,
                                            omp_interop_property_t property) {
  const Property* described = describe(property);
  return described != nullptr ? described->name : nullptr;
}

GANTRY_API const char* omp_get_interop_type_desc(omp_interop_t interop,
                                                 omp_interop_property_t property) {
  const Property* described = describe(property);
  const bool has_value = described != nullptr && interop != nullptr &&
                         value_of(*static_cast<Interop*>(interop), property).has_value();
  return has_value ? described->type_name : nullptr;
}

GANTRY_API const char* omp_get_interop_rc_desc(omp_interop_t /*interop*/, omp_interop_rc_t code) {
  constexpr std::array kDescriptions{"the property has no value here",
                                     "success",
                                     "the interop object is omp_interop_none",
                                     "there is no such property",
                                     "the property is an integer",
                                     "the property is a pointer",
                                     "the property is a string",
                                     "another error"};
  const auto index = static_cast<size_t>(omp_irc_no_value - code);
  return index < kDescriptions.size() ? kDescriptions[index] : nullptr;
}

}  // namespace gantry::entry
