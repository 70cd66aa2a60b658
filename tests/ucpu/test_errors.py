"""The fixed text of every UCPU error and fault, and the line that it names."""
import json
import random
import unittest

from support.ucpu import KEYWORDS, UcpuTest

# The last line is wrong: its message, and a part of the hint.
ERRORS = [
    ("jle 0", "Unknown instruction: jle", "b.le"), ("jge 0", "Unknown instruction: jge", "b.ge"),
    ("b.xx 0", "Unknown instruction: b.xx", ""), ("mvo x0, 1", "Unknown instruction: mvo", "MOV"),
    (".db 1", "Unknown instruction: .db", ".data"),
    ("mov x0 1", "Cannot parse operand: x0 1", "comma"),
    ("equ A, 1", "Unknown instruction: equ", ".equ"),
    ("1a: nop", "Invalid label: 1a", ""), ("é:", "Invalid label: é", ""),
    ("my label:", "Invalid label: my label", ""),
    ("loop: jmp Loop", "Undefined label: Loop", "loop"),
    ("inc x32", "Undefined label: x32", "x0-x31"), ("out v0.4", "Undefined label: v0.4", "lanes"),
    ("out =a", "Undefined symbol: a", ""), ("out #a", "Bad immediate: #a", ""),
    ("out #1+", "Bad immediate: #1+", ""), ("out #1/0", "Bad immediate: #1/0", "zero"),
    (".data | .asciiz \"a\"", "Unknown data directive: ASCIIZ", ".asciz"),
    (".data | mov x0, 1", "Unknown data directive: MOV", ".text"),
    (".data | .db a", "Invalid data value: a", ""),
    (".data | .dw 1.5", "Invalid data value: 1.5", ".dd"),
    (".data | .db \"a", "Invalid data value: \"a", "closed"),
    (".data | .ascii 5", "Invalid data value: 5", "string"),
    (".data | .db \"\\q\"", "Invalid data value: \"\\q\"", "escapes"),
    ("ld x0, [x1, 8", "Malformed memory operand: [x1, 8", "]"),
    ("ld x0, [ ]", "Empty memory operand", ""),
    ("ld x0, [a]", "Bad memory base: a", ""), ("ld x0, [v0]", "Bad memory base: v0", ""),
    ("ld x0, [x1 + 8]", "Bad memory base: x1 + 8", "[x1, 8]"),
    ("ld x0, [x1, x2]", "Bad memory offset: x2", "add"),
    ("ld x0, [x1, a]", "Bad memory offset: a", ""),
    ("out 1 2", "Cannot parse operand: 1 2", ""),
    ("out 1<<2", "Cannot parse operand: 1<<2", "shifts"),
    ("out 1.", "Cannot parse operand: 1.", ""), ("out [x1]!", "Cannot parse operand: [x1]!", ""),
    ("out 0x10000000000000000", "Cannot parse operand: 0x1", "64 bits"),
    ("out " + "(" * 5000, "Cannot parse operand: (", "nested"),
    ("addi x0,, 1", "Empty operand", ""), ("inc x0,", "Empty operand", ""),
    (".equ A, 1&2", "Bad .equ expression: '1&2'", "bits"),
    (".equ A 5/0", "Bad .equ expression: '5/0'", ""),
    (".equ A, A+1", "Bad .equ expression: 'A+1'", "above"),
    (".equ A", ".equ format: .equ NAME <expr>", ""),
    ("#include \"none\"", "Include file 'none' not found", ""),
    ("#include", "#include format error", ""),
    ("mov 5, x0", "operand: 5", "register"), ("beq x0, 5, 0", "operand: 5", ""),
    ("add x0, 1.5", "operand: 1.5", "fcvt"), ("mov x0, v0", "operand: v0", "fcvt"),
    ("vadd v0.1, v1, v2", "operand: v0.1", ""), ("sys x0", "operand: x0", ""),
    ("csel x0, x1, x2, 3", "operand: 3", "condition"),
    ("nop " + "1," * 300 + "1", "at most 255", ""),
]
COUNTS = [
    ("add x0, x1, x2", "ADD: expected 2, got 3"), ("branch_not_equal 0", "BNE: expected 3, got 1"),
    ("csel x0, x0, eq", "CSEL: expected 4, got 3"), ("ret 1", "RET: expected 0, got 1"),
    ("b.eq", "B: expected 1, got 0"), ("b 1, 2", "B: expected 1, got 2"),
    ("sys", "SYS: expected 1, got 0"), ("jalr x0, x1, 1, 2", "JALR: expected 3, got 4"),
]
# In 64 KiB of memory, the last line faults.
FAULTS = [
    ("div x0, x1", "Division by zero"), ("fdiv v0, 1, -0.0", "Float division by zero"),
    ("sys 9", "Float division by zero"),
    ("mov v1, 1 | mov v1.1, 1 | mov v1.2, 1 | vdiv v0, v1, v1", "Vector division by zero"),
    ("f: call f", "Stack overflow (collides with heap)"),
    ("mov sp, 32768 + 4096 + 8 | push 1 | push 2", "Stack overflow (collides with heap)"),
    ("mov x0, 20000 | sys 20 | mov x0, 10000 | sys 137", "Stack overflow (collides with heap)"),
    ("mov sp, 0 | push 1", "Stack overflow (collides with heap)"),
    ("push 1 | pop x0 | pop x0", "Stack underflow"), ("ret", "Stack underflow"),
    ("mov x0, 32752 | sys 20 | mov x0, 1 | sys 20", "Heap exhausted"),
    ("mov x0, -1 | sys 20", "Heap exhausted"),
    ("ld x0, [65528] | ld x0, [65529]", "Address 0xfff9 out of bounds"),
    ("sb x0, [-1]", "Address 0xffffffffffffffff out of bounds"),
    ("mov x1, 0x100000000 | add x0, [x1]", "Address 0x100000000 out of bounds"),
    ("mov x0, 65535 | sb x0, [x0] | sys 16", "Address 0x10000 out of bounds"),
    ("mov x1, 97 | sb x1, [x1] | mov x0, 65535 | sys 18", "Address 0x10000 out of bounds"),
    ("sys 158", "Unknown SYS call id: 158"), ("sys -1", "Unknown SYS call id: -1"),
    ("sys 39", "high-level language"), ("sys 157", "high-level language"),
    (".data | .asciz \"oh no\" | .text | sys 27", "Runtime abort: oh no"),
    ("jmp 3", "Jump target 3 out of range"), ("mov x1, -1 | br x1", "Jump target -1 out of range"),
    ("push 99 | ret", "Jump target 99 out of range"), ("cbz x0, 99", "Jump target 99 out of range"),
]


def last_line(text):
    return text.count(" | ") + 2


class Errors(UcpuTest):
    def test_assembly_errors(self):
        for text, message, hint in ERRORS:
            said = self.check_fails(f"out 1 | {text}", last_line(text), message, engines=["interp"])
            self.assertIn(hint, said.partition("hint:")[2], text)

    def test_missing_file(self):
        done = self.trine("none.asm")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"File 'none.asm' not found", done.stderr)

    def test_operand_counts(self):
        for text, message in COUNTS:
            message = f"Argument count mismatch for {message}"
            self.check_fails(f"out 1 | {text}", 2, message, printed="1")
            self.check_fails(f"out 1 | {text}", 2, message, "--strict", engines=["interp"])

    def test_faults(self):
        for text, message in FAULTS:
            self.check_fails(f"out 1 | {text}", last_line(text), message, "--mem-size", "64K",
                             printed="1")

    def test_bounds_are_exact_in_a_hot_loop(self):
        for size in 1000003, 1 << 20:
            self.check_fails("a: inc x1 | sw x1, [x1] | jmp a", 2,
                             f"Address {size - 3:#x} out of bounds", "--mem-size", size)

    def test_data_must_stay_below_the_heap(self):
        done = self.run_text(".data | .dq 1, 2, 3, 4, 5", "--mem-size", "64")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"reaches the heap base", done.stderr)

    def test_a_long_loop_ends_only_at_a_limit(self):
        self.check("mov x0, 60000000 | a: dec x0 | cbnz x0, a | out x0", "0")
        self.assertEqual(self.run_text("a: jmp a", "--max-instructions", 1000).returncode, 124)

    def test_passing_the_end_is_no_instruction(self):
        self.check("out 1 | out 2", "12", "--max-instructions", 2)
        self.check("out 1 | jmp end | nop | end:", "1", "--json", "report")
        self.assertEqual(json.loads((self.folder / "report").read_text())["instructions"], 2)

    def test_jumbled_text_is_refused_cleanly(self):
        chance = random.Random(7)
        pieces = list(KEYWORDS) + ".equ .data .text .db x1 v1.1 1.5 0x é a".split()
        pieces += list(" \n\n\n\t,,[]()#=:'\"\\-/%;.\0") * 6
        for _ in range(60):
            self.write("p.pl", "".join(chance.choices(pieces, k=400)))
            self.assertEqual(self.trine("p.pl").returncode, 1)


if __name__ == "__main__":
    unittest.main()
