"""The suites that assemble and disassemble, beside GNU binutils."""
import random
import re
import subprocess
from pathlib import Path
from typing import Iterator

from inputs import TRIPLES, Inputs
from measure import Outputs, Row, Table
from running import sqlite_flags

# Without these, GNU as leaves work to the linker that Trine does itself.
GNU_FLAGS: dict[str, list[str]] = {"a64": [], "rv64": ["-mno-relax"]}
DEBUG_FLAGS: list[list[str]] = [[], ["-g"]]


def linked_bytes(inputs: Inputs, arch: str, path: Path) -> bytes:
    """The code and data of an object once linked, with undefined symbols at 0."""
    linked, flat = inputs.folder / "linked.elf", inputs.folder / "linked.bin"
    subprocess.run([f"{TRIPLES[arch]}-ld", "--no-relax", "--unresolved-symbols=ignore-all",
                    "--entry=0", path, "-o", linked], check=True)
    subprocess.run([f"{TRIPLES[arch]}-objcopy", "-O", "binary", "-j", ".text", "-j", ".rodata",
                    linked, flat], check=True)
    return flat.read_bytes()


def beside_gnu(inputs: Inputs, name: str, arch: str, source: Path) -> Row:
    ours, theirs = inputs.folder / "trine.o", inputs.folder / "gnu.o"
    return Row(f"{name} {arch}",
               {"trine": [inputs.trine, "as", "--arch", arch, source, "-o", ours],
                "gnu": [f"{TRIPLES[arch]}-as", *GNU_FLAGS[arch], source, "-o", theirs]},
               lambda _: linked_bytes(inputs, arch, ours) == linked_bytes(inputs, arch, theirs))


def macro_text(arch: str) -> str:
    add, first, second = ("add", "x0", "x1") if arch == "a64" else ("addi", "a0", "a1")
    return (f".macro step to, from, amount\n  {add} \\to, \\from, \\amount\n"
            f"  .if \\amount & 1\n  {add} \\from, \\to, 1\n  .endif\n.endm\n"
            f".macro steps amount\n  .irp extra, 1, 2, 3, 4\n"
            f"  step {first}, {second}, (\\amount+\\extra)\n  .endr\n.endm\n" +
            "".join(f"  steps {number % 2000}\n" for number in range(50_000)))


def data_text() -> str:
    generator = random.Random(1)
    lines = [".section .rodata"]
    for number in range(100_000):
        lines += [f"item{number}:",
                  "  .byte " + ",".join(str(generator.randrange(256)) for _ in range(16)),
                  f"  .word {generator.randrange(2**32):#x}",
                  f"  .quad {generator.randrange(2**63)}",
                  f'  .string "entry number {number}\\n"']
    return "\n".join(lines) + "\n"


def assembler(inputs: Inputs) -> Iterator[Table]:
    yield Table("Assembling SQLite", "gnu/trine >= 10, in at most half the memory",
                [beside_gnu(inputs, " ".join(["sqlite", *debug]), arch,
                            inputs.assembly(inputs.sqlite(), arch, *sqlite_flags(inputs), *debug))
                 for arch in TRIPLES for debug in DEBUG_FLAGS], shows_memory=True)
    table = Table("Assembling macros and data", "none", shows_memory=True)
    data = inputs.written("data.s", data_text)
    for arch in TRIPLES:
        macros = inputs.written(f"macros-{arch}.s", lambda: macro_text(arch))
        table.rows += [beside_gnu(inputs, "macros", arch, macros),
                       beside_gnu(inputs, "data", arch, data)]
    yield table


def disassembler(inputs: Inputs) -> Iterator[Table]:
    def same_instruction_count(outputs: Outputs) -> bool:
        return len({len(re.findall(rb"(?m)^ *[0-9a-f]+:\s", text))
                    for text in outputs.values()}) == 1

    table = Table("Disassembling SQLite", "none")
    for arch, triple in TRIPLES.items():
        assembly = inputs.assembly(inputs.sqlite(), arch, *sqlite_flags(inputs))
        code = inputs.made(f"sqlite3-{arch}.o", [f"{triple}-as", *GNU_FLAGS[arch], assembly])
        table.rows.append(Row(arch, {"trine": [inputs.trine, "dis", code],
                                     "objdump": [f"{triple}-objdump", "-dz", code]},
                              same_instruction_count))
    yield table


def mixed_branches(count: int) -> str:
    generator = random.Random(1)
    lines = []
    for number in range(count):
        reach = generator.choice((20, 500, 20_000))
        target = min(max(number + generator.randint(-reach, reach), 0), count - 1)
        lines.append(f".L{number}: beqz a0, .L{target}\n")
    return ".option rvc\n" + "".join(lines)


def cascading_branches(count: int) -> str:
    """Each branch just reaches its label, until the last one grows and pushes all the others."""
    span = 1023  # Of 4-byte instructions, the most that a forward branch covers.
    lines = [f".L{number}: beq a0, a1, .L{number + span}\n" for number in range(count)]
    lines += [f".L{count + number}: nop\n" for number in range(span - 1)]
    return ".option norvc\n" + "".join(lines) + f"nop\n.L{count + span - 1}:\n"


def branches(inputs: Inputs) -> Iterator[Table]:
    table = Table("Promoting 100,000 and 1,000,000 RISC-V branches", "1M/100K near 10")
    for name, text in (("mixed", mixed_branches), ("cascade", cascading_branches)):
        table.rows.append(Row(name, {
            size: [inputs.trine, "as", "-o", inputs.folder / "trine.o",
                   inputs.written(f"{name}-{size}.s", lambda: text(count))]
            for size, count in (("100K", 100_000), ("1M", 1_000_000))}))
    yield table


def copies(source: Path, count: int) -> str:
    """One source made of copies of a compiler's output, each with its own names: NAME_COPY."""
    text = re.sub(r"(?m)^\t\.(attribute|file)\s.*\n", "", source.read_text())
    defined = set(re.findall(r"(?m)^([\w.]+):", text) +
                  re.findall(r"(?m)^\t\.(?:set|comm)\s+([\w.]+)", text))
    marked = re.sub(r"[\w.]+", lambda word: word[0] + "\0" * (word[0] in defined), text)
    return "".join(marked.replace("\0", f"_{copy}") for copy in range(count))


def scaling(inputs: Inputs) -> Iterator[Table]:
    table = Table("SQLite, and ten copies of it in one source", "10x/1x near 10, in memory too",
                  shows_memory=True)
    for arch in TRIPLES:
        assembly = inputs.assembly(inputs.sqlite(), arch, *sqlite_flags(inputs))
        sources = {f"{count}x": inputs.written(f"sqlite-{count}x-{arch}.s",
                                               lambda: copies(assembly, count))
                   for count in (1, 10)}
        for job, words in (("as", ["as", "-o", f"{inputs.folder}/trine.o"]),
                           ("link and call", ["--call", "sqlite3_libversion_number_0()"]),
                           ("dis", ["dis", "-o", "/dev/null"])):
            table.rows.append(Row(f"{job} {arch}", {size: [inputs.trine, *words, source]
                                                    for size, source in sources.items()}))
    yield table
