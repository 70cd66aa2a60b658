"""UCPU's .bin programs, against files that Python packs by the format's definition."""
import random
import struct
import unittest

from support import ROOT
from support.ucpu import KEYWORDS, OPCODES, UcpuTest, float_bits, lines_of

REGISTER, IMMEDIATE, VECTOR, LANE, MEMORY, CONDITION, FLOAT, STRING = range(8)
SIZE = 1 << 16


def instruction(name, *operands):
    packed = (struct.pack("<Bqq", *(*operand, 0)[:3]) for operand in operands)
    return bytes([OPCODES[name], len(operands)]) + b"".join(packed)


def bytecode(code, entry):
    return b"UCBC" + struct.pack("<BII", 1, entry, len(code)) + b"".join(code)


def version3(code, segments=(), entry=0, size=SIZE, sp=SIZE - 8, heap=SIZE // 2):
    code = bytecode(code, entry)
    data = b"".join(struct.pack("<QQ", at, len(content)) + content for at, content in segments)
    return (b"CPUSA" + struct.pack("<BQIQQII8x", 3, size, entry, sp, heap, len(code), len(segments))
            + data + code)


def version2(code, memory, entry=0):
    code = bytecode(code, entry)
    return (b"CPUSA" + struct.pack("<BIIQI8x", 2, SIZE, entry, SIZE - 8, len(code))
            + memory.ljust(SIZE, b"\0") + code)


SOURCE = ("halt | main: mov v1.2, 1.5 | out v1.2 | out v1 | b.ne 6 | halt | out [sp, -8] | "
          "out [1] | csel x1, xzr, -2, lt | out x1 | .data | .db 0, 7")
CODE = [
    instruction("halt"), instruction("mov", (LANE, 1, 2), (FLOAT, float_bits(1.5))),
    instruction("out", (LANE, 1, 2)), instruction("out", (VECTOR, 1)),
    instruction("b", (CONDITION, 1), (IMMEDIATE, 6)), instruction("halt"),
    instruction("out", (MEMORY, 32, -8)), instruction("out", (MEMORY, -1, 1)),
    instruction("csel", (REGISTER, 1), (REGISTER, 31), (IMMEDIATE, -2), (CONDITION, 11)),
    instruction("out", (REGISTER, 1)),
]
PROGRAM = version3(CODE, [(0, b"\0\7")], entry=1)


class Binary(UcpuTest):
    def build(self, source, *options):
        done = self.trine("build", source, "-o", "built.bin", *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return (self.folder / "built.bin").read_bytes()

    def run_binary(self, content, *options):
        return self.trine(*options, self.write("p.bin", content).name)

    def source_of(self, content):
        return self.write("again.asm", self.run_binary(content, "dis", "--source").stdout)

    def test_writing(self):
        source = self.write("p.asm", lines_of(SOURCE))
        self.assertEqual(self.build(source, "--mem-size", SIZE), PROGRAM)

    def test_every_opcode(self):
        built = self.build(self.write("p.asm", "\n".join(KEYWORDS)), "--mem-size", SIZE)
        self.assertEqual(built, version3([instruction(name) for name in KEYWORDS]))

    def test_both_versions_run(self):
        for content in PROGRAM, version2(CODE, b"\0\7", entry=1):
            self.assertEqual(self.run_binary(content).stdout, b"1.5007-2")

    def test_the_header_is_used(self):
        code = [instruction("out", (REGISTER, 32)), instruction("sys", (IMMEDIATE, 20)),
                instruction("out", (REGISTER, 0)), instruction("out", (MEMORY, -1, 8993))]
        done = self.run_binary(version3(code, size=9000, sp=8000, heap=1600))
        self.assertEqual((done.returncode, done.stdout), (1, b"80001600"))
        self.assertIn(b"instruction 3: Address 0x2321 out of bounds", done.stderr)
        self.assertIn(b"--mem-size", self.run_binary(PROGRAM, "--mem-size", "4K").stderr)

    def test_strings(self):
        code = [instruction("mov", (REGISTER, 0), (STRING, 10)), instruction("out", (STRING, 10)),
                instruction("out", (REGISTER, 0))]
        content = version3(code, [(11, b"i\0"), (10, b"h")])
        self.assertEqual(self.run_binary(content).stdout, b"hi10")
        self.assertEqual(self.trine(self.source_of(content)).stdout, b"hi10")

    def test_disassembly_assembles_to_the_same_bytes(self):
        odd = self.write("odd.asm", lines_of(
            f"{SOURCE} | .text | x1: b =x1 | jmp 99 | out 1.0e16 | out -0.0 | out 1.0e999 | "
            "b eq, end | jalr x1, [x2, 3] | add x0 | mov x0, -0x8000000000000000 | end:"))
        for source in [odd, *(ROOT / "bench/ucpu").glob("*.asm")]:
            built = self.build(source)
            self.assertEqual(self.build(self.source_of(built)), built)
            direct = self.write("direct.asm", self.trine("dis", "--source", source).stdout)
            self.assertEqual(self.build(direct), built)

    def test_listing(self):
        self.assertRegex(self.run_binary(PROGRAM, "dis").stdout.decode(), r"\n +4: +b\.ne L6\n")

    def test_bad_files_are_refused(self):
        bad = [PROGRAM[:size] for size in range(6, len(PROGRAM), 5)] + [
            b"CPUSA\4" + PROGRAM[6:], version3([b"\x70\0"]), version3([], entry=1),
            version3([], size=1 << 62), version3([], sp=SIZE + 8), version2([], b"")[:999],
            version3([], [(SIZE // 2 - 1, b"ab")]), version3([], [(2**64 - 1, b"ab")]),
            *(version3([instruction("out", operand)]) for operand in [
                (REGISTER, 33), (VECTOR, -1), (LANE, 0, 4), (MEMORY, -2), (CONDITION, 0), (8, 0)])]
        for content in bad:
            done = self.run_binary(content)
            self.assertEqual(done.returncode, 1, content)
            self.assertIn(b"not a valid UCPU program", done.stderr)

    def test_damaged_files_never_crash(self):
        chance = random.Random(3)
        for _ in range(150):
            content = bytearray(PROGRAM)
            for _ in range(2):
                content[chance.randrange(6, len(content))] = chance.choice([0, 1, 4, 32, 111, 255])
            for options in ["--max-instructions", 1000], ["dis", "--source"]:
                self.assertIn(self.run_binary(content, *options).returncode, (0, 1, 124), content)


if __name__ == "__main__":
    unittest.main()
