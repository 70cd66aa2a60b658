"""Trine under `ulimit -v`, which the sanitizers can't start under."""
import unittest

from support import ROOT, TRINE, FolderTest, run

CASES = ("ucpu/floats.asm", "a64/gnu-cpp-unistd.s", "rv64/gnu-printf-double.s")


class AddressSpaceTest(FolderTest):
    def within(self, megabytes, *arguments):
        return run("sh", "-c", f'ulimit -v {megabytes << 10}; exec "$0" "$@"', TRINE, *arguments,
                   cwd=self.folder)

    def test_a_guest_that_does_not_fit_is_refused_and_one_without_guards_runs(self):
        for name in CASES:
            with self.subTest(name):
                case = ROOT / "tests/cases" / name
                done = self.within(200, case)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, rb"can't reserve .*\n.*ulimit -v")
                self.assertEqual(self.within(4096, case).stdout,
                                 case.with_suffix(".out").read_bytes())

    def test_the_old_output_stays(self):
        self.write("a.s", "_start: li a7, 93\n.space 300 << 20\n")
        old = self.write("old", "old")
        for command in ("as", "build", "dis"):
            done = self.within(200, command, "a.s", "-o", old)
            self.assertEqual((done.returncode, old.read_text()), (1, "old"))
            self.assertIn(b"out of memory", done.stderr)


if __name__ == "__main__":
    unittest.main()
