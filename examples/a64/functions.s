// Functions with no program around them, as Compiler Explorer lists them. Run one with --call.
add(long, long):
        add     x0, x0, x1
        ret
add(double, double):
        fadd    d0, d0, d1
        ret
negate(int):
        neg     w0, w0
        ret
norm(double, double):
        fmul    d1, d1, d1
        fmadd   d0, d0, d0, d1
        fsqrt   d0, d0
        ret
