// The plugin for release 22 of Flang. Its actions stand in for those that make code, and repair the
// MLIR on its way. The script `stand-in` asks for them.
#include <flang/Frontend/CompilerInstance.h>
#include <flang/Frontend/FrontendActions.h>
#include <flang/Frontend/FrontendPluginRegistry.h>
#include <flang/Optimizer/Dialect/Support/FIRContext.h>
#include <flang/Parser/parsing.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>
#include <mlir/Pass/Pass.h>

#include "compiler/flang/stages.h"
#include "compiler/flang/strided_updates.h"
#include "compiler/passes/skipped.h"

namespace gantry::flang {
namespace {

using namespace Fortran;
using frontend::BackendActionTy;
using frontend::CompilerInstance;

/// Flang does not know how NVIDIA passes complex numbers. It passes them as AMD does.
void borrow_calling_convention(mlir::ModuleOp module) {
  const std::string own = fir::getTargetTriple(module).str();
  if (!fir::getTargetTriple(module).isNVPTX() || repairs::is_skipped("complex_arguments")) return;
  module.getContext()->registerActionHandler(
      [=](llvm::function_ref<void()> run, const mlir::tracing::Action& action) {
        const bool lays_out_calls =
            action.getTag() == mlir::PassExecutionAction::tag &&
            static_cast<const mlir::PassExecutionAction&>(action).getPass().getArgument() ==
                "target-rewrite";
        if (lays_out_calls) fir::setTargetTriple(module, "amdgcn-amd-amdhsa");
        run();
        if (lays_out_calls) fir::setTargetTriple(module, own);
      });
}

void fail(CompilerInstance& flang, const std::string& message) {
  clang::DiagnosticsEngine& diagnostics = flang.getDiagnostics();
  diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "gantry: %0"))
      << message;
}

/// The source, with keep_strides() applied. Nothing if that changes
/// nothing.
std::optional<std::string> source_with_strides(CompilerInstance& flang, const std::string& path) {
  const auto line_directive = [](int line, const std::string& file) {
    return "#line " + std::to_string(line) + " \"" + file + "\"\n";
  };
  const parser::Options& options = flang.getInvocation().getFortranOpts();
  const SourceForm form = options.isFixedForm ? SourceForm::kFixed : SourceForm::kFree;
  parser::AllSources files;
  parser::AllCookedSources sources(files);
  parser::Parsing preprocessor(sources);
  // Standard input cannot be read twice. The compilation itself reports what else goes wrong here.
  if (path == "-" || preprocessor.Prescan(path, options) == nullptr ||
      preprocessor.messages().AnyFatalError())
    return std::nullopt;
  const parser::CharBlock cooked = preprocessor.cooked().AsCharBlock();
  std::vector<std::string> lines;
  for (llvm::StringRef statement : llvm::split({cooked.begin(), cooked.size()}, '\n')) {
    if (!keep_strides(statement, form, "")) continue;
    statement = statement.trim();
    const auto start = sources.GetSourcePositionRange(parser::CharBlock(statement.begin(), 1));
    const auto end = sources.GetSourcePositionRange(
        parser::CharBlock(&statement.data()[statement.size() - 1], 1));
    if (!start || !end || !llvm::sys::fs::equivalent(start->first.sourceFile->path(), path)) {
      fail(flang, "'" + statement.str() +
                      "' has a stride and stands in an included file; name the section with an "
                      "associate construct");
      continue;
    }
    const auto text = start->first.sourceFile->content();
    if (lines.empty()) {
      for (const llvm::StringRef line : llvm::split({text.data(), text.size()}, '\n'))
        lines.push_back(line.str() + "\n");
    }
    std::fill(&lines[start->first.trueLineNumber - 1], &lines[end->first.trueLineNumber], "");
    lines[start->first.trueLineNumber - 1] =
        *keep_strides(statement, form, line_directive(start->first.line, start->first.path)) +
        line_directive(end->first.line + 1, end->first.path);
  }
  if (lines.empty()) return std::nullopt;
  return line_directive(1, path) + llvm::join(lines, "");
}

class Compilation final : public frontend::CodeGenAction {
 public:
  explicit Compilation(BackendActionTy product) : CodeGenAction(product) {}

  void run(CompilerInstance& flang, const frontend::FrontendInputFile& input) {
    if (!begin(flang, input)) return;
    if (repair(*mlirModule)) {
      borrow_calling_convention(*mlirModule);
      steer_translation(*mlirModule, flang.getInvocation().getCodeGenOpts().OptimizationLevel > 0);
      llvm::consumeError(execute());
    } else {
      fail(flang, "'" + getCurrentFile().str() + "' is refused");
    }
    endSourceFile();
  }

 private:
  /// Makes the MLIR. For NVIDIA alone, Flang refuses every module that mentions real(10), as its
  /// own ieee_arithmetic does. It asks for the architecture only to learn that.
  bool begin(CompilerInstance& flang, const frontend::FrontendInputFile& input) {
    llvm::Triple::ArchType& architecture = flang.getTargetMachine().TargetTriple.Arch;
    const llvm::SaveAndRestore own(architecture);
    if (architecture == llvm::Triple::nvptx64 && !repairs::is_skipped("extended_reals"))
      architecture = llvm::Triple::amdgcn;
    // It also refuses to reduce an array of run-time size on a GPU, which locked_reductions can.
    common::LangOptions& language = flang.getInvocation().getLangOpts();
    const bool is_gpu = language.OpenMPIsGPU;
    language.OpenMPIsGPU = is_gpu && repairs::is_skipped("locked_reductions");
    if (!beginSourceFile(flang, input)) return false;
    language.OpenMPIsGPU = is_gpu;
    (*mlirModule)->setAttr("omp.is_gpu", mlir::BoolAttr::get(mlirCtx.get(), is_gpu));
    return true;
  }
};

void compile_rewritten(CompilerInstance& flang, const frontend::FrontendInputFile& original,
                       const std::string& source, BackendActionTy product) {
  llvm::SmallString<0> path;
  int file = 0;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile(
          "gantry", llvm::sys::path::extension(original.getFile()).substr(1), file, path))
    return fail(flang, "cannot make a temporary file: " + error.message());
  const llvm::FileRemover remover(path);
  llvm::raw_fd_ostream(file, /*shouldClose=*/true) << source;
  std::vector<std::string>& folders = flang.getInvocation().getFortranOpts().searchDirectories;
  folders.insert(folders.begin(), llvm::sys::path::parent_path(original.getFile()).str());
  Compilation(product).run(flang, {path, original.getKind()});
}

template <BackendActionTy kProduct>
class Action final : public frontend::PluginParseTreeAction {
  bool beginSourceFileAction() override { return true; }

  void executeAction() override {
    CompilerInstance& flang = getInstance();
    const std::optional<std::string> rewritten =
        repairs::is_skipped("strided_updates") ? std::nullopt
                                               : source_with_strides(flang, getCurrentFile().str());
    if (rewritten) return compile_rewritten(flang, getCurrentInput(), *rewritten, kProduct);
    Compilation(kProduct).run(flang, getCurrentInput());
  }
};

template <BackendActionTy kProduct>
using Registered = frontend::FrontendPluginRegistry::Add<Action<kProduct>>;

const Registered<BackendActionTy::Backend_EmitObj> object("gantry-emit-obj", "");
const Registered<BackendActionTy::Backend_EmitAssembly> assembly("gantry-S", "");
const Registered<BackendActionTy::Backend_EmitBC> bitcode("gantry-emit-llvm-bc", "");
const Registered<BackendActionTy::Backend_EmitLL> text("gantry-emit-llvm", "");

}  // namespace
}  // namespace gantry::flang
