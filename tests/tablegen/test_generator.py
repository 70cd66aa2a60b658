"""What the table generator refuses. The machines' own tests check what it makes of good tables."""
import unittest

from support import BUILD, FolderTest, run

PREAMBLE = """machine toy TOY
extensions narrow wide
exclusive narrow wide
family all
emit put(e, word)
kind register
operand Rd register 0
shapes sizes S Z
  w 0
  x 1
"""
FIRST = "first  00000000 0000000. : Rd"
SECOND = "second 00000000 000000.1 : Rd"

# The rows, and the error, if there is one.
TABLES = [
    ([FIRST, SECOND], "11: error: first overlaps second at table.txt:12, as in 0x00000001"),
    ([FIRST + " | overlaps", SECOND], ""),
    ([FIRST, SECOND + " | overlaps"], "overlaps second"),
    ([FIRST + " | needs=narrow", SECOND + " | needs=wide"], ""),
    ([FIRST + " | needs=narrow", SECOND], "overlaps second"),
    ([FIRST, "long 11111111 11111111 00000000 00000000"], "overlaps long"),
    ([FIRST, SECOND + " | alias=first"], ""),
    ([FIRST, "other 10000000 00000000 | alias=first"], "shares no word"),
    (["short 0000 : Rd"], "4 bits, not 16 or 32"),
    (["sized 0000000Z 00000000 | sizes"], "tell them apart with as="),
    (["sized 0000000Z 00000000 | sizes as={S}"], ""),
    (["sized 000000ZZ 00000000 | sizes"], "more Zs"),
    (["sized 0000000Q 00000000 | sizes"], "no variable Q"),
    (["sized 0000000Z 00000000 | sizes:q"], "no variant q"),
    (["format 00000000 000000**", "  few 1"], "don't fill the format"),
    ([FIRST + " Rn"], "no operand Rn"),
    ([FIRST + " | needs=fast"], "no extension fast"),
    ([FIRST + " | colour=red"], "no attribute colour"),
]


class GeneratorTest(FolderTest):
    def test_tables(self):
        for folder in "isa/toy", "trine":
            (self.folder / folder).mkdir(parents=True)
        for rows, error in TABLES:
            with self.subTest(rows):
                self.write("table.txt", PREAMBLE + "\n".join(rows) + "\n")
                done = run(BUILD / "tablegen", ".", "toy", "table.txt", cwd=self.folder)
                self.assertEqual(done.returncode, 1 if error else 0, done.stderr)
                self.assertIn(error, done.stderr.decode())


if __name__ == "__main__":
    unittest.main()
