; Output: a table of integers, text and floats.
.equ ROWS, 1200000
.equ PRINT_STR, 24

.data
squared:    .asciz " squared is "
eighth:     .asciz ", and an eighth of it is "

.text
main:
    mov x1, 1
.row:
    out x1
    mov x0, squared
    sys PRINT_STR
    mov x2, x1
    mul x2, x1
    out x2
    mov x0, eighth
    sys PRINT_STR
    fcvt v0, x1
    fdiv v0, v0, 8
    out v0
    out 10
    inc x1
    cmp x1, ROWS
    b.le .row
