// An ordered map from addresses to objects, shallow enough that a million entries take four levels.
#pragma once

#include <array>
#include <cstdint>

namespace gantry::offload {

struct Mapping;

/// A B+ tree. Nodes are freed when they empty and never merged, which keeps removal short and still
/// bounds the nodes by the entries. Changes remember their leaf, so a run of nearby addresses, such
/// as a mapper produces, skips the descent.
class AddressTree {
 public:
  struct Neighbours {
    Mapping* at_or_below;
    Mapping* above;
    uintptr_t key_above;
  };

  AddressTree();
  AddressTree(const AddressTree&) = delete;
  AddressTree& operator=(const AddressTree&) = delete;
  ~AddressTree();

  /// Changes nothing, so any number of threads may ask at once.
  Neighbours around(uintptr_t key) const;

  /// `key` must be new, and below UINTPTR_MAX.
  void insert(uintptr_t key, Mapping* value);

  /// `key` must be there.
  void erase(uintptr_t key);

 private:
  static constexpr uint32_t kWidth = 28;  ///< Makes a node fill the largest small slab block.
  static constexpr uint32_t kMostLevels = 16;

  struct Node;

  /// The way to a leaf, and the keys that lead there.
  struct Path {
    std::array<Node*, kMostLevels> nodes;  ///< The leaf first.
    uintptr_t least = 1;
    uintptr_t greatest = 0;

    bool leads_to(uintptr_t key) const { return least <= key && key <= greatest; }
  };

  void seek(uintptr_t key);
  void insert_at(uint32_t level, uintptr_t key, void* child);
  static void destroy(Node* node, uint32_t level);

  Node* root_;
  uint32_t height_ = 0;  ///< Levels above the leaves.
  Path recent_;
};

}  // namespace gantry::offload
