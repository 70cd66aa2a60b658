// Rules are encoded as they come; only the steps between them wait for layout. The rules that hold
// from a procedure's first byte go into a CIE, which procedures that begin alike share.

#include "object/cfi.h"

#include <inttypes.h>

#include "object/debug.h"

enum {
  DW_CFA_advance_loc = 0x40,
  DW_CFA_offset = 0x80,
  DW_CFA_restore = 0xc0,
  DW_CFA_advance_loc1 = 0x02,
  DW_CFA_offset_extended = 0x05,
  DW_CFA_restore_extended = 0x06,
  DW_CFA_undefined = 0x07,
  DW_CFA_same_value = 0x08,
  DW_CFA_register = 0x09,
  DW_CFA_remember_state = 0x0a,
  DW_CFA_restore_state = 0x0b,
  DW_CFA_def_cfa = 0x0c,
  DW_CFA_def_cfa_register = 0x0d,
  DW_CFA_def_cfa_offset = 0x0e,
  DW_CFA_offset_extended_sf = 0x11,
  DW_CFA_def_cfa_sf = 0x12,
  DW_CFA_def_cfa_offset_sf = 0x13,
  DW_CFA_val_offset = 0x14,
  DW_CFA_val_offset_sf = 0x15,
  DW_CFA_GNU_window_save = 0x2d,
  DW_EH_PE_sdata4 = 0x0b,
  DW_EH_PE_pcrel = 0x10,
  DW_EH_PE_indirect = 0x80,
  SHORT_OPERAND_LIMIT = 0x40,
};

bool cfi_start(Object *object, bool has_initial_rules, SourceSpan where) {
  if (!debug_info(object))
    return false;
  FrameTable *table = &object->debug->frames;
  uint64_t open = map_get(&table->open_by_section, object->current->id);
  if (open) {
    diag_error(object->diags, where, "the procedure before this one has no .cfi_endproc");
    return diag_related(object->diags, table->frames.items[open - 1].where, "it starts here");
  }
  Frame frame = {.section = object->current->id,
                 .start = emit_place(object_emitter(object)),
                 .where = where,
                 .personality.encoding = POINTER_OMITTED,
                 .language_data.encoding = POINTER_OMITTED,
                 .return_column = object->target->dwarf.return_column};
  if (!VEC_PUSH(&table->frames, frame) ||
      !map_put(&table->open_by_section, frame.section, table->frames.count))
    return diag_out_of_memory(object->diags);
  CfiRule first = object->target->dwarf.states_first_offset ? CFI_DEF_CFA : CFI_DEF_CFA_REGISTER;
  return !has_initial_rules ||
         cfi_add(object, first, object->target->dwarf.stack_pointer, 0, where);
}

Frame *cfi_frame(Object *object, SourceSpan where) {
  uint64_t open =
      object->debug ? map_get(&object->debug->frames.open_by_section, object->current->id) : 0;
  if (!open)
    diag_error(object->diags, where, "this needs a .cfi_startproc before it, in this section");
  return open ? &object->debug->frames.frames.items[open - 1] : NULL;
}

bool cfi_end(Object *object, SourceSpan where) {
  Frame *frame = cfi_frame(object, where);
  if (frame) {
    frame->end = emit_place(object_emitter(object));
    map_remove(&object->debug->frames.open_by_section, frame->section);
  }
  return frame != NULL;
}

// There is room for these.
static void put_byte(Frame *frame, unsigned byte) {
  frame->rules.items[frame->rules.count++] = (uint8_t)byte;
}

static void put_leb(Frame *frame, int64_t value, bool is_signed) {
  unsigned size = leb_size((uint64_t)value, is_signed);
  leb_write(frame->rules.items + frame->rules.count, size, (uint64_t)value, is_signed);
  frame->rules.count += size;
}

// An opcode and a register, in one byte if there is such a form and the register fits.
static void put_with_register(Frame *frame, unsigned short_form, unsigned opcode, uint32_t reg) {
  bool is_short = short_form && reg < SHORT_OPERAND_LIMIT;
  put_byte(frame, is_short ? short_form | reg : opcode);
  if (!is_short)
    put_leb(frame, reg, false);
}

static void put_cfa(Frame *frame, CfiRule rule, uint32_t reg, int64_t offset, int factor) {
  frame->cfa_offset = offset;
  if (rule == CFI_DEF_CFA)
    put_with_register(frame, 0, offset < 0 ? DW_CFA_def_cfa_sf : DW_CFA_def_cfa, reg);
  else
    put_byte(frame, offset < 0 ? DW_CFA_def_cfa_offset_sf : DW_CFA_def_cfa_offset);
  put_leb(frame, offset < 0 ? offset / factor : offset, offset < 0);
}

static void put_saved(Frame *frame, CfiRule rule, uint32_t reg, int64_t slots) {
  if (rule == CFI_VAL_OFFSET)
    put_with_register(frame, 0, slots < 0 ? DW_CFA_val_offset_sf : DW_CFA_val_offset, reg);
  else if (slots < 0)
    put_with_register(frame, 0, DW_CFA_offset_extended_sf, reg);
  else
    put_with_register(frame, DW_CFA_offset, DW_CFA_offset_extended, reg);
  put_leb(frame, slots, slots < 0);
}

static void put_rule(Frame *frame, CfiRule rule, uint32_t reg, int64_t value, int factor) {
  switch (rule) {
    case CFI_DEF_CFA:
    case CFI_DEF_CFA_OFFSET:
    case CFI_ADJUST_CFA_OFFSET:
      put_cfa(frame, rule, reg, value, factor);
      break;
    case CFI_OFFSET:
    case CFI_REL_OFFSET:
    case CFI_VAL_OFFSET:
      put_saved(frame, rule, reg, value / factor);
      break;
    case CFI_DEF_CFA_REGISTER:
      put_with_register(frame, 0, DW_CFA_def_cfa_register, reg);
      break;
    case CFI_REGISTER:
      put_with_register(frame, 0, DW_CFA_register, reg);
      put_leb(frame, value, false);
      break;
    case CFI_RESTORE:
      put_with_register(frame, DW_CFA_restore, DW_CFA_restore_extended, reg);
      break;
    case CFI_UNDEFINED:
    case CFI_SAME_VALUE:
      put_with_register(frame, 0, rule == CFI_UNDEFINED ? DW_CFA_undefined : DW_CFA_same_value,
                        reg);
      break;
    case CFI_REMEMBER_STATE:
      put_byte(frame, DW_CFA_remember_state);
      frame->remembered_offsets.items[frame->remembered_offsets.count++] = frame->cfa_offset;
      break;
    case CFI_RESTORE_STATE:
      put_byte(frame, DW_CFA_restore_state);
      frame->cfa_offset = frame->remembered_offsets.items[--frame->remembered_offsets.count];
      break;
    case CFI_WINDOW_SAVE:
      put_byte(frame, DW_CFA_GNU_window_save);
      break;
    case CFI_ESCAPE:
      put_byte(frame, (unsigned)value);
      break;
  }
}

static bool step_to(Frame *frame, Place place) {
  Place last = frame->steps.count ? VEC_LAST(&frame->steps).place : frame->start;
  return memcmp(&last, &place, sizeof place) == 0 ||
         VEC_PUSH(&frame->steps, (FrameStep){place, (uint32_t)frame->rules.count});
}

bool cfi_add(Object *object, CfiRule rule, uint32_t reg, int64_t value, SourceSpan where) {
  Frame *frame = cfi_frame(object, where);
  if (!frame)
    return false;
  if (!fits_signed(value, 62) || !fits_signed(frame->cfa_offset, 62))
    return diag_error(object->diags, where, "this offset is larger than any stack");
  int factor = (int)object->target->dwarf.data_factor;
  value += rule == CFI_ADJUST_CFA_OFFSET ? frame->cfa_offset : 0;
  value -= rule == CFI_REL_OFFSET ? frame->cfa_offset : 0;
  bool is_factored = rule <= CFI_VAL_OFFSET && (rule >= CFI_OFFSET || value < 0);
  if (is_factored && value % factor != 0)
    return diag_error(object->diags, where, "the offset %" PRId64 " is not a multiple of %d", value,
                      -factor);
  if (rule == CFI_RESTORE_STATE && frame->remembered_offsets.count == 0)
    return diag_error(object->diags, where, "this needs a .cfi_remember_state before it");
  if (!step_to(frame, emit_place(object_emitter(object))) ||
      !VEC_RESERVE(&frame->rules, 1 + 2 * LEB_MAX_SIZE) ||
      !VEC_RESERVE(&frame->remembered_offsets, rule == CFI_REMEMBER_STATE))
    return diag_out_of_memory(object->diags);
  put_rule(frame, rule, reg, value, factor);
  frame->has_own_rules |= frame->steps.count || rule == CFI_REMEMBER_STATE || rule == CFI_ESCAPE;
  if (!frame->has_own_rules)
    frame->shared_bytes = (uint32_t)frame->rules.count;
  return true;
}

bool cfi_add_label(Object *object, SymbolId symbol, SourceSpan where) {
  Frame *frame = cfi_frame(object, where);
  if (!frame)
    return false;
  frame->has_own_rules = true;
  return (step_to(frame, emit_place(object_emitter(object))) &&
          VEC_PUSH(&frame->labels, (FrameLabel){symbol, (uint32_t)frame->steps.count,
                                                (uint32_t)frame->rules.count})) ||
         diag_out_of_memory(object->diags);
}

void cfi_settle(const Object *object, FrameTable *table) {
  for (size_t i = 0; i < table->frames.count; i++) {
    Frame *frame = &table->frames.items[i];
    frame->start.offset = (int32_t)debug_offset(object, frame->section, frame->start);
    frame->end.offset = (int32_t)debug_offset(object, frame->section, frame->end);
    for (size_t j = 0; j < frame->steps.count; j++) {
      Place *place = &frame->steps.items[j].place;
      place->offset = (int32_t)debug_offset(object, frame->section, *place);
    }
  }
}

// Encoding ---------------------------------------------------------------------------------------

typedef struct {
  Object *object;
  Emitter *out;
  bool is_for_exceptions;  // `.eh_frame`, and not `.debug_frame`.
  Arena arena;
  Names cies;
  VEC(uint32_t) cie_offsets;  // By NameId.
} Encoder;

unsigned encoded_pointer_size(const Object *object, unsigned encoding) {
  unsigned format = encoding & 7;
  if (encoding & ~(DW_EH_PE_indirect | DW_EH_PE_pcrel | 0xfU) || format == 1 || format > 4)
    return 0;
  return format ? 1U << (format - 1) : object->target->word_bytes;
}

static void emit_pointer(Encoder *encoder, EncodedPointer pointer, SourceSpan where) {
  Object *object = encoder->object;
  unsigned size = encoded_pointer_size(object, pointer.encoding);
  bool is_relative = pointer.encoding & DW_EH_PE_pcrel;
  uint64_t addend = (uint64_t)pointer.addend - (is_relative ? emit_place(encoder->out).offset : 0);
  object_fixup(object, FIXUP_DATA(size), pointer.symbol,
               is_relative ? object->current->symbol : NO_SYMBOL, (int64_t)addend, where);
  emit_value(encoder->out, 0, size);
}

static void emit_augmentation(Encoder *encoder, const Frame *frame, const char *when) {
  const struct {
    char letter;
    bool is_present;
  } letters[] = {{'z', true},
                 {'P', frame->personality.encoding != POINTER_OMITTED},
                 {'L', frame->language_data.encoding != POINTER_OMITTED},
                 {'R', true},
                 {'B', frame->uses_b_key},
                 {'S', frame->is_signal_frame}};
  for (size_t i = 0; i < COUNT_OF(letters); i++) {
    if (letters[i].is_present && strchr(when, letters[i].letter))
      emit_value(encoder->out, (uint8_t)letters[i].letter, 1);
  }
  emit_value(encoder->out, 0, 1);
}

static void emit_augmentation_data(Encoder *encoder, const Frame *frame) {
  unsigned personality = encoded_pointer_size(encoder->object, frame->personality.encoding);
  bool has_language_data = frame->language_data.encoding != POINTER_OMITTED;
  emit_uleb(encoder->out, (personality ? 1 + personality : 0) + has_language_data + 1);
  if (personality) {
    emit_value(encoder->out, frame->personality.encoding, 1);
    emit_pointer(encoder, frame->personality, frame->where);
  }
  if (has_language_data)
    emit_value(encoder->out, frame->language_data.encoding, 1);
  emit_value(encoder->out, DW_EH_PE_pcrel | DW_EH_PE_sdata4, 1);
}

static void end_entry(Encoder *encoder, uint32_t start, bool is_last) {
  bool is_packed = encoder->is_for_exceptions && !is_last;
  emit_align(encoder->out, is_packed ? 4 : encoder->object->target->word_bytes, 0, 1, 0);
  debug_end_length(encoder->out, start);
}

static void emit_cie(Encoder *encoder, const Frame *frame) {
  const ObjectTarget *target = encoder->object->target;
  Emitter *out = encoder->out;
  unsigned version = frame->return_column > UINT8_MAX ? 3 : target->dwarf.cie_version;
  uint32_t start = debug_begin_length(out);
  emit_u32(out, encoder->is_for_exceptions ? 0 : UINT32_MAX);
  emit_value(out, version, 1);
  emit_augmentation(encoder, frame, encoder->is_for_exceptions ? "zPLRBS" : "S");
  emit_uleb(out, target->dwarf.code_factor);
  emit_sleb(out, target->dwarf.data_factor);
  if (version == 1)
    emit_value(out, frame->return_column, 1);
  else
    emit_uleb(out, frame->return_column);
  if (encoder->is_for_exceptions)
    emit_augmentation_data(encoder, frame);
  emit_bytes(out, frame->rules.items, frame->shared_bytes);
  end_entry(encoder, start, false);
}

// Emits the frame's CIE unless one like it is there already.
static bool find_cie(Encoder *encoder, const Frame *frame, uint32_t *offset) {
  uint64_t traits[5] = {frame->return_column, frame->is_signal_frame};
  if (encoder->is_for_exceptions) {
    traits[2] = (uint64_t)frame->uses_b_key << 16 | (uint64_t)frame->personality.encoding << 8 |
                frame->language_data.encoding;
    traits[3] = frame->personality.symbol;
    traits[4] = (uint64_t)frame->personality.addend;
  }
  char *key = arena_alloc(&encoder->arena, sizeof traits + frame->shared_bytes);
  if (!key)
    return false;
  memcpy(key, traits, sizeof traits);
  if (frame->shared_bytes)
    memcpy(key + sizeof traits, frame->rules.items, frame->shared_bytes);
  NameId id = names_intern(&encoder->cies, (Str){key, sizeof traits + frame->shared_bytes});
  if (id == encoder->cie_offsets.count &&
      VEC_PUSH(&encoder->cie_offsets, (uint32_t)emit_place(encoder->out).offset))
    emit_cie(encoder, frame);
  if (id >= encoder->cie_offsets.count)
    return false;
  *offset = encoder->cie_offsets.items[id];
  return true;
}

static void emit_advance(Emitter *out, uint32_t units) {
  if (units >= SHORT_OPERAND_LIMIT) {
    unsigned log_size = (units > UINT8_MAX) + (units > UINT16_MAX);
    emit_value(out, DW_CFA_advance_loc1 + log_size, 1);
    emit_value(out, units, 1U << log_size);
  } else if (units > 0) {
    emit_value(out, DW_CFA_advance_loc | units, 1);
  }
}

// `done` bytes of the rules have been emitted.
static void define_label(Encoder *encoder, const FrameLabel *label, size_t done) {
  if (encoder->is_for_exceptions)
    object_define(encoder->object, label->symbol, encoder->object->current->symbol,
                  emit_place(encoder->out).offset + (int64_t)(label->byte - done));
}

static void emit_rules(Encoder *encoder, const Frame *frame) {
  uint32_t factor = encoder->object->target->dwarf.code_factor;
  uint32_t address = (uint32_t)frame->start.offset;
  size_t done = frame->shared_bytes;
  for (size_t i = 0, label = 0; i <= frame->steps.count; i++) {
    bool is_last = i == frame->steps.count;
    for (; label < frame->labels.count && frame->labels.items[label].step_count == i; label++)
      define_label(encoder, &frame->labels.items[label], done);
    size_t end = is_last ? frame->rules.count : frame->steps.items[i].first_byte;
    if (end > done)
      emit_bytes(encoder->out, frame->rules.items + done, end - done);
    done = end;
    uint32_t units =
        is_last ? 0 : ((uint32_t)frame->steps.items[i].place.offset - address) / factor;
    emit_advance(encoder->out, units);
    address += units * factor;
  }
}

static void emit_fde(Encoder *encoder, const Frame *frame, uint32_t cie, bool is_last) {
  Object *object = encoder->object;
  Emitter *out = encoder->out;
  uint32_t size = (uint32_t)(frame->end.offset - frame->start.offset);
  uint32_t start = debug_begin_length(out);
  if (encoder->is_for_exceptions) {
    const Section *code = object->sections.items[object->sections.items[frame->section]->parent];
    emit_u32(out, start - cie);
    emit_pointer(
        encoder,
        (EncodedPointer){DW_EH_PE_pcrel | DW_EH_PE_sdata4, code->symbol, frame->start.offset},
        frame->where);
    emit_u32(out, size);
    emit_uleb(out, encoded_pointer_size(object, frame->language_data.encoding));
    if (frame->language_data.encoding != POINTER_OMITTED)
      emit_pointer(encoder, frame->language_data, frame->where);
  } else {
    debug_emit_location(object, 4, object->current->id, cie);
    debug_emit_location(object, object->target->word_bytes, frame->section,
                        (uint32_t)frame->start.offset);
    emit_value(out, size, object->target->word_bytes);
  }
  emit_rules(encoder, frame);
  end_entry(encoder, start, is_last);
}

static bool encode_section(Object *object, const FrameTable *table, bool is_for_exceptions) {
  Encoder encoder = {.object = object, .is_for_exceptions = is_for_exceptions};
  encoder.out = is_for_exceptions ? debug_enter(object, STR(".eh_frame"), SHF_ALLOC)
                                  : debug_enter(object, STR(".debug_frame"), 0);
  bool has_memory = true;
  for (size_t i = 0; i < table->frames.count && has_memory; i++) {
    uint32_t cie = 0;
    has_memory = find_cie(&encoder, &table->frames.items[i], &cie);
    emit_fde(&encoder, &table->frames.items[i], cie, i + 1 == table->frames.count);
  }
  arena_free(&encoder.arena);
  names_free(&encoder.cies);
  VEC_FREE(&encoder.cie_offsets);
  return has_memory || diag_out_of_memory(object->diags);
}

bool cfi_encode(Object *object, const FrameTable *table) {
  for (size_t i = 0; i < table->frames.count; i++) {
    const Frame *frame = &table->frames.items[i];
    if (map_get(&table->open_by_section, frame->section) == i + 1)
      return diag_error(object->diags, frame->where, "this procedure has no .cfi_endproc");
  }
  return table->frames.count == 0 ||
         ((table->omits_eh_frame || encode_section(object, table, true)) &&
          (!table->has_debug_frame || encode_section(object, table, false)));
}

void cfi_free(FrameTable *table) {
  for (size_t i = 0; i < table->frames.count; i++) {
    VEC_FREE(&table->frames.items[i].rules);
    VEC_FREE(&table->frames.items[i].steps);
    VEC_FREE(&table->frames.items[i].labels);
    VEC_FREE(&table->frames.items[i].remembered_offsets);
  }
  VEC_FREE(&table->frames);
  map_free(&table->open_by_section);
}
