# A mistake: `lw` loads the first score, where `la` would load its address.
        .data
scores: .word 12, 7
        .text
first:  lw t0, scores
        lw a0, 4(t0)
        ret
_start: call first
        li a7, 93
        ecall
