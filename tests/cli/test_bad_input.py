"""The limits of docs/limits.md, and a host that runs short of disk, memory or readers."""
import os
import subprocess
import unittest

from support import ROOT, TRINE, FolderTest, run

EXIT = "_start: li a0, 7\n li a7, 93\n ecall\n"


def numbered(count, line):
    return "".join(line.format(number, number + 1) for number in range(count))


def names(count):
    return ", ".join(f"p{number}" for number in range(count))


# The file's name, the limit, a source that goes as far as a number, and what is said past it.
COUNTED = [
    ("a.s", 256, lambda n: numbered(n, ".macro m{0}\nm{1}\n.endm\n").replace(f"m{n}\n", "") +
     "m0\n", "nested more than 256"),
    ("a.s", 256, lambda n: ".rept 1\n" * n + "nop\n" + ".endr\n" * n, "nested more than 256"),
    ("a.s", 256, lambda n: f".macro m {names(n)}\n.endm\n", "at most 256 parameters"),
    ("a.s", 256, lambda n: ".word " + "(" * n + "1" + ")" * n, "nested more than 256"),
    ("a.s", 1 << 20, lambda n: f'.file {n} "a.c"\n', "0..1048576"),
    ("a.S", 200, lambda n: "#if " + "(" * n + "1" + ")" * n + "\n#endif\n", "nested more than 200"),
    ("a.S", 1000, lambda n: f"#define F({names(n)})\n", "at most 1000 parameters"),
    ("a.asm", 256, lambda n: "mov x0, " + "(" * n + "1" + ")" * n, "nested more than 256"),
]

REFUSED = [
    ("a.s", ".space 2 << 30", "2 GiB"),
    ("a.s", ".fill 1 << 28, 8", "2 GiB"),
    ("a.s", ".org 2 << 30", "2 GiB"),
    ("a.s", ".bss\n.space 1 << 30\n.space 1 << 30", "2 GiB"),
    ("a.s", ".comm a, 2 << 30", "0..2147418112"),
    ("a.s", ".p2align 31", "0..30"),
    ("a.s", ".rept 2000000000\nnop\n.endr", "256 MiB"),
    ("a.s", numbered(50, ".eqv s{0}, s{1} + s{1}\n") + "s50 = 1\n.word s0", "256 MiB"),
    ("a.s", numbered(100, ".eqv s{0}, s{1}\n") + "s100 = 1\n.word s0", "more than 64"),
    ("a.s", numbered(1001, "s{0} = s{1} * 3\n") + "s1001 = 0", "more than 1000"),
    ("a.s", ".data\n" + numbered(250, "a{0}: .space b{1} - a{1}\nb{0}:\n") +
     "a250: .byte 1\nb250:", "more than 200"),
    ("a.s", '.include "a.s"\n' * 2, "nested more than 256"),
    ("a.S", '#include "a.S"\n' * 2, "nested more than 200"),
    ("a.S", numbered(40, "#define A{0} A{1} A{1}\n") + "A0", "16 MiB a line"),
    ("a.asm", "nop " + "1, " * 255 + "1", "at most 255 operands"),
]


class InputLimitsTest(FolderTest):
    def assemble(self, name, source, *options):
        self.write(name, source)
        command = ["build"] if name.endswith(".asm") else ["as", "--arch=rv64"]
        return self.trine(*command, name, "-o", "out", *options)

    def check_refused(self, done, text):
        self.assertEqual(done.returncode, 1, done.stderr[:400])
        self.assertIn(text, done.stderr.decode())

    def test_each_side_of_a_limit(self):
        for name, limit, source, text in COUNTED:
            with self.subTest(source(2)):
                done = self.assemble(name, source(limit))
                self.assertEqual((done.returncode, done.stderr[:400]), (0, b""))
                self.check_refused(self.assemble(name, source(limit + 1)), text)

    def test_refusals_name_the_limit(self):
        for name, source, text in REFUSED:
            with self.subTest(source[:40]):
                self.check_refused(self.assemble(name, source), text)

    def test_ucpu_includes(self):
        for number in range(202):
            self.write(f"{number}.asm", f'#include "{number + 1}.asm"\n' * (number < 201))
        self.assertEqual(self.assemble("a.asm", '#include "2.asm"\nhalt\n').returncode, 0)
        self.check_refused(self.assemble("a.asm", '#include "1.asm"\n'), "nested more than 200")

    def test_file_size(self):
        os.truncate(self.write("huge.s", ""), (1 << 30) + 1)
        self.check_refused(self.trine("huge.s"), "limit of 1024 MiB")

    def test_the_memory_limit_holds_while_assembling(self):
        os.truncate(self.write("blob", ""), 3 << 20)
        for filling in (".space 3 << 20", ".org . + (3 << 20)", ".space later",
                        '.incbin "blob"', ".byte 1\n.p2align 22"):
            for start in ('.section s{0}, "a"', ".data {0}"):
                with self.subTest(filling, start=start):
                    self.write("a.s", EXIT + numbered(8, f"{start}\n{filling}\n") +
                               "later = 3 << 20\n")
                    self.check_refused(self.trine("a.s", "--mem-size=8M"),
                                       "together hold more than the memory limit of 8388608")
                    self.assertEqual(self.trine("a.s").returncode, 7)

    def test_the_memory_limit_holds_while_expanding(self):
        doubling = "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(10))
        for name, text in (("a.s", ".rept 1000000\n1:\n.endr\n"),
                           ("a.s", ".macro m\n1:\n.endm\n.rept 100000\nm\n.endr\n"),
                           ("a.S", "#define A0 1:\n" + doubling + "A10\n" * 200)):
            with self.subTest(text[:20]):
                self.write(name, EXIT + text)
                self.check_refused(self.trine(name, "--mem-size=16M"), "an eighth of --mem-size")
                self.assertEqual(self.trine(name).returncode, 7)

    def test_the_time_limit_holds_while_assembling(self):
        self.write("a.s", EXIT + ".rept 10000\n.rept 10000\na = 1\n.endr\n.endr\n")
        done = self.trine("a.s", "--timeout=0.001")
        self.assertEqual(done.returncode, 124)
        self.assertIn(b"time limit", done.stderr)


class LineEndsTest(FolderTest):
    def test_carriage_returns_alone_end_lines(self):
        for name in ("ucpu/strings.asm", "a64/gnu-cpp-unistd.s", "a64/apple-clang-output.s",
                     "rv64/rars-macros-eqv.s"):
            with self.subTest(name):
                case = ROOT / "tests/cases" / name
                done = self.trine(self.write(case.name, case.read_bytes().replace(b"\n", b"\r")))
                self.assertEqual((done.stdout, done.stderr),
                                 (case.with_suffix(".out").read_bytes(), b""))


class ShortageTest(FolderTest):
    def setUp(self):
        super().setUp()
        self.write("a.s", EXIT + ".space 100000\n")
        self.write("old", "old")

    def check(self, script, text):
        before = sorted(os.listdir(self.folder))
        done = run("sh", "-c", script, TRINE, cwd=self.folder)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn(text, done.stderr.decode())
        self.assertEqual((self.folder / "old").read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), before)

    def test_each_output(self):
        for command in ("as -o", "build -o", "dis -o", "--json", "--log-level=INFO --log-file"):
            with self.subTest(command):
                self.check(f'"$0" {command} /dev/full a.s', "No space left")
                self.check(f'ulimit -f 0; "$0" {command} old a.s', "can't write 'old'")
                self.check(f'"$0" {command} no/where a.s', "can't write 'no/where'")

    def test_a_listing_that_no_one_takes(self):
        self.check('"$0" dis a.s >/dev/full', "No space left")
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        done = subprocess.run([TRINE, "dis", self.folder / "a.s"], stdout=writer)
        self.assertEqual(done.returncode, 1)


if __name__ == "__main__":
    unittest.main()
