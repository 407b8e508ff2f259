// What all remote devices share.
#pragma once

#include <utility>
#include <vector>

#include "backends/mpi/completer.h"
#include "backends/mpi/link.h"
#include "backends/mpi/roster.h"
#include "base/diagnostics.h"
#include "base/lock.h"

namespace gantry::mpi {

/// It lives for ever.
struct Cluster {
  Cluster(Transport& transport, Roster roster, backend::HostServices& host)
      : devices(std::move(roster.devices)),
        link(transport, std::move(roster.hosts)),
        completer(link, host) {}

  /// For a request whose failure the program may survive, unless a rank is gone.
  base::Status call(Exchange& exchange) {
    base::Status status = link.call(exchange);
    if (!status.ok() && link.has_lost_rank()) base::fail("%s", status.reason());
    return status;
  }

  /// One command, and its result unless that is void.
  template <class Command, class Result = void>
  base::Status ask(Recipient recipient, const Command& command, Result* result = nullptr,
                   Bytes tail = {}) {
    Exchange exchange(link.transport(), recipient);
    exchange.add(command, tail);
    if constexpr (!std::is_void_v<Result>) exchange.expect(block_at(result, sizeof(Result)));
    return call(exchange);
  }

  /// Sends `image` to the rank, unless it has it, and sets `key`.
  base::Status provide(Recipient recipient, backend::Image image, ImageKey& key) {
    key = {.hash = std::hash<std::string_view>()(as_text(image)), .bytes = image.size()};
    uint64_t has_image = 0;
    base::Status status = ask(recipient, command::HasImage{key}, &has_image);
    if (!status.ok() || has_image != 0) return status;
    Exchange exchange(link.transport(), recipient);
    exchange.add(command::AddImage{key});
    exchange.stream(Transfer::Way::kOut, block_at(image.data(), image.size()));
    return call(exchange);
  }

  const std::vector<RemoteDevice> devices;
  Link link;
  Completer completer;
  base::Lock queues_lock;  ///< Guards every device's idle queues.
};

}  // namespace gantry::mpi
