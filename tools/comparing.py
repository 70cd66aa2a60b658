"""What the scripts that compare Trine with other tools share."""
import argparse
import subprocess
import sys
from pathlib import Path
from typing import Optional, Sequence, Union

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "bench"))
from inputs import QEMU, TRIPLES, Inputs, compiler_command  # noqa: E402

__all__ = ["QEMU", "TRIPLES", "Inputs", "compiler_command"]

CSMITH_HEADERS = "-I/usr/include/csmith"
# Some Csmith programs never end. Those that take longer than this are passed over.
CSMITH_SECONDS = 1

Word = Union[str, Path]


def output(*command: Word, cwd: Path, timeout: Optional[float] = 1800) -> bytes:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE,
                          timeout=timeout).stdout


def new_parser(description: Optional[str], csmith_count: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--csmith", type=int, default=csmith_count, metavar="COUNT")
    parser.add_argument("--no-sqlite", action="store_true", help="SQLite is fetched with npm")
    return parser


def conclude(results: Sequence[bool]) -> int:
    """Prints the tally, and returns the exit status."""
    print(f"{sum(results)} of {len(results)} programs agree")
    return 0 if results and all(results) else 1
