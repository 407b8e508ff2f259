// The serving ranks and their devices.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "backends/mpi/protocol.h"

namespace gantry::mpi {

struct RemoteDevice {
  int rank;
  uint32_t offer;  ///< Its place among the rank's offers.
  Offer details;
};

struct Roster {
  std::vector<std::string> hosts;  ///< By rank.
  std::vector<RemoteDevice> devices;
};

/// Waits for every rank's greeting. Ends the program if one is of another version, or damaged.
Roster gather_greetings(Transport& transport, std::string_view version);

/// Keeps the devices of ranks 1 to `last_rank`, and of a GPU that several ranks see, only the offer
/// of the one that has fewest. GPUs come first, and otherwise the order is by rank.
void share_out(Roster& roster, int last_rank);

}  // namespace gantry::mpi
