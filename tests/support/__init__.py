"""What the Python tests share: running Trine, and the cross tools that serve as oracles."""
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TRINE_BUILD", ROOT / "build")).resolve()
TRINE = BUILD / "trine"
ENGINES = ("jit", "interp")
TRIPLES = {"a64": "aarch64-linux-gnu", "rv64": "riscv64-linux-gnu", "rv32": "riscv64-linux-gnu"}
QEMU = {
    "a64": ["qemu-aarch64", "-cpu", "neoverse-n1"],
    "rv64": ["qemu-riscv64"],
    "rv32": ["qemu-riscv32"],
}


def run(*command, stdin=b"", cwd=None, timeout=120):
    """Run a command to its end and return the finished process, with its output as bytes."""
    return subprocess.run([str(part) for part in command], input=stdin, cwd=cwd,
                          capture_output=True, timeout=timeout)


def output_of(*command, **options):
    """The standard output of a command that must succeed."""
    done = run(*command, **options)
    if done.returncode != 0:
        raise AssertionError(f"{done.args} gave {done.returncode}: {done.stderr[:4000]!r}")
    return done.stdout


def compile_with_library(program, *arguments):
    """Build a C program with the library, by the build's own compiler and flags."""
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
    output_of(cache["CMAKE_C_COMPILER"], *shlex.split(cache["CMAKE_C_FLAGS"]), *arguments, "-I",
              ROOT / "include", "-I", BUILD / "generated", BUILD / "libtrine_core.a", "-lm", "-o",
              program, timeout=600)


class FolderTest(unittest.TestCase):
    """A test with a scratch folder, which is also Trine's working directory."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def trine(self, *arguments, **options):
        return run(TRINE, *arguments, cwd=self.folder, **options)
