// Bringing together what the command has found on each rank of an MPI job, through a file that all
// share.
#pragma once

#include <functional>
#include <string>

namespace gantry::command {

/// Whether a launcher has started this command as one of several ranks.
bool is_one_of_several_ranks();

/// Adds this rank's `part` to a file beside `path`, and calls `use` with the parts of all that have
/// come so far, while no other rank does. Then waits for the rest, since the launcher would end
/// them as soon as one rank fails, and returns all parts. A rank whose program has failed waits
/// only briefly: the others' may hang until then.
std::string gather(const std::string& path, const std::string& part, bool has_failed,
                   const std::function<void(const std::string& parts)>& use);

}  // namespace gantry::command
