; Prints the primes below 50, with the sieve of Eratosthenes. Memory starts as zeros.
.equ LIMIT, 50

.data
title:  .asciz "UCPU: the primes below 50 are"
space:  .asciz " "
marks:  .db 0

.text
main:
    mov x0, title
    sys 24                  ; print a string
    mov x1, 2
.candidate:
    lb x2, [x1, marks]
    cbnz x2, .next
    mov x0, space
    sys 24
    out x1
    mov x3, x1
.mark:
    sb x1, [x3, marks]
    add x3, x1
    cmp x3, LIMIT
    jl .mark
.next:
    inc x1
    cmp x1, LIMIT
    jl .candidate
    out 10                  ; a newline
    halt
