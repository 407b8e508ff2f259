// A set of CPUs, by the numbers that the kernel gives them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace gantry::base {

/// Holds any number of CPUs.
class CpuSet {
 public:
  CpuSet() = default;
  CpuSet(std::initializer_list<int> cpus);

  /// From a mask in the kernel's layout: CPU n is bit n % 64 of word n / 64.
  static CpuSet from_mask(std::vector<uint64_t> words);

  /// `cpu` must not be negative.
  void add(int cpu);
  void remove(int cpu);

  [[nodiscard]] bool contains(int cpu) const;
  [[nodiscard]] bool empty() const { return words_.empty(); }
  [[nodiscard]] int count() const;

  /// The members, in rising order.
  [[nodiscard]] std::vector<int> cpus() const;

  /// The members in the kernel's layout.
  [[nodiscard]] std::span<const uint64_t> mask() const { return words_; }

  /// The members as numbers and ranges: "0-3,8".
  [[nodiscard]] std::string to_string() const;

  /// The CPUs that are in both sets.
  CpuSet operator&(const CpuSet& other) const;
  bool operator==(const CpuSet&) const = default;

 private:
  void trim();

  std::vector<uint64_t> words_;  ///< The last is never zero, so equal sets have equal words.
};

}  // namespace gantry::base
