.arch armv8.2-a+fp16+crypto
count .req x9
.globl _start
_start: ldr count, =0x123456789
ldr w1, =_start
adrp x0, :got:_start
ldr x0, [x0, :got_lo12:_start]
movk x1, #:abs_g1_nc:_start
add x0, x0, #:tprel_hi12:t, lsl #12
add x0, sp, w1, uxtw #2
and w0, w1, #0xff00ff
ccmp x0, #3, #4, ne
ld3 {v0.8h-v2.8h}, [x0], #48
st1 {v0.s}[1], [x0], x2
fmla v0.4s, v1.4s, v2.s[3]
fmov d0, #-1.25
movi v0.4s, #1, msl #8
stp q0, q1, [sp, #-32]!
casp x0, x1, x2, x3, [x4]
prfm pldl1keep, [x0, x1, lsl #3]
mrs x0, s3_3_c4_c2_0
dc zva, x0
dmb ish
tbz x0, #40, 1f
b.eq 1f
.ltorg
.inst 0xd503201f
.space 40000
1: svc #0
.unreq count
