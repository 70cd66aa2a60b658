"""Listings, Apple sources, RARS and Venus programs, and pasted text, run as they come."""
import re
import unittest

from support import QEMU, ROOT, TRIPLES, FolderTest, output_of

LISTED = ROOT / "tests/asm/programs/listed.cc"
LIBRARY = ROOT / "tests/asm/programs/library.cc"
CXX_FLAGS = ["-fno-exceptions", "-fno-rtti", "-fno-pie", "-fno-stack-protector"]
DATA = r"\.(ascii|asciz|string|byte|[dhx]?word|half|long|quad|zero|[248]byte|set|comm)\b"


def filtered(assembly):
    """Compiler output as Compiler Explorer shows it: labels, code and data, demangled."""
    kept = [line for line in assembly.splitlines()
            if re.match(rf"[^\s#/].*:|\s+[a-z]|\s*{DATA}", line)]
    used = set(re.findall(r"\.L[\w.]+(?![\w.:])", "\n".join(kept)))
    kept = [line for line in kept if not line.startswith(".L") or line.split(":")[0] in used]
    return output_of("c++filt", stdin="\n".join(kept).expandtabs().encode() + b"\n")


class DialectTest(FolderTest):
    def check(self, source, expected, *options):
        self.write("in.s", source)
        done = self.trine("in.s", *options)
        self.assertEqual((done.stderr.decode(), done.stdout, done.returncode), ("", expected, 0))

    def check_error(self, source, *parts):
        self.write("in.s", source)
        done = self.trine("in.s")
        self.assertEqual(done.returncode, 1)
        for part in parts:
            self.assertIn(part, done.stderr.decode())


class CompilerOutput(DialectTest):
    def expected(self):
        output_of("aarch64-linux-gnu-g++", "-static", LISTED, "-o", "real", cwd=self.folder)
        return output_of(*QEMU["a64"], "real", cwd=self.folder)

    def test_listings(self):
        expected = self.expected()
        for triple in (TRIPLES["a64"], TRIPLES["rv64"]):
            for compiler in ([f"{triple}-g++"], ["clang", f"--target={triple}"]):
                for level in ("-O0", "-O2"):
                    with self.subTest(compiler=compiler, level=level):
                        text = output_of(*compiler, level, *CXX_FLAGS, "-S", LISTED, "-o", "-")
                        self.check(filtered(text.decode()), expected)
                        self.check(output_of("c++filt", stdin=text), expected)

    def test_apple(self):
        expected = self.expected()
        for flags in (["-O0"], ["-O2"], ["-O2", "-g"]):
            with self.subTest(flags):
                self.check(output_of("clang", "-target", "arm64-apple-macos", *flags,
                                     *CXX_FLAGS[:2], "-S", LISTED, "-o", "-"), expected)


class CxxLibrary(DialectTest):
    INPUT = b"3 2.5 xword skip,rest of line\nab cd\nfar too long\n99999 ff 10\n"

    def test_it_behaves_as_libstdcxx_does(self):
        output_of("aarch64-linux-gnu-g++", "-static", LIBRARY, "-o", "real", cwd=self.folder)
        expected = output_of(*QEMU["a64"], "real", cwd=self.folder, stdin=self.INPUT)
        a64, rv64 = TRIPLES["a64"], TRIPLES["rv64"]
        for compiler in ([f"{a64}-g++", "-O0"], [f"{rv64}-g++", "-O2"],
                         ["clang", f"--target={a64}", "-O2"], ["clang", f"--target={rv64}", "-O0"]):
            text = output_of(*compiler, "-std=c++17", "-S", LIBRARY, "-o", "-").decode()
            for form, source in (("mangled", text), ("listing", filtered(text)),
                                 ("unfiltered", output_of("c++filt", stdin=text.encode()))):
                with self.subTest(compiler=compiler, form=form):
                    done = self.trine(self.write("in.s", source), "--check", stdin=self.INPUT)
                    self.assertEqual((done.stderr, done.stdout, done.returncode),
                                     (b"", expected, 0))

    def test_each_spelling_of_a_name(self):
        for name in ("_ZNSolsEi", "std::ostream::operator<<(int)",
                     "std::basic_ostream<char, std::char_traits<char>>::operator<<(int)"):
            self.check(f"f(int):\n mov w1, w0\n ldr x0, =std::cout\n b {name}\n", b"-5",
                       "--call", "(void) f(-5)")

    def test_what_is_missing_is_explained(self):
        wide = "std::basic_ostream<wchar_t, std::char_traits<wchar_t> >::operator<<(int)"
        for name in (wide, "std::vector<int, std::allocator<int> >::size() const"):
            self.check_error(f"f():\n ret\nmain:\n b {name}\n", "Library functions", "-static")
        for name in ("_ZNSt6thread4joinEv", "_ZNSoS9_", "_ZSt99x", "_ZSt1fIiET5_" + "P" * 200):
            self.check_error(f".text\nmain: b {name}\n", "C++ library lacks it")


class Listings(DialectTest):
    ADD = "add(long, long): // @add(long, long)\nadd x0, x0, x1\nret\n"

    def test_a_name_without_its_parameters(self):
        self.check(self.ADD + "main:\nmov x0, 2\nmov x1, -2\nb add\n", b"")
        self.check(self.ADD, b"3\n", "--call", "add(1, 2)")
        self.check_error(self.ADD + "add(int):\nret\nmain:\nb add\n", "several functions")

    def test_a_jump_table_leaves_its_base_in_the_code(self):
        self.check(self.ADD + "main:\n adrp x0, .L4\n ldrb w0, [x0, :lo12:.L4]\n adr x1, .Lrtx4\n"
                   " add x0, x1, w0, sxtb 2\n br x0\n.Lrtx4:\n.L4:\n .byte (.L5 - .Lrtx4) / 4\n"
                   " brk 1\n.L5:\n mov w0, 0\n ret\n", b"")

    def test_quoted_names(self):
        self.check('"zero(int)":\n mov w0, 0\n ret\n"main":\n b "zero(int)"\n', b"")

    def test_a_lost_label_names_the_filter(self):
        self.check_error(self.ADD + "main:\nadrp x0, .LANCHOR0\nret\n", ".LANCHOR0", "Filter")

    def test_lost_data_is_never_read_as_something_else(self):
        main = self.ADD + "main:\nadrp x0, .LANCHOR0\nret\n.set .LANCHOR0,. + 0\n"
        for rest in ("", ".set .LANCHOR1,. + 0\nn:\n.word 1\n", "f():\nret\n"):
            self.check_error(main + rest, "lost the data at '.LANCHOR0'", "Filter")

    def test_other_losses_name_the_filter(self):
        for line in ("adrp x0, n.0", "adrp x0, f()::count", "adrp x0, histogram",
                     "add x0, x0, :tprel_lo12_nc:n.1"):
            self.check_error(f"{self.ADD}main:\n{line}\nret\nn.1:\n.word 1\n", "Filter menu")
        self.check_error("f(int):\nadrp x0, _n@PAGE\nret\n", "Demangle identifiers")

    def test_a_constructor_whose_alias_was_filtered(self):
        self.check("A::A() [base object constructor]:\n mov w0, 0\n ret\n"
                   "main:\n b A::A() [complete object constructor]\n", b"")


class Apple(DialectTest):
    def test_macros_and_names(self):
        self.check(".macro set\n mov $0, #$1 ; a remark\n.endmacro\n.globl _main\n"
                   "_main: b _loop\nloop: set x0, 0 %% ret\n_loop: b loop\n", b"")

    def test_thread_local_variables(self):
        source = self.write("a.c", """int printf(const char *, ...);
            _Thread_local int a = 5; static _Thread_local long b[3];
            int main(void) { a++; b[a - 5] += 2; printf("%d %ld", a, b[1]); }""")
        self.check(output_of("clang", "-target", "arm64-apple-macos12", "-O1", "-S", source, "-o",
                             "-"), b"6 2", "--check")

    def test_a_linux_system_call_is_explained(self):
        done = self.trine(self.write("in.s", ".text\n_main: mov x8, #64\nsvc #0\nret\n"))
        self.assertIn(b"macOS takes the number in x16", done.stderr)


PRINT = """
.macro print (%value)
    mv a0, %value
    li a7, 1
    ecall
.end_macro
"""


class Simulators(DialectTest):
    def test_lists_copies_and_alignment(self):
        self.check(PRINT + """
            .data
            odd: .byte 1
            table:
                .word 7:2, 1 -2,
                      3
                      4 5
            .text
            la t0, table
            .eqv LAST 24(t0)
            lw t1, 4(t0)
            print (t1)
            lw t1, 12(t0)
            print t1
            lw t1, LAST
            print(t1)
            andi t0, t0, 3
            print(t0)
        """, b"7-250")

    def test_macros_are_told_apart_by_count_and_keep_their_labels(self):
        self.check(PRINT + """
            .macro print (%from, %to)
                li t0, %from
            again: print (t0)
                addi t0, t0, 1
                li t1, %to
                ble t0, t1, again
            .end_macro
            again: print (1, 3)
            print (-1 0)
        """, b"123-10")
        self.check_error(PRINT + "print (t0, t1)\n", "takes 1 argument, not 2")

    def test_sections_at_given_addresses(self):
        self.check(PRINT + """
            .data
            usual: .word 1
            .data 0x10020000
            high: .word 2
            .data 0x10000000
            low: .word 3
            .text 0x400100
            start: auipc s0, 0
            print (s0)
            .data
            .word 4
            .text
        """ + "".join(f"li t0, {address}\nlw t0, (t0)\nprint (t0)\n"
                      for address in (0x10010000, 0x10020000, 0x10000000, 0x10000004)),
                   b"%d1234" % 0x400100)
        self.check_error(PRINT + ".data\n.word 1, 2\n.data 0x10010004\n.word 3\n.text\nnop\n",
                         "in.s:9:7: error: 0x10010004 is already in use")

    def test_imports_keep_their_own_labels(self):
        self.write("lib/show.s", ".globl show\n.data\ntext: .asciiz \"lib \"\n.text\n"
                                 "show: li a0 4\nla a1 text\necall\nret\n")
        self.check(".import lib/show.s\n.import ./lib/show.s\n.data\ntext: .asciiz \"main\"\n"
                   ".text\njal show\nli a0 4\nla a1 text\necall\nli a0 10\necall\n", b"lib main")


class PastedText(DialectTest):
    CLEAN = ('.global main\nmain: adr x0, text // é 😀\n mov w1, #-1\n add w1, w1, \'b\'\n'
             ' stp x29, x30, [sp, #-16]!\n bl printf\n ldp x29, x30, [sp], #16\n mov w0, 0\n ret\n'
             'text: .asciz "%c，\u00a0😀"')

    def test_every_form_gives_the_clean_result(self):
        code, text = self.CLEAN.split(".asciz ")
        forms = {
            "byte order mark": "\ufeff" + self.CLEAN,
            "CRLF": self.CLEAN.replace("\n", "\r\n"),
            "UTF-16": self.CLEAN.encode("utf-16"),
            "UTF-16, big-endian with no mark": self.CLEAN.encode("utf-16-be"),
            "Latin-1 in a comment": b"// caf\xe9 \xff\x00\n" + self.CLEAN.encode(),
            "no-break spaces": code.replace(" ", "\u00a0") + ".asciz\u3000" + text,
            "full width": code.translate(str.maketrans(",:[]#", "，：［］＃")) + ".asciz " + text,
            "curly quotes": code.replace("'b'", "‘b’") + f".asciz “{text[1:-1]}”",
            "dashes": self.CLEAN.replace("-", "\u2013").replace("ret", "r\u200bet"),
        }
        for name, source in forms.items():
            with self.subTest(name):
                self.check(source, "a，\u00a0😀".encode())


if __name__ == "__main__":
    unittest.main()
