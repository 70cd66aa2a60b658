#include "fuzz/harness.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/files.h"

enum { MOST_INSTRUCTIONS = 1000, MOST_TEXT = 1 << 16, GUEST_MEMORY = 16 << 20 };

typedef enum {
  STEP_RUN,
  STEP_OBJECT,
  STEP_EXECUTABLE,
  STEP_FLAT,
  STEP_DISASSEMBLE,
  STEP_COUNT
} Step;

// A large allocation fails, which keeps runs quick and tries the paths for a lack of memory.
const char *__asan_default_options(void) {  // NOLINT(bugprone-reserved-identifier)
  return "allocator_may_return_null=1:max_allocation_size_mb=32:quarantine_size_mb=32";
}

// The linker puts this in place of files_sleep(), as a guest that sleeps would look like a hang.
__typeof__(files_sleep) __wrap_files_sleep;  // NOLINT(bugprone-reserved-identifier)
bool __wrap_files_sleep(Files *files,
                        uint64_t nanoseconds) {  // NOLINT(bugprone-reserved-identifier)
  (void)files, (void)nanoseconds;
  return true;
}

void fuzz_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  abort();
}

static void check_bytes(const void *bytes, size_t size) {
  if (size > 0 && __asan_region_is_poisoned((void *)bytes, size))
    fuzz_fail("a result points to memory that isn't its own");
}

static void check_location(const TrineLocation *where) {
  check_bytes(where->text, where->text_size);
  if (where->file && (where->column == 0 || where->span_offset > where->text_size ||
                      where->span_size > where->text_size - where->span_offset))
    fuzz_fail("a span lies outside line %u of %s", where->line, where->file);
}

static void check_diagnostic(void *user, const TrineDiagnostic *diagnostic) {
  (void)user;
  if (!*diagnostic->text)
    fuzz_fail("a diagnostic has no text");
  check_location(&diagnostic->where);
  for (size_t i = 0; i < diagnostic->note_count; i++)
    check_location(&diagnostic->notes[i].where);
  for (size_t i = 0; i < diagnostic->frame_count; i++)
    check_location(&diagnostic->frames[i].where);
}

static bool run(TrineProgram *program) {
  if (!trine_program_link(program))
    return false;
  TrineMachine *machine =
      trine_machine_new(program, &(TrineMachineOptions){.reporter.report = check_diagnostic,
                                                        .has_no_files = true,
                                                        .memory_size = GUEST_MEMORY,
                                                        .has_max_output = true,
                                                        .max_output = MOST_TEXT,
                                                        .has_seed = true,
                                                        .interprets = true});
  trine_machine_limit_instructions(machine, MOST_INSTRUCTIONS);
  if (trine_machine_run(machine)->reason >= TRINE_STOP_FAULT)
    check_diagnostic(NULL, trine_machine_explain(machine));
  trine_machine_free(machine);
  return true;
}

static bool write_as(TrineProgram *program, TrineFormat format) {
  TrineBytes bytes;
  bool is_written = trine_program_write(program, format, &bytes);
  check_bytes(bytes.data, bytes.size);
  return is_written;
}

static bool count_text(void *total, const char *text, size_t size) {
  check_bytes(text, size);
  return (*(size_t *)total += size) < MOST_TEXT;
}

static bool take_step(TrineProgram *program, Step step, bool is_variant) {
  size_t total = 0;
  switch (step) {
    case STEP_RUN:
      return run(program);
    case STEP_OBJECT:
      return write_as(program, TRINE_FORMAT_OBJECT);
    case STEP_EXECUTABLE:
      return write_as(program, TRINE_FORMAT_EXECUTABLE);
    case STEP_FLAT:
      return write_as(program, is_variant ? TRINE_FORMAT_HEX : TRINE_FORMAT_BINARY);
    default:
      return trine_program_disassemble(program, is_variant, count_text, &total) ||
             total >= MOST_TEXT;
  }
}

void fuzz_program(TrineProgramOptions options, const FuzzFile *files, size_t count,
                  size_t choices) {
  Step step = fuzz_choose(&choices, STEP_COUNT);
  bool is_variant = fuzz_choose(&choices, 2);
  options.reporter.report = check_diagnostic;
  options.file_access = TRINE_FILES_SANDBOX;
  options.describes_source = is_variant && step == STEP_OBJECT;
  TrineProgram *program = trine_program_new(&options);
  for (size_t i = 0; i < count; i++)
    trine_program_add_bytes(program, files[i].name, files[i].bytes.data, files[i].bytes.size);
  if (!take_step(program, step, is_variant) && !trine_program_error(program))
    fuzz_fail("step %d failed without an error", step);
  trine_program_free(program);
}

void fuzz_file(TrineArch arch, TrineDialect dialect, const char *name, const uint8_t *data,
               size_t size, size_t choices) {
  fuzz_program((TrineProgramOptions){.arch = arch, .dialect = dialect},
               &(FuzzFile){name, {(const char *)data, size}}, 1, choices);
}
