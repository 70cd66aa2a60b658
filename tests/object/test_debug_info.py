"""Line tables and unwind data, as readelf and GDB read them."""
import re
import subprocess
import time
import unittest

from elf_tools import FEATURES, HOSTED, PROGRAMS, ElfTest
from support import QEMU, TRINE, TRIPLES, output_of

EVERY_RULE = """
    .cfi_sections .eh_frame, .debug_frame
one: .cfi_startproc
    .cfi_personality 0x9b, routine
    .cfi_lsda 0x1b, data
    .cfi_undefined 5
    nop
    .cfi_def_cfa 8, 32
    .cfi_offset 9, -16
    .cfi_offset 70, -24
    .cfi_offset 10, 8
    .cfi_remember_state
    .skip 300
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset 11, 8
    .cfi_val_offset 12, -8
    .cfi_val_offset 12, 8
    .skip 2000
    .cfi_restore_state
    .cfi_adjust_cfa_offset -64
    .cfi_def_cfa 2, -16
    .cfi_register 13, 14
    .skip 300000
    .cfi_restore 9, 70
    .cfi_same_value 10
    .cfi_def_cfa_register sp
    .cfi_escape 0x0e, 0x10
    nop
    .cfi_endproc
two: .cfi_startproc simple
    .cfi_signal_frame
    .cfi_return_column 7
    .cfi_def_cfa 2, 0
    nop
    .cfi_endproc
    .rept 2
    .cfi_startproc
    .cfi_remember_state
    nop
    .cfi_restore_state
    .cfi_endproc
    .endr
    .data
routine: .4byte 0
data: .4byte 0
"""

VIEWS = """
    .file 1 "folder/first.c"
    .file 2 "second.h"
    .loc 1 10 3 view -0
    .loc 1 11 view .LVU1
    nop
    nop
    .loc 2 2000 7 is_stmt 0 view .LVU2
    .p2align 2
1:  .loc 1 5 1 is_stmt 1 discriminator 300 view .LVU3
    BRANCH 1b
    .loc 1 6 view .LVU4
    .p2align 2
    .loc 1 7 view .LVU5
    .loc 1 7 view .LVU6
    .p2align 5
    .loc 1 8 view .LVU7
    .loc 1 9 prologue_end
    .loc 1 3
    .skip 4000
    nop
    .section .text.other, "ax"
    .loc 2 1 epilogue_begin
    nop
    .data
    .uleb128 .LVU1, .LVU2, .LVU3, .LVU4, .LVU5, .LVU6, .LVU7
    .2byte .LVU5
"""


class DebugInfo(ElfTest):
    def rows(self, arch, name):
        """The file, line, address, view and is_stmt of each row."""
        text = self.tool(arch, "readelf", "-W", "--debug-dump=decodedline", name).decode()
        rows = [line.split() for line in text.splitlines() if re.search(r" \d+ +(0x\w+|0)\b", line)]
        self.assertGreater(len(rows), 1)
        # GNU as moves on by RISC-V rows in a way that makes readelf miscount their views.
        return rows if arch == "a64" else [row[:3] + [row[-1] == "x"] for row in rows]

    def assert_same_rows(self, arch):
        self.assertEqual(self.rows(arch, self.link(arch, "ours.o")),
                         self.rows(arch, self.link(arch, "gnu.o")))

    def test_compiled_line_tables(self):
        for arch in HOSTED:
            for source, version in ((FEATURES[0], 4), (PROGRAMS / "exceptions.cc", 5)):
                with self.subTest(arch=arch, version=version):
                    assembly = self.compile(arch, source, "-O2", f"-gdwarf-{version}")
                    self.assemble_both(arch, assembly, f"--gdwarf-{version}")
                    self.assert_same_rows(arch)

    def test_views_across_padding(self):
        self.assert_same_linked("a64", self.write("a.s", VIEWS.replace("BRANCH", "cbz x0,")))
        self.assert_same_rows("a64")

    def test_every_frame_rule(self):
        for arch in TRIPLES:
            with self.subTest(arch=arch):
                self.assert_same_linked(arch, self.write("a.s", EVERY_RULE))
                ours, gnu = (self.tool(arch, "readelf", "-wf", f"{name}.o.elf")
                             for name in ("ours", "gnu"))
                self.assertEqual(ours.decode(), gnu.decode())

    def test_hand_written_source(self):
        self.write("more.s", "\n nop\n")
        self.write("a.s", '.macro twice\n nop\n nop\n.endm\nf: nop\n\n twice\n.include "more.s"\n'
                          '.section .text.b, "ax"\n# 40 "made.S"\n\ng: nop\n')
        for arch in TRIPLES:
            for flag in ("-g", "--gdwarf-5"):
                with self.subTest(arch=arch, flag=flag):
                    self.succeed("as", "--arch", arch, flag, "a.s", "-o", "ours.o")
                    name = self.link(arch, "ours.o")
                    self.assertEqual([" ".join(row[:2]) for row in self.rows(arch, name)],
                                     ["a.s 5", "a.s 7", "more.s 2", "made.S 41"])
                    said = output_of("gdb-multiarch", "-batch", "-ex", "info line *f",
                                     "-ex", "info line *g", self.folder / name)
                    self.assertRegex(said, rb'(?s)Line 5 of "a\.s".*Line 41 of ".*made\.S"')

    def test_prefix_maps(self):
        self.write("private/a.s", "f: nop\n")
        self.succeed("as", "--arch=a64", "-g", f"--debug-prefix-map={self.folder}=/unused",
                     f"--debug-prefix-map={self.folder.resolve()}=/source",
                     self.folder.resolve() / "private/a.s", "-o", "ours.o")
        self.assertNotIn(bytes(self.folder.resolve()), (self.folder / "ours.o").read_bytes())
        said = self.tool("a64", "readelf", "--debug-dump=info,line", "ours.o")
        self.assertRegex(said, rb"DW_AT_comp_dir +: /source\n")
        self.assertRegex(said, rb"DW_AT_name +: /source/private/a.s\n")

    def test_built_executables_keep_their_debugging_data(self):
        self.write("a.c", "int other(void);\nint _start(void) {\n  return other();\n}\n")
        self.write("b.c", "int value = 5;\n\nint other(void) {\n  return value;\n}\n")
        for arch in HOSTED:
            self.tool(arch, "gcc", "-g", "-c", "b.c")
            self.succeed("build", self.compile(arch, "a.c", "-g"), "b.o", "-o", "program")
            said = output_of("gdb-multiarch", "-batch", "-ex", "info line _start", "-ex",
                             "info line other", "-ex", "print value", self.folder / "program")
            self.assertRegex(said, rb'(?s)Line 2 of ".*a\.c".*Line [34] of ".*b\.c".*= 5')

    def test_gdb_unwinds_and_names_lines(self):
        (self.folder / "as").symlink_to(TRINE)
        self.write("a.c", "int inner(int n) {\n  char room[200];\n  __builtin_trap();\n}\n"
                          "int outer(int n) {\n  return inner(n + 1) + 1;\n}\n"
                          "int main(void) {\n  return outer(3) + 1;\n}\n")
        for arch in HOSTED:
            self.tool(arch, "gcc", "-B.", "-g", "-fomit-frame-pointer", "-static", "a.c", "-o", "a")
            socket = self.folder / f"{arch}.socket"
            with subprocess.Popen([*QEMU[arch], "-g", socket, self.folder / "a"],
                                  stderr=subprocess.DEVNULL) as qemu:
                try:
                    while not socket.exists() and qemu.poll() is None:
                        time.sleep(0.01)
                    said = output_of("gdb-multiarch", "-batch", "-ex", f"target remote {socket}",
                                     "-ex", "continue", "-ex", "backtrace", self.folder / "a")
                finally:
                    qemu.kill()
            self.assertRegex(said, rb"inner \(n=4\) at a\.c:3\n.*outer \(n=3\) at a\.c:6\n"
                                   rb".*main \(\) at a\.c:9")

    def test_misuse_names_its_line(self):
        start = ".cfi_startproc\n"
        for text, line, cause in (
                ("nop\n.cfi_offset 1, 8\n", 2, "needs a .cfi_startproc"),
                ("\n" + start, 2, "has no .cfi_endproc"),
                (start * 2, 2, "has no .cfi_endproc"),
                (start + ".cfi_offset x1, 4\n", 2, "not a multiple of 8"),
                (start + ".cfi_restore_state\n", 2, "needs a .cfi_remember_state"),
                (start + ".cfi_lsda 1, x\n", 2, "fixed size"),
                (".loc 1 1\n", 1, "no .file has the number 1"),
                ('.file 1 "a"\n.file 1 "b"\n', 2, 'already "a"'),
                ('.file 1 "a"\n.loc 1 1 colour\n', 2, "expected is_stmt"),
                ('.file 1 "a"\n.loc 1 1 view 0\n.loc 1 2 view 0\n', 3, "view here is 1")):
            with self.subTest(text=text):
                message = self.refusal("as", "--arch", "a64", self.write("a.s", text), "-o", "a.o")
                self.assertRegex(message, rf"a\.s:{line}:.*{re.escape(cause)}")


if __name__ == "__main__":
    unittest.main()
