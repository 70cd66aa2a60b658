// The directives that describe symbols or reserve room for them.

#include "asm/pass.h"

bool directive_binding(Pass *pass, int variant) {
  do {
    SymbolId id;
    if (!asm_symbol(&pass->as, &id))
      return false;
    Symbol *symbol = pass_symbol(pass, id);
    if (variant == STB_LOCAL)
      symbol->user |= SYMBOL_DECLARED_LOCAL;
    else
      symbol->is_temporary = false;
    if (variant != STB_GLOBAL || symbol->binding == STB_LOCAL)
      symbol->binding = (uint8_t)variant;
  } while (lex_comma(&pass->as.lex) && !lex_at_end(&pass->as.lex));
  return true;
}

bool directive_visibility(Pass *pass, int variant) {
  do {
    SymbolId id;
    if (!asm_symbol(&pass->as, &id))
      return false;
    Symbol *symbol = pass_symbol(pass, id);
    symbol->other = (symbol->other & ~ELF64_ST_VISIBILITY(0xff)) | variant;
  } while (lex_comma(&pass->as.lex));
  return true;
}

bool directive_type(Pass *pass, int variant) {
  static const struct {
    char name[22], elf_name[14];
    uint8_t type;
  } types[] = {
      {"function", "STT_FUNC", STT_FUNC},
      {"object", "STT_OBJECT", STT_OBJECT},
      {"tls_object", "STT_TLS", STT_TLS},
      {"notype", "STT_NOTYPE", STT_NOTYPE},
      {"common", "STT_COMMON", STT_OBJECT},
      {"gnu_indirect_function", "STT_GNU_IFUNC", STT_GNU_IFUNC},
      {"gnu_unique_object", "", STT_OBJECT},
  };
  (void)variant;
  Lexer *lex = &pass->as.lex;
  SymbolId id;
  if (!asm_symbol(&pass->as, &id))
    return false;
  lex_comma(lex);
  bool is_quoted = lex_accept(lex, '"');
  if (!lex_accept(lex, '@') && !lex_accept(lex, '%') && !lex_at_end(lex))
    lex_accept(lex, '#');
  Str name = lex_peek_name(lex);
  for (size_t i = 0; i < COUNT_OF(types) && name.size > 0; i++) {
    if (str_equal(name, str_from(types[i].name)) || str_equal(name, str_from(types[i].elf_name))) {
      pass_symbol(pass, id)->type = types[i].type;
      if (types[i].elf_name[0] == '\0')
        pass_symbol(pass, id)->binding = STB_GNU_UNIQUE;
      lex_take(lex, name);
      return !is_quoted || lex_expect(lex, '"');
    }
  }
  return lex_expected(lex, "a symbol type such as %function or %object");
}

bool directive_size(Pass *pass, int variant) {
  (void)variant;
  SymbolId symbol;
  Expr size;
  if (pass->as.dialect == DIALECT_LISTING && listing_skips_size(pass))
    return true;
  if (!asm_symbol(&pass->as, &symbol) || !lex_expect(&pass->as.lex, ',') ||
      !asm_expression(&pass->as, &size))
    return false;
  if (!expr_is_number(size))
    return symbols_do_late(pass, LATE_SIZE, symbol, size);
  pass_symbol(pass, symbol)->size = (uint64_t)size.addend;
  return true;
}

// It goes after whatever the source puts in `.bss` itself.
bool symbols_reserve(Pass *pass, SymbolId symbol, int64_t size, uint64_t alignment) {
  Object *object = pass->as.object;
  SectionId current = object->current->id;
  object_enter(object, SECTION_BSS, 1);
  object_align(object, alignment, 0, 1, 0);
  object_bind(object, symbol, pass->as.where);
  emit_fill(object_emitter(object), (uint64_t)size, 1, 0);
  object_switch(object, current);
  pass_symbol(pass, symbol)->type = STT_OBJECT;
  pass_symbol(pass, symbol)->size = (uint64_t)size;
  return true;
}

// 0 when there is none.
static bool take_common_alignment(Pass *pass, uint64_t *alignment) {
  *alignment = 0;
  return !lex_comma(&pass->as.lex) ||
         sections_take_alignment(pass, pass->as.dialect == DIALECT_APPLE, alignment);
}

bool directive_common(Pass *pass, int variant) {
  enum { LARGEST_LOCAL_ALIGNMENT = 8, LARGEST_COMMON_ALIGNMENT = 16 };
  SymbolId id;
  int64_t size;
  uint64_t alignment;
  if (!asm_symbol(&pass->as, &id))
    return false;
  lex_accept(&pass->as.lex, ',');
  if (!pass_number_in(pass, "a size", 0, EMIT_MAX_SIZE, &size) ||
      !take_common_alignment(pass, &alignment))
    return false;
  Symbol *symbol = pass_symbol(pass, id);
  if (symbol->section == SECTION_COMMON && !variant)
    return true;
  if (!symbols_check_new(pass, id, pass_span_since(pass, pass->statement)))
    return false;
  uint64_t rounded_down = low_mask(bit_length((uint64_t)size >> 1)) + 1;
  if (variant && !alignment)
    alignment = min_u64(rounded_down, LARGEST_LOCAL_ALIGNMENT);
  if (variant || (symbol->user & SYMBOL_DECLARED_LOCAL))
    return symbols_reserve(pass, id, size, max_u64(alignment, 1));
  uint64_t rounded_up = rounded_down << (rounded_down < (uint64_t)size);
  symbol->section = SECTION_COMMON;
  symbol->value = alignment ? alignment : min_u64(rounded_up, LARGEST_COMMON_ALIGNMENT);
  symbol->size = (uint64_t)size;
  symbol->type = STT_OBJECT;
  symbol->binding = STB_GLOBAL;
  symbol->where = pass->as.where;
  return true;
}

bool directive_weakref(Pass *pass, int variant) {
  (void)variant;
  SymbolId alias;
  Expr target = {0};
  if (!asm_symbol(&pass->as, &alias) || !lex_expect(&pass->as.lex, ',') ||
      !asm_symbol(&pass->as, &target.symbol) || !symbols_check_new(pass, alias, pass->as.where))
    return false;
  pass_symbol(pass, alias)->is_temporary = true;
  return formulas_define(pass, alias, target, pass->as.where) &&
         symbols_do_late(pass, LATE_WEAK_REFERENCE, alias, target);
}

bool directive_symver(Pass *pass, int variant) {
  (void)variant;
  Lexer *lex = &pass->as.lex;
  Expr base = {0};
  if (!asm_symbol(&pass->as, &base.symbol) || !lex_expect(lex, ','))
    return false;
  const char *start = lex->at;
  lex_name(lex);
  if (!lex_expect(lex, '@'))
    return false;
  lex_accept(lex, '@');
  bool is_renamed = lex_accept(lex, '@');
  if (char_is(*lex->at, CHAR_NAME))
    lex_take(lex, lex_peek_token(lex));
  SymbolId versioned = object_new_symbol(pass->as.object, lex_since(lex, start));
  VersionFate fate = is_renamed ? VERSION_REMOVE : VERSION_KEEP;
  if (lex_accept(lex, ',')) {
    if (lex_accept_word(lex, STR("local")))
      fate = VERSION_LOCAL;
    else if (lex_accept_word(lex, STR("hidden")))
      fate = VERSION_HIDDEN;
    else if (lex_accept_word(lex, STR("remove")))
      fate = VERSION_REMOVE;
    else
      return lex_expected(lex, "local, hidden or remove");
  }
  base.addend = fate;
  return versioned && symbols_do_late(pass, LATE_VERSION, versioned, base);
}
