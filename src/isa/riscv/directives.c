// RISC-V's own directives, the options that they change, and what those leave in the object: the
// ELF flags and the section of attributes.

#include "isa/riscv/assembly.h"

enum { TAG_FILE = 1, TAG_ARCH = 5, MAX_PUSHED = 1000, MAX_ATTRIBUTES = 1000 };

static bool is_simulator(const Assembler *as) {
  return as->dialect == DIALECT_RARS || as->dialect == DIALECT_VENUS;
}

static void apply_options(Assembler *as) {
  RvState *state = rv_state(as);
  state->extensions = rv_arch_extensions(&state->options.arch);
  if (is_simulator(as))
    state->extensions |= RV_EXT_SIMULATOR;
  state->x_count = state->extensions & RV_EXT_E ? 16 : 32;
  as->object->compress = state->options.compresses;
  if (state->options.compresses)
    as->object->elf_flags |= EF_RISCV_RVC;
}

static bool has_compressed_set(const RvState *state) {
  return rv_arch_extensions(&state->options.arch) & RV_EXT_C;
}

static bool set_arch(Assembler *as, Str text, SourceSpan where) {
  RvState *state = rv_state(as);
  RvArch arch;
  if (!rv_arch_parse(&arch, text, as->diags, where))
    return false;
  if (arch.word_bytes != state->word_bytes)
    return diag_error(as->diags, where, "'%.*s' is for RV%u, and this is RV%d code", STR_ARGS(text),
                      8 * arch.word_bytes, 8 * state->word_bytes);
  state->options.arch = arch;
  state->options.compresses = has_compressed_set(state);
  return true;
}

static bool change_arch(Assembler *as, Str name, bool is_added, SourceSpan where) {
  RvState *state = rv_state(as);
  if (!rv_arch_change(&state->options.arch, name, is_added, as->diags, where))
    return false;
  if (name.data[0] == 'c')
    state->options.compresses = is_added;
  return true;
}

// A program that is only run may use every extension, but is compressed only if it asks.
bool rv_start(Assembler *as) {
  static const char defaults[2][2][sizeof "rv64" RV_ALL_EXTENSIONS] = {
      {"rv32g", "rv32" RV_ALL_EXTENSIONS}, {"rv64g", "rv64" RV_ALL_EXTENSIONS}};
  RvState *state = rv_state(as);
  const AsmOptions *options = as->options;
  state->word_bytes = as->object->target->word_bytes;
  state->options.is_pic = options->is_pic;
  const char *march = options->march;
  if (!march)
    march = defaults[state->word_bytes == 8][options->is_for_running || as->dialect != DIALECT_GNU];
  if (!set_arch(as, str_from(march), (SourceSpan){0}))
    return false;
  state->options.compresses &= options->march != NULL;
  as->object->least_text_alignment = state->options.compresses ? 2 : 4;
  apply_options(as);
  return true;
}

void rv_release(Assembler *as) {
  VEC_FREE(&rv_state(as)->pushed);
  VEC_FREE(&rv_state(as)->attributes);
}

// A list of `+name`, `-name` and whole ISA strings.
static bool option_arch(Assembler *as) {
  Lexer *lex = &as->lex;
  if (!lex_expect(lex, ','))
    return false;
  do {
    bool is_added = lex_accept(lex, '+');
    bool is_change = is_added || lex_accept(lex, '-');
    if (!is_change)
      lex_accept(lex, '=');
    Str name = lex_name(lex);
    if (name.size == 0)
      return lex_expected(lex, "+extension, -extension or an ISA string");
    if (!(is_change ? change_arch(as, name, is_added, lex_span(lex, name))
                    : set_arch(as, name, lex_span(lex, name))))
      return false;
  } while (lex_accept(lex, ','));
  return true;
}

static bool push_options(Assembler *as) {
  RvState *state = rv_state(as);
  if (state->pushed.count == MAX_PUSHED)
    return diag_error(as->diags, as->where, "options are pushed more than %d deep", MAX_PUSHED);
  return VEC_PUSH(&state->pushed, state->options) || diag_out_of_memory(as->diags);
}

static bool pop_options(Assembler *as) {
  RvState *state = rv_state(as);
  if (state->pushed.count == 0)
    return diag_error(as->diags, as->where, "'.option pop' has no '.option push' before it");
  state->options = state->pushed.items[--state->pushed.count];
  return true;
}

static bool is(Str name, const char *word) {
  return str_equal_ignoring_case(name, str_from(word));
}

// Code is never marked for relaxing, so `relax` and `norelax` change nothing.
static bool change_option(Assembler *as) {
  Lexer *lex = &as->lex;
  Str name = lex_name(lex);
  if (name.size == 0)
    return lex_expected(lex, "the name of an option");
  if (is(name, "push"))
    return push_options(as);
  if (is(name, "pop"))
    return pop_options(as);
  if (is(name, "arch"))
    return option_arch(as);
  if (is(name, "rvc") || is(name, "norvc"))
    return change_arch(as, STR("c"), is(name, "rvc"), as->where);
  if (is(name, "pic") || is(name, "nopic")) {
    rv_state(as)->options.is_pic = is(name, "pic");
  } else if (!is(name, "relax") && !is(name, "norelax") && !(is(name, "csr") || is(name, "no"))) {
    diag_warning(as->diags, lex_span(lex, name), "there is no option '%.*s'", STR_ARGS(name));
    diag_hint(as->diags, "the options are push, pop, arch, rvc, norvc, pic, nopic, relax, norelax");
  }
  lex_rest(lex);  // Of csr-check and no-csr-check.
  return true;
}

static bool option(Assembler *as) {
  bool is_done = change_option(as);
  apply_options(as);
  return is_done;
}

static bool attribute_tag(Assembler *as, uint64_t *tag) {
  static const char names[][20] = {
      [4] = "stack_align", [TAG_ARCH] = "arch",      [6] = "unaligned_access",
      [8] = "priv_spec",   [10] = "priv_spec_minor", [12] = "priv_spec_revision"};
  Str name = lex_peek_name(&as->lex);
  if (name.size == 0) {
    int64_t number;
    if (!asm_number(as, &number))
      return false;
    *tag = (uint64_t)number;
    return number >= 4 || diag_error(as->diags, as->where, "an attribute's tag is at least 4");
  }
  lex_take(&as->lex, name);
  const Str prefix = STR("Tag_RISCV_");
  Str bare = str_starts_with(name, prefix) ? (Str){name.data + prefix.size, name.size - prefix.size}
                                           : name;
  for (*tag = 0; *tag < COUNT_OF(names); ++*tag)
    if (names[*tag][0] && is(bare, names[*tag]))
      return true;
  return lex_error(&as->lex, name, "there is no attribute '%.*s'", STR_ARGS(name));
}

static bool set_attribute(Assembler *as, RvAttribute attribute) {
  RvState *state = rv_state(as);
  size_t at = 0;
  while (at < state->attributes.count && state->attributes.items[at].tag < attribute.tag)
    at++;
  if (at == state->attributes.count || state->attributes.items[at].tag != attribute.tag) {
    if (state->attributes.count == MAX_ATTRIBUTES)
      return diag_error(as->diags, as->where, "there are more than %d attributes", MAX_ATTRIBUTES);
    if (!VEC_PUSH(&state->attributes, attribute))
      return diag_out_of_memory(as->diags);
    memmove(&state->attributes.items[at + 1], &state->attributes.items[at],
            (state->attributes.count - 1 - at) * sizeof attribute);
  }
  state->attributes.items[at] = attribute;
  return true;
}

static bool set_text_attribute(Assembler *as, uint64_t tag, Str text) {
  char *copy = arena_copy(&as->object->arena, text);
  if (!copy)
    return diag_out_of_memory(as->diags);
  return set_attribute(as, (RvAttribute){.tag = tag, .text = {copy, text.size}});
}

static bool attribute(Assembler *as) {
  uint64_t tag = 0;
  if (!attribute_tag(as, &tag) || !lex_expect(&as->lex, ','))
    return false;
  int64_t number;
  if (tag % 2 == 0)
    return asm_number(as, &number) &&
           set_attribute(as, (RvAttribute){.tag = tag, .number = (uint64_t)number});
  const char *start = as->lex.at;
  Str text;
  if (!asm_string(as, &text))
    return false;
  if (tag != TAG_ARCH)
    return set_text_attribute(as, tag, text);
  if (!set_arch(as, text, lex_span(&as->lex, lex_since(&as->lex, start))))
    return false;
  apply_options(as);
  return true;
}

static bool variant_cc(Assembler *as) {
  SymbolId symbol;
  if (!asm_symbol(as, &symbol))
    return false;
  object_symbol(as->object, symbol)->other |= STO_RISCV_VARIANT_CC;
  return true;
}

static bool module_offset(Assembler *as, unsigned size) {
  Expr value;
  if (!asm_expression(as, &value))
    return false;
  object_begin_statement(as->object, CONTENT_DATA, as->where);
  asm_fixup(as, size == 4 ? R_RISCV_TLS_DTPREL32 : R_RISCV_TLS_DTPREL64, value, as->where);
  emit_value(asm_emitter(as), 0, size);
  return true;
}

static bool dtprelword(Assembler *as) {
  return module_offset(as, 4);
}

static bool dtpreldword(Assembler *as) {
  return module_offset(as, 8);
}

static const struct {
  char name[16];
  bool (*run)(Assembler *as);
} directives[] = {
    {".option", option},         {".attribute", attribute},   {".insn", rv_insn_directive},
    {".variant_cc", variant_cc}, {".dtprelword", dtprelword}, {".dtpreldword", dtpreldword},
};

AsmResult rv_directive(Assembler *as, Str name) {
  for (size_t i = 0; i < COUNT_OF(directives); i++)
    if (is(name, directives[i].name))
      return directives[i].run(as);
  return ASM_UNKNOWN;
}

void rv_offer_directives(Nearest *nearest) {
  for (size_t i = 0; i < COUNT_OF(directives); i++)
    nearest_offer(nearest, str_from(directives[i].name));
}

// Without -mabi, doubles go in floating-point registers if there are any.
static bool set_abi_flags(Assembler *as) {
  const RvState *state = rv_state(as);
  const char *abi = as->options->mabi;
  const char *model = state->word_bytes == 4 ? "ilp32" : "lp64";
  const char *suffix = state->extensions & RV_EXT_D ? "d" : state->extensions & RV_EXT_E ? "e" : "";
  if (abi)
    suffix = str_starts_with(str_from(abi), str_from(model)) ? abi + strlen(model) : "?";
  static const struct {
    char suffix[2];
    uint32_t flags, needs;
  } abis[] = {{"", 0, 0},
              {"f", EF_RISCV_FLOAT_ABI_SINGLE, RV_EXT_F},
              {"d", EF_RISCV_FLOAT_ABI_DOUBLE, RV_EXT_D},
              {"e", EF_RISCV_RVE, 0}};
  for (size_t i = 0; i < COUNT_OF(abis); i++) {
    if (strcmp(suffix, abis[i].suffix) != 0)
      continue;
    as->object->elf_flags |= abis[i].flags;
    return (abis[i].needs & ~state->extensions) == 0 ||
           diag_error(as->diags, (SourceSpan){0}, "-mabi=%s needs the '%s' extension", abi, suffix);
  }
  diag_error(as->diags, (SourceSpan){0}, "-mabi=%s is not an ABI of RV%d", abi,
             8 * state->word_bytes);
  return diag_hint(as->diags, "use %s, %sf or %sd", model, model, model);
}

// An attribute that has its default, 0 or nothing, is left out.
static void emit_attribute_list(Emitter *out, const RvState *state) {
  for (size_t i = 0; i < state->attributes.count; i++) {
    const RvAttribute *item = &state->attributes.items[i];
    if (item->number == 0 && item->text.size == 0)
      continue;
    emit_uleb(out, item->tag);
    emit_bytes(out, item->text.data, item->text.size);
    emit_uleb(out, item->number);  // After a text, its NUL.
  }
}

// The section is a version letter and then one part for the vendor "riscv", which holds one part
// for the whole file. Each part's length counts itself.
static void emit_attributes(Assembler *as) {
  static const char vendor[] = "riscv";
  SectionSpec spec = {.name = STR(".riscv.attributes"), .type = SHT_RISCV_ATTRIBUTES};
  SectionId section = object_section(as->object, &spec);
  Emitter *out = &as->object->sections.items[section]->emitter;
  Emitter list;
  emit_init(&list, out->target, rv_state(as)->word_bytes);
  emit_attribute_list(&list, rv_state(as));
  uint32_t file_size = 1 + 4 + (uint32_t)emit_place(&list).offset;
  emit_value(out, 'A', 1);
  emit_u32(out, 4 + sizeof vendor + file_size);
  emit_bytes(out, vendor, sizeof vendor);
  emit_value(out, TAG_FILE, 1);
  emit_u32(out, file_size);
  if (list.failed)
    emit_out_of_memory(out);
  emit_append(out, &list);
}

bool rv_finish(Assembler *as) {
  if (!set_abi_flags(as))
    return false;
  if (as->options->is_for_running)
    return true;
  Text arch = {0};
  rv_arch_print(&rv_state(as)->options.arch, &arch);
  bool is_set = arch.failed ? diag_out_of_memory(as->diags)
                            : set_text_attribute(as, TAG_ARCH, text_view(&arch));
  text_free(&arch);
  if (is_set)
    emit_attributes(as);
  return is_set;
}
