// Users' text on a terminal.
#include "tools/common/terminal.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

namespace gantry::command {
namespace {

TEST(Printable, KeepsTextInAnyScript) {
  for (const char* text : {"a[0:n] \\ 'x'", "größe.c", "行列.cpp", "🙂"})
    EXPECT_EQ(printable(text), text);
}

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("\x1b[2J\r\n\x7f"), R"(\x1b[2J\x0d\x0a\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");          // The one-character form of ESC [.
  EXPECT_EQ(printable("\xe2\x80\x8f"), R"(\xe2\x80\x8f)");  // Right to left.
  EXPECT_EQ(printable("\xc0\x9b"), R"(\xc0\x9b)");          // ESC in two bytes.
  EXPECT_EQ(printable("a\xe8\xa1"), R"(a\xe8\xa1)");        // Cut short.
}

RC_GTEST_PROP(Printable, LeavesNoControlCharacterAndIsStable, (const std::string& text)) {
  const std::string shown = printable(text);
  RC_ASSERT(std::ranges::none_of(shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }));
  RC_ASSERT(printable(shown) == shown);
}

TEST(Table, AlignsByCharactersAndLeavesNoTrailingSpace) {
  Table table({{"NAME"}, {"N", Table::Align::kRight}, {"NOTE"}});
  table.add_row({"größe", "10", ""});
  table.add_row({"\t", "2", "tab"});
  std::FILE* file = std::tmpfile();
  EXPECT_EQ(table.render(Palette(file), /*indent=*/1),
            " NAME    N  NOTE\n"
            " größe  10\n"
            " \\x09    2  tab\n");
  std::fclose(file);
}

}  // namespace
}  // namespace gantry::command
