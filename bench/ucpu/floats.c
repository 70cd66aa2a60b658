// Floats: the Mandelbrot set, and the area under a quarter circle.
#include <math.h>
#include <stdio.h>

enum { SIDE = 1100, DEPTH = 250, STRIPS = 50000000 };

static long count_steps(double real, double imaginary) {
  double x = 0;
  double y = 0;
  long steps = 0;
  for (; steps < DEPTH && x * x + y * y <= 4; steps++) {
    double next = x * x - y * y + real;
    y = (x + x) * y + imaginary;
    x = next;
  }
  return steps;
}

int main(void) {
  long total = 0;
  for (long row = 0; row < SIDE; row++)
    for (long column = 0; column < SIDE; column++)
      total += count_steps((double)column * 2.5 / SIDE - 2, (double)row * 2.5 / SIDE - 1.25);
  printf("%ld\n", total);

  double area = 0;
  for (long i = 0; i < STRIPS; i++) {
    double x = ((double)i + 0.5) / STRIPS;
    area += sqrt(1 - x * x);
  }
  printf("%ld\n", (long)(area * 4 / STRIPS * 1e15));
  return 0;
}
