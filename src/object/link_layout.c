// The linker's layout: sorts input sections into output sections, and gives each an address.

#include <inttypes.h>

#include "object/linker.h"

enum { LINK_PAGE = 4096, MAX_STORED_BYTES = 1 << 30, NO_PRIORITY = 1 << 16 };

typedef enum {
  RANK_TEXT,
  RANK_OTHER_CODE,
  RANK_RODATA,
  RANK_OTHER_CONSTANTS,
  RANK_DATA,
  RANK_OTHER_DATA,
  RANK_THREAD_DATA,
  RANK_THREAD_ZEROS,
  RANK_SMALL_DATA,
  RANK_ZEROS,
  RANK_DEBUG,
  RANK_LEFT_OUT,
} Rank;

static Rank rank_of(const Linker *linker, const SectionSpec *spec) {
  if (!(spec->flags & SHF_ALLOC)) {
    bool is_debug = str_starts_with(spec->name, STR(".debug_")) && spec->type == SHT_PROGBITS &&
                    !(spec->flags & SHF_COMPRESSED);
    return is_debug && linker->options->keeps_debug_info ? RANK_DEBUG : RANK_LEFT_OUT;
  }
  if (spec->flags & SHF_TLS)
    return spec->type == SHT_NOBITS ? RANK_THREAD_ZEROS : RANK_THREAD_DATA;
  if (spec->type == SHT_NOBITS)
    return RANK_ZEROS;
  if (section_name_is_of(spec->name, ".sdata"))
    return RANK_SMALL_DATA;
  if (spec->flags & SHF_WRITE)
    return section_name_is_of(spec->name, ".data") ? RANK_DATA : RANK_OTHER_DATA;
  if (spec->flags & SHF_EXECINSTR)
    return section_name_is_of(spec->name, ".text") ? RANK_TEXT : RANK_OTHER_CODE;
  return section_name_is_of(spec->name, ".rodata") ? RANK_RODATA : RANK_OTHER_CONSTANTS;
}

static Str output_name(Str name) {
  static const char families[][20] = {
      ".text",       ".rodata",        ".srodata",         ".data", ".sdata",
      ".bss",        ".sbss",          ".tdata",           ".tbss", ".init_array",
      ".fini_array", ".preinit_array", ".gcc_except_table"};
  for (size_t i = 0; i < COUNT_OF(families); i++) {
    if (section_name_is_of(name, families[i]))
      return str_from(families[i]);
  }
  return name;
}

static uint64_t text_address(const LinkOptions *options) {
  return options->has_text_address ? options->text_address : LINK_TEXT_ADDRESS;
}

// The lowest address for a section of code or plain data; 0 for any other.
static uint64_t wanted_address(const Linker *linker, const Section *section, Rank rank) {
  if (section->spec.address)
    return section->spec.address;
  if (rank == RANK_TEXT)
    return text_address(linker->options);
  return rank == RANK_DATA ? linker->options->data_address : 0;
}

// `.init_array.N` runs before those with a higher N, and those with none. The word that ends
// `.eh_frame` must follow what archives bring.
static uint32_t priority_of(const Section *section, Str family) {
  Str name = section->spec.name;
  if (section->size == 4 && str_equal(name, STR(".eh_frame")))
    return UINT32_MAX;
  uint32_t priority = 0;
  for (size_t i = family.size + 1; i < name.size && priority < NO_PRIORITY; i++)
    priority = priority * 10 + (uint8_t)(name.data[i] - '0');
  return str_ends_with(family, STR("_array")) && name.size > family.size ? priority : NO_PRIORITY;
}

static SegmentKind segment_of(Rank rank) {
  if (rank >= RANK_DATA)
    return rank >= RANK_DEBUG ? SEGMENT_NONE : SEGMENT_DATA;
  return rank >= RANK_RODATA ? SEGMENT_CONSTANTS : SEGMENT_CODE;
}

// Sections of one name but of different ranks go to different outputs, so the key holds both.
static NameId intern_output(Linker *linker, Str name, Rank rank) {
  char *key = arena_alloc(&linker->arena, name.size + 1);
  if (!key || !VEC_RESERVE(&linker->outputs, 1))
    return NO_NAME;
  key[0] = (char)rank;
  memcpy(key + 1, name.data, name.size);
  NameId id = names_intern(&linker->output_names, (Str){key, name.size + 1});
  if (id == linker->outputs.count)
    linker->outputs.items[linker->outputs.count++] =
        (Output){name, (uint8_t)segment_of(rank), (uint8_t)rank, .access = ACCESS_READ};
  return id;
}

static bool add_piece(Linker *linker, uint32_t input, const Section *section) {
  Placement *placement = &linker->inputs.items[input].placements[section->id];
  Rank rank = rank_of(linker, &section->spec);
  if (rank == RANK_LEFT_OUT || placement->is_discarded || section->parent != section->id)
    return true;
  Str name = output_name(section->spec.name);
  NameId output = intern_output(linker, name, rank);
  if (output == NO_NAME)
    return false;
  linker->outputs.items[output].access |=
      (section->spec.flags & SHF_WRITE ? ACCESS_WRITE : 0) |
      (section->spec.flags & SHF_EXECINSTR ? ACCESS_EXECUTE : 0);
  placement->is_placed = true;
  uint32_t priority = rank == RANK_TEXT || rank == RANK_DATA
                          ? (uint32_t)wanted_address(linker, section, rank)
                          : priority_of(section, name);
  return VEC_PUSH(&linker->pieces, (Piece){rank, output, priority, input, section->id});
}

static int compare_pieces(const void *left, const void *right) {
  const Piece *a = left;
  const Piece *b = right;
  // The linker's own input wraps round, to come last.
  const uint32_t keys[][2] = {{a->rank, b->rank},
                              {a->output, b->output},
                              {a->priority, b->priority},
                              {a->input - 1, b->input - 1},
                              {a->section, b->section}};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  }
  return 0;
}

bool link_sort_sections(Linker *linker) {
  for (uint32_t i = 0; i < linker->inputs.count; i++) {
    const Object *object = linker->inputs.items[i].object;
    for (size_t id = 1; id < object->sections.count; id++) {
      if (!add_piece(linker, i, object->sections.items[id]))
        return diag_out_of_memory(linker->diags);
    }
  }
  qsort(linker->pieces.items, linker->pieces.count, sizeof(Piece), compare_pieces);
  return true;
}

// Addresses --------------------------------------------------------------------------------------

static uint64_t alignment_of(const Linker *linker, const Section *section) {
  if (str_equal(section->spec.name, STR(".eh_frame")))
    return 4;  // A gap would read as the end of the table.
  if (section->spec.flags & SHF_EXECINSTR && section->size > 0)
    return max_u64(section->alignment, linker->target->emit->code_alignment);
  return section->alignment;
}

static void find_alignments(Linker *linker) {
  uint64_t *thread_alignment = &linker->image->thread_data_alignment;
  *thread_alignment = 1;
  for (size_t i = 0; i < linker->pieces.count; i++) {
    const Piece *piece = &linker->pieces.items[i];
    Output *output = &linker->outputs.items[piece->output];
    output->alignment =
        max_u64(output->alignment, alignment_of(linker, piece_section(linker, piece)));
    if (output->rank == RANK_THREAD_DATA || output->rank == RANK_THREAD_ZEROS)
      *thread_alignment = max_u64(*thread_alignment, output->alignment);
  }
}

// Places the pieces from `*next` that belong to one output, and returns their end.
static uint64_t place_output(Linker *linker, size_t *next, uint64_t address) {
  uint32_t id = linker->pieces.items[*next].output;
  Output *output = &linker->outputs.items[id];
  output->address = address = align_up(address, output->alignment);
  for (; *next < linker->pieces.count && linker->pieces.items[*next].output == id; ++*next) {
    const Section *section = piece_section(linker, &linker->pieces.items[*next]);
    Placement *placement = piece_placement(linker, &linker->pieces.items[*next]);
    if (section->size > 0 || section->spec.address)
      address = max_u64(address, wanted_address(linker, section, (Rank)output->rank));
    placement->address = align_up(address, alignment_of(linker, section));
    address = placement->address + section->size;
    if (placement->stub_bytes)
      address = align_up(address, 4) + placement->stub_bytes;
  }
  output->size = address - output->address;
  return address;
}

static bool fill_pieces(Linker *linker, size_t first, size_t end, Segment *segment) {
  if (segment->byte_count > MAX_STORED_BYTES)
    return diag_error(linker->diags, NO_SPAN, "the program has more than 1 GiB of code or data");
  uint8_t *bytes = arena_alloc(&linker->image->arena, segment->byte_count);
  if (!bytes)
    return diag_out_of_memory(linker->diags);
  segment->bytes = bytes;
  for (size_t i = first; i < end; i++) {
    const Section *section = piece_section(linker, &linker->pieces.items[i]);
    Placement *placement = piece_placement(linker, &linker->pieces.items[i]);
    if (section->spec.type == SHT_NOBITS || section->size == 0)
      continue;
    placement->bytes = bytes + (placement->address - segment->address);
    if (section->bytes)
      memcpy(placement->bytes, section->bytes, section->size);
  }
  return true;
}

static const Output *output_of(const Linker *linker, size_t piece) {
  return &linker->outputs.items[linker->pieces.items[piece].output];
}

// Thread-local zeros take room like other data, which keeps every address distinct.
static bool place_segment(Linker *linker, size_t *next, SegmentKind kind, uint64_t *address) {
  Segment segment = {.address = *address, .access = ACCESS_READ};
  Segment *thread = &linker->image->thread_data;
  size_t first = *next;
  while (*next < linker->pieces.count && output_of(linker, *next)->segment == kind) {
    const Output *output = output_of(linker, *next);
    bool is_thread_local = output->rank == RANK_THREAD_DATA || output->rank == RANK_THREAD_ZEROS;
    if (is_thread_local && thread->access == 0) {
      *address = align_up(*address, linker->image->thread_data_alignment);
      *thread = (Segment){.address = *address, .access = ACCESS_READ};
    }
    *address = place_output(linker, next, *address);
    if (is_thread_local)
      thread->size = *address - thread->address;
    if (output->rank == RANK_THREAD_DATA)
      thread->byte_count = thread->size;
    if (output->size > 0 && output->rank != RANK_THREAD_ZEROS && output->rank != RANK_ZEROS)
      segment.byte_count = *address - segment.address;
    segment.access |= output->size ? output->access : 0;
  }
  segment.size = *address - segment.address;
  if (*address < segment.address || *address - 1 >= low_mask(linker->target->word_bytes * 8U))
    return segment.size == 0 ||
           diag_error(linker->diags, NO_SPAN, "the program doesn't fit in the address space");
  if (segment.size == 0)
    return true;
  if (!fill_pieces(linker, first, *next, &segment))
    return false;
  if (kind == SEGMENT_DATA && thread->byte_count > 0)
    thread->bytes = segment.bytes + (thread->address - segment.address);
  return VEC_PUSH(&linker->image->segments, segment) || diag_out_of_memory(linker->diags);
}

static bool place_extra(Linker *linker, size_t *next) {
  size_t first = *next;
  Str name = output_of(linker, first)->name;
  Segment extra = {.byte_count = place_output(linker, next, 0)};
  if (!fill_pieces(linker, first, *next, &extra))
    return false;
  name.data = arena_copy(&linker->image->arena, name);
  ImageExtra entry = {name, {(const char *)extra.bytes, extra.byte_count}};
  return (name.data && VEC_PUSH(&linker->image->extras, entry)) ||
         diag_out_of_memory(linker->diags);
}

static bool check_overlap(Linker *linker) {
  const Image *image = linker->image;
  uint64_t unit = linker->options->is_packed ? 1 : LINK_PAGE;
  for (size_t i = 0; i + 1 < image->segments.count; i++) {
    const Segment *a = &image->segments.items[i];
    const Segment *b = &VEC_LAST(&image->segments);
    if (a->address / unit <= (b->address + b->size - 1) / unit &&
        b->address / unit <= (a->address + a->size - 1) / unit)
      return diag_error(linker->diags, NO_SPAN,
                        "the data at 0x%" PRIx64 " overlaps the code and constants at 0x%" PRIx64,
                        b->address, a->address);
  }
  return true;
}

static bool check_fixed_addresses(Linker *linker) {
  for (size_t i = 0; i < linker->pieces.count; i++) {
    const Section *section = piece_section(linker, &linker->pieces.items[i]);
    uint64_t address = piece_placement(linker, &linker->pieces.items[i])->address;
    if (section->spec.address && section->size > 0 && address != section->spec.address)
      return diag_error(
          linker->diags,
          object_symbol(linker->inputs.items[linker->pieces.items[i].input].object, section->symbol)
              ->where,
          "0x%" PRIx32
          " is already in use, or misaligned for what goes there; the next good address is "
          "0x%" PRIx64,
          section->spec.address, address);
  }
  return true;
}

// A segment starts earlier than usual if one of its sections must.
static uint64_t lower_start(const Linker *linker, size_t first, SegmentKind kind,
                            uint64_t address) {
  if (first == linker->pieces.count || output_of(linker, first)->segment != kind)
    return address;
  uint64_t fixed = piece_section(linker, &linker->pieces.items[first])->spec.address;
  return fixed ? min_u64(address, fixed) : address;
}

static AddressRange range_where(const Linker *linker, Str name, Rank first, Rank last) {
  AddressRange range = {0};
  bool found = false;
  for (size_t i = 0; i < linker->outputs.count; i++) {
    const Output *output = &linker->outputs.items[i];
    if (output->rank < first || output->rank > last ||
        (name.size && !str_equal(output->name, name)))
      continue;
    uint64_t end = max_u64(output->address + output->size, range.address + range.size);
    range.address = found ? min_u64(range.address, output->address) : output->address;
    range.size = end - range.address;
    found = true;
  }
  return range;
}

static AddressRange range_named(const Linker *linker, const char *name) {
  return range_where(linker, str_from(name), RANK_TEXT, RANK_ZEROS);
}

static bool named_section_boundary(const Linker *linker, Str name, uint64_t *address) {
  bool is_start = str_starts_with(name, STR("__start_"));
  if (!is_start && !str_starts_with(name, STR("__stop_")))
    return false;
  Str section = str_between(name.data + (is_start ? 8 : 7), name.data + name.size);
  for (size_t i = 0; i < linker->outputs.count; i++) {
    const Output *output = &linker->outputs.items[i];
    if (output->segment != SEGMENT_NONE && str_equal(output->name, section)) {
      *address = output->address + (is_start ? 0 : output->size);
      return true;
    }
  }
  return false;
}

bool link_boundary(const Linker *linker, Str name, uint64_t *address) {
  enum { ANY = RANK_ZEROS };
  static const struct {
    char name[24];
    char section[16];
    uint8_t first, last;  // Ranks
    bool is_end;
  } boundaries[] = {
      {"__preinit_array_start", ".preinit_array", 0, ANY, false},
      {"__preinit_array_end", ".preinit_array", 0, ANY, true},
      {"__init_array_start", ".init_array", 0, ANY, false},
      {"__init_array_end", ".init_array", 0, ANY, true},
      {"__fini_array_start", ".fini_array", 0, ANY, false},
      {"__fini_array_end", ".fini_array", 0, ANY, true},
      {"__rela_iplt_start", ".rela.iplt", 0, ANY, false},
      {"__rela_iplt_end", ".rela.iplt", 0, ANY, true},
      {"_GLOBAL_OFFSET_TABLE_", ".got", 0, ANY, false},
      {"__ehdr_start", ".headers", 0, ANY, false},
      {"__executable_start", "", RANK_TEXT, RANK_OTHER_CODE, false},
      {"__etext", "", RANK_TEXT, RANK_OTHER_CODE, true},
      {"_etext", "", RANK_TEXT, RANK_OTHER_CODE, true},
      {"etext", "", RANK_TEXT, RANK_OTHER_CODE, true},
      {"_edata", "", RANK_DATA, RANK_SMALL_DATA, true},
      {"edata", "", RANK_DATA, RANK_SMALL_DATA, true},
      {"__bss_start", "", RANK_ZEROS, RANK_ZEROS, false},
      {"__bss_start__", "", RANK_ZEROS, RANK_ZEROS, false},
      {"__bss_end__", "", RANK_ZEROS, RANK_ZEROS, true},
      {"__BSS_END__", "", RANK_ZEROS, RANK_ZEROS, true},
      {"__end__", "", RANK_ZEROS, RANK_ZEROS, true},
      {"_end", "", RANK_ZEROS, RANK_ZEROS, true},
  };
  for (size_t i = 0; i < COUNT_OF(boundaries); i++) {
    if (str_equal(name, str_from(boundaries[i].name))) {
      AddressRange range = range_where(linker, str_from(boundaries[i].section),
                                       (Rank)boundaries[i].first, (Rank)boundaries[i].last);
      *address = range.address + (boundaries[i].is_end ? range.size : 0);
      return true;
    }
  }
  *address = linker->image->global_pointer;
  return (linker->target->has_global_pointer && str_equal(name, STR("__global_pointer$"))) ||
         named_section_boundary(linker, name, address);
}

static void set_boundaries(Linker *linker) {
  Image *image = linker->image;
  image->preinit_array = range_named(linker, ".preinit_array");
  image->init_array = range_named(linker, ".init_array");
  image->fini_array = range_named(linker, ".fini_array");
  if (linker->target->has_global_pointer)
    image->global_pointer =
        range_where(linker, STR(""), RANK_SMALL_DATA, RANK_ZEROS).address + 0x800;
  for (SymbolId id = 1; id < linker->own->symbols.count; id++) {
    Symbol *symbol = object_symbol(linker->own, id);
    if (symbol->user)
      link_boundary(linker, symbol->name, &symbol->value);
  }
}

bool link_assign_addresses(Linker *linker) {
  const LinkOptions *options = linker->options;
  uint32_t elf_flags = linker->image->elf_flags;
  image_free(linker->image);
  linker->image->elf_flags = elf_flags;
  find_alignments(linker);
  uint64_t address = text_address(options);
  size_t next = 0;
  for (SegmentKind kind = SEGMENT_CODE; kind < SEGMENT_NONE; kind++) {
    if (kind == SEGMENT_DATA && options->data_address != 0)
      address = options->data_address;
    else if (kind != SEGMENT_CODE && !options->is_packed)
      address = align_up(address, LINK_PAGE);
    address = lower_start(linker, next, kind, address);
    if (!place_segment(linker, &next, kind, &address))
      return false;
  }
  while (next < linker->pieces.count) {
    if (!place_extra(linker, &next))
      return false;
  }
  set_boundaries(linker);
  return check_fixed_addresses(linker) && check_overlap(linker);
}
