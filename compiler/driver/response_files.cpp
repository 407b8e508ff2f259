#include "compiler/driver/response_files.h"

#include <algorithm>

#include "compiler/driver/system.h"

namespace gantry::driver {
namespace {

void expand(const Words& words, Words& open_files, Words& expanded) {
  for (const std::string& word : words) {
    const auto text = word.starts_with('@') ? read_file(word.substr(1)) : std::nullopt;
    if (!text) {
      expanded.push_back(word);
      continue;
    }
    if (std::ranges::count(open_files, word) > 0)
      throw Refusal("the response file '" + word.substr(1) + "' includes itself.");
    if (matches(*text, "\xff\xfe* \xfe\xff*"))
      throw Refusal("the response file '" + word.substr(1) + "' is in UTF-16. Save it as UTF-8.");
    open_files.push_back(word);
    expand(read_arguments(*text), open_files, expanded);
    open_files.pop_back();
  }
}

}  // namespace

Words read_arguments(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Words words(1);
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote != 0) {
      if (letter == quote)
        quote = 0;
      else
        words.back() += letter;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter != ' ' && letter != '\t' && letter != '\r' && letter != '\n') {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string write_arguments(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    text += '"';
    for (const char letter : word) {
      if (letter == '"' || letter == '\\') text += '\\';
      text += letter;
    }
    text += "\"\n";
  }
  return text;
}

Words expand_response_files(const Words& words) {
  Words open_files;
  Words expanded;
  expand(words, open_files, expanded);
  return expanded;
}

Words within_size_limit(Words command) {
  constexpr size_t kSafeSize = 100'000;  // Linux allows at least 128 KiB, with the environment.
  size_t size = 0;
  for (const std::string& word : command) size += word.size() + 1 + sizeof(char*);
  if (size <= kSafeSize) return command;
  const Words arguments(command.begin() + 1, command.end());
  return {command[0], "@" + temporary_file(write_arguments(arguments)).string()};
}

}  // namespace gantry::driver
