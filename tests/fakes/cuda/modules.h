// The fake driver's loaded modules, and their kernels.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/program.h"
#include "fakes/cuda/listing.h"
#include "fakes/cuda/world.h"

struct CUmod_st {
  CUcontext context;
  gantry::cuda::Listing listing;
  std::unique_ptr<gantry::fake::Program> program;

  /// The variables through which constructors and destructors are found. The IR lacks them.
  std::map<std::string, uint64_t> table_words;

  // What has been looked up, under world_lock().
  std::vector<CUfunction> functions;
  std::vector<CUdeviceptr> variables;
};

struct CUfunc_st {
  CUcontext context;
  CUmodule module;
  std::string name;
  gantry::cuda::Signature signature;
  std::atomic<uint32_t> most_dynamic_shared_bytes;
};

namespace gantry::cuda {

/// As a kernel's bounds and its registers allow.
uint32_t most_threads_of(const Signature& signature);

CUfunc_st& check_function(CUctx_st& context, CUfunction function);

/// The engine needs no table to run constructors or destructors, but a GPU would. If `kernel` is
/// one that runs them, this rejects a table that does not have them all, in order of priority.
void check_table_of(const CUfunc_st& kernel);

}  // namespace gantry::cuda
