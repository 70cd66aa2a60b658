#!/usr/bin/env python3
"""Check that whole programs link to the same bytes with Trine as with GNU as, and that they run.

Each program is compiled to assembly once, and assembled by both through the compiler driver, which
finds Trine with -B. The loaded bytes of the two executables must be equal, and so must their
output under QEMU. GNU as can't read all that clang writes, so there the reference is clang's own
assembler and only the output is compared.
"""
import itertools
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional

from comparing import (CSMITH_HEADERS, CSMITH_SECONDS, QEMU, ROOT, TRIPLES, Inputs,
                       compiler_command, conclude, new_parser, output)

PROGRAMS = ROOT / "tests/asm/programs"
FULL_FLAGS = ("-O0", "-O2", "-O3", "-O2 -g -fPIC")


@dataclass(frozen=True)
class Case:
    source: Path
    arch: str
    compiler: str
    flags: str

    def __str__(self) -> str:
        return f"{self.source.name} {self.arch} {self.compiler} {self.flags}"


def build(case: Case, inputs: Inputs, folder: Path) -> None:
    """Leave the executables `ours` and `theirs` in the folder."""
    triple = TRIPLES[case.arch]
    driver = f"{triple}-{'g++' if case.source.suffix == '.cc' else 'gcc'}"
    flags = case.flags.split() + (["-mno-relax"] if case.arch == "rv64" else [])
    compiler = compiler_command(case.compiler, case.arch)
    output(*compiler, *flags, CSMITH_HEADERS, "-I/usr/include/stb", f"-I{inputs.folder}", "-w",
           "-S", case.source, "-o", "code.s", cwd=folder)
    (folder / "as").symlink_to(inputs.trine)
    output(driver, "-B", f"{folder}/", *flags, "-c", "code.s", "-o", "ours.o", cwd=folder)
    output(*compiler, *flags, "-c", "code.s", "-o", "theirs.o", cwd=folder)
    for name in ("ours", "theirs"):
        output(driver, "-Wl,--no-relax,--build-id=none", f"{name}.o", "-lm", "-o", name, cwd=folder)
        output(f"{triple}-objcopy", "-O", "binary", name, f"{name}.bin", cwd=folder)


def difference(case: Case, folder: Path) -> Optional[str]:
    ours, theirs = ((folder / f"{name}.bin").read_bytes() for name in ("ours", "theirs"))
    if case.compiler == "gcc" and ours != theirs:
        at = next((i for i, (a, b) in enumerate(zip(ours, theirs)) if a != b), "the end")
        return f"the loaded bytes differ at {at}"
    qemu = [QEMU[case.arch], "-L", f"/usr/{TRIPLES[case.arch]}"]
    expected = output(*qemu, "theirs", cwd=folder)
    if not expected or output(*qemu, "ours", cwd=folder) != expected:
        return "the output differs or is empty"
    return None


def check(case: Case, inputs: Inputs) -> bool:
    with tempfile.TemporaryDirectory() as name:
        try:
            build(case, inputs, Path(name))
            fault = difference(case, Path(name))
        except subprocess.SubprocessError as error:
            fault = str(error)
    print(f"FAILED {case}: {fault}" if fault else f"same   {case}", flush=True)
    return not fault


def csmith_programs(folder: Path) -> Iterator[Path]:
    """Random programs, by seed, leaving out those that don't end soon when built natively."""
    for seed in itertools.count(1):
        source = folder / f"csmith-{seed}.c"
        output("csmith", "--seed", str(seed), "--output", source, cwd=folder)
        output("cc", "-w", CSMITH_HEADERS, source, "-o", "native", cwd=folder)
        try:
            output("./native", cwd=folder, timeout=CSMITH_SECONDS)
        except subprocess.TimeoutExpired:
            continue
        yield source


def main() -> int:
    parser = new_parser(__doc__, csmith_count=20)
    parser.add_argument("--programs", nargs="*", default=["stb.c", "threads.c", "exceptions.cc"])
    parser.add_argument("--machines", nargs="+", choices=TRIPLES, default=TRIPLES)
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang"])
    parser.add_argument("--flags", action="append", help="one set, as in --flags='-O2 -g'")
    options = parser.parse_args()
    inputs = Inputs(options.build.resolve(), is_quick=False)
    sources = [PROGRAMS / name for name in options.programs]
    if not options.no_sqlite:
        inputs.sqlite()
        sources.append(PROGRAMS / "sqlite.c")
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        sources += itertools.islice(csmith_programs(Path(name)), options.csmith)
        cases = itertools.product(sources, options.machines, options.compilers,
                                  options.flags or FULL_FLAGS)
        return conclude(list(pool.map(lambda parts: check(Case(*parts), inputs), cases)))


if __name__ == "__main__":
    sys.exit(main())
