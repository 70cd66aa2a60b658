#!/usr/bin/env python3
"""Check that large and random programs give the right output.

Csmith programs, spread over both compilers, four levels and both machines, must print from their
.s files the checksum that they print under QEMU; so must freestanding ones for RV32. SQLite must
give its native output, from .s files and as a static executable.
"""
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Optional

from comparing import (CSMITH_HEADERS, CSMITH_SECONDS, QEMU, ROOT, TRIPLES, Inputs, Word,
                       compiler_command, conclude, new_parser, output)
from running import SQLITE_FLAGS

RV32_FLAGS = ("-march=rv32imafdc", "-mabi=ilp32d", "-ffreestanding", "-nostdlib", "-fno-pic",
              "-DCSMITH_MINIMAL", "-DNO_PRINTF", "-Dprintf(...)=0", "-I.")
RV32_START = ROOT / "tests/os/programs/freestanding.c"


def matches(label: str, expected: bytes, *command: Word, cwd: Path) -> bool:
    done = subprocess.run(command, cwd=cwd, capture_output=True, timeout=600)
    is_same = (done.returncode, done.stdout, done.stderr) == (0, expected, b"")
    if not is_same:
        print(f"{label}: status {done.returncode}, {done.stdout[-200:]!r}, {done.stderr[:400]!r}")
    return is_same


def compile_hosted(seed: int, folder: Path) -> tuple[str, list[str]]:
    arch = tuple(TRIPLES)[seed % 2]
    compiler = compiler_command(("gcc", "clang")[seed // 2 % 2], arch)
    output("csmith", "--seed", str(seed), "-o", "p.c", cwd=folder)
    output(*compiler, "-w", f"-O{seed // 4 % 4}", CSMITH_HEADERS, "-S", "p.c", cwd=folder)
    output(*compiler, "-c", "p.s", cwd=folder)
    output(*compiler_command("gcc", arch), "-static", "p.o", "-o", "p", cwd=folder)
    return QEMU[arch], ["p.s"]


def compile_rv32(seed: int, folder: Path) -> tuple[str, list[str]]:
    compiler = [*compiler_command("gcc", "rv64"), *RV32_FLAGS]
    # Csmith's minimal header asks for these, which its package leaves out.
    (folder / "custom_stdint_x86.h").write_text(
        "#include <float.h>\n#include <stdint.h>\n")
    (folder / "custom_limits.h").write_text("#define CHAR_BIT 8\n#define INT_MAX INT32_MAX\n"
                                            "#define INT_MIN INT32_MIN\n")
    # The cross compiler has no 32-bit libgcc to divide 64-bit numbers with.
    output("csmith", "--seed", str(seed), "--no-math64", "--no-longlong", "--no-argc", "-o", "p.c",
           cwd=folder)
    output(*compiler, "-w", f"-O{seed % 4}", CSMITH_HEADERS, "-S", "p.c", cwd=folder)
    output(*compiler, "-S", RV32_START, "-o", "start.s", cwd=folder)
    # At -O0 there are unused functions that call libm.
    output(*compiler, "-static", "-Wl,--no-relax,--unresolved-symbols=ignore-all", "p.s", "start.s",
           "-o", "p", cwd=folder)
    return "qemu-riscv32", ["p.s", "start.s"]


def check_csmith(trine: list[Word], is_rv32: bool, seed: int) -> Optional[bool]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        qemu, sources = (compile_rv32 if is_rv32 else compile_hosted)(seed, folder)
        try:
            expected = output(qemu, "p", cwd=folder, timeout=CSMITH_SECONDS)
        except subprocess.TimeoutExpired:
            return None
        except subprocess.CalledProcessError:
            print(f"{qemu}, seed {seed}: passed over, as it crashes there", flush=True)
            return None
        return matches(f"{qemu}, seed {seed}", expected, *trine, *sources, cwd=folder)


def csmith_results(trine: list[Word], is_rv32: bool, count: int) -> list[bool]:
    results: list[bool] = []
    seed = 1
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        while len(results) < count:
            seeds = range(seed, seed + count - len(results))
            found = pool.map(partial(check_csmith, trine, is_rv32), seeds)
            results += [result for result in found if result is not None]
            seed = seeds.stop
    return results


def sqlite_results(trine: list[Word], inputs: Inputs) -> list[bool]:
    sources = [ROOT / "bench/large/sqlite.c", inputs.sqlite()]
    flags = (*SQLITE_FLAGS, f"-I{inputs.folder}")
    expected = output(inputs.native(sources, *flags), cwd=inputs.folder)
    results = []
    for arch in TRIPLES:
        assembly = [inputs.assembly(source, arch, *flags) for source in sources]
        for files in (assembly, [inputs.executable(assembly, arch)]):
            for database in (":memory:", "sales.db"):
                with tempfile.TemporaryDirectory() as folder:
                    results.append(matches(f"{files[0].name} {database}", expected, *trine, *files,
                                           "--", "50000", database, cwd=Path(folder)))
    return results


def main() -> int:
    parser = new_parser(__doc__, csmith_count=1000)
    parser.add_argument("--engine", default="jit")
    parser.add_argument("--check", action="store_true", help="and --check must find nothing")
    parser.add_argument("--rv32", type=int, default=100, metavar="COUNT")
    options = parser.parse_args()
    inputs = Inputs(options.build.resolve(), is_quick=False)
    trine: list[Word] = [inputs.trine, "--engine", options.engine]
    trine += ["--check"] if options.check else []
    results = csmith_results(trine, False, options.csmith)
    results += csmith_results(trine, True, options.rv32)
    if not options.no_sqlite:
        results += sqlite_results(trine, inputs)
    return conclude(results)


if __name__ == "__main__":
    sys.exit(main())
