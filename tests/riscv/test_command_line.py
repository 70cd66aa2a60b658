"""RISC-V through the command line: options, attributes and the simulators' spellings."""
import re
import unittest

from support import ENGINES, FolderTest, output_of

GNU = "riscv64-linux-gnu-"


class OptionsTest(FolderTest):
    def facts(self, name):
        text = output_of(GNU + "readelf", "-AhsW", name, cwd=self.folder).decode()
        return re.findall(r"^ *(?:Flags|Class|Tag_\w+):.*|VARIANT_CC", text, re.M)

    def check_like_gnu(self, source, *options):
        self.write("a.s", source + "\n")
        output_of(GNU + "as", *options, "a.s", "-o", "gnu.o", cwd=self.folder)
        done = self.trine("as", *options, "a.s", "-o", "ours.o")
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertEqual(self.facts("ours.o"), self.facts("gnu.o"), (source, options))

    def test_flags_and_attributes(self):
        for options in ("-march=rv64g", "-march=rv64gc -mabi=lp64", "-march=rv32imafc -mabi=ilp32f",
                        "-march=rv32e", "-march=rv32imf", "-march=rv64imac_zbs_zba_svinval",
                        "-march=rv64i2p1_m2p0_zicsr2p0_xvendor1p2", "-march=rv64id_zfh"):
            self.check_like_gnu("nop", *options.split())
        for source in ('.attribute arch, "rv64i2p1_c2p0"; .attribute stack_align, 16; nop',
                       '.attribute 6, 1; .attribute Tag_RISCV_stack_align, 4; .attribute 101, "x"',
                       ".attribute unaligned_access, 0; nop", ".option rvc; nop; .option norvc",
                       ".option push; .option arch, +zba, +c; nop; .option pop",
                       ".globl f; .variant_cc f; f: ret"):
            self.check_like_gnu(source, "-march=rv64g")

    def test_written_code_runs_after_fence_i(self):
        self.write("a.s", """
            _start: li a0, 0; li a1, 4096; li a2, 7; li a3, 0x22; li a4, -1; li a5, 0
                    li a7, 222; ecall; mv s0, a0        # mmap, writable and executable
                    li t0, 0x00008067; sw t0, 4(s0)     # ret
                    li s1, 3; li a0, 0
            1:      slli t0, s1, 20; li t1, 0x00050513  # addi a0, a0, S1
                    or t0, t0, t1; sw t0, (s0); fence.i
                    li s2, 1001
            2:      jalr s0; addi s2, s2, -1; bnez s2, 2b
                    addi s1, s1, -1; bnez s1, 1b
                    li a7, 93; ecall
            """)
        for engine in ENGINES:
            self.assertEqual(self.trine("--engine", engine, "a.s").returncode, 6 * 1001 % 256)

    def test_bad_options(self):
        self.write("a.s", "nop\n")
        for options, message in (("-march=rv64gy", b"no RISC-V extension 'y'"),
                                 ("-march=rv64i -mabi=lp64d", b"needs the 'd' extension"),
                                 ("-march=rv64g -mabi=ilp32", b"not an ABI of RV64")):
            done = self.trine("as", *options.split(), "a.s", "-o", "a.o")
            self.assertEqual(done.returncode, 1)
            self.assertIn(message, done.stderr)

    def test_comparisons_of_the_simulators(self):
        def unsigned(value):
            return value % 2**32

        meanings = {"seq": lambda a, b: a == b, "sne": lambda a, b: a != b,
                    "sge": lambda a, b: a >= b, "sle": lambda a, b: a <= b,
                    "sgeu": lambda a, b: unsigned(a) >= unsigned(b),
                    "sleu": lambda a, b: unsigned(a) <= unsigned(b)}
        cases = [(name, a, b) for name in meanings for a in (-1, 0, 5) for b in (-1, 0, 5)]
        self.write("a.s", "".join(f"li a0 {a}\nli t1 {b}\n{name} a0 a0 t1\nli a7 1\necall\n"
                                  for name, a, b in cases))
        self.assertEqual(self.trine("--dialect", "rars", "a.s").stdout.decode(),
                         "".join(str(int(meanings[name](a, b))) for name, a, b in cases))

    def test_other_spellings_of_the_simulators(self):
        pairs = {"b 8": "jal zero, . + 8", "beq a0 a1 -4": "beq a0, a1, . - 4",
                 "csrw t0 fcsr": "csrw fcsr, t0", "csrs t0, ustatus": "csrs 0, t0",
                 "fence 3 1": "fence rw, w", "lw t1 (t2)": "lw t1, 0(t2)",
                 "lw t1 0x10010ffc": "lui t1, 0x10011; lw t1, -4(t1)",
                 "sb t1 0x10010004 t2": "lui t2, 0x10010; sb t1, 4(t2)",
                 "ADDI T0 T0 0xffffffff": "addi t0, t0, -1", "jalr ra t0 4": "jalr ra, 4(t0)"}
        self.write("ours.s", "\n".join(pairs) + "\n")
        self.write("gnu.s", "\n".join(pairs.values()) + "\n")
        done = self.trine("build", "--dialect", "rars", "--format", "bin", "ours.s", "-o", "ours")
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        output_of(GNU + "as", "-march=rv32g", "gnu.s", cwd=self.folder)
        output_of(GNU + "objcopy", "-O", "binary", "a.out", "gnu", cwd=self.folder)
        expected = (self.folder / "gnu").read_bytes()
        self.assertEqual((self.folder / "ours").read_bytes()[:len(expected)], expected)


if __name__ == "__main__":
    unittest.main()
