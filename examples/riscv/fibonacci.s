# A recursive function with a stack frame. Try: trine fibonacci.s --call 'fibonacci(10)'
        .text
fibonacci:
        li      t0, 2
        blt     a0, t0, 1f
        addi    sp, sp, -32
        sd      ra, 24(sp)
        sd      s0, 16(sp)
        sd      s1, 8(sp)
        mv      s0, a0
        addi    a0, s0, -1
        call    fibonacci
        mv      s1, a0
        addi    a0, s0, -2
        call    fibonacci
        add     a0, a0, s1
        ld      s1, 8(sp)
        ld      s0, 16(sp)
        ld      ra, 24(sp)
        addi    sp, sp, 32
1:      ret

        .globl  main
main:   addi    sp, sp, -16
        sd      ra, 8(sp)
        li      a0, 30
        call    fibonacci
        mv      a1, a0
        la      a0, format
        call    printf
        li      a0, 0
        ld      ra, 8(sp)
        addi    sp, sp, 16
        ret

        .data
format: .asciz  "RISC-V: Fibonacci number 30 is %ld\n"
