"""Times commands beside each other and prints the results as tables.

The commands of one row take turns, so that a change in the machine's load falls on all of them.
"""
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

Command = Sequence[Union[str, Path]]
Outputs = dict[str, bytes]


class BenchmarkError(Exception):
    """A command failed or gave a wrong result."""


def same_output(outputs: Outputs) -> bool:
    return len(set(outputs.values())) == 1


@dataclass
class Row:
    """One job done by several contenders. The first is the one that the others are held against."""
    name: str
    commands: dict[str, Command]
    is_right: Callable[[Outputs], bool] = same_output
    stdin: Optional[Path] = None


@dataclass
class Settings:
    runs: int
    use_cpu_time: bool
    name_filter: str


@dataclass
class Table:
    title: str
    target: str
    rows: list[Row] = field(default_factory=list)
    # Peers for which the ratio is the first contender's time over theirs. Others get the inverse.
    baselines: tuple[str, ...] = ("native",)
    repeats: int = 1  # Multiplies the number of runs, for very short commands.
    shows_memory: bool = False


def run_once(command: Command, stdin: Optional[Path], use_cpu_time: bool) -> tuple[float, bytes]:
    """The seconds that the whole process took, and its standard output."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as output, open(stdin or os.devnull, "rb") as source:
        streams = [(os.POSIX_SPAWN_DUP2, source.fileno(), 0),
                   (os.POSIX_SPAWN_DUP2, output.fileno(), 1)]
        environment = dict(os.environ)
        start = time.perf_counter()
        process = os.posix_spawnp(words[0], words, environment, file_actions=streams)
        _, status, usage = os.wait4(process, 0)
        elapsed = time.perf_counter() - start
        if status != 0:
            raise BenchmarkError(f"{' '.join(words)} gave {os.waitstatus_to_exitcode(status)}")
        output.seek(0)
        return usage.ru_utime + usage.ru_stime if use_cpu_time else elapsed, output.read()


def peak_megabytes(command: Command) -> float:
    # A process started from here would inherit this one's peak, so GNU time starts it.
    done = subprocess.run(["/usr/bin/time", "--format=%M", *command], check=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(done.stderr.split()[-1]) / 1024


def median_times(row: Row, runs: int, use_cpu_time: bool) -> list[float]:
    times: dict[str, list[float]] = {name: [] for name in row.commands}
    outputs: Outputs = {}
    for _ in range(runs):
        for name, command in row.commands.items():
            seconds, outputs[name] = run_once(command, row.stdin, use_cpu_time)
            times[name].append(seconds)
    if not row.is_right(outputs):
        shown = {name: output[:80] for name, output in outputs.items()}
        raise BenchmarkError(f"wrong result: {shown}")
    return [statistics.median(samples) for samples in times.values()]


def print_line(name: str, cells: Sequence[str]) -> None:
    print(f"  {name:<26}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


def report(table: Table, settings: Settings) -> bool:
    """Measures and prints a table. False when a row failed."""
    rows = [row for row in table.rows if settings.name_filter in row.name]
    if not rows:
        return True
    names = list(rows[0].commands)
    ours, peers = names[0], names[1:]
    print(f"\n{table.title} (target: {table.target})")
    print_line("", [f"{name} ms" for name in names] +
               [f"{ours}/{peer}" if peer in table.baselines else f"{peer}/{ours}"
                for peer in peers] +
               [f"{name} MiB" for name in names if table.shows_memory])
    all_ratios = []
    for row in rows:
        try:
            times = median_times(row, settings.runs * table.repeats, settings.use_cpu_time)
        except BenchmarkError as error:
            print(f"  {row.name:<26}FAILED: {error}")
            continue
        ratios = [times[0] / seconds if peer in table.baselines else seconds / times[0]
                  for peer, seconds in zip(peers, times[1:])]
        all_ratios.append(ratios)
        print_line(row.name, [f"{seconds * 1000:.2f}" for seconds in times] +
                   [f"{ratio:.2f}" for ratio in ratios] +
                   [f"{peak_megabytes(command):.1f}" for command in row.commands.values()
                    if table.shows_memory])
    if len(all_ratios) > 1:
        means = [statistics.geometric_mean(column) for column in zip(*all_ratios)]
        print_line("geometric mean", [""] * len(names) + [f"{mean:.2f}" for mean in means])
    return len(all_ratios) == len(rows)
