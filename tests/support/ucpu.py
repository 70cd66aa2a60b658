"""What the UCPU tests share: the instruction set as specified, and running a program's text."""
import struct

from support import ENGINES, FolderTest

MASK = (1 << 64) - 1
# Mnemonic and keyword, in the order of the opcodes.
_NAMES = """
mov set, load load, store store, add add, sub subtract, mul multiply, div divide, and and, or or,
xor xor, shl shift_left, shr shift_right, inc increment, dec decrement, cmp compare, jmp jump,
jz jump_zero, jnz jump_not_zero, je jump_equal, jl jump_less, jg jump_greater, push push, pop pop,
call call, ret return, in input, out output, halt stop, adds add_set, subs subtract_set,
addc add_carry, subc subtract_carry, lsl logical_shift_left, lsr logical_shift_right,
asr arithmetic_shift_right, ror rotate_right, mvn move_not, eor exclusive_or, bic bit_clear,
orn or_not, ldr load_register, str store_register, ldp load_pair, stp store_pair,
cbz compare_branch_zero, cbnz compare_branch_not_zero, tbz test_branch_zero,
tbnz test_branch_not_zero, b branch, bl branch_link, br branch_register, nop nop, wfe wait_event,
wfi wait_interrupt, sev send_event, csel select, csinc select_increment, csinv select_invert,
csneg select_negate, sxtb sign_extend_byte, sxth sign_extend_half, sxtw sign_extend_word,
uxtb zero_extend_byte, uxth zero_extend_half, clz count_leading_zeros, cls count_leading_sign,
rbit reverse_bits, rev reverse_bytes, fadd float_add, fsub float_subtract, fmul float_multiply,
fdiv float_divide, fcmp float_compare, fcvt float_convert, fabs float_abs, fneg float_negate,
ldrs load_float, strs store_float, vadd vec_add, vsub vec_subtract, vmul vec_multiply,
vdiv vec_divide, vld1 vec_load, vst1 vec_store, lb load_byte, lh load_half, lw load_word,
ld load_double, sb store_byte, sh store_half, sw store_word, sd store_double, addi add_imm,
slti set_less_than_imm, sltiu set_less_than_imm_unsigned, xori xor_imm, ori or_imm, andi and_imm,
slli shift_left_logical_imm, srli shift_right_logical_imm, srai shift_right_arithmetic_imm,
beq branch_equal, bne branch_not_equal, blt branch_less_than, bge branch_greater_equal,
bltu branch_less_than_unsigned, bgeu branch_greater_equal_unsigned, jalr jump_and_link_register,
jal jump_and_link, lui load_upper_imm, auipc add_upper_imm_pc, sys syscall
"""
KEYWORDS = dict(pair.split() for pair in _NAMES.split(","))
OPCODES = {mnemonic: opcode for opcode, mnemonic in enumerate(KEYWORDS)}


def signed(value, bits=64):
    value &= (1 << bits) - 1
    return value - (1 << bits) if value >> (bits - 1) else value


def float_bits(value):
    return struct.unpack("<q", struct.pack("<d", value))[0]


def float_text(value):
    """As OUT prints it, which is Python's repr() but for the last `.0` and the special values."""
    text = repr(float(value))
    return {"nan": "NaN", "inf": "+Inf", "-inf": "-Inf"}.get(text, text.removesuffix(".0"))


def lines_of(text):
    """A program's lines; ` | ` also ends one."""
    return text.replace(" | ", "\n") + "\n"


class UcpuTest(FolderTest):
    maxDiff = 2000

    def run_text(self, text, *options, **how):
        self.write("p.asm", lines_of(text))
        return self.trine("p.asm", *options, **how)

    def check(self, text, expected, *options, **how):
        """On both engines, the program prints this and nothing else is said."""
        for engine in ENGINES:
            with self.subTest(engine=engine, program=text[:200]):
                done = self.run_text(text, "--engine", engine, *options, **how)
                self.assertEqual((done.returncode, done.stderr.decode()), (0, ""))
                self.assertEqual(done.stdout.decode(), expected)

    def check_each(self, cases, data="", rounds=1):
        """Run many (code, printed) pairs as one program. Enough rounds make it hot."""
        code = "".join(f"{text} | out 10 | " for text, _ in cases)
        program = f"mov x28, {rounds} | again: | {code}dec x28 | cbnz x28, again | .data | {data}"
        for engine in ENGINES:
            done = self.run_text(program, "--engine", engine, "--strict")
            self.assertEqual((done.returncode, done.stderr.decode()), (0, ""))
            printed = done.stdout.decode().split("\n")[:-1]
            self.assertEqual(len(printed), len(cases) * rounds)
            for (text, expected), line in zip(cases * rounds, printed):
                if line != str(expected):
                    self.fail(f"{engine}: {text} printed {line}, not {expected}")

    def check_fails(self, text, line, message, *options, printed="", engines=ENGINES):
        for engine in engines:
            with self.subTest(engine=engine, program=text[:200]):
                done = self.run_text(text, "--engine", engine, *options)
                self.assertEqual((done.returncode, done.stdout.decode()), (1, printed))
                said = [said for said in done.stderr.decode().splitlines() if ": error: " in said]
                self.assertEqual(len(said), 1, done.stderr)
                self.assertTrue(said[0].startswith(f"p.asm:{line}:"), said)
                self.assertIn(message, said[0])
        return done.stderr.decode()
