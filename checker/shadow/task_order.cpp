#include "checker/shadow/task_order.h"

#include <algorithm>

namespace gantry::check {
namespace {

using abi::Dependence;

/// A new member, which comes after all that its parent has waited for.
Ancestry add_member(Family& family) {
  Ancestry member{.index = ++family.size, .bits = 1};
  member.add(family.awaited);
  return member;
}

bool names_all_memory(const Dependence& dependence) {
  return (dependence.kind & Dependence::kAllMemory) != 0;
}

// Tasks of one mutexinoutset or inoutset are taken to be ordered.
bool only_reads(const Dependence& dependence) { return dependence.kind == Dependence::kIn; }

void close(Family& family) {
  family = {.is_open = false};  // Its launches refer back to it.
}

}  // namespace

void Ancestry::add(const Ancestry& other) {
  if (other.index > index) bits <<= other.index - std::exchange(index, other.index);
  bits |= other.bits << (index - other.index);
}

const std::shared_ptr<Family>& TaskOrder::family_of(TaskId parent) {
  std::shared_ptr<Family>& family = families_[parent];
  if (family == nullptr) family = std::make_shared<Family>();
  return family;
}

void TaskOrder::note_dependences(TaskId parent, TaskId child,
                                 std::span<const Dependence> dependences) {
  Family& family = *family_of(parent);
  const bool is_after_all = std::ranges::any_of(dependences, names_all_memory);
  Ancestry member = add_member(family);
  member.add(is_after_all ? family.with_dependences : family.with_all_memory);
  for (const Dependence& dependence : dependences) {
    const Family::Users& users = family.users[dependence.address];
    member.add(only_reads(dependence) ? users.writers : users.all);
  }
  if (child == nullptr) return family.awaited.add(member);

  for (const Dependence& dependence : dependences) {
    Family::Users& users = family.users[dependence.address];
    users.all.add(member);
    if (!only_reads(dependence)) users.writers = member;
  }
  family.with_dependences.add(member);
  if (is_after_all) family.with_all_memory = member;
  family.started[child] = member;
}

void TaskOrder::note_wait(TaskId parent) {
  if (parent == nullptr) {
    for (const auto& [task, family] : families_) close(*family);
    families_.clear();
  } else if (const auto ended = families_.extract(parent)) {
    close(*ended.mapped());
  }
}

Position TaskOrder::place(const events::data::Construct& construct) {
  if (construct.deferred_by == nullptr) {
    const auto found = families_.find(construct.task);
    if (found == families_.end()) return {};
    Family& family = *found->second;
    family.awaited = add_member(family);
    return {.family = found->second, .ancestry = family.awaited};
  }
  const std::shared_ptr<Family>& family = family_of(construct.deferred_by);
  if (!construct.has_dependences) return {.family = family, .ancestry = add_member(*family)};
  const auto started = family->started.extract(construct.task);
  return started ? Position{.family = family, .ancestry = started.mapped()} : Position{};
}

}  // namespace gantry::check
