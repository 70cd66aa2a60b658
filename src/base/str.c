#include "base/str.h"

#include <ctype.h>

enum { LONGEST_COMPARED = 63 };

Str str_trim(Str text) {
  while (text.size > 0 && isspace((unsigned char)text.data[0]))
    text = (Str){text.data + 1, text.size - 1};
  while (text.size > 0 && isspace((unsigned char)text.data[text.size - 1]))
    text.size--;
  return text;
}

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, changes and swaps of neighbours, ignoring case.
static unsigned edit_distance(Str a, Str b) {
  uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
  for (size_t i = 0; i <= a.size; i++) {
    for (size_t j = 0; j <= b.size; j++) {
      uint64_t best = i + j;
      if (i > 0 && j > 0) {
        best = min_u64(cost[i - 1][j], cost[i][j - 1]) + 1;
        best = min_u64(best, cost[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]));
      }
      if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
          same_letter(a.data[i - 2], b.data[j - 1]))
        best = min_u64(best, cost[i - 2][j - 2] + 1U);
      cost[i][j] = (uint8_t)best;
    }
  }
  return cost[a.size][b.size];
}

void nearest_offer(Nearest *nearest, Str candidate) {
  Str word = nearest->word;
  size_t tolerated = word.size <= 4 ? 1 : 2;
  if (word.size > LONGEST_COMPARED || candidate.size > LONGEST_COMPARED ||
      word.size > candidate.size + tolerated || candidate.size > word.size + tolerated)
    return;
  unsigned distance = edit_distance(word, candidate);
  if (distance <= tolerated && (nearest->best.size == 0 || distance < nearest->distance)) {
    nearest->best = candidate;
    nearest->distance = distance;
  }
}
