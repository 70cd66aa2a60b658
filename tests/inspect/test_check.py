"""Each finding of --check has a program that trips it and a near twin that doesn't.

In a program, `|` separates statements and {wrong/right} is where the twins differ. A statement
that ends in `!` is the one that did it, and one that ends in `?` is where it mattered.
"""
import json
import re
import unittest

from support import FolderTest

A64_MAIN = """main: | stp x29, x30, [sp, #-48]! | mov x29, sp | %s | mov w0, #0
  ldp x29, x30, [sp], #48 | ret"""
RV_MAIN = """main: | addi sp, sp, -48 | sd ra, 40(sp) | %s | li a0, 0 | ld ra, 40(sp)
  addi sp, sp, 48 | ret"""
APPLE_MAIN = A64_MAIN.replace("main", "_main")
FORMATS = """ | .data | as_int: .asciz "%d\\n" | as_float: .asciz "%f\\n" """


def a64(body, rest=""):
    return ("--arch", "a64"), A64_MAIN % body + " | " + rest + FORMATS


def apple(body):
    return ("--arch", "a64", "--dialect", "apple"), APPLE_MAIN % body + FORMATS


def rv64(body, rest=""):
    return ("--arch", "rv64", "--dialect", "gnu"), RV_MAIN % body + " | " + rest + FORMATS


def rars(text):
    return ("--dialect", "rars"), text


def ucpu(text):
    return ("--arch", "ucpu"), text


class CheckTest(FolderTest):
    def findings(self, options, lines):
        self.write("p.s", "".join(re.sub(r" [!?]$", "", line) + "\n" for line in lines))
        self.trine("p.s", "--check", "--json", "report", "--max-instructions", "100K", *options)
        report = json.loads((self.folder / "report").read_text())
        warnings = [d for d in report["diagnostics"] if d["severity"] == "warning"]
        self.assertNotEqual(report["outcome"], "error", report)
        return report["outcome"], warnings

    def check(self, text, program):
        options, source = program

        def version(side):
            chosen = re.sub(r"\{([^/}]*)/([^}]*)\}", rf"\{side}", source)
            return [line.strip() for line in re.split(r"[|\n]", chosen)]

        def marked(lines, sign):
            return [number for number, line in enumerate(lines, 1) if line.endswith(" " + sign)]

        with self.subTest(text=text, source=source):
            self.assertEqual(self.findings(options, version(2)), ("exit", []))
            wrong = version(1)
            _, found = self.findings(options, wrong)
            self.assertEqual([finding["line"] for finding in found], marked(wrong, "!"), found)
            self.assertIn(text, found[0]["message"])
            self.assertEqual([note["line"] for note in found[0].get("notes", []) if "line" in note],
                             marked(wrong, "?"))

    def test_callee_saved_register(self):
        self.check("x19 is callee-saved, but f changes it",
                   a64("bl f | bl f", "f: | mov {x19/x9}, #7 ! | ret ?"))
        self.check("v8 is callee-saved", a64("bl f", "f: | fmov {d8/d16}, #1.0 ! | ret ?"))
        self.check("s2 is callee-saved", rv64("call f", "f: | li {s2/t2}, 7 ! | ret ?"))
        self.check("fs1 is callee-saved",
                   rv64("call f", "f: | li a0, 1 | fcvt.d.l {fs1/ft1}, a0 ! | ret ?"))
        self.check("x20 is callee-saved", a64("bl f", """f: | stp x19, x20, [sp, #-16]!
            mov x19, #1 | mov x20, #2 | ldr x19, [sp] | ldr x20, [{x29/sp}, #8] ! | add sp, sp, #16
            ret ?"""))

    def test_only_the_low_half_of_a_vector_is_saved(self):
        self.check("v8 is callee-saved",
                   a64("bl f", "f: | mov x0, #5 | mov v8.d[{0/1}], x0 ! | ret ?"))

    def test_stack_pointer_not_restored(self):
        self.check("f leaves sp 16 bytes too low", a64(
            "bl f | mov sp, x29", "f: | sub sp, sp, #32 | add sp, sp, #{16/32} ! | ret ?"))
        self.check("f leaves sp 4 bytes too high", rars(
            "jal f | li a7, 10 | ecall | f: | addi sp, sp, -4 | addi sp, sp, {8/4} ! | ret ?"))

    def test_lost_return_address(self):
        self.check("this call overwrites x30", a64(
            "bl f",
            "f: | {/str x30, [sp, #-16]!} | bl g ! | {/ldr x30, [sp], #16} | ret ? | g: ret"))
        self.check("this call overwrites ra", rars(
            "jal f | li a7, 10 | ecall | f: | mv t0, ra | jal g ! | {/mv ra, t0} | ret ? | g: ret"))
        self.check("f loses its return address", rv64("call f", """f: | addi sp, sp, -16
            sd ra, 8(sp) | sd zero, {8/0}(sp) | ld ra, 8(sp) ! | addi sp, sp, 16 | ret ?"""))
        self.check("away from the top of the stack", ucpu(
            "main: | mov x1, 1 | call f | halt | f: | push x1 ! | {/pop x1} | ret ?"))

    def test_half_of_a_return_address(self):
        self.check("only 4 of the 8 bytes", rv64("call f", """f: | addi sp, sp, -16
            {sw/sd} ra, 8(sp) ! | {lw/ld} ra, 8(sp) | addi sp, sp, 16 | ret"""))

    def test_misaligned_stack_pointer(self):
        self.check("multiple of 16", a64(
            "sub sp, sp, #{8/16} ! | str xzr, [sp] ? | ldr x0, [sp] | mov sp, x29"))
        self.check("multiple of 16", rv64(
            "addi sp, sp, -{8/16} ! | call f ? | addi sp, sp, {8/16}", "f: ret"))
        self.check("multiple of 4", rars(
            "addi sp, sp, -{2/4} ! | sb zero, 0(sp) ? | li a7, 10 | ecall"))

    def test_caller_saved_register(self):
        self.check("x9 is read after the call on line 5", a64(
            "mov x9, #5 | bl f | add x1, x9, #1 ! | cbz x1, 1f ? | 1:",
            "f: mov {x9/x10}, #1 | ret"))
        self.check("t0 is read after the call", rv64(
            "li t0, 5 | li a0, 10 | {call putchar/} | mv a0, t0 ! | call putchar ?"))
        self.check("x1 is read after the call", a64(
            "mov x1, #5 | {bl rand/} | ldr x0, =as_int | bl printf !"))
        self.check("a condition flag is read after the call",
                   a64("{/bl rand} | cmp x0, #1 | {bl rand/} | b.eq 1f ! | 1:"))

    def test_a_callee_that_puts_a_register_back_keeps_it(self):
        self.check("x9 is read", a64("mov x9, #5 | bl f | cbz x9, 1f ! | 1:",
                                     "f: mov x10, x9 | mov x9, #1 | {/mov x9, x10} | ret"))

    def test_never_written_value(self):
        self.check("x10 is read, but was never written",
                   a64("{/mov x10, #0} | add x2, x10, #1 ! | cmp x2, #5 | b.lt 1f ? | 1:"))
        self.check("s3 is read, but", rars("{/li s3, 0} | addi a0, s3, 1 ! | li a7, 1 | ecall ?"))
        self.check("a stack slot that was never written", rv64(
            "sd zero, {8/0}(sp) | ld t0, 0(sp) ! | add t0, t0, sp | ld t1, 40(t0) ?"))
        self.check("heap memory that was never written", a64(
            "mov x0, #8 | mov x1, #1 | bl {malloc/calloc} | ldr x0, [x0] ! | bl exit ?"))
        self.check("a stack slot", ucpu("""main: | sub sp, 16 | {/sd x0, [sp]} | ld x1, [sp] !
            cbz x1, done ? | done: | halt"""))

    def test_never_written_exit_status(self):
        self.check("x0 is read, but",
                   (("--arch", "a64"), "_start: | {/mov x0, #0} | mov x8, #93 | svc #0 !"))
        self.check("a stack slot", (("--arch", "a64"), """main: | sub sp, sp, #16
            {/str wzr, [sp]} | ldr w0, [sp] ! | add sp, sp, #16 | ret ?"""))

    def test_a_released_frame_is_unwritten_again(self):
        self.check("a stack slot", a64("bl f | bl g", """f: | str xzr, [sp, #-16]! | add sp, sp, #16
            ret | g: | sub sp, sp, #16 | {/str xzr, [sp]} | ldr x0, [sp], #16 !
            cbz x0, 1f ? | 1: ret"""))

    def test_undefined_bits_are_followed_one_by_one(self):
        self.check("a stack slot", a64("""ldr w1, [sp, #16] ! | mov w2, #5 | bfi w1, w2, #4, #3
            str w1, [sp, #24] | ldr w3, [sp, #24] | lsl w3, w3, #1 | tbz w3, #{8/7}, 1f ? | 1:"""))
        self.check("a stack slot", a64("""ldr q0, [sp, #16] ! | mov v0.s[1], wzr
            add v1.4s, v0.4s, v0.4s | mov w1, v1.s[{2/1}] | cbz w1, 1f ? | 1:"""))
        self.check("a stack slot", rv64(
            "ld t0, 0(sp) ! | {andi/ori} t0, t0, 1 | beqz t0, 1f ? | 1:"))

    def test_undefined_bits_are_followed_through_memcpy(self):
        self.check("a stack slot", rv64("""sw zero, 0(sp) | addi a0, sp, 16 | mv a1, sp | li a2, 8
            call memcpy | lw t0, {20/16}(sp) ! | beqz t0, 1f ? | 1:"""))

    def test_unterminated_string(self):
        self.check("a stack slot", a64("""mov w1, #65 | str{b/h} w1, [sp, #16] | add x0, sp, #16
            bl puts !"""))

    def test_what_a_host_call_writes_is_defined(self):
        self.check("a stack slot", rv64("""mv a0, sp | li a1, 0 | li a2, {3/4} | call memset
            lw t0, 0(sp) ! | beqz t0, 1f ? | 1:"""))

    def test_below_the_stack_pointer(self):
        self.check("writes at sp-16", a64("str xzr, [sp, #{-16/16}] !"))
        self.check("reads at sp-16", rv64("call f | ld a0, 0(a0) !", """f: | addi sp, sp, -16
            sd zero, 0(sp) | addi a0, sp, {0/56} | addi sp, sp, 16 | ret"""))
        self.check("writes at sp-144", apple("str xzr, [sp, #-{144/128}] !"))
        self.check("reads at sp-8", ucpu(
            "main: | push x0 | {pop x0/} | ld x1, [sp, {-8/0}] ! | halt"))

    def test_reserved_register(self):
        self.check("x18", apple("mov {x18/x17}, #1 !"))
        self.assertEqual(self.findings(("--arch", "a64"), ["main:", "mov x18, #1", "ret"]),
                         ("exit", []))

    def test_heap_overrun(self):
        self.check("writes 1 byte at offset 16 of a heap block of 16",
                   a64("mov x0, #16 | bl malloc ? | strb wzr, [x0, #{16/15}] !"))
        self.check("reads 4 bytes at offset -4", rv64(
            "li a0, 16 | call malloc | li a0, 16 | call malloc ? | lw t0, {-4/0}(a0) !"))
        self.check("writes 11 bytes at offset 0 of a heap block of 10",
                   rv64("li a0, 10 | call malloc ? | li a1, 0 | li a2, {11/10} | call memset !"))

    def test_use_after_free(self):
        self.check("reads a heap block that has been freed", a64("""mov x0, #16 | bl malloc
            str x0, [sp, #16] | {bl free ?/} | mov x0, #16 | bl malloc | ldr x0, [sp, #16]
            ldr x1, [x0] !"""))

    def test_printf_arguments(self):
        self.check("%f takes a double, but is given a float",
                   a64("fmov s0, #1.5 | {/fcvt d0, s0} | ldr x0, =as_float | bl printf !"))
        self.check("%f takes a double, but is given a float", rv64("""li t0, 3 | fcvt.s.w fa0, t0
            {fmv.x.w/fcvt.d.s fa0, fa0 | fmv.x.d} a1, fa0 | la a0, as_float | call printf !"""))
        self.check("it is in a float register", rv64(
            "li t0, 3 | fcvt.d.w fa0, t0 | {/fmv.x.d a1, fa0} | la a0, as_float | call printf !"))
        self.check("only a general one was set",
                   a64("mov x1, #3 | {/scvtf d0, x1} | ldr x0, =as_float | bl printf !"))
        self.check("only a float one was set",
                   a64("fmov d0, #3.0 | {/fcvtzs x1, d0} | ldr x0, =as_int | bl printf !"))
        self.check("is given no value", a64("mov {x2/x1}, #3 | ldr x0, =as_int | bl printf !"))
        self.check("takes its value from the stack", apple("""sub sp, sp, #{0/16} | mov x1, #3
            {/str x1, [sp]} | adrp x0, as_int@PAGE | add x0, x0, as_int@PAGEOFF | bl _printf !
            mov sp, x29"""))

    def test_half_of_a_double_is_no_float(self):
        lines = """main: | addi sp, sp, -16 | sw ra, 12(sp) | la a0, as_float | li a2, 0x40000000
            li a3, 0x3ff00000 | call printf | lw ra, 12(sp) | addi sp, sp, 16 | ret""" + FORMATS
        self.assertEqual(self.findings(("--arch", "rv32"), re.split(r"[|\n]", lines)), ("exit", []))

    def test_word_loaded_as_64_bits(self):
        self.check("loads 8 bytes, but one has only 4", a64(
            "ldr x0, =one | ldr {x1/w1}, [x0] !", ".data | one: .word 1 ? | two: .word 2"))
        self.check("stores 8 bytes, but one has only 4", rv64(
            "la a0, one | {sd/sw} zero, (a0) !", ".data | one: .word 1 ? | two: .word 2"))

    def test_a_finding_in_a_loop_is_reported_once(self):
        self.check("writes at sp-8", rv64(
            "li t0, 100 | 1: sd t1, {-8/8}(sp) ! | addi t0, t0, -1 | bnez t0, 1b"))

    def test_findings_change_the_status_only_when_strict(self):
        self.write("p.s", "main:\n mov x19, #1\n mov w0, #7\n ret\n")
        self.assertEqual(self.trine("p.s", "--check").returncode, 7)
        self.assertEqual(self.trine("p.s", "--check", "--strict").returncode, 1)
        self.assertEqual(self.trine("p.s", "--strict").returncode, 7)

    def test_a_called_function_is_checked(self):
        self.write("p.s", "f:\n add x19, x0, x5\n mov x0, x19\n ret\n")
        done = self.trine("p.s", "--check", "--call", "f(1, 2, 3, 4, 5, 6)")
        self.assertEqual(done.stdout, b"7\n")
        self.assertEqual(re.findall(rb"warning: (\w+) is callee", done.stderr), [b"x19"])
        self.assertEqual(done.stderr.count(b"warning"), 1)


if __name__ == "__main__":
    unittest.main()
