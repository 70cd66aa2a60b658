"""`trine dis`: its listing agrees with objdump's, and --source gives the same bytes again."""
import re
import unittest

from support import ROOT, TRINE, TRIPLES, FolderTest, output_of

AWKWARD = {
    "a64": """\
.globl _start
_start: adrp x0, value
        ldr x1, =0x123456789
        adr x2, 1f + 1
        cbz x0, _start
        bl other
1:      b .
        .ascii "odd"
        .balign 4
other:  .inst 0xffffffff
        ret
.data
value:  .xword other, 5
.bss
        .space 40
""",
    "rv64": """\
.option norelax
.option rvc
.globl _start
_start: la a0, value
        beqz a0, 1f
.option norvc
        addi a0, a0, 1
        beqz a0, _start
.option rvc
1:      call other
        .ascii "odd!"
other:  j _start
.data
value:  .dword other, 5
"""}
INSTRUCTION = re.compile(r"(?m)^ *([0-9a-f]+):\t([0-9a-f]+) *\t(\S+)")


class DisassemblyTest(FolderTest):
    def tool(self, arch, name, *arguments):
        return output_of(f"{TRIPLES[arch]}-{name}", *arguments, cwd=self.folder)

    def ours(self, *arguments):
        return output_of(TRINE, *arguments, cwd=self.folder)

    def compile(self, arch, workload):
        self.tool(arch, "gcc", "-O2", "-c", "-fno-asynchronous-unwind-tables", "-o", "a.o",
                  *(["-mno-relax"] if arch == "rv64" else []), ROOT / "bench/workloads" / workload)

    def contents(self, arch, path):
        return self.tool(arch, "objdump", "-s", "-j.text", "-j.text.startup", "-j.rodata",
                         "-j.data", path).split(b"\n", 3)[3]

    def linked_contents(self, arch, path):
        self.tool(arch, "ld", "--no-relax", "--unresolved-symbols=ignore-all", "-znoexecstack",
                  path, "-o", "linked")
        return self.contents(arch, "linked")

    def check_round_trip(self, arch):
        self.write("again.s", self.ours("dis", "--source", "a.o"))
        self.ours("as", "again.s", "-o", "again.o")
        self.assertEqual(self.contents(arch, "again.o"), self.contents(arch, "a.o"))
        self.assertEqual(self.linked_contents(arch, "again.o"), self.linked_contents(arch, "a.o"))

    def test_listing(self):
        for arch in AWKWARD:
            with self.subTest(arch):
                self.compile(arch, "nbody.c")
                listing = self.ours("dis", "a.o").decode()
                expected = INSTRUCTION.findall(self.tool(arch, "objdump", "-dz", "a.o").decode())
                self.assertGreater(len(expected), 100)
                self.assertEqual(INSTRUCTION.findall(listing), expected)
                self.assertIn("<main>:", listing)
                self.assertRegex(listing, r"R_\w+CALL\w+ (__)?printf")

    def test_source_of_compiled_objects(self):
        for arch in AWKWARD:
            for workload in ("bytecode.c", "nbody.c", "sha256.c"):
                with self.subTest(arch=arch, workload=workload):
                    self.compile(arch, workload)
                    self.check_round_trip(arch)

    def test_source_with_data_among_code(self):
        for arch, text in AWKWARD.items():
            with self.subTest(arch):
                self.tool(arch, "as", self.write("a.s", text), "-o", "a.o")
                self.check_round_trip(arch)

    def test_source_of_executables(self):
        for arch, text in AWKWARD.items():
            with self.subTest(arch):
                self.ours("build", self.write("a.s", text), "-o", "first")
                self.ours("dis", "--source", "first", "-o", "again.s")
                self.ours("build", "again.s", "-o", "second")
                self.assertEqual(self.contents(arch, "second"), self.contents(arch, "first"))

    def test_each_member_of_an_archive(self):
        self.compile("a64", "sieve.c")
        self.tool("a64", "ar", "rcs", "lib.a", "a.o")
        self.assertEqual(INSTRUCTION.findall(self.ours("dis", "lib.a").decode()),
                         INSTRUCTION.findall(self.tool("a64", "objdump", "-dz", "lib.a").decode()))


if __name__ == "__main__":
    unittest.main()
