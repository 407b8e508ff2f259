#include "hsa/agents.h"

#include <array>
#include <cstdlib>
#include <sstream>
#include <string_view>
#include <utility>

namespace gantry::fake::hsa {
namespace {

constexpr uint32_t kFine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
constexpr uint32_t kCoarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
constexpr uint32_t kKernarg = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
constexpr size_t kHostBytes = size_t{8} << 30;

constexpr int kClockRateAttribute = 0xA016;
constexpr int kNearestCpuAttribute = 0xA113;
constexpr int kMemoryPropertiesAttribute = 0xA114;

/// By the start of a processor's name. The first match holds.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kFamilies{{
    {"gfx908", ""},
    {"gfx90a", ""},
    {"gfx90", "gfx9-generic"},
    {"gfx9", "gfx9-4-generic"},
    {"gfx101", "gfx10-1-generic"},
    {"gfx103", "gfx10-3-generic"},
    {"gfx11", "gfx11-generic"},
    {"gfx120", "gfx12-generic"},
}};

Agent* make_agent(hsa_device_type_t type, int index) {
  auto* agent = new Agent{.type = type, .index = index};
  Handles<Agent>::add(agent);
  return agent;
}

void add_pool(Agent& agent, hsa_amd_segment_t segment, uint32_t flags, size_t bytes) {
  Handles<Pool>::add(agent.pools.emplace_back(new Pool{&agent, segment, flags, bytes}));
}

void add_isa(Agent& agent, std::string_view processor, const std::string& features) {
  Handles<Isa>::add(agent.isas.emplace_back(new Isa{std::string(processor), features}));
}

Agent* make_gpu(int index, const std::string& target) {
  Agent* gpu = make_agent(HSA_DEVICE_TYPE_GPU, index);
  const std::string processor = target.substr(0, target.find(':'));
  std::string features = target.substr(processor.size());
  if (features.ends_with("xnack-") && number_from_environment("HSA_XNACK", 0) != 0) {
    features.back() = '+';
  }
  add_isa(*gpu, processor, features);
  for (const auto& [start, family] : kFamilies) {
    if (!processor.starts_with(start)) continue;
    if (!family.empty() && !is_old()) add_isa(*gpu, family, features);
    break;
  }
  const size_t bytes = number_from_environment("FAKE_HSA_MEMORY", 4096) << 20;
  add_pool(*gpu, HSA_AMD_SEGMENT_GLOBAL, kFine, 0);
  add_pool(*gpu, HSA_AMD_SEGMENT_GLOBAL, kCoarse, bytes);
  add_pool(*gpu, HSA_AMD_SEGMENT_GROUP, 0, kLdsBytes);
  return gpu;
}

// The first CPU is a NUMA node without memory, and one agent is neither a CPU nor a GPU.
std::vector<Agent*> make_agents() {
  std::vector<Agent*> all{make_agent(HSA_DEVICE_TYPE_CPU, 0), make_agent(HSA_DEVICE_TYPE_CPU, 1),
                          make_agent(HSA_DEVICE_TYPE_DSP, 0)};
  for (const uint32_t flags : {kCoarse, kFine | kKernarg, kFine}) {
    add_pool(*all[1], HSA_AMD_SEGMENT_GLOBAL, flags, kHostBytes);
  }
  const char* list = std::getenv("FAKE_HSA_GPUS");
  std::istringstream targets(list != nullptr ? list
                                             : "gfx90a:sramecc+:xnack-,gfx90a:sramecc+:xnack-");
  int index = 0;
  for (std::string target; std::getline(targets, target, ',');) {
    all.push_back(make_gpu(index++, target));
  }
  return all;
}

/// A text in a field of a fixed size.
template <size_t kBytes>
hsa_status_t answer_text(void* value, const std::string& text) {
  std::array<char, kBytes> field{};
  text.copy(field.data(), kBytes - 1);
  return answer<decltype(field)>(value, field);
}

hsa_status_t describe_gpu(const Agent& gpu, int attribute, void* value) {
  const uint32_t simds = gpu.has_wave32() ? 2 : 4;
  switch (attribute) {
    case HSA_AGENT_INFO_NAME:
      return answer_text<64>(value, gpu.isas[0]->processor);
    case HSA_AGENT_INFO_PROFILE:
      return answer<hsa_profile_t>(value, HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_GRID_MAX_SIZE:
      return answer<uint32_t>(value, UINT32_MAX);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
      return answer<uint32_t>(value, most_packets());
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return answer_text<64>(value, "Fake AMD GPU");
    case HSA_AMD_AGENT_INFO_UUID:
      return answer_text<21>(
          value, is_old() ? "GPU-XX" : "GPU-fa4e0000000000" + std::to_string(10 + gpu.index));
    case HSA_AMD_AGENT_INFO_DOMAIN:
      return answer<uint32_t>(value, 0);
    case HSA_AMD_AGENT_INFO_BDFID:
      return answer<uint32_t>(value, (0xc1 + gpu.index) << 8);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
      return answer<uint32_t>(value, 2);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
      return answer<uint32_t>(value, simds);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
      return answer<uint32_t>(value, 32);
    case kClockRateAttribute:
      return answer<uint64_t>(value, 1'000'000'000);  // The engine's clock counts nanoseconds.
    case kMemoryPropertiesAttribute:
      if (is_old()) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
      return answer<uint64_t>(value, number_from_environment("FAKE_HSA_APU", 0) != 0 ? 2 : 0);
    case kNearestCpuAttribute:
      if (is_old()) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
      return answer<hsa_agent_t>(value, agents()[gpu.index % 2]->handle());
    default:
      reject("hsa_agent_get_info: the fake has no attribute %#x", attribute);
  }
}

}  // namespace

const std::vector<Agent*>& agents() {
  [[clang::no_destroy]] static const std::vector<Agent*> all = make_agents();
  return all;
}

const Agent& find_gpu(hsa_agent_t agent, const char* function) {
  const Agent& found = Handles<Agent>::find(agent.handle, function);
  require(found.is_gpu(), function, "the agent is not a GPU");
  return found;
}

hsa_amd_memory_pool_access_t access_to(const Pool& pool, const Agent& agent) {
  if (pool.owner->is_gpu() ? pool.owner == &agent : agent.type == HSA_DEVICE_TYPE_CPU) {
    return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  }
  const bool is_linked = !pool.owner->is_gpu() || number_from_environment("FAKE_HSA_PEERS", 1) != 0;
  return agent.is_gpu() && is_linked ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                                     : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

uint32_t most_packets() { return number_from_environment("FAKE_HSA_QUEUE_SIZE", 128 << 10); }

bool is_old() { return number_from_environment("FAKE_HSA_OLD", 0) != 0; }

}  // namespace gantry::fake::hsa

using namespace gantry::fake::hsa;

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void*), void* data) {
  if (const hsa_status_t error = enter(__func__)) return error;
  return iterate(agents(), [&](const Agent* agent) { return callback(agent->handle(), data); });
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* value) {
  if (const hsa_status_t error = enter(__func__)) return error;
  if (attribute == HSA_AGENT_INFO_DEVICE) {
    return answer<hsa_device_type_t>(value, Handles<Agent>::find(agent.handle, __func__).type);
  }
  return describe_gpu(find_gpu(agent, __func__), attribute, value);
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t, void*),
                                    void* data) {
  if (const hsa_status_t error = enter(__func__)) return error;
  return iterate(Handles<Agent>::find(agent.handle, __func__).isas,
                 [&](const Isa* isa) { return callback({reinterpret_cast<uint64_t>(isa)}, data); });
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void* value) {
  if (const hsa_status_t error = enter(__func__)) return error;
  const Isa& found = Handles<Isa>::find(isa.handle, __func__);
  const std::string name = "amdgcn-amd-amdhsa--" + found.processor + found.features;
  // ROCr counts a null, though the specification does not.
  const size_t length = name.size() + (is_old() ? 0 : 1);
  if (attribute == HSA_ISA_INFO_NAME_LENGTH) return answer<uint32_t>(value, length);
  require(attribute == HSA_ISA_INFO_NAME, __func__, "the fake has no such attribute");
  std::memcpy(value, name.c_str(), length);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void*), void* data) {
  if (const hsa_status_t error = enter(__func__)) return error;
  return iterate(Handles<Agent>::find(agent.handle, __func__).pools, [&](const Pool* pool) {
    return callback({reinterpret_cast<uint64_t>(pool)}, data);
  });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                          hsa_amd_memory_pool_info_t attribute, void* value) {
  if (const hsa_status_t error = enter(__func__)) return error;
  const Pool& pool = Handles<Pool>::find(memory_pool.handle, __func__);
  const bool is_global = pool.segment == HSA_AMD_SEGMENT_GLOBAL;
  switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
      return answer<hsa_amd_segment_t>(value, pool.segment);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
      return answer<size_t>(value, pool.bytes);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
      return answer<bool>(value, is_global);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
      require(is_global, __func__, "only a global pool has flags");
      return answer<uint32_t>(value, pool.flags);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
      require(is_global, __func__, "only a pool that allocates has an alignment");
      return answer<size_t>(value, kPage);
    default:
      gantry::fake::reject("%s: the fake has no attribute %#x", __func__, attribute);
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent,
                                                hsa_amd_memory_pool_t memory_pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void* value) {
  if (const hsa_status_t error = enter(__func__)) return error;
  require(attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, __func__,
          "the fake has no such attribute");
  return answer<hsa_amd_memory_pool_access_t>(
      value, access_to(Handles<Pool>::find(memory_pool.handle, __func__),
                       Handles<Agent>::find(agent.handle, __func__)));
}
