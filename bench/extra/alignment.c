// Dynamic programming over rows of integers: local alignment of two sequences, with gap costs.
#include <stdint.h>
#include <string.h>

#include "common.h"

enum { LENGTH = 1500, ROUNDS = 54, MATCH = 3, MISMATCH = -2, GAP_OPEN = 5, GAP_EXTEND = 1 };

static uint8_t first[LENGTH], second[LENGTH];
static int scores[LENGTH + 1], gaps_above[LENGTH + 1];

static int larger(int a, int b) {
  return a > b ? a : b;
}

static int align(void) {
  memset(scores, 0, sizeof scores);
  memset(gaps_above, 0, sizeof gaps_above);
  int best = 0;
  for (int i = 0; i < LENGTH; i++) {
    int diagonal = 0, gap_left = 0;
    for (int j = 1; j <= LENGTH; j++) {
      gaps_above[j] = larger(gaps_above[j] - GAP_EXTEND, scores[j] - GAP_OPEN);
      gap_left = larger(gap_left - GAP_EXTEND, scores[j - 1] - GAP_OPEN);
      int paired = diagonal + (first[i] == second[j - 1] ? MATCH : MISMATCH);
      diagonal = scores[j];
      scores[j] = larger(larger(paired, 0), larger(gaps_above[j], gap_left));
      best = larger(best, scores[j]);
    }
  }
  return best;
}

int main(void) {
  uint64_t sum = 0;
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < LENGTH; i++) {
      first[i] = next_random() % 4;
      second[i] = next_random() % 3 ? first[i] : next_random() % 4;
    }
    sum = sum * 31 + (uint64_t)align();
  }
  return report("alignment", sum);
}
