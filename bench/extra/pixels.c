// Loops that compilers vectorise: blurring, blending and comparing images of bytes.
#include <stdint.h>

#include "common.h"

enum { WIDTH = 512, HEIGHT = 256, SIZE = WIDTH * HEIGHT, ROUNDS = 6000 };

static uint8_t image[SIZE], overlay[SIZE], blurred[SIZE];

static void blur(void) {
  for (int i = WIDTH; i < SIZE - WIDTH; i++)
    blurred[i] = (uint8_t)((image[i - WIDTH] + image[i - 1] + 4 * image[i] + image[i + 1] +
                            image[i + WIDTH] + 4) >>
                           3);
}

static void blend(uint8_t weight) {
  for (int i = 0; i < SIZE; i++)
    image[i] = (uint8_t)((blurred[i] * weight + overlay[i] * (255 - weight)) >> 8);
}

static uint32_t difference(void) {
  uint32_t sum = 0;
  for (int i = 0; i < SIZE; i++) {
    int step = image[i] - blurred[i];
    sum += (uint32_t)(step < 0 ? -step : step);
  }
  return sum;
}

int main(void) {
  for (int i = 0; i < SIZE; i++)
    overlay[i] = (uint8_t)next_random();
  uint64_t sum = 0;
  for (int round = 0; round < ROUNDS; round++) {
    blur();
    blend((uint8_t)next_random());
    sum = sum * 31 + difference();
  }
  return report("pixels", sum);
}
