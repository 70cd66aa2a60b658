"""The programs in tests/cases give their recorded results, on both engines.

A case is NAME.s, .S, .asm or .pl with these beside it, all optional but the first:
  NAME.out     the exact standard output
  NAME.status  the exit status (default 0); "fault" stands for any that isn't 0
  NAME.err     texts that standard error must contain, one a line
  NAME.in      standard input
  NAME.flags   options for trine
"""
import shlex
import unittest

from support import ENGINES, ROOT, TRINE, run

SOURCES = {".s", ".S", ".asm", ".pl"}


def beside(case, suffix, default=b""):
    path = case.with_suffix(suffix)
    return path.read_bytes() if path.exists() else default


class CasesTest(unittest.TestCase):
    def check(self, case, engine):
        flags = shlex.split(beside(case, ".flags").decode())
        done = run(TRINE, case.name, *flags, "--engine", engine, cwd=case.parent,
                   stdin=beside(case, ".in"))
        errors = done.stderr.decode()
        status = beside(case, ".status", b"0").decode().strip()
        if status == "fault":
            self.assertGreater(done.returncode, 0, errors)
        else:
            self.assertEqual(done.returncode, int(status), errors)
        self.assertEqual(done.stdout, beside(case, ".out"))
        for text in beside(case, ".err").decode().splitlines():
            self.assertIn(text, errors)

    def check_folder(self, name):
        cases = [path for path in sorted((ROOT / "tests/cases" / name).iterdir())
                 if path.suffix in SOURCES]
        self.assertTrue(cases)
        for case in cases:
            for engine in ENGINES:
                with self.subTest(case=case.name, engine=engine):
                    self.check(case, engine)

    def test_ucpu(self):
        self.check_folder("ucpu")

    def test_a64(self):
        self.check_folder("a64")

    def test_riscv(self):
        self.check_folder("rv64")


if __name__ == "__main__":
    unittest.main()
