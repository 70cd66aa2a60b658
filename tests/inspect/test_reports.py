"""--frames, --trace and --profile, on programs whose behaviour can be worked out by hand."""
import json
import re
import unittest

from support import ENGINES, ROOT, TRIPLES, FolderTest, output_of

SLOT = re.compile(r" *sp\+(\d+) │ (.*?) *│ *(\d+) (.{1,14}) *(\d*)")
COUNT = re.compile(r" *(\d+) +[\d.]+% .{16} (.*)")

RECURSIVE = """main: addi sp, sp, -16
    sd ra, 8(sp)
    li a0, 5
    call down
    li a0, 2
    call down
    ld ra, 8(sp)
    addi sp, sp, 16
    ret
down: beqz a0, 1f
    addi sp, sp, -16
    sd ra, 8(sp)
    mv t0, a0
    sw t0, 4(sp)
    addi a0, a0, -1
    call down
    ld ra, 8(sp)
    addi sp, sp, 16
1:  ret
"""
PUSHING = ("main: mov x1, 7\n mov x5, 9\n call f\n halt\n"
           "f: push x5\n push x1\n pop x1\n pop x5\n ret\n")


class ReportTest(FolderTest):
    def report(self, source, *options, name="p.s", **more):
        path = self.write(name, source) if isinstance(source, str) else source
        return self.trine(path.name if path.parent == self.folder else path, *options,
                          **more).stderr.decode()

    def frames(self, source, *options, **more):
        """For each title, its slots as (offset, size, value, meaning, line)."""
        text = self.report(source, "--frames", *options, **more)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        return {part.splitlines()[0]:
                [(int(offset), int(size), value, meaning.strip(), int(line or 0))
                 for offset, value, size, meaning, line in SLOT.findall(part)]
                for part in text.split("\n\n")}

    def test_every_slot_of_a_call(self):
        self.assertEqual(self.frames(ROOT / "examples/a64/frames.s"), {
            "main: 48 bytes": [(40, 8, "(the C library)", "return address", 3),
                               (32, 8, "0", "saved x29", 3), (28, 4, "0", "local", 5),
                               (24, 4, "", "unused", 0), (16, 8, "3", "local (result)", 10),
                               (12, 4, "0", "local", 8), (0, 12, "", "unused", 0)],
            "add: 16 bytes": [(8, 8, "1", "argument x0", 18), (0, 8, "2", "argument x1", 19)]})

    def test_recursion_is_folded(self):
        frames = self.frames(RECURSIVE)
        self.assertEqual(list(frames), ["main: 16 bytes", "down: 16 bytes, 9 calls, up to 6 deep"])
        self.assertEqual(frames["down: 16 bytes, 9 calls, up to 6 deep"][1:],
                         [(4, 4, "1", "argument a0", 14), (0, 4, "", "unused", 0)])

    def test_a_pushed_return_address_is_the_callees(self):
        self.assertEqual(self.frames(PUSHING, name="p.asm"), {
            "main: no frame": [],
            "f: 24 bytes": [(16, 8, "main+3", "return address", 3), (8, 8, "9", "saved x5", 5),
                            (0, 8, "7", "argument x1", 6)]})

    def test_arrays_stack_arguments_and_host_writes(self):
        self.write("p.c", """int scanf(const char *, ...);
            long ninth(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
              return i; }
            int main(void) {
              int n, squares[100];
              scanf("%d", &n);
              for (int i = 0; i < 100; i++) squares[i] = 11 + i * i;
              return ninth(1, 2, 3, 4, 5, 6, 7, 8, 99) + squares[n]; }""")
        for arch in ("a64", "rv64"):
            output_of(f"{TRIPLES[arch]}-gcc", "-S", "p.c", cwd=self.folder)
            main = next(iter(self.frames(self.folder / "p.s", stdin=b"42").values()))
            slots = [slot[1:4] for slot in main]
            self.assertIn((400, "11, ...", "100 locals"), slots)
            self.assertIn((4, "42", "local"), slots)
            self.assertEqual(main[-1][:4], (0, 8, "99", "stack argument"))

    def test_a_tail_call_has_its_own_frame(self):
        frames = self.frames("main: b f\n.type f, %function\nf: str xzr, [sp, #-16]!\n"
                             " add sp, sp, #16\n ret\n")
        self.assertEqual(list(frames), ["main: no frame", "f: 16 bytes"])

    def test_frames_are_drawn_after_a_fault(self):
        text = self.report("main: str x30, [sp, #-16]!\n bl main\n", "--frames", "--mem-size", "1M")
        self.assertRegex(text, r"stack overflow(?s:.*)main: 16 bytes, \d+ calls, up to \d+ deep")

    def test_wild_stack_pointers(self):
        for body, ending in (("1: str x0, [sp, #-16]!\n b 1b", "stack overflow"),
                             ("1: bl 1b", "instruction limit"),
                             ("mov x0, #-1\n mov sp, x0\n bl 1f\n1: str x0, [sp]", "bad address"),
                             ("1: add sp, sp, #64\n bl 2f\n b 1b\n2: ret", "instruction limit")):
            self.assertIn(ending, self.report(f"main: {body}\n", "--frames", "--check",
                                              "--max-instructions", "2M"))

    def trace(self, source, *options, **more):
        lines = self.report(source, "--trace", *options, **more).splitlines()
        return [(int(line[:5]), re.findall(r"\S+=\S+", line))
                for line in lines if re.match(r" *\d+ +[0-9a-f]+  ", line)]

    def test_trace(self):
        self.assertEqual(
            self.trace(".data\nv: .quad 0\n.text\n_start: mov x0, #-2\n cmp x0, #1\n"
                       " movi v1.16b, #1\n mov x8, #172\n svc #0\n brk #0\n")[:6],
            [(4, ["x0=-2"]), (5, ["flags=N-C-"]), (6, ["v1=0x" + "01" * 16]), (7, ["x8=172"]),
             (8, ["x0=1000"]), (9, [])])
        self.assertEqual(self.trace("li t0, -1\nli a7, 10\necall\n", "--dialect", "rars"),
                         [(1, ["t0=-1"]), (2, ["a7=10"]), (3, [])])
        self.assertIn("v0=0x3fc00000 (1.5)", self.report("f: fmov s0, #1.5\n ret\n", "--trace",
                                                         "--call", "f()"))
        pushes = self.trace(PUSHING, name="p.asm")
        self.assertEqual([line for line, _ in pushes], [1, 2, 3, 5, 6, 7, 8, 9, 4])
        stack = pushes[3][1][0].removeprefix("sp=")
        self.assertEqual(pushes[3][1], [f"sp={stack}", f"[{stack}]=9"])

    def profile(self, source, *options, **more):
        parts = self.report(source, "--profile", *options, **more).split("\n\n")
        return [{name: int(count) for count, name in COUNT.findall(part)} for part in parts[1:]]

    def test_profile_is_exact_on_both_engines(self):
        for engine in ENGINES:
            functions, lines, mnemonics = self.profile(
                ROOT / "examples/riscv/sum.s", "--call", "sum(100000)", "--engine", engine)
            self.assertEqual(functions["sum"], 300003)
            self.assertEqual(lines["sum.s:6: bnez a0, 1b"], 100000)
            self.assertEqual(lines["sum.s:8: ret"], 1)
            self.assertEqual([mnemonics[name] for name in ("add", "addi", "bnez")], [100000] * 3)

    def test_every_table_adds_up_to_the_instruction_count(self):
        for example in ("riscv/fibonacci.s", "ucpu/primes.asm", "a64/frames.s"):
            functions, _, mnemonics = self.profile(ROOT / "examples" / example, "--json", "report")
            total = json.loads((self.folder / "report").read_text())["instructions"]
            self.assertEqual((sum(functions.values()), sum(mnemonics.values())), (total, total))

    def test_source_text_is_made_safe(self):
        text = self.report('main: sub sp, sp, #16\n "\x1b[2Jé":\n adr x0, "\x1b[2Jé"\n'
                           ' str x0, [sp]\n add sp, sp, #16\n ret\n',
                           "--frames", "--trace", "--profile")
        self.assertIn("?[2J?", text)
        self.assertNotIn("\x1b", text)


if __name__ == "__main__":
    unittest.main()
