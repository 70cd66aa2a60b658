# Returns 1 + 2 + ... + n.
sum:
    li   t0, 0
1:  add  t0, t0, a0
    addi a0, a0, -1
    bnez a0, 1b
    mv   a0, t0
    ret
