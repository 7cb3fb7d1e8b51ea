#!/usr/bin/env python3
"""Runs random kernels on random object graphs, and compares `run`, `Mirror` and `DeviceGroup` with the host."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from program import program_source
from toolchain import HARNESS, ROOT, Rhizome, Toolchain

OCLGRIND = ["oclgrind", "--max-errors", "3", "--global-mem-size", str(1 << 30)]


@dataclass
class Outcome:
    """Of one program."""

    output: str
    is_right: bool
    tally: Counter[str] = field(default_factory=Counter)


def run_program(program: Path, graphs: int, simulates: bool) -> Outcome:
    # No kernel is ever built twice. Without a home there is no cache of Rhizome's, to fill which a driver may compile
    # each kernel again. PoCL would also compile it for each size of work-group.
    with tempfile.TemporaryDirectory() as cache:
        environment = {"POCL_CACHE_DIR": cache, "POCL_WORK_GROUP_SPECIALIZATION": "0", **os.environ}
        environment |= {"HOME": "", "XDG_CACHE_HOME": ""}
        command = [*(OCLGRIND if simulates else []), str(program), str(graphs)]
        done = subprocess.run(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
    total = re.search(r"^total: (.*)", done.stdout, re.MULTILINE)
    counts = re.findall(r"(\d+) ([^,]+)", total[1]) if total else [("1", "programs did not start")]
    is_right = done.returncode == 0 and not re.search(r"^Invalid (read|write)", done.stdout, re.MULTILINE)
    return Outcome(done.stdout, is_right, Counter({what: int(count) for count, what in counts}))


def check(toolchain: Toolchain, options: argparse.Namespace, seeds: range) -> Outcome:
    name = f"kernels_{seeds[0]}_{seeds[-1]}"
    try:
        program = toolchain.build(name, program_source(seeds, options.sanitize))
    except subprocess.CalledProcessError as error:
        return Outcome(f"{name} FAILED to build:\n{error.stderr}", False, Counter({"programs did not build": 1}))
    if options.build_only:
        return Outcome(f"built {program}\n", True, Counter({"kernels built": len(seeds)}))
    return run_program(program, options.graphs, options.oclgrind)


def parse_options() -> tuple[argparse.Namespace, Rhizome]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first kernel's seed (default: 1)")
    parser.add_argument("--count", type=int, default=1000, help="how many kernels (default: 1000)")
    parser.add_argument("--graphs", type=int, default=6, help="how many graphs each kernel runs on (default: 6)")
    parser.add_argument("--per-program", type=int, default=100, help="kernels in one program (default: 100)")
    parser.add_argument("--jobs", type=int, default=1, help="programs to work on at once (default: 1)")
    parser.add_argument("--build", type=Path, default=ROOT / "build-release", help="a build folder or install prefix")
    parser.add_argument("--compiler", default="g++", help="the host compiler (default: g++)")
    parser.add_argument("--oclgrind", action="store_true", help="run on Oclgrind, which finds invalid accesses")
    parser.add_argument("--sanitize", action="store_true", help="build with SANITIZE, and plant mistakes for it")
    parser.add_argument("--keep", type=Path, help="a folder for the programs, their sources and the runtime library")
    parser.add_argument("--build-only", action="store_true", help="do not run the programs; needs --keep")
    options = parser.parse_args()
    if min(options.count, options.graphs, options.per_program, options.jobs) < 1 or options.first < 0:
        parser.error("--count, --graphs, --per-program and --jobs must be at least 1, and --first at least 0")
    if options.build_only and not options.keep:
        parser.error("--build-only needs --keep")
    if options.oclgrind and not shutil.which("oclgrind"):
        parser.error("oclgrind is missing: install the package of that name")
    rhizome = Rhizome.find(options.build.resolve())
    if not rhizome:
        parser.error(f"{options.build} holds no build or install of Rhizome: run tools/test, or give --build")
    return options, rhizome


def main() -> int:
    options, rhizome = parse_options()
    seeds = range(options.first, options.first + options.count)
    programs = [seeds[start : start + options.per_program] for start in range(0, len(seeds), options.per_program)]
    tally = Counter[str]()
    is_right = True
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        output = options.keep.resolve() if options.keep else Path(folder)
        output.mkdir(parents=True, exist_ok=True)
        toolchain = Toolchain(rhizome, options.compiler, options.sanitize, Path(folder), output)
        try:
            list(pool.map(toolchain.compile_harness, HARNESS))
        except subprocess.CalledProcessError as error:
            sys.exit(f"{error}\n{error.stderr}")
        for outcome in pool.map(partial(check, toolchain, options), programs):
            print(outcome.output, end="", flush=True)
            tally.update(outcome.tally)
            is_right &= outcome.is_right
    print(f"seeds {seeds[0]} to {seeds[-1]}:", ", ".join(f"{count} {what}" for what, count in tally.items()))
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
