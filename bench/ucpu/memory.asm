; Memory: a sieve of bytes, then a heap sort of words.
.equ LIMIT, 2000000
.equ SIEVES, 24
.equ COUNT, 1500000
.equ MARKS, 0               ; Addresses in the zeroed memory below the heap.
.equ WORDS, 0x400000

main:
    mov x10, 0
    mov x1, SIEVES
.sieve:
    call count_primes
    add x10, x0
    dec x1
    cbnz x1, .sieve
    out x10
    out 10

    mov x0, 1
    mov x1, WORDS
.fill:
    mul x0, 6364136223846793005
    add x0, 1442695040888963407
    lsr x2, x0, 16
    sd x2, [x1]
    add x1, 8
    cmp x1, WORDS + 8 * COUNT
    jl .fill

    mov x1, COUNT
    mov x10, COUNT / 2
.build:
    dec x10
    mov x0, x10
    lsl x2, x10, 3
    ld x2, [x2, WORDS]
    call sift
    cbnz x10, .build
    dec x1
.extract:
    lsl x3, x1, 3
    ld x2, [x3, WORDS]
    ld x4, [WORDS]
    sd x4, [x3, WORDS]
    mov x0, 0
    call sift
    dec x1
    cbnz x1, .extract

    mov x0, 0
    mov x1, WORDS
.hash:
    mul x0, 31
    add x0, [x1]
    add x1, 8
    cmp x1, WORDS + 8 * COUNT
    jl .hash
    out x0
    out 10
    halt

; x0 = the number of primes, found by marking with x1.
count_primes:
    mov x0, 0
    mov x2, 2
.candidate:
    lb x3, [x2, MARKS]
    beq x3, x1, .next
    inc x0
    mov x3, x2
    mul x3, x2
    cmp x3, LIMIT
    b.ge .next
.mark:
    sb x1, [x3, MARKS]
    add x3, x2
    cmp x3, LIMIT
    jl .mark
.next:
    inc x2
    cmp x2, LIMIT
    jl .candidate
    ret

; Moves the value x2 down from index x0 in a heap of x1 words.
sift:
    lsl x6, x0, 3
    add x0, x0
    inc x0
    bge x0, x1, .place
    lsl x3, x0, 3
    ld x4, [x3, WORDS]
    addi x5, x0, 1
    bge x5, x1, .chosen
    ld x3, [x3, WORDS + 8]
    bge x4, x3, .chosen
    mov x0, x5
    mov x4, x3
.chosen:
    bge x2, x4, .place
    sd x4, [x6, WORDS]
    jmp sift
.place:
    sd x2, [x6, WORDS]
    ret
