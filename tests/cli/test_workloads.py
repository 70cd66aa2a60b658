"""Each workload, as gcc and clang write it for both machines, prints what QEMU prints.

QEMU runs the gcc -O2 build. The workloads have no undefined behaviour and nothing is fused, so
every build of one must print the same.
"""
import unittest

from support import QEMU, ROOT, TRINE, TRIPLES, FolderTest, output_of

WORKLOADS = sorted((ROOT / "bench/workloads").glob("*.c"))


class WorkloadsTest(FolderTest):
    def check_machine(self, arch):
        compilers = {"gcc": [f"{TRIPLES[arch]}-gcc"],
                     "clang": ["clang", f"--target={TRIPLES[arch]}"]}
        assembly, executable = self.folder / "program.s", self.folder / "program"
        self.assertTrue(WORKLOADS)
        for source in WORKLOADS:
            output_of(*compilers["gcc"], "-O2", "-ffp-contract=off", "-static", source,
                      "-o", executable, "-lm")
            expected = output_of(*QEMU[arch], executable)
            for name, compiler in compilers.items():
                for level in ("-O0", "-O2"):
                    with self.subTest(workload=source.stem, compiler=name, level=level):
                        output_of(*compiler, level, "-ffp-contract=off", "-S", source,
                                  "-o", assembly)
                        self.assertEqual(output_of(TRINE, assembly), expected)

    def test_a64(self):
        self.check_machine("a64")

    def test_rv64(self):
        self.check_machine("rv64")


if __name__ == "__main__":
    unittest.main()
