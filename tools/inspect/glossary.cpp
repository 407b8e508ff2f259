#include "glossary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <map>
#include <span>
#include <vector>

#include "base/diagnostics.h"

namespace gantry::inspect {
namespace {

/// The first entry that matches holds.
struct Entry {
  const char* patterns;  ///< As in a shell, with spaces between them.
  const char* meaning;
};

// clang-format off
constexpr Entry kGenerated[] = {
  {"*offloading.entry_name*", "the name by which the host finds a kernel or variable"},
  {".{omp_,}offloading.entry*", "a row of the table that pairs host and device symbols"},
  {"*.region_id", "its address stands for a target region on the host"},
  {"__omp_offloading_*_kernel_environment", "a kernel's mode, thread limits and reduction size"},
  {"__omp_offloading_*_dynamic_environment", "a kernel's debugging state"},
  {"__omp_offloading_*_exec_mode", "whether a kernel runs in SPMD or generic mode"},
  {"__omp_offloading_*_form", "whether a kernel is lean, and if not, why"},
  {"__omp_offloading_*_direct", "a kernel's form for a grid that covers its loop"},
  {"*.kd", "the descriptor by which an AMD GPU starts a kernel"},
  {"__omp_offloading_*_worker", "the loop in which a generic kernel's workers wait"},
  {"*omp_outlined*_wrapper*.ID", "its address stands for a parallel region in the workers' loop"},
  {"*omp_outlined*_wrapper*", "hands a parallel region's shared variables to its body"},
  {"*omp[.$]reduction[.$]reduction_func*", "combines two threads' values of a reduction"},
  {"*{[._]omp_outlined,..omp_par}*", "the body of a parallel or teams region"},
  {"__omp_offloading_*_debug__*", "the body of a target region, kept apart for the debugger"},
  {"__omp_offloading_*_{ctor,dtor}", "constructs or destroys a declare target variable"},
  {"__omp_offloading_*", "a part of a target region"},
  {"_omp_reduction_shuffle_and_reduce_func*", "combines a reduction's values within a warp"},
  {"_omp_reduction_inter_warp_copy_func*", "brings each warp's value of a reduction to the first"},
  {"_omp_reduction_list_to_global_*", "puts a team's value of a reduction into the teams' buffer"},
  {"_omp_reduction_global_to_list_*", "takes a value of a reduction from the teams' buffer"},
  {"__openmp_nvptx_data_transfer_temporary_storage*", "where warps exchange a reduction's values"},
  {"_openmp_teams_reductions_buffer*", "where teams leave their values of a reduction"},
  {"_openmp_kernel_static_glob_rd$ptr*", "points to the team's memory for globalised variables"},
  {"_openmp_{shared_,}static_glob_rd*", "static memory for globalised variables"},
  {"_openmp_static_kernel$size*", "how many bytes a kernel's globalised variables take"},
  {"_openmp_static_kernel$is_shared*", "whether those globalised variables are in shared memory"},
  {"*_decl_tgt_ref_ptr", "points to a declare target variable that is linked or shared"},
  {"*gomp_critical_user_*", "the lock of a critical region or a reduction"},
  {"*[._]omp_task_entry[.$]*", "the body of a task"},
  {"*[._]omp_task_privates_map[.$]*", "finds a task's private variables"},
  {"*[._]omp_task_{dup,destructor}[.$]*", "copies or destroys a task's private variables"},
  {"*.omp_mapper.*", "the code of a declare mapper"},
  {"*[._]omp_{combiner,initializer}[.$]*", "the code of a declare reduction"},
  {"[._]red_{init,comb,fini}[.$]*", "starts, combines or ends a task reduction's private copy"},
  {"*omp[.$]copyprivate[.$]copy_func*", "copies the variables of a copyprivate clause"},
  {"*.offload_sizes*", "the sizes of a construct's map items"},
  {"*.offload_maptypes*", "the kinds of a construct's map items"},
  {"*.offload_mapnames*", "the names of a construct's map items"},
  {".omp_offloading.device_image*", "a device image, or the list of them"},
  {".omp_offloading.{descriptor,requires}*", "registers the device code when the program starts"},
  {"{__start_,__stop_,__dummy.}{llvm_offload,omp_offloading}_entries",
   "a bound of the table of device symbols"},
  {"__omp_rtl_debug_kind", "what -fopenmp-target-debug asked for"},
  {"__omp_rtl_assume_*", "what an -fopenmp-assume option promised"},
  {"{nvptx$,amdgcn.}device[.$]{init,fini}", "runs the image's constructors or destructors"},
  {"__{init,fini}_array_*", "a part of the list of constructors or destructors"},
  {"llvm.amdgcn.*lds*", "the variables in shared memory, packed together"},
};

constexpr Entry kCalls[] = {
  // Kernels.
  {"__kmpc_target_init",
   "starts a kernel; in generic mode, parts the main thread from the workers"},
  {"__kmpc_target_deinit", "ends a kernel; in generic mode, dismisses the workers"},
  {"__kmpc_spmd_kernel_init", "starts a kernel in SPMD mode"},
  {"__kmpc_spmd_kernel_deinit{,_v2}", "ends a kernel in SPMD mode"},
  {"__kmpc_kernel_init", "starts a kernel in generic mode, on its main thread"},
  {"__kmpc_kernel_deinit", "ends a kernel in generic mode, and dismisses the workers"},
  {"__kmpc_kernel_prepare_parallel", "tells the workers which parallel region comes next"},
  {"__kmpc_kernel_parallel",
   "gives a worker the next parallel region, and says whether it takes part"},
  {"__kmpc_kernel_end_parallel", "ends a worker's part in a parallel region"},
  {"__kmpc_is_spmd_exec_mode", "tells whether the kernel runs in SPMD mode"},
  {"__kmpc_is_generic_main_thread*", "tells whether a thread is a generic kernel's main thread"},
  {"__kmpc_get_hardware_thread_id_in_block", "gives the thread's number in its GPU block"},
  {"__kmpc_get_hardware_num_threads_in_block", "gives the number of threads in the GPU block"},
  {"__kmpc_get_hardware_num_blocks", "gives the number of GPU blocks"},
  {"__kmpc_get_warp_size", "gives the number of threads in a warp"},
  {"__kmpc_warp_active_thread_mask", "tells which threads of the warp are active"},
  {"__kmpc_syncwarp", "waits for some threads of the warp"},
  {"__kmpc_shuffle_int*", "reads a value from another thread of the warp"},
  {"__llvm_omp_indirect_call_lookup", "turns a host function's address into the device's"},
  {"__llvm_omp_vprintf", "prints from a kernel"},
  {"__llvm_profile_register_*", "registers counters for profile-guided optimisation"},
  // Globalised and shared variables.
  {"__kmpc_alloc_shared", "allocates a globalised variable, which other threads can reach"},
  {"__kmpc_free_shared", "frees a globalised variable"},
  {"__kmpc_data_sharing_init_stack*", "sets up the stack for globalised variables"},
  {"__kmpc_data_sharing_{,coalesced_}push_stack",
   "allocates globalised variables, which other threads can reach"},
  {"__kmpc_data_sharing_pop_stack", "frees globalised variables"},
  {"__kmpc_get_team_static_memory", "gives the team its memory for globalised variables"},
  {"__kmpc_restore_team_static_memory", "returns the team's memory for globalised variables"},
  {"__kmpc_begin_sharing_variables", "makes room for the addresses that the workers will need"},
  {"__kmpc_end_sharing_variables", "frees the room for those addresses"},
  {"__kmpc_get_shared_variables", "gives a worker the addresses of a region's shared variables"},
  {"__kmpc_get_dynamic_shared", "gives the team's dynamic shared memory"},
  // Parallel and teams regions.
  {"__kmpc_parallel_{51,60,spmd}", "runs a parallel region on the team's threads"},
  {"__kmpc_fork_call{,_if}", "runs a parallel region on a team of threads"},
  {"__kmpc_fork_teams", "runs a teams region on a league of teams"},
  {"__kmpc_serialized_parallel", "starts a parallel region of one thread"},
  {"__kmpc_end_serialized_parallel", "ends a parallel region of one thread"},
  {"__kmpc_parallel_level", "gives the number of enclosing parallel regions"},
  {"__kmpc_global_thread_num", "gives the thread's number, which other calls take"},
  {"__kmpc_push_num_threads*", "passes on a num_threads clause"},
  {"__kmpc_push_num_teams*", "passes on the num_teams and thread_limit clauses"},
  {"__kmpc_push_proc_bind", "passes on a proc_bind clause"},
  {"__kmpc_set_thread_limit", "passes on a target region's thread_limit clause"},
  {"__kmpc_{begin,end}", "marks the start or end of the runtime's use"},
  // Loops.
  {"__kmpc_for_static_init*", "gives a thread its iterations of a loop with a static schedule"},
  {"__kmpc_{distribute,team}_static_init*", "gives a team its iterations of a distribute loop"},
  {"__kmpc_dist_for_static_init*", "gives a team and a thread their iterations of a loop"},
  {"__kmpc_{for,distribute}_static_fini", "ends a loop with a static schedule"},
  {"__kmpc_*_static_loop_*", "calls a loop's body for each iteration of this thread or team"},
  {"__kmpc_{,dist_}dispatch_init*", "starts a loop whose chunks are dealt out as it runs"},
  {"__kmpc_dispatch_next*", "gives a thread its next chunk of that loop"},
  {"__kmpc_dispatch_fini*", "ends an iteration of an ordered loop"},
  {"__kmpc_dispatch_deinit", "ends a loop whose chunks were dealt out"},
  {"__kmpc_doacross_{init,fini}", "starts or ends a loop whose iterations depend on each other"},
  {"__kmpc_doacross_wait", "waits for an earlier iteration"},
  {"__kmpc_doacross_post", "lets later iterations go on"},
  // Reductions.
  {"__kmpc_nvptx_parallel_reduce*", "combines a reduction's values across a team's threads"},
  {"__kmpc_{nvptx_teams,gpu_xteam}_reduce*", "combines a reduction's values across teams"},
  {"__kmpc_reduction_get_fixed_buffer", "gives the buffer for a reduction across teams"},
  {"__kmpc_reduce{,_nowait}", "starts combining a reduction's values, and says how to"},
  {"__kmpc_{,nvptx_}end_reduce*", "ends the combining of a reduction's values"},
  // Synchronisation.
  {"__kmpc_barrier", "waits for all threads of the team"},
  {"__kmpc_barrier_simple_spmd", "waits for all threads of the GPU block, which come together"},
  {"__kmpc_barrier_simple_generic", "lets a generic kernel's main thread and workers meet"},
  {"__kmpc_cancel_barrier", "waits for the team, and tells whether the region is cancelled"},
  {"__kmpc_cancel", "cancels a region"},
  {"__kmpc_cancellationpoint", "tells whether a region is cancelled"},
  {"__kmpc_flush", "orders the thread's accesses to memory"},
  {"__kmpc_critical*", "enters a critical region"},
  {"__kmpc_ordered", "waits for the turn of an ordered region"},
  {"__kmpc_{master,masked}", "tells whether this thread runs a masked region"},
  {"__kmpc_single", "tells whether this thread runs a single region"},
  {"__kmpc_end_{critical,ordered,master,masked,single}", "leaves the region that its name says"},
  {"__kmpc_copyprivate", "copies one thread's variables to the rest of the team"},
  {"__kmpc_threadprivate_*", "registers or finds a thread's copy of a threadprivate variable"},
  {"__kmpc_atomic_*", "updates a variable atomically"},
  {"__kmpc_error", "reports an error directive"},
  // Tasks.
  {"__kmpc_omp_task_alloc", "allocates a task and its private variables"},
  {"__kmpc_omp_target_task_alloc", "allocates the task of a deferred target construct"},
  {"__kmpc_omp_task", "submits a task"},
  {"__kmpc_omp_task_with_deps*", "submits a task that has depend clauses"},
  {"__kmpc_omp_task_{begin,complete}_if0", "starts or ends a task that runs at once"},
  {"__kmpc_omp_taskwait", "waits for the task's children"},
  {"__kmpc_omp_{wait_deps,taskwait_deps_51}", "waits for the tasks that depend clauses name"},
  {"__kmpc_omp_taskyield", "lets the thread run another task"},
  {"__kmpc_omp_reg_task_with_affinity", "passes on an affinity clause"},
  {"__kmpc_taskloop*", "splits a loop into tasks"},
  {"__kmpc_taskgroup", "starts a taskgroup"},
  {"__kmpc_end_taskgroup", "waits for the tasks of a taskgroup"},
  {"__kmpc_task_reduction_get_th_data", "gives a task its copy of a reduction's variable"},
  {"__kmpc_task{red,_reduction}_*", "starts or ends a reduction over tasks"},
  {"__kmpc_task_allow_completion_event", "makes the event of a detach clause"},
  {"__kmpc_proxy_task_completed*", "completes a task from outside its team"},
  // Offloading.
  {"__tgt_register_lib", "hands the program's device images to the runtime"},
  {"__tgt_unregister_lib", "takes the program's device images back"},
  {"__tgt_register_requires", "passes on the requires directives"},
  {"__tgt_target_data_begin*", "maps data to a device"},
  {"__tgt_target_data_end*", "unmaps data from a device, and copies results back"},
  {"__tgt_target_data_update*", "copies mapped data between host and device"},
  {"__tgt_target*", "maps a target region's data and launches its kernel"},
  {"__kmpc_push_target_tripcount*", "tells how many iterations the next kernel has"},
  {"__tgt_push_mapper_component", "adds an item to what a mapper maps"},
  {"__tgt_mapper_num_components", "gives the number of items that a mapper has added"},
  {"__tgt_interop_*", "makes, uses or destroys an interop object"},
  {"{,llvm_}omp_target_alloc*", "allocates memory for a device"},
  {"{,llvm_}omp_target_free*", "frees memory that was allocated for a device"},
  {"omp_target_mem{cpy,set}*", "copies or fills memory on a device"},
  {"omp_target_{,dis}associate_ptr", "pairs host memory with device memory, or parts them"},
  {"omp_target_is_present omp_get_mapped_ptr", "looks host memory up among a device's mappings"},
  {"omp_target_is_accessible", "tells whether a device can reach host memory"},
  {"llvm_omp_{target_dynamic_shared_alloc,get_dynamic_shared}",
   "gives the team's dynamic shared memory"},
  {"omp_get_{interop_*,num_interop_properties}", "reads a property of an interop object"},
  {"omp_get_num_devices", "gives the number of devices"},
  {"omp_get_{device_num,initial_device}", "gives the number of this device, or of the host"},
  {"omp_is_initial_device", "tells whether the code runs on the host"},
  {"omp_[gs]et_default_device", "reads or sets the default device"},
  {"omp_get_{uid_from_device,device_from_uid}", "converts between a device's number and its name"},
  // Memory.
  {"{__kmpc,omp}_{,aligned_}{,c,re}alloc", "allocates memory through an OpenMP allocator"},
  {"{__kmpc,omp}_free", "frees memory from an OpenMP allocator"},
  {"{__kmpc,omp}_{init,destroy}_allocator", "makes or destroys an allocator"},
  {"omp_[gs]et_default_allocator", "reads or sets the default allocator"},
  {"omp_get_*{memspace,allocator}*", "finds or describes a memory space or an allocator"},
  // The other routines.
  {"omp_get_thread_num", "gives the thread's number in its team"},
  {"omp_get_num_threads", "gives the number of threads in the team"},
  {"omp_get_team_num", "gives the team's number"},
  {"omp_get_num_teams", "gives the number of teams"},
  {"omp_{get_max,set_num}_threads", "reads or sets how many threads a parallel region asks for"},
  {"omp_{get_max,set_num}_teams", "reads or sets how many teams a teams region asks for"},
  {"omp_[gs]et_{,teams_}thread_limit", "reads or sets a limit on threads"},
  {"omp_get_num_procs", "gives the number of processors"},
  {"omp_get_{,active_}level", "gives the number of enclosing parallel regions"},
  {"omp_get_{ancestor_thread_num,team_size}", "describes an enclosing parallel region"},
  {"omp_[gs]et_{nested,max_active_levels,supported_active_levels}",
   "reads or sets how deep regions may nest"},
  {"omp_[gs]et_dynamic", "reads or sets whether the runtime may trim a team"},
  {"omp_[gs]et_schedule", "reads or sets the schedule of schedule(runtime)"},
  {"omp_in_{parallel,final,explicit_task}", "tells whether the code is in that kind of region"},
  {"omp_get_{proc_bind,num_places,place_*,partition_*}",
   "describes the places and the binding of threads"},
  {"omp{,c}_*_affinity*", "formats or prints where threads are bound"},
  {"omp_get_cancellation", "tells whether cancellation is on"},
  {"omp_get_max_task_priority", "gives the highest priority of a task"},
  {"omp_fulfill_event", "lets a detached task complete"},
  {"omp_{init,destroy}_{,nest_}lock*", "makes or destroys a lock"},
  {"omp_{set,test}_{,nest_}lock", "takes a lock, or tries to"},
  {"omp_unset_{,nest_}lock", "releases a lock"},
  {"omp_get_wti{me,ck}", "reads the clock, or its resolution"},
  {"omp_pause_resource*", "gives back threads or memory"},
  {"omp_display_env", "prints the settings"},
  {"omp_control_tool", "sends a command to the attached tool"},
  {"ompx_dump_mapping_tables", "prints the mappings"},
  {"ompx_{sync_block*,ballot_sync,shfl_*}",
   "synchronises a GPU block, or exchanges values in a warp"},
  {"ompx_{thread_id,block_id,block_dim,grid_dim,warp_size}",
   "gives the thread's place in the GPU's grid"},
  {"GOMP_*", "an entry point of GCC's OpenMP runtime"},
  {"{__kmpc,__tgt,kmp,kmpc}_*", "an internal function or an extension of the runtime"},
};

constexpr Entry kGantryRuntime[] = {
  {"__gantry_device", "what the host tells the image: its number, heap and settings"},
  {"__gantry_compiler", "the version of Clang that the runtime was built for"},
  {"_FortranA*", "stands in for a part of Flang's library"},
  {"omp_*_", "Fortran's spelling of an OpenMP routine"},
  {"__gantry_prints", "marks an image that prints"},
  {"__gantry_for_simulator", "marks an image that was built for the simulator"},
  {"gantry::device::*::{print,pack}(*", "passes printf's text to the host"},
  {"gantry::device::fail(*", "reports an error and ends the kernel"},
  {"gantry::device::gpu::sync_block*", "waits for all threads of the GPU block"},
  {"gantry::device::heap::*", "the heap"},
  {"gantry::device::workers::*", "a part of what runs a generic kernel's workers"},
  {"gantry::device::{team,state}::*", "the state of a team and its threads"},
  {"__gantry_* *gantry::device::* __const.*gantry6device*", "an internal part"},
};

constexpr Entry kLlvmRuntime[] = {
  {"{__omp_rtl,omptarget}_device_environment",
   "what the host tells the image: its number and settings"},
  {"__omp_rtl_device_memory_pool*", "the heap that the host gives the image"},
  {"__llvm_rpc_client", "the channel for calls to the host"},
  {"IsSPMDMode", "whether the running kernel is in SPMD mode"},
  {"Kernel{,Launch}EnvironmentPtr", "points to what the running kernel was given"},
  {"DynamicSharedBuffer", "the team's dynamic shared memory"},
  {"*SharedMemorySmartStack*", "the stack for globalised variables"},
  {"SharedMemVariableSharingSpace*", "the addresses of a region's shared variables"},
  {"*{TeamState,ThreadStates}", "the state of a team and its threads"},
  {"*ompx::* *_OMP::* *llvm::omp::* *impl::* DebugEntryRAII::* __kmpc_* __assert_*",
   "an internal part"},
  {"*$ompvariant$*Pamdgcn *::invokeMicrotask(* rpc_* __keep_alive", "an internal part"},
  {"{,*namespace)::}{Cnt,IterCnt} Level ThreadDST*", "an internal part"},
};

constexpr Entry kOldLlvmRuntime[] = {
  {"omptarget_nvptx_device_State", "a pool of team states for each multiprocessor"},
  {"omptarget_nvptx_threadPrivateContext", "points to the team's state, taken from that pool"},
  {"omptarget_nvptx_workFn", "the parallel region that the workers run next"},
  {"omptarget_nvptx_globalArgs", "the addresses of a region's shared variables"},
  {"omptarget_nvptx_simpleMemoryManager", "hands static memory to teams"},
  {"omptarget_device_environment", "what the host tells the image: its number and settings"},
  {"DataSharingState", "each warp's stack of globalised variables"},
  {"{Main,Worker}SharedStack", "a stack of globalised variables"},
  {"parallelLevel", "how deep in parallel regions each warp is"},
  {"execution_param", "the running kernel's mode, and whether the runtime is set up"},
  {"threadsInTeam threadLimit nThreads", "a number of threads in the team, or a limit on it"},
  {"used{Slot,Mem}Idx", "which slot of a pool the team has"},
  {"ReductionScratchpadPtr", "points to the buffer of a reduction across teams"},
  {"*omptarget_nvptx_* __kmp* SharedMemVariableSharingSpace* Cnt IterCnt", "an internal part"},
  {"Get{BlockId,LaneId,Warp,Omp,Master,NumberOf,LogicalThread,TeamsReduction}*",
   "an internal part"},
  {"{SafeMalloc,SafeFree,IsTeamMaster,IncParallelLevel,DecParallelLevel,PadBytes}(*",
   "an internal part"},
  {"{is,check}{GenericMode,SPMDMode,Runtime*}(* setExecutionParameters(*", "an internal part"},
};

constexpr Entry kCLibrary[] = {
  {"{,v}{,f}printf {,f}put{s,c} putchar fflush stdout stderr", "the C library's output"},
  {"malloc calloc realloc aligned_alloc free operator?new* operator?delete*", "the heap"},
  {"mem{cpy,move,set,cmp,chr} bcmp stpcpy str{,n}{cmp,cpy,cat,len}", "the C library's strings"},
  {"str{,r}chr str{,c}spn strpbrk strstr __{mem,str}*_chk", "the C library's strings"},
  {"{,l,ll}{abs,div} ato{i,l,ll} strto{,u}{l,ll} qsort bsearch", "the C library's integers and tables"},
  {"abort exit __assert_fail __assertfail __cxa_pure_virtual", "ends the program"},
  {"__cxa_{atexit,finalize,guard_*}", "constructs or destroys static variables"},
};

constexpr Entry kToolchain[] = {
  {"__nv_* __internal_* __cudart_*", "NVIDIA's math library"},
  {"__cuda_* .nv.* __nvvm_* $*", "added by NVIDIA's assembler"},
  {"__ocml_* __ocmlpriv_* __ockl_* __oclc_*", "AMD's device library"},
  {"__{mul,div}[sdxt]c3", "Clang's arithmetic for complex numbers"},
  {"gantry_stub_*", "ties the image to Gantry's library"},
  {"_init _fini frame_dummy {,de}register_tm_clones completed.* __do_global_dtors_aux*",
   "from the start-up files"},
  {"__frame_dummy_* __FRAME_END__ __TMC_END__ __dso_handle __gmon_start__ _ITM_*",
   "from the start-up files"},
  {"_DYNAMIC _GLOBAL_OFFSET_TABLE_ __GNU_EH_FRAME_HDR _end _edata __bss_start",
   "added by the linker"},
};
// clang-format on

std::span<const Entry> entries_of(Glossary glossary) {
  switch (glossary) {
    case Glossary::kGenerated:
      return kGenerated;
    case Glossary::kCalls:
      return kCalls;
    case Glossary::kGantryRuntime:
      return kGantryRuntime;
    case Glossary::kLlvmRuntime:
      return kLlvmRuntime;
    case Glossary::kOldLlvmRuntime:
      return kOldLlvmRuntime;
    case Glossary::kCLibrary:
      return kCLibrary;
    case Glossary::kToolchain:
      return kToolchain;
  }
  base::impossible("a glossary has no entries");
}

using Patterns = std::vector<std::pair<llvm::GlobPattern, const char*>>;

Patterns compile(Glossary glossary) {
  constexpr size_t kMostAlternatives = 64;
  Patterns compiled;
  for (const Entry& entry : entries_of(glossary)) {
    for (const llvm::StringRef pattern : llvm::split(entry.patterns, ' ')) {
      auto glob = llvm::GlobPattern::create(pattern, kMostAlternatives);
      if (!glob) base::impossible("a glossary has a malformed pattern");
      compiled.emplace_back(std::move(*glob), entry.meaning);
    }
  }
  return compiled;
}

}  // namespace

const char* look_up(Glossary glossary, const std::string& name) {
  static std::map<Glossary, Patterns> compiled;
  if (!compiled.contains(glossary)) compiled[glossary] = compile(glossary);
  for (const auto& [pattern, meaning] : compiled[glossary]) {
    if (pattern.match(name)) return meaning;
  }
  return nullptr;
}

}  // namespace gantry::inspect
