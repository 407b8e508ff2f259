// The plugin for Clang 22's front end. It sees each declaration before the code generator does.
#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace gantry::repairs {
namespace {

using namespace clang;

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& /*compiler*/,
                                                 StringRef /*file*/) override {
    return std::make_unique<ASTConsumer>();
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
