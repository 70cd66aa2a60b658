"""Every typed RISC-V emitter against GNU as: both refuse the same and give the same bytes."""
import random
import re
import unittest

from support import BUILD, QEMU, FolderTest, compile_with_library, output_of, run

GNU = "riscv64-linux-gnu-"
MARKER = bytes.fromhex("a55affff")
CALLS_PER_PARAMETER = 25
ROUNDINGS = ["rne", "rtz", "rdn", "rup", "rmm", "reserved", "reserved", "dyn"]
ARGUMENTS = {"TrineRvX": "trine_rv_x(a[{}])", "TrineRvF": "trine_rv_f(a[{}])",
             "TrineLabel": "label"}

# Reads a function's number and its arguments from each line, and prints the bytes or the error.
DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <trine/riscv.h>

static void emit(TrineEmitter *e, int function, const long long *a, TrineLabel label) {
  switch (function) {
%s
  }
}

int main(int argc, char **argv) {
  TrineEmitter *e = trine_emitter_new(atoi(argv[1]) == 32 ? TRINE_ARCH_RV32 : TRINE_ARCH_RV64);
  trine_set_compression(e, argc > 2);
  int function;
  long long a[5];
  while (scanf("%%d%%lld%%lld%%lld%%lld%%lld", &function, a, a + 1, a + 2, a + 3, a + 4) == 6) {
    trine_emitter_reset(e);
    TrineLabel label = trine_new_label(e);
    trine_bind(e, label);
    trine_emit_u32(e, 0);
    emit(e, function, a, label);
    unsigned char code[64];
    size_t size = trine_finish(e, 0x10000, code, sizeof code);
    for (size_t i = 4; i < size; i++)
      printf("%%02x", code[i]);
    printf("%%s%%s\n", size ? "" : "!", size ? "" : trine_emitter_error(e));
  }
  trine_emitter_free(e);
  return 0;
}
"""


class Function:
    def __init__(self, name, parameters, mnemonic):
        self.name, self.mnemonic = name, mnemonic
        self.parameters = [tuple(text.split()) for text in parameters.split(", ") if text]

    def call(self):
        arguments = [ARGUMENTS.get(kind, "a[{}]").format(i)
                     for i, (kind, _) in enumerate(self.parameters)]
        return f"{self.name}({', '.join(['e'] + arguments)})"

    def random_values(self, rng):
        values, register = [], 10
        for kind, name in self.parameters:
            if kind in ("TrineRvX", "TrineRvF"):
                wants_sp = name == "sp" or (name == "base" and self.mnemonic.endswith("sp"))
                usual = 2 if wants_sp else register
                register = rng.choice([usual, usual, rng.randrange(3), rng.randrange(8, 16),
                                       rng.randrange(8, 16), rng.randrange(33)])
                values.append(register)
            elif name in ("rm", "pred", "succ"):
                values.append(rng.randrange(8) if name == "rm" else rng.randrange(1, 16))
            else:
                power = 1 << rng.randrange(21 if "ui" in self.mnemonic else rng.choice([7, 13]))
                value = power + rng.choice([0, 0, -1, -4, -8, -16, -power])
                values.append(-value if rng.random() < 0.2 else value)
        return values

    def text(self, values):
        operands = []
        for (kind, name), value in zip(self.parameters, values):
            if name == "base":
                has_offset = ("int64_t", "offset") in self.parameters
                operands.append(f"{operands.pop() if has_offset else 0}(x{value})")
            elif kind in ("TrineRvX", "TrineRvF"):
                operands.append(f"{kind[-1].lower()}{value}")
            elif name in ("pred", "succ"):
                operands.append("".join(c for i, c in enumerate("iorw") if value & 8 >> i))
            else:
                operands.append(ROUNDINGS[value] if name == "rm" else
                                ". - 4" if kind == "TrineLabel" else str(value))
        return f"{self.mnemonic} {', '.join(operands)}"


def generated_functions():
    header = (BUILD / "generated/trine/riscv_instructions.h").read_text()
    found = re.findall(r'void (\w+)\(TrineEmitter \*e(.*?)\) \{.*?"(.*?)"', header, re.S)
    assert len(found) == header.count("static inline") > 300
    return [Function(*parts) for parts in found]


def spelt_for_gnu(text, width, compresses):
    """GNU as compresses only some spellings, lacks Zicond, and takes no c. name without C."""
    rules = [(r"^czero.eqz", ".insn r OP, 5, 7,"), (r"^czero.nez", ".insn r OP, 7, 7,")]
    if compresses:
        rules += [(r"^jalr x0, 0\((x\d+)\)", r"jr \1"), (r"^jalr x1, 0\((x\d+)\)", r"jalr \1"),
                  (r"^jal x0,", "j"), (r"^mv (.*)", r"addi \1, 0"), (r"^unimp", ".insn 0xc0001073"),
                  (r"^jal x1,", "c.jal" if width == 32 else "jal")]
    else:
        rules += [(r"^c\..*", r".option push; .option rvc; \g<0>; .option pop")]
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


class EmitterTest(FolderTest):
    def build(self, calls):
        cases = "\n".join(f"case {i}: {call}; break;" for i, call in enumerate(calls))
        compile_with_library(self.folder / "driver", "-O0", self.write("driver.c", DRIVER % cases))

    def emit(self, requests, width, compresses=False):
        lines = "".join(" ".join(map(str, (request + [0] * 5)[:6])) + "\n" for request in requests)
        arguments = [width] + ["compress"] * compresses
        printed = output_of(self.folder / "driver", *arguments, stdin=lines.encode())
        return printed.decode().split("\n")

    def gnu(self, lines, width, compresses=False):
        """Each line's bytes in hexadecimal, or None where it is refused."""
        march = f"-march=rv{width}g{'c' * compresses}h_zihintpause_zba_zbb_zbs_svinval"
        command = (GNU + "as", "-mno-relax", march, "lines.s")
        self.write("lines.s", "\n".join(lines) + "\n")
        errors = run(*command, cwd=self.folder).stderr
        refused = {int(number) - 1 for number in re.findall(rb"lines.s:(\d+): Error", errors)}
        self.write("lines.s", "".join(f"{'' if i in refused else line}\n.4byte 0xffff5aa5\n"
                                      for i, line in enumerate(lines)))
        output_of(*command, cwd=self.folder)
        output_of(GNU + "objcopy", "-O", "binary", "-j", ".text", "a.out", "code", cwd=self.folder)
        pieces = (self.folder / "code").read_bytes().split(MARKER)
        return [None if i in refused else pieces[i].hex() for i in range(len(lines))]

    def test_every_function(self):
        functions = generated_functions()
        self.build([function.call() for function in functions])
        names = {function.name for function in functions}
        rng = random.Random(1)
        emitted = set()
        for width, compresses in (64, False), (64, True), (32, True):
            requests = [[i] + function.random_values(rng) for i, function in enumerate(functions)
                        if not (function.name + "_rv32" in names if width == 32
                                else function.name.endswith("_rv32"))
                        for _ in range(1 + CALLS_PER_PARAMETER * len(function.parameters))]
            lines = [functions[i].text(values) for i, *values in requests]
            expected = self.gnu([spelt_for_gnu(line, width, compresses) for line in lines], width,
                                compresses)
            wrong = []
            for request, line, theirs, ours in zip(requests, lines, expected,
                                                   self.emit(requests, width, compresses)):
                if theirs != (None if ours[0] == "!" else ours):
                    wrong.append((width, compresses, line, theirs, ours))
                elif theirs:
                    emitted.add(functions[request[0]].name)
            self.assertEqual(wrong[:20], [])
        self.assertEqual(emitted, names)

    def test_errors_say_what_would_fit(self):
        self.build(["trine_rv_addi(e, trine_rv_x(a[0]), TRINE_RV_SP, a[1])",
                    "trine_rv_ld(e, TRINE_RV_A0, 0, TRINE_RV_SP)",
                    "trine_rv_li(e, TRINE_RV_A0, a[0])", "trine_rv_la(e, TRINE_RV_ZERO, label)"])
        self.assertEqual(self.emit([[0, 1, 2048], [0, 32, 2048], [1], [2, 1 << 32], [3]], 32), [
            "!addi: an operand is out of range: it must be in -2048..2047",
            "!addi: operands are out of range",
            "!ld is not an instruction of RV32",
            "!li: 4294967296 doesn't fit in a 32-bit register",
            "!la: an operand is out of range: it must be in 1..31", ""])

    def test_labels(self):
        pairs = {"la(e, TRINE_RV_A0, label)": "auipc a0, 0; addi a0, a0, -4",
                 "lw_label(e, TRINE_RV_T6, label)": "auipc t6, 0; lw t6, -4(t6)",
                 "ld_label(e, TRINE_RV_S11, label)": "auipc s11, 0; ld s11, -4(s11)",
                 "flw_label(e, TRINE_RV_FT8, label, TRINE_RV_T0)": "auipc t0, 0; flw ft8, -4(t0)",
                 "fld_label(e, TRINE_RV_FS2, label, TRINE_RV_A7)": "auipc a7, 0; fld fs2, -4(a7)",
                 "call(e, label)": "jal . - 4", "tail(e, label)": "j . - 4"}
        self.build(["trine_rv_" + call for call in pairs])
        self.assertEqual(self.emit([[i] for i in range(len(pairs))], 64)[:-1],
                         self.gnu(list(pairs.values()), 64))

    def test_constants_are_right_and_never_longer(self):
        self.build(["trine_rv_li(e, TRINE_RV_A0, a[0])"])
        rng = random.Random(2)
        for width in 32, 64:
            patterns = [(rng.getrandbits(rng.randrange(1, 65)) ^ rng.choice([0, -1]))
                        << rng.randrange(width) * rng.randrange(2) for _ in range(2000)]
            patterns += [(1 << bits) + step for bits in range(width)
                         for step in (-2048, -1, 0, 2047)]
            half = 1 << width - 1
            values = [(pattern + half) % (2 * half) - half for pattern in patterns]
            ours = self.emit([[0, value] for value in values], width)[:-1]
            theirs = self.gnu([f"li a0, {value}" for value in values], width)
            self.assertTrue(all(len(a) <= len(b) for a, b in zip(ours, theirs)))
            self.assertEqual(len("".join(ours)) < len("".join(theirs)), width == 64)
            checks = "".join(f".byte {', '.join(map(str, bytes.fromhex(code)))}\nli a1, {value}\n"
                             "xor a0, a0, a1\nor s0, s0, a0\n" for code, value in zip(ours, values))
            source = self.write("check.s", f".globl _start\n_start: li s0, 0\n{checks}"
                                "snez a0, s0\nli a7, 93\necall\n")
            abi = "ilp32" if width == 32 else "lp64"
            output_of(GNU + "gcc", f"-march=rv{width}i", f"-mabi={abi}",
                      "-nostdlib", "-static", source, "-o", self.folder / "check")
            self.assertEqual(run(*QEMU[f"rv{width}"], self.folder / "check").returncode, 0)


if __name__ == "__main__":
    unittest.main()
