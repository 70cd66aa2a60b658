// The AArch64 side of tests/support/differential.h. The controls are NZCV, FPCR and FPSR, and
// general[31] is sp. Cases may use TPIDR_EL0 but its value is not kept: it holds x0 for a moment.

        .arch armv8.3-a+crypto+fp16
        .equ VECTORS, 256
        .equ CONTROLS, 768
        .equ SIGNAL, 792
        .equ MEMORY, 800
        .equ CONTEXT_PC, 440

        // A case is called, so that the JIT sees a function get hot.
        .macro begin_case
        adrp x30, state
        ldr x30, [x30, :lo12:state + 30 * 8]
        .endm

        .macro end_case
        b finish
        .endm

        .macro move_registers op, base
        .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29
        \op x\n, [\base, \n * 8]
        .endr
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \op q\n, [\base, VECTORS + \n * 16]
        .endr
        .endm

        .text
        .globl _start
_start: ldr x0, =signal_stack
        mov x1, 0
        mov x8, 132                     // sigaltstack
        svc 0
        .irp signal, 4, 5, 7, 11
        mov x0, \signal
        ldr x1, =signal_action
        mov x2, 0
        mov x3, 8
        mov x8, 134                     // rt_sigaction
        svc 0
        .endr

next:   ldr x0, =trial
        ldr x1, [x0]
        add x2, x1, 1
        str x2, [x0]
        ldr x2, =TRIALS
        udiv x2, x1, x2
        ldr x3, =CASE_COUNT
        cmp x2, x3
        b.eq done
        ldr x3, =cases
        add x3, x3, x2, lsl 3
        ldp w30, w4, [x3]
        mov x2, POOL
        udiv x3, x1, x2
        msub x1, x3, x2, x1
        add x1, x1, x4
        mov x2, STATE_BYTES
        ldr x3, =inputs
        madd x1, x1, x2, x3
        ldr x0, =state
1:      subs x2, x2, 16
        ldr q0, [x1, x2]
        str q0, [x0, x2]
        b.ne 1b

        ldr x1, [x0, CONTROLS]
        msr nzcv, x1
        ldr x1, [x0, CONTROLS + 8]
        msr fpcr, x1
        ldr x1, [x0, CONTROLS + 16]
        msr fpsr, x1
        ldr x1, [x0, 31 * 8]
        mov sp, x1
        move_registers ldr, x0
        ldr x0, [x0]
        clrex
        blr x30

finish: msr tpidr_el0, x0
        ldr x0, =state
        move_registers str, x0
        str x30, [x0, 30 * 8]
        mrs x1, tpidr_el0
        str x1, [x0]
        mov x1, sp
        str x1, [x0, 31 * 8]
        mrs x1, nzcv
        str x1, [x0, CONTROLS]
        mrs x1, fpcr
        str x1, [x0, CONTROLS + 8]
        mrs x1, fpsr
        str x1, [x0, CONTROLS + 16]
        mov x1, x0
        mov x0, 1
        mov x2, STATE_BYTES
        mov x8, 64                      // write
        svc 0
        b next

done:   mov x0, 0
        mov x8, 93                      // exit
        svc 0

on_signal:
        ldr x3, =state
        str x0, [x3, SIGNAL]
        adr x3, finish
        str x3, [x2, CONTEXT_PC]
        ret
        .ltorg

        .include "cases.s"

        .data
        .balign 8
trial:  .quad 0
signal_action:
        .quad on_signal, 0x08000004, 0, 0       // SA_ONSTACK | SA_SIGINFO
signal_stack:
        .quad 1f, 0, 65536

        .bss
        .balign 4096
        .space 32                       // So that the memory is aligned for `dc zva`.
state:  .space STATE_BYTES
        // A signal that finds sp inside its stack is delivered there, so keep it away from the cases.
        .space 0x1234560
1:      .space 65536
