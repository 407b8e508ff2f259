#include "compiler/driver/stand_ins.h"

#include <algorithm>
#include <map>

#include "compiler/driver/link_inputs.h"

namespace gantry::driver {
namespace {

/// The wrapper takes all device code from an archive each time that it is named, so its symbols
/// are defined twice. The host's linker may need the later mentions, and gets them as a linker
/// script, which the wrapper does not look into.
Words hide_repeated_archives(const Words& arguments) {
  Words result;
  std::map<Path, Path> scripts;  // For each archive so far. It is empty until it is needed.
  auto next = arguments.begin();
  for (const LinkInput& input : find_link_inputs(arguments)) {
    if (!input.is_archive) continue;
    const auto [entry, is_first] = scripts.try_emplace(canonical(input.file));
    if (is_first) continue;
    auto& [archive, script] = *entry;
    if (script.empty()) script = temporary_file("INPUT(\"" + archive.string() + "\")\n");
    result.insert(result.end(), next, arguments.begin() + input.first_word);
    next = arguments.begin() + input.first_word + input.word_count;
    result.push_back(script);
  }
  result.insert(result.end(), next, arguments.end());
  return result;
}

}  // namespace

Words mark_images(Words arguments) {
  for (std::string& argument : arguments)
    if (argument.starts_with("--image=")) argument.append(",").append(kSimulatorKey).append("=1");
  return arguments;
}

Words repair_link(const Words& arguments) {
  Words result = hide_repeated_archives(arguments);
  // Only the symbols for its start and end refer to the table, and lld does not count those.
  const auto is_lld = [](const std::string& word) {
    return word.starts_with("--linker-path=") &&
           matches(Path(word).filename().string(), "ld.lld* lld*");
  };
  if (std::ranges::any_of(arguments, is_lld)) append(result, {"-z", "nostart-stop-gc"});
  return result;
}

}  // namespace gantry::driver
