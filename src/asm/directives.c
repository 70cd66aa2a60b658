// The table of directives, and those that belong to no larger family.

#include <inttypes.h>

#include "asm/apple.h"
#include "asm/pass.h"

static bool directive_ignore(Pass *pass, int variant) {
  (void)variant;
  lex_rest(&pass->as.lex);
  return true;
}

// The variant is a DiagSeverity.
static bool directive_message(Pass *pass, int variant) {
  Str text = STR("");
  if (!lex_at_end(&pass->as.lex) && !asm_string(&pass->as, &text))
    return false;
  if (text.size == 0 || text.data[0] == '\0')
    text = variant == DIAG_ERROR     ? STR("the source asks for an error here")
           : variant == DIAG_WARNING ? STR("the source asks for a warning here")
                                     : STR("(an empty message)");
  if (variant == DIAG_ERROR)
    return diag_error(pass->as.diags, pass->as.where, "%.*s", STR_ARGS(text));
  if (variant == DIAG_WARNING)
    diag_warning(pass->as.diags, pass->as.where, "%.*s", STR_ARGS(text));
  else
    diag_log(pass->as.diags, DIAG_INFO, "%.*s", STR_ARGS(text));
  return true;
}

static bool directive_fail(Pass *pass, int variant) {
  enum { LEAST_WARNING = 500 };
  (void)variant;
  int64_t number;
  if (!asm_number(&pass->as, &number))
    return false;
  if (number < LEAST_WARNING)
    return diag_error(pass->as.diags, pass->as.where, "the source fails with %" PRId64, number);
  diag_warning(pass->as.diags, pass->as.where, "the source fails with %" PRId64, number);
  return true;
}

enum {
  DATA = DIRECTIVE_DATA,
  LIST = DIRECTIVE_DATA | DIRECTIVE_LIST,
  DEBUG = DIRECTIVE_DEBUG,
  FLOW = DIRECTIVE_FLOW,
  APPLE = 1 << DIALECT_APPLE,
  SIMULATORS = 1 << DIALECT_RARS | 1 << DIALECT_VENUS,
};

// clang-format off
#define ROW(name, handler, variant, flags) {name, directive_##handler, variant, flags, 0}
#define ONLY(dialects, name, handler, variant, flags) \
  {name, directive_##handler, variant, flags, dialects}

// Of two rows with one name, the first that the dialect has counts.
static const Directive directives[] = {
    ONLY(SIMULATORS, ".eqv",    equivalence, 0, 0),
    ONLY(SIMULATORS, ".import", import,      0, 0),
    ONLY(SIMULATORS, ".asciiz", strings,     1 | STRING_WITH_NUL, LIST),
    ONLY(SIMULATORS, ".end_macro", end_macro, MACRO_RARS, 0),

    ONLY(APPLE, ".zerofill",                zerofill,      0, 0),
    ONLY(APPLE, ".tbss",                    common,        true, 0),
    ONLY(APPLE, ".const",                   constants,     0, 0),
    ONLY(APPLE, ".cstring",                 constants,     0, 0),
    ONLY(APPLE, ".literal4",                constants,     0, 0),
    ONLY(APPLE, ".literal8",                constants,     0, 0),
    ONLY(APPLE, ".literal16",               constants,     0, 0),
    ONLY(APPLE, ".const_data",              known_section, SECTION_DATA, 0),
    ONLY(APPLE, ".static_data",             known_section, SECTION_DATA, 0),
    ONLY(APPLE, ".private_extern",          binding,       STB_GLOBAL, 0),
    ONLY(APPLE, ".weak_definition",         binding,       STB_WEAK, 0),
    ONLY(APPLE, ".weak_def_can_be_hidden",  binding,       STB_WEAK, 0),
    ONLY(APPLE, ".weak_reference",          binding,       STB_WEAK, 0),
    ONLY(APPLE, ".endmacro",                end_macro,     MACRO_GNU, 0),
    ONLY(APPLE, ".alt_entry",               ignore,        0, 0),
    ONLY(APPLE, ".build_version",           ignore,        0, 0),
    ONLY(APPLE, ".data_region",             ignore,        0, 0),
    ONLY(APPLE, ".end_data_region",         ignore,        0, 0),
    ONLY(APPLE, ".ios_version_min",         ignore,        0, 0),
    ONLY(APPLE, ".linker_option",           ignore,        0, 0),
    ONLY(APPLE, ".loh",                     ignore,        0, 0),
    ONLY(APPLE, ".macosx_version_min",      ignore,        0, 0),
    ONLY(APPLE, ".no_dead_strip",           ignore,        0, 0),
    ONLY(APPLE, ".subsections_via_symbols", ignore,        0, 0),

    ROW(".byte",     integers, 1,  LIST),
    ROW(".dc.b",     integers, 1,  LIST),
    ROW(".2byte",    integers, 2,  LIST),
    ROW(".dc",       integers, 2,  LIST),
    ROW(".dc.w",     integers, 2,  LIST),
    ROW(".half",     integers, 2,  LIST),
    ROW(".hword",    integers, 2,  LIST),
    ROW(".short",    integers, 2,  LIST),
    ROW(".4byte",    integers, 4,  LIST),
    ROW(".dc.l",     integers, 4,  LIST),
    ROW(".int",      integers, 4,  LIST),
    ROW(".long",     integers, 4,  LIST),
    ROW(".word",     integers, 4,  LIST),
    ROW(".8byte",    integers, 8,  LIST),
    ROW(".dword",    integers, 8,  LIST),
    ROW(".quad",     integers, 8,  LIST),
    ROW(".xword",    integers, 8,  LIST),
    ROW(".octa",     integers, 16, LIST),
    ROW(".dc.a",     integers, 0,  LIST),
    ROW(".float16",  floats,   2,  LIST),
    ROW(".dc.s",     floats,   4,  LIST),
    ROW(".float",    floats,   4,  LIST),
    ROW(".single",   floats,   4,  LIST),
    ROW(".dc.d",     floats,   8,  LIST),
    ROW(".double",   floats,   8,  LIST),
    ROW(".ascii",    strings,  1,  LIST),
    ROW(".asciz",    strings,  1 | STRING_WITH_NUL, LIST),
    ROW(".string",   strings,  1 | STRING_WITH_NUL, LIST),
    ROW(".string8",  strings,  1 | STRING_WITH_NUL, LIST),
    ROW(".string16", strings,  2 | STRING_WITH_NUL, LIST),
    ROW(".string32", strings,  4 | STRING_WITH_NUL, LIST),
    ROW(".string64", strings,  8 | STRING_WITH_NUL, LIST),
    ROW(".sleb128",  leb128,   FILLER_SLEB, DATA),
    ROW(".uleb128",  leb128,   FILLER_ULEB, DATA),
    ROW(".skip",     space,    1, DATA),
    ROW(".space",    space,    1, DATA),
    ROW(".zero",     space,    1, DATA),
    ROW(".dcb.b",    space,    1, DATA),
    ROW(".ds.b",     space,    1, DATA),
    ROW(".dcb",      space,    2, DATA),
    ROW(".dcb.w",    space,    2, DATA),
    ROW(".ds",       space,    2, DATA),
    ROW(".ds.w",     space,    2, DATA),
    ROW(".dcb.l",    space,    4, DATA),
    ROW(".ds.l",     space,    4, DATA),
    ROW(".ds.s",     space,    4, DATA),
    ROW(".ds.d",     space,    8, DATA),
    ROW(".fill",     fill,     0, DATA),
    ROW(".incbin",   incbin,   0, DATA),
    ROW(".ident",    ident,    0, DEBUG),
    ROW(".nop",      nop,      0, 0),
    ROW(".reloc",    reloc,    0, 0),

    ROW(".text",        known_section, SECTION_TEXT, 0),
    ROW(".data",        known_section, SECTION_DATA, 0),
    ROW(".bss",         known_section, SECTION_BSS, 0),
    ROW(".section",     section,       false, 0),
    ROW(".sect",        section,       false, 0),
    ROW(".pushsection", section,       true, 0),
    ROW(".popsection",  pop_section,   0, 0),
    ROW(".previous",    previous,      0, 0),
    ROW(".subsection",  subsection,    0, 0),
    ROW(".struct",      struct,        0, 0),
    ROW(".offset",      struct,        0, 0),
    ROW(".org",         org,           0, 0),
    ROW(".ltorg",       pool,          0, 0),
    ROW(".pool",        pool,          0, 0),
    ROW(".align",       align,         1, 0),
    ROW(".p2align",     align,         1, 0),
    ROW(".p2alignw",    align,         2, 0),
    ROW(".p2alignl",    align,         4, 0),
    ROW(".balign",      align,         1 | ALIGN_IN_BYTES, 0),
    ROW(".balignw",     align,         2 | ALIGN_IN_BYTES, 0),
    ROW(".balignl",     align,         4 | ALIGN_IN_BYTES, 0),

    ROW(".set",       assign,     ASSIGN_SET, 0),
    ROW(".equ",       assign,     ASSIGN_SET, 0),
    ROW(".equiv",     assign,     ASSIGN_ONCE, 0),
    ROW(".eqv",       assign,     ASSIGN_LAZY, 0),
    ROW(".global",    binding,    STB_GLOBAL, 0),
    ROW(".globl",     binding,    STB_GLOBAL, 0),
    ROW(".xdef",      binding,    STB_GLOBAL, 0),
    ROW(".local",     binding,    STB_LOCAL, 0),
    ROW(".weak",      binding,    STB_WEAK, 0),
    ROW(".hidden",    visibility, STV_HIDDEN, 0),
    ROW(".internal",  visibility, STV_INTERNAL, 0),
    ROW(".protected", visibility, STV_PROTECTED, 0),
    ROW(".comm",      common,     false, 0),
    ROW(".common",    common,     false, 0),
    ROW(".lcomm",     common,     true, 0),
    ROW(".extern",    extern,     0, 0),
    ROW(".xref",      extern,     0, 0),
    ROW(".size",      size,       0, 0),
    ROW(".symver",    symver,     0, 0),
    ROW(".type",      type,       0, 0),
    ROW(".weakref",   weakref,    0, 0),

    ROW(".if",       if,    IF_ZERO | IF_NOT, FLOW),
    ROW(".ifne",     if,    IF_ZERO | IF_NOT, FLOW),
    ROW(".ifeq",     if,    IF_ZERO, FLOW),
    ROW(".iflt",     if,    IF_NEGATIVE, FLOW),
    ROW(".ifge",     if,    IF_NEGATIVE | IF_NOT, FLOW),
    ROW(".ifgt",     if,    IF_POSITIVE, FLOW),
    ROW(".ifle",     if,    IF_POSITIVE | IF_NOT, FLOW),
    ROW(".ifdef",    if,    IF_DEFINED, FLOW),
    ROW(".ifndef",   if,    IF_DEFINED | IF_NOT, FLOW),
    ROW(".ifnotdef", if,    IF_DEFINED | IF_NOT, FLOW),
    ROW(".ifb",      if,    IF_BLANK, FLOW),
    ROW(".ifnb",     if,    IF_BLANK | IF_NOT, FLOW),
    ROW(".ifc",      if,    IF_SAME_TEXT, FLOW),
    ROW(".ifnc",     if,    IF_SAME_TEXT | IF_NOT, FLOW),
    ROW(".ifeqs",    if,    IF_SAME_STRING, FLOW),
    ROW(".ifnes",    if,    IF_SAME_STRING | IF_NOT, FLOW),
    ROW(".else",     else,  false, FLOW),
    ROW(".elsec",    else,  false, FLOW),
    ROW(".elseif",   else,  true, FLOW),
    ROW(".endif",    endif, 0, FLOW),
    ROW(".endc",     endif, 0, FLOW),

    ROW(".macro",      macro,      0, 0),
    ROW(".endm",       end_macro,  MACRO_GNU, 0),
    ROW(".exitm",      exit,       0, FLOW),
    ROW(".mexit",      exit,       0, FLOW),
    ROW(".purgem",     purge,      0, 0),
    ROW(".altmacro",   alternate,  true, 0),
    ROW(".noaltmacro", alternate,  false, 0),
    ROW(".rept",       repeat,     0, FLOW),
    ROW(".rep",        repeat,     0, FLOW),
    ROW(".irp",        iterate,    false, FLOW),
    ROW(".irpc",       iterate,    true, FLOW),
    ROW(".irep",       iterate,    false, FLOW),
    ROW(".irepc",      iterate,    true, FLOW),
    ROW(".endr",       end_repeat, 0, 0),
    ROW(".include",    include,    0, 0),
    ROW(".end",        end,        0, 0),

    ROW(".abort",   message, DIAG_ERROR, 0),
    ROW(".err",     message, DIAG_ERROR, 0),
    ROW(".error",   message, DIAG_ERROR, 0),
    ROW(".warning", message, DIAG_WARNING, 0),
    ROW(".print",   message, DIAG_INFO, 0),
    ROW(".fail",    fail,    0, 0),

    ROW(".file", file, 0, DEBUG),
    ROW(".loc",  loc,  0, DEBUG),

    // Hints to the linker, and the layout of a printed listing.
    ROW(".addrsig",     ignore, 0, 0),
    ROW(".addrsig_sym", ignore, 0, 0),
    ROW(".eject",       ignore, 0, 0),
    ROW(".endfunc",     ignore, 0, 0),
    ROW(".func",        ignore, 0, 0),
    ROW(".list",        ignore, 0, 0),
    ROW(".nolist",      ignore, 0, 0),
    ROW(".psize",       ignore, 0, 0),
    ROW(".sbttl",       ignore, 0, 0),
    ROW(".title",       ignore, 0, 0),

    ROW(".cfi_startproc",         cfi_start,    0, DEBUG),
    ROW(".cfi_endproc",           cfi_end,      0, DEBUG),
    ROW(".cfi_def_cfa",           cfi_rule,     CFI_DEF_CFA, DEBUG),
    ROW(".cfi_def_cfa_offset",    cfi_rule,     CFI_DEF_CFA_OFFSET, DEBUG),
    ROW(".cfi_def_cfa_register",  cfi_rule,     CFI_DEF_CFA_REGISTER, DEBUG),
    ROW(".cfi_adjust_cfa_offset", cfi_rule,     CFI_ADJUST_CFA_OFFSET, DEBUG),
    ROW(".cfi_offset",            cfi_rule,     CFI_OFFSET, DEBUG),
    ROW(".cfi_rel_offset",        cfi_rule,     CFI_REL_OFFSET, DEBUG),
    ROW(".cfi_val_offset",        cfi_rule,     CFI_VAL_OFFSET, DEBUG),
    ROW(".cfi_register",          cfi_rule,     CFI_REGISTER, DEBUG),
    ROW(".cfi_restore",           cfi_rule,     CFI_RESTORE, DEBUG),
    ROW(".cfi_undefined",         cfi_rule,     CFI_UNDEFINED, DEBUG),
    ROW(".cfi_same_value",        cfi_rule,     CFI_SAME_VALUE, DEBUG),
    ROW(".cfi_remember_state",    cfi_rule,     CFI_REMEMBER_STATE, DEBUG),
    ROW(".cfi_restore_state",     cfi_rule,     CFI_RESTORE_STATE, DEBUG),
    ROW(".cfi_personality",       cfi_pointer,  true, DEBUG),
    ROW(".cfi_lsda",              cfi_pointer,  false, DEBUG),
    ROW(".cfi_label",             cfi_label,    0, DEBUG),
    ROW(".cfi_sections",          cfi_sections, 0, DEBUG),
    ROW(".cfi_escape",            cfi_rule,     CFI_ESCAPE, DEBUG),
    ROW(".cfi_signal_frame",      cfi_trait,    FRAME_SIGNAL, DEBUG),
    ROW(".cfi_return_column",     cfi_trait,    FRAME_RETURN_COLUMN, DEBUG),
    ROW(".cfi_window_save",       cfi_rule,     CFI_WINDOW_SAVE, DEBUG),
    ROW(".cfi_negate_ra_state",   cfi_rule,     CFI_WINDOW_SAVE, DEBUG),
    ROW(".cfi_b_key_frame",       cfi_trait,    FRAME_B_KEY, DEBUG),
};
// clang-format on

_Static_assert(COUNT_OF(directives) * 2 < DIRECTIVE_CACHE_SIZE, "the cache must never fill");

static bool has_name(const Directive *directive, Str name) {
  for (size_t at = 0; at <= name.size; at += 8)
    if (load_le(directive->name + at, 8) != name_key(name.data + at, name.size - at))
      return false;
  return true;
}

static bool is_in_dialect(const Directive *directive, Dialect dialect) {
  return directive->dialects == 0 || (directive->dialects >> dialect & 1);
}

const Directive *directive_search(Pass *pass, Str name) {
  if (name.size >= sizeof directives[0].name)
    return NULL;
  const Directive **slots = pass->directives.slots;
  size_t slot = directive_slot(name_key(name.data, name.size), name.size);
  for (; slots[slot]; slot = (slot + 1) % DIRECTIVE_CACHE_SIZE)
    if (has_name(slots[slot], name))
      return slots[slot];
  for (size_t i = 0; i < COUNT_OF(directives); i++)
    if (has_name(&directives[i], name) && is_in_dialect(&directives[i], pass->as.dialect))
      return slots[slot] = &directives[i];
  return NULL;
}

void directive_offer_names(const Pass *pass, Nearest *nearest) {
  for (size_t i = 0; i < COUNT_OF(directives); i++)
    if (is_in_dialect(&directives[i], pass->as.dialect))
      nearest_offer(nearest, str_from(directives[i].name));
}
