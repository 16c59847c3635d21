#!/usr/bin/env python3
"""Counts the instructions that lbsh takes for a request, with callgrind. README.md has the method."""
import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from workloads import SHAPES

REQUESTS = 200_000


@dataclass(frozen=True)
class Workload:
    name: str
    arguments: tuple[str, ...] = ()
    stdin: Path = Path(os.devnull)


def shape(name: str, folder: Path) -> Workload:
    path = folder / name
    path.write_text("\n".join(SHAPES[name](random.Random(1), REQUESTS)) + "\n")
    return Workload(name, stdin=path)


def script(name: str, *lines: str) -> Workload:
    return Workload(name, tuple(word for line in lines for word in ("-c", line)))


def count(program: str, workload: Workload, folder: Path) -> int:
    profile = folder / "callgrind.out"
    with workload.stdin.open("rb") as source:
        done = subprocess.run(["valgrind", "--quiet", "--tool=callgrind",
                               f"--callgrind-out-file={profile}", program, *workload.arguments],
                              stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode != 0:
        sys.exit(f"{program} failed on {workload.name}:\n{done.stderr.decode(errors='replace')}")
    return next(int(line.split()[1]) for line in profile.read_bytes().splitlines()
                if line.startswith(b"summary:"))


def report(programs: list[str]) -> None:
    """Prints a row for each program: instructions a request, and their ratio to the first's."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workloads = [shape("small", folder), shape("mixed", folder),
                     script("TRAFFIC", "SERVERS 100", "SET workers=1 policy=two-choices",
                            f"TRAFFIC {REQUESTS} rate=90 duration=exp(1)")]
        print("".join(f"{workload.name:>8}  ratio  " for workload in workloads)
              + "instructions a request of")
        first: list[float] = []
        for program in programs:
            idle = count(program, script("start-up", "QUIT"), folder)
            row = [(count(program, workload, folder) - idle) / REQUESTS for workload in workloads]
            first = first or row
            print("".join(f"{own:8.1f} {own / base:6.3f}  " for own, base in zip(row, first))
                  + program, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lbsh", nargs="+", help="builds to count; ratios are to the first")
    programs = [os.path.abspath(program) for program in parser.parse_args().lbsh]
    if not shutil.which("valgrind"):
        sys.exit("this needs valgrind: ./bootstrap packages valgrind")
    report(programs)


if __name__ == "__main__":
    main()
