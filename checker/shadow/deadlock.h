// Finding that none of the host's threads can ever go on.
#pragma once

#include "events/data_events.h"

namespace gantry::check {

/// Starts a thread that reports a deadlock, and then ends the process.
void watch_for_deadlock();

/// So that the report can name the tasks whose events are missing.
void note_detachment(const events::data::Detachment& event);

}  // namespace gantry::check
