// Turns the events of devices into OMPT callbacks and trace records.
#pragma once

#include "events/device_events.h"

namespace gantry::entry::ompt {

events::DeviceListener& device_listener();

/// Delivers each device's trace, and tells the tool that its modules and itself are gone.
void finalize_devices();

void reset_devices_in_child();

}  // namespace gantry::entry::ompt
