#!/usr/bin/env python3
"""Runs random Csmith programs in a kernel and on the host, and compares their checksums.

Seeds are tried in order. A program that does not end on the host has no checksum, so its seed is skipped and not counted.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from enum import Enum
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CSMITH = ["csmith", "--lang-cpp", "--no-argc", "--no-volatiles", "--no-packed-struct"]
FLAGS = ["-std=c++20", "-w", "-Wno-narrowing", "-ffp-contract=off"]
HOST_SECONDS = 2
STEP_SECONDS = 600

PRELUDE = """\
#include <csmith.h>
#include <new>
#define printf(...)
#define platform_main_end(checksum, verbose) return checksum;
"""

# Csmith reads the bytes of a union beyond the member that it initialised, which in a global are zero.
RUN_AS_OBJECT = """
uint32_t runRandomProgram() {
  alignas(Program) unsigned char zeros[sizeof(Program)] = {};
  return (new (zeros) Program)->runRandomProgram();
}
"""


class Outcome(Enum):
    AGREED = "agreed"
    SKIPPED = "skipped"
    FAILED = "FAILED"


def run(folder: Path, *command: str | Path, seconds: int = STEP_SECONDS) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=folder, timeout=seconds, check=True, capture_output=True, text=True).stdout


def wrap(source: str) -> str:
    """Turns Csmith's `main` into `runRandomProgram`, which returns the checksum."""
    source = re.sub(r"\(void ?\*\)0|\bNULL\b", "nullptr", source).replace("int main (", "uint32_t runRandomProgram(")
    if not re.search(r"^union \w+ \{[^}]*\*", source, re.MULTILINE):
        return PRELUDE + source
    # A union with a pointer cannot be copied to a device. The globals become members of an object that is made there.
    types, members = source.split("/* --- GLOBAL VARIABLES --- */")
    members = re.sub(r"/\* --- FORWARD DECLARATIONS.*(?=/\* --- FUNCTIONS)", "", members, flags=re.DOTALL)
    members = re.sub(r"^static ", "", members, flags=re.MULTILINE)
    return f"{PRELUDE}{types}struct Program {{{members}}};{RUN_AS_OBJECT}"


class Harness:
    def __init__(self, build: Path, compiler: str, folder: Path) -> None:
        self.folder = folder
        self.compiler: list[str | Path] = [build / "bin/rhizome-translate", compiler]
        self.runtime = build / "runtime"
        run(folder, *self.compiler, *FLAGS, "-I", ROOT / "runtime/include", "-c", HERE / "launcher.cpp")

    def build(self, seed: int) -> None:
        (self.folder / "program.cpp").write_text(wrap(run(self.folder, *CSMITH, "--seed", str(seed))))
        run(self.folder, *self.compiler, *FLAGS, "-isystem/usr/include/csmith", "-c", "program.cpp")
        libraries = [f"-L{self.runtime}", f"-Wl,-rpath,{self.runtime}", "-lrhizome"]
        run(self.folder, *self.compiler, "launcher.o", "program.o", *libraries, "-o", "program")

    def compare(self, seed: int) -> tuple[Outcome, str]:
        try:
            self.build(seed)
            try:
                expected = run(self.folder, "./program", "host", seconds=HOST_SECONDS).strip()
            except subprocess.TimeoutExpired:
                return Outcome.SKIPPED, f"the host does not end within {HOST_SECONDS} s"
            actual = run(self.folder, "./program").strip()
        except subprocess.CalledProcessError as error:
            return Outcome.FAILED, f"{error}\n{error.stderr}"
        except subprocess.TimeoutExpired as error:
            return Outcome.FAILED, str(error)
        if actual != expected:
            return Outcome.FAILED, f"the host's checksum is {expected}, the device's {actual}"
        return Outcome.AGREED, expected


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed (default: 1)")
    parser.add_argument("--count", type=int, default=300, help="how many programs to compare (default: 300)")
    parser.add_argument("--build", type=Path, default=ROOT / "build-release", help="Rhizome's build folder")
    parser.add_argument("--compiler", default="g++", help="the host compiler (default: g++)")
    parser.add_argument("--keep", type=Path, help="a folder for the source of each program that fails")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be at least 1")
    if not shutil.which("csmith"):
        parser.error("csmith is missing: install the packages csmith and libcsmith-dev")
    if not (options.build / "bin/rhizome-translate").exists():
        parser.error(f"{options.build} holds no build of Rhizome: run tools/test, or give --build")

    tally = Counter[Outcome]()
    seed = options.first
    with tempfile.TemporaryDirectory() as folder:
        try:
            harness = Harness(options.build.resolve(), options.compiler, Path(folder))
        except subprocess.CalledProcessError as error:
            sys.exit(f"{error}\n{error.stderr}")
        while tally[Outcome.AGREED] + tally[Outcome.FAILED] < options.count:
            outcome, detail = harness.compare(seed)
            print(f"seed {seed} {outcome.value}: {detail}", flush=True)
            if outcome is Outcome.FAILED and options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                shutil.copy(harness.folder / "program.cpp", options.keep / f"{seed}.cpp")
            tally[outcome] += 1
            seed += 1
    print(f"seeds {options.first} to {seed - 1}:", ", ".join(f"{tally[each]} {each.name.lower()}" for each in Outcome))
    return 1 if tally[Outcome.FAILED] else 0


if __name__ == "__main__":
    sys.exit(main())
