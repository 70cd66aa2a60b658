.macro pair a:req, b=2, rest:vararg
.ifb \rest
.byte \a, \b
.exitm
.endif
l\@\(): pair \rest
.endm
pair 1, b=3
pair 1, 2, 3, 4
.purgem pair

.altmacro
.macro show n
LOCAL here
here: .ascii "n"
.endm
show %(1+2)
show <a!>b>
.noaltmacro

.set n, 0
.rept 3
.irp x, 1, 2
.irpc c, 12
.2byte \x * \c + n
.endr
.endr
.set n, n + 1
.endr

.ifdef a
.error "no"
.elseif 1 < 2 && !0
.ifc a,b
.else
.ifeqs "a", "a"
.warning "yes"
.endif
.endif
.endif

.data
a: .fill 3, 2, 0x1234
.balign 16, 0xff, 15
.p2alignw 3, 7
.skip b - a, 1
.org 200
b: .uleb128 c - a, 300
.sleb128 -129
.octa 0x112233445566778899
c: .float 1.5, 0f2e3, inf
.double 0x1p-3
.string16 "a\x41\101\n"
.8byte a + 4, (c - b) / 2 % 3 << 1, 'a', ~0b11 ^ 017

.section .text.f, "axG", @progbits, f, comdat
.weak f
.hidden f
.type f, @function
f: nop
1: ret
.size f, . - f
.pushsection .rodata.str, "aMS", @progbits, 1
.asciz "text"
.popsection
.subsection 2
.4byte 1b - ., 2f - 1b
2: .previous
.comm common, 8, 8
.lcomm mine, 4
.section .tbss, "awT", @nobits
.zero 8
.section .init_array.00100, "aw"
.8byte f
.weakref w, f
.symver f, f@V1
.equiv e, f + 4
.reloc ., BFD_RELOC_NONE, f

.file 0 "folder" "a.c" md5 0x0123456789abcdef0123456789abcdef
.file 1 "a.c"
.globl _start
_start: .cfi_startproc
.cfi_personality 0x1b, _start
.cfi_lsda 0x1b, _start
.loc 1 2 3 is_stmt 0 discriminator 1 view .LVU1
nop
.cfi_def_cfa_offset 16
.cfi_offset 29, -16
.cfi_remember_state
.cfi_escape 1, 2
.loc 1 900 prologue_end
ret
.cfi_restore_state
.cfi_endproc
.ident "a"
.include "a.s"
.incbin "a", 1, 2
.end
