"""The ELF objects of `trine as`, held against GNU as and used by GNU ld and lld."""
import random
import re
import unittest

from elf_tools import (EXCEPTIONS_OUTPUT, FEATURES, FEATURES_OUTPUT, HOSTED, PROGRAMS, ElfTest)
from support import QEMU, TRINE, TRIPLES, output_of

LAYOUT = """
    .text 1
late: nop
    .balign 16
    BRANCH start
    .text
start: BRANCH far
    .p2align 3
middle: .space 64 - (middle - start), 0x11
    BRANCH late
    .org middle + 256, 0x22
    .fill GAP, 4, 0x33
far: BRANCH elsewhere
    BRANCH shared
    .globl shared
shared: BRANCH soft
    .weak soft
soft: BRANCH start
    .section .text.other, "ax"
    .balign 4
elsewhere: BRANCH start
    .data
table: .uleb128 far - start, after - table
    .skip 124
after: .sleb128 table - after
    .4byte far - start, late - ., start + 8
    .2byte middle - start
    .bss
    .zero 100000
    .balign 64
zeros: .zero 1
    .section .rodata
    .4byte zeros
"""


class SameBytes(ElfTest):
    def test_compiled_programs(self):
        for arch in HOSTED:
            for source, *flags in ((FEATURES[0], "-O0"), (FEATURES[0], "-O2", "-fPIC", "-g"),
                                   (FEATURES[1], "-O2", "-fno-pie", "-ffunction-sections"),
                                   (PROGRAMS / "exceptions.cc", "-O2", "-g")):
                with self.subTest(arch=arch, source=source.name, flags=flags):
                    self.assert_same_linked(arch, self.compile(arch, source, *flags))

    def test_variable_items_and_subsections(self):
        for arch in TRIPLES:
            for gap in (4, 300, 2000):
                with self.subTest(arch=arch, gap=gap):
                    text = LAYOUT.replace("BRANCH", "cbz x0," if arch == "a64" else "beqz a0,")
                    # GNU as for RISC-V can't make a size or LEB128 of a distance in code.
                    if arch != "a64":
                        text = text.replace("64 - (middle - start)", "8")
                        text = re.sub(r"\.[su]leb128.*", "", text)
                    self.assert_same_linked(arch, self.write("a.s", text.replace("GAP", str(gap))))

    def test_dollar_labels(self):
        self.write("a.s", "1$: j 2$; .La: j 1$; 2$: nop; next: j 1$; nop; 1$: j 1$\n")
        self.assert_same_linked("rv64", "a.s")

    def test_only_the_command_line_lowers_the_alignment_of_text(self):
        for march, option in (("rv64g", "rvc"), ("rv64gc", "norvc")):
            self.write("a.s", f".option rvc; nop; .option {option}; .data; .byte 1\n")
            self.assert_same_linked("rv64", "a.s", f"-march={march}")

    def test_riscv_branches_near_their_limits(self):
        generator = random.Random(1)
        lines = []
        for section, count in enumerate([60] * 300 + [400] * 30 + [6000]):
            lines.append(f'.section .text.s{section}, "ax"')
            for number in range(count):
                span = generator.choice((22, 22, 22, 180, 350))
                target = number + generator.choice((-1, 1)) * (span + generator.randint(-3, 3))
                branch = generator.choice(("beqz a0,", "beqz a0,", "j", "blt a0, a1,"))
                lines += [f".L{section}_{number}: {branch} .L{section}_{target % count}"]
                lines += ["nop"] * generator.randint(2, 6)
        self.assert_same_linked("rv64", self.write("a.s", "\n".join(lines) + "\n"))

    def test_more_sections_than_the_header_can_count(self):
        self.write("a.s", "".join(f'.section .data.s{n},"aw"\ns{n}: .4byte s{n // 2} + {n % 3}\n'
                                  for n in range(33_000)) + ".globl s32999\n")
        self.succeed("as", "--arch", "a64", "a.s", "-o", "ours.o")
        self.assertRegex(self.tool("a64", "readelf", "-sW", "ours.o"), rb"DEFAULT 66002 s32999\n")
        self.write("main.s", "_start: adrp x0, s32999; ldr w0, [x0, :lo12:s32999]\n"
                             "and x0, x0, 3; mov x8, 93; svc 0\n")
        self.assertEqual(self.trine("main.s", "ours.o").returncode, 32999 % 3)


class LinkedByOthers(ElfTest):
    def test_gcc_builds_programs_with_either_linker(self):
        (self.folder / "as").symlink_to(TRINE)
        (self.folder / "ld.lld").symlink_to(output_of("which", "ld.lld").decode().strip())
        cases = (("gcc", FEATURES, FEATURES_OUTPUT),
                 ("g++", [PROGRAMS / "exceptions.cc"], EXCEPTIONS_OUTPUT))
        for arch in HOSTED:
            for driver, sources, expected in cases:
                self.tool(arch, driver, "-B.", "-c", "-O2", "-g", "-fPIC", "-fcommon", *sources)
                objects = [source.stem + ".o" for source in sources]
                self.tool(arch, driver, "-static", *objects, "-o", "by_ld")
                # lld 14 refuses the RISC-V start-up files, so it makes a library without them.
                self.tool(arch, driver, "-fuse-ld=lld", "-B.", "-shared", "-nostartfiles", *objects,
                          "-o", "library.so")
                self.tool(arch, driver, self.folder / "library.so", "-o", "by_lld")
                for name in ("by_ld", "by_lld"):
                    with self.subTest(arch=arch, driver=driver, name=name):
                        self.assertEqual(output_of(*QEMU[arch], "-L", f"/usr/{TRIPLES[arch]}",
                                                   self.folder / name), expected)


class Promotion(ElfTest):
    def test_aarch64_branches_past_their_reach_run(self):
        self.write("a.s", """
            .globl _start
        _start: mov x0, 0
            tbz x0, 3, 1f
        2:  cmp x0, 1
            b.ne 4f
            cbnz x0, 3f
            .skip 40000
        1:  add x0, x0, 1
            tbnz x0, 0, 2b
            .skip 1100000
        3:  add x0, x0, 40
        4:  mov x8, 93
            svc 0
        """)
        self.succeed("build", "a.s", "-o", "program")
        self.assertEqual(self.status_under_qemu("a64"), 41)

    def test_far_riscv_branches_need_a_scratch_register(self):
        for branch in ("beqz a0,", "j"):
            self.write("a.s", f".globl _start\n_start: li a0, 0\n{branch} 1f\n.skip 1100000\n"
                              "1: li a0, 9\nli a7, 93\necall\n")
            self.assertRegex(self.refusal("build", "a.s", "-o", "program"),
                             r"(?s)a\.s:3:.*out of reach.*--scratch")
            self.succeed("build", "a.s", "--scratch", "t6", "-o", "program")
            self.assertEqual(self.status_under_qemu("rv64"), 9)

    def test_a_distance_that_is_needed_at_once_pins_a_branch(self):
        text = "a: tbz x0, 0, far\nb:\n.if b - a != 4\n.error\n.endif\n.skip {}\nfar:\n"
        self.assert_same_linked("a64", self.write("a.s", text.format(32760)))
        self.assertRegex(self.refusal("as", self.write("a.s", text.format(32764)), "-o", "a.o"),
                         r"(?s)a\.s:1:.*32768 bytes is not in -32768\.\.32764.*can't grow")


class Errors(ElfTest):
    def test_each_names_its_line_and_cause(self):
        for text, line, cause in (
                ("nop\n.org 2\n", 2, "backwards"),
                ("a: b a\nb: .space 8 - (c - b)\nc:\n", 2, "depends on itself"),
                ("a: b z\n.skip 1000\nz: .byte z - a\n", 3, "1004 doesn't fit in 1 byte"),
                (".data\na: .text\n.word missing - a\n", 3, "'missing', which is undefined"),
                (".byte somewhere\n", 1, "address of 'somewhere' doesn't fit"),
                ("b a\n.byte 1\na:\n", 1, "isn't aligned to 4"),
                ("adr x0, a\n.skip 1 << 20\na:\n", 1, "'a' is out of reach: 1048580"),
                (".bss\n.quad x\n", 2, "zeros")):
            with self.subTest(text=text):
                message = self.refusal("as", "--arch", "a64", self.write("a.s", text), "-o", "a.o")
                self.assertRegex(message, rf"a\.s:{line}:.*{re.escape(cause)}")


if __name__ == "__main__":
    unittest.main()
