"""What the assembler says about bad input, and that it stays within its limits."""
import random
import re
import unittest

from support import FolderTest
from test_language import SOURCES

# The source, where the error is, and parts of what is said.
A64_ERRORS = [
    ("mvo x0, x1", "1:1", "unknown instruction 'mvo'", "did you mean"),
    (".wrod 1", "1:1", "unknown directive '.wrod'", "'.word'"),
    ('msg db "hi"', "1:1", "'db' is another assembler's", ".ascii"),
    (".rodata", "1:1", ".section .rodata"),
    ("mov x0, #1 ; add the numbers", "1:18", "a comment starts with //"),
    (".macro m\n.irp r, 1\nmvo\n.endr\n.endm\nm", "3:1", "in '.irp'", "6:1: note: in 'm'"),
    ("global main", "1:1", "starts with a dot: .global"),
    ('message .asciz "a"', "1:1", "needs a colon: message:"),
    ("mov x0, #1 ; set it up", "1:14", "a comment starts with //"),
    ("mov x0, #1 @ set it up", "1:12", "'@' doesn't start a comment"),
    ("mov x0, x1 # set it up", "1:12", "'#' doesn't start a comment"),
    ("define(count, w19)", "1:1", "m4 FILE"),
    ("0: d65f03c0 ret", "1:4", "if this is a disassembly"),
    ("\x1b[32mret", "1:1", "colour code"),
    ("@ a remark", "1:1", "'@' doesn't start a comment"),
    ("操作完之后, 栈空间是这样的:", "1:1", "if this is a remark"),
    ("a: nop\na: nop", "2:1", "'a' is already defined", "in.s:1:1"),
    ("2nd: nop", "1:1", "must be all digits"),
    ("b 1b", "1:3", "no label '1:' above"),
    ("b 1f", "1:3", "no label '1:' below"),
    ("1$: nop\nf: b 1$", "2:6", "no label '1$:' between"),
    ("1$: nop\n1$: nop", "2:1", "already defined"),
    (".symver a, a@V, gone", "1:17", "local, hidden or remove"),
    (".word 09", "1:7", "is octal"),
    (".word 0FFh", "1:7", "is written 0x"),
    (".word 1.5", "1:7", ".float"),
    (".quad 0x10000000000000000", "1:7", "doesn't fit in 64 bits"),
    (".word 1 / 0", "1:7", "division by zero"),
    (".word 1 / z\nz = 0", "1:7", "division by zero"),
    (".word (1", "1:9", "expected ')'"),
    (".word 1 2", "1:9", "expected the end of the statement"),
    ("a: .word a * 2", "1:10", "needs numbers", "known only when linking"),
    (".word missing >> 2", "1:7", "'missing' is never defined"),
    ("a = b\nb = a\n.word a", "1:1", "depends on itself"),
    (".if later\n.endif\nlater = 1", "1:5", "'later' is not defined above"),
    (".equiv a, 1\n.equiv a, 2", "2:1", "already defined"),
    ('.ascii "open', "1:8", "never closed"),
    ("/* open", "1:1", "never closed"),
    (".byte 'ab'", "1:7", "double quotes"),
    ('.byte "ab"', "1:7", ".ascii"),
    (".balign 3", "1:9", "power of two, not 3"),
    (".align 64", "1:8", "0..30", ".balign"),
    (".space -1", "1:8", "a count must be in"),
    (".bss\n.word 1", "2:1", "only zeros"),
    (".bss\nnop", "2:1", "only zeros"),
    (".struct 0\nnop", "2:1", "after .struct"),
    ('.section .x, "q"', "1:14", "flags are among"),
    (".popsection", "1:1", "no .pushsection"),
    (".if 1", "1:1", "no .endif"),
    (".if 0", "1:1", "no .endif"),
    (".else", "1:1", "no .if"),
    (".if 1\n.else\n.else\n.endif", "3:1", "already had its .else"),
    (".macro m\nnop", "1:1", "no .endm"),
    (".rept 2\nnop", "1:1", "no .endr"),
    (".endm", "1:1", "no .macro"),
    (".macro m a\n.endm\nm 1, 2", "3:6", "too many arguments"),
    (".macro m a:req\n.endm\nm", "3:1", "needs a value for 'a'"),
    (".macro m\n.endm\n.macro M\n.endm", "3:8", "already defined"),
    (".macro m\nl: nop\n.endm\nm\nm", "2:1", "numbered label"),
    (".macro m r\nnop\nmvo \\r\n.endm\n\nm x0", "3:1", "mvo x0", "in.s:6:1"),
    ('.include "absent.s"', "1:10", "can't read 'absent.s'", "-I"),
    ('.incbin "."', "1:9", "isn't an ordinary file"),
    ('.incbin "in.s", 999', "1:17", "bytes to skip"),
    ('.error "stop here"', "1:1", "stop here"),
    ('# 1 "other.h"\nnop\n# 40 "in.s" 2\n\nmvo', "41:1", "unknown instruction"),
    ("nop\n\1", "2:1", "the byte 0x01"),
    (".macro m\nm\n.endm\nm", "2:1", "nested more than 256 deep"),
    ('.include "in.s"', "1:1", "include itself"),
    (".rept 2000000000\nnop\n.endr", "1:1", "more than 256 MiB"),
    (".macro m a\nm \\a\\a\n.endm\nm x", "2:1", "more than 256 MiB"),
    (".word " + "(" * 300, "1:263", "nested more than 256 deep"),
]

RISCV_ERRORS = [
    ("addi a0, a0, #1", "1:1", "'#' starts a comment"),
    ("li a0, 1 ; set it up", "1:12", "a comment starts with #"),
]


class Errors(FolderTest):
    def assemble(self, source, arch="a64"):
        self.write("in.s", source)
        return self.trine("as", "--arch", arch, "in.s", "-o", "out.o")

    def check(self, arch, source, place, *parts):
        with self.subTest(source[:60]):
            done = self.assemble(source, arch)
            errors = done.stderr.decode()
            self.assertEqual(done.returncode, 1, errors)
            self.assertEqual(re.findall(r"^in\.s:(\d+:\d+): error", errors, re.M), [place], errors)
            for part in parts:
                self.assertIn(part, errors)
            self.assertFalse((self.folder / "out.o").exists())

    def test_messages(self):
        for row in A64_ERRORS:
            self.check("a64", *row)
        for row in RISCV_ERRORS:
            self.check("rv64", *row)

    def test_one_run_reports_errors_from_every_stage(self):
        done = self.assemble("mvo x0\nb 1f\nand x0, x0, #five\n.byte big\nfive = 5\nbig = 300\n")
        lines = re.findall(rb"^in\.s:(\d+):\d+: error", done.stderr, re.M)
        self.assertEqual(sorted(lines), [b"1", b"2", b"3", b"4"], done.stderr)

    def test_a_value_that_is_cut_is_a_warning(self):
        done = self.assemble(".byte 256")
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"warning: 256 doesn't fit in 1 byte", done.stderr)

    def test_a_large_file_may_end_anywhere_in_a_page(self):
        for spare in (0, 1, 64):
            done = self.assemble("\n" * ((1 << 20) + 4096 - 9 - spare) + ".word 0x1")
            self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_damaged_sources_give_an_object_or_an_error(self):
        rng = random.Random(2)
        sources = [re.findall(r"\w+|.", source, re.S) for source in SOURCES.values()]
        for _ in range(300):
            pieces = list(rng.choice(sources))
            for _ in range(rng.randrange(1, 6)):
                at = rng.randrange(len(pieces))
                pieces[at:at + rng.randrange(3)] = rng.sample(rng.choice(sources), 2)
            self.write("in.s", "".join(pieces)[:rng.choice([None, rng.randrange(400)])])
            dialect = rng.choice(["gnu", "apple", "listing", "rars", "venus"])
            arch = "rv64" if dialect in ("rars", "venus") else "a64"
            done = self.trine("as", "--arch", arch, "--dialect", dialect, "in.s", "-o", "out.o")
            self.assertEqual(done.returncode, int(b"error: " in done.stderr), done.stderr)


if __name__ == "__main__":
    unittest.main()
