"""Trine's own linker, and the executables and flat images that it makes."""
import unittest

from elf_tools import (EXCEPTIONS_OUTPUT, FEATURES, FEATURES_OUTPUT, GNU_FLAGS, HOSTED, LD_FLAGS,
                       PROGRAMS, ElfTest)
from support import QEMU, TRIPLES, output_of

EXITS = {
    "a64": ".globl _start\n_start: adrp x1, value\nldr w0, [x1, :lo12:value]\n"
           "adrp x1, zero\nldr w1, [x1, :lo12:zero]\nadd w0, w0, w1\nmov x8, 93\nsvc 0\n",
    "rv64": ".globl _start\n_start: lw a0, value\nlw a1, zero_\nadd a0, a0, a1\nli a7, 93\necall\n",
}
EXITS["rv32"] = EXITS["rv64"]
DATA = ".data\n.fill 70000\n.balign 4\nvalue: .word 57\n.bss\n.balign 4\nzero: zero_: .zero 4\n"


class Running(ElfTest):
    def test_sources(self):
        for arch in HOSTED:
            for flags in (["-O0", "-fno-pie"], ["-O2"], ["-O2", "-fPIC"]):
                with self.subTest(arch=arch, flags=flags):
                    sources = [self.compile(arch, source, *flags) for source in FEATURES]
                    self.assertEqual(self.succeed(*sources), FEATURES_OUTPUT)

    def test_objects_and_archives_of_gnu_as(self):
        self.write("unused.c", "int missing(void); int unused(void) { return missing(); }")
        for arch in HOSTED:
            with self.subTest(arch=arch):
                self.tool(arch, "gcc", "-c", "-O2", "-g", "-fcommon", *FEATURES, "unused.c")
                self.tool(arch, "ar", "rcs", f"{arch}.a", "unused.o", "partner.o")
                self.assertEqual(self.succeed(f"{arch}.a", "features.o"), FEATURES_OUTPUT)

    def test_the_real_c_and_cxx_libraries(self):
        for arch in HOSTED:
            parts = [self.tool(arch, "gcc", f"-print-file-name={name}").decode().strip()
                     for name in ("crt1.o", "crti.o", "crtbeginT.o", "libstdc++.a", "libc.a",
                                  "libgcc.a", "libgcc_eh.a", "crtend.o", "crtn.o")]
            for sources, expected in ((FEATURES, FEATURES_OUTPUT),
                                      ([PROGRAMS / "exceptions.cc"], EXCEPTIONS_OUTPUT)):
                with self.subTest(arch=arch, source=sources[0].name):
                    assembly = [self.compile(arch, source, "-O2") for source in sources]
                    self.succeed("build", *parts[:3], *assembly, *parts[3:], "-o", "program")
                    self.assertEqual(output_of(*QEMU[arch], self.folder / "program"), expected)

    def test_one_copy_of_a_group_is_kept(self):
        group = '.section .text.f,"axG",@progbits,f,comdat\n.globl f\nf: mov x0, {}\nret\n'
        self.write("a.s", "_start: bl f\nmov x8, 93\nsvc 0\n" + group.format(7))
        self.write("b.s", group.format(8))
        self.assertEqual(self.trine("a.s", "b.s").returncode, 7)

    def test_a_far_call_goes_through_a_stub(self):
        self.write("a.s", "_start: bl far\nmov x8, 93\nsvc 0\n")
        self.write("b.s", ".globl far\n.set far, 0x30000000\n")
        done = self.trine("a.s", "b.s")
        self.assertEqual(done.returncode, 139)
        self.assertIn(b"0x30000000", done.stderr)

    def test_padding_is_trimmed_as_by_gnu_ld(self):
        self.write("a.s", ".globl _start\n_start: nop\n.balign 16\n1: c.nop\n.balign 8\nj 1b\n"
                          "beqz a0, 2f\n.balign 64\n2: lla a0, 1b\n.balign 4\nret\n")
        self.tool("rv64", "as", "-march=rv64gc", "a.s", "-o", "a.o")
        self.tool("rv64", "ld", *LD_FLAGS["rv64"], "-Ttext=0x400000", "a.o", "-o", "gnu")
        self.succeed("build", "a.o", "-o", "ours")
        ours, gnu = (self.tool("rv64", "objdump", "-d", name).decode().splitlines()[3:]
                     for name in ("ours", "gnu"))
        # The two may order short and long no-operations differently.
        self.assertEqual(*([line for line in lines if "nop" not in line] for lines in (ours, gnu)))

    def test_relocations_of_newer_assemblers(self):
        # The call may be relaxed, so llvm-mc leaves the distance to the linker: 8 + 300 bytes.
        sources = {"rv64": ("riscv64", "+relax", "call end\n.fill 300\nend: ret",
                            ".uleb128 end - _start", b"\xb4\x02", 2),
                   "a64": ("aarch64", "", "ret", "", b"", 0)}
        for arch, (triple, features, code, data, expected, leb_relocations) in sources.items():
            with self.subTest(arch=arch):
                self.write("a.s", f'.globl _start\n_start: {code}\n.section .text.b, "ax"\n'
                                  f"{data}\n.word _start@plt - .\n")
                output_of("llvm-mc-19", f"-triple={triple}", f"-mattr={features}", "-filetype=obj",
                          "a.s", "-o", "a.o", cwd=self.folder)
                relocations = output_of("llvm-readelf-19", "-r", self.folder / "a.o")
                self.assertEqual(relocations.count(b"_ULEB128"), leb_relocations)
                self.assertIn(b"_PLT32", relocations)
                self.succeed("build", "a.o", "-o", "ours")
                loaded = self.loaded_bytes(arch, "ours")
                expected += (4 - len(loaded)).to_bytes(4, "little", signed=True)
                self.assertEqual(loaded[-len(expected):], expected)


class Building(ElfTest):
    def test_executables_run_under_qemu_and_trine(self):
        for arch in TRIPLES:
            with self.subTest(arch=arch):
                self.write("a.s", EXITS[arch] + DATA)
                self.succeed("build", "--arch", arch, "a.s", "-o", "program")
                self.assertEqual(self.status_under_qemu(arch), 57)
                self.assertEqual(self.trine("program").returncode, 57)
                self.assertRegex(self.tool(arch, "nm", "program"), rb"400000 T _start\n")

    def test_executables_tell_data_from_code(self):
        self.write("a.s", ".global _start\n_start: ret\n.word 0xd503201f\nret\n")
        self.succeed("build", "--arch=a64", "a.s", "-o", "program")
        for listing in (self.tool("a64", "objdump", "-d", "program"),
                        self.succeed("dis", "program")):
            self.assertRegex(listing, rb"(?s)ret.*\.word\s+0xd503201f.*ret")

    def test_hex_and_bin_hold_the_same_bytes_as_gnu_ld_makes(self):
        for arch in TRIPLES:
            with self.subTest(arch=arch):
                self.write("a.s", EXITS[arch] + "value: zero: zero_: .fill 70000, 2, 9\n")
                self.tool(arch, "as", *GNU_FLAGS[arch], "a.s", "-o", "gnu.o")
                expected = self.loaded_bytes(arch, self.link(arch, "gnu.o", "-Ttext=0x10000"))
                for kind in ("bin", "hex"):
                    self.succeed("build", "gnu.o", "--base=0x10000", "--format", kind, "-o", kind)
                self.tool(arch, "objcopy", "-I", "ihex", "-O", "binary", "hex", "from_hex")
                for name in ("bin", "from_hex"):
                    self.assertEqual((self.folder / name).read_bytes(), expected)


class Errors(ElfTest):
    def test_link_errors_name_the_line_and_cause(self):
        for first, second, expected in (
                ("bl helpre", ".globl helper\nhelper: ret",
                 r"a\.s:2:.*undefined symbol 'helpre'.*did you mean 'helper'"),
                ("bl prinft", "", r"a\.s:2:.*did you mean 'printf'"),
                ("bl helper", "helper: ret", r"a\.s:2:.*b\.s defines it.*\.globl helper"),
                (".globl f\nf: ret", "\n.globl f\nf: ret", r"b\.s:3:.*'f' is defined in both"),
                ("ldr x0, [x0, :lo12:odd]", ".data\n.byte 1\n.globl odd\nodd: .quad 1",
                 r"a\.s:2:.*'odd' isn't aligned to 8"),
                ("adr x0, far", ".bss\n.zero 2 << 20\n.globl far\nfar:",
                 r"a\.s:2:.*'far' is out of reach"),
                ("adr x0, x\n.section .mine\nx: .word 1", "", r"a\.s:2:.*isn't loaded")):
            with self.subTest(first=first):
                self.write("a.s", f"_start: mov x0, 0\n{first}\n")
                self.write("b.s", second + "\n")
                self.assertRegex(self.refusal("--arch", "a64", "a.s", "b.s"), "(?s)" + expected)

    def test_files_that_cannot_run_are_refused(self):
        self.write("a.c", "int missing(void); int main(void) { return missing(); }")
        self.write("b.c", "int main(void) { return 0; }")
        self.tool("a64", "gcc", "-c", "a.c")
        self.tool("a64", "gcc", "b.c", "-o", "dynamic")
        self.tool("rv64", "gcc", "-c", "b.c")
        self.write("short.o", (self.folder / "a.o").read_bytes()[:200])
        for files, expected in ((["dynamic"], "-static"), (["short.o"], "short.o is damaged"),
                                (["a.o"], "a.o: .text+0x8: undefined symbol 'missing'"),
                                (["a.o", "b.o"], "b.o")):
            with self.subTest(files=files):
                self.assertIn(expected, self.refusal(*files))


if __name__ == "__main__":
    unittest.main()
