// Finding the built-in function that stands for an intrinsic, a math function or inline assembly.
//
// | Original                              | Built-in                           |
// | llvm.nvvm.vote.ballot.sync            | nvvm_vote_ballot_sync              |
// | llvm.amdgcn.ballot.i64                | amdgcn_ballot_i64 or amdgcn_ballot |
// | __nv_sinf                             | nv_sinf                            |
// | __ocml_add_rtz_f32                    | ocml_add_rounded_f32               |
// | asm("rcp.approx.ftz.f32 $0, $1;")     | ptx_rcp_approx_f32                 |
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "compiler/jit/toolchain.h"
#include "simulator/lowering/passes.h"
#include "simulator/lowering/variables.h"

namespace gantry::jit {
namespace {

using namespace llvm;

struct Builtin {
  const Function* function = nullptr;
  std::optional<uint32_t> rounding;  ///< A sim::Rounding, which goes before the arguments.
};

Builtin find_builtin(const Module& builtins, StringRef original) {
  if (original.starts_with("llvm.nvvm.") || original.starts_with("llvm.amdgcn."))
    original.consume_front("llvm.");
  std::string spelled = original.ltrim('_').str();
  std::ranges::replace(spelled, '.', '_');

  Builtin found;
  SmallVector<StringRef> parts;
  for (const StringRef part : split(spelled, '_')) {
    // Subnormal numbers are never flushed, and every barrier is treated as unaligned.
    if (part == "ftz" || part == "aligned") continue;
    const auto rounding = StringSwitch<std::optional<uint32_t>>(part)
                              .Cases({"rn", "rte"}, 0)
                              .Cases({"rz", "rtz"}, 1)
                              .Cases({"rm", "rd", "rtn"}, 2)
                              .Cases({"rp", "ru", "rtp"}, 3)
                              .Default(std::nullopt);
    if (rounding) found.rounding = rounding;
    parts.push_back(rounding ? "rounded" : part);
  }
  found.function = builtins.getFunction(join(parts, "_"));
  return found;
}

/// The name that find_builtin knows a piece of PTX by; nothing if it has none.
std::string name_of_assembly(const CallBase& call, StringRef text) {
  std::string packed = text.str();
  std::erase_if(packed, isSpace);

  // One instruction with its operands in order.
  const unsigned count = call.arg_size() + (call.getType()->isVoidTy() ? 0 : 1);
  std::string operands;
  for (unsigned i = 0; i < count; ++i) operands += (i == 0 ? "$" : ",$") + std::to_string(i);
  if (StringRef opcode = packed; opcode.consume_back(operands + ";") && !opcode.contains(';'))
    return "ptx." + opcode.str();

  // libdevice's longer blocks, by a hash of their text without white space.
  constexpr std::array<std::pair<uint64_t, const char*>, 6> kBlocks{{
      {0xa164c19a0e61cd3c, "block_add_128"},
      {0x2458272277ece628, "block_sub_128"},
      {0x0a3a4fbe74ab8f5a, "block_mul_128"},
      {0x7d06896bcd92b09b, "block_mad_128"},
      {0x0fb9f55618c6d1e6, "block_mad_64"},
      {0x5987784879254ad9, "block_select_unless_different"},
  }};
  const auto* block = std::ranges::find(kBlocks, xxHash64(packed), [](auto b) { return b.first; });
  return block == kBlocks.end() ? "" : block->second;
}

bool fits(const DataLayout& layout, Type* from, Type* to) {
  if (from->isVoidTy() || to->isVoidTy()) return to->isVoidTy();
  if (to->isAggregateType()) return layout.getTypeAllocSize(from) == layout.getTypeAllocSize(to);
  return !from->isAggregateType() && layout.getTypeSizeInBits(from) <= 64 &&
         layout.getTypeSizeInBits(to) <= 64;
}

/// Null if the types do not match.
Value* call_builtin(CallBase& call, const Builtin& builtin) {
  if (builtin.function == nullptr || builtin.function->isDeclaration()) return nullptr;
  IRBuilder<> builder(&call);
  SmallVector<Value*> arguments(call.args());
  if (builtin.rounding) arguments.insert(arguments.begin(), builder.getInt32(*builtin.rounding));
  FunctionType* type = builtin.function->getFunctionType();
  const DataLayout& layout = call.getDataLayout();
  if (arguments.size() != type->getNumParams() ||
      !fits(layout, type->getReturnType(), call.getType())) {
    return nullptr;
  }
  for (auto [argument, wanted] : zip(arguments, type->params())) {
    if (!fits(layout, argument->getType(), wanted)) return nullptr;
    argument = convert(builder, argument, wanted);
  }
  Value* result = builder.CreateCall(
      call.getModule()->getOrInsertFunction(builtin.function->getName(), type), arguments);
  return call.getType()->isVoidTy() ? result : convert(builder, result, call.getType());
}

/// llvm.nvvm.atomic.OPERATION.gen.TYPE.SCOPE. Null if `name` is something else.
Value* make_scoped_atomic(CallBase& call, StringRef name) {
  if (!name.consume_front("llvm.nvvm.atomic.") || !name.contains(".gen.")) return nullptr;
  IRBuilder<> builder(&call);
  const StringRef operation = name.split('.').first;
  const AtomicOrdering relaxed = AtomicOrdering::Monotonic;  // As in PTX.
  if (operation == "cas") {
    return builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(call.getArgOperand(0), call.getArgOperand(1),
                                    call.getArgOperand(2), {}, relaxed, relaxed),
        0);
  }
  using Update = AtomicRMWInst;
  const auto update = StringSwitch<Update::BinOp>(operation)
                          .Case("add", call.getType()->isIntegerTy() ? Update::Add : Update::FAdd)
                          .Case("inc", Update::UIncWrap)
                          .Case("dec", Update::UDecWrap)
                          .Case("max", Update::Max)
                          .Case("min", Update::Min)
                          .Case("and", Update::And)
                          .Case("or", Update::Or)
                          .Case("xor", Update::Xor)
                          .Case("exch", Update::Xchg)
                          .Default(Update::BAD_BINOP);
  if (update == Update::BAD_BINOP) return nullptr;
  return builder.CreateAtomicRMW(update, call.getArgOperand(0), call.getArgOperand(1), {}, relaxed);
}

Value* replace_assembly(CallBase& call, const InlineAsm& assembly, const Module& builtins) {
  const StringRef text = assembly.getAsmString().trim();
  if (!text.empty())
    return call_builtin(call, find_builtin(builtins, name_of_assembly(call, text)));
  // Without instructions it is there to hold the optimiser back.
  if (call.getType()->isVoidTy()) {
    return IRBuilder<>(&call).CreateFence(AtomicOrdering::SequentiallyConsistent,
                                          SyncScope::SingleThread);
  }
  return call.arg_size() == 1 && assembly.getConstraintString().contains(",0")
             ? call.getArgOperand(0)
             : nullptr;
}

Value* replace_call(CallBase& call, const Function& callee, const Module& builtins) {
  Builtin builtin = find_builtin(builtins, callee.getName());
  if (builtin.function == nullptr && callee.getIntrinsicID() != Intrinsic::not_intrinsic)
    builtin = find_builtin(builtins, Intrinsic::getBaseName(callee.getIntrinsicID()));
  return builtin.function != nullptr ? call_builtin(call, builtin)
                                     : make_scoped_atomic(call, callee.getName());
}

bool may_have_builtin(StringRef name) {
  return name.starts_with("llvm.") || name.starts_with("__nv_") || name.starts_with("__ocml_") ||
         name.starts_with("gantry.");
}

std::string place_of(const Instruction& instruction) {
  if (const DebugLoc& place = instruction.getDebugLoc(); place && place.getLine() != 0)
    return "at " + place->getFilename().str() + ":" + std::to_string(place.getLine());
  return "in " + demangle(original_name(*instruction.getFunction()));
}

}  // namespace

CallInst* call_hook(IRBuilder<>& builder, const Twine& name, Type* result,
                    ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction(name.str(), FunctionType::get(result, types, false)), arguments);
}

Value* convert(IRBuilder<>& builder, Value* value, Type* type) {
  Type* own = value->getType();
  if (own == type) return value;
  if (own->isPointerTy() && type->isPointerTy()) return builder.CreateAddrSpaceCast(value, type);
  if (own->isFloatingPointTy() && type->isFloatingPointTy())
    return builder.CreateFPCast(value, type);
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->front();
  if (type->isAggregateType()) {
    Value* memory = IRBuilder<>(&entry, entry.begin()).CreateAlloca(own);
    builder.CreateStore(value, memory);
    return builder.CreateLoad(type, memory);
  }
  const auto bits = [&](Type* of) {
    return builder.getIntNTy(entry.getDataLayout().getTypeSizeInBits(of));
  };
  Value* number = builder.CreateBitOrPointerCast(value, bits(own));
  return builder.CreateBitOrPointerCast(builder.CreateZExtOrTrunc(number, bits(type)), type);
}

void call_builtins(Module& module, const Module& builtins) {
  std::set<std::string> refused;
  std::string complaints;
  const auto complain = [&](const CallBase& call, const std::string& what) {
    if (refused.insert(what).second)
      complaints += (complaints.empty() ? "" : ", or ") + what + " " + place_of(call);
  };
  if (!module.getModuleInlineAsm().empty())
    refuse("the simulator cannot run assembly outside a function: " + module.getModuleInlineAsm());

  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr) continue;
      Value* replacement = nullptr;
      const auto* callee = dyn_cast<Function>(call->getCalledOperand());
      if (const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand())) {
        replacement = replace_assembly(*call, *assembly, builtins);
        if (replacement == nullptr)
          complain(*call, "the inline assembly '" + assembly->getAsmString().trim().str() + "'");
      } else if (callee != nullptr && may_have_builtin(callee->getName()) &&
                 callee->isDeclaration()) {
        replacement = replace_call(*call, *callee, builtins);
        const bool host_has_it =
            callee->getIntrinsicID() != Intrinsic::not_intrinsic && !callee->isTargetIntrinsic();
        if (replacement == nullptr && !host_has_it)
          complain(*call, "'" + callee->getName().str() + "'");
      }
      if (replacement == nullptr) continue;
      if (!call->getType()->isVoidTy()) call->replaceAllUsesWith(replacement);
      call->eraseFromParent();
    }
  }
  if (!complaints.empty()) refuse("the simulator cannot run " + complaints);
}

}  // namespace gantry::jit
