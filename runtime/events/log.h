// GANTRY_LOG: a line on standard error for each thing that happens to a device.
#pragma once

namespace gantry::events {

/// Listens if the settings name any topic.
void start_log();

}  // namespace gantry::events
