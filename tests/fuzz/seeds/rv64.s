.attribute arch, "rv64gc_zba_zbb"
.globl _start
.option push
.option arch, +zbs, -c
_start: li a0, 0x123456789abc
1: auipc a1, %pcrel_hi(_start)
addi a1, a1, %pcrel_lo(1b)
lui a2, %tprel_hi(t)
add a2, a2, tp, %tprel_add(t)
.option pop
.option pic
la a0, _start
la.tls.ie a0, t
sw a0, _start, t0
c.addi16sp sp, -32
amoadd.w.aqrl a0, a1, (a2)
fmadd.d fa0, fa1, fa2, fa3, rtz
csrrwi a0, fflags, 3
fence rw, io
.insn r OP, 0, 1, a0, a1, a2
.insn 4, 0x13
bgtu a0, a1, 2f
call _start
.space 5000
2: tail _start
ecall
