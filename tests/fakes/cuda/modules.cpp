#include "fakes/cuda/modules.h"

#include <algorithm>
#include <cstdio>
#include <span>

#include "fakes/cuda/memory.h"

namespace gantry::cuda {
namespace {

constexpr uint32_t kRegistersPerProcessor = 64 << 10;
constexpr int kTeamsPerProcessor = 32;

[[clang::no_destroy]] Handles<CUmod_st> modules;
[[clang::no_destroy]] Handles<CUfunc_st> functions;

/// A real driver answers these with an error too, but Gantry should never have tried.
void check_architecture(const Listing& listing, int gpu) {
  const auto [number, is_specific] = listing.target;
  const bool is_other_generation = listing.ptx_version == 0 && number / 10 != gpu / 10;
  if (number > gpu || is_other_generation || (is_specific && number != gpu)) {
    reject("code for sm_%d%s is loaded on sm_%d", number, is_specific ? "a" : "", gpu);
  }
}

/// CUDA 12.N came with PTX 8.N, and so on.
bool is_too_new(const Listing& listing) {
  return listing.ptx_version > (driver_version() / 1000 - 4) * 10 + driver_version() % 1000 / 10;
}

std::span<char> find_log(std::span<const CUjit_option> options, void** values) {
  char* log = nullptr;
  size_t bytes = 0;
  for (const CUjit_option option : options) {
    void* value = *values++;
    if (option == CU_JIT_ERROR_LOG_BUFFER) log = static_cast<char*>(value);
    if (option == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) bytes = reinterpret_cast<size_t>(value);
  }
  if ((log == nullptr) != (bytes == 0)) reject("a log lacks its buffer or its size");
  return {log, bytes};
}

CUresult load(CUctx_st& context, CUmodule& handle, const void* image, std::span<char> log) {
  const Listing listing = list_image(image);
  fake::trace("  %s for sm_%d%s", listing.ptx_version == 0 ? "a cubin" : "PTX",
              listing.target.number, listing.target.is_specific ? "a" : "");
  check_architecture(listing, context.architecture);
  if (is_too_new(listing)) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  if (!listing.undefined.empty()) {
    std::snprintf(log.data(), log.size(), "nothing defines '%s'", listing.undefined[0].c_str());
    return CUDA_ERROR_INVALID_PTX;
  }
  auto program = fake::Program::load(listing.code, "sm_" + std::to_string(listing.target.number));
  if (program == nullptr) reject("no IR was kept for an image; build with tests/fakes/keep-ir");
  handle = modules.add(
      new CUmod_st{.context = &context, .listing = listing, .program = std::move(program)});
  for (const auto& [name, bytes] : listing.variables) {
    if (!name.starts_with("__init_array_") && !name.starts_with("__fini_array_")) continue;
    // Any number that is unique will do for a function's address.
    const bool is_function = name.find("_array_object_") != std::string::npos;
    handle->table_words[name] = is_function ? 0xf000 + handle->table_words.size() : 0;
  }
  return CUDA_SUCCESS;
}

CUdeviceptr address_of(CUmod_st& module, const char* name, size_t bytes) {
  if (const auto word = module.table_words.find(name); word != module.table_words.end()) {
    return reinterpret_cast<CUdeviceptr>(&word->second);
  }
  const std::optional<gpu::Variable> variable = module.program->find_variable(name);
  if (!variable || variable->bytes != bytes) reject("the image and its IR differ in '%s'", name);
  return variable->address;
}

}  // namespace

uint32_t most_threads_of(const Signature& signature) {
  return std::min(signature.most_threads, kRegistersPerProcessor / signature.registers / 32 * 32);
}

CUfunc_st& check_function(CUctx_st& context, CUfunction function) {
  return functions.check(function, context, "function");
}

void check_table_of(const CUfunc_st& kernel) {
  if (!kernel.name.starts_with("nvptx$device$")) return;
  const std::string array = "__" + kernel.name.substr(kernel.name.rfind('$') + 1) + "_array";
  std::map<std::string, uint64_t>& words = kernel.module->table_words;
  std::map<uint64_t, unsigned long> priorities;
  for (const auto& [name, function] : words) {
    if (!name.starts_with(array + "_object_")) continue;
    priorities[function] = std::stoul(name.substr(name.rfind('_') + 1));
  }
  const CUdeviceptr start = words[array + "_start"];
  const size_t bytes = words[array + "_end"] - start;
  if (bytes != priorities.size() * sizeof start || !check_range(*kernel.context, start, bytes)) {
    reject("%s is not filled in", array.c_str());
  }
  unsigned long last = 0;
  for (const uint64_t function : std::span(reinterpret_cast<uint64_t*>(start), priorities.size())) {
    const auto entry = priorities.extract(function);
    if (!entry || entry.mapped() < last) reject("%s is wrong or out of order", array.c_str());
    last = entry.mapped();
  }
}

extern "C" CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                                       CUjit_option* options, void** values) {
  return with_context(__func__, [&](CUctx_st& context) {
    return load(context, *module, image, find_log({options, count}, values));
  });
}

extern "C" CUresult cuModuleUnload(CUmodule module) {
  return with_context(__func__, [&](CUctx_st& context) {
    modules.remove(&modules.check(module, context, "module"));
    drain(context);
    for (const CUfunction function : module->functions) functions.remove(function);
    for (const CUdeviceptr variable : module->variables) remove_variable(variable);
    module->program.reset();
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return with_context(__func__, [&](CUctx_st& context) {
    const auto& kernels = modules.check(module, context, "module").listing.kernels;
    const auto found = kernels.find(name);
    if (found == kernels.end()) return CUDA_ERROR_NOT_FOUND;
    if (!module->program->has_kernel(name)) reject("the image and its IR differ in '%s'", name);
    *function = functions.add(
        new CUfunc_st{.context = &context,
                      .module = module,
                      .name = name,
                      .signature = found->second,
                      .most_dynamic_shared_bytes = kUsualSharedBytes - found->second.shared_bytes});
    const std::scoped_lock guard(world_lock());
    module->functions.push_back(*function);
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module,
                                      const char* name) {
  return with_context(__func__, [&](CUctx_st& context) {
    const auto& variables = modules.check(module, context, "module").listing.variables;
    const auto found = variables.find(name);
    if (found == variables.end()) return CUDA_ERROR_NOT_FOUND;
    *bytes = found->second;
    *address = address_of(*module, name, *bytes);
    add_variable(context, *address, *bytes);
    const std::scoped_lock guard(world_lock());
    module->variables.push_back(*address);
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute,
                                       CUfunction function) {
  return with_context(__func__, [&](CUctx_st& context) {
    check_function(context, function);
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) {
      *value = most_threads_of(function->signature);
    } else if (attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) {
      *value = function->signature.shared_bytes;
    } else {
      reject("the fake does not tell a function's attribute %u", static_cast<unsigned>(attribute));
    }
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                                       int value) {
  return with_context(__func__, [&](CUctx_st& context) {
    const uint32_t shared_bytes = check_function(context, function).signature.shared_bytes;
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
        value + shared_bytes > kMostSharedBytes) {
      reject("a function's attribute %u cannot be %d", static_cast<unsigned>(attribute), value);
    }
    function->most_dynamic_shared_bytes = value;
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* teams, CUfunction function,
                                                                int threads,
                                                                size_t dynamic_shared_bytes) {
  return with_context(__func__, [&](CUctx_st& context) {
    const Signature& signature = check_function(context, function).signature;
    if (threads <= 0) reject("a team has %d threads", threads);
    const size_t lanes = (threads + 31) / 32 * 32;
    const size_t shared_bytes = std::max<size_t>(signature.shared_bytes + dynamic_shared_bytes, 1);
    *teams = std::min<size_t>({kTeamsPerProcessor, kThreadsPerProcessor / lanes,
                               kRegistersPerProcessor / (signature.registers * lanes),
                               kMostSharedBytes / shared_bytes});
    return CUDA_SUCCESS;
  });
}

}  // namespace gantry::cuda
