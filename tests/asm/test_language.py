"""The assembly language, against GNU as: both must make the same sections, symbols and
relocations."""
import random
import struct
import unittest

from support import TRINE, FolderTest, output_of

SHT_SYMTAB, SHT_STRTAB, SHT_RELA, SHT_NOBITS, SHT_GROUP = 2, 3, 4, 8, 17
STT_SECTION, STT_FILE = 3, 4


def describe(path):
    """An object's meaning as lines of text, leaving out what an assembler is free to choose."""
    data = path.read_bytes()
    offset, count, names = struct.unpack_from("<Q12xHH", data, 40)
    headers = [struct.unpack_from("<IIQQQQIIQQ", data, offset + 64 * i) for i in range(count)]

    def content(index):
        return data[headers[index][4]:][:headers[index][5]]

    def name(table, at):
        return content(table)[at:].split(b"\0")[0].decode()

    def section_name(index):
        return name(names, headers[index][0]) if 0 < index < count else f"<{index:x}>"

    table = next(i for i, header in enumerate(headers) if header[1] == SHT_SYMTAB)
    symbols = [(name(headers[table][6], at), *rest)
               for at, *rest in struct.iter_unpack("<IBBHQQ", content(table))]

    def target(index, addend):
        label, info, _, section, value, _ = symbols[index]
        return f"{label}{addend:+}" if info >> 4 else f"{section_name(section)}{value + addend:+}"

    lines = [f"symbol {label} {info:x} {other} {section_name(section)} {value} {size}"
             for label, info, other, section, value, size in symbols
             if label and info & 15 not in (STT_SECTION, STT_FILE) and label[0] != "$"
             and not label.startswith(".L")]
    for i, (_, kind, flags, _, _, size, link, info, alignment, entry) in enumerate(headers):
        if kind == SHT_RELA:
            lines += [f"relocation {section_name(info)}+{at} {type_} {target(symbol, addend)}"
                      for at, type_, symbol, addend in struct.iter_unpack("<QIIq", content(i))]
        elif kind == SHT_GROUP:
            comdat, *members = (word for word, in struct.iter_unpack("<I", content(i)))
            lines.append(f"group {symbols[info][0]} {comdat} {sorted(map(section_name, members))}")
        elif kind not in (0, SHT_SYMTAB, SHT_STRTAB):
            lines.append(f"section {section_name(i)} {kind} {flags:x} {alignment} {entry} "
                         f"{section_name(link)} {size if kind == SHT_NOBITS else content(i).hex()}")
    return sorted(lines)


SOURCES = {
    "integers": r"""
        .data
        .byte 1, -1, 255, 0x7f, 0b101, 017, 'a', '\n', '\\', 'z, 0XfF
        .hword 1, -2; .short 0xffff; .2byte 3
        .word 1, 0xffffffff; .long -1; .int 7; .4byte 8
        .quad -1, 0xffffffffffffffff, 9223372036854775807; .xword 1; .dword 2; .8byte 3
        .octa 0x112233445566778899aabbccddeeff00, 5, -2
        .dc.b 1; .dc.w 2; .dc.l 3; .dc.a 4; .dc 5
        .byte
        .WORD 1UL << 4
    """,
    "floats": """
        .data
        .float 1, -2.5, 1e10, 0f1.5, .5, 1.0e-40, inf, -inf, nan, 3.4028235e38
        .single 0.1; .double 0.1, -0.0, 1e308, 5e-324, 0d2.5, nan, +7
        .float16 1.0, -2.5, 65504, 6e-8, 0.333, 0, inf
    """,
    "strings": r"""
        .data
        .ascii "a;b // c /* d */ #", "\t\n\r\b\f\v\\\"\0\1\12\123\1234\x41\x4a"
        .asciz "one", "two"
        .string "joined " "up"
        .string16 "ab"; .string32 "c"; .string64 "d"; .ascii "é€"
        .ident "first"; .ident "second"
    """,
    "leb128": """
        .data
        .uleb128 0, 127, 128, 624485, -1, end - start, (end - start) * 100
        .sleb128 0, 63, 64, -64, -65, start - end
        start: .space 200; .uleb128 end - start
        end:
        .section .early; .uleb128 late_end - late
        .section .late; late: .space 126; .uleb128 end - start, late_end - late; late_end:
    """,
    "room": """
        .data
        .space 3; .skip 2, 7; .zero 1; .fill 2; .fill 2, 2; .fill 2, 3, 0x10203; .fill 1, 8, -1
        .ds.b 2; .ds.w 1; .ds.l 1; .dcb.w 2, 5
        .space later, 1; .fill later, 2, 9
        .org 100, 0xee; .byte 1; . = . + 3; .byte 2; .org base + 120
        later = 5
        .bss
        .space 10; .byte 0; .balign 16; buffer: .zero 4096
    """.replace(".data", ".data; base:"),
    "alignment": """
        nop; .p2align 4; nop; .align 5,,11; nop; .balign 16, 0; .byte 1; .balign 8; nop
        .nop
        .data
        .byte 1; .align 2; .byte 2; .balign 8, 0xaa; .byte 3, 4; .balignw 8, 0x1234
        .word 5; .p2alignl 4, 0x12345678; .byte 6; .p2align 6, 1, 3; .align 0; .balign 0
    """,
    "sections": """
        .section .rodata; .byte 1
        .section .text.hot,"ax",%progbits; nop
        .section .rodata.str1.1,"aMS",@progbits,1; .string "s"
        .section .tbss,"awT",@nobits; .zero 8
        .section "odd name","a"; .byte 2
        .section .note.GNU-stack,"",@progbits
        .section .init_array.00100,"aw"; .xword 0
        .section .text.f,"axG",@progbits,f,comdat; .weak f; f: ret
        .section .data.f,"aw?",@progbits; .byte 9
        .section .meta,"ao",@progbits,f; .byte 3
        .section .twice,"a",@progbits,unique,1; .byte 4
        .section .twice,"a",@progbits,unique,2; .byte 5
        .section plain; .byte 6; .word .rodata + 1, plain
        .data; .byte 7; .pushsection .rodata; .byte 8; .pushsection .data, 1; .byte 9
        .popsection; .byte 10; .popsection; .byte 11; .previous; .byte 12; .previous; .byte 13
    """,
    "subsections": """
        .text 2; two: b one
        .text 1; one: b zero; .balign 16; nop
        .subsection 0; zero: b two
        .data 5; .word two - zero; .data; .byte 1
    """,
    "assignments": """
        .data
        .word early
        early = 1; .word early; early = 2; .word early
        .set early, early + 1; .word early
        .equ size, end - start; .equiv once, size * 2; .word once, chain
        chain = link + 1; link = last * 2; last = 5
        start: .byte 1, 2, 3; middle = . - 1; end:
        .xword middle; .global middle
        .eqv .Lhere, . - start; .word .Lhere; .word .Lhere
        .set outside, elsewhere + 8; .xword outside
        "odd name" = 4; .word "odd name"
    """,
    "symbol attributes": """
        .global f, g; .type f, %function; .type g, @object; .hidden g; .protected f
        f: nop; cbz x0, f; .size f, . - f
        .weak alias; .set alias, f; bl alias
        .data; g: .word 1; .size g, 4; .type t, STT_FUNC; t:
        .weak absent; .xword absent; .weakref soft, optional; .xword soft
        .weakref both, needed; .xword both, needed
        .comm shared, 24, 8; .comm natural, 3; .local private; .comm private, 5, 4; .lcomm small, 6
        .type unique, %gnu_unique_object; unique: .extern ignored; .global declared
        .symver f, f@@V2; .symver old, old@V1; .xword old
        .bss; .byte 0
    """,
    "numbered labels": """
        1: b 1f; b 1b; 1: b 1b; b 2f; 10: 2: b 10b; 0: b 0b; b 0f
        0 : .word 1f - 1b, 0b11; 1:
    """,
    "labels that differ only in their digits": """
        .data; .L1: .byte 1; .L01: .byte 2; .L001: .byte 3; .L65: .byte 4; .LA1: .byte 5
        .L0: .byte 6
        .L1073741825: .byte 7; .LABCDE1: .byte 8; .LABCDEF1: .byte 9; .L1_1: .byte 10; .L10:
        .word .L1, .L01, .L001, .L65, .LA1, .L0, .L1073741825, .LABCDE1, .LABCDEF1, .L1_1, .L10
        .L7 = 1; .byte .L7; .L7 = 2; .ifdef .L7; .byte .L7; .endif; .ifdef .L8; .byte 0; .endif
    """,
    "differences": """
        a: nop; cbz x0, c; b: nop; .p2align 4; c: ret
        .byte (c - a) / 4, (b - a) >> 2, (c - b) - (b - a), c > a, -(a - c); .balign 4
        .if b - a == 8; .word 1; .endif
        .section .rodata; table: .word a - table, c - ., outside - . + 4; .hword (c - a) * 2
    """,
    "struct": """
        .struct 0; first: .space 3; .align 2; second: .word 0; third: .struct third + 8; size:
        .data; .byte first, second, third, size
    """,
    "constants further down": """
        mov x0, #length; add x1, x1, #length * 2; ldr x2, [x3, #offset]; ldr x4, =length
        .data; text: .ascii "hello"; length = . - text; offset = 16
    """,
    "pools": """
        ldr x0, =0x123456789; ldr w1, =77777; ldr x2, =there; ldr x3, =0x123456789; b 1f; .ltorg
        1: ldr x4, =there + 8; there: ret
    """,
    "relocations by hand": """
        nop; here: nop; .reloc here, R_AARCH64_CALL26, far; .reloc ., R_AARCH64_NONE, kept; nop
    """,
    "conditionals": """
        .data; known = 1
        .if 0; .byte 1; .if 1; .byte 2; .else; .byte 3; .endif; .elseif 0; .byte 4
        .elseif known; .byte 5; .else; .byte 6; .endif
        .ifdef known; .byte 7; .endif; .ifndef unknown; .byte 8; .endif
        .ifeq 0; .byte 9; .endif; .ifne 0; .byte 10; .endif; .ifgt 0; .byte 11; .endif
        .ifge 0; .byte 12; .endif; .iflt -1; .byte 13; .endif; .ifle 1; .byte 14; .endif
        .ifb
        .byte 15
        .endif
        .ifnb x; .byte 16; .endif
        .ifc a, a; .byte 17; .endif; .ifnc a,b; .byte 18; .endif
        .ifeqs "a", "a"; .byte 19; .endif; .ifnes "a", "ab"; .byte 20; .endif
        .IF 0
        this isn't assembly "at all"
        # .endif
        .ENDIF
    """,
    "macros": r"""
        .macro sum from=0, to:req
          .byte \from
          .if \to - \from
            sum "(\from + 1)", \to
          .endif
        .endm
        .macro list first, rest:vararg
          .byte \first
          .ifb \rest
            .exitm
          .endif
          list \rest
        .endm
        .macro Define name value
          .macro \name\()_get
            l\name\@: .byte \value
          .endm
        .endm
        .macro text a b c
          .ascii "[\a][\b][\c]"
        .endm
        .data
        sum 1, 4; sum to=2; sum , 1; list 9, 8, 7
        define x 5; X_GET; .purgem x_get; define x 6
        text a b c; text a,,c; text "x y" z; text a+b,(c d),[e f]; text c=1, a=2
        .macro one v; .byte \v; .endm; one 1 + 2; one 3 -1; one 'a'
    """,
    "names that outlive their expansion": r"""
        .macro filler; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; .endm
        .irp name, declared; .global \name; .endr; filler
        .irp name, defined; \name: ; .endr; filler
        .irp name, used; bl \name; .endr; filler
        .irp name, assigned; \name = 1; .endr; filler
        .irp name, counter; \name .req x5; .endr; filler; mov counter, 1
        .irp name, inner; .macro \name; ret; .endm; .endr; filler; inner
        .irp name, .own; .pushsection \name; .byte 1; .popsection; .endr; filler
    """,
    "macro over an instruction": r"""
        .macro ret; nop; .endm; ret; .purgem ret; ret
        .macro .op a; add \a, \a, 1; .endm; .op x3
    """,
    "repeats": r"""
        .data; i = 0
        .rept 3; .byte i; i = i + 1; .rept i; .byte 0xff; .endr; .endr
        .rept 0; .byte 1; .endr
        .irp n, 1, 2 3, "4, 5"; .byte \n; .endr
        .irpc c, 123; .byte \c; l\c:; .endr
        .irp none; .byte 7\none; .endr
        .irp a, 1, 2; .irp b, 3, 4; .byte \a\b; .endr; .endr
        .rept 2; 1: .word 1b - .; .endr
    """,
    "alternate macros": r"""
        .altmacro
        .macro put value, tail
          LOCAL spot
          spot: .byte value, tail
          name&value: .word spot - .
        .endm
        .data
        put %(2 * 3), <1, 2>
        put 7, 8
        .noaltmacro
    """,
    "macros in both syntaxes": r"""
        .macro put a, long_parameter_name
          .ascii "a \a, a text of more than thirty-two bytes \long_parameter_name\()\@ \other"
        .endm
        .data; put x, an_argument_of_more_than_thirty_two_bytes
        .altmacro; put <y>, %1+2; .noaltmacro; put z
    """,
    "blanks in compared texts": r"""
        .ifc a + b, a+b; .byte 1; .endif; .ifc a b, ab; .byte 2; .endif
        .ifc [x0 ], [ x0]; .byte 3; .endif; .ifc "a  b", "a b"; .byte 4; .endif
        .ifc a + b, a+; .byte 5; .endif; .ifc a, a b; .byte 6; .endif
    """,
    "other spellings": r"""
        .sect .one, "0x2w"; .xdef a; .xref b; a: .if 0; .elsec; .byte 1; .endc
        .macro m; .irep x, 1, 2; .byte \x; .endr; .mexit; .byte 9; .endm; m
        .lcomm buffer 100; .comm shared 8, 8
        .irepc x, 34; .byte \x; .endr
        .reloc ., BFD_RELOC_16, b; .hword 0; .reloc ., BFD_RELOC_64, b + 1; .quad 0
    """,
    "symbol versions": r"""
        .global a, b, c, d, e; a: b: c: d: e: nop
        .symver a, a@@@V1; .symver used, used@@@V1; bl used; .symver b, b@
        .symver c, c@V1, remove; .symver d, d@V1, hidden; .symver e, e@@V2, local
    """,
    "offsets in a module's thread data": r"""
        movz x0, :dtprel_g2:t; movk x0, :dtprel_g1_nc:t; movk x0, :dtprel_g0_nc:t
        movz x0, :dtprel_g1:t; movz x0, :dtprel_g0:t
        ldrb w0, [x0, :dtprel_lo12:t]; ldr x0, [x0, :dtprel_lo12_nc:t]
        .type t, %tls_object
    """,
    "labels in unwind data": r"""
        .cfi_startproc; .cfi_label first; .cfi_undefined x30; nop; .cfi_label second
        .cfi_def_cfa_offset 16; .cfi_label third; .cfi_offset x19, -8; nop; .cfi_endproc
    """,
    "comments and spacing": """\
# 1 "file.c"
        /* over
           lines */ nop /* between */ ; add x0, /* inside */ x1, x2 // to the end ; nop
        # indented
        a : b: c:nop
        $dollar.é: nop\r
        .end
        this is never read
    """,
}


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["known", "later", "(end - start)", hex(rng.getrandbits(64)),
                           *map(str, rng.sample(range(70), 4))])
    left, right = (random_expression(rng, rng.randrange(depth)) for _ in range(2))
    binary = rng.choice("+ - * & | ^ ! !! == != <> < <= > >= && ||".split())
    return rng.choice([f"{left} {binary} {right}", f"{left}{binary}({right})", f"({left})",
                       f"{rng.choice('-~+')}({left})", f"(!({left}))",
                       f"{left} {rng.choice(['/', '%', '<<', '>>'])} {rng.randrange(1, 64)}"])


class Language(FolderTest):
    maxDiff = None

    def compare(self, source, *options):
        self.write("in.s", source + "\n")
        output_of("aarch64-linux-gnu-as", *options, "in.s", "-o", "theirs.o", cwd=self.folder)
        output_of(TRINE, "as", "--arch=a64", *options, "in.s", "-o", "ours.o", cwd=self.folder)
        self.assertEqual(describe(self.folder / "ours.o"), describe(self.folder / "theirs.o"))

    def test_sources(self):
        for name, source in SOURCES.items():
            with self.subTest(name):
                self.compare(source)

    def test_random_expressions(self):
        rng = random.Random(1)
        lines = [f".quad {random_expression(rng, 5)}" for _ in range(3000)]
        self.compare("\n".join([".data; known = 12", *lines, "start: .word 0; end: later = -9"]))

    def test_numbers_of_every_length(self):
        rng = random.Random(3)
        numbers = [rng.getrandbits(bits) for bits in range(1, 65) for _ in range(8)]
        self.compare("\n".join(f".quad {n}, -{n}, {n:#x}, -0x{n:X}, 0{n:o}, {n:#b}, {n:#020x}"
                               for n in numbers))

    def test_a_link_may_follow_its_group_as_in_clang(self):
        start = '.section .text.f, "axG", @progbits, f, comdat; f: ret\n.section .o, "aoG", @note'
        self.compare(f"{start}, f, f, comdat")
        self.write("in.s", f"{start}, f, comdat, f\n")
        output_of(TRINE, "as", "--arch=a64", "in.s", "-o", "ours.o", cwd=self.folder)
        self.assertEqual(describe(self.folder / "ours.o"), describe(self.folder / "theirs.o"))

    def test_long_lists(self):
        rng = random.Random(4)
        items = [*map(str, range(256)), "0", "00", "017", "0x1f", "-1", "1+1", "2 ", "'a'"]
        lines = [f"{name} " + "".join(rng.choice(items + wider) + rng.choice([",", ", ", ",  "])
                                      for _ in range(2000)) + "7"
                 for name, wider in ((".byte", []), (".hword", ["256", "999", "1000"] * 30),
                                     (".quad", ["65536"] * 30))]
        self.compare("\n".join(lines))

    def test_files_and_definitions(self):
        self.write("lib/defs.inc", '.include "deeper.inc"\n.byte FLAG\n')
        self.write("lib/deeper.inc", ".macro twice n\n.byte \\n, \\n\n.endm")
        self.write("blob", bytes(range(10)))
        self.compare('.data; .include "defs.inc"\ntwice 3; .incbin "blob"; .incbin "blob", 7\n'
                     '.incbin "blob", 2, 3', "-I", "lib", "--defsym", "FLAG=0x21")


if __name__ == "__main__":
    unittest.main()
