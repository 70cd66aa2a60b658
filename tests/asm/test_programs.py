"""A quick part of tools/compare_with_gnu_as.py: compiler output, through `gcc -B`."""
import sys
import unittest

from support import BUILD, ROOT, run


class WholePrograms(unittest.TestCase):
    def compare(self, *arguments):
        done = run(sys.executable, ROOT / "tools/compare_with_gnu_as.py", "--build", BUILD,
                   "--no-sqlite", *arguments, timeout=800)
        self.assertEqual(done.returncode, 0, (done.stdout + done.stderr).decode())

    def test_thread_local_data_and_csmith(self):
        self.compare("--csmith=1", "--flags=-O0", "--flags=-O3 -g -fPIC", "--programs", "threads.c")

    def test_exceptions(self):
        self.compare("--csmith=0", "--flags=-O2 -g -fPIC", "--programs", "exceptions.cc")

    def test_stb(self):
        self.compare("--csmith=0", "--flags=-O0", "--compilers=gcc", "--programs", "stb.c")


if __name__ == "__main__":
    unittest.main()
