// Prints the average of three numbers, or would: docs/debugging.md hunts the bug.
        .data
numbers: .quad 4, 8, 15
format: .asciz "average: %ld\n"

        .text
        .global main
main:   stp x29, x30, [sp, -32]!
        mov x29, sp
        adr x0, numbers
        mov x1, 3
        str x1, [sp, 16]
        bl sum
        ldr x1, [sp, 16]
        sdiv x1, x0, x1
        adr x0, format
        bl printf
        mov w0, 0
        ldp x29, x30, [sp], 32
        ret

// Adds up the x1 numbers at x0.
sum:    mov x2, 0
loop:   ldr x3, [x0], 8
        add x2, x2, x3
        subs x1, x1, 1
        b.ge loop
        mov x0, x2
        ret
