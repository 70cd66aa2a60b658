#include "support/tools.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

static char folder[] = "/tmp/trine-test-XXXXXX";

int enter_scratch_folder(void **fixture) {
  (void)fixture;
  return mkdtemp(folder) ? chdir(folder) : -1;
}

int leave_scratch_folder(void **fixture) {
  (void)fixture;
  return chdir("/") == 0 ? shell("rm -r %s", folder) : -1;
}

int shell(const char *format, ...) {
  Text command = {0};
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(&command, format, arguments);
  va_end(arguments);
  int status = system(text_string(&command));
  text_free(&command);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void write_file(const char *name, const void *bytes, size_t size) {
  FILE *file = fopen(name, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  assert_int_equal(fclose(file), 0);
}

Text read_file(const char *name) {
  FILE *file = fopen(name, "rb");
  assert_non_null(file);
  Text text = {0};
  char block[1 << 16];
  for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
    text_add(&text, (Str){block, size});
  assert_int_equal(fclose(file), 0);
  return text;
}
