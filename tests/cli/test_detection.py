"""Working out the machine and the dialect from the text."""
import re
import unittest

from support import ROOT, FolderTest

# A name, a text with | for line ends, and the machine and dialect that it shows.
ROWS = [
    ("a.pl", "li a0, 1|li a7, 1|ecall", "ucpu"),
    ("a.asm", "mov x0, 1|ret", "ucpu"),
    ("a.asm", ".global main|main: mov x0, 1|ret", "ucpu"),
    ("a.asm", "add x0, x1, x2|add x0, x1, x2|add x0, x1, x2|halt", "ucpu"),
    ("a.asm", "li a0, 1|li a7, 1|ecall", "rv32 rars"),
    ("a.asm", "main: addi t0, t0, 1|addi t1, t0, 1|ret", "rv32 rars"),
    ("a.asm", ".global _start|_start: mov x8, #93|svc #0", "a64 gnu"),
    ("a", "mov x0, 1|out x0", "ucpu"),
    ("a.s", ".text|main: MOV W0, #0|RET", "a64 gnu"),
    ("a.s", "main: mov w0, 0|ret", "a64 listing"),
    ("a.s", ".text|f(int):|ret", "a64 listing"),
    ("a.s", ".text|_main: mov w0, 0|ret", "a64 apple"),
    ("a.s", "_start: mov x16, #1|svc 0", "a64 apple"),
    ("a.s", "_start: mov x16, #1|mov x8, #93|svc 0", "a64 gnu"),
    ("a.s", "_start: mov w0, 1 // adrp x0, a@PAGE|/* x|li a7, 1|ecall|*/|svc 0", "a64 gnu"),
    ("a.s", "_start: li a7, 93|ecall", "rv64 gnu"),
    ("a.s", "_start: li a0, 1|ecall", "rv64 gnu"),
    ("a.s", ".text|main: li a7, 93|ecall", "rv64 gnu"),
    ("a.s", '.attribute arch, "rv32i"|_start: li a7, 93|ecall', "rv32 gnu"),
    ("a.s", "_start: li a7, 10|ecall", "rv32 rars"),
    ("a.s", ".equ QUIT, 10|main: addi x17, x0, QUIT|ecall", "rv32 rars"),
    ("a.s", "main: ld a0, 0(sp)|li a7, 1|ecall", "rv64 rars"),
    ("a.s", ".text|li a0, 1|add a0, a0, a0", "rv32 rars"),
    ("a.s", ".macro quit (%n)|li a0, %n|.end_macro", "rv32 rars"),
    ("a.s", "main: li a0, 10|ecall", "rv32 venus"),
    ("a.s", "f: addi sp, sp, -16|sw ra, 12(sp)|ret", "rv32 listing"),
    ("a.s", "f: addi sp, sp, -16|sw s0, 12(sp)|ret", "rv32 listing"),
    ("a.s", "f: addi sp, sp, -16|sd ra, 8(sp)|sw s0, 4(sp)|ret", "rv64 listing"),
    ("a.asm", "mov r0, 1|add r0, r1|push r0|halt", "ucpu"),
    ("a.s", "f: addi a0, a0, 1|ret", "rv64 listing"),
]


class DetectionTest(FolderTest):
    def detected(self, name, text, *options):
        self.write(name, text)
        log = self.trine("dis", name, "--log-level=DEBUG", *options).stderr.decode()
        return " ".join(re.findall(r"(?:the machine is|assembling \S+ in the) (\w+)", log))

    def test_rows(self):
        for name, text, expected in ROWS:
            with self.subTest(name=name, text=text):
                self.assertEqual(self.detected(name, text.replace("|", "\n")), expected)

    def test_options_override(self):
        text = "main: li a7, 10\necall\n"
        self.assertEqual(self.detected("a.s", text, "--arch=rv64"), "rv64 rars")
        self.assertEqual(self.detected("a.s", text, "--dialect=gnu"), "rv64 gnu")
        self.assertEqual(self.detected("a.asm", "ret\n", "--arch=a64"), "a64 listing")

    def test_conflicts_name_both_lines_and_the_option(self):
        rows = [("svc 0|ecall", 1, 2, "--arch"),
                ("adrp x0, a@PAGE|add x0, x0, :lo12:a", 1, 2, "--dialect apple"),
                ("li a7, 1|ecall|li a7, 214|ecall", 2, 4, "--dialect rars")]
        for text, first, second, option in rows:
            with self.subTest(text):
                self.write("a.s", text.replace("|", "\n"))
                done = self.trine("a.s")
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr.decode(),
                                 rf"(?s)a.s:{first}:1: error.*a.s:{second}:1: note.*{option}")

    def test_another_language_gets_one_error(self):
        rows = [("a.s", "f(int):|push rbp|mov DWORD PTR [rbp-4], edi|imul eax, eax|ret", "x86"),
                ("a.s", ".text|f: pushq %rbp|movl $1, %eax|movl $2, -4(%rbp)|ret", "x86"),
                ("a.asm", "main: li $v0, 4|la $a0, text|syscall", "MIPS"),
                ("a.s", "f: mov r0, #1|add r0, r0, r1|bx lr", "32-bit Arm"),
                ("a.c", "int main() {|return 0;|}", "not C or C++")]
        for name, text, language in rows:
            with self.subTest(text):
                done = self.trine(self.write(name, text.replace("|", "\n")).name)
                self.assertEqual((done.returncode, done.stderr.count(b"error:")), (1, 1))
                self.assertIn(language, done.stderr.decode())

    def test_one_wrong_mnemonic_never_changes_the_machine(self):
        cases = [path for path in sorted(ROOT.glob("tests/cases/*/*"))
                 if path.suffix in (".s", ".asm")]
        self.assertTrue(cases)
        for case in cases:
            text = case.read_text()
            for name in {case.name, case.stem + ".asm"}:
                machine = self.detected(name, text)[:2]
                self.assertEqual(machine, case.parent.name[:2], name)
                words = list(re.finditer(r"(?m)^[ \t]+([a-zA-Z]+)\b", text))
                for word in words[:2] + words[-2:]:
                    for slip in ("ecall", "svc", "halt", "mvo"):
                        changed = text[:word.start(1)] + slip + text[word.end(1):]
                        self.assertEqual(self.detected(name, changed)[:2], machine, changed)


if __name__ == "__main__":
    unittest.main()
