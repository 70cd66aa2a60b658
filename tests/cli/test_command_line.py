"""Options, exit statuses, diagnostics, limits, reports and output files."""
import json
import os
import pty
import signal
import subprocess
import unittest

from support import ENGINES, QEMU, ROOT, TRINE, TRIPLES, FolderTest, output_of, run

EXIT = "_start: li a0, {}\n li a7, 93\n ecall\n"
SPIN = "_start: li a0, 0\nspin: addi a0, a0, 1\n j spin\n"
CHATTER = '_start: li a0, 1\n la a1, text\n li a2, 3\n li a7, 64\n ecall\n j _start\n' \
          '.data\ntext: .ascii "ab\\n"\n'
READ = "_start: li a0, 0\n addi a1, sp, -8\n li a2, 1\n li a7, 63\n ecall\n li a7, 93\n ecall\n"
FUNCTIONS = """\
add(long, long):
    add x0, x0, x1
    ret
negate:
    neg w0, w0
    ret
norm:
    fmul d0, d0, d0
    fmadd d0, d1, d1, d0
    fsqrt d0, d0
    ret
half:
    fmov s1, 0.5
    fmul s0, s0, s1
    ret
rest:
    add x0, x0, 1
    ret
length:
    b strlen
"""


class UsageTest(FolderTest):
    def test_bad_command_lines_give_2_and_name_the_cause(self):
        self.write("a.s", EXIT.format(0))
        rows = [([], "no input file"), (["a.s", "--frob"], "unknown option --frob"),
                (["a.s", "--arch"], "--arch needs a value"), (["a.s", "--arch=x86"], "'x86'"),
                (["a.s", "--strict=1"], "takes no value"), (["a.s", "--timeout", "0"], "above 0"),
                (["a.s", "--timeout", "nan"], "above 0"), (["a.s", "--seed", "-1"], "whole number"),
                (["a.s", "--mem-size", "1X"], "whole number"), (["a.s", "--mem-size=0"], "small"),
                (["a.s", "--max-output", "99999999999999G"], "too large"),
                (["a.s", "--call", "f(1,"], "--call"), (["a.s", "--call", "(foo) f()"], "cast"),
                (["build", "a.s"], "-o"), (["a.s", "-o", "x"], "-o goes with"),
                (["as", "-EB", "a.s"], "big-endian"), (["as", "--frob"], "unknown option")]
        for arguments, text in rows:
            with self.subTest(arguments):
                done = self.trine(*arguments)
                self.assertEqual((done.returncode, done.stdout), (2, b""))
                self.assertIn(text, done.stderr.decode())

    def test_help_and_version(self):
        self.assertIn(b"--max-instructions", output_of(TRINE, "--help"))
        self.assertIn(b"--defsym", output_of(TRINE, "as", "--help"))
        self.assertRegex(output_of(TRINE, "--version"), rb"^trine \d+\.\d+\.\d+\n$")

    def test_a_clean_run_says_nothing_and_gives_the_guests_status(self):
        done = self.trine("-", stdin=EXIT.format(42).encode())
        self.assertEqual((done.returncode, done.stdout, done.stderr), (42, b"", b""))

    def test_missing_files_are_all_named(self):
        done = self.trine("one.s", "two.s")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"File 'one.s' not found", done.stderr)
        self.assertIn(b"File 'two.s' not found", done.stderr)

    def test_words_after_two_dashes_are_the_guests(self):
        self.write("a.s", ".text\nmain: ldr x0, [x1, 16]\n b puts\n")
        self.assertEqual(self.trine("--seed=1", "a.s", "--", "one", "--help").stdout, b"--help\n")

    def test_definitions_and_includes(self):
        self.write("lib/status.inc", ".equ STATUS, BASE + 2\n")
        self.write("a.s", '.include "status.inc"\n' + EXIT.format("STATUS"))
        self.write("b.S", "#if __riscv_xlen == 64\n" + EXIT.format("BASE") + "#endif\n")
        self.assertEqual(self.trine("a.s", "-I", "lib", "-DBASE=5").returncode, 7)
        self.assertEqual(self.trine("b.S", "-D", "BASE=5").returncode, 5)

    def test_log_levels_and_the_log_file(self):
        self.write("a.s", EXIT.format(0))
        self.assertIn(b"the machine is rv64", self.trine("a.s", "--log-level", "info").stderr)
        self.assertNotIn(b".text", self.trine("a.s", "--log-level", "INFO").stderr)
        self.assertEqual(self.trine("a.s", "--log-level=DEBUG", "--log-file=log").stderr, b"")
        self.assertIn("gnu dialect", (self.folder / "log").read_text())

    def test_registers(self):
        self.write("a.s", "_start: li s1, -2\n li a7, 93\n ecall\n")
        self.assertRegex(self.trine("a.s", "--regs").stderr, rb"s1 .*= 0xfffffffffffffffe  -2\n")

    def test_the_examples_run(self):
        for path, text in (("ucpu/primes.asm", b" 2 3 5 7 11 13 17 19 23 29 31 37 41 43 47\n"),
                           ("a64/hello.s", b"is 42\n"), ("riscv/fibonacci.s", b"is 832040\n")):
            self.assertTrue(output_of(TRINE, ROOT / "examples" / path).endswith(text), path)


class DiagnosticsTest(FolderTest):
    def test_layout(self):
        self.write("a.asm", "main:\n\tjle main ; é\n")
        lines = self.trine("a.asm").stderr.decode().splitlines()
        self.assertEqual(lines[:3], ["a.asm:2:2: error: Unknown instruction: jle",
                                     "    2 |         jle main ; é", "      |         ^~~"])
        self.assertTrue(lines[3].startswith("hint: "))

    def test_users_text_stays_text(self):
        self.write("a\x1b.s", b"_start: li a0, 1\n frob a0 # \x1b[2J\x07\xff\xc2\x9b\xe2\x80\xae\n")
        errors = self.trine("a\x1b.s", "--json", "r").stderr.decode("ascii")
        self.assertIn(r"\x1b[2J\x07\xff\u009b\u202e", errors)
        report = json.loads((self.folder / "r").read_text())
        self.assertEqual(report["diagnostics"][0]["file"], r"a\x1b.s")

    def test_a_long_line_is_cut_around_the_span(self):
        self.write("a.s", "_start: li a0, 1;" + " " * 100000 + "frob a0" + " " * 100000 + "\n")
        errors = self.trine("a.s").stderr
        self.assertIn(b"frob a0", errors)
        self.assertLess(len(errors), 1000)

    def test_the_macro_call_and_the_include_are_shown(self):
        self.write("m.inc", ".macro step\n frob a0\n.endm\n step\n")
        self.write("a.s", '_start: li a0, 1\n.include "m.inc"\n')
        self.assertRegex(self.trine("a.s").stderr.decode(),
                         r"(?s)m.inc:2:2: error.*m.inc:4:2: note: in 'step'.*a.s:2:\d+: note: incl")

    def test_errors_are_capped(self):
        self.write("a.s", "_start: li a0, 1\n" + " frob a0\n" * 500)
        errors = self.trine("a.s").stderr
        self.assertEqual(errors.count(b"a.s:"), 100)
        self.assertIn(b"only the first 100", errors)

    def on_terminal(self, **environment):
        reader, writer = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        subprocess.run([TRINE, "missing.s"], stderr=writer, env=environment, cwd=self.folder)
        return os.read(reader, 4096)

    def test_colour_only_on_a_terminal_and_without_no_color(self):
        self.assertIn(b"\x1b[", self.on_terminal())
        self.assertNotIn(b"\x1b[", self.on_terminal(NO_COLOR="1"))
        self.assertNotIn(b"\x1b[", self.trine("missing.s").stderr)


class CallTest(FolderTest):
    def test_arguments_and_results(self):
        self.write("f.s", FUNCTIONS)
        rows = [("add(1, 2)", "3"), ("add(long, long)(-5, 0x10)", "11"), ("add('a', 1)", "98"),
                ("(int) negate(5)", "-5"), ("negate(5)", "4294967291"),
                ("(unsigned long) add(-1, 0)", "18446744073709551615"),
                ("(double) norm(3.0, 4.0)", "5"), ("(float)half(0.2f)", "0.1"),
                (r'length("a, (b)\n\"")', "8"), ('(char *) rest("hello")', "ello")]
        self.write("n.s", "negate: neg w0, w0\n ret\n")
        self.assertIn(b"this result is -3", self.trine("n.s", "--call", "negate(3)").stderr)
        self.assertEqual(self.trine("n.s", "--call", "(int) negate(3)").stderr, b"")
        for call, result in rows:
            with self.subTest(call):
                done = self.trine("f.s", "--call", call)
                self.assertEqual((done.returncode, done.stdout.decode()), (0, result + "\n"))

    def test_other_machines(self):
        self.write("f.s", "twice: add a0, a0, a0\n ret\n")
        self.write("f.asm", "twice: add x0, x0\n ret\n")
        for arguments in (["f.s"], ["f.s", "--arch=rv32"], ["f.asm"]):
            self.assertEqual(self.trine(*arguments, "--call", "twice(-4)").stdout, b"-8\n")

    def test_without_an_entry_point_the_functions_are_listed(self):
        self.write("f.s", FUNCTIONS)
        for arguments, text in (([], "--call 'add("), (["--call", "sub(1)"], "'sub'")):
            done = self.trine("f.s", *arguments)
            self.assertEqual(done.returncode, 1)
            self.assertIn(text, done.stderr.decode())
            self.assertIn("add(long, long), negate, norm, half, rest, length", done.stderr.decode())


class LimitsTest(FolderTest):
    def report(self, source, *arguments):
        self.write("a.s", source)
        done = self.trine("a.s", "--json", "report", *arguments)
        report = json.loads((self.folder / "report").read_text())
        self.assertEqual(report["status"], done.returncode)
        return done, report

    def test_outcomes(self):
        rows = [(EXIT.format(3), "exit", 3, 3), (EXIT.format("a b"), "error", 1, 0),
                ("_start: li a0, 8\n ld a0, (a0)\n", "fault", 139, 1)]
        for source, outcome, status, count in rows:
            with self.subTest(outcome):
                _, report = self.report(source)
                self.assertEqual((report["outcome"], report["status"], report["instructions"]),
                                 (outcome, status, count))
                self.assertEqual([entry["line"] for entry in report["diagnostics"]],
                                 {"exit": [], "error": [1], "fault": [2]}[outcome])

    def test_instructions(self):
        for engine in ENGINES:
            done, report = self.report(SPIN, "--max-instructions", "1M", "--engine", engine)
            self.assertEqual((report["outcome"], report["status"], report["instructions"]),
                             ("limit", 124, 1000000))
            self.assertIn(b"a.s:3:", done.stderr)

    def test_output(self):
        done, report = self.report(CHATTER, "--max-output", "1K")
        self.assertEqual((report["status"], done.stdout), (124, (b"ab\n" * 400)[:1024]))

    def test_time_in_a_loop(self):
        for engine in ENGINES:
            done, report = self.report(SPIN, "--timeout", "0.2", "--engine", engine)
            self.assertEqual((report["outcome"], report["status"]), ("limit", 124))
            self.assertIn(b"time limit", done.stderr)

    def start(self, *arguments):
        process = subprocess.Popen([TRINE, *arguments], cwd=self.folder, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def test_time_while_blocked(self):
        self.write("read.s", READ)
        self.write("chatter.s", CHATTER)
        for name in ("read.s", "chatter.s", "-"):
            with self.subTest(name):
                self.assertEqual(self.start(name, "--timeout=0.2", "--json=r").wait(60), 124)
                self.assertEqual(json.loads((self.folder / "r").read_text())["outcome"], "limit")
                (self.folder / "r").unlink()

    def test_ctrl_c_shows_where_the_program_was(self):
        self.write("a.s", CHATTER.replace("j _start", "spin: j spin"))
        process = self.start("a.s")
        self.assertEqual(process.stdout.readline(), b"ab\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), 130)
        self.assertRegex(process.stderr.read(), rb"a.s:[56]:\d+: error: interrupted")

    def test_a_closed_pipe_ends_the_run(self):
        self.write("a.s", CHATTER)
        process = self.start("a.s")
        process.stdout.close()
        self.assertEqual(process.wait(60), 141)

    def test_no_io_silences_the_guest(self):
        self.write("a.s", CHATTER.replace("j _start", "li a7, 93\n ecall"))
        done = self.trine("a.s", "--no-io")
        self.assertEqual((done.returncode, done.stdout), (3, b""))


class OutputTest(FolderTest):
    def test_an_input_is_never_overwritten(self):
        texts = {"a.s": '.include "b.inc"\n', "b.inc": EXIT.format(0)}
        for name, text in texts.items():
            self.write(name, text)
        (self.folder / "link").symlink_to("a.s")
        os.link(self.folder / "a.s", self.folder / "twin")
        for command in (["as", "-o"], ["build", "-o"], ["dis", "-o"], ["--json"], ["--log-file"]):
            for name in ("a.s", "link", "twin", "b.inc"):
                with self.subTest(command=command, name=name):
                    done = self.trine(*command, name, "a.s", "--arch=rv64")
                    self.assertEqual(done.returncode, 1)
                    self.assertIn(b"one of the inputs", done.stderr)
        self.assertEqual({name: (self.folder / name).read_text() for name in texts}, texts)

    def test_a_failure_leaves_the_old_file_and_no_other(self):
        self.write("bad.s", "li a0, 1\n frob a0\n")
        self.write("big.s", "li a0, 1\n.space 100000\n")
        self.write("old.o", "old")
        self.assertEqual(self.trine("as", "bad.s", "-o", "old.o").returncode, 1)
        done = run("sh", "-c", 'ulimit -f 8; exec "$0" as big.s -o old.o', TRINE, cwd=self.folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"can't write 'old.o'", done.stderr)
        self.assertEqual(sorted(os.listdir(self.folder)), ["bad.s", "big.s", "old.o"])
        self.assertEqual((self.folder / "old.o").read_text(), "old")
        self.assertIn(b"No such file", self.trine("as", "big.s", "-o", "no/where.o").stderr)

    def test_executables_run_under_qemu_and_trine(self):
        self.write("a.s", EXIT.format(9))
        self.assertEqual(self.trine("build", "a.s", "-o", "a").returncode, 0)
        self.assertEqual(run(*QEMU["rv64"], self.folder / "a").returncode, 9)
        self.assertEqual(self.trine("a").returncode, 9)

    def test_a_program_that_needs_libc_is_told_how_to_link(self):
        for source in ("_start: call puts\n", "main: li a0, 0\n ret\n"):
            self.write("a.s", source)
            done = self.trine("build", "a.s", "-o", "a")
            self.assertEqual(done.returncode, 1)
            self.assertIn(b"-static", done.stderr)

    def test_flat_images(self):
        self.write("a.s", "here: .xword here\n")
        self.trine("build", "a.s", "--format=bin", "--base=0x1000", "-o", "a.bin")
        self.assertEqual((self.folder / "a.bin").read_bytes(), (0x1000).to_bytes(8, "little"))
        self.trine("build", "a.s", "--format=hex", "-o", "a.hex")
        self.assertIn(":00000001FF", (self.folder / "a.hex").read_text())

    def test_code_cin_spellings(self):
        self.write("a.pl", "output 7\n")
        self.assertEqual(self.trine("a.pl", "--compile-only", "-o", "a.bin").stdout, b"")
        self.assertEqual(self.trine("a.pl", "--compile", "-o", "b.bin").stdout, b"7")
        self.assertEqual(self.trine("a.bin", "--no-native").stdout, b"7")
        self.assertEqual(self.trine("b.bin", "--jit").stdout, b"7")
        self.assertIn(b"out", self.trine("a.bin", "--disasm").stdout.lower())

    def test_gcc_uses_it_as_its_assembler(self):
        source = self.write("a.c", "__thread int n = 6; int main(void) { return n; }\n")
        (self.folder / "as").symlink_to(TRINE)
        for arch in ("a64", "rv64"):
            with self.subTest(arch):
                output_of(f"{TRIPLES[arch]}-gcc", "-B", self.folder, "-O2", "-g", "-fPIC", "-pipe",
                          "-Wa,--noexecstack", "-static", source, "-o", self.folder / "a")
                self.assertEqual(run(*QEMU[arch], self.folder / "a").returncode, 6)

    def test_its_name_chooses_the_machine(self):
        self.write("a.s", "ret\n")
        for name, machine in (("riscv64-linux-gnu-as", 243), ("aarch64-linux-gnu-as", 183)):
            (self.folder / name).symlink_to(TRINE)
            output_of(self.folder / name, "a.s", cwd=self.folder)
            self.assertEqual((self.folder / "a.out").read_bytes()[18], machine)


if __name__ == "__main__":
    unittest.main()
