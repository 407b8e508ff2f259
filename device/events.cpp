#include "events.h"

#include "atomic.h"
#include "heap.h"
#include "host.h"

namespace gantry::device::events {

using abi::Dependence;

struct Entry {
  uint32_t next = 0;  ///< An index in the heap.
  uint32_t awaits_event = 0;
  uint32_t depth = 0;  ///< How many blocked tasks were running below it when it was made.
  bool is_running = false;
  void (*run)(void*) = nullptr;
  void* task = nullptr;
  Dependences dependences{};
};

namespace {

/// The oldest entry of each thread.
GANTRY_PER_BLOCK Shared<uint32_t> firsts[kMostThreads];

Entry* entry_at(uint32_t index) {
  return index != 0 ? static_cast<Entry*>(heap::at(index)) : nullptr;
}
Entry* first() { return entry_at(firsts[gpu::thread_id()]); }
Entry* make_entry() {
  return &(*static_cast<Entry*>(heap::allocate(sizeof(Entry), "a task")) = {});
}

/// A blocked task that is running must not wait for itself or its siblings.
uint32_t current_depth() {
  uint32_t depth = 0;
  for (const Entry* entry = first(); entry != nullptr; entry = entry_at(entry->next))
    depth += entry->is_running ? 1 : 0;
  return depth;
}

bool conflict(Dependences earlier, Dependences later) {
  for (const Dependence* one = earlier.first; one != earlier.first + earlier.count; ++one) {
    for (const Dependence* other = later.first; other != later.first + later.count; ++other) {
      if (((one->kind | other->kind) & Dependence::kAllMemory) != 0) return true;
      const bool only_read = one->kind == Dependence::kIn && other->kind == Dependence::kIn;
      if (one->address == other->address && !only_read) return true;
    }
  }
  return false;
}

bool is_complete(Entry& entry) {
  if (entry.run != nullptr || atomic::load<atomic::kDevice>(entry.awaits_event) != 0) return false;
  atomic::fence<atomic::kDevice>();  // Pairs with omp_fulfill_event.
  return true;
}

/// Among the entries before `end`.
bool has_conflict(Dependences dependences, uint32_t depth, const Entry* end) {
  for (Entry* entry = first(); entry != end; entry = entry_at(entry->next)) {
    if (entry->depth == depth && !is_complete(*entry) && conflict(entry->dependences, dependences))
      return true;
  }
  return false;
}

/// Runs one task or drops one entry, and returns whether it could.
bool make_progress(uint32_t depth) {
  for (auto* link = (uint32_t*)&firsts[gpu::thread_id()]; Entry* entry = entry_at(*link);
       link = &entry->next) {
    if (entry->depth < depth) continue;
    if (is_complete(*entry)) {
      *link = entry->next;
      heap::free(const_cast<Dependence*>(entry->dependences.first));
      heap::free(entry);
      return true;
    }
    if (entry->run == nullptr || has_conflict(entry->dependences, entry->depth, entry)) continue;
    entry->is_running = true;
    entry->run(entry->task);
    entry->is_running = false;
    entry->run = nullptr;
    return true;
  }
  return false;
}

template <class Test>
void wait_until(Test is_done) {
  if (!state::place().has(Place::kHasEvents)) return;
  for (const uint32_t depth = current_depth(); !is_done(depth);) {
    if (make_progress(depth)) continue;
    if (!state::place().has(Place::kInActiveRegion) && gpu::block_count() == 1)
      fail("a detached task must complete here, but nothing is left to fulfil its event");
    gpu::pause();
  }
}

}  // namespace

void reset() { firsts[gpu::thread_id()] = 0; }

Entry* make_event() {
  Entry* entry = make_entry();
  entry->awaits_event = 1;
  return entry;
}

bool is_blocked(Dependences dependences) {
  return state::place().has(Place::kHasEvents) &&
         has_conflict(dependences, current_depth(), nullptr);
}

void add(Entry* event, Dependences dependences, void (*run)(void*), void* task) {
  Entry& entry = event != nullptr ? *event : *make_entry();
  const size_t bytes = dependences.count * sizeof(Dependence);
  void* copy = bytes != 0
                   ? __builtin_memcpy(heap::allocate(bytes, "a task"), dependences.first, bytes)
                   : nullptr;
  entry.dependences = {static_cast<Dependence*>(copy), dependences.count};
  entry.depth = current_depth();
  entry.run = run;
  entry.task = task;
  auto* link = (uint32_t*)&firsts[gpu::thread_id()];
  while (*link != 0) link = &entry_at(*link)->next;
  *link = heap::index_of(&entry);
  state::set_place(state::place().with(Place::kHasEvents));
}

void wait() {
  wait_until([](uint32_t depth) {
    const Entry* entry = first();
    while (entry != nullptr && entry->depth < depth) entry = entry_at(entry->next);
    return entry == nullptr;
  });
}

void wait_for(Dependences dependences) {
  wait_until([=](uint32_t depth) { return !has_conflict(dependences, depth, nullptr); });
}

GANTRY_API void __gantry_finish_tasks() { wait(); }

GANTRY_API void omp_fulfill_event(Entry* event) {
  atomic::fence<atomic::kDevice>();
  atomic::store<atomic::kDevice>(event->awaits_event, 0);
}

}  // namespace gantry::device::events
