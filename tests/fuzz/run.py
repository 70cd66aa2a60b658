#!/usr/bin/env python3
"""Seeds the libFuzzer targets and runs them. Corpora and findings stay in the build folder."""
import argparse
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))
TRIPLES = {"a64": "aarch64-linux-gnu", "rv64": "riscv64-linux-gnu"}
FREESTANDING = {"a64": "gnu-start-syscalls.s", "rv64": "gnu-start-without-gp.s"}
SOURCES = {".s", ".S", ".asm", ".pl"}
# A target makes its choices from an input's size, so each seed also comes with padding.
PADDINGS = range(0, 30, 7)
SEED_BYTES = 1500
ENGINE_BODY_BYTES = 48


def cases(*folders, pattern="*"):
    return [path for folder in folders
            for path in sorted((ROOT / "tests/cases" / folder).glob(pattern))
            if path.suffix in SOURCES]


def made_by(work, *command):
    """What a command writes to the file named by its last word."""
    subprocess.run(command, cwd=work, check=True)
    return (work / command[-1]).read_bytes()


def compiled(work, arch, *flags):
    source = ROOT / "tests/object/programs/features.c"
    return made_by(work, f"{TRIPLES[arch]}-gcc", "-O2", *flags, source, "-o", "made")


def source_seeds(work, arch):
    """The cases, the language's rarer parts, and a compiler's output in pieces."""
    yield from (path.read_bytes() for path in cases(arch, pattern="gnu-*"))
    yield from (HERE / "seeds/directives.s").read_bytes().split(b"\n\n")
    yield (HERE / f"seeds/{arch}.s").read_bytes()
    text = compiled(work, arch, "-S", "-g")
    yield from (text[start:start + SEED_BYTES] for start in range(0, len(text), 4 * SEED_BYTES))


def dialect_seeds():
    yield from (path.read_bytes() for path in cases(*TRIPLES) if "gnu-" not in path.name)
    yield (HERE / "seeds/preprocessor.S").read_bytes()


def elf_seeds(work):
    for arch, triple in TRIPLES.items():
        yield compiled(work, arch, "-c", "-fpic")
        source = ROOT / "tests/cases" / arch / FREESTANDING[arch]
        for flags in ([], ["-g"]):
            yield made_by(work, f"{triple}-as", *flags, source, "-o", "start.o")
            yield made_by(work, f"{triple}-ld", "-N", "--no-warn-rwx-segments", "start.o",
                          "-o", "made")
        subprocess.run([f"{triple}-ar", "rcs", f"{arch}.a", "start.o"], cwd=work, check=True)
        yield (work / f"{arch}.a").read_bytes()


def bin_seeds(work, trine):
    for source in cases("ucpu"):
        if not source.with_suffix(".status").exists():
            yield made_by(work, trine, "build", source, "-o", "made")


def engine_seeds(work):
    """A compiler's code in pieces, each after the header that fuzz_engines.c describes."""
    for number, arch in ((0, "a64"), (1, "rv64"), (2, "rv64")):
        made_by(work, f"{TRIPLES[arch]}-gcc", "-O3", "-c", ROOT / "bench/workloads/nbody.c",
                "-o", "code.o")
        code = made_by(work, f"{TRIPLES[arch]}-objcopy", "-O", "binary", "-j", ".text*", "code.o",
                       "made")
        for index, start in enumerate(range(0, len(code), ENGINE_BODY_BYTES)):
            header = bytes([number, index % 256, 100 + index % 2, 0])
            yield header + code[start:start + ENGINE_BODY_BYTES]


def write_seeds(target, work, trine):
    seeds = {"a64": source_seeds(work, "a64"), "riscv": source_seeds(work, "rv64"),
             "dialects": dialect_seeds(), "ucpu": (path.read_bytes() for path in cases("ucpu")),
             "elf": elf_seeds(work), "bin": bin_seeds(work, trine), "engines": engine_seeds(work)}
    shutil.rmtree(work / "seeds", ignore_errors=True)
    (work / "seeds").mkdir()
    for number, seed in enumerate(seeds[target]):
        for padding in [0] if target == "engines" else PADDINGS:
            (work / f"seeds/{number}-{padding}").write_bytes(seed + b"\n" * padding)
    # Inputs that once failed, in hexadecimal, a line each.
    for number, line in enumerate((HERE / "findings.txt").read_text().splitlines()):
        if line.startswith(f"{target} "):
            (work / f"seeds/finding-{number}").write_bytes(bytes.fromhex(line.split()[1]))


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fuzz(target, options):
    """False when the target found something."""
    work = options.build.resolve() / "fuzzing" / target
    if not options.seconds:
        shutil.rmtree(work / "corpus", ignore_errors=True)
    (work / "corpus").mkdir(parents=True, exist_ok=True)
    write_seeds(target, work, options.trine.resolve())
    extent = ([f"-max_total_time={options.seconds}"] if options.seconds
              else ["-seed=1", "-runs=5000"])
    before = processor_seconds()
    done = subprocess.run([options.build.resolve() / f"tests/fuzz/fuzz_{target}", *extent,
                           "-timeout=120", "-malloc_limit_mb=1000000", "-print_final_stats=1",
                           f"-artifact_prefix={work}/", "corpus", "seeds"],
                          cwd=work, stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode != 0:
        print(re.sub(r"(?m)^#\d+\t.*\n", "", done.stderr))
    runs = re.search(r"number_of_executed_units: (\d+)", done.stderr)
    print(f"{target}: {runs[1] if runs else 0} inputs in {processor_seconds() - before:.0f} s of "
          f"processor time{', FAILED' if done.returncode else ''}", flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET",
                        help=f"any of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--build", type=Path, default=ROOT / "build-fuzz")
    parser.add_argument("--trine", type=Path, default=ROOT / "build/trine",
                        help="the program that makes the .bin seeds")
    parser.add_argument("--seconds", type=int,
                        help="for each target, going on from its corpus; without it, a short pass "
                        "with a fixed seed")
    options = parser.parse_args()
    for name in set(options.targets) - set(TARGETS):
        parser.error(f"there is no target named {name}")
    return 0 if all([fuzz(target, options) for target in options.targets or TARGETS]) else 1


if __name__ == "__main__":
    sys.exit(main())
