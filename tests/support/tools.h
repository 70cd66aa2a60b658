// For C tests that run the cross tools: a scratch folder, shell commands and whole files.
#pragma once

#include "base/text.h"

// A cmocka group's set-up and tear-down. The folder is the working directory between them.
int enter_scratch_folder(void **fixture);
int leave_scratch_folder(void **fixture);

// Returns the command's exit status.
int shell(const char *format, ...) PRINTF_LIKE(1);

void write_file(const char *name, const void *bytes, size_t size);
// The caller frees the text.
Text read_file(const char *name);
