// The Apple dialect's sections and names. Its operand spellings belong to the machine.

#include "asm/apple.h"

#include "asm/pass.h"

static Str elf_name_of(Str segment, Str section) {
  static const struct {
    char apple[20], elf[20];
  } names[] = {
      {"__text", ".text"},
      {"__StaticInit", ".text"},
      {"__bss", ".bss"},
      {"__common", ".bss"},
      {"__mod_init_func", ".init_array"},
      {"__mod_term_func", ".fini_array"},
      {"__gcc_except_tab", ".gcc_except_table"},
  };
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (str_equal(section, str_from(names[i].apple)))
      return str_from(names[i].elf);
  if (str_equal(segment, STR("__DWARF")))
    return STR(".debug_apple");
  return str_equal(segment, STR("__TEXT")) ? STR(".rodata") : STR(".data");
}

bool apple_take_section(Pass *pass, Str segment, SectionSpec *spec) {
  Lexer *lex = &pass->as.lex;
  if (!lex_expect(lex, ','))
    return false;
  Str section = lex_name(lex);
  Str attributes = lex_rest(lex);
  Str code = STR("pure_instructions");
  bool is_code = memmem(attributes.data, attributes.size, code.data, code.size);
  *spec = object_default_spec(is_code ? STR(".text") : elf_name_of(segment, section));
  return true;
}

bool directive_constants(Pass *pass, int variant) {
  (void)variant;
  SectionSpec spec = object_default_spec(STR(".rodata"));
  sections_switch(pass, object_section(pass->as.object, &spec), 0);
  return true;
}

// `.zerofill SEGMENT, SECTION` and then, if anything, what `.lcomm` takes.
bool directive_zerofill(Pass *pass, int variant) {
  (void)variant;
  Lexer *lex = &pass->as.lex;
  lex_name(lex);
  if (!lex_expect(lex, ','))
    return false;
  lex_name(lex);
  return !lex_comma(lex) || directive_common(pass, true);
}

// A local name keeps its underscore, so `_loop` and `loop` stay apart. `_start` is what Linux
// calls the entry too.
void apple_rename_symbols(Pass *pass) {
  for (SymbolId id = 1; id < pass->as.object->symbols.count; id++) {
    Symbol *symbol = pass_symbol(pass, id);
    bool is_shared = symbol->binding != STB_LOCAL || !symbols_is_defined(pass, id);
    if (symbol->name.size < 2 || symbol->type == STT_SECTION || symbol->type == STT_FILE)
      continue;
    if (symbol->name.data[0] == 'L' && !is_shared)
      symbol->is_temporary = !pass->as.options->keeps_temporaries;
    if (symbol->name.data[0] == '_' && !str_equal(symbol->name, STR("_start")) &&
        (is_shared || str_equal(symbol->name, STR("_main"))))
      symbol->name = (Str){symbol->name.data + 1, symbol->name.size - 1};
  }
}
