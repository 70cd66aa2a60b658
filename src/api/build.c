// Links a program, for running or for writing to a file.
#include <inttypes.h>

#include "api/program.h"
#include "asm/listing.h"
#include "isa/ucpu/ucpu.h"
#include "object/elf_file.h"
#include "object/flat.h"
#include "object/link.h"

// Where the simulators put data. Their programs often spell these out.
enum { RARS_DATA = 0x10010000, VENUS_DATA = 0x10000000 };

static const char how_to_link[] =
    "'trine build' links no C library: use 'trine as', then the cross gcc with -static";

static bool resolve_builtin(void *user, Str name, uint64_t *address) {
  const TrineProgram *program = user;
  const TrineProgramOptions *options = &program->options;
  for (size_t i = 0; i < options->host_function_count; i++) {
    const char *offered = options->host_functions[i].name;
    if (offered && str_equal(name, str_from(offered))) {
      *address = offered_function_address(i);
      return true;
    }
  }
  // Apple names have lost their underscore.
  *address = builtin_address(name, arch_isa(program->arch)->word_bytes);
  return *address != 0;
}

static void offer_builtin_names(void *user, Nearest *nearest) {
  (void)user;
  builtin_suggest(nearest);
}

static bool has_listing(const TrineProgram *program) {
  for (size_t i = 0; i < program->inputs.count; i++)
    if (program->inputs.items[i].is_listing)
      return true;
  return program->dialect == TRINE_DIALECT_LISTING;
}

static const char *explain_missing(void *user, Str name) {
  if (str_starts_with(name, STR("_Z")) &&
      (str_contains(name, STR("St")) || str_starts_with(name, STR("_ZNS"))))
    return "the built-in C++ library lacks it: link with g++ -static, and run that";
  if (str_contains(name, STR("std::")))
    return "turn off Compiler Explorer's \"Library functions\" filter; if it is still missing, the "
           "built-in C++ library lacks it: link with g++ -static, and run that";
  // Compilers give such names to static variables, and reserve zeroed ones with a directive.
  bool is_static = str_contains(name, STR(".")) || str_contains(name, STR(")::"));
  return is_static && has_listing(user) ? LISTING_FILTER_HINT : NULL;
}

static bool link_objects(TrineProgram *program, LinkOptions options) {
  if (program->has_image)
    return true;
  if (program->objects.count == 0)
    return diag_error(
        program_diags(program), NO_SPAN,
        "an archive only supplies what a source or an object needs: give one of those");
  options.objects = program->objects.items;
  options.object_count = program->objects.count;
  options.archives = program->archives.items;
  options.archive_count = program->archives.count;
  options.has_text_address |= program->options.has_text_address;
  options.text_address = program->options.has_text_address ? program->options.text_address : 0;
  if (program->dialect >= TRINE_DIALECT_RARS)
    options.data_address = program->dialect == TRINE_DIALECT_RARS ? RARS_DATA : VENUS_DATA;
  return link_image(&options, program_diags(program), &program->image);
}

static bool start_at(Image *image, const char *name) {
  const ImageSymbol *symbol = image_find_symbol(image, str_from(name));
  if (symbol) {
    image->has_entry = true;
    image->entry = symbol->address;
  }
  return symbol;
}

// A simulator starts at the top. Those who put other functions there have set it to look for
// `main`.
static void choose_simulator_entry(Image *image) {
  for (size_t i = 0; i < image->segments.count && !image->has_entry; i++) {
    const Segment *segment = &image->segments.items[i];
    if (!(segment->access & ACCESS_EXECUTE) || segment->size == 0)
      continue;
    // `.text ADDRESS` may leave a gap before the first line.
    uint64_t first = segment->address;
    if (image->lines.count > 0 && image->lines.items[0].address - first < segment->size)
      first = image->lines.items[0].address;
    const ImageSymbol *top = image_symbol_at(image, first, true);
    if (top && !str_ends_with(top->name, STR("start")) && start_at(image, "main"))
      return;
    image->has_entry = true;
    image->entry = first;
  }
}

static bool choose_entry(TrineProgram *program) {
  Image *image = &program->image;
  const char *entry = program->options.entry;
  if (entry)
    return start_at(image, entry) ||
           diag_error(program_diags(program), NO_SPAN, "the entry point '%s' isn't defined", entry);
  if (image->has_entry || program->has_image)
    return true;
  if (program->dialect >= TRINE_DIALECT_RARS)
    choose_simulator_entry(image);
  else if (!start_at(image, "main") && program->dialect == TRINE_DIALECT_APPLE)
    start_at(image, "start");  // `_start`, which has lost its underscore like every name.
  return true;
}

static void log_image(TrineProgram *program) {
  const Image *image = &program->image;
  for (size_t i = 0; i < image->sections.count; i++) {
    const ImageSection *section = &image->sections.items[i];
    diag_log(program_diags(program), DIAG_DEBUG, "%.*s has %" PRIu64 " bytes at 0x%" PRIx64,
             STR_ARGS(section->name), section->size, section->address);
  }
  diag_log(program_diags(program), DIAG_DEBUG, "the entry point is 0x%" PRIx64, image->entry);
}

bool trine_program_link(TrineProgram *program) {
  if (!program)
    return false;
  if (program->options.host_function_count > MAX_OFFERED_FUNCTIONS)
    diag_error(program_diags(program), NO_SPAN, "there may be at most %d host functions",
               MAX_OFFERED_FUNCTIONS);
  LinkOptions options = {
      .builtins = {resolve_builtin, offer_builtin_names, explain_missing, program}};
  bool is_translated = program_translate(program, PURPOSE_LINKING);
  if (has_listing(program))
    options.undefined_hint =
        "if Compiler Explorer's listing should define it, " LISTING_FILTER_HINT;
  bool is_linked = is_translated && link_objects(program, options) && choose_entry(program);
  if (is_linked)
    log_image(program);
  program->is_linked = reporting_flush(&program->reporting) && is_linked;
  return program->is_linked;
}

static bool write_executable(TrineProgram *program) {
  Diags *diags = program_diags(program);
  if (program->arch == TRINE_ARCH_UCPU)
    return choose_entry(program) &&
           (ucpu_write_binary(&program->image, &program->output) || diag_out_of_memory(diags));
  if (personality_for(program->arch, program->dialect) != &personality_linux)
    return diag_error(diags, NO_SPAN,
                      "this program is in the %s dialect, whose system calls Linux doesn't have",
                      dialect_name(program->dialect)) ||
           diag_hint(diags, "if it is meant for Linux, say so with --dialect gnu");
  if (!link_objects(program,
                    (LinkOptions){.keeps_debug_info = true, .undefined_hint = how_to_link}) ||
      (program->options.entry && !choose_entry(program)))
    return false;
  if (!program->image.has_entry)
    return diag_error(diags, NO_SPAN, "an executable starts at '_start', which isn't defined") ||
           diag_hint(diags, "'main' needs start-up code, and %s", how_to_link);
  return elf_write_executable(arch_isa(program->arch)->object, &program->image, &program->output) ||
         diag_out_of_memory(diags);
}

static bool write_flat(TrineProgram *program, TrineFormat format) {
  Diags *diags = program_diags(program);
  if (program->arch == TRINE_ARCH_UCPU)
    return format == TRINE_FORMAT_BINARY
               ? write_executable(program)
               : diag_error(diags, NO_SPAN, "UCPU's code is not in memory, so it has no hex image");
  LinkOptions options = {.has_text_address = true, .is_packed = true};
  return link_objects(program, options) &&
         (format == TRINE_FORMAT_HEX ? flat_write_hex : flat_write_binary)(&program->image, diags,
                                                                           &program->output);
}

static bool write_format(TrineProgram *program, TrineFormat format) {
  Purpose purpose = format == TRINE_FORMAT_EXECUTABLE ? PURPOSE_EXECUTABLE : PURPOSE_LINKING;
  if (!program_translate(program, format == TRINE_FORMAT_OBJECT ? PURPOSE_ONE_OBJECT : purpose))
    return false;
  if (format == TRINE_FORMAT_OBJECT)
    return elf_write_object(program->objects.items[0], &program->output) ||
           diag_out_of_memory(program_diags(program));
  return format == TRINE_FORMAT_EXECUTABLE ? write_executable(program)
                                           : write_flat(program, format);
}

bool trine_program_write(TrineProgram *program, TrineFormat format, TrineBytes *bytes) {
  *bytes = (TrineBytes){0};
  if (!program)
    return false;
  bool is_written = write_format(program, format);
  if (!reporting_flush(&program->reporting) || !is_written)
    return false;
  *bytes = (TrineBytes){program->output.items, program->output.count};
  return true;
}
