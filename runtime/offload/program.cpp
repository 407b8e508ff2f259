#include "offload/program.h"

#include <algorithm>

#include "events/data_events.h"
#include "task/task.h"

namespace gantry::offload::registry {
namespace {

constinit base::Lock registry_lock;
constinit std::atomic<uint64_t> all_requirements = 0;
[[clang::no_destroy]] constinit Programs registered;

}  // namespace

void add(const abi::BinaryDescriptor& descriptor) {
  auto program = std::make_shared<Program>();
  program->descriptor = &descriptor;
  program->object = base::loaded_object_at(&descriptor);
  program->binary = abi::read_binary(descriptor);
  events::data::raise(
      events::data::Program{program->object.name().c_str(), program->binary,
                            []() -> events::data::TaskId { return task::running.task; }});
  const std::scoped_lock guard(registry_lock);
  registered.push_back(program);
  add_requirements(program->binary.requirements);
}

void add_requirements(uint64_t requirements) {
  all_requirements |= requirements;
  ++detail::generation;
}

std::shared_ptr<Program> remove(const abi::BinaryDescriptor& descriptor) {
  const std::scoped_lock guard(registry_lock);
  const auto found = std::ranges::find_if(
      registered, [&](const auto& program) { return program->descriptor == &descriptor; });
  if (found == registered.end()) return nullptr;
  if ((*found)->object.contains(&descriptor) && !(*found)->object.is_library()) return nullptr;
  std::shared_ptr<Program> program = std::move(*found);
  // Even during exit the library may be closed, so no device may read its image from now on.
  registered.erase(found);
  program->is_registered = false;
  ++detail::generation;
  return program->exit_watch && program->exit_watch->process_is_exiting() ? nullptr : program;
}

void note_loading(Program& program) {
  const std::scoped_lock guard(registry_lock);
  if (program.object.is_library() && !program.exit_watch) program.exit_watch.emplace();
}

Programs programs() {
  const std::scoped_lock guard(registry_lock);
  return registered;
}

void for_each(base::FunctionRef<void(Program&)> visit) {
  const std::scoped_lock guard(registry_lock);
  for (const std::shared_ptr<Program>& program : registered) visit(*program);
}

bool requires_shared_memory() {
  return (all_requirements & abi::kRequiresUnifiedSharedMemory) != 0;
}

base::Lock& lock() { return registry_lock; }

}  // namespace gantry::offload::registry
