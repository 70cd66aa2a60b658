"""The suites that run programs, beside native code and QEMU."""
import random
from pathlib import Path
from typing import Iterator, Optional, Sequence

from inputs import BENCH, QEMU, TRIPLES, UNFUSED, Inputs
from measure import Command, Outputs, Row, Table

FLOAT_WORKLOADS = ("matmul", "nbody")
QUICK_WORKLOADS = ("bytecode", "nbody", "recursion", "sha256")
SQLITE_FLAGS = ("-O2", "-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION")


def workload_sources(inputs: Inputs) -> list[Path]:
    return [path for path in sorted(BENCH.glob("workloads/*.c"))
            if not inputs.is_quick or path.stem in QUICK_WORKLOADS]


def beside_qemu(inputs: Inputs, sources: Sequence[Path], arch: str, *flags: str,
                compiler: str = "gcc") -> dict[str, Command]:
    """Trine from the assembly text, and QEMU on the static executable made of the same text."""
    assembly = [inputs.assembly(source, arch, *flags, compiler=compiler) for source in sources]
    return {"trine": [inputs.trine, *assembly],
            "qemu": [QEMU[arch], inputs.executable(assembly, arch, compiler)]}


def beside_both(inputs: Inputs, sources: Sequence[Path], arch: str,
                *flags: str) -> dict[str, Command]:
    return {**beside_qemu(inputs, sources, arch, *flags),
            "native": [inputs.native(sources, *flags)]}


def optimised(inputs: Inputs, title: str, sources: Sequence[Path]) -> Iterator[Table]:
    for arch in TRIPLES:
        yield Table(f"{title}, gcc -O2, {arch}", "qemu/trine >= 2.5, trine/native <= 1.5",
                    [Row(source.stem, beside_both(inputs, [source], arch, "-O2", UNFUSED))
                     for source in sources])


def workloads(inputs: Inputs) -> Iterator[Table]:
    return optimised(inputs, "Workloads", workload_sources(inputs))


def extra(inputs: Inputs) -> Iterator[Table]:
    """Other algorithms, which show whether gains on the workloads carry over."""
    return optimised(inputs, "Further programs", sorted(BENCH.glob("extra/*.c")))


def fused(inputs: Inputs) -> Iterator[Table]:
    def matches_qemu(outputs: Outputs) -> bool:  # The native compiler may fuse other operations.
        return outputs["trine"] == outputs["qemu"]

    sources = [BENCH / f"workloads/{name}.c" for name in FLOAT_WORKLOADS]
    yield Table("Float workloads with fused operations", "qemu/trine >= 2.5, trine/native <= 1.5",
                [Row(f"{source.stem} {arch}", {**beside_qemu(inputs, [source], arch, "-O2"),
                                               "native": [inputs.native([source], "-mfma")]},
                     matches_qemu)
                 for arch in TRIPLES for source in sources])


def compilers(inputs: Inputs) -> Iterator[Table]:
    for compiler, level in (("clang", "-O2"), ("gcc", "-O0"), ("gcc", "-O3")):
        for arch in TRIPLES:
            yield Table(f"Workloads, {compiler} {level}, {arch}", "qemu/trine >= 2",
                        [Row(source.stem,
                             beside_qemu(inputs, [source], arch, level, UNFUSED, compiler=compiler))
                         for source in workload_sources(inputs)])


def executables(inputs: Inputs) -> Iterator[Table]:
    for arch in TRIPLES:
        table = Table(f"Workloads as static executables, {arch}", "qemu/trine >= 2")
        for source in workload_sources(inputs):
            program = inputs.executable([inputs.assembly(source, arch, "-O2", UNFUSED)], arch)
            table.rows.append(Row(source.stem, {"trine": [inputs.trine, program],
                                                "qemu": [QEMU[arch], program]}))
        yield table


def sqlite_flags(inputs: Inputs) -> list[str]:
    """The same for every suite, so that SQLite is compiled once."""
    return [*SQLITE_FLAGS, f"-I{inputs.folder}", UNFUSED]


def large(inputs: Inputs) -> Iterator[Table]:
    programs = {"sqlite": ([BENCH / "large/sqlite.c", inputs.sqlite()], sqlite_flags(inputs)),
                "images": ([BENCH / "large/images.c"],
                           ["-O2", "-idirafter/usr/include/stb", UNFUSED])}
    yield Table("Large programs, from assembly text", "qemu/trine >= 2",
                [Row(f"{name} {arch}", beside_both(inputs, sources, arch, *flags))
                 for name, (sources, flags) in programs.items() for arch in TRIPLES])


def library_input(inputs: Inputs, source: Path) -> Optional[Path]:
    def numbers() -> str:
        generator = random.Random(1)
        return "".join(f"{generator.randrange(-10**9, 10**9)}\n" for _ in range(1_000_000))

    return inputs.written("numbers.txt", numbers) if source.stem == "scanf" else None


def libc(inputs: Inputs) -> Iterator[Table]:
    yield Table("Programs that live in the C library", "qemu/trine >= 2",
                [Row(f"{source.stem} {arch}", beside_both(inputs, [source], arch, "-O2", UNFUSED),
                     stdin=library_input(inputs, source))
                 for arch in TRIPLES for source in sorted(BENCH.glob("libc/*.c"))])


def ucpu(inputs: Inputs) -> Iterator[Table]:
    yield Table("UCPU programs, beside the same algorithm in C", "trine/native <= 1.5",
                [Row(source.stem, {"trine": [inputs.trine, source],
                                   "native": [inputs.native([source.with_suffix(".c")], UNFUSED)]})
                 for source in sorted(BENCH.glob("ucpu/*.asm"))])


def hello(inputs: Inputs) -> Iterator[Table]:
    source = inputs.written("hello.c", lambda: '#include <stdio.h>\n'
                            'int main(void) { printf("hello %d\\n", 42); }\n')
    table = Table("A printf hello, from assembly text to exit", "gcc+qemu/trine >= 40", repeats=8)
    for arch, triple in TRIPLES.items():
        assembly = inputs.assembly(source, arch, "-O2")
        script = f'{triple}-gcc -static "$0" -o "$1" && exec {QEMU[arch]} "$1"'
        table.rows.append(Row(arch, {
            "trine": [inputs.trine, assembly],
            "gcc+qemu": ["sh", "-c", script, assembly, inputs.folder / "hello.elf"]}))
    yield table


def limits(inputs: Inputs) -> Iterator[Table]:
    for arch in TRIPLES:
        table = Table(f"The cost of limits, {arch}", "each at most 1.15", baselines=())
        for source in workload_sources(inputs):
            plain: Command = [inputs.trine, inputs.assembly(source, arch, "-O2", UNFUSED)]
            table.rows.append(Row(source.stem, {
                "plain": plain, "counted": [*plain, "--max-instructions", "1000G"],
                "timeout": [*plain, "--timeout", "1000"]}))
        yield table


def interpreter(inputs: Inputs) -> Iterator[Table]:
    for arch in TRIPLES:
        yield Table(f"Workloads on the interpreter, {arch}", "trine/native <= 25",
                    [Row(source.stem, {"trine": [inputs.trine, "--engine", "interp",
                                                 inputs.assembly(source, arch, "-O2", UNFUSED)],
                                       "native": [inputs.native([source], "-O2", UNFUSED)]})
                     for source in workload_sources(inputs)])
