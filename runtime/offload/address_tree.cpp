#include "offload/address_tree.h"

#include <algorithm>

#include "base/diagnostics.h"
#include "base/slab.h"

namespace gantry::offload {

/// In an inner node, child `i` holds the keys from `keys[i]` up to the next; the first child also
/// holds all smaller ones.
struct AddressTree::Node : base::slab::Allocated {
  uint32_t count = 0;
  Node* previous = nullptr;  ///< Leaves are linked in order.
  Node* next = nullptr;
  std::array<uintptr_t, kWidth> keys;
  std::array<void*, kWidth> children;

  /// How many keys from `first` on are at most `key`, plus `first`. Free of unpredictable branches.
  uint32_t rank(uintptr_t key, uint32_t first = 0) const {
    if (count == first) return first;
    for (uint32_t length = count - first; length > 1; length -= length / 2) {
      first += keys[first + length / 2 - 1] <= key ? length / 2 : 0;
    }
    return first + (keys[first] <= key ? 1 : 0);
  }

  /// A search would otherwise miss the cache several times in a row.
  const Node* prefetched() const {
    for (size_t at = 0; at < sizeof(Node); at += base::kCacheLine)
      __builtin_prefetch(reinterpret_cast<const char*>(this) + at);
    return this;
  }

  uint32_t route(uintptr_t key) const { return rank(key, 1) - 1; }
  Node* child(uint32_t index) const { return static_cast<Node*>(children[index]); }
  Mapping* value(uint32_t index) const { return static_cast<Mapping*>(children[index]); }

  void insert(uint32_t index, uintptr_t key, void* child) {
    std::copy_backward(keys.begin() + index, keys.begin() + count, keys.begin() + count + 1);
    std::copy_backward(children.begin() + index, children.begin() + count,
                       children.begin() + count + 1);
    keys[index] = key;
    children[index] = child;
    ++count;
  }

  void erase(uint32_t index) {
    std::copy(keys.begin() + index + 1, keys.begin() + count, keys.begin() + index);
    std::copy(children.begin() + index + 1, children.begin() + count, children.begin() + index);
    --count;
  }

  /// Moves the entries from `index` on into a new node to the right.
  Node* split(uint32_t index) {
    auto* right = new Node;
    right->count = count - index;
    std::copy(keys.begin() + index, keys.begin() + count, right->keys.begin());
    std::copy(children.begin() + index, children.begin() + count, right->children.begin());
    count = index;
    return right;
  }
};

AddressTree::AddressTree() : root_(new Node) {}

AddressTree::~AddressTree() { destroy(root_, height_); }

void AddressTree::destroy(Node* node, uint32_t level) {
  for (uint32_t i = 0; level > 0 && i < node->count; ++i) destroy(node->child(i), level - 1);
  delete node;
}

AddressTree::Neighbours AddressTree::around(uintptr_t key) const {
  const Node* leaf = root_;
  if (height_ > 0 && recent_.leads_to(key)) {
    leaf = recent_.nodes[0];
  } else {
    for (uint32_t level = height_; level > 0; --level)
      leaf = leaf->child(leaf->route(key))->prefetched();
  }
  const uint32_t rank = leaf->rank(key);
  Neighbours found{};
  if (rank > 0) {
    found.at_or_below = leaf->value(rank - 1);
  } else if (leaf->previous != nullptr) {
    found.at_or_below = leaf->previous->value(leaf->previous->count - 1);
  }
  if (rank < leaf->count) {
    found.above = leaf->value(rank);
    found.key_above = leaf->keys[rank];
  } else if (leaf->next != nullptr) {
    found.above = leaf->next->value(0);
    found.key_above = leaf->next->keys[0];
  }
  return found;
}

void AddressTree::seek(uintptr_t key) {
  if (recent_.leads_to(key)) return;
  recent_.least = 0;
  recent_.greatest = UINTPTR_MAX;
  Node* node = root_;
  for (uint32_t level = height_; level > 0; --level) {
    recent_.nodes[level] = node;
    const uint32_t index = node->route(key);
    if (index > 0) recent_.least = node->keys[index];
    if (index + 1 < node->count) recent_.greatest = node->keys[index + 1] - 1;
    node = node->child(index);
  }
  recent_.nodes[0] = node;
}

void AddressTree::insert(uintptr_t key, Mapping* value) {
  seek(key);
  insert_at(0, key, value);
}

void AddressTree::insert_at(uint32_t level, uintptr_t key, void* child) {
  Node& node = *recent_.nodes[level];
  const uint32_t index = node.rank(key, level == 0 ? 0 : 1);
  if (node.count < kWidth) return node.insert(index, key, child);

  // Ascending keys leave full leaves behind; anything else, half-full ones.
  const uint32_t middle = index == kWidth && level == 0 ? kWidth : kWidth / 2;
  Node* right = node.split(middle);
  if (index <= middle && middle < kWidth) {
    node.insert(index, key, child);
  } else {
    right->insert(index - middle, key, child);
  }
  if (level == 0) {
    right->previous = &node;
    right->next = std::exchange(node.next, right);
    if (right->next != nullptr) right->next->previous = right;
  }
  if (level == height_) {
    if (++height_ == kMostLevels) base::impossible("the table of mappings is too deep");
    root_ = recent_.nodes[height_] = new Node;
    root_->insert(0, 0, &node);
  }
  insert_at(level + 1, right->keys[0], right);
  recent_.least = 1;
  recent_.greatest = 0;
}

void AddressTree::erase(uintptr_t key) {
  seek(key);
  Node& leaf = *recent_.nodes[0];
  leaf.erase(leaf.rank(key) - 1);
  if (leaf.count > 0 || height_ == 0) return;

  if (leaf.previous != nullptr) leaf.previous->next = leaf.next;
  if (leaf.next != nullptr) leaf.next->previous = leaf.previous;
  // The root has at least two children, so this stops below it.
  for (uint32_t level = 0; recent_.nodes[level]->count == 0; ++level) {
    delete recent_.nodes[level];
    Node& parent = *recent_.nodes[level + 1];
    parent.erase(parent.route(key));
  }
  for (; height_ > 0 && root_->count == 1; --height_) delete std::exchange(root_, root_->child(0));
  recent_.least = 1;
  recent_.greatest = 0;
}

}  // namespace gantry::offload
