main:
    sub  sp, sp, #48
    stp  x29, x30, [sp, #32]
    add  x29, sp, #32
    stur wzr, [x29, #-4]
    mov  x0, #1
    mov  x1, #2
    str  wzr, [sp, #12]
    bl   add
    str  x0, [sp, #16]
    ldr  w0, [sp, #12]
    ldp  x29, x30, [sp, #32]
    add  sp, sp, #48
    ret

add:
    sub  sp, sp, #16
    str  x0, [sp, #8]
    str  x1, [sp]
    ldr  x8, [sp, #8]
    ldr  x9, [sp]
    add  x0, x8, x9
    add  sp, sp, #16
    ret
