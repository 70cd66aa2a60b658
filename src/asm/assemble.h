// The text assembler's entry point: sources in, a finished Object out.
#pragma once

#include "asm/dialect.h"
#include "object/object.h"

typedef struct AsmTarget AsmTarget;

typedef enum { ASM_FILE_SOURCE, ASM_FILE_BINARY } AsmFileUse;

// Where `.include`, `.import` and `.incbin` look, after the folder of the file that names them.
typedef struct {
  const char *const *folders;
  size_t folder_count;
  // A descriptor to read, which the assembler closes, or -1 with errno set. NULL refuses all.
  int (*open)(void *user, const char *path, AsmFileUse use);
  void *user;
} AsmFiles;

// Only the two targets are required; zero is the default for the rest.
typedef struct {
  const AsmTarget *target;
  const ObjectTarget *object_target;
  Dialect dialect;
  AsmFiles files;
  const char *const *definitions;  // Each is NAME, which means 1, or NAME=EXPRESSION.
  size_t definition_count;
  const char *march, *mabi, *mcpu;
  const char *scratch;  // The name of a register that far branches may overwrite.
  bool is_pic;          // -fpic
  // The object will be linked and run here: it remembers each statement's span, and debugging
  // sections, line tables and unwind data are left out.
  bool is_for_running;
  bool keeps_debug_info;           // Even then, in the GNU dialect.
  uint64_t memory_limit;           // For the bytes of all sections together; 0 is the usual one.
  bool describes_source;           // -g: make a line table from the source's own lines.
  unsigned dwarf_version;          // --gdwarf-N
  const char *working_dir;         // For that table.
  const char *const *prefix_maps;  // Each is OLD=NEW, for the paths in a line table.
  size_t prefix_map_count;
  bool keeps_temporaries;  // -L
} AsmOptions;

static inline bool asm_skips_debug_info(const AsmOptions *options) {
  return options->is_for_running && !(options->keeps_debug_info && options->dialect == DIALECT_GNU);
}

// The most text that macros, repeats and includes may add, in bytes. What is kept of a text may be
// some ten times its size, so a memory limit lowers this.
static inline uint64_t asm_expansion_limit(const AsmOptions *options) {
  enum { MIB = 1 << 20, MOST = 256 * MIB, SHARE = 8 };
  uint64_t share = max_u64(align_down(options->memory_limit / SHARE, MIB), MIB);
  return options->memory_limit ? min_u64(share, MOST) : MOST;
}

#define ASM_EXPANSION_HINT "that limit is an eighth of --mem-size, and at most 256 MiB"

// Assembles the inputs, one after another, into one object. Includes and expansions are added to
// `sources`, which must outlive the object. NULL when there were errors.
Object *asm_assemble(const AsmOptions *options, Sources *sources, const Source *const *inputs,
                     size_t input_count, Diags *diags);
