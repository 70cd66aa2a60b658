// Streams, descriptors and folders, in the working directory.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SHOW(value)                                                 \
  do {                                                              \
    errno = 0;                                                      \
    long shown = (long)(value);                                     \
    printf("%s = %ld, %d\n", #value, shown, shown < 0 ? errno : 0); \
  } while (0)

static char block[20000];

static void use_streams(void) {
  FILE *file = fopen("data", "w+");
  for (int i = 0; i < 2000; i++)
    fprintf(file, "line %d\n", i);
  SHOW(ftell(file));
  rewind(file);
  fputs(fgets(block, 5, file), stdout);
  fputs(fgets(block, 100, file), stdout);
  SHOW(ungetc('X', file));
  SHOW(ftell(file));
  SHOW(getc_unlocked(file));
  SHOW(fseek(file, 2, SEEK_CUR));
  SHOW(fputc('!', file));
  SHOW(fseek(file, 0, SEEK_SET));
  SHOW(fread(block, 7, 9000 / 7, file));
  printf("%.30s\n", block);
  fpos_t position;
  fgetpos(file, &position);
  SHOW(fread(block, 1, sizeof block, file));
  SHOW(feof_unlocked(file));
  fsetpos(file, &position);
  SHOW(feof(file));
  char *line = NULL;
  size_t capacity = 0;
  SHOW(getline(&line, &capacity, file));
  SHOW(getdelim(&line, &capacity, '#', file));
  SHOW(getline(&line, &capacity, file));
  free(line);
  SHOW(fclose(file));
  file = fopen("data", "a");
  SHOW(fwrite(block, 1, 10000, file));
  SHOW(ftell(file));
  SHOW(fgetc(file));
  SHOW(ferror(file));
  file = freopen("data", "r", file);
  SHOW(fputc('x', file));
  SHOW(fgetc(file));
  fclose(file);
  char name[] = "madeXXXXXX";
  SHOW(close(mkstemp(name)) + unlink(name));
  SHOW(fopen("missing", "r") ? 0 : -1);
  SHOW(fopen("data", "wx") ? 0 : -1);
  SHOW(fopen("data", "q") ? 0 : -1);
}

static void use_descriptors(void) {
  struct stat status;
  int file = open("data", O_RDWR);
  SHOW(fstat(file, &status));
  SHOW(status.st_size);
  SHOW(S_ISREG(status.st_mode));
  SHOW(pwrite(file, "PP", 2, 4097));
  SHOW(writev(file, (struct iovec[]){{"ab", 2}, {"cde", 3}}, 2));
  int copy = dup(file);
  SHOW(lseek(copy, 0, SEEK_CUR));
  SHOW(pread(copy, block, 8, 0));
  char *mapped = mmap(NULL, 100, PROT_READ, MAP_PRIVATE, file, 4096);
  printf("%.8s %.8s\n", block, mapped);
  SHOW(munmap(mapped, 100));
  SHOW(fcntl(copy, F_GETFL) & O_ACCMODE);
  SHOW(ftruncate(file, 3));
  SHOW(read(file, block, 10));
  SHOW(isatty(file));
  SHOW(close(file));
  SHOW(close(file));
  SHOW(read(99, block, 1));
  SHOW(open("data", O_RDONLY | O_DIRECTORY));
  SHOW(open("data/x", O_RDONLY));
}

static void use_folders(void) {
  SHOW(mkdir("folder", 0777));
  SHOW(mkdir("folder", 0777));
  SHOW(rename("data", "folder/moved"));
  SHOW(access("data", F_OK));
  SHOW(chdir("folder"));
  SHOW(access("moved", R_OK | W_OK));
  puts(strrchr(getcwd(block, sizeof block), '/'));
  SHOW(chdir(".."));
  DIR *folder = opendir("folder");
  for (struct dirent *entry; (entry = readdir(folder));)
    if (entry->d_name[0] != '.')
      puts(entry->d_name);
  SHOW(closedir(folder));
  SHOW(rmdir("folder"));
  SHOW(unlink("folder/moved"));
  SHOW(remove("folder"));
}

int main(void) {
  use_streams();
  use_descriptors();
  use_folders();
  for (int c; (c = getchar_unlocked()) != EOF;)
    putchar_unlocked(c);
  return 0;
}
