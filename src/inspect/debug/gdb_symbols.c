// Makes the executable that GDB reads symbols and lines from.
//
// The line table comes from an object that holds zeros where the code is, and has a row for each
// statement. It is linked at the code's address.

#include "inspect/debug/gdb.h"
#include "object/debug.h"
#include "object/elf_file.h"
#include "object/link.h"

static void locate(void *places, SourcePosition position, Str *file, uint32_t *number) {
  SourceLine line = places_written_line(places, position);
  *file = str_from(line.source ? line.file : "");
  *number = line.line;
}

static bool describe_code(Object *object, const Places *places, const Segment *code,
                          const char *folder) {
  if (!debug_info(object))
    return false;
  LineTable *table = &object->debug->lines;
  table->version = 4;
  table->directory = str_from(folder);
  table->locate = locate;
  table->user = (void *)places;
  const Image *image = places->process->image;
  uint64_t done = 0;
  for (size_t i = 0; i < image->lines.count; i++) {
    const ImageLine *line = &image->lines.items[i];
    uint64_t offset = line->address - code->address;
    if (offset >= code->size || !line->where.start)
      continue;
    emit_fill(object_emitter(object), offset - done, 1, 0);
    done = offset;
    line_table_note_instruction(object, line->where);
  }
  emit_fill(object_emitter(object), code->size - done, 1, 0);
  return object_layout(object, (Evaluator){0}) && object_finish(object);
}

static bool link_lines(const Places *places, const char *folder, Image *lines) {
  const Image *image = places->process->image;
  const Segment *code = image->segments.items;
  while (code < image->segments.items + image->segments.count && !(code->access & ACCESS_EXECUTE))
    code++;
  if (code == image->segments.items + image->segments.count)
    return true;
  Diags diags = {0};
  Object *object = object_new(places->process->machine->isa->object, &diags, STR("lines"));
  LinkOptions options = {.objects = &object,
                         .object_count = 1,
                         .has_text_address = true,
                         .text_address = code->address,
                         .is_packed = true,
                         .keeps_debug_info = true};
  bool is_linked =
      object && describe_code(object, places, code, folder) && link_image(&options, &diags, lines);
  object_free(object);
  diags_free(&diags);
  return is_linked;
}

// GDB takes the label before an instruction for its function, unless a function's size covers it.
static bool add_symbols(Image *copy, const Places *places) {
  const Image *image = places->process->image;
  const Functions *functions = places->functions;
  for (size_t i = 0; i < image->symbols.count; i++) {
    ImageSymbol symbol = image->symbols.items[i];
    const ImageSection *section = image_section_at(image, symbol.address);
    const ImageSymbol *function = function_at(functions, symbol.address);
    if (function && function->name.data == symbol.name.data && section && symbol.size == 0) {
      bool is_last = function == &VEC_LAST(functions);
      uint64_t end =
          min_u64(is_last ? UINT64_MAX : function[1].address, section->address + section->size);
      symbol.size = end - symbol.address;
      symbol.is_function = true;
    }
    if (!VEC_PUSH(&copy->symbols, symbol))
      return false;
  }
  return true;
}

static bool add_builtins(Image *copy, const Process *process) {
  AddressRange range = process->machine->host_functions;
  if (process->options.is_executable)
    return true;
  for (uint64_t at = range.address; at < OFFERED_FUNCTIONS_START; at += HOST_FUNCTION_BYTES) {
    Str name = str_from(builtin_name(at) ?: "");
    if (name.size > 0 && !image_find_symbol(process->image, name) &&
        !VEC_PUSH(&copy->symbols, (ImageSymbol){name, at, HOST_FUNCTION_BYTES, true, true, true}))
      return false;
  }
  return VEC_PUSH(&copy->sections, (ImageSection){STR(".builtins"), range.address, range.size,
                                                  ACCESS_READ | ACCESS_EXECUTE});
}

bool gdb_write_executable(const Places *places, const char *folder, Bytes *out) {
  const Image *image = places->process->image;
  Image lines = {0};
  Image copy = {.segments = image->segments, .elf_flags = image->elf_flags, .entry = image->entry};
  bool is_written = link_lines(places, folder, &lines) && add_symbols(&copy, places);
  for (size_t i = 0; i < image->sections.count; i++)
    is_written &= VEC_PUSH(&copy.sections, image->sections.items[i]);
  copy.extras = lines.extras;
  is_written = is_written && add_builtins(&copy, places->process) &&
               elf_write_executable(places->process->machine->isa->object, &copy, out);
  VEC_FREE(&copy.symbols);
  VEC_FREE(&copy.sections);
  image_free(&lines);
  return is_written;
}
