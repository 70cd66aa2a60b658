# The RISC-V side of tests/support/differential.h, for either width. control[0] is fcsr. x27 is the
# driver's, and isn't compared: a case finds it pointing at the middle of the memory.

        .option norelax
        .option norvc
        .equ VECTORS, 256
        .equ CONTROLS, 768
        .equ SIGNAL, 792
        .equ MIDDLE, 800 + 128

        .if XLEN == 64
        .equ CONTEXT_PC, 176
        .macro load operands:vararg
        ld \operands
        .endm
        .macro store operands:vararg
        sd \operands
        .endm
        .macro words values:vararg
        .dword \values
        .endm
        .else
        .equ CONTEXT_PC, 160
        .macro load operands:vararg
        lw \operands
        .endm
        .macro store operands:vararg
        sw \operands
        .endm
        .macro words values:vararg
        .word \values
        .endm
        .endif

        # A case is called, so that the JIT sees a function get hot.
        .macro begin_case
        lla x27, state + MIDDLE
        load ra, 8 - MIDDLE(x27)
        .endm

        .macro end_case
        jump finish, x27
        .endm

        # Makes a register hold a single, properly boxed.
        .macro box n
        flw f\n, VECTORS + \n * 16 - MIDDLE(x27)
        .endm

        .macro move_registers general, float
        .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,28,29,30,31
        \general x\n, (\n * 8)(x27)
        .endr
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \float f\n, (VECTORS + \n * 16)(x27)
        .endr
        .endm

        .text
        .globl _start
_start: lla a0, signal_stack
        li a1, 0
        li a7, 132                      # sigaltstack
        ecall
        .irp signal, 4, 5, 7, 11
        li a0, \signal
        lla a1, signal_action
        li a2, 0
        li a3, 8
        li a7, 134                      # rt_sigaction
        ecall
        .endr

next:   lla a0, trial
        lw a1, (a0)
        addi a2, a1, 1
        sw a2, (a0)
        sc.w zero, a2, (a0)             # Ends any reservation.
        li a2, TRIALS
        divu a2, a1, a2
        li a3, CASE_COUNT
        beq a2, a3, done
        lla a3, cases
        sh3add a3, a2, a3
        lw a5, (a3)
        lw a4, 4(a3)
        li a2, POOL
        remu a1, a1, a2
        add a1, a1, a4
        li a2, STATE_BYTES
        mul a1, a1, a2
        lla a3, inputs
        add a1, a1, a3
        lla x27, state
        mv a0, x27
        add a2, a2, a1
1:      fld f0, (a1)
        fsd f0, (a0)
        addi a0, a0, 8
        addi a1, a1, 8
        bne a1, a2, 1b

        lw a1, CONTROLS(x27)
        fscsr a1
        store a5, -8(x27)
        move_registers load, fld
        load x27, -8(x27)
        jalr x27

finish: lla x27, state
        move_registers store, fsd
        frcsr a1
        sw a1, CONTROLS(x27)
        li a0, 1
        mv a1, x27
        li a2, STATE_BYTES
        li a7, 64                       # write
        ecall
        j next

done:   li a0, 0
        li a7, 93                       # exit
        ecall

on_signal:
        sw a0, state + SIGNAL, a3
        lla a3, finish
        store a3, CONTEXT_PC(a2)
        ret

        .include "cases.s"

        .data
        .balign 8
trial:  .dword 0
signal_action:
        words on_signal, 0x08000004, 0, 0, 0    # SA_ONSTACK | SA_SIGINFO
signal_stack:
        words 1f, 0, 65536

        .bss
        .balign 16
        .space 16                       # For the address of the case.
state:  .space STATE_BYTES
        .space 4096                     # So that a case never aims sp at the signal stack.
1:      .space 65536
