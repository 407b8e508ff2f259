"""make_omp_lib.py OMP_H ROUTINES FOLDER: writes omp_lib.h and the source of the two modules.

The constants come from omp.h, so the languages cannot disagree. Every line is valid in both fixed
and free form.
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

HEADING = "! Gantry's OpenMP API for Fortran. SPDX-License-Identifier: MIT\n"

TYPES = {
    "int": "integer(4)",
    "size": "integer(8)",
    "logical": "logical(4)",
    "double": "real(8)",
    "text": "character(*)",
    "pointer": "type(c_ptr)",
    "trait": "type(omp_alloctrait)",
}
WIDE_TYPES = TYPES | {"int": "integer(8)", "logical": "logical(8)"}

# The width of each omp_NAME_kind, and the enumeration in omp.h that has its constants.
KINDS = {
    "allocator_handle": (8, "omp_allocator_handle_t"),
    "alloctrait_key": (4, "omp_alloctrait_key_t"),
    "alloctrait_val": (8, "omp_alloctrait_value_t"),
    "control_tool": (4, "omp_control_tool_t"),
    "control_tool_result": (4, "omp_control_tool_result_t"),
    "depend": (8, None),
    "event_handle": (8, None),
    "integer": (4, None),
    "interop": (8, None),
    "interop_fr": (4, "omp_interop_fr_t"),
    "lock": (8, None),
    "lock_hint": (4, None),
    "logical": (4, None),
    "memspace_handle": (8, "omp_memspace_handle_t"),
    "nest_lock": (8, None),
    "pause_resource": (4, "omp_pause_resource_t"),
    "proc_bind": (4, "omp_proc_bind_t"),
    "sched": (4, "omp_sched_t"),
    "sync_hint": (4, "omp_sync_hint_t"),
}

OTHER_DECLARATIONS = """\
integer, parameter :: kmp_affinity_mask_kind = 8
integer, parameter :: kmp_pointer_kind = 8, kmp_size_t_kind = 8
integer, parameter :: openmp_version = 202111
integer(4), parameter :: omp_initial_device = -1
integer(4), parameter :: omp_invalid_device = -2
integer(8), parameter :: omp_atv_default = -1
integer(8), parameter :: omp_interop_none = 0
type omp_alloctrait
  sequence
  integer(4) :: key
  integer(8) :: value
end type""".splitlines()


def constants(header: str) -> Iterator[str]:
    for kind, (width, enumeration) in KINDS.items():
        yield f"integer, parameter :: omp_{kind}_kind = {width}"
        for body in re.findall(rf"{{([^{{}}]*)}} {enumeration};", header):
            for name, value in re.findall(r"\b([a-z]\w+) = (-?\w+)", body):
                value = value.replace("0x80000000U", "ibset(0_4, 31)")
                yield f"integer({width}), parameter :: {name} = {value}"
    yield from OTHER_DECLARATIONS


def type_of(name: str, types: dict[str, str]) -> str:
    return types.get(name) or f"integer({KINDS[name][0]})"


def interface_body(
    result: str, name: str, arguments: list[tuple[str, str, str]], is_c: bool, types: dict[str, str]
) -> Iterator[str]:
    unit = "function" if result else "subroutine"
    names = ", ".join(argument for _, _, argument in arguments)
    yield f"  {unit} {name}({names})" + (" bind(c)" if is_c else "")
    used = {result} | {kind for kind, _, _ in arguments}
    if "pointer" in used:
        yield "    use, intrinsic :: iso_c_binding, only: c_ptr"
    if "trait" in used:
        yield "    import :: omp_alloctrait"
    for kind, marks, argument in arguments:
        attributes = ", value" if is_c and not marks else ", optional" if "?" in marks else ""
        shape = "(*)" if "[]" in marks else ""
        yield f"    {type_of(kind, types)}{attributes} :: {argument}{shape}"
    if result:
        yield f"    {type_of(result, TYPES)} :: {name}"
    yield f"  end {unit}"


def interfaces(table: str) -> Iterator[str]:
    for line in table.splitlines():
        if not line or line.startswith("#"):
            continue
        head, inside, marks = re.split(r"[()]", line)
        result, _, name = head.rpartition(" ")
        arguments = re.findall(r"(\w+)([][*?]*) (\w+)", inside)
        yield f"interface {name}" if "wide" in marks else "interface"
        yield from interface_body(result, name, arguments, "fortran" not in marks, TYPES)
        if "wide" in marks:
            yield from interface_body(result, f"{name}_8", arguments, False, WIDE_TYPES)
        yield "end interface"


def in_both_forms(statements: Iterator[str]) -> str:
    """Fixed form sees the & in column 6, and free form the one in column 73."""
    text = ""
    for statement in statements:
        *continued, last = textwrap.wrap(statement, 66)
        text += "      " + "".join(f"{part:66}&\n     &" for part in continued) + last + "\n"
    return text


def main() -> None:
    header, table, folder = map(Path, sys.argv[1:])
    kinds = in_both_forms(constants(header.read_text()))
    routines = in_both_forms(interfaces(table.read_text()))
    (folder / "omp_lib.h").write_text(HEADING + kinds + routines)
    (folder / "omp_lib.f90").write_text(
        f"{HEADING}module omp_lib_kinds\n{kinds}end module\n\n"
        f"module omp_lib\n      use omp_lib_kinds\n{routines}end module\n"
    )


if __name__ == "__main__":
    main()
