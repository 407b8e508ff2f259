// The plugin for Clang 22's front end. It sees each directive's tokens before the parser does, and
// each function before the code generator does.
#include <clang/AST/DeclFriend.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/SemaConsumer.h>

#include "compiler/clang/repairs.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/skipped.h"

namespace gantry::repairs {
namespace {

using namespace clang;

void repair_pragma(Pragma& pragma) {
#define GANTRY_PRAGMA_REPAIR(name) \
  if (!is_skipped(#name)) name(pragma);
#define GANTRY_DIRECTIVE_REPAIR(name)
#include "compiler/clang/repairs.def"
#undef GANTRY_PRAGMA_REPAIR
#undef GANTRY_DIRECTIVE_REPAIR
}

/// Returns what is to stand in the directive's place.
Stmt* repair_directive(Site site) {
#define GANTRY_PRAGMA_REPAIR(name)
#define GANTRY_DIRECTIVE_REPAIR(name) \
  if (!is_skipped(#name)) name(site);
#include "compiler/clang/repairs.def"
#undef GANTRY_PRAGMA_REPAIR
#undef GANTRY_DIRECTIVE_REPAIR
  if (site.before.empty() && site.after.empty()) return &site.directive;
  site.before.push_back(&site.directive);
  site.before.append(site.after);
  return CompoundStmt::Create(site.context, site.before, {}, site.where(),
                              site.directive.getEndLoc());
}

class Consumer final : public SemaConsumer {
 public:
  explicit Consumer(CompilerInstance& compiler) : compiler_(compiler) {}

 private:
  void InitializeSema(Sema& /*sema*/) override {
    intercept_pragmas(compiler_.getPreprocessor(), repair_pragma);
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) visit(declaration);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl* function) override { visit(function); }

  void HandleTagDeclDefinition(TagDecl* type) override {
    auto* record = dyn_cast<CXXRecordDecl>(type);
    if (record != nullptr && !is_skipped("virtual_functions")) virtual_functions(*record);
  }

  void visit(Decl* declaration) {
    if (declaration == nullptr || declaration->isTemplated() ||
        compiler_.getDiagnostics().hasErrorOccurred())
      return;
    if (auto* function = dyn_cast<FunctionDecl>(declaration)) return visit_function(*function);
    if (auto* befriended = dyn_cast<FriendDecl>(declaration))
      return visit(befriended->getFriendDecl());
    if (auto* variable = dyn_cast<VarDecl>(declaration);
        variable != nullptr && variable->hasInit()) {
      Stmt* value = variable->getInit();
      return for_each_statement(value, [&](Stmt*& statement) { return !visit_lambda(statement); });
    }
    if (auto* scope = dyn_cast<DeclContext>(declaration)) {
      for (Decl* inner : scope->noload_decls()) visit(inner);
    }
  }

  bool visit_lambda(Stmt* statement) {
    auto* lambda = dyn_cast<LambdaExpr>(statement);
    if (lambda != nullptr) visit(lambda->getCallOperator());
    return lambda != nullptr;
  }

  void visit_function(FunctionDecl& function) {
    if (!function.doesThisDeclarationHaveABody() || !seen_.insert(function.getBody()).second)
      return;
    Stmt* body = function.getBody();
    for_each_statement(body, [&](Stmt*& statement) {
      if (auto* locals = dyn_cast<DeclStmt>(statement)) {
        for (Decl* local : locals->decls()) {
          if (isa<CXXRecordDecl>(local)) visit(local);
          if (isa<VarDecl>(local) && !is_skipped("aligned_variables"))
            aligned_variables(*cast<VarDecl>(local));
        }
      }
      auto* directive = dyn_cast<OMPExecutableDirective>(statement);
      if (directive != nullptr && seen_.insert(directive).second)
        statement = repair_directive({compiler_.getASTContext(), function, *directive});
      return !visit_lambda(statement);
    });
  }

  CompilerInstance& compiler_;
  llvm::DenseSet<const Stmt*> seen_;
};

/// Tells the repairs of IR what kind of compilation they are in.
void describe_compilation(CompilerInstance& compiler) {
  const LangOptions& options = compiler.getLangOpts();
  std::vector<std::string>& attributes = compiler.getCodeGenOpts().DefaultFunctionAttrs;
  if (options.OpenMPIsTargetDevice) {
    attributes.push_back((passes::kHostIrAttribute + "=" + options.OMPHostIRFile).str());
  } else if (!options.OMPTargetTriples.empty()) {
    attributes.push_back(passes::kOffloadsAttribute.str());
  }
}

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 StringRef /*file*/) override {
    const LangOptions& options = compiler.getLangOpts();
    if (options.OpenMP == 0 || options.OpenMPSimd != 0) return std::make_unique<ASTConsumer>();
    describe_compilation(compiler);
    // Both vendors' code generators have alloca by now. See reductions_of_any_length.
    if (options.OpenMPIsTargetDevice) compiler.getTarget().VLASupported = true;
    // For NVIDIA, Clang lets every thread that arrives initialise a local static.
    if (compiler.getTarget().getTriple().isNVPTX() && !is_skipped("local_statics"))
      compiler.getLangOpts().ThreadsafeStatics = true;
    return std::make_unique<Consumer>(compiler);
  }

  bool ParseArgs(const CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& /*arguments*/) override {
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action> registration("gantry-repairs", "Repairs OpenMP programs");

}  // namespace
}  // namespace gantry::repairs
