// What lies behind a TrineProgram. program.c keeps its inputs, translate.c makes objects of them,
// build.c links and writes those, and listing.c disassembles.
#pragma once

#include <trine/program.h>

#include "api/architectures.h"
#include "api/reporting.h"
#include "asm/assemble.h"
#include "object/archive.h"
#include "os/policy.h"

typedef enum { INPUT_SOURCE, INPUT_OBJECT, INPUT_ARCHIVE, INPUT_EXECUTABLE, INPUT_UCPU } InputKind;

typedef struct {
  const Source *source;  // Binary files are kept the same way.
  InputKind kind;
  TrineArch arch;  // Of a binary file.
  bool is_listing;
} Input;

typedef struct {
  uint64_t device, inode;
} FileIdentity;

struct TrineProgram {
  TrineProgramOptions options;
  SharedSources shared;
  Reporting reporting;
  Policy policy;
  VEC(Input) inputs;
  VEC(FileIdentity) files_read;
  bool has_begun;  // Its last step.
  bool is_linked;
  TrineArch arch;
  TrineDialect dialect;
  VEC(Object *) objects;
  VEC(Archive) archives;
  Image image;
  bool has_image;      // Rather than objects.
  bool is_executable;  // It was linked elsewhere.
  Bytes output;
};

static inline Diags *program_diags(TrineProgram *program) {
  return &program->reporting.diags;
}

// An AsmFiles.open, under the policy of the program `user`.
int program_open_include(void *user, const char *path, AsmFileUse use);

typedef enum {
  PURPOSE_LINKING,     // An object for each source, with its lines and no debugging data.
  PURPOSE_EXECUTABLE,  // The same, with that data.
  PURPOSE_ONE_OBJECT,
} Purpose;

// Begins the last step: chooses the machine, and makes objects and archives of the inputs, or else
// the image.
bool program_translate(TrineProgram *program, Purpose purpose);
// The machine of an ELF file, or TRINE_ARCH_AUTO after an error.
TrineArch program_identify(TrineProgram *program, Str name, Str bytes, InputKind *kind);
