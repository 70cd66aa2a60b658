// What command-line tools use: options, paths, the environment, messages and streams in memory.
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void parse(const char *letters, const char *line) {
  static int flag;
  static const struct option options[] = {{"all", no_argument, NULL, 'a'},
                                          {"size", required_argument, NULL, 's'},
                                          {"sign", optional_argument, NULL, 'g'},
                                          {"flag", no_argument, &flag, 7},
                                          {0}};
  char *words[20];
  int count = 0, index = -1;
  for (char *word = strtok(strdup(line), " "); word; word = strtok(NULL, " "))
    words[count++] = word;
  optind = 0;
  for (int c; (c = getopt_long(count, words, letters, options, &index)) != -1;)
    printf("%d %d %d %s %d %d|", c, optind, index, optarg ? optarg : "-", flag,
           c == '?' ? optopt : 0);
  printf("%d", optind);
  for (int i = 0; i < count; i++)
    printf(" %s", words[i]);
  puts("");
}

static void paths(void) {
  static const char *const cases[] = {"", "/", "a", "a/", "/a", "a//b//", "/a/b.c", "///"};
  for (int i = 0; i < 8; i++)
    printf("%s %s|", dirname(strdup(cases[i])), basename(strdup(cases[i])));
  char folder[] = "madeXXXXXX";
  struct stat status;
  printf("%d", chdir(mkdtemp(folder)));
  fclose(fopen("file", "w"));
  printf(" %d", truncate("file", 5));
  stat("file", &status);
  printf(" %ld %s %p\n", (long)status.st_size, strrchr(realpath("./file", NULL), '/'),
         realpath("none", NULL));
}

static void memory_streams(void) {
  char *text, small[8] = "1234567", line[16];
  size_t size;
  int number = 0;
  FILE *stream = open_memstream(&text, &size);
  fputs("start", stream);
  fflush(stream);
  printf("%s %zu ", text, size);
  for (int i = 0; i < 9000; i++)
    fprintf(stream, "%d,", i);
  printf("%ld ", ftell(stream));
  fclose(stream);
  printf("%zu %zu %s\n", size, strlen(text), text + size - 9);
  stream = fmemopen(text + 5, 9, "r");
  fscanf(stream, "0,%d", &number);
  printf("%d %ld ", number, ftell(stream));
  printf("%s ", fgets(line, sizeof line, stream));
  printf("%d ", feof(stream));
  printf("%d\n", fseek(stream, 10, SEEK_SET));
  fclose(stream);
  free(text);
  for (const char *mode = "wa"; *mode; mode++) {
    stream = fmemopen(small, sizeof small, (char[]){*mode, 0});
    fputs("abc", stream);
    fflush(stream);
    printf("%.8s ", small);
    fputs(*mode == 'w' ? "" : "defgh", stream);
    printf("%d ", fclose(stream));
    printf("%.8s\n", small);
  }
  stream = fmemopen(NULL, 32, "w+");
  fputs("again", stream);
  rewind(stream);
  puts(fgets(line, sizeof line, stream));
  fclose(stream);
}

static void greet(void) {
  puts("once");
}

int main(void) {
  stderr = stdout;
  parse("ab:c::", "p x -ab1 y z -b 2 -c -c3 --all --siz=4 w --flag -- -a v");
  parse("ab:", "p --size 1 --size=2 x --sign --sig=3 --none --all=1 -q - --size");
  parse(":ab:", "p -aq x -b");
  parse("+a", "p -a x -a");
  parse("-a", "p x -a y -- -a");
  paths();
  memory_streams();
  putenv("NAME=value");
  puts(getenv("NAME"));
  clearenv();
  setenv("OTHER", "more", 0);
  printf("%p %s\n", getenv("NAME"), getenv("OTHER"));
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, greet);
  pthread_once(&once, greet);
  volatile long double near = 1 + 0x1p-90L;
  printf("%a %a\n", nexttoward(1, near), nexttowardf(2, near));

  // The message begins with the program's name, which differs.
  char message[200];
  stderr = fmemopen(message, sizeof message, "w");
  errno = ENOENT;
  warn("can't open %s", "it");
  fflush(stderr);
  puts(strchr(message, ':'));
  errx(3, "the end");
}
