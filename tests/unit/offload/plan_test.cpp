// Plans and the mapping table against a model in which every construct is done at once.
#include "offload/plan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <list>
#include <set>
#include <vector>

#include "dice.h"
#include "offload/fake_device.h"
#include "threads.h"

namespace gantry::offload {
namespace {

using abi::kMapAlways, abi::kMapAttach, abi::kMapDelete, abi::kMapFrom, abi::kMapHold,
    abi::kMapPointerAndObject, abi::kMapTo;

// Host memory is a few arrays of words. The first word of each may point to the next array.
using Word = uint64_t;
constexpr size_t kArrayWords = 8;
constexpr size_t kWords = 3 * kArrayWords;
constexpr Word kUndefined = UINT64_MAX;
using Memory = std::array<Word, kWords>;
using WordSet = std::bitset<kWords>;

enum class Kind : uint8_t { kEnter, kExit, kUpdate };

struct Clause {
  size_t begin;
  size_t end;
  uint64_t type;

  bool has(uint64_t bits) const { return (type & bits) != 0; }
  bool attaches() const { return has(kMapAttach | kMapPointerAndObject); }
  size_t array() const { return begin / kArrayWords * kArrayWords; }
  size_t pointer() const { return (array() + kWords - kArrayWords) % kWords; }
  WordSet words() const { return ~WordSet() >> (kWords - (end - begin)) << begin; }
};
using Clauses = std::vector<Clause>;

/// The arrays that the compiler passes. An attach clause becomes two items, as in Clang 22.
struct Arguments {
  Arguments(Memory& host, const Clauses& clauses) {
    const auto add = [&](size_t base, size_t begin, size_t words, uint64_t type) {
      bases.push_back(&host[base]);
      begins.push_back(&host[begin]);
      sizes.push_back(words * sizeof(Word));
      types.push_back(type);
    };
    for (const Clause& one : clauses) {
      add(one.has(kMapPointerAndObject) ? one.pointer() : one.array(), one.begin,
          one.end - one.begin, one.type & ~kMapAttach);
    }
    for (const Clause& one : clauses) {
      if (one.has(kMapAttach)) add(one.pointer(), one.begin, 1, kMapAttach);
    }
  }

  abi::MapArrays arrays() {
    return {.count = static_cast<uint32_t>(bases.size()),
            .bases = bases.data(),
            .begins = begins.data(),
            .sizes = sizes.data(),
            .types = types.data()};
  }

  std::vector<void*> bases, begins;
  std::vector<int64_t> sizes, types;
};

/// The specification's rules, word by word.
struct Model {
  struct Storage {
    int references = 0;
    int holds = 0;
  };

  /// What a construct did, for telling which later ones would be races in the program.
  struct Effects {
    WordSet copied;
    WordSet unordered;  ///< Copied while their storage was neither made nor removed.
    WordSet to_host;
    std::vector<size_t> attaching;  ///< Indices of clauses.
  };

  /// Shrinks a clause that would extend a mapping, which is an error.
  Clause clip(Clause clause) const {
    size_t first = clause.begin;
    while (first < clause.end && owner[first] == 0) ++first;
    if (first == clause.end) return clause;
    size_t end = first;
    while (end < clause.end && owner[end] == owner[first]) ++end;
    return {.begin = first, .end = end, .type = clause.type};
  }

  void copy(const Clause& clause, uint64_t direction, bool is_ordered, Effects& effects) {
    for (size_t i = clause.begin; i < clause.end; ++i) {
      if (attached[i]) continue;
      (direction == kMapTo ? device : host)[i] = (direction == kMapTo ? host : device)[i];
    }
    effects.copied |= clause.words();
    if (!is_ordered) effects.unordered |= clause.words();
    if (direction == kMapFrom) effects.to_host |= clause.words();
  }

  /// New clauses that overlap share their storage.
  void create(const Clause& clause) {
    const size_t fresh = storage.size();
    storage.emplace_back();
    for (size_t i = clause.begin; i < clause.end; ++i) {
      if (owner[i] != 0) std::ranges::replace(owner, size_t{owner[i]}, fresh);
      owner[i] = fresh;
      device[i] = kUndefined;
    }
  }

  Effects enter(const Clauses& clauses) {
    const size_t first_new = storage.size();
    const auto is_new = [&](size_t word) { return owner[word] >= first_new; };
    for (const Clause& one : clauses) {
      if (owner[one.begin] == 0 || is_new(one.begin)) create(one);
    }
    Effects effects;
    count(clauses, 1);
    for (const Clause& one : clauses) {
      if (one.has(kMapTo) && (is_new(one.begin) || one.has(kMapAlways))) {
        copy(one, kMapTo, is_new(one.begin), effects);
      }
    }
    for (size_t i = 0; i < clauses.size(); ++i) {
      const Clause& one = clauses[i];
      if (!one.attaches() || owner[one.pointer()] == 0) continue;
      if (one.has(kMapAttach) && !is_new(one.begin) && !is_new(one.pointer())) continue;
      attached[one.pointer()] = effects.copied[one.pointer()] = true;
      if (!is_new(one.pointer())) effects.unordered[one.pointer()] = true;
      effects.attaching.push_back(i);
    }
    return effects;
  }

  Effects exit(const Clauses& clauses) {
    Effects effects;
    count(clauses, -1);
    for (const Clause& one : clauses) {
      if (owner[one.begin] != 0 && one.has(kMapFrom) && (dies(one.begin) || one.has(kMapAlways))) {
        copy(one, kMapFrom, dies(one.begin), effects);
      }
    }
    for (size_t i = 0; i < kWords; ++i) {
      if (!dies(i)) continue;
      owner[i] = 0;
      attached[i] = false;
    }
    return effects;
  }

  Effects update(const Clauses& clauses) {
    Effects effects;
    for (const Clause& one : clauses) {
      if (owner[one.begin] != 0) copy(one, one.type, false, effects);
    }
    return effects;
  }

  /// A construct changes each count once.
  void count(const Clauses& clauses, int change) {
    std::set<int*> counts;
    for (const Clause& one : clauses) {
      Storage& own = storage[owner[one.begin]];
      counts.insert(one.has(kMapHold) ? &own.holds : &own.references);
      if (one.has(kMapDelete)) own.references = 0;
    }
    for (int* count : counts) *count = std::max(*count + change, 0);
  }

  bool dies(size_t word) const {
    return storage[owner[word]].references == 0 && storage[owner[word]].holds == 0;
  }

  Memory host{};
  Memory device{};
  WordSet attached;
  std::array<size_t, kWords> owner{};  ///< Indices into `storage`; 0 if not mapped.
  std::vector<Storage> storage{1};
};

void expect_words(const Memory& actual, const Memory& expected, WordSet words, const char* side) {
  for (size_t i = 0; i < kWords; ++i) {
    if (words[i] && expected[i] != kUndefined) ASSERT_EQ(actual[i], expected[i]) << side << i;
  }
}

/// A random program without races, which leaves as much in flight as that allows.
class Program {
 public:
  explicit Program(uint64_t seed) : dice_(seed), device_(seed), data_(device_) {}

  void step() {
    while (dice_.one_in(2)) device_.advance(dice_);
    if (flights_.size() == FakeDevice::kQueues || (!flights_.empty() && dice_.one_in(4))) {
      land(std::next(flights_.begin(), dice_.below(flights_.size())));
    }
    const size_t choice = dice_.below(16);
    if (choice < 5) return start(Kind::kEnter, random_clauses(Kind::kEnter));
    if (choice < 11) return start(Kind::kExit, random_clauses(Kind::kExit));
    if (choice < 13) return start(Kind::kUpdate, random_clauses(Kind::kUpdate));
    if (choice < 14) return end_region();
    if (choice < 15) return write_host(dice_.below(kWords), dice_.below(1'000'000));
    check_presence(dice_.below(kWords));
  }

  /// Unmaps everything, which must bring all the data back and leave no memory in use.
  void end() {
    for (size_t i = 0; i < kWords; ++i) {
      const Clause all = model_.clip({.begin = i, .end = kWords, .type = kMapFrom | kMapHold});
      while (model_.owner[i] != 0) {
        start(Kind::kExit, {all, {.begin = i, .end = i + 1, .type = kMapDelete}});
      }
    }
    while (!flights_.empty()) land(flights_.begin());
    expect_words(host_, model_.host, ~WordSet(), "host word ");
    data_.table.for_each([](Mapping&) { ADD_FAILURE() << "a mapping is left"; });
    data_.pool.trim();
  }

 private:
  struct Flight {
    Flight(Program& program, const Clauses& list)
        : clauses(list),
          items(Arguments(program.host_, list).arrays()),
          plan(program.data_, {.where = nullptr, .device = 0}) {
      plan.set_lasting();
    }

    Clauses clauses;
    Items items;
    Plan plan;
    Kind kind = Kind::kEnter;
    backend::Queue* queue = nullptr;
    Model::Effects effects;
    std::array<size_t, kWords> owners{};

    // Stands in for a kernel that reads what the construct mapped.
    WordSet probed;
    std::vector<backend::Copy> probes;
    Memory seen{};
    Memory expected{};
  };
  using Flights = std::list<Flight>;

  Clauses random_clauses(Kind kind) {
    const auto sometimes = [&](size_t cases, uint64_t bits) {
      return dice_.one_in(cases) ? bits : 0;
    };
    const uint64_t direction = dice_.one_in(2) ? kMapTo : kMapFrom;
    Clauses clauses(1 + dice_.below(3));
    for (Clause& one : clauses) {
      one.begin =
          dice_.one_in(3) ? dice_.below(kWords) / kArrayWords * kArrayWords : dice_.below(kWords);
      one.end = one.begin + 1 + dice_.below(one.array() + kArrayWords - one.begin);
      one.type = direction;
      if (kind != Kind::kUpdate) {
        one.type = (kMapTo | kMapFrom) ^ sometimes(3, direction);
        one.type |= sometimes(6, kMapAlways);
        one.type |= sometimes(kind == Kind::kEnter ? 12 : 4, kMapHold);
      }
      if (kind == Kind::kExit && !one.has(kMapHold)) one.type |= sometimes(4, kMapDelete);
      one = model_.clip(one);
    }
    if (kind == Kind::kEnter && dice_.one_in(3)) {
      Clause& one = clauses.back();
      one.type |= dice_.one_in(2) ? kMapAttach : kMapPointerAndObject;
      const auto target = reinterpret_cast<Word>(&host_[one.array()]);
      land_if([&](const Flight& flight) { return flight.effects.to_host[one.pointer()]; });
      if (model_.host[one.pointer()] != target) write_host(one.pointer(), target);
    }
    return clauses;
  }

  void write_host(size_t word, Word value) {
    land_if([&](const Flight& flight) { return flight.effects.copied[word]; });
    expect_words(host_, model_.host, WordSet().set(word), "host word ");
    host_[word] = model_.host[word] = value;
  }

  void check_presence(size_t word) {
    const auto address = reinterpret_cast<uintptr_t>(&host_[word]);
    const auto found = data_.table.find({.begin = address, .end = address + 1});
    ASSERT_EQ(found.has_value(), model_.owner[word] != 0) << "word " << word;
    if (!found) return;
    const size_t words = std::ranges::count(model_.owner, model_.owner[word]);
    EXPECT_EQ(found->host.size(), words * sizeof(Word));
    EXPECT_EQ(found->device % MemoryPool::kLeastAlignment, address % MemoryPool::kLeastAlignment);
  }

  void start(Kind kind, const Clauses& clauses) {
    if (flights_.size() == FakeDevice::kQueues) land(flights_.begin());
    Flights fresh;
    fresh.emplace_back(*this, clauses);
    take_off(kind, fresh, fresh.begin());
  }

  /// Exits with the plan and the items that entered, as a kernel does.
  void end_region() {
    while (entered_.size() > 3) entered_.pop_back();
    if (entered_.empty()) return;
    const auto region = std::next(entered_.begin(), dice_.below(entered_.size()));
    const bool is_intact = std::ranges::all_of(region->clauses, [&](const Clause& one) {
      return model_.owner[one.begin] == region->owners[one.begin];
    });
    if (is_intact) return take_off(Kind::kExit, entered_, region);
    entered_.erase(region);
  }

  void take_off(Kind kind, Flights& list, Flights::iterator flight) {
    const Clauses& clauses = flight->clauses;
    flight->kind = kind;
    if (kind == Kind::kEnter) flight->effects = model_.enter(clauses);
    if (kind == Kind::kExit) flight->effects = model_.exit(clauses);
    if (kind == Kind::kUpdate) flight->effects = model_.update(clauses);
    flight->owners = model_.owner;
    flight->probed.reset();
    if (kind == Kind::kEnter && dice_.one_in(2)) {
      for (const Clause& one : clauses) flight->probed |= one.words();
    }
    land_if([&](const Flight& other) {
      const bool reads_what_dies = std::ranges::any_of(other.clauses, [&](const Clause& one) {
        return other.probed[one.begin] && model_.owner[one.begin] == 0;
      });
      return reads_what_dies || (other.probed & flight->effects.copied).any() ||
             (other.effects.unordered & (flight->effects.copied | flight->probed)).any();
    });

    if (kind == Kind::kEnter) flight->plan.enter(flight->items);
    if (kind == Kind::kExit) flight->plan.exit(flight->items);
    if (kind == Kind::kUpdate) flight->plan.update(flight->items, {});
    flight->queue = &device_.borrow_queue(backend::QueueMode::kDeferred);
    flight->plan.submit(*flight->queue);
    for (const size_t i : flight->effects.attaching) {
      model_.device[clauses[i].pointer()] = flight->items[i].device_base;
    }
    if (flight->probed.any()) probe(*flight);
    flights_.splice(flights_.end(), list, flight);
  }

  void probe(Flight& flight) const {
    flight.expected = model_.device;
    for (size_t i = 0; i < flight.clauses.size(); ++i) {
      const Clause& one = flight.clauses[i];
      flight.probes.push_back(
          {.destination = reinterpret_cast<uintptr_t>(&flight.seen[one.begin]),
           .source = flight.items[i].device_base + (one.begin - one.array()) * sizeof(Word),
           .bytes = (one.end - one.begin) * sizeof(Word),
           .direction = backend::Copy::Direction::kToHost});
    }
    flight.queue->copy(flight.probes);
  }

  void land(Flights::iterator flight) {
    EXPECT_TRUE(flight->queue->finish().ok());
    flight->plan.finish();
    device_.return_queue(*flight->queue);
    expect_words(flight->seen, flight->expected, flight->probed, "device word ");
    if (flight->kind == Kind::kEnter) return entered_.splice(entered_.begin(), flights_, flight);
    flights_.erase(flight);
  }

  void land_if(base::FunctionRef<bool(const Flight&)> conflicts) {
    for (auto next = flights_.begin(); next != flights_.end();) {
      const auto flight = next++;
      if (conflicts(*flight)) land(flight);
    }
  }

  Dice dice_;
  FakeDevice device_;
  DataEnvironment data_;
  Memory host_{};
  Model model_;
  Flights flights_;
  Flights entered_;
};

TEST(Plan, AgreesWithTheModelUnderDelayedCompletions) {
  for (uint64_t seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Program program(seed);
    for (int i = 0; i < 200 && !HasFailure(); ++i) program.step();
    program.end();
  }
}

// The pointer may be gone, and its place be that of a variable which still has its old value.
TEST(Plan, AttachesNothingInWhatOnlyAnotherRegionHasMapped) {
  for (const bool is_data_construct : {false, true}) {
    FakeDevice device(0);
    DataEnvironment data(device);
    Memory host{};
    host[0] = reinterpret_cast<Word>(&host[kArrayWords]);
    const auto enter = [&](const Clause& clause) {
      Items items(Arguments(host, {clause}).arrays());
      Plan plan(data, {.where = nullptr, .device = 0});
      if (is_data_construct) plan.set_lasting();
      plan.enter(items);
      backend::Queue& queue = device.borrow_queue(backend::QueueMode::kBlocking);
      plan.submit(queue);
      EXPECT_TRUE(queue.finish().ok());
      plan.finish();
      device.return_queue(queue);
      return items[0].mapping;
    };
    Mapping* holder = enter({.begin = 0, .end = 2, .type = kMapFrom});
    Mapping* pointee = enter({.begin = kArrayWords, .end = kArrayWords + 2, .type = kMapAttach});
    EXPECT_EQ(holder->attached.empty(), !is_data_construct);
    for (Mapping* mapping : {holder, pointee}) {
      data.table.erase(*mapping);
      data.pool.release(mapping->block);
      Mapping::destroy(mapping);
    }
    data.pool.trim();
  }
}

// A thread counts in its own word of whichever copy is mapped. A copy that is seen before it is
// filled, or filled before the last one is drained, loses some of the counts.
TEST(Plan, ThreadsThatShareMappingsLoseNoUpdate) {
  constexpr uint32_t kThreads = 4;
  constexpr Word kRounds = 1500;
  FakeDevice device(1);
  DataEnvironment data(device);
  Memory host{};
  Memory expected{};
  on_threads(kThreads, [&](uint32_t thread) {
    Dice dice(thread);
    backend::Queue& queue = device.borrow_queue(backend::QueueMode::kBlocking);
    const auto complete = [&](Plan& plan) {
      if (dice.one_in(8)) std::this_thread::yield();
      plan.submit(queue);
      if (dice.one_in(8)) std::this_thread::yield();
      EXPECT_TRUE(queue.finish().ok());
      plan.finish();
    };
    for (Word round = 0; round < kRounds; ++round) {
      Clauses clauses(1 + dice.below(2));
      for (Clause& one : clauses) {
        const size_t array = dice.below(kWords) / kArrayWords * kArrayWords;
        one = {.begin = array, .end = array + kArrayWords, .type = kMapTo | kMapFrom};
      }
      Items items(Arguments(host, clauses).arrays());
      Plan plan(data, {.where = nullptr, .device = 0});
      plan.enter(items);
      complete(plan);
      for (size_t i = 0; i < clauses.size(); ++i) {
        ++reinterpret_cast<Word*>(items[i].device_base)[thread];
        ++expected[clauses[i].begin + thread];
      }
      plan.exit(items);
      complete(plan);
    }
  });
  EXPECT_EQ(host, expected);
  data.table.for_each([](Mapping&) { ADD_FAILURE() << "a mapping is left"; });
  data.pool.trim();
}

TEST(Plan, AKernelKeepsWhatItBorrowedUntilItExits) {
  FakeDevice device(1);
  DataEnvironment data(device);
  Memory host{};
  backend::Queue& queue = device.borrow_queue(backend::QueueMode::kBlocking);
  const auto perform = [&](Plan& plan, Kind kind, Items& items) {
    kind == Kind::kEnter ? plan.enter(items) : plan.exit(items);
    plan.submit(queue);
    EXPECT_TRUE(queue.finish().ok());
    plan.finish();
  };
  Arguments arguments(host, {{.begin = 0, .end = 1, .type = kMapTo | kMapFrom}});
  const auto data_construct = [&](Kind kind) {
    Items items(arguments.arrays());
    Plan plan(data, {.where = nullptr, .device = 0});
    plan.set_lasting();
    perform(plan, kind, items);
  };
  data_construct(Kind::kEnter);
  Items items(arguments.arrays());
  Plan kernel(data, {.where = nullptr, .device = 0});
  perform(kernel, Kind::kEnter, items);
  EXPECT_EQ(items[0].mapping->references, 1);
  data_construct(Kind::kExit);
  *reinterpret_cast<Word*>(items[0].device_base) = 7;
  EXPECT_EQ(host[0], 0);
  perform(kernel, Kind::kExit, items);
  EXPECT_EQ(host[0], 7);
  data.table.for_each([](Mapping&) { ADD_FAILURE() << "a mapping is left"; });
  data.pool.trim();
}

TEST(Plan, CountsReferencesPastThirtyTwoBits) {
  FakeDevice device(1);
  DataEnvironment data(device);
  Memory host{};
  backend::Queue& queue = device.borrow_queue(backend::QueueMode::kBlocking);
  const auto perform = [&](Kind kind, uint64_t type) {
    Items items(Arguments(host, {{.begin = 0, .end = 1, .type = type}}).arrays());
    Plan plan(data, {.where = nullptr, .device = 0});
    plan.set_lasting();
    kind == Kind::kEnter ? plan.enter(items) : plan.exit(items);
    plan.submit(queue);
    EXPECT_TRUE(queue.finish().ok());
    plan.finish();
  };
  perform(Kind::kEnter, kMapTo);
  data.table.for_each([](Mapping& mapping) { mapping.set_references(UINT32_MAX); });
  perform(Kind::kEnter, kMapTo);
  perform(Kind::kExit, kMapFrom);
  uint64_t references = 0;
  data.table.for_each([&](Mapping& mapping) { references = mapping.references; });
  EXPECT_EQ(references, UINT32_MAX);
  perform(Kind::kExit, kMapDelete);
  data.pool.trim();
}

}  // namespace
}  // namespace gantry::offload
