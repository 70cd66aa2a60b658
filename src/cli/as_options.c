// Parses the command line of `trine as`: GNU as's options, as the gcc driver passes them.
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "cli/options.h"

static const char help[] =
    "Usage: trine as [OPTIONS] [FILE...]\n"
    "Assembles AArch64 or RISC-V sources, or standard input, into one ELF object.\n"
    "\n"
    "  -o FILE                     the output; a.out by default\n"
    "  --arch NAME                 a64, rv64 or rv32, in place of what the source shows\n"
    "  --dialect NAME              apple, listing, rars or venus, in place of gnu\n"
    "  -march=, -mcpu=, -mabi=     the instructions that are allowed, and the ABI\n"
    "  -I DIR                      look for includes here too\n"
    "  --defsym NAME=VALUE, -D     define a symbol\n"
    "  -g, --gdwarf-N              make a line table from the source's own lines\n"
    "  --debug-prefix-map OLD=NEW  change how paths in the line table begin\n"
    "  -fpic, -fno-pic             how RISC-V's la loads an address\n"
    "  -L                          keep .L symbols\n"
    "  --noexecstack               mark the stack as not executable\n"
    "  --scratch REG               a register that far branches may overwrite\n"
    "  --strict, --fatal-warnings  warnings are errors\n"
    "  -W                          hide warnings\n";

enum {
  OPTION_FILE = 1,
  OPTION_ARCH = UCHAR_MAX + 1,
  OPTION_DIALECT,
  OPTION_MARCH,
  OPTION_MABI,
  OPTION_MCPU,
  OPTION_PREFIX_MAP,
  OPTION_PIC,
  OPTION_NO_PIC,
  OPTION_NO_EXEC_STACK,
  OPTION_SCRATCH,
  OPTION_STRICT,
  OPTION_BIG_ENDIAN,
  OPTION_HELP,
  OPTION_VERSION,
  OPTION_WITHOUT_EFFECT,  // It asks for what is always so, or for nothing that changes the code.
  OPTION_DWARF,           // Plus the version.
};

static const struct option long_options[] = {
    {"arch", required_argument, NULL, OPTION_ARCH},
    {"dialect", required_argument, NULL, OPTION_DIALECT},
    {"march", required_argument, NULL, OPTION_MARCH},
    {"mabi", required_argument, NULL, OPTION_MABI},
    {"mcpu", required_argument, NULL, OPTION_MCPU},
    {"defsym", required_argument, NULL, 'D'},
    {"fpic", no_argument, NULL, OPTION_PIC},
    {"fPIC", no_argument, NULL, OPTION_PIC},
    {"fno-pic", no_argument, NULL, OPTION_NO_PIC},
    {"gen-debug", no_argument, NULL, 'g'},
    {"gdwarf2", no_argument, NULL, OPTION_DWARF + 2},
    {"gdwarf-2", no_argument, NULL, OPTION_DWARF + 2},
    {"gdwarf-3", no_argument, NULL, OPTION_DWARF + 3},
    {"gdwarf-4", no_argument, NULL, OPTION_DWARF + 4},
    {"gdwarf-5", no_argument, NULL, OPTION_DWARF + 5},
    {"keep-locals", no_argument, NULL, 'L'},
    {"noexecstack", no_argument, NULL, OPTION_NO_EXEC_STACK},
    {"scratch", required_argument, NULL, OPTION_SCRATCH},
    {"strict", no_argument, NULL, OPTION_STRICT},
    {"fatal-warnings", no_argument, NULL, OPTION_STRICT},
    {"no-warn", no_argument, NULL, 'W'},
    {"EB", no_argument, NULL, OPTION_BIG_ENDIAN},
    {"mbig-endian", no_argument, NULL, OPTION_BIG_ENDIAN},
    {"help", no_argument, NULL, OPTION_HELP},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"EL", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"mlittle-endian", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"mrelax", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"mno-relax", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"misa-spec", required_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"mpriv-spec", required_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"march-attr", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"mno-arch-attr", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"mcsr-check", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"mno-csr-check", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"mverbose-error", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"mno-verbose-error", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"traditional-format", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"warn", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"compress-debug-sections", optional_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"nocompress-debug-sections", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"debug-prefix-map", required_argument, NULL, OPTION_PREFIX_MAP},
    {"reduce-memory-overheads", no_argument, NULL, OPTION_WITHOUT_EFFECT},
    {"hash-size", required_argument, NULL, OPTION_WITHOUT_EFFECT},
    {0}};

// The machine that a -march value, or a name like riscv64-linux-gnu-as, shows.
static TrineArch arch_named_by(const char *text) {
  static const struct {
    char prefix[8];
    TrineArch arch;
  } names[] = {{"aarch64", TRINE_ARCH_A64},  {"armv", TRINE_ARCH_A64},
               {"riscv64", TRINE_ARCH_RV64}, {"rv64", TRINE_ARCH_RV64},
               {"rv32", TRINE_ARCH_RV32},    {"riscv32", TRINE_ARCH_RV32}};
  for (size_t i = 0; text && i < sizeof names / sizeof *names; i++)
    if (strncmp(text, names[i].prefix, strlen(names[i].prefix)) == 0)
      return names[i].arch;
  return TRINE_ARCH_AUTO;
}

static void take_option(Options *options, int code, char **argv) {
  TrineProgramOptions *program = &options->program;
  switch (code) {
    case OPTION_FILE:
      words_add(&options->files, optarg);
      break;
    case 'o':
      options->output = optarg;
      break;
    case 'I':
      words_add(&options->include_folders, optarg);
      break;
    case 'D':
      words_add(&options->definitions, optarg);
      break;
    case OPTION_DWARF + 2 ... OPTION_DWARF + 5:
      program->dwarf_version = (unsigned)(code - OPTION_DWARF);
      // Falls through.
    case 'g':
      program->describes_source = true;
      break;
    case 'L':
      program->keeps_temporaries = true;
      break;
    case 'W':
      options->log_level = TRINE_ERROR;
      break;
    case 'v':
      fprintf(stderr, "trine %s\n", trine_version());
      break;
    case OPTION_ARCH:
      program->arch = parse_arch(optarg);
      break;
    case OPTION_DIALECT:
      program->dialect = parse_dialect(optarg);
      break;
    case OPTION_MARCH:
      program->march = optarg;
      break;
    case OPTION_MABI:
      program->mabi = optarg;
      break;
    case OPTION_MCPU:
      program->mcpu = optarg;
      break;
    case OPTION_PREFIX_MAP:
      if (!strchr(optarg, '='))
        usage_error("--debug-prefix-map takes OLD=NEW, not '%s'", optarg);
      words_add(&options->prefix_maps, optarg);
      break;
    case OPTION_PIC:
    case OPTION_NO_PIC:
      program->is_pic = code == OPTION_PIC;
      break;
    case OPTION_NO_EXEC_STACK:
      options->marks_stack = true;
      break;
    case OPTION_SCRATCH:
      program->scratch = optarg;
      break;
    case OPTION_STRICT:
      options->is_strict = true;
      break;
    case OPTION_BIG_ENDIAN:
      usage_error("big-endian code isn't supported");
    case OPTION_HELP:
      show_and_exit(help);
    case OPTION_VERSION:
      show_version_and_exit();
    case OPTION_WITHOUT_EFFECT:
      break;
    default:
      option_error(code, argv);
  }
}

void as_options_parse(Options *options, const char *name, int argc, char **argv) {
  TrineProgramOptions *program = &options->program;
  options->command = COMMAND_AS;
  options->format = TRINE_FORMAT_OBJECT;
  options->output = "a.out";
  program->file_access = TRINE_FILES_ANY_INCLUDE;
  program->maps_files = true;
  program->dialect = TRINE_DIALECT_GNU;
  for (int code; (code = getopt_long_only(argc, argv, "-:o:I:D:gLWv", long_options, NULL)) != -1;)
    take_option(options, code, argv);
  while (optind < argc)
    words_add(&options->files, argv[optind++]);
  if (options->files.count == 0)
    words_add(&options->files, "-");
  if (!program->arch)
    program->arch = arch_named_by(program->march);
  if (!program->arch)
    program->arch = arch_named_by(name);
}
