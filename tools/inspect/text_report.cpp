// The report for people, and the words that it shares with the one in JSON.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "origins.h"
#include "report.h"

namespace gantry::inspect {
namespace {

using command::Palette;
using command::printable;
using command::Style;
using command::Table;

constexpr size_t kIndent = 2;

std::string shown(std::optional<uint64_t> number) { return number ? std::to_string(*number) : "-"; }

std::string counted(size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string source_of(const Kernel& kernel) {
  if (!kernel.line) return kernel.file.empty() ? "-" : kernel.file;
  return fmt::format("{}{}", kernel.file.empty() ? "line " : kernel.file + ":", *kernel.line);
}

std::string registers_of(const Resources& resources) {
  if (!resources.scalar_registers) return shown(resources.registers);
  return fmt::format("{} v, {} s", shown(resources.registers), *resources.scalar_registers);
}

/// One long name would push every other line's meaning off the screen.
std::string name_and_meaning(const Symbol& symbol) {
  constexpr size_t kNameWidth = 44;
  return fmt::format("{:{}}  {}", printable(symbol.name), kNameWidth, symbol.meaning);
}

class Writer {
 public:
  Writer(Detail detail, const Palette& palette) : detail_(detail), palette_(palette) {}

  std::string write(const Contents& contents, const std::string& file) && {
    add_line(Style::kHeading, fmt::format("{}: {} with {}", file, contents.kind,
                                          counted(contents.images.size(), "device image")));
    if (contents.images.empty()) {
      add_line(Style::kPlain, "To get device code, compile and link with --offload-arch.");
    }
    for (size_t i = 0; i < contents.images.size(); ++i) add_image(contents.images[i], i);
    if (detail_ == Detail::kSymbols && !contents.host_symbols.empty()) {
      text_ += '\n';
      add_line(Style::kHeading, "Host code");
      add_symbols(contents.host_symbols);
    }
    return std::move(text_);
  }

 private:
  void add_line(Style style, const std::string& line) {
    text_ += palette_.paint(style, line) + '\n';
  }
  void add_table(const Table& table) { text_ += '\n' + table.render(palette_, kIndent); }

  void add_image(const Image& image, size_t number) {
    const Code& code = image.code;
    text_ += '\n';
    add_line(Style::kHeading, fmt::format("Image {}: {}{}{}", number, code.triple,
                                          code.architecture.empty() ? "" : " ", code.architecture));
    Table facts({{}, {}});
    const auto add_fact = [&](const char* name, const std::string& value,
                              Style style = Style::kPlain) {
      if (!value.empty()) facts.add_row({name, value}, style);
    };
    add_fact("Kind", fmt::format("{}, {}, {} bytes", names_of(code.format).words,
                                 code.is_linked ? "linked" : "not linked", image.bytes.size()));
    add_fact("Member", image.member);
    add_fact("Compiled from", code.source);
    add_fact("Compiler", code.compiler);
    if (image.problem.empty()) add_fact("Device runtime", names_of(image.runtime).words);
    add_fact("Runs here", (image.verdict.can_run ? "yes, " : "no: ") + image.verdict.reason,
             image.verdict.can_run ? Style::kGood : Style::kPlain);
    add_fact("Extracted to", image.extracted_to);
    text_ += facts.render(palette_, kIndent);
    if (!image.kernels.empty()) add_kernels(image.kernels);
    if (detail_ == Detail::kSymbols) add_symbols(code.symbols);
  }

  void add_kernels(const std::vector<Kernel>& kernels) {
    constexpr auto kRight = Table::Align::kRight;
    Table table({{"KERNEL"},
                 {"MODE"},
                 {"MAX THREADS", kRight},
                 {"MAX TEAMS", kRight},
                 {"SHARED", kRight},
                 {"REGISTERS", kRight},
                 {"STACK", kRight},
                 {"FUNCTION"}});
    for (const Kernel& kernel : kernels) {
      const Resources& needs = kernel.resources;
      table.add_row({source_of(kernel), names_of(kernel.mode).words, shown(needs.most_threads),
                     shown(kernel.most_teams), shown(needs.shared_bytes), registers_of(needs),
                     shown(needs.stack_bytes) + (needs.has_dynamic_stack ? "+" : ""),
                     kernel.function});
    }
    add_table(table);
    if (std::ranges::any_of(kernels, [](const Kernel& k) { return k.line && k.file.empty(); })) {
      add_line(Style::kFaint, "  Build with -g or -gline-tables-only for the names of files.");
    }
    for (const Kernel& kernel : kernels) {
      for (const Warning& warning : kernel.warnings) {
        const std::string where = warning.where.empty() ? source_of(kernel) : warning.where;
        text_ += fmt::format("  {} {}: {}\n    {}\n", palette_.paint(Style::kWarning, "warning:"),
                             printable(where), printable(warning.text), warning.advice);
      }
    }
    for (const Kernel& kernel : kernels) {
      if (!kernel.form.empty())
        text_ +=
            fmt::format("  form: {}: {}\n", printable(source_of(kernel)), printable(kernel.form));
    }
  }

  void add_symbols(const std::vector<Symbol>& symbols) {
    const std::vector<const Symbol*> calls = runtime_calls(symbols);
    Table call_table({{"CALL TO"}, {"FUNCTION"}});
    for (const Symbol* call : calls)
      call_table.add_row({names_of(call->origin).words, name_and_meaning(*call)});
    if (!calls.empty()) add_table(call_table);

    std::vector<const Symbol*> sorted;
    for (const Symbol& symbol : symbols) {
      const bool is_only_a_call = !symbol.is_defined && std::ranges::count(calls, &symbol) > 0;
      if (!is_only_a_call) sorted.push_back(&symbol);
    }
    std::ranges::sort(sorted, {}, [](const Symbol* s) { return std::tie(s->origin, s->name); });
    Table table({{"ORIGIN"}, {"BYTES", Table::Align::kRight}, {"SYMBOL"}});
    for (const Symbol* symbol : sorted) {
      table.add_row(
          {names_of(symbol->origin).words, shown(symbol->bytes), name_and_meaning(*symbol)},
          symbol->origin <= Origin::kGenerated ? Style::kPlain : Style::kFaint);
    }
    if (!sorted.empty()) add_table(table);
  }

  Detail detail_;
  const Palette& palette_;
  std::string text_;
};

}  // namespace

std::string as_text(const Contents& contents, const std::string& file, Detail detail,
                    const Palette& palette) {
  return Writer(detail, palette).write(contents, file);
}

// Each table is in the order of its enumeration.

Names names_of(Format format) {
  constexpr auto kNames = std::to_array<Names>({{"unknown", "unknown format"},
                                                {"elf", "machine code (ELF)"},
                                                {"bitcode", "LLVM bitcode"},
                                                {"ir", "LLVM IR"},
                                                {"ptx", "PTX"}});
  return kNames.at(static_cast<size_t>(format));
}

Names names_of(Mode mode) {
  constexpr auto kNames = std::to_array<Names>({{"unknown", "-"},
                                                {"host", "host threads"},
                                                {"spmd", "SPMD"},
                                                {"generic", "generic"},
                                                {"converted", "SPMD (converted)"},
                                                {"bare", "bare"}});
  return kNames.at(static_cast<size_t>(mode));
}

Names names_of(Origin origin) {
  constexpr auto kNames = std::to_array<Names>({{"user", "user's code"},
                                                {"generated", "code generation"},
                                                {"device_runtime", "device runtime"},
                                                {"host_runtime", "host runtime"},
                                                {"library", "library"}});
  return kNames.at(static_cast<size_t>(origin));
}

Names names_of(DeviceRuntime runtime) {
  constexpr auto kNames =
      std::to_array<Names>({{"none", "none"},
                            {"host", "none; it calls the host's"},
                            {"gantry", "Gantry's"},
                            {"llvm", "LLVM's"},
                            {"llvm_old", "LLVM's old one, from before Clang 14"}});
  return kNames.at(static_cast<size_t>(runtime));
}

}  // namespace gantry::inspect
