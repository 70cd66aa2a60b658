// Finishing an object: applies each fixup whose value is known, and makes the rest relocations.

#include <inttypes.h>

#include "object/debug.h"
#include "object/object.h"
#include "object/relocate.h"

enum { LOOKAHEAD = 16 };

typedef struct {
  Object *object;
  Section *section;
  size_t kept, pairs;
} Finisher;

static unsigned data_size(const Fixup *fixup) {
  return fixup->type > FIXUP_DATA(0) ? fixup->type - FIXUP_DATA(0) : 0;
}

static void add(Fixup *fixup, uint64_t amount) {
  fixup->addend = (int64_t)((uint64_t)fixup->addend + amount);
}

static bool is_number(const Symbol *symbol) {
  return symbol->section == SECTION_ABSOLUTE && symbol->binding != STB_WEAK;
}

static void fold_numbers(Object *object, Fixup *fixup) {
  int64_t distance = 0;
  if (fixup->subtract != NO_SYMBOL) {
    if (fixup->symbol == fixup->subtract ||
        object_distance(object, fixup->subtract, fixup->symbol, false, &distance)) {
      add(fixup, (uint64_t)distance);
      fixup->symbol = fixup->subtract = NO_SYMBOL;
    } else if (is_number(object_symbol(object, fixup->subtract))) {
      add(fixup, -object_symbol(object, fixup->subtract)->value);
      fixup->subtract = NO_SYMBOL;
    }
  }
  if (is_number(object_symbol(object, fixup->symbol))) {
    add(fixup, object_symbol(object, fixup->symbol)->value);
    fixup->symbol = NO_SYMBOL;
  }
}

// A relocation names a temporary label by its section, unless the linker needs the label itself: to
// give it a slot, to find its partner, to see which merged string is meant, or for a message.
static bool goes_by_section(const Object *object, const Symbol *symbol, const Fixup *fixup) {
  if (!symbol->is_temporary || !symbol_is_in_section(symbol) || !symbol_is_bound_here(symbol) ||
      object->keeps_lines)
    return false;
  const RelocationKind *kind = object->target->relocation(fixup->type);
  bool is_merged = object->sections.items[symbol->section]->spec.flags & SHF_MERGE;
  return kind->source == OF_ADDRESS &&
         !(is_merged && (fixup->addend != 0 || kind->base == FROM_PLACE));
}

static void refer(Object *object, Fixup *fixup) {
  Symbol *symbol = object_symbol(object, fixup->symbol);
  if (goes_by_section(object, symbol, fixup)) {
    add(fixup, symbol->value);
    fixup->symbol = object->sections.items[symbol->section]->symbol;
    return;
  }
  symbol->is_referenced = true;
  if (fixup->symbol != NO_SYMBOL && symbol->section == SECTION_UNDEFINED &&
      symbol->name.size == 0 && object->diags->error_count == 0)
    diag_error(object->diags, fixup_span(fixup), "this label is never defined");
}

static void keep(Finisher *finisher, const Fixup *fixup) {
  Fixup *kept = &finisher->section->fixups.items[finisher->kept++];
  *kept = *fixup;
  finisher->pairs += fixup->subtract != NO_SYMBOL;
  refer(finisher->object, kept);
}

static void report_difference(const Object *object, const Fixup *fixup) {
  SymbolId missing = fixup->subtract;
  if (object_symbol(object, missing)->section != SECTION_UNDEFINED)
    missing = fixup->symbol;
  if (missing != NO_SYMBOL && object_symbol(object, missing)->section == SECTION_UNDEFINED)
    diag_error(object->diags, fixup_span(fixup), "this difference needs '%.*s', which is undefined",
               STR_ARGS(object_symbol_label(object, missing)));
  else
    diag_error(object->diags, fixup_span(fixup),
               "this difference isn't a number: its labels are not in one section");
}

// GNU as takes a value whose magnitude fits.
static void store_number(Finisher *finisher, const Fixup *fixup, unsigned size) {
  uint64_t value = (uint64_t)fixup->addend;
  if (!fits_unsigned(value, size * 8) && !fits_unsigned(-value, size * 8))
    diag_error(finisher->object->diags, fixup_span(fixup), "%" PRId64 " doesn't fit in %u byte%s",
               fixup->addend, size, size > 1 ? "s" : "");
  store_le(finisher->section->bytes + fixup->place.offset, size, value);
}

// A pair of relocations stays one fixup, with its `subtract`, until split_pairs().
static void finish_data(Finisher *finisher, Fixup *fixup, unsigned size) {
  const ObjectTarget *target = finisher->object->target;
  const Symbol *subtract = object_symbol(finisher->object, fixup->subtract);
  unsigned log_size = bit_length(size) - 1;
  if (fixup->symbol == NO_SYMBOL && fixup->subtract == NO_SYMBOL) {
    store_number(finisher, fixup, size);
    return;
  }
  if (!is_power_of_two(size)) {
    fixup->type = 0;
  } else if (fixup->subtract == NO_SYMBOL) {
    fixup->type = target->absolute_types[log_size];
  } else if (subtract->section == finisher->section->id && target->relative_types[log_size]) {
    fixup->type = target->relative_types[log_size];
    add(fixup, (uint64_t)fixup->place.offset - subtract->value);
    fixup->subtract = NO_SYMBOL;
  } else {
    fixup->type = target->add_types[log_size];
  }
  if (fixup->type != 0)
    keep(finisher, fixup);
  else if (fixup->subtract != NO_SYMBOL)
    report_difference(finisher->object, fixup);
  else
    diag_error(finisher->object->diags, fixup_span(fixup),
               "the address of '%.*s' doesn't fit in %u byte%s",
               STR_ARGS(object_symbol_label(finisher->object, fixup->symbol)), size,
               size > 1 ? "s" : "");
}

static void finish_field(Finisher *finisher, const Fixup *fixup, const RelocationKind *kind) {
  Object *object = finisher->object;
  Symbol *symbol = object_symbol(object, fixup->symbol);
  bool is_plain = kind->source == OF_ADDRESS && !(kind->flags & RELOCATION_PAIRED);
  uint64_t value = (uint64_t)fixup->addend;
  if (is_plain && kind->base == FROM_PLACE && symbol->section == finisher->section->id &&
      symbol_is_bound_here(symbol)) {
    value += symbol->value - (uint64_t)fixup->place.offset;
  } else if (!is_plain || kind->base != FROM_ZERO || fixup->symbol != NO_SYMBOL) {
    if (relocation_is_thread_local(kind) && fixup->symbol != NO_SYMBOL &&
        !symbol_is_in_section(symbol))
      symbol->type = STT_TLS;
    keep(finisher, fixup);
    return;
  }
  if (!relocation_apply(object->target, kind, finisher->section->bytes + fixup->place.offset,
                        value))
    relocation_report(object->diags, fixup_span(fixup), "", object->target, kind, symbol->name,
                      value);
}

static void finish_fixup(Finisher *finisher, Fixup fixup) {
  Object *object = finisher->object;
  bool is_verbatim = fixup.type & FIXUP_VERBATIM;
  fixup.type &= ~FIXUP_VERBATIM;
  unsigned size = is_verbatim ? 0 : data_size(&fixup);
  const RelocationKind *kind = size ? NULL : object->target->relocation(fixup.type);
  if (!size && !kind) {
    diag_error(object->diags, fixup_span(&fixup), "relocation type %u isn't supported", fixup.type);
    return;
  }
  if ((uint64_t)fixup.place.offset + (kind ? kind->size : size) > finisher->section->size) {
    diag_error(object->diags, fixup_span(&fixup), "this relocation runs past its section's end");
    return;
  }
  if (is_verbatim) {
    keep(finisher, &fixup);
    return;
  }
  if (!kind || kind->source == OF_ADDRESS)
    fold_numbers(object, &fixup);
  if (!kind)
    finish_data(finisher, &fixup, size);
  else if (fixup.subtract != NO_SYMBOL)
    report_difference(object, &fixup);
  else
    finish_field(finisher, &fixup, kind);
}

static bool split_pairs(Finisher *finisher) {
  const ObjectTarget *target = finisher->object->target;
  Section *section = finisher->section;
  size_t pairs = finisher->pairs;
  if (!VEC_RESERVE(&section->fixups, pairs))
    return false;
  size_t from = section->fixups.count;
  section->fixups.count += pairs;
  for (size_t to = section->fixups.count; to > from;) {
    Fixup fixup = section->fixups.items[--from];
    if (fixup.subtract != NO_SYMBOL) {
      Fixup second = fixup;
      second.type = target->subtract_types[bit_length(target->relocation(fixup.type)->size) - 1];
      second.symbol = fixup.subtract;
      second.subtract = fixup.subtract = NO_SYMBOL;
      second.addend = 0;
      refer(finisher->object, &second);
      section->fixups.items[--to] = second;
    }
    section->fixups.items[--to] = fixup;
  }
  return true;
}

static bool finish_section(Object *object, Section *section) {
  Finisher finisher = {object, section, 0, 0};
  for (size_t i = 0; i < section->fixups.count && !section->emitter.is_bss; i++) {
    // Debugging data refers to labels in no useful order.
    if (i + LOOKAHEAD < section->fixups.count)
      __builtin_prefetch(
          &object_symbol(object, section->fixups.items[i + LOOKAHEAD].symbol)->value);
    finish_fixup(&finisher, section->fixups.items[i]);
  }
  section->fixups.count = finisher.kept;
  return split_pairs(&finisher);
}

static void finish_symbol(const Object *object, Symbol *symbol) {
  bool is_undefined = symbol->section == SECTION_UNDEFINED;
  if ((is_undefined && symbol->is_referenced) || symbol->section == SECTION_COMMON) {
    symbol->binding = symbol->binding == STB_LOCAL ? STB_GLOBAL : symbol->binding;
  } else if (symbol_is_in_section(symbol) && symbol->type != STT_SECTION &&
             object->sections.items[symbol->section]->spec.flags & SHF_TLS) {
    symbol->type = STT_TLS;
  }
  symbol->is_temporary &= symbol->binding == STB_LOCAL;
}

bool object_finish(Object *object) {
  size_t errors = object->diags->error_count;
  if (!object->is_laid_out || !debug_encode(object))
    return false;
  for (size_t i = 1; i < object->sections.count; i++) {
    if (!finish_section(object, object->sections.items[i]))
      return diag_out_of_memory(object->diags);
  }
  for (size_t i = 1; i < object->symbols.count; i++)
    finish_symbol(object, &object->symbols.items[i]);
  return object->diags->error_count == errors && !object->diags->out_of_memory;
}
