// Everything that calls back into the program or jumps out of it, and the heap.
#define _GNU_SOURCE
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct {
  int key, order;
} Pair;

static jmp_buf escape;
static long comparisons;
static _Thread_local int counter = 7;
static _Thread_local _Alignas(64) long zeroed[3];

__attribute__((constructor)) static void construct(void) {
  puts("constructor");
}

__attribute__((destructor)) static void destruct(void) {
  puts("destructor");
}

static void first_handler(void) {
  puts("registered first");
}

static void second_handler(void) {
  puts("registered second");
}

static void on_signal(int number) {
  printf("signal %d\n", number);
}

static int by_key(const void *a, const void *b) {
  comparisons++;
  return ((const Pair *)a)->key - ((const Pair *)b)->key;
}

static int by_nested_sort(const void *a, const void *b) {
  Pair both[] = {*(const Pair *)a, *(const Pair *)b};
  qsort(both, 2, sizeof both[0], by_key);
  return both[0].order == ((const Pair *)a)->order ? -1 : 1;
}

static int by_escaping(const void *a, const void *b) {
  longjmp(escape, a != b);
}

static int by_exiting(const void *a, const void *b) {
  exit(a == b ? 1 : 42);
}

static void sort_and_search(Pair *pairs) {
  for (int count = 0; count < 300; count += 1 + count / 4) {
    for (int i = 0; i < count; i++)
      pairs[i] = (Pair){rand() % 50, i};
    qsort(pairs, count, sizeof *pairs, count % 2 ? by_key : by_nested_sort);
    unsigned long sum = 0;
    for (int i = 0; i < count; i++)
      sum = sum * 31 + pairs[i].order;
    Pair *found = bsearch(&(Pair){25, 0}, pairs, count, sizeof *pairs, by_key);
    printf("%d %lu %ld %d\n", count, sum, comparisons, found ? found->order : -1);
  }
  for (volatile int i = 0; i < 70000; i++)
    if (!setjmp(escape))
      qsort(pairs, 2, sizeof *pairs, by_escaping);
}

// Every block holds its own number, so that an overlap or a lost byte shows.
static void churn_heap(void) {
  static unsigned char *blocks[200];
  static size_t sizes[200];
  int faults = 0;
  for (int round = 0; round < 6000; round++) {
    int i = rand() % 200;
    int scale = rand() % 18;
    size_t size = 1 + (size_t)rand() % (1U << scale);
    size_t kept = round % 4 == 0 ? (size < sizes[i] ? size : sizes[i]) : round % 4 == 1 ? size : 0;
    if (round % 4)
      free(blocks[i]);
    size_t alignment = round % 4 == 2 ? (size_t)16 << rand() % 11 : 16;
    blocks[i] = round % 4 == 0   ? realloc(blocks[i], size)
                : round % 4 == 1 ? calloc(size, 1)
                : round % 4 == 2 ? aligned_alloc(alignment, size)
                                 : malloc(size);
    faults += (uintptr_t)blocks[i] % alignment != 0;
    for (size_t at = 0; at < kept; at += 1 + at / 8)
      faults += blocks[i][at] != (round % 4 ? 0 : i);
    memset(blocks[i], i, sizes[i] = size);
  }
  volatile size_t huge = SIZE_MAX / 2;
  void *volatile none = malloc(huge);
  void *volatile neither = calloc(huge, 4);
  printf("%d %p %p\n", faults, none, neither);
}

static void tell_time(void) {
  char text[200];
  struct tm *time = gmtime(&(time_t){951782400 + 86399});
  strftime(text, sizeof text, "%a %b %c %F %T %j %U %G-%V %-d %5Y %p %z %%", time);
  time->tm_mday += 400;
  printf("%s %ld ", text, (long)timegm(time));
  printf("%s %g\n", asctime(time), difftime(5, 7));
}

static void read_options(void) {
  char *words[] = {"name", "-ab", "-cvalue", "-c", "next", "-z", "--", "-a", NULL};
  for (int c; (c = getopt(8, words, ":abc:")) != -1;)
    printf("%c %s %d\n", c, optarg ? optarg : "-", optind);
}

int main(int argc, char **argv) {
  static Pair pairs[300];
  printf("%d %s %p\n", argc, argv[argc - 1], (void *)argv[argc]);
  atexit(first_handler);
  atexit(second_handler);
  printf("%d %ld %d\n", ++counter, zeroed[2], (int)((uintptr_t)zeroed % 64));
  sort_and_search(pairs);
  churn_heap();
  for (unsigned seed = 0; seed < 4; seed++) {
    unsigned state = seed;
    srand(seed * 0x7fffffffU);
    srand48(seed);
    printf("%d %d %a\n", rand(), rand_r(&state), drand48());
  }
  signal(SIGUSR1, on_signal);
  printf("%d\n", raise(SIGUSR1));
  setenv("ONE", "1", 0);
  setenv("ON", "2", 0);
  setenv("ONE", "3", 1);
  unsetenv("ON");
  printf("%s %p\n", getenv("ONE"), (void *)getenv("ON"));
  tell_time();
  read_options();
  volatile int seven = 7;
  printf("%d %ld %ld\n", div(-seven, 2).rem, ldiv(seven, -2).quot, labs(-seven));
  qsort(pairs, 2, sizeof *pairs, by_exiting);
  return 0;
}
