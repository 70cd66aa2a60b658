#!/usr/bin/env python3
"""Check that whole programs link to the same bytes with Trine as with GNU as, and that they run.

Each program is compiled to assembly once, and assembled by both through the compiler driver, which
finds Trine with -B. The loaded bytes of the two executables must be equal, and so must their
output under QEMU. GNU as can't read all that clang writes, so there the reference is clang's own
assembler and only the output is compared.
"""
import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "tests/asm/programs"
MACHINES = ("aarch64", "riscv64")
FULL_FLAGS = ("-O0", "-O2", "-O3", "-O2 -g -fPIC")
CSMITH_SECONDS = 5


@dataclass(frozen=True)
class Case:
    source: Path
    machine: str
    compiler: str
    flags: str

    def __str__(self) -> str:
        return f"{self.source.name} {self.machine} {self.compiler} {self.flags}"


class Mismatch(Exception):
    pass


def output_of(*command: str | Path, cwd: Path, timeout: float | None = None) -> bytes:
    done = subprocess.run(command, cwd=cwd, capture_output=True, timeout=timeout)
    if done.returncode != 0:
        errors = done.stderr.decode(errors="replace")[:2000]
        raise Mismatch(f"{command[0]} gave {done.returncode}: {errors}")
    return done.stdout


def build(case: Case, trine: Path, includes: list[str], folder: Path) -> None:
    """Leave the executables `ours` and `theirs` in the folder."""
    triple = f"{case.machine}-linux-gnu"
    driver = f"{triple}-{'g++' if case.source.suffix == '.cc' else 'gcc'}"
    no_relax = ["-mno-relax"] if case.machine == "riscv64" else []
    flags = [*case.flags.split(), *no_relax]
    compiler = [driver] if case.compiler == "gcc" else ["clang", f"--target={triple}"]
    output_of(*compiler, *flags, *includes, "-w", "-S", case.source, "-o", "code.s", cwd=folder)
    (folder / "as").symlink_to(trine)
    output_of(driver, "-B", f"{folder}/", *flags, "-c", "code.s", "-o", "ours.o", cwd=folder)
    output_of(*compiler, *flags, "-c", "code.s", "-o", "theirs.o", cwd=folder)
    for name in ("ours", "theirs"):
        output_of(driver, "-Wl,--no-relax,--build-id=none", f"{name}.o", "-lm", "-o", name,
                  cwd=folder)
        output_of(f"{triple}-objcopy", "-O", "binary", name, f"{name}.bin", cwd=folder)


def compare(case: Case, folder: Path) -> None:
    ours, theirs = ((folder / f"{name}.bin").read_bytes() for name in ("ours", "theirs"))
    if case.compiler == "gcc" and ours != theirs:
        at = next((i for i, (a, b) in enumerate(zip(ours, theirs)) if a != b), "the end")
        raise Mismatch(f"the loaded bytes differ at {at}")
    qemu = [f"qemu-{case.machine}", "-L", f"/usr/{case.machine}-linux-gnu"]
    expected = output_of(*qemu, "theirs", cwd=folder)
    if not expected or output_of(*qemu, "ours", cwd=folder) != expected:
        raise Mismatch("the output differs or is empty")


def check(case: Case, trine: Path, includes: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as name:
        try:
            build(case, trine, includes, Path(name))
            compare(case, Path(name))
        except Mismatch as mismatch:
            print(f"FAILED {case}: {mismatch}", flush=True)
            return False
    print(f"same   {case}", flush=True)
    return True


def csmith_programs(folder: Path) -> Iterator[Path]:
    """Random programs, by seed, leaving out those that don't end soon when built natively."""
    for seed in range(1, sys.maxsize):
        source = folder / f"csmith-{seed}.c"
        output_of("csmith", "--seed", str(seed), "--output", source, cwd=folder)
        output_of("cc", "-w", "-I/usr/include/csmith", source, "-o", "native", cwd=folder)
        try:
            output_of("./native", cwd=folder, timeout=CSMITH_SECONDS)
        except subprocess.TimeoutExpired:
            continue
        yield source


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trine", type=Path, default=ROOT / "build/trine")
    parser.add_argument("--sqlite", type=Path, metavar="FOLDER",
                        help="also check the amalgamation, sqlite3.c, in this folder")
    parser.add_argument("--csmith", type=int, default=20, metavar="COUNT")
    parser.add_argument("--programs", nargs="*", default=["stb.c", "threads.c", "exceptions.cc"])
    parser.add_argument("--machines", nargs="+", default=MACHINES)
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang"])
    parser.add_argument("--flags", action="append", help="one set, as in --flags='-O2 -g'")
    parser.add_argument("--jobs", type=int, default=2)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    sources = [PROGRAMS / name for name in arguments.programs]
    includes = ["-I/usr/include/csmith", "-I/usr/include/stb"]
    if arguments.sqlite:
        sources.append(PROGRAMS / "sqlite.c")
        includes.append(f"-I{arguments.sqlite.resolve()}")
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(arguments.jobs) as pool:
        sources += [path for _, path in zip(range(arguments.csmith), csmith_programs(Path(name)))]
        cases = [Case(source, machine, compiler, flags) for source in sources
                 for machine in arguments.machines for compiler in arguments.compilers
                 for flags in arguments.flags or FULL_FLAGS]
        results = list(pool.map(lambda case: check(case, arguments.trine.resolve(), includes),
                                cases))
    print(f"{sum(results)} of {len(results)} agree")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
