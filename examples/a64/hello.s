// Calls printf from main. The C library is built in, so there is nothing to link.
        .text
        .global main
main:   stp     x29, x30, [sp, #-16]!
        ldr     x0, =format
        mov     x1, #6
        mov     x2, #7
        mul     x3, x1, x2
        bl      printf
        mov     w0, #0
        ldp     x29, x30, [sp], #16
        ret

        .data
format: .asciz  "AArch64: %ld times %ld is %ld\n"
