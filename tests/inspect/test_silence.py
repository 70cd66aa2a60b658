"""--check says nothing about what compilers make of correct programs."""
import itertools
import json
import unittest

from support import ROOT, TRIPLES, FolderTest, output_of

BUILDS = list(itertools.product(("a64", "rv64"), ("gcc", "clang"), ("-O0", "-O2")))
LIBRARY_USERS = ("control", "numbers", "printing", "scanning", "strings")


class SilenceTest(FolderTest):
    def check(self, source, arch, compiler, *flags):
        command = ([f"{TRIPLES[arch]}-gcc"] if compiler == "gcc"
                   else ["clang", f"--target={TRIPLES[arch]}"])
        with self.subTest(source=source.name, arch=arch, compiler=compiler, flags=flags):
            output_of(*command, "-w", *flags, "-S", source, "-o", self.folder / "p.s")
            self.trine("p.s", "--check", "--max-instructions", "10M", "--json", "report")
            report = json.loads((self.folder / "report").read_text())
            self.assertIn(report["outcome"], ("exit", "limit"))
            self.assertEqual([d for d in report["diagnostics"] if d["severity"] == "warning"], [])

    def test_workloads(self):
        sources = sorted((ROOT / "bench/workloads").glob("*.c"))
        self.assertTrue(sources)
        for source, build in itertools.product(sources, BUILDS):
            self.check(source, *build)

    def test_programs_that_use_the_library(self):
        for name, build in itertools.product(LIBRARY_USERS, BUILDS[::3]):
            self.check(ROOT / f"tests/os/programs/{name}.c", *build, "-fno-builtin")

    def test_csmith(self):
        for seed, build in enumerate(BUILDS * 2, 1):
            output_of("csmith", "--seed", seed, "-o", f"{seed}.c", cwd=self.folder)
            self.check(self.folder / f"{seed}.c", *build, "-I/usr/include/csmith")


if __name__ == "__main__":
    unittest.main()
