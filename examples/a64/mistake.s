// Should print 12, which is 5 + 7.
main:
    stp  x29, x30, [sp, #-16]!
    mov  x9, #5
    bl   seven
    add  x1, x0, x9
    adr  x0, format
    bl   printf
    mov  w0, #0
    ldp  x29, x30, [sp], #16
    ret

seven:
    mov  x9, #3
    add  x0, x9, #4
    ret

format: .asciz "%d\n"
