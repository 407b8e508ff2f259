#include "inspect.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "tools/common/exit_status.h"
#include "tools/common/program.h"

namespace gantry::command {

int inspect(InspectOptions options) {
  // In "--extract FILE" the option has taken the only word.
  if (options.file.empty() && options.folder) std::swap(options.file, *options.folder);
  if (options.file.empty()) return give_up(Failure::kUsage, "name a file: gantry inspect FILE");
  if (options.folder == "") options.folder = ".";

  const std::string tool = installed("lib/gantry/gantry-inspect");
  execl(tool.c_str(), tool.c_str(), options.file.c_str(), options.json ? "json" : "text",
        options.brief ? "kernels" : "symbols", options.folder ? options.folder->c_str() : nullptr,
        nullptr);
  return give_up(Failure::kCannotExecute, fmt::format("cannot run '{}': {}. Install Gantry again.",
                                                      tool, std::strerror(errno)));
}

}  // namespace gantry::command
