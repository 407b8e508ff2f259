"""follow_tutorial.py PROJECT FILE: does what docs/tutorial.md says, in the current folder."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

project, source = Path(sys.argv[1]), Path(sys.argv[2])
has_toolkit = "cuda" in sys.argv[3:]
shutil.copy(project / "examples" / source, source)


def edit(diff):
    for name, hunk in re.findall(r"^--- (\S+)\n((?:[-+ ](?!-- ).*\n)+)", diff, re.MULTILINE):
        lines = hunk.splitlines(keepends=True)
        before, after = (
            "".join(line[1:] for line in lines if line[0] in kept) for kept in ("- ", "+ ")
        )
        if name == source.name:
            assert source.read_text().count(before) == 1, before
            source.write_text(source.read_text().replace(before, after))


def run(commands):
    (command,) = (line for line in commands.splitlines() if f" {source} " in line)
    if "sm_90" in command and not has_toolkit:
        return None
    done = subprocess.run(
        command,
        shell=True,
        text=True,
        timeout=120,
        check=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert done.returncode == ("[race]" in done.stdout), done.stdout
    return done.stdout


blocks = re.findall(
    r"^```(\w+)\n(.*?)^```", (project / "docs/tutorial.md").read_text(), re.MULTILINE | re.DOTALL
)
assert len(blocks) > 10
for kind, text in blocks:
    if kind == "diff":
        edit(text)
    elif kind == "sh":
        output = run(text)
    elif output is not None:
        for line in text.splitlines():
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
            assert re.search(pattern, output), f"no '{line}' in:\n{output}"
