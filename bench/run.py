#!/usr/bin/env python3
"""Times Trine beside its peers, checks their results, and prints medians and ratios."""
import argparse
import subprocess
import sys
from pathlib import Path
from typing import Callable, Iterator

import assembling
import debugging
import inspecting
import running
from inputs import BENCH, Inputs
from measure import Settings, Table, report

SUITES: dict[str, Callable[[Inputs], Iterator[Table]]] = {suite.__name__: suite for suite in (
    running.workloads, running.extra, running.fused, running.compilers, running.executables,
    running.large, running.libc, running.ucpu, running.hello, running.limits, running.interpreter,
    inspecting.check, inspecting.profile, inspecting.stepping, debugging.continuing,
    assembling.assembler, assembling.disassembler, assembling.branches, assembling.scaling)}
# Suites that are programs in the build folder. Each interleaves, checks and prints by itself.
PROGRAMS = {"emitter": "bench_emitter", "embedding": "bench_embedding"}


def main() -> int:
    names = [*SUITES, *PROGRAMS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE",
                        help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build",
                        help="the build folder")
    parser.add_argument("--runs", type=int, help="of each command (5, or 1 with --quick)")
    parser.add_argument("--quick", action="store_true", help="one run, and fewer workloads")
    parser.add_argument("--only", default="", metavar="TEXT", help="rows whose name has this text")
    parser.add_argument("--cpu-time", action="store_true",
                        help="use processor time, which suffers less on a busy machine")
    options = parser.parse_args()
    for name in set(options.suites) - set(names):
        parser.error(f"there is no suite named {name}")

    inputs = Inputs(options.build.resolve(), options.quick)
    settings = Settings(options.runs or (1 if options.quick else 5), options.cpu_time, options.only)
    results = []
    for name in options.suites or names:
        if name in PROGRAMS:
            print(flush=True)
            results.append(subprocess.run([inputs.build / PROGRAMS[name]]).returncode == 0)
        else:
            results += [report(table, settings) for table in SUITES[name](inputs)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
