; Floats: the Mandelbrot set, and the area under a quarter circle.
.equ SIDE, 1100
.equ DEPTH, 250
.equ STRIPS, 50000000
.equ SQRT, 0
.equ FADD, 6
.equ FSUB, 7
.equ FMUL, 8
.equ FDIV, 9
.equ FTOI, 11
.equ ITOF, 12

.data
half:   .dq 0.5
one:    .dq 1.0
four:   .dq 4.0
scale:  .dq 1.0e15

.text
main:
    mov x3, 0
    mov x1, 0
.row:
    fcvt v1, x1
    fmul v1, v1, 2.5
    fdiv v1, v1, SIDE
    fsub v1, v1, 1.25
    mov x2, 0
.column:
    fcvt v0, x2
    fmul v0, v0, 2.5
    fdiv v0, v0, SIDE
    fsub v0, v0, 2
    call count_steps
    add x3, x0
    inc x2
    cmp x2, SIDE
    jl .column
    inc x1
    cmp x1, SIDE
    jl .row
    out x3
    out 10

    ; A square root is a host call, and those take floats as bits in x registers.
    mov x0, STRIPS
    sys ITOF
    mov x4, x0
    mov x3, 0
    mov x2, 0
.strip:
    mov x0, x2
    sys ITOF
    mov x1, [half]
    sys FADD
    mov x1, x4
    sys FDIV
    mov x1, x0
    sys FMUL
    mov x1, x0
    mov x0, [one]
    sys FSUB
    sys SQRT
    mov x1, x3
    sys FADD
    mov x3, x0
    inc x2
    cmp x2, STRIPS
    jl .strip
    mov x1, [four]
    sys FMUL
    mov x1, x4
    sys FDIV
    mov x1, [scale]
    sys FMUL
    sys FTOI
    out x0
    out 10
    halt

; x0 = the steps that the point (v0, v1) takes to escape.
count_steps:
    mov v2, 0
    mov v3, 0
    mov x0, 0
.step:
    fmul v4, v2, v2
    fmul v5, v3, v3
    fadd v6, v4, v5
    fcmp v6, 4
    jg .escaped
    fadd v2, v2, v2
    fmul v3, v2, v3
    fadd v3, v3, v1
    fsub v2, v4, v5
    fadd v2, v2, v0
    inc x0
    cmp x0, DEPTH
    jl .step
.escaped:
    ret
