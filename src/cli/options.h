// The command line, parsed.
#pragma once

#include <trine/trine.h>

enum { STATUS_ERROR = 1, STATUS_USAGE = 2, STATUS_LIMIT = 124, STATUS_INTERRUPT = 130 };

typedef enum { COMMAND_RUN, COMMAND_AS, COMMAND_BUILD, COMMAND_DIS } Command;

// Room for every word of the command line.
typedef struct {
  const char **items;
  size_t count;
} Words;

typedef struct {
  Command command;
  Words files, include_folders, definitions, prefix_maps, open_folders, arguments;
  TrineProgramOptions program;
  TrineMachineOptions machine;
  const char *output;
  TrineFormat format;
  bool runs_after_build;
  bool as_source;
  bool marks_stack;  // --noexecstack
  const char *call;
  uint64_t max_instructions;  // Or TRINE_NO_LIMIT.
  double timeout;             // In seconds; 0 for none.
  bool shows_registers;
  TrineInspection inspection;
  bool debugs, serves_gdb;
  uint16_t gdb_port;
  size_t history_size;
  const char *input;  // For a program in the debugger.
  bool writes_perf_map, dumps_jit;
  bool is_strict;
  TrineSeverity log_level;
  const char *log_file;
  const char *json_file;
} Options;

// Exits after --help, --version or a bad command line.
void options_parse(Options *options, int argc, char **argv);
void options_free(Options *options);

// For the parsers of the commands and of --call.

_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Explains what getopt returned ':' or '?' for.
_Noreturn void option_error(int code, char **argv);
_Noreturn void show_and_exit(const char *text);
_Noreturn void show_version_and_exit(void);
TrineArch parse_arch(const char *text);
TrineDialect parse_dialect(const char *text);
void words_add(Words *words, const char *word);
// `name` is what the program was called as, and argv[0] is skipped.
void as_options_parse(Options *options, const char *name, int argc, char **argv);
