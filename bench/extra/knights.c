// Backtracking: counts the knight's tours of a small board.
#include <stdint.h>

#include "common.h"

enum { ROWS = 5, COLUMNS = 5, STARTS = 17 };

static const struct {
  int down, right;
} moves[] = {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}};
static uint8_t visited[ROWS][COLUMNS];
static uint64_t steps;

static uint64_t count_tours(int row, int column, int left) {
  steps++;
  if (left == 0)
    return 1;
  uint64_t tours = 0;
  visited[row][column] = 1;
  for (int i = 0; i < 8; i++) {
    int r = row + moves[i].down, c = column + moves[i].right;
    if (r >= 0 && r < ROWS && c >= 0 && c < COLUMNS && !visited[r][c])
      tours += count_tours(r, c, left - 1);
  }
  visited[row][column] = 0;
  return tours;
}

int main(void) {
  uint64_t sum = 0;
  for (int start = 0; start < STARTS; start++)
    sum = sum * 31 + count_tours(start / COLUMNS, start % COLUMNS, ROWS * COLUMNS - 1);
  return report("knights", sum * 31 + steps);
}
