"""Installs the last commit from a clone in each way, and uses it with the clone gone.

It builds everything afresh, with clang and warnings as errors, so `make test-install` runs it and
`make test` doesn't.
"""
import shutil
import tempfile
import unittest
from pathlib import Path

from support import ENGINES, ROOT, FolderTest, output_of

CASES = ("ucpu/floats.asm", "a64/gnu-cpp-unistd.s", "rv64/gnu-printf-double.s")


class InstallingTest(FolderTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.shelf = Path(scratch.name)
        clone = cls.shelf / "clone"
        output_of("git", "clone", ROOT.as_uri(), clone)
        output_of("make", "install", "PREFIX=/opt/my trine", f"DESTDIR={cls.shelf}/staged files",
                  "CMAKE_FLAGS=-DCMAKE_C_COMPILER=clang -DTRINE_WERROR=ON", cwd=clone, timeout=1800)
        output_of("make", "package", cwd=clone, timeout=600)
        cls.deb, cls.tarball = (shutil.copy(next(clone.glob(f"build/trine*.{kind}")), cls.shelf)
                                for kind in ("deb", "tar.gz"))
        shutil.rmtree(clone)

    def check(self, prefix):
        for name in ("share/man/man1/trine.1", "share/bash-completion/completions/trine",
                     "share/doc/trine/docs/command-line.md"):
            self.assertTrue((prefix / name).is_file(), name)
        for name in CASES:
            case = ROOT / "tests/cases" / name
            self.write(f"work/{case.name}", case.read_bytes())
            for engine in ENGINES:
                self.assertEqual(output_of(prefix / "bin/trine", case.name, "--engine", engine,
                                           cwd=self.folder / "work"),
                                 case.with_suffix(".out").read_bytes())
        libraries = next(prefix.rglob("libtrine.so")).parent
        output_of("gcc", prefix / "share/doc/trine/examples/library/call_function.c", "-I",
                  prefix / "include", "-L", libraries, f"-Wl,-rpath,{libraries}", "-ltrine", "-o",
                  self.folder / "example")
        self.assertTrue(output_of(self.folder / "example"))

    def test_make_install(self):
        self.check(self.shelf / "staged files/opt/my trine")

    def test_deb(self):
        self.assertIn(b"libc6", output_of("dpkg-deb", "--field", self.deb, "Depends"))
        output_of("dpkg-deb", "--extract", self.deb, self.folder / "root")
        self.check(self.folder / "root/usr")

    def test_tarball(self):
        output_of("tar", "-xf", self.tarball, cwd=self.folder)
        self.check(next(self.folder.glob("trine-*")))


if __name__ == "__main__":
    unittest.main()
