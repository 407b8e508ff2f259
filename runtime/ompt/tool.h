// Finding, starting and finalizing the OMPT tool.
#pragma once

namespace gantry::entry::ompt {

/// Called once, before any event.
void start_tool();

/// In the child of a fork, which keeps the tool.
void resume_in_child();

}  // namespace gantry::entry::ompt
