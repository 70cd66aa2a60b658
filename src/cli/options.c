// Parses the command line of every command but `as`, which has GNU's options.
#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/print.h"

static const char help[] =
    "Usage: trine FILE... [OPTIONS] [-- ARGS]    assemble, link and run\n"
    "       trine debug FILE... [OPTIONS]        the same, in the debugger\n"
    "       trine as [OPTIONS] FILE... -o X.o    stand in for GNU as; see trine as --help\n"
    "       trine build FILE... -o OUT           write a static executable or a UCPU .bin\n"
    "       trine dis FILE                       disassemble\n"
    "\n"
    "FILE is a UCPU, AArch64 or RISC-V source, an ELF object or archive, a static Linux\n"
    "executable, a UCPU .bin, or - for standard input.\n"
    "\n"
    "Assembling:\n"
    "  --arch NAME            ucpu, a64, rv64 or rv32, in place of what the source shows\n"
    "  --dialect NAME         gnu, apple, listing, rars or venus, likewise\n"
    "  -I DIR                 look for includes here too\n"
    "  -D NAME[=VALUE]        define a name\n"
    "  --strict               warnings are errors\n"
    "  --scratch REG          a register that far branches may overwrite\n"
    "  --entry NAME           start here, not at _start or main\n"
    "  --base ADDRESS         where the code goes\n"
    "Running:\n"
    "  --call 'add(1, 2)'     call one function and print its result; a cast picks its type\n"
    "  --regs                 show the registers at the end\n"
    "  --seed N               fix the random sequence\n"
    "  --engine NAME          jit or interp\n"
    "Inspecting:\n"
    "  --check                check the calling convention and the use of stack and heap\n"
    "  --frames               draw each function's stack frame, as it stands when fullest\n"
    "  --trace                show each instruction with what it changed\n"
    "  --profile              count instructions by function, line and mnemonic\n"
    "Debugging:\n"
    "  --gdb PORT             wait for GDB on the loopback address; 0 picks a free port\n"
    "  --input FILE           the program's standard input, in trine debug\n"
    "  --history-size BYTES   the most memory to keep for going back (256M)\n"
    "Limits (numbers take K, M and G):\n"
    "  --max-instructions N   --timeout SECONDS   --max-output BYTES   --mem-size BYTES\n"
    "Files (by default, those beneath the working directory):\n"
    "  --dir PATH             open a folder to the program\n"
    "  --sandbox              only the --dir folders\n"
    "  --no-io                no files and no standard streams\n"
    "Reports:\n"
    "  --json FILE            status, outcome, instruction count and diagnostics\n"
    "  --log-level LEVEL      DEBUG, INFO, WARNING (default), ERROR or CRITICAL\n"
    "  --log-file FILE        keep the log here\n"
    "build and dis:\n"
    "  -o FILE                the output\n"
    "  --format NAME          elf, or a flat image: bin or hex\n"
    "  --source               disassemble to text that assembles again\n"
    "The JIT:\n"
    "  --jit-threshold N      compile code once it has run this often\n"
    "  --perf-map             name compiled code for perf, in /tmp/perf-PID.map\n"
    "  --dump-jit             show the IR and host code of each compiled region\n";

#define LONG_OPTIONS(X)                                      \
  X(ARCH, "arch", required_argument)                         \
  X(BASE, "base", required_argument)                         \
  X(CALL, "call", required_argument)                         \
  X(CHECK, "check", no_argument)                             \
  X(COMPILE, "compile", no_argument)                         \
  X(COMPILE_ONLY, "compile-only", no_argument)               \
  X(DEBUG, "debug", no_argument)                             \
  X(DIALECT, "dialect", required_argument)                   \
  X(DIR, "dir", required_argument)                           \
  X(DISASM, "disasm", no_argument)                           \
  X(DUMP_JIT, "dump-jit", no_argument)                       \
  X(ENGINE, "engine", required_argument)                     \
  X(ENTRY, "entry", required_argument)                       \
  X(FORMAT, "format", required_argument)                     \
  X(FRAMES, "frames", no_argument)                           \
  X(GDB, "gdb", required_argument)                           \
  X(HELP, "help", no_argument)                               \
  X(HISTORY_SIZE, "history-size", required_argument)         \
  X(INPUT, "input", required_argument)                       \
  X(JIT, "jit", no_argument)                                 \
  X(JIT_THRESHOLD, "jit-threshold", required_argument)       \
  X(JSON, "json", required_argument)                         \
  X(LOG_FILE, "log-file", required_argument)                 \
  X(LOG_LEVEL, "log-level", required_argument)               \
  X(MAX_INSTRUCTIONS, "max-instructions", required_argument) \
  X(MAX_OUTPUT, "max-output", required_argument)             \
  X(MEM_SIZE, "mem-size", required_argument)                 \
  X(NO_IO, "no-io", no_argument)                             \
  X(NO_NATIVE, "no-native", no_argument)                     \
  X(OUTPUT, "output", required_argument)                     \
  X(PERF_MAP, "perf-map", no_argument)                       \
  X(PROFILE, "profile", no_argument)                         \
  X(REGS, "regs", no_argument)                               \
  X(SANDBOX, "sandbox", no_argument)                         \
  X(SCRATCH, "scratch", required_argument)                   \
  X(SEED, "seed", required_argument)                         \
  X(SOURCE, "source", no_argument)                           \
  X(STEP, "step", no_argument)                               \
  X(STRICT, "strict", no_argument)                           \
  X(TIMEOUT, "timeout", required_argument)                   \
  X(TRACE, "trace", no_argument)                             \
  X(VERSION, "version", no_argument)

enum {
  OPTION_FILE = 1,  // What getopt gives for a word that is no option.
  OPTION_LAST_LETTER = UCHAR_MAX,
#define X(id, name, argument) OPTION_##id,
  LONG_OPTIONS(X)
#undef X
};

static const struct option long_options[] = {
#define X(id, name, argument) {name, argument, NULL, OPTION_##id},
    LONG_OPTIONS(X)
#undef X
        {0}};

enum { KILO_COUNT = 1000, KILO_BYTES = 1024, MAX_TIMEOUT_SECONDS = 1000000000 };

void usage_error(const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  print_diagnostic(stderr,
                   &(TrineDiagnostic){
                       .severity = TRINE_ERROR, .text = text, .hint = "--help lists the options"});
  exit(STATUS_USAGE);
}

void option_error(int code, char **argv) {
  if (code == ':')
    usage_error("%s needs a value", argv[optind - 1]);
  if (optopt > UCHAR_MAX)
    usage_error("%s: this option takes no value", argv[optind - 1]);
  if (optopt != 0)
    usage_error("unknown option -%c", optopt);
  usage_error("unknown option %s", argv[optind - 1]);
}

void show_and_exit(const char *text) {
  exit(fputs(text, stdout) < 0 || fflush(stdout) != 0 ? STATUS_ERROR : 0);
}

void show_version_and_exit(void) {
  printf("trine %s", trine_version());
  show_and_exit("\n");
}

void words_add(Words *words, const char *word) {
  words->items[words->count++] = word;
}

// The index of the text among the choices, which have `|` between them.
static int parse_choice(const char *option, const char *text, const char *choices) {
  const char *choice = choices;
  for (int index = 0; *choice; index++) {
    size_t size = strcspn(choice, "|");
    if (size == strlen(text) && strncasecmp(choice, text, size) == 0)
      return index;
    choice += size + (choice[size] == '|');
  }
  usage_error("--%s takes %s, not '%s'", option, choices, text);
}

TrineArch parse_arch(const char *text) {
  if (strcasecmp(text, "aarch64") == 0 || strcasecmp(text, "arm64") == 0)
    return TRINE_ARCH_A64;
  return (TrineArch)(TRINE_ARCH_UCPU + parse_choice("arch", text, "ucpu|a64|rv64|rv32"));
}

TrineDialect parse_dialect(const char *text) {
  return (TrineDialect)(TRINE_DIALECT_GNU +
                        parse_choice("dialect", text, "gnu|apple|listing|rars|venus"));
}

static TrineFormat parse_format(const char *text) {
  int choice = parse_choice("format", text, "elf|bin|hex");
  return choice == 0   ? TRINE_FORMAT_EXECUTABLE
         : choice == 1 ? TRINE_FORMAT_BINARY
                       : TRINE_FORMAT_HEX;
}

// A decimal or hexadecimal number. K, M and G multiply it by powers of `kilo`.
static uint64_t parse_number(const char *option, const char *text, uint64_t kilo, uint64_t least,
                             uint64_t most) {
  static const char suffixes[] = "KMG";
  char *end;
  errno = 0;
  uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
  bool overflows = errno != 0;
  const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
  if (!isdigit((unsigned char)*text) || end[suffix != NULL] != '\0')
    usage_error("--%s takes a whole number, not '%s'", option, text);
  for (const char *power = suffixes; suffix && power <= suffix; power++)
    overflows |= __builtin_mul_overflow(value, kilo, &value);
  if (overflows || value < least || value > most)
    usage_error("--%s %s is too %s", option, text, !overflows && value < least ? "small" : "large");
  return value;
}

static double parse_seconds(const char *text) {
  char *end;
  double seconds = strtod(text, &end);
  if (*end != '\0' || !(seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS))
    usage_error("--timeout takes a number of seconds above 0, not '%s'", text);
  return seconds;
}

static TrineSeverity parse_log_level(const char *text) {
  int level = TRINE_DEBUG + parse_choice("log-level", text, "DEBUG|INFO|WARNING|ERROR|CRITICAL");
  // Every error ends the work, and so is critical.
  return level > TRINE_ERROR ? TRINE_ERROR : (TrineSeverity)level;
}

// Each of these returns false when the option isn't one of its own.

static bool take_build_option(Options *options, int code, const char *name, const char *value) {
  TrineProgramOptions *program = &options->program;
  switch (code) {
    case OPTION_FILE:
      words_add(&options->files, value);
      return true;
    case 'I':
      words_add(&options->include_folders, value);
      return true;
    case 'D':
      words_add(&options->definitions, value);
      return true;
    case 'o':
    case OPTION_OUTPUT:
      options->output = value;
      return true;
    case OPTION_ARCH:
      program->arch = parse_arch(value);
      return true;
    case OPTION_DIALECT:
      program->dialect = parse_dialect(value);
      return true;
    case OPTION_SCRATCH:
      program->scratch = value;
      return true;
    case OPTION_ENTRY:
      program->entry = value;
      return true;
    case OPTION_BASE:
      program->has_text_address = true;
      program->text_address = parse_number(name, value, KILO_BYTES, 0, UINT64_MAX);
      return true;
    case OPTION_FORMAT:
      options->format = parse_format(value);
      return true;
    case OPTION_COMPILE:
    case OPTION_COMPILE_ONLY:
      options->command = COMMAND_BUILD;
      options->runs_after_build = code == OPTION_COMPILE;
      return true;
    case OPTION_DISASM:
      options->command = COMMAND_DIS;
      return true;
    case OPTION_SOURCE:
      options->as_source = true;
      return true;
    default:
      return false;
  }
}

static bool take_run_option(Options *options, int code, const char *name, const char *value) {
  TrineMachineOptions *machine = &options->machine;
  switch (code) {
    case OPTION_CALL:
      options->call = value;
      return true;
    case OPTION_ENGINE:
      machine->interprets = parse_choice(name, value, "jit|interp");
      return true;
    case OPTION_JIT:
    case OPTION_NO_NATIVE:
      machine->interprets = code == OPTION_NO_NATIVE;
      return true;
    case OPTION_JIT_THRESHOLD:
      machine->jit_threshold = (unsigned)parse_number(name, value, KILO_COUNT, 1, INT_MAX);
      return true;
    case OPTION_MAX_INSTRUCTIONS:
      options->max_instructions = parse_number(name, value, KILO_COUNT, 0, UINT64_MAX);
      return true;
    case OPTION_TIMEOUT:
      options->timeout = parse_seconds(value);
      return true;
    case OPTION_MAX_OUTPUT:
      machine->has_max_output = true;
      machine->max_output = parse_number(name, value, KILO_BYTES, 0, UINT64_MAX);
      return true;
    case OPTION_MEM_SIZE:
      machine->memory_size = parse_number(name, value, KILO_BYTES, 1, UINT64_MAX);
      options->program.memory_size = machine->memory_size;
      return true;
    case OPTION_SEED:
      machine->has_seed = true;
      machine->seed = parse_number(name, value, KILO_COUNT, 0, UINT64_MAX);
      return true;
    case OPTION_DIR:
      words_add(&options->open_folders, value);
      return true;
    case OPTION_NO_IO:
      machine->has_no_files = true;
      machine->streams.are_inherited = false;
      options->program.file_access = TRINE_FILES_SANDBOX;
      return true;
    case OPTION_SANDBOX:
      options->program.file_access = TRINE_FILES_SANDBOX;
      return true;
    default:
      return false;
  }
}

static bool take_debug_option(Options *options, int code, const char *name, const char *value) {
  switch (code) {
    case OPTION_STEP:
      options->debugs = true;
      return true;
    case OPTION_GDB:
      options->serves_gdb = true;
      options->gdb_port = (uint16_t)parse_number(name, value, KILO_COUNT, 0, UINT16_MAX);
      return true;
    case OPTION_HISTORY_SIZE:
      options->history_size = parse_number(name, value, KILO_BYTES, 1, SIZE_MAX);
      return true;
    case OPTION_INPUT:
      options->input = value;
      return true;
    default:
      return false;
  }
}

static bool take_report_option(Options *options, int code, const char *value) {
  switch (code) {
    case OPTION_STRICT:
      options->is_strict = true;
      return true;
    case OPTION_REGS:
      options->shows_registers = true;
      return true;
    case OPTION_CHECK:
      options->inspection.checks = true;
      return true;
    case OPTION_FRAMES:
      options->inspection.draws_frames = true;
      return true;
    case OPTION_TRACE:
    case OPTION_DEBUG:
      options->inspection.traces = true;
      return true;
    case OPTION_PROFILE:
      options->inspection.profiles = true;
      return true;
    case OPTION_JSON:
      options->json_file = value;
      return true;
    case OPTION_LOG_LEVEL:
      options->log_level = parse_log_level(value);
      return true;
    case OPTION_LOG_FILE:
      options->log_file = value;
      return true;
    case OPTION_PERF_MAP:
      options->writes_perf_map = true;
      return true;
    case OPTION_DUMP_JIT:
      options->dumps_jit = true;
      return true;
    case 'h':
    case OPTION_HELP:
      show_and_exit(help);
    case OPTION_VERSION:
      show_version_and_exit();
    default:
      return false;
  }
}

static void check_debugging(const Options *options) {
  const TrineInspection *inspection = &options->inspection;
  bool debugs = options->debugs || options->serves_gdb;
  if (options->input && (!options->debugs || options->serves_gdb))
    usage_error("--input goes with 'trine debug'; elsewhere, redirect standard input");
  if (options->history_size && !debugs)
    usage_error("--history-size goes with 'trine debug' or --gdb");
  if (debugs && options->command != COMMAND_RUN && !options->runs_after_build)
    usage_error("a debugger needs a program that is run");
  if (debugs && (options->timeout > 0 || inspection->checks || inspection->draws_frames ||
                 inspection->traces || inspection->profiles))
    usage_error("--timeout, --check, --frames, --trace and --profile don't go with a debugger");
}

static void check_combination(const Options *options) {
  bool builds = options->command == COMMAND_BUILD;
  if (options->files.count == 0)
    usage_error("no input file");
  if (builds && !options->output)
    usage_error("name the file to write with -o");
  if (options->command == COMMAND_RUN && options->output)
    usage_error("-o goes with 'trine build', 'trine as' or 'trine dis'");
  if (!builds && options->format != TRINE_FORMAT_EXECUTABLE)
    usage_error("--format goes with 'trine build'");
  if (options->command != COMMAND_DIS && options->as_source)
    usage_error("--source goes with 'trine dis'");
}

static void parse_own_options(Options *options, int argc, char **argv) {
  options->program.file_access = TRINE_FILES_WORKING_DIRECTORY;
  options->machine.streams.are_inherited = true;
  options->machine.owns_process = true;
  int index = 0;
  for (int code; (code = getopt_long(argc, argv, "-:I:D:o:h", long_options, &index)) != -1;) {
    const char *name = long_options[index].name;
    if (!take_build_option(options, code, name, optarg) &&
        !take_debug_option(options, code, name, optarg) &&
        !take_run_option(options, code, name, optarg) && !take_report_option(options, code, optarg))
      option_error(code, argv);
  }
  check_combination(options);
  check_debugging(options);
  words_add(&options->arguments, options->files.items[0]);
  while (optind < argc)
    words_add(&options->arguments, argv[optind++]);
}

static bool is_called_as_assembler(const char *name) {
  const char *dash = strrchr(name, '-');
  return strcmp(dash ? dash + 1 : name, "as") == 0;
}

static TrineStrings strings_of(Words words) {
  return (TrineStrings){words.items, words.count};
}

void options_parse(Options *options, int argc, char **argv) {
  *options = (Options){.max_instructions = TRINE_NO_LIMIT};
  Words *lists[] = {&options->files,       &options->include_folders, &options->definitions,
                    &options->prefix_maps, &options->open_folders,    &options->arguments};
  size_t list_count = sizeof lists / sizeof(Words *);
  size_t room = (size_t)argc + 1;
  const char **words = calloc(list_count * room, sizeof *words);
  if (!words || argc < 1)
    usage_error("can't read the command line");
  for (size_t i = 0; i < list_count; i++)
    lists[i]->items = words + i * room;

  const char *name = basename(argv[0]);
  const char *first = argc > 1 ? argv[1] : "";
  if (is_called_as_assembler(name)) {
    as_options_parse(options, name, argc, argv);
  } else if (strcmp(first, "as") == 0) {
    as_options_parse(options, name, argc - 1, argv + 1);
  } else if (strcmp(first, "build") == 0 || strcmp(first, "dis") == 0) {
    options->command = *first == 'b' ? COMMAND_BUILD : COMMAND_DIS;
    parse_own_options(options, argc - 1, argv + 1);
  } else {
    options->debugs = strcmp(first, "debug") == 0;
    parse_own_options(options, argc - options->debugs, argv + options->debugs);
  }
  options->program.include_folders = strings_of(options->include_folders);
  options->program.prefix_maps = strings_of(options->prefix_maps);
  options->program.definitions = strings_of(options->definitions);
  options->program.open_folders = strings_of(options->open_folders);
  options->machine.arguments = strings_of(options->arguments);
}

void options_free(Options *options) {
  free(options->files.items);
}
