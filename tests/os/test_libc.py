"""C and C++ programs give what they give under QEMU with glibc.

Each runs from its assembly, on the built-in libc, and as a static executable, on the system calls.
"""
import unittest
from pathlib import Path

from support import QEMU, TRIPLES, FolderTest, output_of, run

PROGRAMS = Path(__file__).parent / "programs"
INPUT = b"1 one 1.5\n  2 two\t-2e3\nrest of the line\n"
FLAGS = ["-w", "-ffp-contract=off"]


class LibcTest(FolderTest):
    def check_run(self, expected, program):
        done = self.trine(program, "--", "last", stdin=INPUT)
        for wanted, line in zip(expected.stdout.splitlines(), done.stdout.splitlines()):
            for wanted_field, field in zip(wanted.split(b"|"), line.split(b"|")):
                self.assertEqual(field, wanted_field, line[:100])
        self.assertEqual((done.returncode, done.stderr), (expected.returncode, b""))
        self.assertTrue(done.stdout == expected.stdout)

    def check(self, name, *flags, oracles=("a64", "rv64")):
        """Compare gcc's code with library calls inlined and fortified, and with none inlined."""
        source = PROGRAMS / name
        for arch in ("a64", "rv64"):
            compiler = TRIPLES[arch] + ("-g++" if source.suffix == ".cc" else "-gcc")
            for options in (["-O2", *flags], ["-O0", "-fno-builtin"]):
                with self.subTest(arch=arch, options=options):
                    output_of(compiler, *FLAGS, *options, "-S", source, "-op.s", cwd=self.folder)
                    output_of(compiler, "-static", "p.s", "-lm", "-o", "p", cwd=self.folder)
                    if arch in oracles:
                        expected = run(*QEMU[arch], "p", "last", stdin=INPUT, cwd=self.folder)
                    self.assertGreater(len(expected.stdout), 50)
                    if source.suffix == ".c":
                        self.check_run(expected, "p.s")
                    if "-O2" in options:
                        self.check_run(expected, "p")
                if source.suffix == ".cc":
                    break

    def test_printing(self):
        self.check("printing.c")

    def test_scanning(self):
        self.check("scanning.c", "-D_FORTIFY_SOURCE=2")

    def test_strings(self):
        self.check("strings.c", "-D_FORTIFY_SOURCE=2", "-fstack-protector-all")

    def test_streams(self):
        self.check("streams.c", "-D_FORTIFY_SOURCE=2")

    def test_control(self):
        self.check("control.c", "-fPIC")

    def test_hot_helpers(self):
        self.check("hot_helpers.c")

    def test_numbers(self):
        self.check("numbers.c")

    def test_wide_characters(self):
        self.check("wide.c", "-D_FORTIFY_SOURCE=2")

    def test_signals(self):
        # QEMU 7.2 ignores the mask of a RISC-V sigaction, so its AArch64 run serves for both.
        self.check("signals.c", oracles=("a64",))

    def test_utilities(self):
        self.check("utilities.c", "-D_FORTIFY_SOURCE=2")

    def test_cxx_exceptions_and_iostreams(self):
        self.check("exceptions.cc")


if __name__ == "__main__":
    unittest.main()
