"""RARS's and Venus's services, and Darwin's calls and conventions."""
import unittest

from support import FolderTest, output_of


def rars(service, *arguments):
    loads = "".join(f"{'la' if isinstance(value, str) else 'li'} a{i}, {value}\n"
                    for i, value in enumerate(arguments) if value is not None)
    return f"{loads}li a7, {service}\necall\n"


SPACE = rars(11, 32)
SHOW = rars(1) + SPACE
DATA = '.data\nname: .string "file"\nroom: .space 32\n'


class SimulatorTest(FolderTest):
    def simulate(self, text, data="", stdin=b"", dialect="rars"):
        self.write("p.s", f"{DATA}{data}\n.text\n{text}")
        return self.trine("p.s", "--dialect", dialect, "--arch", "rv32", stdin=stdin)

    def check(self, text, expected, **options):
        done = self.simulate(text, **options)
        self.assertEqual((done.returncode, done.stdout.decode(), done.stderr), (0, expected, b""))

    def check_error(self, text, message, **options):
        done = self.simulate(text, **options)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(message.encode(), done.stderr)

    def test_integers(self):
        self.check("".join(rars(service, -6) + SPACE for service in (1, 34, 35, 36)),
                   f"-6 0xfffffffa {'1' * 28}1010 4294967290 ")

    def test_floats_print_as_java_prints_them(self):
        cases = {"0": "0.0", "-0": "-0.0", "1": "1.0", "0.1": "0.1", "100": "100.0",
                 "0.001": "0.001", "0.00099": "9.9E-4", "9999999": "9999999.0", "1e7": "1.0E7",
                 "-12.375": "-12.375", "1.5e30": "1.5E30", "Infinity": "Infinity", "NaN": "NaN"}
        for read, show in ((6, 2), (7, 3)):
            self.check((rars(read) + rars(show) + SPACE) * len(cases),
                       " ".join(cases.values()) + " ", stdin="\n".join(cases).encode())

    def test_reading_lines(self):
        line = rars(8, "room", 5) + rars(4, "room") + SPACE
        self.check((rars(5) + SHOW) * 2 + line * 4, "-2147483648 7 ab\n abcd abcd \n ",
                   stdin=b" -2147483648 \r\n+7\nab\r\nabcd\nabcdefg\n")
        for text in (b"2147483648\n", b"12x\n", b"\n"):
            self.check_error(rars(5), "reads an integer", stdin=text)
        self.check_error(rars(7), "input has ended")

    def test_reading_characters(self):
        self.check((rars(12) + SHOW) * 6, "97 98 10 99 100 10 ", stdin=b"ab\nc\nd\n")

    def test_random_numbers_follow_java(self):
        # java.util.Random's specified algorithm, from the seed 42.
        seed = rars(40, 3, 42)
        self.check(seed + rars(41, 3) + SHOW + seed + (rars(42, 3, 10) + SHOW) * 3 +
                   seed + rars(44, 3) + rars(3), "-1170105035 0 3 8 0.7275636800328681")
        self.check_error(rars(42, 0, 0), "must be positive")

    def test_memory(self):
        self.check(rars(9, 5) + rars(34) + rars(9, 0x800000) + rars(34) +
                   "li t0, 0x10840004\nsw t0, (t0)\nsw t0, (gp)\nmv a0, sp\n" + rars(34),
                   "0x100400000x100400080x7fffeffc")
        self.check_error(rars(9, -4), "sbrk")

    def test_files(self):
        def with_file(flags, *calls):
            steps = "".join(f"mv a0, s0\n{rars(call[0], None, *call[1:])}{SHOW}" for call in calls)
            return f"{rars(1024, 'name', flags)}mv s0, a0\n{steps}mv a0, s0\n{rars(57)}"

        self.check(rars(1024, "name", 0) + SHOW + with_file(1, (64, "name", 4)) +
                   with_file(9, (64, "name", 2)) + with_file(0, (62, 1, 0), (63, "room", 30)) +
                   rars(4, "room"), "-1 4 2 1 5 ilefi")

    def test_what_needs_a_window_says_so(self):
        self.check_error(rars(31), "sound")
        self.check_error(rars(55), "dialog")
        self.check_error(rars(99), "a7 holds 99")
        self.check_error(rars(4, 8), "0x8")

    def test_venus(self):
        def venus(*arguments):
            return rars(0, *arguments).replace("li a7, 0\n", "")

        show = "mv a1, a0\n" + venus(1) + venus(11, 32)
        self.check(venus(34, 0xbeef) + venus(5, "number") + show + venus(9, 8) + show +
                   venus(13, "name", 4) + show + venus(15, 3, "name", 2, 2) + show +
                   venus(16, 3) + venus(13, "name", 0) + venus(19, 3) + show +
                   venus(14, 3, "room", 9) + show + venus(19, 3) + show + venus(4, "room"),
                   f"0x0000BEEF-12 {0x10008000} 3 2 0 4 1 file",
                   data='number: .string "-12"', dialect="venus")
        self.assertEqual(self.simulate(venus(17, 9), dialect="venus").returncode, 9)


class DarwinTest(FolderTest):
    def test_failure_sets_the_carry_flag(self):
        self.write("p.s", """
            .globl _main
            _main:  adr x0, name
                    mov x1, #0
                    mov x16, #5
                    svc #0x80
                    b.cc wrong
                    mov x19, x0
                    adr x0, name
                    mov x1, #0x601
                    mov x2, #0644
                    svc #0
                    b.cs wrong
                    adr x1, name
                    mov x2, #4
                    mov x16, #4
                    svc #0x80
                    mov x0, #0
                    mov x1, #100
                    mov x2, #3
                    mov x3, #0x1002
                    mov x4, #-1
                    mov x5, #0
                    mov x16, #197
                    svc #0x80
                    str x19, [x0]
                    ldr x0, [x0]
                    ret
            wrong:  brk #1
            name:   .asciz "file"
            """)
        done = self.trine("p.s", "--dialect", "apple")
        self.assertEqual((done.returncode, done.stderr), (2, b""))
        self.assertEqual((self.folder / "file").read_text(), "file")

    def test_variable_arguments_are_on_the_stack(self):
        source = b"""
            typedef __builtin_va_list va_list;
            extern void *__stdoutp;
            int printf(const char *, ...), sscanf(const char *, const char *, ...);
            int vfprintf(void *, const char *, va_list);
            double sin(double), cos(double);
            void say(const char *format, ...) {
              va_list list;
              __builtin_va_start(list, format);
              vfprintf(__stdoutp, format, list);
            }
            int main(void) {
              int number;
              double real;
              sscanf("7 0.5", "%d %lf", &number, &real);
              printf("%d %.2f %s %Lg ", number, real, "text", (long double)real);
              say("%c %.3f %.3f", 'c', sin(real), cos(real));
            }"""
        self.write("p.s", output_of("clang", "-target", "arm64-apple-macos11", "-O2", "-w", "-S",
                                    "-xc", "-", "-o", "-", stdin=source))
        done = self.trine("p.s")
        self.assertEqual(done.stdout, b"7 0.50 text 0.5 c 0.479 0.878", done.stderr)


if __name__ == "__main__":
    unittest.main()
