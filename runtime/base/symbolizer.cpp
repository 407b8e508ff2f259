#include "base/symbolizer.h"

#include <charconv>
#include <string_view>

#include "base/diagnostics.h"
#include "base/subprocess.h"
#include "base/text.h"

namespace gantry::base {
namespace {

SourceFrame read_frame(std::string_view function, std::string_view place) {
  place = place.substr(0, place.rfind(" (discriminator"));
  const size_t colon = place.rfind(':');
  SourceFrame frame{.function = std::string(function == "??" ? "" : function),
                    .file = std::string(place.substr(0, colon))};
  if (colon != place.npos) std::from_chars(place.begin() + colon + 1, place.end(), frame.line);
  return frame;
}

}  // namespace

std::vector<InlinedFrames> symbolize(Symbolizer symbolizer, const std::string& object,
                                     std::span<const uintptr_t> addresses) {
  std::string input;
  for (const uintptr_t address : addresses) input += format("%#zx\n", address);
  symbolizer.insert(symbolizer.end(), {"-a", "-f", "-i", "-C", "-e", object});
  const Finished finished = run_program(symbolizer, std::as_bytes(std::span(input)));

  // Each answer is the address on a line, and then two lines for each function.
  std::vector<InlinedFrames> answers;
  for (std::string_view rest = finished.output; !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    if (line.starts_with("0x")) {
      answers.emplace_back();
    } else if (!answers.empty()) {
      answers.back().push_back(read_frame(line, take_until(rest, '\n')));
    }
  }
  answers.resize(addresses.size());
  return answers;
}

}  // namespace gantry::base
