#include "inspect.h"

#include <utility>

#include "tools/common/exit_status.h"
#include "tools/common/program.h"

namespace gantry::command {

int inspect(InspectOptions options) {
  // In "--extract FILE" the option has taken the only word.
  if (options.file.empty() && options.folder) std::swap(options.file, *options.folder);
  if (options.file.empty()) return give_up(Failure::kUsage, "name a file: gantry inspect FILE");
  if (options.folder == "") options.folder = ".";

  std::vector<std::string> arguments{options.file, options.json ? "json" : "text",
                                     options.brief ? "kernels" : "symbols"};
  if (options.folder) arguments.push_back(*options.folder);
  return become_tool("lib/gantry/gantry-inspect", std::move(arguments));
}

}  // namespace gantry::command
