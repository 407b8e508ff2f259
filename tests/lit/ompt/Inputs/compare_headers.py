"""compare_headers.py OURS THEIRS: prints C++ that compiles if OURS can stand in for THEIRS."""

import json
import re
import subprocess
import sys
from pathlib import Path

ours, theirs = sys.argv[1:]

# Functions with C linkage would clash, even in a namespace.
ROUTINES = re.findall(r"^ompd_rc_t\s+(\w+)\(", Path(theirs).read_text(), re.MULTILINE)
RENAMES = "\n".join(
    f"constexpr auto our_{name} = {name};\n#define {name} their_{name}" for name in ROUTINES
)

PRELUDE = f"""
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <stddef.h>
#include <stdint.h>
#include "{ours}"
#define ompt_start_tool their_start_tool
{RENAMES}
namespace theirs {{
#include "{theirs}"
}}
// Function types are alike if their arguments travel in the same way.
template <class T> constexpr int shape = sizeof(T) + 100 * std::is_floating_point_v<T>;
template <> constexpr int shape<void> = 0;
template <class R, class... A> constexpr unsigned long signature(R (*)(A...)) {{
  unsigned long all = shape<R>;
  ((all = all * 211 + shape<A>), ...);
  return all;
}}
"""


def claims(node):
    name = node.get("name", "")
    if not name.startswith(("ompt_", "ompd_")) or name.startswith("ompt_callback_master"):
        return
    members = [child for child in node.get("inner", []) if "name" in child]
    if node["kind"] == "EnumDecl":
        for member in members:
            yield f"long({member['name']}) == long(theirs::{member['name']})"
    elif node["kind"] == "RecordDecl":
        for member in members:
            field = member["name"]
            yield f"offsetof({name}, {field}) == offsetof(theirs::{name}, {field})"
    elif node["kind"] == "TypedefDecl" and "(*)" in node["type"]["qualType"]:
        yield f"signature({name}()) == signature(theirs::{name}())"
    elif node["kind"] == "TypedefDecl" and not re.match(
        "void|struct _ompd", node["type"]["qualType"]
    ):
        yield f"sizeof({name}) == sizeof(theirs::{name})"


dump = ["clang-22", "-x", "c", "-fsyntax-only", "-w", "-Xclang", "-ast-dump=json", theirs]
tree = json.loads(subprocess.check_output(dump))
found = [claim for node in tree["inner"] for claim in claims(node)]
found += [f"signature(our_{name}) == signature(theirs::{name})" for name in ROUTINES]
assert len(found) > 300
print(PRELUDE)
for claim in found:
    print(f"static_assert({claim});")
