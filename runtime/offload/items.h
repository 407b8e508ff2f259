// The list items of one construct, with its mappers expanded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abi/offload.h"
#include "backends/queue.h"
#include "base/small_vector.h"
#include "offload/mapping.h"
#include "offload/notes.h"

namespace gantry::offload {

struct Item {
  enum class Role : uint8_t {
    kStorage,  ///< A range to map.
    kPointee,  ///< A pointer or an empty section: only looked up.
    kMapped,   ///< Its mapper has added items of its own; it is only looked up.
    kPrivate,  ///< A firstprivate copy.
    kAttach,   ///< Only attaches `pointer`.
    kIgnored,  ///< A value, or at exit something that was not there on entry.
  };

  Range host;
  uintptr_t base;     ///< What the kernel's parameter points to on the host.
  uintptr_t pointer;  ///< The address of a pointer to attach, or zero.
  uint64_t type;      ///< abi::MapType bits.
  const char* name;
  Role role;

  // What planning finds out.
  bool is_in_new_mapping = false;
  bool holds_reference = false;  ///< For the whole construct, as the first item in its mapping.
  Mapping* mapping = nullptr;
  uintptr_t
      device_base;  ///< What stands for `base`. Something that is not mapped stands for itself.

  bool has(uint64_t bits) const { return (type & bits) != 0; }

  /// Only for a `pointer` that is mapped. Any other may be gone when a deferred construct runs.
  uintptr_t pointer_value() const;
};

/// The construct's own items first, in order, and then those that its mappers made.
class Items : public base::SmallVector<Item, 10> {
 public:
  explicit Items(const abi::MapArrays& arrays, Notes notes = {});

  /// The construct's own.
  std::span<const Item> own() const { return {data(), own_count_}; }

  /// Adds what `mapper` makes of `range`, which is all or part of the item at `index`.
  void expand(uint32_t index, abi::Mapper mapper, void* base, Range range);

  /// Counts one reference to each mapping that the items have been found in, under the table's
  /// lock.
  void add_references();

  /// For __tgt_push_mapper_component.
  void add_component(void* base, void* begin, int64_t size, int64_t type, const char* name);

 private:
  void add(void* base, void* begin, int64_t size, uint64_t type, const char* name);

  void apply(Notes notes);

  uint32_t own_count_;
  uint64_t inherited_type_ = 0;
  const char* inherited_name_ = nullptr;
};

}  // namespace gantry::offload
