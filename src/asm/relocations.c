#include "asm/pass.h"

static bool take_relocation_type(Pass *pass, uint32_t *type) {
  enum { TYPE_LIMIT = 2048 };
  const ObjectTarget *target = pass->as.object->target;
  Str name = lex_peek_name(&pass->as.lex);
  Str prefix = str_from(target->relocation_prefix);
  static const char widths[][16] = {"BFD_RELOC_8", "BFD_RELOC_16", "BFD_RELOC_32", "BFD_RELOC_64"};
  for (size_t i = 0; i < COUNT_OF(widths); i++) {
    *type = target->absolute_types[i];
    if (*type && lex_accept_word(&pass->as.lex, str_from(widths[i])))
      return true;
  }
  if (str_equal(name, STR("BFD_RELOC_NONE")))
    name.size = 0;
  for (*type = 0; name.size > 0 && *type < TYPE_LIMIT; ++*type) {
    const RelocationKind *kind = target->relocation(*type);
    if (kind && str_starts_with(name, prefix) &&
        str_equal(str_between(name.data + prefix.size, name.data + name.size),
                  str_from(kind->name)))
      break;
  }
  return (*type < TYPE_LIMIT && lex_name(&pass->as.lex).size > 0) ||
         lex_expected(&pass->as.lex, "the name of a relocation");
}

bool directive_reloc(Pass *pass, int variant) {
  (void)variant;
  Assembler *as = &pass->as;
  Expr place;
  Expr value = {0};
  uint32_t type;
  if (!asm_expression(as, &place) || !lex_expect(&as->lex, ',') ||
      !take_relocation_type(pass, &type) || (lex_comma(&as->lex) && !asm_expression(as, &value)))
    return false;
  if (expr_is_number(place))
    place.symbol = as->object->sections.items[as->object->current->parent]->symbol;
  SymbolId label = object_new_symbol(as->object, STR(""));
  return label && formulas_define(pass, label, place, as->where) &&
         (VEC_PUSH(
              &pass->relocations,
              (WrittenRelocation){label, type, asm_without_difference(as, value), as->where}) ||
          pass_out_of_memory(pass));
}

void relocations_add_written(Pass *pass) {
  const Object *object = pass->as.object;
  for (size_t i = 0; i < pass->relocations.count; i++) {
    const WrittenRelocation *written = &pass->relocations.items[i];
    const Symbol *label = pass_symbol(pass, written->label);
    Section *section = symbol_is_in_section(label) ? object->sections.items[label->section] : NULL;
    const RelocationKind *kind = object->target->relocation(written->type);
    uint64_t size = kind ? kind->size : 0;
    Expr value = formulas_reduce(pass, written->value);
    Fixup fixup = {.place.offset = (int32_t)label->value,
                   .type = (uint16_t)(written->type | FIXUP_VERBATIM),
                   .where = written->where.start,
                   .symbol = value.symbol,
                   .addend = value.addend};
    if (!section || !section->bytes || label->value > section->size ||
        size > section->size - label->value)
      diag_error(pass->as.diags, written->where,
                 "this relocation lies outside any section's bytes");
    else if (!VEC_PUSH(&section->fixups, fixup))
      pass_out_of_memory(pass);
  }
}
