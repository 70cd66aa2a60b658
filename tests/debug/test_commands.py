"""trine debug without a terminal: its commands on every machine, and going back in time."""
import re
import unittest
from pathlib import Path

from support import ENGINES, ROOT, TRINE, TRIPLES, FolderTest, output_of, run
from support.debugging import PROGRAMS

PROMPT = "(trine) "


class DebuggerTest(FolderTest):
    def converse(self, arguments, exchanges):
        """Each exchange is a command, then the patterns that its reply must have, in order."""
        script = "".join(f"{command}\n" for command, *_ in exchanges)
        done = self.trine("debug", *arguments, stdin=script.encode())
        replies = done.stderr.decode().split(PROMPT)[1:]
        self.assertEqual(len(replies), len(exchanges), done.stderr.decode())
        for (command, *patterns), reply in zip(exchanges, replies):
            reply = reply.partition("\n")[2]
            self.assertRegex(reply, "(?s)" + ".*".join(patterns or ["^"]), command)
            if not any("error" in pattern for pattern in patterns):
                self.assertNotIn("error", reply, command)
        return done

    def on_every_machine(self, exchanges, output=None):
        for arch, (name, text, register) in PROGRAMS.items():
            for engine in ENGINES:
                with self.subTest(arch=arch, engine=engine):
                    self.write(name, text)
                    done = self.converse(
                        [name, "--arch", arch, "--engine", engine, "--jit-threshold", 1],
                        [[part.replace("REG", register) for part in row] for row in exchanges])
                    if output is not None:
                        self.assertEqual(done.stdout, output)


class Commands(DebuggerTest):
    def test_moving_both_ways(self):
        self.on_every_machine([
            ("until 8", ":8: "), ("step", r"^twice at a\.\w+:21: "), ("bt", ":21\n", "#1 .*:8\n"),
            ("finish", ":9: "), ("p REG", "= 6 "), ("next 2", ":11: "), ("", ":13: "),
            ("back 4", ":9: "), ("back", ":22: "), ("reverse-finish", ":8: "), ("p REG", "= 3 "),
            ("next", ":9: "), ("reverse-next", ":8: "), ("rc", "beginning", ":5: "),
            ("back", "beginning"), ("c", "exited"), ("rs 3",), ("restart", ":5: "),
            ("c", "exited"), ("step", "exited")], output=b"12\n")

    def test_breakpoints(self):
        self.on_every_machine([
            ("b twice if REG < 3", "breakpoint 1, twice at .*:21 if"),
            ("c", "breakpoint 1", ":21: "), ("p REG", "= 2 "), ("c",), ("p REG", "= 1 "),
            ("b 4", "breakpoint 2, main at .*:5"), ("rc", "breakpoint 1"), ("p REG", "= 2 "),
            ("rc", "breakpoint 2"), ("d twice", "deleted breakpoint 1"),
            ("info", "^breakpoint 2[^\n]*\nat instruction 0;"), ("c", "exited")])

    def test_watchpoints(self):
        self.on_every_machine([
            ("watch total", "watchpoint 1"), ("c", "changed 0 to 6", ":13: "),
            ("c", "changed 6 to 10"), ("rc", "will change 6 to 10", ":12: "),
            ("p [total]", "= 6 "), ("d",), ("rwatch total",), ("c", "watchpoint 2", ":11: "),
            ("d 2",), ("watch REG if REG == 6",), ("rc", "will change 3 to 6", ":21: ")])

    def test_a_change_in_the_past_takes_effect_and_is_remembered(self):
        self.on_every_machine([
            ("c", "exited"), ("set REG = 1", "error: the program has ended"), ("restart",),
            ("until twice",), ("set REG = 50", "afresh", "= 50 "), ("set [total] = 1000",),
            ("c", "exited"), ("restart",), ("until 15",), ("p [total]", "= 1106 "),
            ("c", "exited")], output=b"12\n1106\n")

    def test_code_cin_commands(self):
        name, text, _ = PROGRAMS["ucpu"]
        self.write(name, text)
        done = self.trine(name, "--step", stdin=b"s\ns\ns\np x0\nreverse\np X0\nb twice\nc\n"
                          b"p regs\nd 1\nc\np mem 0 8\nq\ns\n")
        self.assertRegex(done.stderr.decode(), r"(?s)x0 = 3 .*X0 = 0 .*x19   3.*"
                         r"000000 0c 00 00 00 00 00 00 00 .*\(trine\) q\n$")

    def test_expressions(self):
        self.write("a.s", ".data\nv: .byte 0xfe, 0xff, 0xff, 0xff, 1, 0, 0, 0\n.text\n_start: nop")
        self.converse(["a.s", "--arch", "a64"], [
            ("p 2 + 3 * 4 - 10 / 3 % 2", "= 13 "), ("p 1 << 4 | 6 & 3 ^ 1", "= 19 "),
            ("p -8 >> 1", "= -4 "), ("p !0 && (3 >= 4 || ~0 == -1)", "= 1 "),
            ("p 'a' + 0b11 + #0x10", "= 116 "), ("p (1 << 63) / -1", "= -9223372036854775808 "),
            ("p byte[v]", "= 254 "), ("p half[v]", "= 65534 "), ("p word[v]", "= -2 "),
            ("p *v", "0x1fffffffe"), ("set x1 = -1",), ("set w1 = -2",), ("p $x1", "0xfffffffe\\)"),
            ("set d0 = 1.5", "0x3ff8000000000000"), ("set s1 = -2", "0xc0000000"),
            ("set flags = 0b0110", "N=0 Z=1 C=1 V=0"), ("set byte[v + 1] = 7",),
            ("x v 2", " fe 07  ")])

    def test_bad_commands_say_why(self):
        name, text, _ = PROGRAMS["rv64"]
        self.write(name, text)
        self.converse([name], [(command, f"^error: .*{reason}") for command, reason in [
            ("stpe", "did you mean 'step'"), ("p totl", "did you mean 'total'"), ("p", "missing"),
            ("p (1", "missing"), ("p 1 2", "unexpected '2'"), ("p 1/0", "division by zero"),
            ("p [0]", "no memory at 0x0"), ("p 99999999999999999999", "64 bits"),
            ("p " + "(" * 5000, "nested"), ("p 1" + "+1" * 5000, "at most"), ("s 0", "at least"),
            ("b total", "no instruction"), ("b 999", "no code from line"), ("b z.s:1", "z.s"),
            ("b main if", "missing"), ("d 7", "no such"), ("watch total 9999", "1 to 4096"),
            ("watch 0", "no memory"), ("set zero = 1", "always zero"), ("set total = 1", r"\["),
            ("x sp 0", "size"), ("p \x1b[2J", r"\\x1b")]])

    def test_going_back_from_a_fault(self):
        self.write("a.s", "_start: mov x1, sp\nmov x1, 8\nldr x0, [x1]\nmov x8, 93\nsvc 0\n")
        exchanges = [("c", "a.s:3:1: error: bad address"), ("s", "error: bad address"),
                     ("watch x1",), ("rc", "to 8", ":2: "), ("d",), ("c", "error: bad address")]
        self.assertEqual(self.converse(["a.s"], exchanges).returncode, 139)
        exchanges += [("set x1 = sp",), ("c", "exited with status 1"), ("restart",),
                      ("c", "exited with status 1")]
        self.assertEqual(self.converse(["a.s"], exchanges).returncode, 1)

    def test_recursion(self):
        self.converse([ROOT / "examples/riscv/fibonacci.s", "--call", "fibonacci(20)"], [
            ("until 12",), ("next", ":13: "), ("p a0", "= 4181 "), ("rn", ":12: "),
            ("p a0", "= 19 "), ("b 10 if a0 == 15",), ("c",), ("bt", r"\(5 times\)"),
            ("frame", "32 bytes", r"sp\+24", "return address +7", r"sp\+16 . 16 ", "saved s0"),
            ("d",), ("finish", ":13: "), ("p a0", "= 610 "), ("c", "the call returned 6765")])

    def test_a_frame_older_than_the_tracked_stretch_keeps_its_values(self):
        self.converse([ROOT / "examples/riscv/fibonacci.s"], [
            ("until 28",), ("frame", "main, 16 bytes", r"sp\+8 . 0x3f0000")])

    def test_built_in_functions_write_frames_and_set_off_watchpoints(self):
        self.write("a.s", 'main: stp x29, x30, [sp, -32]!\nadr x0, f\nadd x1, sp, 16\nbl scanf\n'
                   'ldp x29, x30, [sp], 32\nret\nf: .asciz "%ld"\n')
        self.write("input", "77\n")
        self.converse(["a.s", "--input", "input"], [
            ("s",), ("watch sp + 16",), ("c", "0 to 77", ":5: "),
            ("frame", r"sp\+16 . 77 [^\n]* 4 bl scanf"), ("rc", "built-in scanf"), ("bt", ":4\n")])

    def test_input_follows_the_command_that_needs_it(self):
        self.write("a.s", "li a7, 5\necall\nli a7, 1\necall\n")
        done = self.trine("debug", "a.s", "--dialect", "rars", stdin=b"c\n42\nrestart\nc\n")
        self.assertEqual((done.stdout, done.stderr.count(b"exited")), (b"42", 2))

    def test_limits(self):
        self.write("a.s", "_start: add x0, x0, 1\nb _start\n")
        done = self.converse(["a.s", "--max-instructions", "20M"], [
            ("c", "error: .*limit"), ("p x0", "= 10000000 "), ("back 2",), ("p x0", "= 9999999 ")])
        self.assertEqual(done.returncode, 124)
        for options in (["--timeout", 1], ["--check"], ["--gdb", 65536]):
            self.assertEqual(self.trine("debug", "a.s", *options).returncode, 2)

    def test_the_tutorial(self):
        blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs/debugging.md").read_text(), re.S)
        invocation, transcript = "".join(blocks).split("\n", 1)
        commands = "".join(re.findall(r"^\(trine\) (.*\n)", transcript, re.M))
        done = run(TRINE, *invocation.split()[2:], stdin=commands.encode(), cwd=ROOT)
        self.assertEqual(done.stderr.decode(), transcript)
        self.assertTrue(done.stdout.endswith(b"\naverage: 9\n"))


class History(DebuggerTest):
    def test_a_replay_takes_the_same_course_and_leaves_the_world_alone(self):
        source = Path(__file__).parent / "programs/stateful.c"
        self.write("input", "1 2 3 4 5 6\n")
        for arch, register, name, flag in [("a64", "x0", "a.s", "-S"), ("rv64", "a0", "a.s", "-S"),
                                           ("a64", "x0", "a.elf", "-static")]:
            output_of(f"{TRIPLES[arch]}-gcc", "-O1", flag, source, "-o", self.folder / name)
            for options in (["--engine", "jit"], ["--engine", "interp"], ["--history-size", "8M"]):
                with self.subTest(arch=arch, name=name, options=options):
                    self.write("log.txt", "")
                    look = f"p {register}\nframe\n"
                    script = ("b mark\n" + f"c\n{look}" * 6 + "c\n" + f"rc\n{look}" * 6 +
                              "restart\n" + f"c\n{look}" * 6 + "c\n")
                    done = self.trine("debug", name, "--input", "input", *options,
                                      stdin=script.encode())
                    digests = re.findall(r"^\w0 = (\S+)", done.stderr.decode(), re.M)
                    first = digests[:6]
                    self.assertEqual(len(set(first)), 6)
                    self.assertEqual(digests, first + first[::-1] + first)
                    self.assertEqual(done.stdout.decode(),
                                     "".join(f"read {n}\n" for n in range(1, 7)) + "goodbye\n")
                    self.assertEqual((self.folder / "log.txt").read_text(), "round\n" * 6)

    def extent(self, text, size):
        """Where history starts, and its size in KiB, at the end of a run and after going there."""
        self.write("a.s", text)
        done = self.trine("debug", "a.s", "--history-size", size, stdin=b"c\ninfo\nrc\nc\ninfo\n")
        self.assertEqual((done.returncode, done.stderr.count(b"exited")), (0, 2), done.stderr)
        extents = re.findall(r"from (\d+) to \d+ in (\d+) KiB", done.stderr.decode())
        return int(extents[0][0]), max(int(used) for _, used in extents)

    def test_checkpoints_are_thinned_to_fit(self):
        fills = ("_start: mov x3, 400\n1: ldr x0, =big\nmov x1, 1 << 17\n2: str x3, [x0], 8\n"
                 "subs x1, x1, 1\nb.ne 2b\nsubs x3, x3, 1\nb.ne 1b\nmov x0, 0\nmov x8, 93\nsvc 0\n"
                 ".bss\nbig: .space 1 << 20\n")
        self.assertGreater(self.extent(fills, "256M")[1], 8192)
        start, used = self.extent(fills, "4M")
        self.assertEqual(start, 0)
        self.assertLessEqual(used, 4096)

    def test_a_full_journal_loses_the_oldest_history(self):
        reads = ("main: adr x0, name\nmov x1, 0\nbl open\nmov x19, x0\nmov x20, 200\n"
                 "1: mov x0, x19\nldr x1, =buffer\nmov x2, 1 << 14\nbl read\n"
                 "mov x3, 1 << 18\n2: subs x3, x3, 1\nb.ne 2b\nsubs x20, x20, 1\nb.ne 1b\n"
                 'mov x0, 0\nbl exit\nname: .asciz "/dev/urandom"\n.bss\nbuffer: .space 1 << 14\n')
        self.assertEqual(self.extent(reads, "256M")[0], 0)
        for size in (2048, 64, 1):
            start, used = self.extent(reads, f"{size}K")
            self.assertGreater(start, 0)
            self.assertLessEqual(used, size)


if __name__ == "__main__":
    unittest.main()
