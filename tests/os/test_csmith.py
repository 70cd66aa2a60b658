"""A quick, seeded part of tools/compare_with_qemu.py."""
import sys
import unittest

from support import BUILD, ROOT, run


class CsmithTest(unittest.TestCase):
    def test_checksums_agree_with_qemu(self):
        done = run(sys.executable, ROOT / "tools/compare_with_qemu.py", "--build", BUILD,
                   "--csmith", 16, "--rv32", 4, "--no-sqlite", timeout=800)
        self.assertEqual(done.stdout, b"20 of 20 programs agree\n", done.stderr)


if __name__ == "__main__":
    unittest.main()
