// Flang has one way to compile teams, regions and loops for the host and another for devices. The
// second drops schedules, and suits no CPU. So each construct is translated the way that is right
// for it, and leaves what the passes need to know. See compiler/passes/repairs/flang_kernels.cpp.
#include <llvm/Frontend/OpenMP/OMPIRBuilder.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/LLVMTranslationInterface.h>
#include <mlir/Target/LLVMIR/ModuleTranslation.h>

#include "abi/fortran_name.h"
#include "compiler/flang/repairs.h"
#include "compiler/flang/stages.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/skipped.h"

namespace gantry::flang {
namespace {

using namespace mlir;

/// Flang would reduce across the teams inside their `distribute`, where all threads are, unless
/// something outside uses the variable.
void reduce_at_the_end(omp::TeamsOp teams) {
  const auto copies =
      cast<omp::BlockArgOpenMPOpInterface>(teams.getOperation()).getReductionBlockArgs();
  if (copies.empty()) return;
  OpBuilder builder = OpBuilder::atBlockBegin(&teams.getRegion().front());
  LLVM::PtrToIntOp::create(builder, teams.getLoc(), builder.getI64Type(), copies.front());
}

bool is_device_code(Operation* operation) {
  auto function = operation->getParentOfType<omp::DeclareTargetInterface>();
  return operation->getParentOfType<omp::TargetOp>() ||
         (function && function.isDeclareTarget() &&
          function.getDeclareTargetDeviceType() != omp::DeclareTargetDeviceType::host);
}

/// The loop that the runtime is to drive with these chunks, which may be null.
struct Chunks {
  Value of_teams;
  Value of_threads;
};

/// The host's way forgets the teams if a combined loop has a schedule.
std::optional<Chunks> chunks_of(Operation* operation) {
  auto loop = dyn_cast<omp::WsloopOp>(operation);
  auto teams_loop = loop ? dyn_cast<omp::DistributeOp>(loop->getParentOp()) : omp::DistributeOp();
  if (!teams_loop || (!loop.getScheduleKind() && !teams_loop.getDistScheduleChunkSize()))
    return std::nullopt;
  if (loop.getScheduleKind() == omp::ClauseScheduleKind::Static && !loop.getScheduleChunk() &&
      !teams_loop.getDistScheduleChunkSize())
    return std::nullopt;
  return Chunks{.of_teams = teams_loop.getDistScheduleChunkSize(),
                .of_threads = loop.getScheduleChunk()};
}

/// The devices' way leaves out the barrier after a loop. One that ends its region needs none.
bool lacks_barrier(Operation* operation) {
  auto loop = dyn_cast<omp::WsloopOp>(operation);
  return loop && !loop.getNowait() && is_device_code(loop) &&
         !isa<omp::DistributeOp>(loop->getParentOp()) &&
         !(isa<omp::ParallelOp>(loop->getParentOp()) &&
           isa<omp::TerminatorOp>(loop->getNextNode()));
}

class Translation final : public LLVMTranslationDialectInterface {
 public:
  Translation(std::unique_ptr<DialectInterface> stock, ModuleOp module, bool is_optimised)
      : LLVMTranslationDialectInterface(stock->getDialect()),
        stock_(static_cast<LLVMTranslationDialectInterface*>(stock.release())),
        is_device_(cast<omp::OffloadModuleInterface>(module.getOperation()).getIsTargetDevice()),
        is_gpu_(cast<omp::OffloadModuleInterface>(module.getOperation()).getIsGPU()),
        is_optimised_(is_optimised) {}

  LogicalResult convertOperation(Operation* operation, llvm::IRBuilderBase& builder,
                                 LLVM::ModuleTranslation& translation) const override {
    llvm::OpenMPIRBuilderConfig& way = translation.getOpenMPBuilder()->Config;
    const bool was_for_device = way.isTargetDevice();
    way.setIsTargetDevice(takes_devices_way(operation));
    if (auto teams = dyn_cast<omp::TeamsOp>(operation)) reduce_at_the_end(teams);
    if (auto task = dyn_cast<omp::TaskOp>(operation);
        task && task->getParentOfType<omp::TargetOp>())
      copy_addresses(task, builder, translation);
    if (const std::optional<Chunks> chunks = chunks_of(operation);
        chunks && way.isTargetDevice() && is_device_code(operation))
      mark(*chunks, builder, translation);
    if (is_device_ && operation->getParentOfType<omp::TargetOp>())
      mark_kernel(operation->getParentOfType<omp::TargetOp>(),
                  *builder.GetInsertBlock()->getParent());

    place_new_calls(operation->getParentOfType<omp::TargetDataOp>(), translation);
    const LogicalResult result = stock_->convertOperation(operation, builder, translation);
    place_new_calls(operation, translation);
    if (way.isTargetDevice() && succeeded(result) && lacks_barrier(operation)) {
      builder.restoreIP(
          cantFail(translation.getOpenMPBuilder()->createBarrier(builder, llvm::omp::OMPD_for)));
    }
    if (is_gpu_ && is_device_code(operation) && isa<omp::TaskOp, omp::TaskloopOp>(operation) &&
        succeeded(result))
      pass_stack_to_task(translation.getOpenMPBuilder()->OutlineInfos.back());
    if (is_gpu_ && !way.isTargetDevice())
      cast_stack_addresses(*builder.GetInsertBlock()->getParent());
    way.setIsTargetDevice(was_for_device);
    return result;
  }

  LogicalResult amendOperation(Operation* operation, ArrayRef<llvm::Instruction*> instructions,
                               NamedAttribute attribute,
                               LLVM::ModuleTranslation& translation) const override {
    llvm::Module& module = *translation.getLLVMModule();
    if (module.getModuleFlag(passes::kFlangFlag) == nullptr)
      module.addModuleFlag(llvm::Module::Max, passes::kFlangFlag, 1);
    return stock_->amendOperation(operation, instructions, attribute, translation);
  }

 private:
  bool takes_devices_way(Operation* operation) const {
    if (is_device_ && !is_device_code(operation)) return true;  // That way skips the host's code.
    if (isa<omp::SimdOp, omp::LoopNestOp>(operation) &&
        isa<omp::LoopWrapperInterface>(operation->getParentOp()))
      return takes_devices_way(operation->getParentOp());
    if (chunks_of(operation)) return is_device_ || operation->getParentOfType<omp::TargetOp>();
    if (!is_gpu_)
      return is_device_ &&
             !isa<omp::TeamsOp, omp::ParallelOp, omp::DistributeOp, omp::WsloopOp>(operation);
    // Only the devices' way gives neighbouring threads neighbouring iterations.
    auto loop = dyn_cast<omp::WsloopOp>(operation);
    if (loop)
      return isa<omp::DistributeOp>(loop->getParentOp()) ||
             (!loop.getScheduleKind() && !loop.getOrdered());
    return !isa<omp::DistributeOp>(operation);
  }

  static void mark(const Chunks& chunks, llvm::IRBuilderBase& builder,
                   LLVM::ModuleTranslation& translation) {
    llvm::Type* word = builder.getInt64Ty();
    const auto size = [&](Value chunk) {
      return chunk ? builder.CreateSExtOrTrunc(translation.lookupValue(chunk), word)
                   : builder.getInt64(0);
    };
    builder.CreateCall(translation.getLLVMModule()->getOrInsertFunction(
                           passes::kChunksMarker, builder.getVoidTy(), word, word),
                       {size(chunks.of_teams), size(chunks.of_threads)});
  }

  /// The code that makes a task is written last, when the region's uses of mapped variables have
  /// already been redirected to its arguments. So it must use them through an instruction.
  static void copy_addresses(omp::TaskOp task, llvm::IRBuilderBase& builder,
                             LLVM::ModuleTranslation& translation) {
    OpBuilder before(task);
    for (const MutableOperandRange& operands :
         {task.getDependVarsMutable(), task.getEventHandleMutable()}) {
      for (OpOperand& address : operands) {
        const Value copy = LLVM::FreezeOp::create(before, task.getLoc(), address.get());
        translation.mapValue(copy, builder.CreateFreeze(translation.lookupValue(address.get())));
        address.set(copy);
      }
    }
  }

  void mark_kernel(omp::TargetOp region, llvm::Function& kernel) const {
    if (region->hasAttr(kGenericAttribute)) kernel.addFnAttr(passes::kGenericAttribute);
    if (!is_optimised_) kernel.addFnAttr(passes::kUnoptimisedAttribute);
  }

  /// Flang tells the runtime no file for a data construct, and no place at all for a target region.
  void place_new_calls(Operation* construct, LLVM::ModuleTranslation& translation) const {
    if (is_device_ || !isa_and_nonnull<omp::TargetOp, omp::TargetDataOp, omp::TargetEnterDataOp,
                                       omp::TargetExitDataOp, omp::TargetUpdateOp>(construct))
      return;
    auto place = construct->getLoc()->findInstanceOf<FileLineColLoc>();
    if (!place) return;
    llvm::OpenMPIRBuilder& openmp = *translation.getOpenMPBuilder();
    uint32_t length = 0;
    llvm::Constant* text = openmp.getOrCreateSrcLocStr(
        abi::fortran_name(construct->getParentOfType<LLVM::LLVMFuncOp>().getName()),
        place.getFilename(), place.getLine(), place.getColumn(), length);
    for (const char* name :
         {"kernel", "data_begin_mapper", "data_end_mapper", "data_update_mapper",
          "data_begin_nowait_mapper", "data_end_nowait_mapper", "data_update_nowait_mapper"}) {
      llvm::Function* entry =
          translation.getLLVMModule()->getFunction(std::string("__tgt_target_") + name);
      if (entry == nullptr) continue;
      for (llvm::User* call : entry->users()) {  // The newest come first.
        if (!placed_.insert(call).second) break;
        call->setOperand(0, openmp.getOrCreateIdent(text, length));
      }
    }
  }

  /// The host's way does not know that AMD's stack is an address space of its own.
  static void cast_stack_addresses(llvm::Function& function) {
    for (llvm::BasicBlock& block : function) {
      for (llvm::Instruction& instruction : block) {
        auto* call = dyn_cast<llvm::CallInst>(&instruction);
        if (call == nullptr) continue;
        for (auto [argument, type] : zip(call->args(), call->getFunctionType()->params())) {
          if (argument->getType() != type)
            argument.set(llvm::IRBuilder<>(call).CreateAddrSpaceCast(argument, type));
        }
      }
    }
  }

  /// Nor does the code that makes a task, once its function is outlined. It crashes on a cast.
  static void pass_stack_to_task(llvm::OpenMPIRBuilder::OutlineInfo& task) {
    task.PostOutlineCB = [make_task = std::move(task.PostOutlineCB)](llvm::Function& outlined) {
      auto& call = cast<llvm::CallInst>(*outlined.user_back());
      llvm::Function& creator = *call.getFunction();
      for (llvm::Use& argument : call.args()) {
        if (isa<llvm::AddrSpaceCastInst>(argument)) argument.set(argument->stripPointerCasts());
      }
      make_task(outlined);
      cast_stack_addresses(creator);
    };
  }

  std::unique_ptr<LLVMTranslationDialectInterface> stock_;
  bool is_device_;
  bool is_gpu_;
  bool is_optimised_;
  mutable DenseSet<const llvm::User*> placed_;
};

}  // namespace

void steer_translation(ModuleOp module, bool is_optimised) {
  if (repairs::is_skipped("translation")) return;
  // Without a chunk the clause asks for what is done anyway, and the host's way would divide the
  // iterations twice.
  module.walk([](omp::DistributeOp loop) {
    if (!loop.getDistScheduleChunkSize()) loop.setDistScheduleStatic(false);
  });
  MLIRContext& context = *module.getContext();
  registerOpenMPDialectTranslation(context);
  std::unique_ptr<DialectInterface>& current =
      context.getOrLoadDialect<omp::OpenMPDialect>()
          ->registeredInterfaces[LLVMTranslationDialectInterface::getInterfaceID()];
  current = std::make_unique<Translation>(std::move(current), module, is_optimised);
}

}  // namespace gantry::flang
