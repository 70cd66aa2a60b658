; Arithmetic: Collatz chains, greatest common divisors and a shift-and-multiply hash.
.equ CHAINS, 700000
.equ PAIRS, 4000000
.equ ROUNDS, 60000000

main:
    mov x0, 0
    mov x1, 2
.chain:
    mov x2, x1
.step:
    tbnz x2, 0, .odd
    shr x2, 1
    jmp .counted
.odd:
    mul x2, 3
    inc x2
.counted:
    inc x0
    cmp x2, 1
    jnz .step
    inc x1
    cmp x1, CHAINS
    jl .chain
    out x0
    out 10

    mov x0, 0
    mov x1, 1
.pair:
    mov x2, x1
    mul x2, 7919
    add x2, 13
    mov x3, x1
.divide:
    mov x4, x2
    div x2, x3
    mul x2, x3
    sub x4, x2
    mov x2, x3
    mov x3, x4
    cbnz x3, .divide
    add x0, x2
    inc x1
    cmp x1, PAIRS
    jl .pair
    out x0
    out 10

    mov x0, 0
    mov x1, ROUNDS
    mov x2, 88172645463325252
.round:
    lsl x3, x2, 13
    xor x2, x3
    lsr x3, x2, 7
    xor x2, x3
    lsl x3, x2, 17
    xor x2, x3
    mov x3, x2
    div x3, 1000
    mul x0, 1099511628211
    add x0, x3
    dec x1
    cbnz x1, .round
    out x0
    out 10
