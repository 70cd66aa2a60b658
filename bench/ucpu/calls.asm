; Calls: Takeuchi's function, which does little but call itself.
main:
    mov x0, 32
    mov x1, 22
    mov x2, 11
    call tak
    out x0
    out 10
    halt

; x0 = tak(x0, x1, x2)
tak:
    blt x1, x0, .recurse
    mov x0, x2
    ret
.recurse:
    push x0
    push x1
    push x2
    dec x0
    call tak
    push x0
    ld x2, [sp, 24]
    ld x0, [sp, 16]
    ld x1, [sp, 8]
    dec x0
    call tak
    push x0
    ld x1, [sp, 32]
    ld x2, [sp, 24]
    ld x0, [sp, 16]
    dec x0
    call tak
    mov x2, x0
    pop x1
    pop x0
    add sp, 24
    jmp tak
