"""Every UCPU host call."""
import itertools
import math
import time
import unittest

from support.ucpu import UcpuTest, float_bits, float_text

HEAP = 2**29
LABELS = itertools.count()


def call(number, *arguments):
    """Code for a call. Floats become their bits, and strings go into the data section."""
    code = []
    for register, argument in enumerate(arguments):
        if isinstance(argument, str):
            label = f"s{next(LABELS)}"
            code.append(f'.data | {label}: .asciz "{argument}" | .text')
            argument = label
        elif isinstance(argument, float):
            argument = float_bits(argument)
        code.append(f"mov x{register}, {argument}")
    return " | ".join(code + [f"sys {number}"])


def integer(*arguments):
    return call(*arguments) + " | out x0"


def real(*arguments):
    return call(*arguments) + " | sys 21"


def string(*arguments):
    return call(*arguments) + " | sys 24"


class HostCalls(UcpuTest):
    def test_arithmetic(self):
        floats = [
            (real(0, 2.0), math.sqrt(2)), (real(0, -1.0), math.nan), (real(1, 2.0, 10.0), 1024),
            (real(1, -8.0, 0.5), math.nan), (real(1, 0.0, -1.0), math.inf),
            (real(3, 1.0), math.sin(1)), (real(4, 1.0), math.cos(1)), (real(5, 1.0), math.tan(1)),
            (real(3, math.inf), math.nan), (real(6, 0.1, 0.2), 0.1 + 0.2), (real(7, 1.0, 3.0), -2),
            (real(8, 1e300, -1e300), -math.inf), (real(9, 1.0, 8.0), 0.125), (real(12, -3), -3),
            (real(32, -1.5), -2), (real(33, 1.25), 2), (real(34, 2.5), 3), (real(34, -2.5), -2),
        ]
        self.check_each([(code, float_text(value)) for code, value in floats] + [
            (integer(2, -9), 9), (integer(2, 9), 9), (integer(2, -2**63), -2**63),
            (integer(10, 1.0, 2.0), -1), (integer(10, 2.0, 2.0), 0), (integer(10, 3.0, 2.0), 1),
            (integer(11, -2.9), -2), (integer(11, math.nan), 0), (integer(11, 1e30), 2**63 - 1),
        ], rounds=300)

    def test_strings(self):
        self.check_each([
            (integer(16, "héllo"), 6), (integer(17, "abc", "abd"), -1), (integer(17, "é", "a"), 98),
            (integer(17, "ab", "ab"), 0), (integer(17, "a", "ab"), -98),
            (string(18, 4096, "one"), "one"), (string(19, 4096, "two"), "onetwo"),
            (integer(19, 4096, 4096) + " | sys 24", "4096onetwoonetwo"),
            (string(22, -2**63), -2**63), (string(23, 2.5e-7), "2.5e-07"),
            (string(25, "ab", "cd"), "abcd"), (string(26, 2), "true"), (string(26, 0), "false"),
            (string(28, "a世界b", 1, 2), "世界"), (string(28, "abc", -5, 2), "ab"),
            (string(28, "abc", 2, 99), "c"), (string(28, "abc", 9, 1), ""),
            (string(28, "abc", 1, -1), ""), (integer(29, "世界b", "b"), 2),
            (integer(29, "abc", "x"), -1), (integer(29, "abc", ""), 0),
            (string(30, "aé{z"), "Aé{Z"), (string(31, "AÉ[Z"), "aÉ[z"),
            (integer(35, " -42\\n"), -42), (integer(35, "4x"), 0), (integer(35, ""), 0),
            (string(36, " \\ta b "), "a b"), (string(37, " a "), "a "), (string(38, " a "), " a"),
            (string(24, "") + " | mov x0, 0 | sys 21 | sys 14 | sys 92 | out x0", "00"),
        ])

    def test_heap_and_frames(self):
        self.check_each([
            (integer(20, 1), HEAP), (integer(22, 7) + " | mov x5, x0", HEAP - 512),
            (integer(20, 17), HEAP + 16), (integer(25, "a", "b"), HEAP + 48),
            ("mov x0, 1 | sys 22 | " * 7 + "mov x0, x5 | sys 24", 7),
            ("mov x0, 9 | sys 22 | mov x0, x5 | sys 24", 9),
            (integer(137, 24) + " | out sp", f"{2**30 - 32}" * 2),
        ])

    def test_number_buffers_avoid_data_that_fills_its_half(self):
        self.check(f".data | all: .ascii \"{'a' * 8191}\", \"\\0\" | .text | {string(22, 5)} | "
                   "mov x0, all | sys 16 | out x0", "58191", "--mem-size", "16K")

    def test_random_numbers(self):
        draw = "sys 13 | out x0 | out 10 | " * 50
        first, again, other = (self.run_text(draw, "--seed", seed).stdout for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
        self.assertEqual(max(int(number) for number in first.split()).bit_length(), 31)
        self.check(f"{call(14, 1)} | {draw}", first.decode())

    def test_clocks(self):
        clocks = {15: lambda: time.time_ns() // 10**9, 91: lambda: time.time_ns() // 10**6,
                  138: lambda: time.monotonic_ns() // 1000, 139: time.monotonic_ns}
        for number, clock in clocks.items():
            before, read, after = clock(), int(self.run_text(integer(number)).stdout), clock()
            self.assertTrue(before <= read <= after, number)
        slept = self.run_text(
            f"sys 138 | mov x5, x0 | {call(92, 20)} | sys 138 | sub x0, x5 | out x0")
        self.assertGreaterEqual(int(slept.stdout), 20000)

    def test_arguments_and_lines(self):
        self.check(" | ".join([integer(129), string(130, 1), string(130, 2), string(130, -1)]),
                   "2é", "--", "a", "é")
        self.check("sys 131 | sys 24 | out 0 | " * 4, "one 00last00", stdin=b"one \r\n\nlast")

    def test_files(self):
        self.check_each([
            (integer(57, "a/b/c/"), 0), (integer(57, "a/b"), 0), (integer(54, "a/f"), 0),
            (integer(52, "a/f", "old text"), 0), (integer(52, "a/f", "one"), 0),
            (integer(53, "a/f", "two"), 0), (string(51, "a/f"), "onetwo"), (integer(54, "a/f"), 1),
            (integer(56, "a/f"), 6), (integer(57, "a/f"), -1), (string(58, "a/b"), "c"),
            (integer(55, "a/f"), 0), (integer(55, "a/f"), -1), (integer(56, "a/f"), -1),
            (string(51, "a/f"), ""), (string(51, "a"), ""), (string(58, "none"), ""),
            (integer(52, "none/f", "x"), -1), (integer(57, "a/" * 3000), -1),
        ])
        for name in "zay":
            self.write(f"list/{name}", "")
        self.check(string(58, "list"), "a\ny\nz")

    def test_files_obey_the_policy(self):
        self.write(".hidden", "secret")
        done = self.run_text(f"{string(51, '.hidden')} | {integer(52, 'p.asm', 'x')}")
        self.assertEqual(done.stdout, b"-1")
        self.assertIn(b"--dir", done.stderr)
        self.assertEqual(self.run_text(integer(52, "new", "x"), "--sandbox").stdout, b"-1")
        self.assertFalse((self.folder / "new").exists())


if __name__ == "__main__":
    unittest.main()
