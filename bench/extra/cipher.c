// Rotations of many live words, and table look-ups: a ChaCha20 stream and its CRC-32.
#include <stdint.h>
#include <string.h>

#include "common.h"

enum { BLOCKS = 1000000 };

static uint32_t crc_table[256];

static uint32_t rotate(uint32_t word, int count) {
  return word << count | word >> (32 - count);
}

static inline void quarter_round(uint32_t *x, int a, int b, int c, int d) {
  x[d] = rotate(x[d] ^ (x[a] += x[b]), 16);
  x[b] = rotate(x[b] ^ (x[c] += x[d]), 12);
  x[d] = rotate(x[d] ^ (x[a] += x[b]), 8);
  x[b] = rotate(x[b] ^ (x[c] += x[d]), 7);
}

static void make_block(const uint32_t *key, uint8_t *out) {
  uint32_t x[16];
  memcpy(x, key, sizeof x);
  for (int round = 0; round < 10; round++) {
    quarter_round(x, 0, 4, 8, 12);
    quarter_round(x, 1, 5, 9, 13);
    quarter_round(x, 2, 6, 10, 14);
    quarter_round(x, 3, 7, 11, 15);
    quarter_round(x, 0, 5, 10, 15);
    quarter_round(x, 1, 6, 11, 12);
    quarter_round(x, 2, 7, 8, 13);
    quarter_round(x, 3, 4, 9, 14);
  }
  for (int i = 0; i < 64; i++)
    out[i] = (uint8_t)((x[i / 4] + key[i / 4]) >> (i % 4 * 8));
}

int main(void) {
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t rest = byte;
    for (int bit = 0; bit < 8; bit++)
      rest = rest >> 1 ^ (rest & 1 ? 0xedb88320U : 0);
    crc_table[byte] = rest;
  }
  uint32_t key[16], crc = UINT32_MAX;
  for (int i = 0; i < 16; i++)
    key[i] = next_random();
  for (key[12] = 0; key[12] < BLOCKS; key[12]++) {
    uint8_t block[64];
    make_block(key, block);
    for (int i = 0; i < 64; i++)
      crc = crc >> 8 ^ crc_table[(crc ^ block[i]) & 0xff];
  }
  return report("cipher", ~crc);
}
