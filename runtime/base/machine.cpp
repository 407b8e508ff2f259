// Copies what Gantry needs out of hwloc, and keeps no hwloc object afterwards.
#include "base/machine.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <unistd.h>

#include "base/lazy.h"

namespace gantry::base {
namespace {

constinit Lazy<std::optional<Machine>> first_discovery;

/// The functions used, from the library opened at run time.
struct Hwloc {
  void* library = nullptr;
  bool is_complete = true;

  template <typename Function>
  Function* find(const char* name) {
    void* address = dlsym(library, name);
    if (address == nullptr) is_complete = false;
    return reinterpret_cast<Function*>(address);
  }

#define GANTRY_HWLOC_FUNCTION(name) \
  decltype (&hwloc_##name)(name) = find<decltype(hwloc_##name)>("hwloc_" #name)
  GANTRY_HWLOC_FUNCTION(topology_init);
  GANTRY_HWLOC_FUNCTION(topology_set_flags);
  GANTRY_HWLOC_FUNCTION(topology_load);
  GANTRY_HWLOC_FUNCTION(topology_destroy);
  GANTRY_HWLOC_FUNCTION(get_type_depth);
  GANTRY_HWLOC_FUNCTION(get_obj_by_depth);
  GANTRY_HWLOC_FUNCTION(bitmap_next);
  GANTRY_HWLOC_FUNCTION(memattr_get_value);
#undef GANTRY_HWLOC_FUNCTION
};

/// Reads a loaded topology.
class Survey {
 public:
  Survey(const Hwloc& hwloc, hwloc_topology_t topology) : hwloc_(hwloc), topology_(topology) {}

  [[nodiscard]] Machine machine() const {
    return {.threads = level({HWLOC_OBJ_PU}),
            .cores = level({HWLOC_OBJ_CORE, HWLOC_OBJ_PU}),
            .last_level_caches =
                level({HWLOC_OBJ_L5CACHE, HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE,
                       HWLOC_OBJ_L1CACHE, HWLOC_OBJ_PACKAGE, HWLOC_OBJ_MACHINE}),
            .sockets = level({HWLOC_OBJ_PACKAGE, HWLOC_OBJ_MACHINE}),
            .memory = memory()};
  }

 private:
  [[nodiscard]] hwloc_obj_t first_of(hwloc_obj_type_t type) const {
    return hwloc_.get_obj_by_depth(topology_, hwloc_.get_type_depth(topology_, type), 0);
  }

  [[nodiscard]] CpuSet cpus_of(hwloc_obj_t object) const {
    CpuSet cpus;
    for (int cpu = hwloc_.bitmap_next(object->cpuset, -1); cpu >= 0;
         cpu = hwloc_.bitmap_next(object->cpuset, cpu)) {
      cpus.add(cpu);
    }
    return cpus;
  }

  /// The CPUs of each object of the first of `types` that the machine has.
  [[nodiscard]] std::vector<CpuSet> level(std::initializer_list<hwloc_obj_type_t> types) const {
    std::vector<CpuSet> sets;
    for (const hwloc_obj_type_t type : types) {
      for (hwloc_obj_t object = first_of(type); object != nullptr; object = object->next_cousin) {
        sets.push_back(cpus_of(object));
      }
      if (!sets.empty()) break;
    }
    return sets;
  }

  [[nodiscard]] uint64_t bandwidth_of(hwloc_obj_t node) const {
    hwloc_location from = {.type = HWLOC_LOCATION_TYPE_CPUSET,
                           .location = {.cpuset = node->cpuset}};
    hwloc_uint64_t value = 0;
    const int error =
        hwloc_.memattr_get_value(topology_, HWLOC_MEMATTR_ID_BANDWIDTH, node, &from, 0, &value);
    return error == 0 ? value : 0;
  }

  [[nodiscard]] std::vector<MemoryNode> memory() const {
    std::vector<MemoryNode> nodes;
    for (hwloc_obj_t node = first_of(HWLOC_OBJ_NUMANODE); node != nullptr;
         node = node->next_cousin) {
      nodes.push_back({.number = static_cast<int>(node->os_index),
                       .cpus = cpus_of(node),
                       .capacity = node->attr->numanode.local_memory,
                       .bandwidth = bandwidth_of(node)});
    }
    return nodes;
  }

  const Hwloc& hwloc_;
  hwloc_topology_t topology_;
};

}  // namespace

std::optional<Machine> discover_machine() {
  void* library = dlopen("libhwloc.so.15", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return std::nullopt;
  const Hwloc hwloc = {.library = library};
  hwloc_topology_t topology = nullptr;
  if (!hwloc.is_complete || hwloc.topology_init(&topology) != 0) {
    return std::nullopt;
  }
  // Or else hwloc visits every CPU in turn to question it, although Linux has the answers.
  hwloc.topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  std::optional<Machine> found;
  if (hwloc.topology_load(topology) == 0) found = Survey(hwloc, topology).machine();
  hwloc.topology_destroy(topology);
  return found;
}

const std::optional<Machine>& machine() { return first_discovery.get(discover_machine); }

}  // namespace gantry::base
