#include "backends/mpi/server/program.h"

#include <atomic>
#include <map>
#include <utility>

#include "base/lock.h"

namespace gantry::mpi {
namespace {

constinit std::atomic<int> device_count = 0;
constinit base::Lock functions_lock;

/// By device number and the address on rank 0.
auto& functions() {
  static auto& table = *new std::map<std::pair<int, uintptr_t>, uintptr_t>;
  return table;
}

}  // namespace

void note_served_program(int device_number, const backend::Surroundings& surroundings) {
  device_count = surroundings.device_count;
  const std::scoped_lock guard(functions_lock);
  for (const backend::IndirectFunction& function : surroundings.indirect_functions) {
    functions()[{device_number, function.on_host}] = function.on_device;
  }
}

int served_program_devices() { return device_count.load(); }

uintptr_t served_function(int device_number, uintptr_t function) {
  const std::scoped_lock guard(functions_lock);
  const auto found = functions().find({device_number, function});
  return found != functions().end() ? found->second : function;
}

}  // namespace gantry::mpi
