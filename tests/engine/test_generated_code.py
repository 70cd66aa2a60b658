"""A guest that keeps writing new code runs in bounded memory."""
import os
import subprocess
import unittest

from support import TRINE, FolderTest

# Writes `addi a0, a0, 1; ret` STEP bytes further on in each round, and calls it CALLS times.
GENERATOR = """
_start: li a0, 0; li a1, ROUNDS * 8; li a2, 7; li a3, 0x22; li a4, -1; li a5, 0; li a7, 222; ecall
        mv s0, a0; li s1, ROUNDS; li a0, 0
1:      li t0, 0x00150513; sw t0, 0(s0); li t0, 0x00008067; sw t0, 4(s0); li s2, CALLS
        .if STEP == 0; fence.i; .endif
2:      jalr s0; addi s2, s2, -1; bnez s2, 2b
        addi s0, s0, STEP; addi s1, s1, -1; bnez s1, 1b
        li t0, ROUNDS * CALLS; sub a0, a0, t0; snez a0, a0; li a7, 93; ecall
"""


class GeneratedCode(FolderTest):
    def peak_megabytes(self, **numbers):
        options = [f"-D{name}={value}" for name, value in numbers.items()]
        command = [TRINE, self.write("a.s", GENERATOR), "--jit-threshold=2", *options]
        with subprocess.Popen(command, env={"ASAN_OPTIONS": "quarantine_size_mb=1"}) as process:
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss / 1024

    def test_hot_code_that_is_rewritten(self):
        few, many = (self.peak_megabytes(ROUNDS=n, STEP=0, CALLS=20) for n in (500, 20_000))
        self.assertLess(many, few + 8)

    def test_code_at_ever_new_addresses(self):
        few, many = (self.peak_megabytes(ROUNDS=n, STEP=8, CALLS=1) for n in (1 << 20, 3 << 20))
        self.assertLess(many, few * 1.5)


if __name__ == "__main__":
    unittest.main()
