"""AArch64's other spellings, relocation operators, choice of extensions, and errors."""
import re
import unittest

from support import FolderTest, output_of, run

GNU = "aarch64-linux-gnu-"

SPELLINGS = """
add x0, sp, w2; add x0, x1, x2, sxtw #2; add x0, x1, w2, uxtx; cmp x0, x1, sxtw
add x0, x1, #-4096; add x0, x1, #-1, lsl #12; ADD X0, X1, X2, LSL 2; add x0, x1, x2, lsl (1+1)
add x0 , x1 , # 2; mov w0, #'a'; mov x0, ~0; mov w0, #-0x80000001; mov sp, #1; mov ip0, ip1
ldr x0, [ sp , # 8 ] !; ldr x0, [fp, -8]; str lr, [sp, -16]!; ldr x0, [x1, x2, lsl #0]
ldxr x0, [x1, #0]; ld1 {v0.4s-v0.4s}, [x0]; ld1 { v0.s }[1], [x0]; ins v0.4s[1], w0
tbl v0.16b, {v1.16b - v2.16b}, v3.16b; umov w0, v1.b[1+1]; fmov x0, v1.2d[1]
fmov s0, #0x3f800000; fmov d0, #0x3ff0000000000000; fmov d0, 1; fmov d0, #-1.5e1; fcmp d0, #0
movi v0.16b, #1, lsl #0; movi v0.2d, #-1; movi v0.16b, 0xffffffffffffff80; movi d0, 0
B.EQ .; b.HS .; csel x0, x1, x2, LO; b 8; adr x0, #8; ldr x0, 8; cbz x0, 16
dmb #3; isb sy; prfm 3, [x0]; prfm PLDL1KEEP, [x0, -8]; mrs x0, S3_3_C13_C0_2; msr DAIFSet, #2
count .req x3; vector .req v7; same .req count
add count, COUNT, same, lsl 1; ldr count, [count, count]; dup vector.4s, vector.s[1]
.unreq count
count .req w4
mov count, later; add x0, x0, later; ldr x0, [x0, later]; movk x0, 1, lsl later
.inst 0xd503201f, 0xd65f03c0
ldr x0, =0x123456789abc; ldr w1, =-1; ldr x2, =0x123456789abc; ldr s0, =1; ldr d0, =2; ldrsw x0, =3
.ltorg
x1: s1: eq: b x1; adr x0, s1; ldr x0, s1; tbz x0, 33, eq
movz x0, #:abs_g1:0x12345678; movk x0, #:abs_g0_nc:0x12345678
"""

OPERATORS = {
    "adrp x0, {}": "got pg_hi21 pg_hi21_nc tlsgd tlsdesc gottprel",
    "adr x0, {}": "tlsgd tlsdesc",
    "ldr x0, {}": "got tlsdesc gottprel",
    "add x0, x1, #{}": "lo12 tlsgd_lo12 tlsdesc_lo12 dtprel_lo12 dtprel_lo12_nc tprel "
                       "tprel_hi12 tprel_lo12 tprel_lo12_nc",
    "add x0, x1, {}, lsl #12": "tprel_hi12 dtprel_hi12",
    "ldr x0, [x1, #{}]": "lo12 got_lo12 gotpage_lo15 tlsdesc_lo12 gottprel_lo12 tprel_lo12 "
                         "tprel_lo12_nc",
    "strb w0, [x1, {}]": "lo12 tprel_lo12 tprel_lo12_nc",
    "ldrsh x0, [x1, {}]": "lo12 tprel_lo12 tprel_lo12_nc",
    "ldr s0, [x1, {}]": "lo12 tprel_lo12 tprel_lo12_nc",
    "str q0, [x1, {}]": "lo12",
    "prfm pldl1keep, [x1, {}]": "lo12",
    "movz x0, #{}": "abs_g0 abs_g1 abs_g2 abs_g3 abs_g0_s abs_g1_s abs_g2_s prel_g0 prel_g1 "
                    "prel_g2 prel_g3 tprel_g0 tprel_g1 tprel_g2",
    "movk x0, #{}": "abs_g0_nc abs_g1_nc abs_g2_nc abs_g3 prel_g0_nc prel_g1_nc prel_g2_nc "
                    "tprel_g0_nc tprel_g1_nc",
}

# One instruction from each extension.
EXTENDED = ["fadd d0, d1, d2", "add v0.4s, v1.4s, v2.4s", "fadd h0, h1, h2", "crc32b w0, w1, w2",
            "fmlal v0.2s, v1.2h, v2.2h", "ldadd x0, x1, [x2]", "sqrdmlah s0, s1, s2",
            "sdot v0.4s, v1.16b, v2.16b", "aese v0.16b, v1.16b", "sha1h s0, s1",
            "rax1 v0.2d, v1.2d, v2.2d", "ldapr x0, [x1]", "ldlar x0, [x1]", "pacia x0, x1",
            "paciasp"]
CHOICES = [".arch armv8-a", ".arch armv8.1-a", ".arch armv8.2-a+fp16+dotprod", ".arch armv8.3-a",
           ".arch armv8-a+crc+crypto", ".arch armv8-a+nosimd", ".arch armv8-a+nofp",
           ".arch armv8.2-a+sha3+fp16fml+nolse", ".cpu cortex-a53", ".cpu generic+lse",
           ".arch armv8-a; .arch_extension rcpc", ".arch armv8.1-a; .arch_extension nocrc"]

# The line, the text that is marked, and parts of what is said.
ERRORS = [
    ("and x0, x0, #5", "5", "5 can't be encoded as a logical immediate", "mov x9, #5"),
    ("add w0, w1, #0x12345", "0x12345", "0..4095", "ldr w9, =0x12345"),
    ("add x0, x1, w2", "w2", "uxtw"),
    ("add x0, w1, w2", "w1", "operand 2 of 'add' must be x0-x30"),
    ("add x0, x1", "add", "operand 3 of 'add' is missing"),
    ("add x0 x1 x2", "x1", "expected ','"),
    ("add x0, x1, x2, x3", "x3", "has no operand 4"),
    ("add x0, x1, x2, x3, x4, x5", "x5", "so many operands"),
    ("add x0, xzr, #1", "#1", "operand 3", "zero register"),
    ("add x0, x1, x2, ror #2", "x2, ror #2", "lsl, lsr or asr, by 0..63"),
    ("add x0, x1, x2, lsl #256", "x2, lsl #256", "by 0..63"),
    ("mul x0, x1, #3", "#3", "must be x0-x30", "into a register"),
    ("mul x0, x1, x2, lsl #1", "x2, lsl #1", "can't be shifted"),
    ("mov x0, #0x12345", "0x12345", "one mov can't", "ldr x0, =0x12345"),
    ("add x9, x10, #5000", "5000", "0..4095", "mov x11, #5000"),
    ("div x0, x1, x2", "div", "unknown instruction", "sdiv"),
    ("mov x0, w1", "w1", "operand 2", "sxtw"),
    ("str #1, [sp]", "#1", "operand 1", "through a register"),
    ("mov r0, #1", "r0", "no register 'r0'"),
    ("text: mov x0, text", "text", "neither a register nor a constant", "adr"),
    ("movk x0, #1, lsl #8", "1, lsl #8", "multiple of 16 in 0..48"),
    ("ubfx x0, x1, #60, #5", "5", "width must be in 1..4"),
    ("lsl w0, w1, #32", "32", "0..31"),
    ("ldr x0, [x1, #40000]", "[x1, #40000]", "multiple of 8 in 0..32760, or in -256..255"),
    ("ldp x0, x1, [sp, #4]", "[sp, #4]", "multiple of 8 in -512..504"),
    ("ldr x0, [text]", "text", "base register", "ldr x9, =text"),
    ("ldr x0, [x1]!", "!", "needs an offset"),
    ("ldr x0, [x1, w2]", "w2", "must be extended"),
    ("ldr x0, [x1, x2, lsl #2]", "[x1, x2, lsl #2]", "by 0 or 3"),
    ("str x0, x1", "x1", "[xN, #offset]"),
    ("cbz x0, =5", "=5", "only ldr and ldrsw"),
    ("fmov d0, #0.0", "0.0", "sixteenths", "xzr"),
    ("fadd v0.4s, v1.4s, v2.2s", "v2.2s", "must be vN.4s"),
    ("mul v0.8h, v1.8h, v17.h[1]", "v17.h[1]", "v0-v15"),
    ("dup v0.4s, v1.s[4]", "v1.s[4]", "lane must be in 0..3"),
    ("ld1 {v0.4s, v2.4s}, [x0]", "{v0.4s, v2.4s", "consecutive"),
    ("ld1 {v0.4s}, [x0], #8", "[x0], #8", "16 bytes"),
    ("ld2 {v0.4s}, [x0]", "{v0.4s}", "a list of 2 registers"),
    ("casp x1, x2, x4, x5, [x0]", "x1", "even"),
    ("csel x0, x1, x2, gte", "gte", "a condition"),
    ("cset x0, al", "al", "can't be al"),
    ("mrs x0, tpidr_el", "tpidr_el", "'tpidr_el0'"),
    ("add x0, x0, :lo13:x", "lo13", "unknown relocation operator", "'lo12'"),
    ("ldr w0, [x0, :got_lo12:x]", "got_lo12", "can't take"),
    ("movz w0, :abs_g2:x", ":abs_g2:x", "64-bit register"),
    ("add z0.s, z1.s, z2.s", "add", "SVE"),
    ("ld1w {z0.s}, p0/z, [x0]", "ld1w", "SVE"),
    ("irg x0, x1", "irg", "MTE"),
    ("push {x0}", "push", "32-bit Arm", "stp"),
    (".arch armv8-a; ldadd x0, x1, [x2]", "ldadd", "extension lse"),
    (".arch armv7", "armv7", "unknown architecture"),
    (".unreq never", "never", ".req"),
    (".inst 0x100000000", "0x100000000", "32 bits"),
    ("ldp x0, x0, [sp]", "ldp", "warning: loading one register twice"),
    ("ldr x0, [x0], #8", "ldr", "warning: moving the register"),
]


class SyntaxTest(FolderTest):
    maxDiff = None

    def ours(self, source, *options):
        return self.trine("as", "--arch", "a64", *options, self.write("in.s", source), "-o", "a.o")

    def gnu(self, source):
        return run(GNU + "as", self.write("in.s", source), "-o", "a.o", cwd=self.folder)

    def listing(self, done):
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        listing = output_of(GNU + "objdump", "-Dr", "-j", ".text", "a.o", cwd=self.folder).decode()
        return re.sub("<.*>", "", listing)

    def test_spellings(self):
        self.assertEqual(self.listing(self.ours(SPELLINGS + "later = 16\n")),
                         self.listing(self.gnu("later = 16\n" + SPELLINGS)))

    def test_relocation_operators(self):
        lines = [form.format(f":{name}:far+16") for form, names in OPERATORS.items()
                 for name in names.split()]
        lines += ["adrp x0, far", "adr x0, far", "ldr w0, far", "ldr x0, =far+8", "bl far",
                  "b.eq far", "tbz w0, 1, far", ".tlsdesccall far", "blr x1", ""]
        source = "\n".join(lines)
        self.assertEqual(self.listing(self.ours(source)), self.listing(self.gnu(source)))

    def test_extensions_that_are_on(self):
        for choice in CHOICES:
            source = "\n".join([choice] + EXTENDED) + "\n"
            ours, theirs = (re.findall(rb"in.s:(\d+)(?::\d+)?: [eE]rror", done.stderr)
                            for done in (self.ours(source), self.gnu(source)))
            self.assertEqual(ours, theirs, choice)
        everything = "\n".join(EXTENDED)
        self.assertEqual(self.ours(everything).stderr, b"")
        self.assertIn(b".arch_extension lse", self.ours(everything, "-march=armv8-a+crc").stderr)

    def test_errors(self):
        for line, marked, *parts in ERRORS:
            with self.subTest(line):
                said = self.ours(line + "\n").stderr.decode()
                marks = re.search(r"^ *\| ( *)(\^~*)$", said, re.M)
                self.assertEqual(line[len(marks[1]):][:len(marks[2])], marked, said)
                for part in parts:
                    self.assertIn(part, said)


if __name__ == "__main__":
    unittest.main()
