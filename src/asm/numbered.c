#include "asm/pass.h"

// Of the digits that the name starts with.
static bool read_number(Pass *pass, Str name, uint64_t *number) {
  enum { MAX_DIGITS = 18 };
  Str digits = str_between(name.data, skip_chars(name.data, CHAR_DIGIT));
  if (digits.size > MAX_DIGITS)
    return lex_error(&pass->as.lex, digits, "a numbered label has at most %d digits", MAX_DIGITS);
  for (size_t i = 0; i < digits.size; i++)
    *number = *number * 10 + digit_value(digits.data[i]);
  return true;
}

static bool find_or_add(Pass *pass, Map *labels, uint64_t number, Str name, SymbolId *symbol) {
  *symbol = (SymbolId)map_get(labels, number);
  if (*symbol)
    return true;
  *symbol = object_new_symbol(pass->as.object, name);
  return (*symbol && map_put(labels, number, *symbol)) || pass_out_of_memory(pass);
}

bool numbered_define(Pass *pass, Str name) {
  NumberedLabels *labels = &pass->numbered;
  SourceSpan where = lex_span(&pass->as.lex, name);
  uint64_t number = 0;
  SymbolId symbol;
  if (!read_number(pass, name, &number))
    return false;
  if (str_ends_with(name, STR("$")))
    return find_or_add(pass, &labels->scoped, number, name, &symbol) &&
           symbols_check_new(pass, symbol, where) && symbols_bind(pass, symbol, where);
  if (!find_or_add(pass, &labels->awaited, number, name, &symbol))
    return false;
  map_remove(&labels->awaited, number);
  return map_put(&labels->latest, number, symbol) ? symbols_bind(pass, symbol, where)
                                                  : pass_out_of_memory(pass);
}

bool numbered_find(Pass *pass, Str reference, SymbolId *symbol) {
  NumberedLabels *labels = &pass->numbered;
  Str digits = {reference.data, reference.size - 1};
  uint64_t number = 0;
  if (!read_number(pass, reference, &number))
    return false;
  if (reference.data[digits.size] == '$')
    return find_or_add(pass, &labels->scoped, number, reference, symbol);
  if (reference.data[digits.size] == 'f')
    return find_or_add(pass, &labels->awaited, number, digits, symbol);
  *symbol = (SymbolId)map_get(&labels->latest, number);
  return *symbol || lex_error(&pass->as.lex, reference, "there is no label '%.*s:' above this line",
                              STR_ARGS(digits));
}

static void report_undefined(Pass *pass, const Map *labels, const char *place) {
  for (size_t i = 0; i < labels->capacity; i++) {
    SymbolId id = (SymbolId)labels->slots[i].value;
    if (id && !symbols_is_defined(pass, id))
      diag_error(pass->as.diags, pass_symbol(pass, id)->where, "there is no label '%.*s:' %s",
                 STR_ARGS(pass_symbol(pass, id)->name), place);
  }
}

void numbered_end_scope(Pass *pass) {
  report_undefined(pass, &pass->numbered.scoped, "between the ordinary labels around this line");
  map_free(&pass->numbered.scoped);
}

void numbered_finish(Pass *pass) {
  numbered_end_scope(pass);
  report_undefined(pass, &pass->numbered.awaited, "below this line");
}

void numbered_free(NumberedLabels *labels) {
  map_free(&labels->latest);
  map_free(&labels->awaited);
  map_free(&labels->scoped);
}
