"""The suite that continues to breakpoints in the debugger, which keeps history as it goes."""
from pathlib import Path
from typing import Iterator

from inputs import BENCH, UNFUSED, Inputs
from measure import Command, Row, Table
from running import workload_sources


def contenders(inputs: Inputs, program: Path) -> dict[str, Command]:
    debug: Command = ["sh", "-c", 'exec "$0" debug "$@" 2>/dev/null', inputs.trine, program]
    return {"debug": debug,
            "interp": [inputs.trine, "--engine=interp", program],
            "plain": [inputs.trine, program],
            "idebug": [*debug, "--engine=interp"]}


def continuing(inputs: Inputs) -> Iterator[Table]:
    # The count carries the run past each stop, so that all contenders do the same work.
    commands = inputs.written("continue.txt", lambda: "break printf\ncontinue 1000000\n")
    programs = {source.stem: inputs.assembly(source, "a64", "-O2", UNFUSED)
                for source in workload_sources(inputs)}
    programs |= {f"{name} (libc)": inputs.assembly(BENCH / f"libc/{name}.c", "a64", "-O2")
                 for name in ("malloc", "strings")}
    yield Table("Continuing to a breakpoint, a64; idebug is the debugger on the interpreter",
                "debug/interp <= 1",
                [Row(name, contenders(inputs, program), stdin=commands)
                 for name, program in programs.items()], baselines=("interp", "plain", "idebug"))
