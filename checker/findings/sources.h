// From places in the code to the user's source text. All of it is slow, and only for reports.
#pragma once

#include <string>
#include <vector>

#include "checker/findings/finding.h"
#include "checker/shadow/image.h"

namespace gantry::check {

/// Where the host has done something: in a construct, or in a call.
struct Origin {
  std::string line;                  ///< "file:line", as the compiler was given the file.
  std::vector<const void*> returns;  ///< Else return addresses, the innermost first.

  /// The calls that have led here.
  static Origin of_this_call();
};

/// Tells where the files of constructs are, which have no directory.
void note_source_files(const Image& image);

Place place_of(const Site& site);
Place place_of(const Origin& origin);

}  // namespace gantry::check
