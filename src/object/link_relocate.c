// The linker's relocations. A first pass finds undefined symbols and the GOT slots and stubs that
// are needed; a second, once there are addresses, fills every field.
//
// An indirect function is reached through a stub, whose slot the C library's start-up code fills.
// A call that turns out not to reach gets a stub after its section, and another layout.

#include <inttypes.h>
#include <stdio.h>

#include "object/elf_format.h"
#include "object/linker.h"
#include "object/relocate.h"

// Beside RelocationSource: a slot that is filled by calling a resolver.
enum { OF_RESOLVER = OF_NOTHING + 1, CONTEXT_SIZE = 200 };

// One relocation, with what it applies to.
typedef struct {
  Linker *linker;
  const Input *input;
  const Section *section;
  Placement *placement;
  const Fixup *fixup;
  const RelocationKind *kind;
  Definition definition;
} Site;

static const char *context_of(const Site *site, char *text) {
  text[0] = 0;
  if (site->fixup->where == 0)
    snprintf(text, CONTEXT_SIZE, "%.*s: %.*s+0x%" PRIx32 ": ", STR_ARGS(site->input->object->name),
             STR_ARGS(site->section->spec.name), (uint32_t)site->fixup->place.offset);
  return text;
}

static Str name_of(const Site *site) {
  return object_symbol_label(site->input->object, site->fixup->symbol);
}

static void report(const Site *site, const char *problem) {
  char context[CONTEXT_SIZE];
  diag_error(site->linker->diags, fixup_span(site->fixup), "%s'%.*s' %s", context_of(site, context),
             STR_ARGS(name_of(site)), problem);
}

static void visit_sites(Linker *linker, const Piece *piece, void (*visit)(const Site *site)) {
  Site site = {linker, &linker->inputs.items[piece->input], piece_section(linker, piece),
               .placement = piece_placement(linker, piece)};
  for (size_t i = 0; i < site.section->fixups.count; i++) {
    site.fixup = &site.section->fixups.items[i];
    site.kind = linker->target->relocation(site.fixup->type);
    site.definition = site.input->definitions[site.fixup->symbol];
    if (site.kind->source != OF_NOTHING)
      visit(&site);
  }
}

static Literal key_of(Definition definition, int64_t addend, uint32_t kind) {
  return (Literal){(uint64_t)definition.input << 32 | definition.symbol, (uint64_t)addend,
                   .size = kind};
}

static Definition definition_of(const Literal *key) {
  return (Definition){(uint32_t)(key->low >> 32), (SymbolId)key->low};
}

// The offset of the key's entry in one of the linker's own sections, which grows if it is new.
static uint64_t entry_offset(Linker *linker, Pool *pool, Literal key, SectionId id, unsigned size) {
  Section *section = linker_own_section(linker, id);
  Literal *entry = pool_intern(pool, key);
  if (!entry)
    return diag_out_of_memory(linker->diags);
  if (entry->label == 0) {
    entry->label = (uint32_t)section->size + 1;
    section->size += size;
    section->alignment = linker->target->word_bytes;
  }
  return entry->label - 1;
}

static Placement *own_placement(const Linker *linker, SectionId id) {
  return &linker->inputs.items[OWN_INPUT].placements[id];
}

static uint64_t slot_address(Linker *linker, Definition definition, int64_t addend, unsigned kind) {
  unsigned size = linker->target->word_bytes * (kind == OF_THREAD_GOT_PAIR ? 2 : 1);
  return own_placement(linker, OWN_GOT)->address +
         entry_offset(linker, &linker->slots, key_of(definition, addend, kind), OWN_GOT, size);
}

static uint64_t callable_address(Linker *linker, Definition definition) {
  if (LIKELY(linker_symbol(linker, definition)->type != STT_GNU_IFUNC))
    return linker_address(linker, definition);
  slot_address(linker, definition, 0, OF_RESOLVER);
  return own_placement(linker, OWN_STUBS)->address +
         entry_offset(linker, &linker->indirect_stubs, key_of(definition, 0, 0), OWN_STUBS,
                      linker->target->stub_bytes);
}

static bool uses_slot(const RelocationKind *kind) {
  return kind->source == OF_GOT_ENTRY || kind->source == OF_THREAD_GOT_ENTRY ||
         kind->source == OF_THREAD_GOT_PAIR;
}

static const Placement *target_placement(const Site *site) {
  const Symbol *symbol = linker_symbol(site->linker, site->definition);
  const Input *input = &site->linker->inputs.items[site->definition.input];
  return &input->placements[symbol_is_in_section(symbol) ? symbol->section : 0];
}

static void scan_site(const Site *site) {
  Linker *linker = site->linker;
  const Placement *target = target_placement(site);
  if (!(site->section->spec.flags & SHF_ALLOC) && !uses_slot(site->kind) &&
      linker_symbol(linker, site->definition)->type != STT_GNU_IFUNC)
    return;
  if (site->definition.symbol == NO_SYMBOL && site->fixup->symbol != NO_SYMBOL &&
      object_symbol(site->input->object, site->fixup->symbol)->binding != STB_WEAK) {
    char context[CONTEXT_SIZE];
    link_report_undefined(linker, context_of(site, context), fixup_span(site->fixup),
                          name_of(site));
  } else if (symbol_is_in_section(linker_symbol(linker, site->definition)) && !target->is_placed &&
             !target->is_discarded) {
    report(site, "is in a section that isn't loaded");
    diag_hint(linker->diags, "use .data, or give the section flags: .section NAME, \"aw\"");
  }
  callable_address(linker, site->definition);
  if (uses_slot(site->kind))
    slot_address(linker, site->definition, site->fixup->addend, site->kind->source);
}

bool link_scan_relocations(Linker *linker) {
  for (size_t i = 0; i < linker->pieces.count; i++)
    visit_sites(linker, &linker->pieces.items[i], scan_site);
  Section *relocations = linker_own_section(linker, OWN_RELOCATIONS);
  relocations->size = linker->indirect_stubs.literals.count *
                      elf_record_size(ELF_RELOCATION, linker->target->word_bytes);
  relocations->alignment = relocations->size ? linker->target->word_bytes : 1;
  return true;
}

// What a relocation or a slot of this source takes from the symbol.
static uint64_t value_of(Linker *linker, Definition definition, unsigned source) {
  const Image *image = linker->image;
  uint64_t address = callable_address(linker, definition);
  if (source == OF_ADDRESS || source == OF_GOT_ENTRY || definition.symbol == NO_SYMBOL)
    return address;
  uint64_t offset = address - image->thread_data.address;
  if (source == OF_MODULE_OFFSET || source == OF_THREAD_GOT_PAIR)
    return offset - linker->target->module_offset_bias;
  return offset + align_up(linker->target->thread_control_bytes, image->thread_data_alignment);
}

static uint64_t place_of(const Site *site) {
  return site->placement->address + (uint64_t)site->fixup->place.offset;
}

static uint64_t field_value(const Site *site) {
  const RelocationKind *kind = site->kind;
  uint64_t value =
      uses_slot(kind)
          ? slot_address(site->linker, site->definition, site->fixup->addend, kind->source)
          : value_of(site->linker, site->definition, kind->source) + (uint64_t)site->fixup->addend;
  switch ((RelocationBase)kind->base) {
    case FROM_ZERO:
      break;
    case FROM_PLACE:
      return value - place_of(site);
    case FROM_PAGE:
      return align_down(value, 4096) - align_down(place_of(site), 4096);
    case FROM_GOT_PAGE:
      return value - align_down(own_placement(site->linker, OWN_GOT)->address, 4096);
  }
  return value;
}

// The distance to a stub that leads to the target. It is only there once there has been a layout.
static uint64_t distance_to_stub(const Site *site) {
  Linker *linker = site->linker;
  Literal key = key_of(site->definition, site->fixup->addend, site->section->id);
  key.base = (uint32_t)(site->input - linker->inputs.items);
  Literal *stub = pool_intern(&linker->far_stubs, key);
  uint64_t slot = slot_address(linker, site->definition, site->fixup->addend, OF_GOT_ENTRY);
  if (!stub)
    return diag_out_of_memory(linker->diags);
  if (stub->label == 0) {
    stub->label = site->placement->stub_bytes + 1;
    site->placement->stub_bytes += linker->target->stub_bytes;
    linker->needs_another_layout = true;
  }
  if (linker->needs_another_layout)
    return 0;
  uint64_t address = align_up(site->placement->address + site->section->size, 4) + stub->label - 1;
  linker->target->write_stub(site->placement->bytes + (address - site->placement->address), address,
                             slot);
  return address - place_of(site);
}

static void put(const Site *site, uint64_t value) {
  const ObjectTarget *target = site->linker->target;
  uint8_t *at = site->placement->bytes + site->fixup->place.offset;
  if (LIKELY(relocation_apply(target, site->kind, at, value)))
    return;
  bool may_use_stub = site->kind->flags & RELOCATION_BRANCH &&
                      site->kind->bits == target->stub_call_bits && value % 4 == 0;
  if (may_use_stub && relocation_apply(target, site->kind, at, distance_to_stub(site)))
    return;
  char context[CONTEXT_SIZE];
  relocation_report(site->linker->diags, fixup_span(site->fixup), context_of(site, context), target,
                    site->kind, name_of(site), value);
}

static bool has_whole_leb(const Site *site) {
  uint64_t offset = (uint64_t)site->fixup->place.offset;
  for (uint64_t at = offset; at < min_u64(site->section->size, offset + LEB_MAX_SIZE); at++)
    if (!(site->placement->bytes[at] & 0x80))
      return true;
  report(site, "goes into a LEB128 number that doesn't end");
  return false;
}

static void apply_site(const Site *site) {
  const Placement *target = target_placement(site);
  if (site->kind->source == OF_PARTNER || target->is_discarded ||
      (site->kind->flags & RELOCATION_LEB && !has_whole_leb(site)))
    return;
  // A branch to a weak symbol that is missing goes on to the next instruction.
  bool is_skipped = site->kind->flags & RELOCATION_BRANCH && site->definition.symbol == NO_SYMBOL &&
                    site->fixup->symbol != NO_SYMBOL;
  uint64_t value = is_skipped ? site->kind->size : field_value(site);
  put(site, value);
  // The partner takes only low bits, so the top one can mark the entry as present.
  if (site->kind->flags & RELOCATION_PAIRED &&
      !map_put(&site->linker->partners, place_of(site), value | (uint64_t)1 << 63))
    diag_out_of_memory(site->linker->diags);
}

static void apply_partner(const Site *site) {
  if (site->kind->source != OF_PARTNER)
    return;
  uint64_t value = map_get(&site->linker->partners, linker_address(site->linker, site->definition));
  if (value == 0)
    report(site,
           "must label an instruction of this section that takes the upper part of an address");
  put(site, value + (uint64_t)site->fixup->addend);
}

static void fill_slots(Linker *linker) {
  unsigned word = linker->target->word_bytes;
  for (size_t i = 0; i < linker->slots.literals.count; i++) {
    const Literal *slot = &linker->slots.literals.items[i];
    uint8_t *at = own_placement(linker, OWN_GOT)->bytes + slot->label - 1;
    if (slot->size == OF_THREAD_GOT_PAIR) {
      store_le(at, word, 1);  // The program is the only module.
      at += word;
    }
    if (slot->size != OF_RESOLVER)
      store_le(at, word, value_of(linker, definition_of(slot), slot->size) + slot->high);
  }
}

static void fill_indirect_stubs(Linker *linker) {
  const ObjectTarget *target = linker->target;
  const Placement *stubs = own_placement(linker, OWN_STUBS);
  size_t record_size = elf_record_size(ELF_RELOCATION, target->word_bytes);
  for (size_t i = 0; i < linker->indirect_stubs.literals.count; i++) {
    const Literal *stub = &linker->indirect_stubs.literals.items[i];
    uint64_t slot = slot_address(linker, definition_of(stub), 0, OF_RESOLVER);
    target->write_stub(stubs->bytes + stub->label - 1, stubs->address + stub->label - 1, slot);
    Elf64_Rela record = {slot, target->indirect_type,
                         (int64_t)linker_address(linker, definition_of(stub))};
    elf_put(ELF_RELOCATION, target->word_bytes, &record,
            own_placement(linker, OWN_RELOCATIONS)->bytes + i * record_size);
  }
}

bool link_apply_relocations(Linker *linker) {
  for (size_t i = 0; i < linker->pieces.count; i++) {
    visit_sites(linker, &linker->pieces.items[i], apply_site);
    if (linker->target->has_paired_relocations)
      visit_sites(linker, &linker->pieces.items[i], apply_partner);
    map_free(&linker->partners);
  }
  if (!linker->needs_another_layout && !linker->diags->out_of_memory) {
    fill_slots(linker);
    fill_indirect_stubs(linker);
  }
  return true;
}
