"""A fault names its line, its cause and the calls that led to it, on both engines."""
import re
import unittest

from support import ENGINES, TRIPLES, FolderTest, output_of

# A text with | for line ends, the exit status, the line to blame, and what the report must say.
MISTAKES = {
    "a value used as an address": [
        (".data|n: .word 12|.text|_start: lw t0, n|lw a0, 4(t0)", 139, 5,
         "can't read 4 bytes at 0x10", "t0 = 0xc (12)", "a.s:4:9: note: t0 was loaded",
         "holds a value, not an address", "use la"),
        (".data|n: .quad 12|.text|_start: ldr x1, n|str x0, [x1]", 139, 5,
         "can't write 8 bytes at 0xc", "x1 holds a value", "adr"),
        (".text|main: mov x0, 42|bl puts|ret", 139, 3, "puts can't read at 0x2a", "x0 = 0x2a"),
        ("_start: li t0, 40|jalr t0", 139, 2, "no code to run at 0x28", "t0 holds a value")],
    "a null pointer": [("_start: mov x1, 0|ldr x0, [x1, 8]", 139, 2, "x1 is 0, a null pointer")],
    "a word loaded as 64 bits": [
        (".data|p: .word p, 7|.text|_start: ld t0, p|lw a0, (t0)", 139, 5, ".word loaded as 64")],
    "running off an array": [
        (".data|a: .word 1|.text|_start: la t0, a|1: lw a0, (t0)|addi t0, t0, 4|j 1b", 139, 5,
         "gone too far")],
    "a store to .text": [
        ("_start: adr x1, n|str w0, [x1]|n: .word 0", 139, 2, "'n', in .text", ".data directive"),
        ("_start: la t0, n|sw a0, (t0)|.section .rodata|n: .word 0", 139, 2, ".rodata can't be")],
    "code in .data": [
        (".data|_start: mov x0, 1|svc 0", 139, 2, "code in .data can't run", ".text directive"),
        ("_start: call f|.data|f: li a0, 1|ret", 139, 1, "'f', in .data", ".text directive")],
    "an unbalanced stack": [
        (".text|main: stp x29, x30, [sp, -16]!|stp xzr, xzr, [sp, -16]!|ldp x29, x30, [sp], 16|ret",
         139, 5, "x30 doesn't hold the return address", "the stack is unbalanced"),
        ("_start: 1: ld a0, (sp)|addi sp, sp, 16|j 1b", 139, 1, "the stack is unbalanced")],
    "endless recursion": [
        ("_start: call f|f: addi sp, sp, -16|sd ra, 8(sp)|call f|ld ra, 8(sp)|addi sp, sp, 16|ret",
         139, 3, "stack overflow", " times)\n    _start at a.s:1")],
    "ret from _start": [
        ("_start: mov x0, 0|ret", 139, 2, "nothing called _start", "mov x8, #93"),
        ("_start: li a0, 0|ret", 139, 2, "nothing called _start", "li a7, 93")],
    "no exit call": [
        ("_start: mov x0, 1|mov x1, 2", 132, 2, "ran past its last instruction", "exit call"),
        ("_start: mov x0, 1|ldr x1, =0x100000000", 132, 2, "ran past its last instruction"),
        ("_start: li a0, 1|li a1, 2", 132, 2, "ran past its last instruction", "li a7, 93"),
        (".text|main: mov w0, 1", 132, 2, "main ran past its last instruction", "a return")],
    "code after an odd-length string": [
        ('_start: b next|.ascii "abcd"|next: mov x0, 1|.asciz "ab"|mov x8, 93|svc 0', 132, 3,
         "ran past"),
        ('.text|.ascii "abc"|_start:|mov x8, 93|svc 0', 135, 4, "odd length", ".balign 4"),
        ('_start: call f|.asciz "hi"|f: li a0, 0|ret', 139, 3, "'f' comes after data of an odd")],
    "running into data": [
        ('_start: mov x0, 1|.ascii "Hello, world"', 139, 1, "a.s:2:1: note: the bytes of this data",
         "exit call")],
    "a bad address for a service": [
        ("main: li a0, 5|li a7, 4|ecall", 139, 3, "system call can't read at 0x5", "a0 = 0x5")],
    "an unsaved return address": [
        (".text|f: ret|main: bl f|mov w0, 0|ret", 124, None,
         "a.s:3:7: note: this call overwrote x30", "the return address isn't saved"),
        ("_start: call f|g: ret|f: li a0, 1|call g|ret", 124, None, "store ra on the stack")],
    "a device of RARS's": [("li t0, 0xffff0000|lw a0, (t0)", 139, 2, "need a window")],
    "a trap": [("_start: brk 0", 133, 1, "trap"), ("_start: li a0, 1|ebreak", 133, 2, "trap")],
    "abort": [(".text|main: li a0, 1|call abort", 134, 3, "abort")],
}

NESTED_CALLS = """\
#include <stdlib.h>
#define KEPT __attribute__((noinline))
int *volatile nowhere;
volatile int sink;
KEPT int leaf(int n) { return nowhere[n]; }
KEPT int deep(int n) { if (n == 0) sink = leaf(n); else sink = deep(n - 1); return sink; }
KEPT int compare(const void *a, const void *b) { char v[sink + 5000]; v[sink] = 1;
                                                 return deep(3) + *(volatile char *)v; }
int main(void) { int v[] = {2, 1}; qsort(v, 2, sizeof *v, compare); return v[0]; }
"""


def frames(errors):
    return re.findall(r"(?m)^    (\w+) (?:at \S+|\(built in\))( \(\d+ times\))?$", errors)


class FaultsTest(FolderTest):
    def test_mistakes(self):
        for mistake, rows in MISTAKES.items():
            for text, status, line, *phrases in rows:
                self.write("a.s", text.replace("|", "\n") + "\n")
                for engine in ENGINES:
                    with self.subTest(mistake, text=text, engine=engine):
                        done = self.trine("a.s", "--engine", engine, "--max-instructions=10M")
                        errors = done.stderr.decode()
                        self.assertEqual(done.returncode, status, errors)
                        self.assertRegex(errors, rf"(?m)^a.s:{line or '[0-9]+'}:\d+: error: ")
                        for phrase in phrases:
                            self.assertIn(phrase, errors)

    def test_output_that_libc_holds_comes_first(self):
        self.write("a.s", '.text\nmain: la a0, t\n call printf\n ld a0, (x0)\nt: .asciz "kept"\n')
        done = self.trine("a.s")
        self.assertEqual((done.returncode, done.stdout), (139, b"kept"))

    def test_backtrace_of_compiled_code(self):
        source = self.write("a.c", NESTED_CALLS)
        expected = [("leaf", ""), ("deep", ""), ("deep", " (3 times)"), ("compare", ""),
                    ("qsort", ""), ("main", "")]
        for arch in ("a64", "rv64"):
            for level in ("-O0", "-O2"):
                output_of(f"{TRIPLES[arch]}-gcc", level, "-S", source, "-o", self.folder / "a.s")
                for engine in ENGINES:
                    with self.subTest(arch=arch, level=level, engine=engine):
                        errors = self.trine("a.s", "--engine", engine).stderr.decode()
                        self.assertEqual(frames(errors), expected, errors)

    def test_backtrace_names_functions_not_loop_labels(self):
        self.write("a.s", "_start: bl outer\nouter: str x30, [sp, -16]!\nagain: bl inner\n"
                          " b again\ninner: mov x0, 0\nloop: ldr x0, [x0]\n b loop\n")
        self.assertIn("backtrace:\n    inner at a.s:6\n    outer at a.s:3\n    _start at a.s:1\n",
                      self.trine("a.s").stderr.decode())

    def test_backtrace_of_ucpu(self):
        self.write("a.asm", "main: call f\n halt\nf: push x1\n"
                            "loop: div x0, x1\n jnz loop\n pop x1\n ret\n")
        done = self.trine("a.asm")
        self.assertEqual(done.returncode, 1)
        self.assertIn("backtrace:\n    f at a.asm:4\n    main at a.asm:1\n", done.stderr.decode())


if __name__ == "__main__":
    unittest.main()
