"""The suites that time --check, --profile, --frames and --trace beside a plain run."""
from pathlib import Path
from typing import Iterator

from inputs import BENCH, TRIPLES, UNFUSED, Inputs
from measure import Command, Row, Table
from running import workload_sources


def plain_run(inputs: Inputs, source: Path, arch: str, level: str = "-O2") -> Command:
    return [inputs.trine, inputs.assembly(source, arch, level, UNFUSED)]


def quietly(*command: object) -> Command:
    """Without the report, which goes to standard error."""
    return ["sh", "-c", 'exec "$@" 2>/dev/null', "sh", *map(str, command)]


def bounded(*command: object) -> Command:
    """Only the start of the run: whole workloads take the interpreter too long."""
    script = '"$@" --max-instructions 500M 2>/dev/null || [ $? = 124 ]'
    return ["sh", "-c", script, "sh", *map(str, command)]


def check(inputs: Inputs) -> Iterator[Table]:
    for arch in TRIPLES:
        for level in ("-O2",) if inputs.is_quick else ("-O2", "-O0"):
            table = Table(f"--check, gcc {level}, {arch}", "check/interp <= 3")
            for source in workload_sources(inputs):
                plain = plain_run(inputs, source, arch, level)
                table.rows.append(Row(source.stem, {"interp": bounded(*plain, "--engine", "interp"),
                                                    "check": bounded(*plain, "--check")}))
            yield table


def profile(inputs: Inputs) -> Iterator[Table]:
    for arch in TRIPLES:
        table = Table(f"--profile, {arch}", "profile/plain <= 2")
        for source in workload_sources(inputs):
            plain = plain_run(inputs, source, arch)
            table.rows.append(Row(source.stem, {"plain": quietly(*plain),
                                                "profile": quietly(*plain, "--profile")}))
        yield table


def stepping(inputs: Inputs) -> Iterator[Table]:
    plain = [inputs.trine, BENCH.parent / "examples/riscv/fibonacci.s", "--call", "fibonacci(25)"]
    yield Table("Modes that follow each instruction", "none", [Row("fibonacci(25)", {
        "interp": quietly(*plain, "--engine", "interp"),
        "frames": quietly(*plain, "--frames"),
        "trace": quietly(*plain, "--trace")})])
