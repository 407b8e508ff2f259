// A CPU set is a bit mask that grows as needed.
#include "base/cpu_set.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gantry::base {
namespace {

constexpr int kWordBits = 64;

size_t word_of(int cpu) { return static_cast<size_t>(cpu / kWordBits); }
uint64_t bit_of(int cpu) { return uint64_t{1} << (cpu % kWordBits); }

}  // namespace

CpuSet::CpuSet(std::initializer_list<int> cpus) {
  for (const int cpu : cpus) add(cpu);
}

CpuSet CpuSet::from_mask(std::vector<uint64_t> words) {
  CpuSet set;
  set.words_ = std::move(words);
  set.trim();
  return set;
}

void CpuSet::add(int cpu) {
  if (word_of(cpu) >= words_.size()) words_.resize(word_of(cpu) + 1);
  words_[word_of(cpu)] |= bit_of(cpu);
}

void CpuSet::remove(int cpu) {
  if (!contains(cpu)) return;
  words_[word_of(cpu)] &= ~bit_of(cpu);
  trim();
}

bool CpuSet::contains(int cpu) const {
  return cpu >= 0 && word_of(cpu) < words_.size() && (words_[word_of(cpu)] & bit_of(cpu)) != 0;
}

int CpuSet::count() const {
  int total = 0;
  for (const uint64_t word : words_) total += std::popcount(word);
  return total;
}

std::vector<int> CpuSet::cpus() const {
  std::vector<int> members;
  int first = 0;
  for (uint64_t word : words_) {
    for (; word != 0; word &= word - 1) members.push_back(first + std::countr_zero(word));
    first += kWordBits;
  }
  return members;
}

std::string CpuSet::to_string() const {
  std::string text;
  for (const int cpu : cpus()) {
    if (!contains(cpu - 1)) {
      text += (text.empty() ? "" : ",") + std::to_string(cpu);
    } else if (!contains(cpu + 1)) {
      text += "-" + std::to_string(cpu);
    }
  }
  return text;
}

CpuSet CpuSet::operator&(const CpuSet& other) const {
  std::vector<uint64_t> common(std::min(words_.size(), other.words_.size()));
  for (size_t i = 0; i < common.size(); ++i) common[i] = words_[i] & other.words_[i];
  return from_mask(std::move(common));
}

void CpuSet::trim() {
  while (!words_.empty() && words_.back() == 0) words_.pop_back();
}

}  // namespace gantry::base
