"""Programs for the tests of the debugger and the GDB stub, alike on each machine.

Each has main call twice(n) for n = 3, 2, 1 and add the results up in `total`, and prints 12.
"""

A64 = """\
        .data
total:  .quad 0
format: .asciz "%ld\\n"
        .text
main:   stp x29, x30, [sp, -32]!
        mov x19, 3
again:  mov x0, x19
        bl twice
        adr x1, total
        ldr x2, [x1]
        add x2, x2, x0
        str x2, [x1]
        subs x19, x19, 1
        b.ne again
        adr x0, format
        mov x1, x2
        bl printf
        mov w0, 5
        ldp x29, x30, [sp], 32
        ret
twice:  add x0, x0, x0
        ret
"""

RISCV = """\
        .data
total:  .dword 0
format: .asciz "%d\\n"
        .text
main:   addi sp, sp, -32; SAVE ra, 8(sp)
        li s1, 3
again:  mv a0, s1
        call twice
        la a1, total
        lw a2, (a1)
        add a2, a2, a0
        sw a2, (a1)
        addi s1, s1, -1
        bnez s1, again
        la a0, format
        mv a1, a2
        call printf
        li a0, 5
        LOAD ra, 8(sp); addi sp, sp, 32
        ret
twice:  add a0, a0, a0
        ret
"""

UCPU = """\
        .data
total:  .dq 0
format: .asciz ""
        .text
main:   push x29
        mov x19, 3
again:  mov x0, x19
        call twice
        mov x1, total
        ld x2, [x1]
        add x2, x0
        sd x2, [x1]
        dec x19
        cbnz x19, again
        mov x0, x2
        out x0
        out 10
        nop
        pop x29
        halt
twice:  add x0, x0
        ret
"""

# By machine: the file's name and text, and the register for arguments and results.
PROGRAMS = {
    "a64": ("a.s", A64, "x0"),
    "rv64": ("a.s", RISCV.replace("SAVE", "sd").replace("LOAD", "ld"), "a0"),
    "rv32": ("a.s", RISCV.replace("SAVE", "sw").replace("LOAD", "lw"), "a0"),
    "ucpu": ("a.asm", UCPU, "x0"),
}
