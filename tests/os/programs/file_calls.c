// Carries out the file operations that its arguments name, and prints each one's errno.
//
// An operation is a letter, then a path: read, write, truncate, delete, make a folder, look, list,
// enter, and move or link to the path in the next argument.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int list(const char *path) {
  DIR *folder = opendir(path);
  int count = 0;
  for (struct dirent *entry; folder && (entry = readdir(folder));)
    count++;
  errno = folder ? 1000 + count : errno;
  return -1;
}

static int carry_out(char operation, const char *path, const char *next) {
  struct stat status;
  switch (operation) {
    case 'r':
      return open(path, O_RDONLY);
    case 'w':
      return open(path, O_WRONLY | O_CREAT, 0666);
    case 't':
      return open(path, O_RDONLY | O_TRUNC);
    case 'a':
      return openat(open(".", O_RDONLY), path, O_RDONLY);
    case 'd':
      return remove(path);
    case 'f':
      return mkdir(path, 0777);
    case 's':
      return stat(path, &status);
    case 'l':
      return list(path);
    case 'c':
      return chdir(path);
    case 'm':
      return rename(path, next);
    case 'h':
      return link(path, next);
    default:
      return symlink(path, next);
  }
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    char operation = argv[i][0];
    printf("%d\n", carry_out(operation, argv[i] + 2, argv[i + 1]) < 0 ? errno : 0);
    i += operation == 'm' || operation == 'h' || operation == 'y';
  }
  return 0;
}
