// Naming and defining symbols.

#include "asm/pass.h"

static bool take_quoted_name(Pass *pass, Str *name) {
  const char *start = pass->as.lex.at;
  if (!asm_string(&pass->as, name))
    return false;
  if (name->size == 0 || memchr(name->data, '\0', name->size))
    return diag_error(pass->as.diags, pass_span_since(pass, start),
                      "a name can't be empty or hold a NUL");
  if (memcmp(start + 1, name->data, name->size) == 0)
    name->data = start + 1;
  else
    name->data = arena_copy(&pass->as.object->arena, *name);
  return name->data || pass_out_of_memory(pass);
}

bool symbols_take_name(Pass *pass, Str *name) {
  Lexer *lex = &pass->as.lex;
  if (UNLIKELY(*lex->at == '"'))
    return take_quoted_name(pass, name);
  *name =
      UNLIKELY(pass->as.dialect == DIALECT_LISTING) ? listing_peek_name(pass) : lex_peek_name(lex);
  if (name->size == 0)
    return lex_expected(lex, "a symbol's name");
  lex_take(lex, *name);
  return true;
}

SymbolId symbols_lookup(Pass *pass, Str name) {
  if (UNLIKELY(pass->as.dialect == DIALECT_LISTING))
    return listing_lookup(pass, name);
  SymbolId private =
      UNLIKELY(is_simulator(pass->as.dialect)) ? simulator_find_label(pass, name) : 0;
  return private ? private : object_intern(pass->as.object, name);
}

bool asm_symbol(Assembler *as, SymbolId *symbol) {
  Str name;
  if (!symbols_take_name(pass_of(as), &name))
    return false;
  *symbol = symbols_lookup(pass_of(as), name);
  return *symbol != NO_SYMBOL;
}

bool symbols_is_defined(const Pass *pass, SymbolId id) {
  const Symbol *symbol = pass_symbol(pass, id);
  return symbol->section != SECTION_UNDEFINED || (symbol->user & (SYMBOL_FORMULA | SYMBOL_LAZY));
}

bool symbols_check_new(Pass *pass, SymbolId id, SourceSpan where) {
  if (LIKELY(!symbols_is_defined(pass, id)))
    return id != NO_SYMBOL;
  const Symbol *symbol = pass_symbol(pass, id);
  diag_error(pass->as.diags, where, "'%.*s' is already defined", STR_ARGS(symbol->name));
  if (input_is_macro_like(pass->inputs.current))
    diag_hint(pass->as.diags, "in text that is repeated, use a numbered label: 1: with 1b or 1f");
  return diag_related(pass->as.diags, symbol->where, "the first definition is here");
}

bool symbols_bind(Pass *pass, SymbolId symbol, SourceSpan where) {
  pass->inputs.lasting_count++;
  object_bind(pass->as.object, symbol, where);
  return LIKELY(!pass->sections.is_unusual) || sections_note_label(pass, symbol);
}

// A name that was assigned to may become a label, or be assigned to again.
static SymbolId renew_if_assigned(Pass *pass, SymbolId symbol) {
  if (LIKELY(!(pass_symbol(pass, symbol)->user & SYMBOL_ASSIGNED)))
    return symbol;
  symbol = object_renew_symbol(pass->as.object, symbol);
  pass_symbol(pass, symbol)->user = 0;
  return symbol;
}

bool symbols_define_label(Pass *pass, Str name) {
  SourceSpan where = lex_span(&pass->as.lex, lex_since(&pass->as.lex, pass->statement));
  SymbolId symbol = UNLIKELY(pass->as.dialect == DIALECT_LISTING) ? listing_new_label(pass, name)
                                                                  : symbols_lookup(pass, name);
  symbol = renew_if_assigned(pass, symbol);
  if (UNLIKELY(pass->numbered.scoped.count > 0) && !pass_symbol(pass, symbol)->is_temporary)
    numbered_end_scope(pass);
  return symbols_check_new(pass, symbol, where) && symbols_bind(pass, symbol, where);
}

// Its text is also read now, for errors and for the uses that came before.
static bool assign_lazily(Pass *pass, SymbolId symbol, Lexer text, Expr value, SourceSpan where) {
  if (!formulas_define(pass, symbol, value, where))
    return false;
  SymbolId lazy = object_renew_symbol(pass->as.object, symbol);
  if (!lazy || !VEC_PUSH(&pass->symbols.lazy_texts, text))
    return pass_out_of_memory(pass);
  pass_symbol(pass, lazy)->user = 0;
  pass_symbol(pass, lazy)->where = where;
  symbol_set_meaning(pass_symbol(pass, lazy), SYMBOL_LAZY, pass->symbols.lazy_texts.count - 1);
  return symbols_do_late(pass, LATE_LAZY, lazy, (Expr){.symbol = symbol});
}

bool symbols_assign(Pass *pass, Str name, AssignKind kind) {
  if (str_equal(name, STR(".")))
    return sections_set_location(pass);
  Lexer text = pass->as.lex;
  Expr value;
  if (!asm_expression(&pass->as, &value))
    return false;
  SourceSpan where = pass_span_since(pass, pass->statement);
  SymbolId old = symbols_lookup(pass, name);
  if (kind == ASSIGN_SET && expr_is_number(value) &&
      (pass_symbol(pass, old)->user & SYMBOL_UNSHARED)) {
    pass_symbol(pass, old)->value = (uint64_t)value.addend;
    return true;
  }
  pass->inputs.lasting_count++;
  if (pass->as.dialect == DIALECT_LISTING && listing_takes_assignment(pass, old, value))
    return true;
  SymbolId symbol = kind == ASSIGN_SET ? renew_if_assigned(pass, old) : old;
  if (!symbols_check_new(pass, symbol, where))
    return false;
  if (kind == ASSIGN_LAZY)
    return assign_lazily(pass, symbol, text, value, where);
  if (kind == ASSIGN_SET)
    pass_symbol(pass, symbol)->user |=
        SYMBOL_ASSIGNED | (symbol != old && expr_is_number(value) ? SYMBOL_UNSHARED : 0);
  return formulas_define(pass, symbol, value, where);
}

bool directive_assign(Pass *pass, int variant) {
  Str name;
  return symbols_take_name(pass, &name) && lex_expect(&pass->as.lex, ',') &&
         symbols_assign(pass, name, variant);
}

bool symbols_do_late(Pass *pass, LateKind kind, SymbolId symbol, Expr value) {
  return VEC_PUSH(&pass->symbols.late, (LateAction){kind, symbol, pass->as.where, value}) ||
         pass_out_of_memory(pass);
}

void symbols_note_alias(Pass *pass, SymbolId alias, SymbolId base) {
  if (!pass_symbol(pass, alias)->is_temporary && !pass_symbol(pass, base)->is_temporary)
    symbols_do_late(pass, LATE_ALIAS, alias, (Expr){.symbol = base});
}

static void finish_size(Pass *pass, const LateAction *action) {
  Expr size = formulas_reduce(pass, action->value);
  pass_symbol(pass, action->symbol)->size = (uint64_t)size.addend;
  if (!expr_is_number(size)) {
    diag_error(pass->as.diags, action->where, "a symbol's size must be a number");
    formulas_explain(pass, size);
  }
}

static void copy_description(Symbol *alias, const Symbol *base) {
  if (alias->type == STT_NOTYPE)
    alias->type = base->type;
  if (alias->size == 0)
    alias->size = base->size;
  alias->other |= base->other & ~ELF64_ST_VISIBILITY(0xff);
}

// `NAME@@@VERSION` has two signs if the symbol is defined here, and otherwise one.
static Str settle_version(Pass *pass, Str name, bool is_defined) {
  const char *signs = memmem(name.data, name.size, "@@@", 3);
  char *copy = signs ? arena_copy(&pass->as.object->arena, name) : NULL;
  if (!copy) {
    if (signs)
      pass_out_of_memory(pass);
    return name;
  }
  size_t at = (size_t)(signs - name.data);
  size_t dropped = is_defined ? 1 : 2;
  memmove(copy + at, copy + at + dropped, name.size - at - dropped);
  return (Str){copy, name.size - dropped};
}

static void finish_version(Pass *pass, SymbolId versioned, SymbolId base, VersionFate fate) {
  Symbol *symbol = pass_symbol(pass, versioned);
  Symbol *original = pass_symbol(pass, base);
  bool is_defined = original->section != SECTION_UNDEFINED;
  symbol->name = settle_version(pass, symbol->name, is_defined);
  if (!is_defined || fate == VERSION_REMOVE) {
    original->name = symbol->name;
    return;
  }
  object_define(pass->as.object, versioned, base, 0);
  copy_description(symbol, original);
  symbol->binding = original->binding;
  symbol->other = original->other;
  symbol->is_temporary = false;
  if (fate == VERSION_LOCAL)
    original->binding = STB_LOCAL;
  else if (fate == VERSION_HIDDEN)
    original->other = (original->other & ~ELF64_ST_VISIBILITY(0xff)) | STV_HIDDEN;
}

static void finish_action(Pass *pass, const LateAction *action) {
  Symbol *base = pass_symbol(pass, action->value.symbol);
  if (action->kind == LATE_ALIAS)
    copy_description(pass_symbol(pass, action->symbol), base);
  else if (action->kind == LATE_VERSION)
    finish_version(pass, action->symbol, action->value.symbol, (VersionFate)action->value.addend);
  else if (action->kind == LATE_LAZY && base->section != SECTION_UNDEFINED)
    object_define(pass->as.object, action->symbol, action->value.symbol, 0);
  // An undefined symbol has a span once something has used it by its own name.
  else if (action->kind == LATE_WEAK_REFERENCE && base->section == SECTION_UNDEFINED &&
           base->where.start == 0)
    base->binding = STB_WEAK;
}

void symbols_finish(Pass *pass) {
  const Symbols *symbols = &pass->symbols;
  for (size_t i = 0; i < symbols->late.count; i++)
    if (symbols->late.items[i].kind == LATE_SIZE)
      finish_size(pass, &symbols->late.items[i]);
  for (size_t i = 0; i < symbols->late.count; i++)
    finish_action(pass, &symbols->late.items[i]);
}

void symbols_name_sections(Pass *pass) {
  Object *object = pass->as.object;
  for (SectionId id = SECTION_TEXT; id < object->sections.count; id++) {
    const Section *section = object->sections.items[id];
    SymbolId symbol = object_find_symbol(object, section->spec.name);
    if (symbol && !symbols_is_defined(pass, symbol) && pass_symbol(pass, symbol)->where.start &&
        pass_symbol(pass, symbol)->binding == STB_LOCAL) {
      object_define(object, symbol, section->symbol, 0);
      pass_symbol(pass, symbol)->is_temporary = true;
    }
  }
}
