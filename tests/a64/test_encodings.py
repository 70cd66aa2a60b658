"""Every AArch64 table row against GNU as and objdump: as text, as a typed emitter, and decoded."""
import random
import re
import struct
import tempfile
import unittest
from pathlib import Path

from support import BUILD, QEMU, ROOT, TRINE, compile_with_library, output_of, run

GNU = "aarch64-linux-gnu-"
MARCH = "-march=armv8.2-a+rcpc+pauth+fp16+fp16fml+dotprod+crypto+sha3+profile+ssbs"
# Encodings that aren't registers, and names from the trace unit, from AArch32 and after Armv8.3.
NAMELESS_HERE = (r"\b(s0_|trc|trb|csr|tee|paall|rpa|brb|mpam|gp[ct]|mfar|accdata|erxpfg|"
                 r"erxmisc[23]|id_dfr1|id_mmfr5)|papa")
ROWS = [(int(bits, 16), int(mask, 16)) for bits, mask in re.findall(
    r"^  \{0x(\w+), 0x(\w+),", (BUILD / "generated/isa/a64/table.c").read_text(), re.M)]
EMITTERS = re.findall(r'void (\w+)\(TrineEmitter \*e(.*?)\) \{.*?= (\w+).*?"(.*?)"',
                      (BUILD / "generated/trine/a64_instructions.h").read_text(), re.S)
ARGUMENTS = {"TrineA64X": "trine_a64_x(a[{}])", "TrineA64W": "trine_a64_w(a[{}])",
             "TrineA64V": "trine_a64_v(a[{}])", "TrineLabel": "label",
             "double": "as_double(a + {})"}
CALLS = """#include <trine/a64.h>
static const struct { uint32_t bits; const char *mnemonic; } rows[] = {%s {0, ""}};
bool is_emitter_of(unsigned emitter, uint32_t bits, const char *mnemonic) {
  return rows[emitter].bits == bits && strcmp(rows[emitter].mnemonic, mnemonic) == 0;
}
static double as_double(const int64_t *bits) { double d; memcpy(&d, bits, 8); return d; }
void call_emitter(unsigned emitter, TrineEmitter *e, const int64_t *a, TrineLabel label) {
  switch (emitter) { %s }
}
"""


def call_of(name, parameters):
    kinds = [text.split()[0] for text in parameters.split(", ") if text]
    arguments = [ARGUMENTS.get(kind, "a[{}]").format(i) for i, kind in enumerate(kinds)]
    return f"{name}({', '.join(['e'] + arguments)})"


def packed(words):
    return struct.pack(f"<{len(words)}I", *words)


def unpacked(code):
    return list(struct.unpack(f"<{len(code) // 4}I", code))


def without_addresses(text):
    """objdump adds comments, and counts targets from where a word lies."""
    text = re.sub(r"\s*(//|;).*", "", text)
    return re.sub(r"(?<![#\w])0x\w+$", "TARGET", text)


def is_excused(theirs, ours, is_of_our_extensions):
    if theirs.startswith(".inst"):
        return ours.startswith("ldpsw")  # Where its result is unpredictable, objdump gives up.
    if "dbgdtr" in theirs:  # One encoding, named by its direction.
        return ours == theirs.replace("dbgdtrtx", "dbgdtrrx")
    is_nameless = re.search(r"^\.inst|^sys|^hint|s\d_\d_c", ours)
    return is_nameless and (not is_of_our_extensions or re.search(NAMELESS_HERE, theirs))


class EncodingTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.sampler = cls.folder / "sampler"
        calls = cls.folder / "calls.c"
        calls.write_text(CALLS % (
            "".join(f'{{{bits}, "{mnemonic}"}},\n' for _, _, bits, mnemonic in EMITTERS),
            "".join(f"case {i}: {call_of(*emitter[:2])}; break;\n"
                    for i, emitter in enumerate(EMITTERS))))
        compile_with_library(cls.sampler, calls, ROOT / "tests/a64/sampler.c",
                             ROOT / "tests/support/test.c", "-I", ROOT / "tests", "-I",
                             ROOT / "src", "-O0", "-D_GNU_SOURCE", "-Dalways_inline=noinline")

    def assemble(self, command, lines):
        (self.folder / "lines.s").write_text("\n".join(lines) + "\n")
        return run(*command, "lines.s", "-o", "lines.o", cwd=self.folder)

    def words_of(self, command, lines):
        done = self.assemble(command, lines)
        self.assertEqual(done.returncode, 0, done.stderr[:3000].decode())
        output_of(GNU + "objcopy", "-O", "binary", "-j", ".text", "lines.o", "code",
                  cwd=self.folder)
        words = unpacked((self.folder / "code").read_bytes())
        self.assertEqual(len(words), len(lines))
        return words

    def gnu(self, lines):
        """Each line's word, or None where it is refused."""
        command = (GNU + "as", "-W", MARCH)
        errors = self.assemble(command, lines).stderr
        refused = {int(number) - 1 for number in re.findall(rb"lines.s:(\d+): Error", errors)}
        words = self.words_of(command, ["nop" if i in refused else x for i, x in enumerate(lines)])
        return [None if i in refused else word for i, word in enumerate(words)]

    def ours(self, lines):
        return self.words_of((TRINE, "as", "--arch", "a64"), lines)

    def objdump(self, words):
        (self.folder / "words").write_bytes(packed(words))
        listing = output_of(GNU + "objdump", "-Dz", "-b", "binary", "-m", "aarch64",
                            "--no-show-raw-insn", self.folder / "words").decode()
        return re.findall(r"^ *\w+:\t(.*)$", listing, re.M)

    def samples(self):
        return [line.split("|") for line in output_of(self.sampler, "rows").decode().splitlines()]

    def printed(self, words):
        lines = output_of(self.sampler, "print", stdin=packed(words)).decode().splitlines()
        return zip(*(line.split("|") for line in lines))

    def assert_none(self, wrong):
        examples = {re.sub(r"[-\d]+|0x\w+", "", case[0]): case for case in wrong}
        self.assertEqual(list(examples.values())[:40], [])

    def test_every_row_as_text_and_as_emitter(self):
        samples = self.samples()
        # GNU as leaves every adrp to the linker, so objdump is the oracle for its distance.
        pages = [sample for sample in samples if sample[1].startswith("adrp") and sample[0] != "-1"]
        expected = self.gnu([sample[1] for sample in samples])
        page_texts = self.objdump([int(sample[2], 16) for sample in pages])
        for at, (sample, text) in enumerate(zip(pages, page_texts)):
            register, distance = sample[1].split("#")
            self.assertEqual(text, f"{register}{(at * 4 & -4096) + int(distance) & 2**64 - 1:#x}")
            expected[samples.index(sample)] = int(sample[2], 16)
        wrong, checked_rows, checked_emitters = [], set(), set()
        for (row, text, word, emitted), theirs in zip(samples, expected):
            if theirs != (None if row == "-1" else int(word, 16)):
                wrong.append((text, theirs and f"{theirs:08x}", row, word))
            elif emitted not in ("-", "!" if row == "-1" else word):
                wrong.append((text, "emitter", word, emitted))
            elif row != "-1":
                checked_rows.add(row)
                checked_emitters.update([row] if emitted == word else [])
        # GNU as takes this field only from Armv8.4 on; objdump checks it below.
        self.assert_none([case for case in wrong if not case[0].startswith("msr\tdit, #")])
        self.assertEqual(len(checked_rows), len(ROWS))
        self.assertEqual(len(checked_emitters), len(EMITTERS))
        legal = [(text, int(word, 16)) for row, text, word, _ in samples if row != "-1"]
        self.assert_none([(text, word, got) for (text, word), got
                          in zip(legal, self.ours([text for text, _ in legal])) if got != word])

    def test_every_row_in_apples_spelling(self):
        samples = self.samples()
        # LLVM has no such spelling for fmlal and the dot products.
        vectors = {row: (text, int(word, 16)) for row, text, word, _ in samples
                   if row != "-1" and re.match(r"(?!.dot|fml.l).*v\d+\.", text)}.values()
        source = "\n".join(text for text, _ in vectors).encode()
        spelt = output_of("llvm-mc-19", "-triple=aarch64", "-mattr=+all", "-output-asm-variant=1",
                          stdin=source).decode()
        lines = re.findall(r"^\t(\w.*)", spelt, re.M)
        self.assertGreater(sum("." in line.split()[0] for line in lines), 1500)
        self.assert_none([(line, word, got) for line, (_, word), got
                          in zip(lines, vectors, self.ours(lines)) if got != word])

    def check_words(self, words):
        """Returns how many of them are printed as data in source."""
        words = sorted(set(words))
        texts, sources = self.printed(words)
        differing = [(without_addresses(theirs), ours, word) for word, ours, theirs
                     in zip(words, texts, self.objdump(words))
                     if without_addresses(ours) != without_addresses(theirs)]
        self.assert_none([
            (theirs, ours, f"{word:08x}") for (theirs, ours, word), again
            in zip(differing, self.gnu([case[0] for case in differing] + ["nop"]))
            if not is_excused(theirs, ours, again == word)])
        self.assert_none([(source, word, got) for source, word, got
                          in zip(sources, words, self.ours(sources)) if got != word])
        return sum(source.startswith(".inst") for source in sources)

    def test_words_of_every_row_and_their_neighbours(self):
        rng = random.Random(1)
        words = [rng.getrandbits(32) for _ in range(50000)]
        for bits, mask in ROWS:
            for _ in range(4):
                dense, sparse = rng.getrandbits(32), rng.getrandbits(32) & rng.getrandbits(32)
                for word in (bits | open & ~mask for open in (dense, sparse, ~sparse & 0xffffffff)):
                    words += [word, word ^ 1 << rng.randrange(32)]
        self.check_words(words)

    def test_every_system_name_and_bit_field(self):
        system = [0xd5000000 | bits << 5 | 31 * (bits >> 14 == 1)
                  for bits in range(1 << 14, 1 << 16)]
        operations = [0xd5080001 | bits << 5 for bits in range(1 << 14)]
        hints = [0xd503201f + (bits << 5) for bits in range(256)]
        fields = [top | bits << 10 | 0x3e1 for bits in range(1 << 13)
                  for top in (0x53000000, 0xb2000000)]
        self.check_words(system + operations + hints + fields)

    def test_glibc_and_libstdcxx(self):
        words = set()
        for name in "libc.so.6", "libm.so.6", "libstdc++.so.6":
            path = output_of(GNU + "gcc", "-print-file-name=" + name).decode().strip()
            output_of(GNU + "objcopy", "-O", "binary", "-j", ".text", path, self.folder / "text")
            words.update(unpacked((self.folder / "text").read_bytes()))
        self.assertGreater(len(words), 100000)
        # The rest of what glibc has is for SVE and memory tagging.
        self.assertLess(self.check_words(words), 200)

    def test_constants(self):
        rng = random.Random(2)
        parts = [0, 0xffff, 0x5555, 0xff00, 0x1234]
        values = [sum(rng.choice(parts + [rng.getrandbits(16)]) << 16 * i for i in range(4))
                  for _ in range(3000)]
        values += [((1 << ones) - 1 << at) % 2**64 for ones in range(64) for at in range(0, 64, 5)]
        lines = output_of(self.sampler, "constants", stdin=struct.pack(f"<{len(values)}Q", *values))
        loads = [line.split() for line in lines.decode().splitlines()]
        singles = self.gnu([f"mov x0, #{value}" for value in values])
        for value, load, single in zip(values, loads, singles):
            halves = [value >> 16 * i & 0xffff for i in range(4)]
            plain = 4 - max(halves.count(0), halves.count(0xffff))
            self.assertLessEqual(len(load), 1 if single else plain, hex(value))
        self.assertEqual(len(loads[values.index(next(
            value for value in values if f"{value:016x}".count("5555") == 3))]), 2)
        checks = "".join(f".inst {', '.join(load)}\nldr x1, ={value}\neor x0, x0, x1\n"
                         "orr x2, x2, x0\nb 1f\n.ltorg\n1:\n" for value, load in zip(values, loads))
        (self.folder / "check.s").write_text(f".globl _start\n_start: mov x2, 0\n{checks}"
                                             "cmp x2, 0\ncset x0, ne\nmov x8, 93\nsvc 0\n")
        output_of(GNU + "gcc", "-nostdlib", "-static", "check.s", "-o", "check", cwd=self.folder)
        self.assertEqual(run(*QEMU["a64"], self.folder / "check").returncode, 0)


if __name__ == "__main__":
    unittest.main()
