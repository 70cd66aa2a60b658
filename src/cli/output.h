// Output files, which appear whole or not at all.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Writes beside the file and then takes its place; a device or a pipe is written directly. False,
// with errno set, leaves an existing file as it was.
bool output_write(const char *path, const void *bytes, size_t size, bool is_executable);
// Whether both paths lead to one regular file.
bool is_same_file(const char *path, const char *other_path);
