// The objects and archives that a link reads.
#pragma once

#include <vector>

#include "compiler/driver/system.h"

namespace gantry::driver {

struct LinkInput {
  Path file;
  size_t first_word;  ///< Where the linker's line names it: `-l NAME` takes two words.
  size_t word_count;
  bool is_archive;
};

/// The objects and archives on a linker's command line, in order. It searches for `-l` as the
/// linker does, but only in the folders that the line names.
std::vector<LinkInput> find_link_inputs(const Words& linker_words);

}  // namespace gantry::driver
