// From inputs to objects: chooses the machine and the dialect, and runs the right front end.
#include <unistd.h>

#include "api/detect.h"
#include "api/program.h"
#include "asm/pasted.h"
#include "asm/preprocess.h"
#include "base/host_floats.h"
#include "isa/ucpu/ucpu.h"
#include "object/elf_file.h"

static Str name_of(const Input *input) {
  return str_from(input->source->name);
}

static bool read_archive(TrineProgram *program, Input *input) {
  Diags *diags = program_diags(program);
  if (!VEC_PUSH(&program->archives, (Archive){0}))
    return diag_out_of_memory(diags);
  Archive *archive = &VEC_LAST(&program->archives);
  if (!archive_read(archive, name_of(input), input->source->text, diags))
    return false;
  InputKind kind;
  if (archive->members.count > 0)
    input->arch = program_identify(program, name_of(input), archive->members.items[0].bytes, &kind);
  return diags->error_count == 0;
}

// Reads archives and cleans sources. Binary files settle the machine.
static bool prepare(TrineProgram *program, Input *input) {
  Diags *diags = program_diags(program);
  if (input->kind == INPUT_SOURCE) {
    input->source = asm_clean_source(&program->shared.sources, input->source, diags);
    return input->source;
  }
  if (input->kind == INPUT_ARCHIVE && !read_archive(program, input))
    return false;
  if (input->kind >= INPUT_EXECUTABLE && program->inputs.count > 1)
    return diag_error(diags, NO_SPAN,
                      "'%s' is a whole program, and can't be linked with other files",
                      input->source->name) ||
           diag_hint(diags, "the program's own arguments go after --");
  if (input->arch && program->arch && input->arch != program->arch)
    return diag_error(diags, NO_SPAN, "'%s' is for %s, not %s", input->source->name,
                      arch_isa(input->arch)->title, arch_isa(program->arch)->title);
  if (input->arch)
    program->arch = input->arch;
  return true;
}

static bool choose_target(TrineProgram *program) {
  Evidence evidence = {0};
  bool has_listing = false;
  bool is_automatic = program->dialect == TRINE_DIALECT_AUTO;
  for (size_t i = 0; i < program->inputs.count; i++) {
    Input *input = &program->inputs.items[i];
    bool needs_evidence = !program->arch || (is_automatic && program->arch != TRINE_ARCH_UCPU);
    if (input->kind == INPUT_SOURCE && needs_evidence)
      input->is_listing = evidence_gather(&evidence, input->source, !is_automatic) && is_automatic;
    has_listing |= input->is_listing;
  }
  Diags *diags = program_diags(program);
  if (!detect_target(&evidence, has_listing, &program->arch, &program->dialect, diags))
    return false;
  bool is_riscv = program->arch >= TRINE_ARCH_RV64;
  if ((program->dialect == TRINE_DIALECT_APPLE && program->arch != TRINE_ARCH_A64) ||
      (program->dialect >= TRINE_DIALECT_RARS && !is_riscv))
    return diag_error(diags, NO_SPAN, "%s has no %s dialect", arch_isa(program->arch)->title,
                      dialect_name(program->dialect));
  diag_log(diags, DIAG_INFO, "the machine is %s", arch_isa(program->arch)->name);
  return true;
}

static TrineDialect dialect_of(const TrineProgram *program, const Input *input) {
  return input->is_listing && program->dialect == TRINE_DIALECT_GNU ? TRINE_DIALECT_LISTING
                                                                    : program->dialect;
}

// One may bring an unwinder, which the built-in library lacks.
static bool has_archive(const TrineProgram *program) {
  for (size_t i = 0; i < program->inputs.count; i++)
    if (program->inputs.items[i].kind == INPUT_ARCHIVE)
      return true;
  return false;
}

static AsmOptions assembler_options(TrineProgram *program, Purpose purpose) {
  const TrineProgramOptions *options = &program->options;
  const Isa *isa = arch_isa(program->arch);
  return (AsmOptions){
      .target = isa->assembler,
      .object_target = isa->object,
      .files = {options->include_folders.items, options->include_folders.count,
                program_open_include, program},
      .definitions = options->definitions.items,
      .definition_count = options->definitions.count,
      .march = options->march,
      .mabi = options->mabi,
      .mcpu = options->mcpu,
      .scratch = options->scratch,
      .is_pic = options->is_pic,
      .is_for_running = purpose != PURPOSE_ONE_OBJECT,
      .keeps_debug_info = purpose == PURPOSE_EXECUTABLE || has_archive(program),
      .memory_limit = options->memory_size,
      .describes_source = options->describes_source,
      .dwarf_version = options->dwarf_version,
      .prefix_maps = options->prefix_maps.items,
      .prefix_map_count = options->prefix_maps.count,
      .keeps_temporaries = options->keeps_temporaries,
  };
}

static bool add_object(TrineProgram *program, Object *object) {
  if (!object || VEC_PUSH(&program->objects, object))
    return object;
  object_free(object);
  return diag_out_of_memory(program_diags(program));
}

static bool assemble_ucpu(TrineProgram *program, const Source **sources, size_t count) {
  AsmOptions options = assembler_options(program, PURPOSE_LINKING);
  program->has_image = true;
  return ucpu_assemble(&program->image, &program->shared.sources, sources, count, &options,
                       program->options.memory_size, program_diags(program));
}

// To GNU as, `#define` is a comment.
static bool needs_preprocessing(const Source *source, Purpose purpose) {
  return str_ends_with(str_from(source->name), STR(".S")) ||
         (purpose != PURPOSE_ONE_OBJECT && preprocess_is_needed(source));
}

// Makes one object of the sources, which are read in the dialect of `input`.
static bool assemble(TrineProgram *program, Purpose purpose, const Input *input,
                     const Source **sources, size_t count) {
  Diags *diags = program_diags(program);
  AsmOptions options = assembler_options(program, purpose);
  options.dialect = dialect_for_assembler(dialect_of(program, input));
  char folder[PATH_MAX];
  options.working_dir = purpose != PURPOSE_LINKING ? getcwd(folder, sizeof folder) : NULL;
  for (size_t i = 0; i < count; i++) {
    diag_log(diags, DIAG_DEBUG, "assembling %s in the %s dialect", sources[i]->name,
             dialect_name(dialect_of(program, input)));
    if (!needs_preprocessing(sources[i], purpose))
      continue;
    char predefined[PREDEFINED_SIZE];
    predefine_macros(program->arch, program->dialect, predefined);
    AsmOptions all_options = assembler_options(program, purpose);
    if (!(sources[i] =
              preprocess(&all_options, predefined, &program->shared.sources, sources[i], diags)))
      return false;
    options.definition_count = 0;  // They have become macros.
  }
  return add_object(program,
                    asm_assemble(&options, &program->shared.sources, sources, count, diags));
}

static bool assemble_together(TrineProgram *program, Purpose purpose) {
  size_t count = program->inputs.count;
  for (size_t i = 0; i < count; i++)
    if (program->inputs.items[i].kind != INPUT_SOURCE)
      return diag_error(program_diags(program), NO_SPAN, "'%s' is not a source",
                        program->inputs.items[i].source->name);
  VEC(const Source *) sources = {0};
  if (!VEC_RESERVE(&sources, count))
    return diag_out_of_memory(program_diags(program));
  for (size_t i = 0; i < count; i++)
    sources.items[i] = program->inputs.items[i].source;
  bool is_done = program->arch == TRINE_ARCH_UCPU
                     ? assemble_ucpu(program, sources.items, count)
                     : assemble(program, purpose, program->inputs.items, sources.items, count);
  VEC_FREE(&sources);
  return is_done;
}

static bool translate_input(TrineProgram *program, Purpose purpose, Input *input) {
  Diags *diags = program_diags(program);
  const ObjectTarget *target = arch_isa(program->arch)->object;
  Str bytes = input->source->text;
  switch (input->kind) {
    case INPUT_SOURCE:
      return assemble(program, purpose, input, &input->source, 1);
    case INPUT_OBJECT:
      return add_object(program, elf_read_object(target, name_of(input), bytes, diags));
    case INPUT_ARCHIVE:
      return true;
    case INPUT_EXECUTABLE:
      program->has_image = program->is_executable = true;
      return elf_read_executable(target, name_of(input), bytes, diags, &program->image);
    case INPUT_UCPU:
      program->has_image = true;
      return ucpu_read_binary(&program->image, input->source->name, bytes,
                              program->options.memory_size, diags);
  }
  return false;
}

static bool translate_all(TrineProgram *program, Purpose purpose) {
  Diags *diags = program_diags(program);
  if (diags->error_count > 0)
    return false;
  if (program->has_begun)
    return diag_error(diags, NO_SPAN,
                      "the program has been linked, written or disassembled already");
  program->has_begun = true;
  if (program->inputs.count == 0)
    return diag_error(diags, NO_SPAN, "the program has no input");
  program->arch = program->options.arch;
  program->dialect = program->options.dialect;
  for (size_t i = 0; i < program->inputs.count; i++)
    if (!prepare(program, &program->inputs.items[i]))
      return false;
  if (!choose_target(program))
    return false;
  bool is_ucpu = program->arch == TRINE_ARCH_UCPU;
  if (is_ucpu && purpose == PURPOSE_ONE_OBJECT)
    return diag_error(diags, NO_SPAN, "UCPU has no object files") ||
           diag_hint(diags, "'trine build' writes a .bin");
  if (purpose == PURPOSE_ONE_OBJECT || (is_ucpu && program->inputs.items[0].kind != INPUT_UCPU))
    return assemble_together(program, purpose) && diags->error_count == 0;
  // Each file is read even when another has failed, so that one run reports all errors.
  bool is_done = true;
  for (size_t i = 0; i < program->inputs.count && !diags_are_full(diags); i++)
    is_done &= translate_input(program, purpose, &program->inputs.items[i]);
  return is_done && diags->error_count == 0;
}

bool program_translate(TrineProgram *program, Purpose purpose) {
  HostFloats host_floats;
  host_floats_use_default(&host_floats);
  bool is_done = translate_all(program, purpose);
  host_floats_restore(&host_floats);
  return is_done;
}
