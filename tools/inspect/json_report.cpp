// The report for programs. What is unknown is null.
#include "origins.h"
#include "report.h"
#include "tools/common/json.h"

namespace gantry::inspect {
namespace {

using command::Json;

Json or_null(std::optional<uint64_t> number) { return number ? Json(*number) : Json(); }
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describe(const Kernel& kernel) {
  Json globalised = Json::array();
  for (const Globalised& variable : kernel.globalised) {
    const bool is_shared = variable.place == Globalised::Place::kSharedMemory;
    globalised.push_back({{"name", or_null(variable.name)},
                          {"bytes", or_null(variable.bytes)},
                          {"first_use", or_null(variable.first_use)},
                          {"place", is_shared ? "shared_memory" : "allocated"}});
  }
  Json warnings = Json::array();
  for (const Warning& warning : kernel.warnings) {
    warnings.push_back({{"text", warning.text}, {"advice", warning.advice}});
  }
  const Resources& needs = kernel.resources;
  return {{"name", kernel.name},
          {"function", kernel.function},
          {"file", or_null(kernel.file)},
          {"line", or_null(kernel.line)},
          {"mode", names_of(kernel.mode).key},
          {"form", or_null(kernel.form)},
          {"min_threads", or_null(kernel.least_threads)},
          {"max_threads", or_null(needs.most_threads)},
          {"max_teams", or_null(kernel.most_teams)},
          {"shared_bytes", or_null(needs.shared_bytes)},
          {"registers", or_null(needs.registers)},
          {"scalar_registers", or_null(needs.scalar_registers)},
          {"stack_bytes", or_null(needs.stack_bytes)},
          {"dynamic_stack", needs.stack_bytes ? Json(needs.has_dynamic_stack) : Json()},
          {"globalised", globalised},
          {"warnings", warnings}};
}

void add_symbols(const std::vector<Symbol>& symbols, Json& owner) {
  owner["runtime_calls"] = Json::array();
  for (const Symbol* call : runtime_calls(symbols)) {
    owner["runtime_calls"].push_back({{"name", call->name}, {"meaning", call->meaning}});
  }
  owner["symbols"] = Json::array();
  for (const Symbol& symbol : symbols) {
    owner["symbols"].push_back(
        {{"name", symbol.name},
         {"kind", symbol.kind == Symbol::Kind::kVariable ? "variable" : "function"},
         {"defined", symbol.is_defined},
         {"bytes", or_null(symbol.bytes)},
         {"origin", names_of(symbol.origin).key},
         {"meaning", symbol.meaning}});
  }
}

Json describe(const Image& image, Detail detail) {
  const Code& code = image.code;
  Json result = {
      {"triple", or_null(code.triple)},
      {"architecture", or_null(code.architecture)},
      {"kind", names_of(code.format).key},
      {"linked", code.is_linked},
      {"bytes", image.bytes.size()},
      {"member", or_null(image.member)},
      {"source", or_null(code.source)},
      {"compiler", or_null(code.compiler)},
      {"problem", or_null(image.problem)},
      {"device_runtime", image.problem.empty() ? Json(names_of(image.runtime).key) : Json()},
      {"runs_here", image.verdict.can_run},
      {"reason", image.verdict.reason},
      {"extracted_to", or_null(image.extracted_to)},
      {"kernels", Json::array()}};
  for (const Kernel& kernel : image.kernels) result["kernels"].push_back(describe(kernel));
  if (detail == Detail::kSymbols) add_symbols(code.symbols, result);
  return result;
}

}  // namespace

std::string as_json(const Contents& contents, const std::string& file, Detail detail) {
  Json result = {{"file", file},
                 {"kind", contents.kind},
                 {"problems", contents.problems},
                 {"images", Json::array()}};
  for (const Image& image : contents.images) result["images"].push_back(describe(image, detail));
  if (detail == Detail::kSymbols) add_symbols(contents.host_symbols, result["host"]);
  return command::json_text(result);
}

}  // namespace gantry::inspect
