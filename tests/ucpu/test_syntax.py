"""UCPU's source text: comments, symbols, numbers, data and includes."""
import unittest

from support.ucpu import UcpuTest


class Syntax(UcpuTest):
    def test_comments_case_and_line_ends(self):
        self.check("\ufeffCODE\r\n#note\r\n  # it's \"\r\nOut #1 # two\r\nOUT 2;c\r\nout 3//c\r\n"
                   "out ';' ; it's\r\nout '#' #\r\nCMP X0, XZR\r\nB.EQ a\r\nout 0\r\na: b: out 4",
                   "12359354")

    def test_numbers_and_expressions(self):
        values = {"0x1F": 31, "16f": 16, "0xFFu": 255, "010": 10, "0o17": 15, "0B101": 5,
                  "1_0UL": 10, "0xffff_ffff_ffff_ffff": -1,
                  "'A'": 65, "'\\''": 39, "'\\x7f'": 127, "'世'": 0x4E16,
                  "','": 44, "':'": 58, "'['": 91, "7/2*2": 6, "-7%3": -1, "-7/2": -3, "2+3*4": 14,
                  "#-(2 + 3) * +4": -20, "0x7fffffffffffffff + 1": -2**63,
                  "(-0x8000000000000000) / -1": -2**63}
        self.check_each([(f"mov x0, {text} | out x0", value) for text, value in values.items()])
        self.check("out #-2.0e3 | out 1.5E-1", "-20000.15")

    def test_constants(self):
        self.check(".equ A, 2 | .SET B = A * 2 | .equ C -B | out A | out B | out C | "
                   "out D | .equ D=7", "24-47")
        self.check(".equ N, 1 | .equ M, N | .data | a: .db N, L | .equ N, 2 | .equ L, 9 | .text | "
                   "out N | out M | lb x0, [a] | out x0 | lb x0, [a + 1] | out x0", "2119")
        self.check(".data | s: .ascii \"abc\" | e: | .equ SIZE, e - s | .text | out SIZE", "3")
        self.check("out N | out ON", "61", "-D", "N=2*3", "-DON")

    def test_names(self):
        self.check(".equ a, 7 | nop | a: out a", "1")
        self.check("nop | x1: out =x1 | eq: out eq | $a.b_1: out $a.b_1 | A: a: out A", "1234")
        self.check("b eq | out 1 | eq: b al, ne | out 2 | ne: b.al lt | out 3 | lt:", "")
        self.check(".data | .db 0, 0, 0, 0, 0 | both: .db 0 | .text | jmp both | halt | "
                   "both: out both", "5")

    def test_data(self):
        directives = {
            'db 1, 256 + 2, -1': "0102ff", '.BYTE "hi"': "686900", '.db "hi", 0': "68690000",
            'dw 0x1234, "a"': "341261000000", ".word 65537": "0100", "dd 1.5": "0000c03f",
            "dword -2": "feffffff", ".dq -2.0": "00000000000000c0", "qword 'a'": "6100000000000000",
            'ascii "é;", "//"': "c3a93b2f2f", 'asciz "a", "b"': "61006200", 'string ""': "00",
            r'.ascii "\n\t\r\01\\\'\"\x41B"': "0a090d00315c27224142",
            ".db end, 7": "0207",
        }
        for directive, content in directives.items():
            self.check(f"data | {directive} | end: | text | next: lb x0, [x1] | "
                       "uxtb x0, x0 | out x0 | out 10 | inc x1 | cmp x1, end | jl next",
                       "".join(f"{byte}\n" for byte in bytes.fromhex(content)))

    def test_includes(self):
        self.write("lib/a.inc", 'out 1\n  #include <b.inc>\n#include "../p.asm"\n')
        self.write("lib/b.inc", "#include a.inc ; again\nout 2")
        self.check('#include "lib/a.inc" | #include lib/../lib/b.inc | out 3', "123")
        self.write("lib/bad.inc", "nop\ndiv x0, 0\n")
        self.assertIn(b"lib/bad.inc:2:", self.run_text('nop | #include "lib/bad.inc"').stderr)

    def test_what_strict_refuses(self):
        for text, line, printed in [("a: out 1 | a: out a", 2, b"11"),
                                    ("out [x1, 8, 4] | .data | .dq 1, 2", 1, b"2"),
                                    ("out 1 | halt | inc", 3, b"1")]:
            done = self.run_text(text)
            self.assertEqual((done.returncode, done.stdout), (0, printed))
            self.assertRegex(done.stderr.decode(), rf"p.asm:{line}:\d+: warning")
            self.check_fails(text, line, "", "--strict")
        self.check_fails("jal a | a:", 1, "Argument count mismatch for JAL: expected 2, got 1",
                         "--strict")


if __name__ == "__main__":
    unittest.main()
