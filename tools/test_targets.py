#!/usr/bin/env python3
"""Prints the build targets that some tests need. Takes the build folder, and then the arguments for CTest."""

import json
import re
import subprocess
import sys
from pathlib import Path


def list_tests(build: Path, arguments: list[str]) -> list[dict[str, object]]:
    command = ["ctest", "--test-dir", str(build), "--show-only=json-v1", *arguments]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    tests: list[dict[str, object]] = json.loads(output[output.index("{"):])["tests"] if "{" in output else []
    return tests


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    chosen = list_tests(build, sys.argv[2:])
    # Only a test program that has been built can say which tests it has.
    if not chosen or any("command" not in test for test in list_tests(build, [])):
        return print("all")
    ninja = subprocess.run(["ninja", "-C", build, "-t", "targets", "all"], check=True, capture_output=True, text=True)
    targets = {line.split(": ")[0] for line in ninja.stdout.splitlines()}
    mentioned = re.findall(re.escape(f"{build}/") + r'([^";]+)', json.dumps(chosen))
    print("rhizome_installable", *sorted(targets.intersection(mentioned)))


if __name__ == "__main__":
    main()
