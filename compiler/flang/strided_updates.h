// Flang drops the stride of a section in `target update` before there is any MLIR. It keeps that of
// a section which an `associate` construct names, so such a directive is put inside one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gantry::flang {

enum class SourceForm : bool { kFree, kFixed };

/// `statement` is one line as Flang's preprocessor leaves it: in lower case, and not continued.
/// Returns the lines to put in its place, if it is such a directive. Each says that it is at
/// `place`, which is the text of a #line directive.
std::optional<std::string> keep_strides(std::string_view statement, SourceForm form,
                                        const std::string& place);

}  // namespace gantry::flang
