// The symbols of a module of LLVM IR, which of them use which, and the device images in it.
#include <fmt/format.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>

#include <array>
#include <climits>
#include <set>

#include "names.h"
#include "readers.h"

namespace gantry::inspect {
namespace {

constexpr unsigned kSharedSpace = 3;

/// Up to LLVM 11 these attributes could lack the type that is now required. Which one is no matter.
std::string with_typed_attributes(std::string_view text) {
  const llvm::Regex untyped("([*] ([a-z]+ )*(sret|byval|inalloca))([ ,)])");
  std::string result;
  for (const llvm::StringRef part : llvm::split(text, '\n')) {
    std::string line = part.str();
    if (part.contains(" sret") || part.contains(" byval") || part.contains(" inalloca")) {
      while (untyped.match(line)) line = untyped.sub("\\1(i8)\\4", line);
    }
    result += line + '\n';
  }
  return result;
}

std::unique_ptr<llvm::Module> parse(std::string_view bytes, llvm::LLVMContext& context) {
  // LLVM would print what is wrong with old debug information, or stop the process over it.
  [[maybe_unused]] static const bool is_configured = llvm::cl::ParseCommandLineOptions(
      2, std::array{"", "-disable-auto-upgrade-debug-info"}.data());
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
  const std::string copy = is_bitcode(bytes) ? std::string(bytes) : with_typed_attributes(bytes);
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseIR({copy, ""}, error, context);
  if (module == nullptr) {
    const std::string line =
        error.getLineNo() > 0 ? fmt::format("line {}: ", error.getLineNo()) : "";
    throw Unreadable("LLVM 22 cannot read its IR: " + line + error.getMessage().str());
  }
  bool has_broken_debug_information = false;
  if (llvm::verifyModule(*module, nullptr, &has_broken_debug_information) ||
      has_broken_debug_information) {
    llvm::StripDebugInfo(*module);
  }
  return module;
}

/// The variable that the debug information puts at `address`, or at a part of it.
std::string variable_at(const llvm::Function& function, const llvm::Value& address) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      const llvm::Value* location = record.getVariableLocationOp(0);
      const bool is_address = record.isDbgDeclare() || record.getExpression()->startsWithDeref();
      if (is_address && location != nullptr && location->stripInBoundsOffsets() == &address) {
        return record.getVariable()->getName().str();
      }
    }
  }
  return {};
}

/// The optimiser loses the address of a variable that it moves to shared memory. This gives the
/// variable of that size which has no address, unless there are several.
std::string lost_variable(const llvm::Function& function, uint64_t bytes) {
  std::set<llvm::StringRef> names;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      const llvm::DILocalVariable& variable = *record.getVariable();
      if (record.isDbgDeclare() && record.isKillLocation() && !variable.isArtificial() &&
          variable.getSizeInBits() == bytes * CHAR_BIT) {
        names.insert(variable.getName());
      }
    }
  }
  return names.size() == 1 ? names.begin()->str() : "";
}

/// The line of the first instruction that has one and uses `address`.
std::string first_use(const llvm::Function& function, const llvm::Value& address) {
  const auto is_address = [&](const llvm::Use& use) {
    return use->stripInBoundsOffsets() == &address;
  };
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::DILocation* location = instruction.getDebugLoc();
    if (location == nullptr || location->getLine() == 0 || instruction.isCast()) continue;
    if (llvm::none_of(instruction.operands(), is_address)) continue;
    return fmt::format("{}:{}", location->getFilename().str(), location->getLine());
  }
  return {};
}

/// Without debug information, the compiler may have named the value after the variable.
Globalised describe_allocation(const llvm::CallBase& call) {
  Globalised variable{.place = Globalised::Place::kAllocated,
                      .name = variable_at(*call.getFunction(), call),
                      .first_use = first_use(*call.getFunction(), call)};
  if (variable.name.empty()) variable.name = call.getName().split('.').first;
  for (const llvm::User* user : call.users()) {
    if (variable.name.empty() && llvm::isa<llvm::BitCastInst>(user))
      variable.name = user->getName();
  }
  if (call.arg_size() > 0 && call.getArgOperand(0)->getType()->isIntegerTy(64)) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
    if (size != nullptr) variable.bytes = size->getZExtValue();
  }
  return variable;
}

std::optional<uint64_t> most_threads_of(const llvm::Function& kernel) {
  for (const char* name : {"omp_target_thread_limit", "nvvm.maxntid"}) {
    uint64_t threads = 0;
    const llvm::StringRef text = kernel.getFnAttribute(name).getValueAsString();
    if (!text.getAsInteger(/*Radix=*/10, threads)) return threads;
  }
  return std::nullopt;
}

class Reader {
 public:
  Reader(llvm::Module& module, std::deque<std::string>& copies)
      : module_(module), copies_(copies) {}

  Code read() && {
    code_.triple = module_.getTargetTriple().str();
    if (module_.getSourceFileName() != "ld-temp.o") code_.source = module_.getSourceFileName();
    read_compiler();
    for (const llvm::GlobalObject& global : module_.global_objects()) add_symbol(global);
    for (llvm::GlobalVariable& variable : module_.globals()) {
      if (Symbol* symbol = symbol_of(variable)) read_variable(variable, *symbol);
    }
    for (const llvm::Function& function : module_) {
      if (Symbol* symbol = symbol_of(function)) read_function(function, *symbol);
    }
    return std::move(code_);
  }

 private:
  void read_compiler() {
    const llvm::NamedMDNode* names = module_.getNamedMetadata("llvm.ident");
    for (unsigned i = 0; names != nullptr && i < names->getNumOperands(); ++i) {
      for (const llvm::MDOperand& operand : names->getOperand(i)->operands()) {
        const auto* name = llvm::dyn_cast_or_null<llvm::MDString>(operand);
        if (name != nullptr && code_.compiler.empty()) {
          code_.compiler = find_compiler(name->getString());
        }
      }
    }
  }

  void add_symbol(const llvm::GlobalObject& global) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&global);
    if (global.hasAppendingLinkage() || (function != nullptr && function->isIntrinsic())) return;
    indices_[&global] = code_.symbols.size();
    code_.symbols.push_back(
        {.name = global.hasName() ? global.getName().str() : fmt::format("@{}", unnamed_count_++),
         .kind = function != nullptr ? Symbol::Kind::kFunction : Symbol::Kind::kVariable,
         .is_defined = !global.isDeclaration(),
         .is_local = global.hasLocalLinkage(),
         .is_in_shared_memory = global.getAddressSpace() == kSharedSpace});
  }

  Symbol* symbol_of(const llvm::Value& value) {
    const auto found = indices_.find(&value);
    return found == indices_.end() ? nullptr : &code_.symbols[found->second];
  }

  /// Notes every symbol in `value`, which may be a constant expression.
  void note_uses(const llvm::Value& value, Symbol& user) {
    const auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
    if (constant == nullptr || !seen_.insert(constant).second) return;
    if (const auto found = indices_.find(constant); found != indices_.end()) {
      user.uses.push_back(found->second);
    } else {
      for (const llvm::Use& operand : constant->operands()) note_uses(*operand, user);
    }
  }

  void read_variable(llvm::GlobalVariable& variable, Symbol& symbol) {
    if (!variable.hasInitializer() || !variable.getValueType()->isSized()) return;
    symbol.bytes = module_.getDataLayout().getTypeAllocSize(variable.getValueType());
    llvm::Constant& value = *variable.getInitializer();
    seen_.clear();
    note_uses(value, symbol);
    const auto* array = llvm::dyn_cast<llvm::ConstantDataArray>(&value);
    if (array == nullptr || !array->isString()) return read_first_bytes(value, symbol);
    if (variable.getSection().starts_with(".llvm.offloading")) {
      code_.embedded.push_back({.packing = Embedded::Packing::kOffloadBinaries,
                                .bytes = copies_.emplace_back(array->getAsString())});
      return;
    }
    set_value(symbol, array->getAsString());
    if (symbol.is_text && parse_location(symbol.value)) code_.locations.push_back(symbol.value);
  }

  void read_first_bytes(llvm::Constant& value, Symbol& symbol) const {
    llvm::Type* byte_type = llvm::Type::getInt8Ty(module_.getContext());
    for (uint64_t at = 0; at < std::min<uint64_t>(*symbol.bytes, kValueBytes); ++at) {
      const auto* byte = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldLoadFromConst(
          &value, byte_type, llvm::APInt(/*numBits=*/64, at), module_.getDataLayout()));
      symbol.value += static_cast<char>(byte == nullptr ? 0 : byte->getZExtValue());
    }
  }

  void read_function(const llvm::Function& function, Symbol& symbol) {
    if (function.hasKernelCallingConv() && !function.isDeclaration()) {
      symbol.kind = Symbol::Kind::kKernel;
      symbol.resources.most_threads = most_threads_of(function);
    }
    if (code_.architecture.empty() || symbol.kind == Symbol::Kind::kKernel) {
      code_.architecture = function.getFnAttribute("target-cpu").getValueAsString();
    }
    if (const llvm::DISubprogram* debug = function.getSubprogram()) {
      symbol.file = debug->getFilename();
    }
    seen_.clear();
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::Use& operand : instruction.operands()) note_uses(*operand, symbol);
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && allocates_globalised(call->getCalledOperand()->getName())) {
        symbol.globalised.push_back(describe_allocation(*call));
      }
    }
    for (const size_t index : symbol.uses) {
      const Symbol& used = code_.symbols[index];
      const std::optional<std::string> given_name = holds_globalised(used.name);
      if (!used.is_in_shared_memory || !used.is_local || !given_name) continue;
      const llvm::Value& address = *module_.getNamedValue(used.name);
      std::string name = variable_at(function, address);
      if (name.empty()) name = lost_variable(function, used.bytes.value_or(0));
      symbol.globalised.push_back({.place = Globalised::Place::kSharedMemory,
                                   .name = name.empty() ? *given_name : name,
                                   .bytes = used.bytes,
                                   .first_use = first_use(function, address),
                                   .storage = used.name});
    }
  }

  llvm::Module& module_;
  std::deque<std::string>& copies_;
  llvm::DenseMap<const llvm::Value*, size_t> indices_;  ///< Into code_.symbols.
  llvm::SmallPtrSet<const llvm::Constant*, 32> seen_;   ///< In the symbol that is being read.
  size_t unnamed_count_ = 0;
  Code code_;
};

}  // namespace

Code read_ir(std::string_view bytes, std::deque<std::string>& copies) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parse(bytes, context);
  Code code = Reader(*module, copies).read();
  code.format = is_bitcode(bytes) ? Format::kBitcode : Format::kIrText;
  return code;
}

}  // namespace gantry::inspect
