// Builds lines of words, then copies, searches, compares and splits them.
#include <stdio.h>
#include <string.h>

int main(void) {
  static const char *const words[] = {"the",     "quick",    "assembler", "promotes",
                                      "distant", "branches", "while",     "linking"};
  char line[256], copy[256], previous[256] = "";
  unsigned state = 1;
  unsigned long sum = 0;
  for (int round = 0; round < 200000; round++) {
    line[0] = 0;
    for (int count = 0; count < 12; count++) {
      state = state * 1664525 + 1013904223;
      strcat(strcat(line, words[state >> 29]), " ");
    }
    size_t size = strlen(line);
    memcpy(copy, line, size + 1);
    sum += size + (strcmp(line, previous) > 0) + (memcmp(line, previous, size / 2) < 0);
    sum += (strstr(line, "distant branches") != NULL) +
           (size_t)(strrchr(line, ' ') - strchr(line, ' '));
    for (char *word = strtok(copy, " "); word; word = strtok(NULL, " "))
      sum += strlen(word) + (strncmp(word, words[round % 8], 5) == 0);
    memset(previous, 0, sizeof previous);
    strcpy(previous, line);
  }
  printf("%lu\n", sum);
  return 0;
}
