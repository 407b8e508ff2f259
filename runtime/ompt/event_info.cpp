// ompx_get_event_info: the names and the source location behind the current event.
#include <algorithm>
#include <cstring>
#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "base/lock.h"
#include "ompt/activation.h"
#include "ompt/inquiry.h"

namespace gantry::entry::ompt {
namespace {

using Texts = std::set<std::string, std::less<>>;

constinit base::Lock texts_lock;
constinit Texts* texts = nullptr;

/// A copy that outlives the library that the text came from. Null for no text.
const char* kept(std::string_view text) {
  if (text.empty()) return nullptr;
  if (texts == nullptr) texts = new Texts;
  const auto found = texts->find(text);
  return (found != texts->end() ? found : texts->emplace(text).first)->c_str();
}

std::string_view view(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

int get_event_info(ompx_event_info_t* info, size_t size) {
  if (info == nullptr || this_thread.subject == nullptr) return 0;
  const Subject& subject = *this_thread.subject;
  const events::Target* target = subject.target;
  const events::Operation* operation = subject.operation;
  const abi::Source source = abi::source_of(target != nullptr ? target->where : subject.where)
                                 .value_or(abi::Source{.file = view(subject.file)});
  const std::string variable = abi::variable_name(operation != nullptr ? operation->variable : "");
  int device = target != nullptr ? target->device : subject.device;
  if (operation != nullptr) device = operation->device;

  const std::scoped_lock guard(texts_lock);
  const ompx_event_info_t found{.kernel = kept(view(target != nullptr ? target->kernel : nullptr)),
                                .variable = kept(variable),
                                .file = kept(source.file),
                                .function = kept(source.function),
                                .line = source.line,
                                .column = source.column,
                                .device = device,
                                .queue = target != nullptr ? target->queue : -1,
                                .rows = operation != nullptr ? operation->rows : 0};
  std::memset(info, 0, size);
  std::memcpy(info, &found, std::min(size, sizeof found));
  return 1;
}

void forget_texts_lock() {
  if (!texts_lock.try_lock()) texts = nullptr;  // The set may be half changed.
  texts_lock.unlock();
}

}  // namespace gantry::entry::ompt
