#!/usr/bin/env python3
"""Rewrites a compile_commands.json so that folders with the same heavy headers are linted as one translation unit.

Prints the files to lint, largest first, so that no core is left with a long one at the end.
"""

import json
import re
import shlex
import sys
from pathlib import Path

# By the name of the merged unit: the folders of the build tree whose targets it takes in.
GROUPS = {"runtime": r"runtime/", "translator": r"translator/", "translator_tests": r"tests/\w+/CMakeFiles/(translator|emit|driver)_tests\."}


def flags_of(entry: dict[str, str]) -> list[str]:
    """Each flag with its argument, but for the input and the output."""
    command = re.sub(r" -o \S+| -c .*$", "", entry["command"])
    return shlex.split(command.replace(" -isystem ", " -isystem"))


def size_of(file: Path) -> int:
    """With that of the sources that it includes, if it is a unity file."""
    text = file.read_text(errors="replace")
    return len(text) + sum(size_of(Path(part)) for part in re.findall(r'^#include "(/.*\.cpp)"', text, re.MULTILINE))


def main() -> None:
    database = Path(sys.argv[1]).resolve()
    entries = json.loads(database.read_text())
    for name, pattern in GROUPS.items():
        members = [entry for entry in entries if re.search(f" -o {pattern}", entry["command"])]
        unit = database.with_name(f"{name}.cpp")
        unit.write_text("".join(f'#include "{entry["file"]}"\n' for entry in members))
        flags = dict.fromkeys(flag for entry in members for flag in flags_of(entry))
        merged = {"directory": str(database.parent), "file": str(unit), "command": shlex.join([*flags, "-c", str(unit)])}
        entries = [merged, *(entry for entry in entries if entry not in members)]
    database.write_text(json.dumps(entries, indent=1))
    print(*sorted({Path(entry["file"]) for entry in entries}, key=size_of, reverse=True), sep="\n")


if __name__ == "__main__":
    main()
