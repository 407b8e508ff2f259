#include "backends/hsa/machine.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "base/diagnostics.h"

namespace gantry::hsa {
namespace {

using base::Status;
using Agents = std::vector<hsa_agent_t>;
using Name = std::array<char, 64 + 1>;  ///< The longest that ROCr writes, and a certain null.

/// The pools of one agent, by what they are good for.
struct Pools {
  std::optional<Pool> coarse;
  std::optional<Pool> fine;
  std::optional<Pool> arguments;
  size_t shared_bytes = 0;
};

/// Asks ROCr many questions. After a failure the answers are zero, and finish() reports the first.
class Survey {
 public:
  void describe(Machine& machine) {
    note(rocr.system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &machine.ticks_per_second));
    Agents agents;
    note(rocr.iterate_agents(append_to<Agents>, &agents));
    for (const hsa_agent_t agent : agents) {
      const auto type = ask<hsa_device_type_t>(agent, HSA_AGENT_INFO_DEVICE);
      if (type == HSA_DEVICE_TYPE_CPU) cpus_.push_back(agent);
      if (type == HSA_DEVICE_TYPE_GPU) machine.gpus.push_back({.agent = agent});
    }
    for (Gpu& gpu : machine.gpus) {
      find_names(gpu);
      find_targets(gpu);
      find_limits(gpu);
      find_pools(gpu);
    }
    for (Gpu& gpu : machine.gpus) find_peers(gpu, machine);
  }

  Status finish() { return std::move(failure_); }

 private:
  void note(Status status) {
    if (failure_.ok()) failure_ = std::move(status);
  }

  template <class Value>
  Value ask(hsa_agent_t agent, int attribute) {
    Value value{};
    note(rocr.agent_get_info(agent, static_cast<hsa_agent_info_t>(attribute), &value));
    return value;
  }

  /// For an attribute that older versions of ROCr do not know.
  template <class Value>
  std::optional<Value> ask_if_known(hsa_agent_t agent, int attribute) {
    Value value{};
    const hsa_status_t code =
        rocr.agent_get_info.unchecked(agent, static_cast<hsa_agent_info_t>(attribute), &value);
    if (code == HSA_STATUS_ERROR_INVALID_ARGUMENT) return std::nullopt;
    note(status_of(rocr.agent_get_info.name, code));
    return value;
  }

  template <class Value>
  Value ask(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute) {
    Value value{};
    note(rocr.amd_memory_pool_get_info(pool, attribute, &value));
    return value;
  }

  void find_names(Gpu& gpu) {
    gpu.product = ask<Name>(gpu.agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME).data();
    if (gpu.product.empty()) gpu.product = "AMD GPU";
    gpu.unique_id = ask<Name>(gpu.agent, HSA_AMD_AGENT_INFO_UUID).data();
    if (gpu.unique_id != "GPU-XX") return;
    // It has no serial number, so its place on the bus stands in.
    const auto domain = ask<uint32_t>(gpu.agent, HSA_AMD_AGENT_INFO_DOMAIN);
    const auto place = ask<uint32_t>(gpu.agent, HSA_AMD_AGENT_INFO_BDFID);
    gpu.unique_id =
        base::format("GPU-%04x:%02x:%02x.%x", domain, place >> 8, (place >> 3) & 31, place & 7);
  }

  void find_targets(Gpu& gpu) {
    std::vector<hsa_isa_t> isas;
    note(rocr.agent_iterate_isas(gpu.agent, append_to<decltype(isas)>, &isas));
    std::string name;
    for (const hsa_isa_t isa : isas) {
      uint32_t length = 0;
      note(rocr.isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length));
      if (!failure_.ok()) return;
      // Versions differ on whether the length counts a final null.
      name.assign(length + 1, '\0');
      note(rocr.isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.data()));
      name.resize(name.find('\0'));
      if (std::optional<TargetId> id = parse_target_id(name)) gpu.targets.push_back(*id);
    }
    if (gpu.targets.empty()) {
      return note(Status::error("ROCr gives a GPU the unknown target '" + name + "'"));
    }
    if (gpu.target().xnack != Feature::kOn) return;
    note(rocr.system_get_info(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT,
                              &gpu.reaches_host_memory));
    const auto flags = ask_if_known<std::array<uint8_t, 8>>(gpu.agent, kAgentInfoMemoryProperties);
    gpu.is_apu = flags && (flags->front() & kIsApuFlag) != 0;
  }

  void find_limits(Gpu& gpu) {
    gpu.profile = ask<hsa_profile_t>(gpu.agent, HSA_AGENT_INFO_PROFILE);
    gpu.compute_units = ask<uint32_t>(gpu.agent, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT);
    gpu.compute_unit.simds = ask<uint32_t>(gpu.agent, HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU);
    gpu.compute_unit.waves = ask<uint32_t>(gpu.agent, HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU);
    gpu.most_grid_threads = ask<uint32_t>(gpu.agent, HSA_AGENT_INFO_GRID_MAX_SIZE);
    gpu.most_packets = ask<uint32_t>(gpu.agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE);
    gpu.ticks_per_second = ask_if_known<uint64_t>(gpu.agent, kAgentInfoClockRate).value_or(0);
    if (gpu.ticks_per_second != 0) return;
    note(Status::error("ROCr is too old to tell a GPU's clock rate; install ROCm 6 or later"));
  }

  Pools pools_of(hsa_agent_t agent) {
    std::vector<hsa_amd_memory_pool_t> handles;
    note(rocr.amd_agent_iterate_memory_pools(agent, append_to<decltype(handles)>, &handles));
    Pools pools;
    for (const hsa_amd_memory_pool_t handle : handles) {
      const auto segment = ask<hsa_amd_segment_t>(handle, HSA_AMD_MEMORY_POOL_INFO_SEGMENT);
      const auto bytes = ask<size_t>(handle, HSA_AMD_MEMORY_POOL_INFO_SIZE);
      if (segment == HSA_AMD_SEGMENT_GROUP) pools.shared_bytes = bytes;
      if (!failure_.ok() || segment != HSA_AMD_SEGMENT_GLOBAL || bytes == 0 ||
          !ask<bool>(handle, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED)) {
        continue;
      }
      const auto flags = ask<uint32_t>(handle, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS);
      const Pool pool{
          .handle = handle,
          .alignment = ask<size_t>(handle, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT),
          .bytes = bytes};
      if ((flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT) != 0) {
        pools.arguments = pool;
      } else if ((flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) != 0) {
        pools.fine = pools.fine.value_or(pool);
      } else if ((flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED) != 0) {
        pools.coarse = pools.coarse.value_or(pool);
      }
    }
    return pools;
  }

  void find_pools(Gpu& gpu) {
    Agents cpus = cpus_;
    const auto nearest = ask_if_known<hsa_agent_t>(gpu.agent, kAgentInfoNearestCpu);
    if (nearest && nearest->handle != 0) cpus.insert(cpus.begin(), *nearest);
    const Pools own = pools_of(gpu.agent);
    gpu.compute_unit.shared_bytes = static_cast<uint32_t>(own.shared_bytes);
    for (const hsa_agent_t cpu : cpus) {
      const Pools host = pools_of(cpu);
      if (!host.arguments) continue;
      gpu.cpu = cpu;
      gpu.argument_pool = *host.arguments;
      gpu.host_pool = host.fine.value_or(*host.arguments);   // Which is fine-grained too.
      gpu.device_pool = own.coarse.value_or(gpu.host_pool);  // Some APUs have none of their own.
      return;
    }
    note(Status::error("ROCr offers no host memory for the arguments of kernels"));
  }

  bool may_access(const Gpu& user, const Gpu& owner) {
    hsa_amd_memory_pool_access_t access = HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    note(rocr.amd_agent_memory_pool_get_info(user.agent, owner.device_pool.handle,
                                             HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access));
    return access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  }

  void find_peers(Gpu& gpu, const Machine& machine) {
    for (const Gpu& other : machine.gpus) {
      if (!failure_.ok() || &other == &gpu) continue;
      if (may_access(gpu, other) && may_access(other, gpu)) gpu.peers.push_back(other.agent);
    }
  }

  Agents cpus_;
  Status failure_;
};

}  // namespace

bool Gpu::is_peer_of(hsa_agent_t other) const {
  return std::ranges::count(peers, other.handle, &hsa_agent_t::handle) > 0;
}

const Gpu* Machine::find_gpu(hsa_agent_t agent) const {
  const auto found =
      std::ranges::find(gpus, agent.handle, [](const Gpu& gpu) { return gpu.agent.handle; });
  return found == gpus.end() ? nullptr : &*found;
}

Status discover(Machine& machine) {
  if (Status status = start_rocr(); !status.ok()) return status;
  Survey survey;
  survey.describe(machine);
  Status status = survey.finish();
  if (!status.ok()) machine.gpus.clear();
  return status;
}

}  // namespace gantry::hsa
