// Reads registers by every name that they have, those given by `.req` included.

#include "isa/a64/parser.h"
#include "isa/a64/spelling.h"

enum { MAX_NAME_SIZE = 128, FORGOTTEN = UINT8_MAX, DWARF_V0 = 64 };

A64Shape a64_vector_shape(Str name) {
  uint64_t key = name_key(name.data, name.size);
  for (unsigned shape = A64_SHAPE_COUNT; name.size > 0 && shape-- > A64_GROUP_SCALAR;)
    if (load_le(a64_shape_names[shape], 8) == key)
      return shape;
  return A64_SHAPE_NONE;
}

static bool find_numbered(Str name, A64Register *reg) {
  static const uint8_t shapes[26] = {['x' - 'a'] = A64_SHAPE_X, ['w' - 'a'] = A64_SHAPE_W,
                                     ['b' - 'a'] = A64_SHAPE_B, ['h' - 'a'] = A64_SHAPE_H,
                                     ['s' - 'a'] = A64_SHAPE_S, ['d' - 'a'] = A64_SHAPE_D,
                                     ['q' - 'a'] = A64_SHAPE_Q};
  unsigned letter = (unsigned)(name.data[0] | 0x20) - 'a';
  unsigned number = (unsigned)(name.data[1] - '0');
  if (letter >= 26 || number > 9 || (!shapes[letter] && letter != 'v' - 'a'))
    return false;
  if (name.size == 3 && number > 0 && char_is(name.data[2], CHAR_DIGIT))
    number = number * 10 + (unsigned)(name.data[2] - '0');
  else if (name.size != 2)
    return false;
  bool is_general = a64_is_general(shapes[letter]);
  *reg = (A64Register){is_general ? A64_OPERAND_GENERAL : A64_OPERAND_SIMD, shapes[letter],
                       (uint8_t)number};
  return number < (is_general ? 31U : 32U);
}

static bool find_special(Str name, A64Register *reg) {
  static const struct {
    A64Word name;
    uint8_t shape, number;
  } specials[] = {{"sp", A64_SHAPE_X, A64_SP},  {"wzr", A64_SHAPE_W, A64_ZR},
                  {"xzr", A64_SHAPE_X, A64_ZR}, {"wsp", A64_SHAPE_W, A64_SP},
                  {"lr", A64_SHAPE_X, 30},      {"fp", A64_SHAPE_X, 29},
                  {"ip0", A64_SHAPE_X, 16},     {"ip1", A64_SHAPE_X, 17}};
  uint64_t key = name_key(name.data, name.size);
  for (size_t i = 0; i < COUNT_OF(specials); i++) {
    if (load_le(specials[i].name, 8) == key) {
      *reg = (A64Register){A64_OPERAND_GENERAL, specials[i].shape, specials[i].number};
      return true;
    }
  }
  return false;
}

static Str in_small_letters(Str name, char *buffer) {
  for (size_t i = 0; i < name.size; i++)
    buffer[i] = name.data[i] >= 'A' && name.data[i] <= 'Z' ? name.data[i] | 0x20 : name.data[i];
  return (Str){buffer, name.size};
}

// NULL unless `.req` has given the name.
static A64Register *find_named(const Assembler *as, Str name) {
  A64State *state = a64_state(as);
  char buffer[MAX_NAME_SIZE];
  if (state->registers.count == 0 || name.size > sizeof buffer)
    return NULL;
  NameId id = names_find(&state->register_names, in_small_letters(name, buffer));
  return id == NO_NAME || state->registers.items[id].type == FORGOTTEN
             ? NULL
             : &state->registers.items[id];
}

static bool find_register(const Assembler *as, Str name, A64Register *reg) {
  if (find_numbered(name, reg) || find_special(name, reg))
    return true;
  const A64Register *named = find_named(as, name);
  if (named)
    *reg = *named;
  return named;
}

bool a64_take_other_register(Assembler *as, A64Register *reg) {
  Str name = lex_peek_name(&as->lex);
  if (name.size == 0)
    return false;
  if (!find_register(as, name, reg)) {
    const char *end = name.data + name.size;
    const char *dot = end - 1;
    while (dot > name.data && *dot != '.')
      dot--;
    if (dot == name.data || !find_register(as, str_between(name.data, dot), reg) || reg->shape)
      return false;
    // `v0.s` differs from `s0` only by the lane that has to follow it.
    reg->shape = a64_vector_shape(str_between(dot + 1, end));
    reg->type = a64_is_vector(reg->shape) ? A64_OPERAND_SIMD : A64_OPERAND_LANE;
    if (!reg->shape)
      return false;
  }
  lex_take(&as->lex, name);
  return true;
}

bool a64_name_register(Assembler *as, Str name) {
  A64State *state = a64_state(as);
  A64Register reg;
  A64Register before;
  if (!a64_take_register(as, &reg))
    return lex_expected(&as->lex, "a register");
  if (name.size > MAX_NAME_SIZE)
    return lex_error(&as->lex, name, "a register's name can have at most %d characters",
                     MAX_NAME_SIZE);
  if (find_register(as, name, &before)) {
    if (memcmp(&before, &reg, sizeof reg) != 0)
      diag_warning(as->diags, lex_span(&as->lex, name),
                   "'%.*s' already names another register, and goes on doing so", STR_ARGS(name));
    return true;
  }
  char *copy = arena_alloc(&as->object->arena, name.size);
  NameId id = copy && VEC_RESERVE(&state->registers, 1)
                  ? names_intern(&state->register_names, in_small_letters(name, copy))
                  : NO_NAME;
  if (id == NO_NAME)
    return diag_out_of_memory(as->diags);
  state->registers.count += id == state->registers.count;
  state->registers.items[id] = reg;
  return true;
}

bool a64_forget_register(Assembler *as) {
  A64Register *named = find_named(as, lex_peek_name(&as->lex));
  if (!named)
    return lex_expected(&as->lex, "a name that .req has given");
  named->type = FORGOTTEN;
  lex_name(&as->lex);
  return true;
}

bool a64_dwarf_register(Assembler *as, unsigned *number) {
  const char *start = as->lex.at;
  A64Register reg;
  if (!a64_take_register(as, &reg))
    return false;
  if (reg.type == A64_OPERAND_GENERAL && reg.number == A64_ZR) {
    as->lex.at = start;
    return false;
  }
  *number = reg.type != A64_OPERAND_GENERAL ? DWARF_V0 + reg.number
            : reg.number == A64_SP          ? 31
                                            : reg.number;
  return true;
}
