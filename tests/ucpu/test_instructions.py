"""Every UCPU instruction, by mnemonic and by keyword, against its definition in Python."""
import itertools
import math
import operator
import random
import re
import struct
import unittest

from support.ucpu import KEYWORDS, MASK, UcpuTest, float_text, signed

EDGES = [0, 1, 10, 63, 64, 0x80, 0x8000_8001, 0x1234_5678_9ABC_DEF0, 2**63 - 1, 2**63, MASK - 6,
         MASK]
PAIRS = list(itertools.product(EDGES, EDGES))
REALS = [0.0, -0.0, 1.5, -7.0, 0.1, 1e300, math.inf]
DATA = "cell: .dq 0, 0, 0, 0 | row: .dd 1.5, -2.0, 0.25, 8.0 | divisors: .dd 2.0, 4.0, -1.0, 0.5"
LABELS = itertools.count()


def quotient(a, b):
    return abs(signed(a)) // abs(signed(b)) * (1 if (signed(a) < 0) == (signed(b) < 0) else -1)


BINARY = {
    "add addi": operator.add, "sub": operator.sub, "mul": operator.mul, "div": quotient,
    "and andi": operator.and_, "or ori": operator.or_, "xor eor xori": operator.xor,
    "shl lsl slli": lambda a, b: a << b % 64, "shr lsr srli": lambda a, b: a >> b % 64,
    "asr srai": lambda a, b: signed(a) >> b % 64, "ror": lambda a, b: (a << 64 | a) >> b % 64,
    "bic": lambda a, b: a & ~b, "orn": lambda a, b: a | ~b,
    "slti": lambda a, b: signed(a) < signed(b), "sltiu": operator.lt,
}
IN_PLACE = "add sub mul div and or xor shl shr".split()
UNARY = {
    "mov": lambda a: a, "mvn": operator.invert, "sxtb": lambda a: signed(a, 8),
    "sxth": lambda a: signed(a, 16), "sxtw": lambda a: signed(a, 32), "uxtb": lambda a: a % 256,
    "uxth": lambda a: a % 65536, "clz": lambda a: 64 - a.bit_length(),
    "cls": lambda a: 63 - (a ^ MASK if a >> 63 else a).bit_length(),
    "rbit": lambda a: int(f"{a:064b}"[::-1], 2), "lui": lambda a: (a & 0xFFFFF) << 12,
    "rev": lambda a: int.from_bytes(a.to_bytes(8, "big"), "little"),
}
COMPARISONS = {
    "beq": operator.eq, "bne": operator.ne, "bltu": operator.lt, "bgeu": operator.ge,
    "blt": lambda a, b: signed(a) < signed(b), "bge": lambda a, b: signed(a) >= signed(b),
}


def conditions(n, z, c, v):
    return {"eq": z, "ne": not z, "cs": c, "cc": not c, "mi": n, "pl": not n, "vs": v, "vc": not v,
            "hi": c and not z, "ls": not c or z, "ge": n == v, "lt": n != v,
            "gt": not z and n == v, "le": z or n != v, "al": True, "nv": False}


def add_with_carry(a, b, carry):
    result = signed(a + b + carry)
    overflows = result != signed(a) + signed(b) + carry
    return result, conditions(result < 0, result == 0, a + b + carry > MASK, overflows)


def branch(prefix):
    """Code that prints 1 if the branch that ends the prefix is taken, else 0."""
    label = f"taken{next(LABELS)}"
    return f"mov x9, 1 | {prefix} {label} | mov x9, 0 | {label}: out x9"


def flag_case(code, holds, printed=""):
    tests = " | ".join(branch(f"b.{name}") for name in holds)
    return f"{code} | {tests}", f"{printed}{''.join(str(int(h)) for h in holds.values())}"


def load(register, value):
    """Through memory, so that the value isn't folded."""
    return f"mov x9, {value} | sd x9, [cell] | ld {register}, [cell]"


def literal(value):
    return "1.0e999" if value == math.inf else f"{value:.17e}"


def integer_cases():
    for names, meaning in BINARY.items():
        for name, (a, b) in itertools.product(names.split(), PAIRS):
            form = f"mov x0, x1 | {name} x0," if name in IN_PLACE else f"{name} x0, x1,"
            for source in ["x2", b, "[cell]"] if b or name != "div" else []:
                yield (f"mov x1, {a} | {load('x2', b)} | {form} {source} | out x0",
                       signed(meaning(a, b)))
    for (name, meaning), a in itertools.product(UNARY.items(), EDGES):
        for source in "x1", a, "[cell]":
            yield f"{load('x1', a)} | {name} x0, {source} | out x0", signed(meaning(a))
    for a in EDGES:
        yield f"{load('x0', a)} | inc x0 | out x0", signed(a + 1)
        yield f"{load('x0', a)} | dec x0 | out x0", signed(a - 1)
    yield "auipc x0, 0x100003 | pc: sub x0, pc | out x0", 3 << 12
    yield "mov x31, 5 | inc xzr | out x31 | mov w5, -3 | out r5 | mov fp, 4 | out x29", "0-34"
    yield "cmp 1, 1 | add x0, 1 | dec x0 | nop | wfe | wfi | sev | " + branch("jz"), 1


def flag_cases():
    for a, b in PAIRS:
        operands = f"{load('x1', a)} | {load('x2', b)}"
        for name, right, carry in [("adds", b, 0), ("subs", b ^ MASK, 1), ("addc", b, 0),
                                   ("addc", b, 1), ("subc", b ^ MASK, 0), ("subc", b ^ MASK, 1)]:
            result, holds = add_with_carry(a, right, carry)
            code = f"{operands} | cmp {carry}, 1 | {name} x0, x1, x2 | out x0"
            yield flag_case(code, holds, result)
        holds = add_with_carry(a, b ^ MASK, 1)[1]
        yield flag_case(f"{operands} | cmp x1, x2", holds)
        for name, condition in dict(jmp="al", b="al", jz="eq", jnz="ne", je="eq", jl="lt", jg="gt",
                                    **{"b hi,": "hi"}).items():
            yield branch(name), int(holds[condition])
        for name, other in dict(csel=b, csinc=b + 1, csinv=~b, csneg=-b).items():
            yield f"{name} x0, x1, x2, lt | out x0", signed(a if holds["lt"] else other)
        for name, meaning in COMPARISONS.items():
            yield branch(f"{name} x1, x2,"), int(meaning(a, b))
        yield branch("cbz x1,") + " | " + branch("cbnz x1,"), "01" if a else "10"
        is_set = a >> b % 64 & 1
        yield branch("tbz x1, x2,") + " | " + branch(f"tbnz x1, {b},"), "01" if is_set else "10"


def memory_cases():
    value = 0x8182_8384_8586_8788
    for name, bits in dict(sb=8, sh=16, sw=32, sd=64, store=32, str=32).items():
        yield (f"sd xzr, [cell] | mov x1, {value} | {name} x1, [cell] | out [cell]",
               signed(value % 2**bits))
    for name, expected in dict(lb=signed(value, 8), lh=signed(value, 16), lw=signed(value, 32),
                               ld=signed(value), load=value % 2**32, ldr=value % 2**32).items():
        for address in "[x2]", "x2", "cell + 1", "[x3, -8]", "[cell, 1]":
            yield (f"mov x2, cell + 1 | addi x3, x2, 8 | sd x1, x2 | {name} x0, {address} | out x0",
                   expected)
    yield "mov x1, 3 | mov x2, 4 | stp x1, x2, [cell] | out [cell + 8]", 4
    yield "mov x1, cell | ldp x1, x2, [x1] | out x1 | out x2", 34
    yield "push 7 | push [cell] | out [sp, 8] | pop x0 | pop x1 | out x0 | out x1", 737
    yield "out sp", 2**30 - 8


def control_cases():
    yield "jmp c3 | f3: ld x0, [sp] | ret | c3: call f3 | back3: sub x0, back3 | out x0", 0
    yield "mov lr, 5 | bl f3 | back4: sub x0, back4 | out x0 | out lr", "05"
    yield "mov x1, to5 | br x1 | out 1 | to5: out 2", 2
    yield "jal x1, to6 | back6: out 1 | to6: sub x1, back6 | out x1", 0
    yield "mov x1, to7 - 2 | jalr x1, x1, 2 | back7: out 1 | to7: sub x1, back7 | out x1", 0
    yield "mov x1, to8 + 1 | jalr x2, [x1, -1] | back8: out 1 | to8: sub x2, back8 | out x2", 0
    yield "jmp c9 | f9: out 1 | jalr lr | c9: mov x1, f9 | jalr lr, x1 | out 2", 12
    yield "mov x1, to10 | sd x1, [cell] | cmp 0, 0 | jnz x1 | out 1 | jz [cell] | out 2 | to10:", 1
    yield "cmp 0, 1 | jz -5 | in x0 | out x0", 0
    yield "mov x0, -4 | sys 2 | out x0", 4


def float_cases():
    operations = dict(add=operator.add, sub=operator.sub, mul=operator.mul, div=operator.truediv)
    for a, b in itertools.product(REALS, REALS):
        operands = f"mov v1.2, {literal(a)} | mov v2, {literal(b)}"
        for name, meaning in operations.items():
            if b or name != "div":
                yield f"{operands} | f{name} v0.1, v1.2, v2 | out v0.1", float_text(meaning(a, b))
        yield flag_case(f"{operands} | fcmp v1.2, v2", conditions(a < b, a == b, a >= b, False))
    for a in REALS:
        yield f"fabs v0, {literal(a)} | out v0", float_text(abs(a))
        yield f"fneg v0, {literal(a)} | out v0", float_text(-a)
    yield flag_case("fsub v3, 1.0e999, 1.0e999 | fcmp v3, 1", conditions(*[False] * 4))
    yield "fcvt x0, v3 | out x0 | out v3", "0NaN"
    for real, whole in ("-2.9", -2), ("1.0e30", 2**63 - 1), ("-1.0e30", -2**63), ("7", 7):
        yield f"fcvt x0, {real} | out x0", whole
    for a in EDGES:
        yield f"{load('x1', a)} | fcvt v0.3, x1 | out v0.3", float_text(signed(a))
    single = struct.unpack("f", struct.pack("f", 0.1))[0]
    yield "mov v0.1, 0.1 | strs v0.1, [cell] | ldrs v1.3, [cell] | out v1.3", float_text(single)
    show = " | ".join(f"out v0.{lane}" for lane in range(4))
    for name, meaning in operations.items():
        lanes = map(meaning, [1.5, -2, 0.25, 8], [2, 4, -1, 0.5])
        yield (f"vld1 v1, [row] | vld1 v0, divisors | v{name} v0, v1, v0 | {show}",
               "".join(map(float_text, lanes)))
    yield f"vld1 v31, row | mov v31, 3 | vst1 v31, [cell] | vld1 v0, [cell] | {show}", "3-20.258"


FAMILIES = [integer_cases, flag_cases, memory_cases, control_cases, float_cases]
MNEMONIC = re.compile(r"(^|\| |: )([a-z][a-z1]*)(?=[ .]|$)")


def with_keywords(code):
    return MNEMONIC.sub(lambda found: found[1] + KEYWORDS[found[2]], code)


class Instructions(UcpuTest):
    def test_by_mnemonic_and_by_keyword(self):
        used = {"halt"}
        for family in FAMILIES:
            cases = list(family())
            used |= {found[2] for code, _ in cases for found in MNEMONIC.finditer(code)}
            with self.subTest(family.__name__):
                self.check_each(cases, DATA)
                self.check_each([(with_keywords(code), out) for code, out in cases], DATA)
        self.assertEqual(used, set(KEYWORDS))

    def test_in_a_hot_loop(self):
        for family in FAMILIES:
            cases = list(family())
            sample = cases[:100] if family is flag_cases else cases[::len(cases) // 400 + 1]
            with self.subTest(family.__name__):
                self.check_each(sample, DATA, rounds=300)

    def test_ways_to_start_and_end(self):
        self.check("out 1 | main: out 2 | halt | out 3", "2")
        self.check("out 1 | stop | out 2", "1")
        self.check("out 1 | jmp end | out 2 | end:", "1")
        self.check("jal over | out 1 | over: out lr", "0")
        self.check("out 1 | main:", "")
        self.check("; nothing", "")

    def test_a_function_called_from_outside(self):
        text = ("twice: add x0, x0 | ret | leaf: mov x2, x0 | mov x0, x1 | sys 16 | add x0, x2 | "
                "jalr lr | scale: fcvt v2, x0 | fmul v0, v0, v2 | fadd v0, v0, v1 | ret")
        self.check(text, "-8\n", "--call", "twice(-4)")
        self.check(text, "13\n", "--call", 'leaf(10, "abc")')
        self.check(text, "4.75\n", "--call", "(double) scale(1.5, 3, 0.25)")

    def test_input(self):
        self.check("in x1 | out x1 | out 10 | " * 6, "12\n-5\n0\n0\n7\n0\n",
                   stdin=b" 12 \r\n-5\n1x\n\n+7")

    def test_output(self):
        self.check(".equ NL, 5 * 2 | mov x0, 10 | out x0 | out NL | out '\\n' | out 10.0 | out -1",
                   "10\n\n10-1")

    def test_floats_print_in_the_shortest_form(self):
        chance = random.Random(1)
        values = [0.0001, 0.00001, 1e15, 1e16, 9999999999999998.0, 1e23, 5e-324, 123456.789]
        values += [2.0**exponent for exponent in range(-1074, 1024)]
        values += [10.0**exponent for exponent in range(-323, 309)]
        values += [struct.unpack("d", chance.randbytes(8))[0] for _ in range(20000)]
        values += [chance.randrange(10**7) / 10**chance.randrange(9) for _ in range(5000)]
        self.check_each([(f"out {literal(v)}", float_text(v)) for v in values if math.isfinite(v)])


if __name__ == "__main__":
    unittest.main()
