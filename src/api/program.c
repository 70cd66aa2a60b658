// A program's life, its inputs, and the files that it may include.
#include "api/program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <trine/trine.h>
#include <unistd.h>

#include "inspect/functions.h"
#include "isa/ucpu/ucpu.h"
#include "object/elf_file.h"

const char *trine_version(void) {
  return TRINE_VERSION;
}

static bool file_error(TrineProgram *program, const char *name) {
  Diags *diags = program_diags(program);
  if (errno == ENOMEM)
    return diag_out_of_memory(diags);
  if (errno == ENOENT)
    return diag_error(diags, NO_SPAN, "File '%s' not found", name);
  if (errno == EFBIG)
    return diag_error(diags, NO_SPAN, "'%s' is larger than the limit of %d MiB", name,
                      SOURCE_MAX_SIZE >> 20);
  return diag_error(diags, NO_SPAN, "can't read '%s': %s", name, strerror(errno));
}

static void set_up_policy(TrineProgram *program) {
  const TrineProgramOptions *options = &program->options;
  program->policy.is_sandbox = options->file_access == TRINE_FILES_SANDBOX;
  for (size_t i = 0; i < options->open_folders.count; i++)
    if (!policy_open_folder(&program->policy, options->open_folders.items[i]))
      diag_error(program_diags(program), NO_SPAN, "can't open the folder '%s': %s",
                 options->open_folders.items[i], strerror(errno));
  // As with a compiler, an include folder need not exist.
  for (size_t i = 0; i < options->include_folders.count; i++)
    if (!policy_add_include_folder(&program->policy, options->include_folders.items[i]) &&
        errno == ENOMEM)
      diag_out_of_memory(program_diags(program));
}

TrineProgram *trine_program_new(const TrineProgramOptions *options) {
  TrineProgram *program = calloc(1, sizeof *program);
  if (!program)
    return NULL;
  if (options)
    program->options = *options;
  pthread_mutex_init(&program->shared.lock, NULL);
  reporting_init(&program->reporting, program->options.reporter, &program->shared);
  if ((unsigned)program->options.arch >= ARCH_COUNT ||
      (unsigned)program->options.dialect > TRINE_DIALECT_VENUS)
    diag_error(program_diags(program), NO_SPAN, "there is no such machine or dialect");
  set_up_policy(program);
  reporting_flush(&program->reporting);
  return program;
}

void trine_program_free(TrineProgram *program) {
  if (!program)
    return;
  for (size_t i = 0; i < program->objects.count; i++)
    object_free(program->objects.items[i]);
  for (size_t i = 0; i < program->archives.count; i++)
    archive_free(&program->archives.items[i]);
  VEC_FREE(&program->objects);
  VEC_FREE(&program->archives);
  VEC_FREE(&program->inputs);
  VEC_FREE(&program->files_read);
  VEC_FREE(&program->output);
  image_free(&program->image);
  policy_free(&program->policy);
  reporting_free(&program->reporting);
  sources_free(&program->shared.sources);
  pthread_mutex_destroy(&program->shared.lock);
  free(program);
}

const char *trine_program_error(const TrineProgram *program) {
  if (!program)
    return "out of memory";
  return *program->reporting.first_error ? program->reporting.first_error : NULL;
}

TrineArch program_identify(TrineProgram *program, Str name, Str bytes, InputKind *kind) {
  ElfIdentity identity;
  if (!elf_identify(name, bytes, program_diags(program), &identity))
    return TRINE_ARCH_AUTO;
  *kind = identity.type == ET_REL ? INPUT_OBJECT : INPUT_EXECUTABLE;
  for (TrineArch arch = TRINE_ARCH_A64; arch <= TRINE_ARCH_RV32; arch++) {
    const ObjectTarget *target = arch_isa(arch)->object;
    if (target->machine == identity.machine && target->word_bytes == identity.word_bytes)
      return arch;
  }
  diag_error(program_diags(program), NO_SPAN,
             "'%.*s' is for another processor (ELF machine %u), not AArch64 or RISC-V",
             STR_ARGS(name), identity.machine);
  return TRINE_ARCH_AUTO;
}

// `source` is NULL, with errno set, when it couldn't be read.
static bool add_input(TrineProgram *program, const char *name, const Source *source) {
  Input input = {.source = source};
  if (!source) {
    file_error(program, name);
    return reporting_flush(&program->reporting);
  }
  if (elf_has_magic(source->text))
    input.arch = program_identify(program, str_from(name), source->text, &input.kind);
  else if (archive_has_magic(source->text))
    input.kind = INPUT_ARCHIVE;
  else if (ucpu_is_binary(source->text))
    input = (Input){.source = source, .kind = INPUT_UCPU, .arch = TRINE_ARCH_UCPU};
  if (!VEC_PUSH(&program->inputs, input))
    diag_out_of_memory(program_diags(program));
  return reporting_flush(&program->reporting);
}

static bool remember_file(TrineProgram *program, int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
         VEC_PUSH(&program->files_read, (FileIdentity){status.st_dev, status.st_ino}) ||
         diag_out_of_memory(program_diags(program));
}

static bool can_add(const TrineProgram *program) {
  return program && !program->has_begun;
}

bool trine_program_add_descriptor(TrineProgram *program, const char *name, int descriptor) {
  if (!can_add(program))
    return false;
  remember_file(program, descriptor);
  program->shared.sources.maps_files = program->options.maps_files;
  return add_input(program, name, sources_read(&program->shared.sources, name, descriptor));
}

bool trine_program_add_file(TrineProgram *program, const char *path) {
  if (!can_add(program))
    return false;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return add_input(program, path, NULL);
  // A pipe has no folder, and needs no protecting.
  if (!policy_add_source(&program->policy, path) && errno == ENOMEM)
    diag_out_of_memory(program_diags(program));
  bool is_added = trine_program_add_descriptor(program, path, descriptor);
  close(descriptor);
  return is_added;
}

bool trine_program_add_bytes(TrineProgram *program, const char *name, const void *bytes,
                             size_t size) {
  return can_add(program) &&
         add_input(program, name, sources_add(&program->shared.sources, name, (Str){bytes, size}));
}

bool trine_program_add_text(TrineProgram *program, const char *name, const char *text) {
  return trine_program_add_bytes(program, name, text, strlen(text));
}

bool trine_program_reads(const TrineProgram *program, const char *path) {
  struct stat status;
  if (!program || stat(path, &status) != 0)
    return false;
  for (size_t i = 0; i < program->files_read.count; i++)
    if (program->files_read.items[i].device == status.st_dev &&
        program->files_read.items[i].inode == status.st_ino)
      return true;
  return false;
}

int program_open_include(void *user, const char *path, AsmFileUse use) {
  TrineProgram *program = user;
  int descriptor;
  if (program->options.file_access == TRINE_FILES_ANY_INCLUDE) {
    descriptor = open(path, O_RDONLY | O_CLOEXEC);
  } else {
    descriptor = policy_open_include(&program->policy, path,
                                     use == ASM_FILE_SOURCE ? USE_INCLUDE : USE_INCBIN);
    if (descriptor < 0)
      errno = descriptor == POLICY_REFUSED ? EACCES : -descriptor;
  }
  if (descriptor < 0)
    return -1;
  remember_file(program, descriptor);
  return descriptor;
}

TrineArch trine_program_arch(const TrineProgram *program) {
  return program ? program->arch : TRINE_ARCH_AUTO;
}

// The one symbol that is the name and then a C++ parameter list, or NULL.
static const ImageSymbol *find_demangled(const Image *image, Str name) {
  const ImageSymbol *found = NULL;
  for (size_t i = 0; i < image->symbols.count; i++) {
    const ImageSymbol *symbol = &image->symbols.items[i];
    if (symbol->is_code && symbol->name.size > name.size && str_starts_with(symbol->name, name) &&
        symbol->name.data[name.size] == '(') {
      if (found)
        return NULL;
      found = symbol;
    }
  }
  return found;
}

bool trine_program_symbol(const TrineProgram *program, const char *name, uint64_t *address) {
  if (!program || !program->is_linked)
    return false;
  const ImageSymbol *symbol = image_find_symbol(&program->image, str_from(name));
  if (!symbol && program->dialect == TRINE_DIALECT_APPLE && *name == '_')
    symbol = image_find_symbol(&program->image, str_from(name + 1));
  if (!symbol)
    symbol = find_demangled(&program->image, str_from(name));
  if (symbol)
    *address = symbol->address;
  return symbol;
}

size_t trine_program_list_functions(const TrineProgram *program, char *text, size_t size) {
  Text list = {0};
  Functions functions = {0};
  if (program && program->is_linked)
    functions_find(&functions, arch_isa(program->arch), &program->image);
  for (size_t i = 0; i < functions.count; i++)
    text_printf(&list, "%s%.*s", i ? ", " : "", STR_ARGS(functions.items[i].name));
  size_t length = (size_t)snprintf(text, size, "%s", text_string(&list));
  VEC_FREE(&functions);
  text_free(&list);
  return length;
}
