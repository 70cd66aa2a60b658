// Programs: assembling, linking, writing and disassembling.
//
//   TrineProgram *program = trine_program_new(NULL);
//   trine_program_add_file(program, "sum.s");
//   if (!trine_program_link(program))
//     puts(trine_program_error(program));
//
// Add the inputs, then take one last step: link, write or disassemble. The first error sticks and
// makes later calls fail, so it is enough to check the last one. A NULL program counts as one that
// ran out of memory.
#ifndef TRINE_PROGRAM_H
#define TRINE_PROGRAM_H

#include "diagnostic.h"

typedef struct TrineProgram TrineProgram;
typedef struct TrineMachine TrineMachine;

typedef enum {
  TRINE_DIALECT_AUTO,
  TRINE_DIALECT_GNU,
  TRINE_DIALECT_APPLE,
  TRINE_DIALECT_LISTING,
  TRINE_DIALECT_RARS,
  TRINE_DIALECT_VENUS,
} TrineDialect;

// The host's files that includes, and later the guest, may reach.
typedef enum {
  TRINE_FILES_SANDBOX,  // The open folders, and for includes, the sources' and the include folders.
  TRINE_FILES_WORKING_DIRECTORY,  // Also what is beneath it, except through names like `.git`.
  TRINE_FILES_ANY_INCLUDE,        // The same for the guest, but includes may name any file.
} TrineFileAccess;

typedef struct {
  const char *const *items;
  size_t count;
} TrineStrings;

// A function of the host that the guest may call. It takes its arguments with
// trine_machine_argument() and gives a result with trine_machine_set_result().
typedef struct {
  const char *name;
  void (*call)(void *user, TrineMachine *machine);
  void *user;
} TrineHostFunction;

// Zero is the default for every field. What they point to must outlive the program.
typedef struct {
  TrineArch arch;
  TrineDialect dialect;
  TrineReporter reporter;
  TrineStrings include_folders;
  TrineStrings definitions;  // NAME or NAME=VALUE.
  TrineFileAccess file_access;
  TrineStrings open_folders;
  const TrineHostFunction *host_functions;  // They hide built-in functions of the same name.
  size_t host_function_count;
  const char *scratch;  // A register that far branches may overwrite.
  const char *entry;    // The symbol to start at, in place of `_start` or `main`.
  bool has_text_address;
  uint64_t text_address;
  uint64_t memory_size;  // The most that a source's sections may hold, and a UCPU .bin's memory.
  // Large files are mapped, which is faster. They must not be shortened while the program lives.
  bool maps_files;
  // As for GNU as.
  const char *march, *mabi, *mcpu;
  bool is_pic;
  bool describes_source;  // -g
  unsigned dwarf_version;
  TrineStrings prefix_maps;  // OLD=NEW, for paths in line tables. The last that matches counts.
  bool keeps_temporaries;    // -L
} TrineProgramOptions;

// `options` may be NULL.
TRINE_API TrineProgram *trine_program_new(const TrineProgramOptions *options);
TRINE_API void trine_program_free(TrineProgram *program);
// The first error as `file:line:column: text`, or NULL. The reporter gets all of them.
TRINE_API const char *trine_program_error(const TrineProgram *program);

// An input is a source, an ELF object or archive, a static Linux executable or a UCPU .bin.
TRINE_API bool trine_program_add_file(TrineProgram *program, const char *path);
// Reads to the end, and leaves the descriptor open.
TRINE_API bool trine_program_add_descriptor(TrineProgram *program, const char *name,
                                            int descriptor);
TRINE_API bool trine_program_add_bytes(TrineProgram *program, const char *name, const void *bytes,
                                       size_t size);
TRINE_API bool trine_program_add_text(TrineProgram *program, const char *name, const char *text);
// Whether the path names a file that has been read, as an input or an include.
TRINE_API bool trine_program_reads(const TrineProgram *program, const char *path);

// Assembles and links, with the built-in C library, for running. From then on the program doesn't
// change, and machines in any number of threads may share it.
TRINE_API bool trine_program_link(TrineProgram *program);
// Once a last step has been taken.
TRINE_API TrineArch trine_program_arch(const TrineProgram *program);
// After linking. A C++ listing's `add(long, long)` is also found as `add`, if it is the only one.
TRINE_API bool trine_program_symbol(const TrineProgram *program, const char *name,
                                    uint64_t *address);
// The names of its functions, in order of address, with commas between them. As snprintf() does,
// it cuts the text to fit and returns the whole length.
TRINE_API size_t trine_program_list_functions(const TrineProgram *program, char *text, size_t size);

typedef enum {
  TRINE_FORMAT_EXECUTABLE,  // Static ELF for Linux, or a UCPU .bin.
  TRINE_FORMAT_OBJECT,      // ELF. As with GNU as, the sources are read as one.
  TRINE_FORMAT_BINARY,      // The bytes of memory, from the lowest address.
  TRINE_FORMAT_HEX,         // The same as Intel HEX.
} TrineFormat;

typedef struct {
  const uint8_t *data;
  size_t size;
} TrineBytes;

// The bytes belong to the program.
TRINE_API bool trine_program_write(TrineProgram *program, TrineFormat format, TrineBytes *bytes);

// Takes a piece of text. Returning false stops the work.
typedef bool TrineWriter(void *user, const char *text, size_t size);

// Addresses, bytes, labels and instructions; or with `as_source`, text that assembles to the same
// bytes.
TRINE_API bool trine_program_disassemble(TrineProgram *program, bool as_source, TrineWriter *write,
                                         void *user);

// Prints the AArch64 or RISC-V instruction at the start of the bytes, cut to fit the text. Returns
// its size, or 0 when there are too few bytes or no memory.
TRINE_API size_t trine_disassemble(TrineArch arch, const void *bytes, size_t size, uint64_t address,
                                   char *text, size_t text_size);

#endif
