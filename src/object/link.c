// Runs the linker's steps, then describes the result: its sections, symbols, lines and entry.

#include "object/elf_format.h"
#include "object/linker.h"

static bool copy_name(Image *image, Str *name) {
  name->data = arena_copy(&image->arena, *name);
  return name->data != NULL;
}

static bool describe_sections(Linker *linker) {
  for (size_t i = 0; i < linker->pieces.count; i++) {
    const Piece *piece = &linker->pieces.items[i];
    const Output *output = &linker->outputs.items[piece->output];
    if ((i > 0 && piece[-1].output == piece->output) || output->size == 0 ||
        output->segment == SEGMENT_NONE)
      continue;
    ImageSection section = {output->name, output->address, output->size, output->access};
    if (!copy_name(linker->image, &section.name) || !VEC_PUSH(&linker->image->sections, section))
      return false;
  }
  return true;
}

static bool describe_symbols(Linker *linker, uint32_t index) {
  const Input *input = &linker->inputs.items[index];
  for (SymbolId id = 1; id < input->object->symbols.count; id++) {
    const Symbol *symbol = object_symbol(input->object, id);
    if (symbol->is_temporary || symbol->name.size == 0 || !symbol_is_in_section(symbol))
      continue;
    uint64_t flags = input->object->sections.items[symbol->section]->spec.flags;
    bool is_overridden = index != OWN_INPUT && (input->definitions[id].input != index ||
                                                input->definitions[id].symbol != id);
    if (is_overridden || !input->placements[symbol->section].is_placed || !(flags & SHF_ALLOC))
      continue;
    ImageSymbol entry = {.name = symbol->name,
                         .address = linker_address(linker, (Definition){index, id}),
                         .size = symbol->size,
                         .is_code = flags & SHF_EXECINSTR,
                         .is_global = symbol->binding != STB_LOCAL,
                         .is_function = symbol->type == STT_FUNC};
    if (!image_add_symbol(linker->image, entry))
      return false;
  }
  return true;
}

// A later statement at the same address replaces one that made no bytes.
static void add_line(Image *image, uint64_t address, SourceSpan where) {
  if (image->lines.count > 0 && VEC_LAST(&image->lines).address == address)
    image->lines.count--;
  image->lines.items[image->lines.count++] = (ImageLine){address, where};
}

static bool describe_lines(Linker *linker, bool of_data) {
  for (size_t i = 0; i < linker->pieces.count; i++) {
    const Piece *piece = &linker->pieces.items[i];
    const Section *section = piece_section(linker, piece);
    bool is_data = linker->outputs.items[piece->output].segment == SEGMENT_DATA;
    if (section->lines.count == 0 || section->size == 0 || is_data != of_data)
      continue;
    if (!VEC_RESERVE(&linker->image->lines, section->lines.count + 1))
      return false;
    uint64_t address = piece_placement(linker, piece)->address;
    for (size_t j = 0; j < section->lines.count; j++) {
      const SectionLine *line = &section->lines.items[j];
      add_line(linker->image, address + (uint64_t)line->place.offset, line->where);
    }
    add_line(linker->image, address + section->size, NO_SPAN);
  }
  return true;
}

static bool describe(Linker *linker) {
  Image *image = linker->image;
  bool data_is_first = image->segments.count > 1 &&
                       VEC_LAST(&image->segments).address < image->segments.items[0].address;
  bool has_memory = describe_sections(linker) && describe_lines(linker, data_is_first) &&
                    describe_lines(linker, !data_is_first);
  for (uint32_t i = 0; i < linker->inputs.count && has_memory; i++)
    has_memory = describe_symbols(linker, i);
  image_sort_symbols(image);
  const ImageSymbol *entry = image_find_symbol(
      image, linker->options->entry.size ? linker->options->entry : STR("_start"));
  image->has_entry = entry != NULL;
  image->entry = entry ? entry->address : 0;
  return has_memory || diag_out_of_memory(linker->diags);
}

// A C library's own start-up code finds its thread-local data through the program headers.
static void reserve_headers(Linker *linker) {
  Section *headers = linker_own_section(linker, OWN_HEADERS);
  if (names_find(&linker->global_names, STR("__ehdr_start")) != NO_NAME) {
    headers->size = elf_headers_size(linker->target->word_bytes, SEGMENT_NONE + 1);
    headers->alignment = linker->target->word_bytes;
  }
}

static void write_headers(Linker *linker) {
  const Placement *headers = &linker->inputs.items[OWN_INPUT].placements[OWN_HEADERS];
  if (!headers->bytes)
    return;
  unsigned word_bytes = linker->target->word_bytes;
  Elf64_Ehdr header = elf_write_program_headers(linker->target, linker->image, headers->bytes);
  elf_put(ELF_HEADER, word_bytes, &header, headers->bytes);
  linker->image->program_headers = (AddressRange){headers->address + header.e_phoff,
                                                  (uint64_t)header.e_phnum * header.e_phentsize};
}

static bool run_steps(Linker *linker) {
  const Diags *diags = linker->diags;
  size_t errors = diags->error_count;
  if (!link_gather_inputs(linker) || !link_sort_sections(linker) || !link_bind_symbols(linker) ||
      !link_scan_relocations(linker))
    return false;
  reserve_headers(linker);
  do {
    linker->needs_another_layout = false;
    if (diags->error_count > errors || diags->out_of_memory || !link_assign_addresses(linker) ||
        !link_apply_relocations(linker))
      return false;
  } while (linker->needs_another_layout);
  if (diags->error_count > errors || diags->out_of_memory || !describe(linker))
    return false;
  write_headers(linker);
  return true;
}

bool link_image(const LinkOptions *options, Diags *diags, Image *image) {
  Linker linker = {options, options->objects[0]->target, diags, .image = image};
  bool is_linked = run_steps(&linker);
  for (size_t i = 0; i < linker.inputs.count; i++) {
    if (linker.inputs.items[i].is_from_archive)
      object_free(linker.inputs.items[i].object);
  }
  object_free(linker.own);
  VEC_FREE(&linker.inputs);
  VEC_FREE(&linker.globals);
  VEC_FREE(&linker.needed);
  VEC_FREE(&linker.outputs);
  VEC_FREE(&linker.pieces);
  names_free(&linker.global_names);
  names_free(&linker.group_names);
  names_free(&linker.output_names);
  pool_free(&linker.slots);
  pool_free(&linker.indirect_stubs);
  pool_free(&linker.far_stubs);
  arena_free(&linker.arena);
  return is_linked;
}
