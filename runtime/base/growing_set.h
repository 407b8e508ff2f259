// A small set that threads share without a lock, and whose elements never move or leave.
#pragma once

#include <atomic>

namespace gantry::base {

/// A list searched from end to end, for a handful of elements. It has no destructor, so that it can
/// be constinit; an owner that ends calls clear().
template <typename T>
class GrowingSet {
 public:
  /// The element that equals `key`, added as T(key) if there is none.
  template <typename Key>
  T& find_or_add(const Key& key) {
    Node* head = head_.load();
    for (;;) {
      for (Node* node = head; node != nullptr; node = node->next) {
        if (node->value == key) return node->value;
      }
      auto* added = new Node{T(key), head};
      if (head_.compare_exchange_strong(head, added)) return added->value;
      delete added;  // What another thread added meanwhile may be the same.
    }
  }

  /// Destroys every element. No other thread may be using the set.
  void clear() {
    for (const Node* node = head_.exchange(nullptr); node != nullptr;) {
      const Node* next = node->next;
      delete node;
      node = next;
    }
  }

 private:
  struct Node {
    T value;
    Node* next;
  };

  std::atomic<Node*> head_ = nullptr;
};

}  // namespace gantry::base
