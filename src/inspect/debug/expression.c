#include "inspect/debug/expression.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "asm/lexer.h"
#include "ir/flags.h"

enum { MOST_TERMS = 256, MOST_NESTING = 64, LONGEST_NUMBER = 70 };

// The longer spellings come first.
#define BINARY_OPERATORS(X)                                                      \
  X(OR_ELSE, "||", 1, a || b)                                                    \
  X(AND_ALSO, "&&", 2, a &&b)                                                    \
  X(EQUAL, "==", 6, a == b)                                                      \
  X(UNEQUAL, "!=", 6, a != b)                                                    \
  X(AT_MOST, "<=", 7, (int64_t)a <= (int64_t)b)                                  \
  X(AT_LEAST, ">=", 7, (int64_t)a >= (int64_t)b)                                 \
  X(LEFT, "<<", 8, a << b % 64)                                                  \
  X(RIGHT, ">>", 8, (int64_t)a >> b % 64)                                        \
  X(OR, "|", 3, a | b)                                                           \
  X(XOR, "^", 4, a ^ b)                                                          \
  X(AND, "&", 5, a &b)                                                           \
  X(LESS, "<", 7, (int64_t)a < (int64_t)b)                                       \
  X(GREATER, ">", 7, (int64_t)a > (int64_t)b)                                    \
  X(ADD, "+", 9, a + b)                                                          \
  X(SUBTRACT, "-", 9, a - b)                                                     \
  X(MULTIPLY, "*", 10, a *b)                                                     \
  X(DIVIDE, "/", 10, b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b)) \
  X(REMAINDER, "%", 10, b == UINT64_MAX ? 0 : (int64_t)a % (int64_t)b)

typedef enum {
#define X(name, spelling, precedence, result) TERM_##name,
  BINARY_OPERATORS(X)
#undef X
      TERM_NUMBER,
  TERM_REGISTER,
  TERM_PC,
  TERM_FLAGS,
  TERM_LOAD,
} TermKind;

static const struct {
  char spelling[3];
  uint8_t precedence;
} operators[] = {
#define X(name, spelling, precedence, result) {spelling, precedence},
    BINARY_OPERATORS(X)
#undef X
};

static bool find_register(const Isa *isa, Str name, RegisterView *view) {
  for (size_t i = 0; i < isa->register_count && name.size > 0; i++) {
    const IsaRegister *reg = &isa->registers[i];
    if (str_equal_ignoring_case(name, str_from(reg->name)) ||
        str_equal_ignoring_case(name, str_from(reg->other_name))) {
      bool is_zero = strcmp(reg->name, "zero") == 0 || strcmp(reg->other_name, "xzr") == 0;
      *view = (RegisterView){reg->var, reg->bytes, is_zero};
      return true;
    }
  }
  return false;
}

bool register_view_named(const Isa *isa, Str name, RegisterView *view) {
  static const struct {
    char letter, whole;
    uint8_t bytes;
  } parts[] = {{'w', 'x', 4}, {'s', 'v', 4}, {'d', 'v', 8}, {'q', 'v', 16}};
  if (str_starts_with(name, STR("$")))
    name = (Str){name.data + 1, name.size - 1};
  if (find_register(isa, name, view))
    return true;
  if (str_equal_ignoring_case(name, STR("fp")) && isa->convention.frame != NO_VAR) {
    *view = (RegisterView){isa->convention.frame, isa->word_bytes, false};
    return true;
  }
  for (size_t i = 0; i < COUNT_OF(parts) && name.size >= 2 && name.size <= 3; i++) {
    char whole[] = {parts[i].whole, name.data[1], name.data[name.size - 1]};
    if (tolower((uint8_t)name.data[0]) == parts[i].letter &&
        find_register(isa, (Str){whole, name.size}, view)) {
      view->bytes = parts[i].bytes;
      return true;
    }
  }
  return false;
}

void *register_storage(CpuState *cpu, IrVar var) {
  return var < IR_VECTOR_VARS ? (void *)&cpu->general[var] : &cpu->vector[var - IR_VECTOR_VARS];
}

uint64_t register_value(const CpuState *cpu, RegisterView view) {
  return load_le(register_storage((CpuState *)cpu, view.var), min_u64(view.bytes, 8));
}

bool find_label(const Process *process, Str name, uint64_t *address) {
  const ImageSymbol *symbol = image_find_symbol(process->image, name);
  if (!symbol && process->options.personality->is_apple && str_starts_with(name, STR("_")))
    return find_label(process, (Str){name.data + 1, name.size - 1}, address);
  bool has_builtins = process->runtime && !process->options.is_executable;
  *address = symbol         ? symbol->address
             : has_builtins ? builtin_address(name, process->machine->isa->word_bytes)
                            : 0;
  return symbol || *address;
}

// Parsing ----------------------------------------------------------------------------------------

typedef struct {
  Expression *expression;
  const Process *process;
  Str rest;
  Text *error;
  unsigned depth;
} Parser;

PRINTF_LIKE(2) static bool fail(Text *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (error)
    text_vprintf(error, format, arguments);
  va_end(arguments);
  return false;
}

static Str take_bytes(Parser *p, size_t size) {
  Str taken = {p->rest.data, size};
  p->rest = str_trim((Str){p->rest.data + size, p->rest.size - size});
  return taken;
}

static bool take(Parser *p, const char *spelling) {
  return str_starts_with(p->rest, str_from(spelling)) && take_bytes(p, strlen(spelling)).size;
}

static bool add(Parser *p, Term term) {
  if (p->expression->count == MOST_TERMS)
    return fail(p->error, "an expression may have at most %d parts", MOST_TERMS);
  return VEC_PUSH(p->expression, term) || fail(p->error, "out of memory");
}

static bool add_operator(Parser *p, TermKind kind) {
  return add(p, (Term){.kind = kind});
}

static bool add_number(Parser *p, uint64_t number) {
  return add(p, (Term){.kind = TERM_NUMBER, .number = number});
}

static bool parse_binary(Parser *p, unsigned least_precedence);

static bool parse_enclosed(Parser *p, const char *closing) {
  return parse_binary(p, 1) && (take(p, closing) || fail(p->error, "a '%s' is missing", closing));
}

static bool add_load(Parser *p, unsigned bytes) {
  return add(p, (Term){.kind = TERM_LOAD, .view.bytes = (uint8_t)bytes});
}

static bool parse_number(Parser *p, Str word) {
  char digits[LONGEST_NUMBER], *end;
  snprintf(digits, sizeof digits, "%.*s", STR_ARGS(word));
  bool is_binary = strncasecmp(digits, "0b", 2) == 0;
  int base = is_binary ? 2 : strncasecmp(digits, "0x", 2) == 0 ? 16 : 10;
  errno = 0;
  uint64_t number = strtoull(digits + (is_binary ? 2 : 0), &end, base);
  if (errno || end != digits + word.size)
    return fail(p->error, "'%.*s' isn't a whole number of 64 bits", STR_ARGS(word));
  return add_number(p, number);
}

static bool fail_on_name(const Parser *p, Str name) {
  const Image *image = p->process->image;
  Nearest nearest = {.word = name};
  for (size_t i = 0; i < image->symbols.count; i++)
    nearest_offer(&nearest, image->symbols.items[i].name);
  fail(p->error, "there is no register or label named '%.*s'", STR_ARGS(name));
  return nearest.best.size && fail(p->error, "; did you mean '%.*s'?", STR_ARGS(nearest.best));
}

static bool parse_name(Parser *p, Str name) {
  static const char sizes[][6] = {"byte", "half", "word", "dword"};
  const Isa *isa = p->process->machine->isa;
  for (size_t i = 0; i < COUNT_OF(sizes); i++)
    if (str_equal(name, str_from(sizes[i])) && take(p, "["))
      return parse_enclosed(p, "]") && add_load(p, 1U << i);
  Term term = {.kind = TERM_REGISTER};
  if (register_view_named(isa, name, &term.view))
    return add(p, term);
  Str bare = name.data[0] == '$' ? (Str){name.data + 1, name.size - 1} : name;
  if (str_equal_ignoring_case(bare, STR("pc")))
    return add_operator(p, TERM_PC);
  if (find_label(p->process, name, &term.number))
    return add_number(p, term.number);
  if (isa->has_flags && str_equal_ignoring_case(bare, STR("flags")))
    return add_operator(p, TERM_FLAGS);
  return fail_on_name(p, name);
}

static bool parse_word(Parser *p) {
  if (p->rest.size >= 3 && p->rest.data[0] == '\'' && p->rest.data[2] == '\'')
    return add_number(p, (uint8_t)take_bytes(p, 3).data[1]);
  size_t size = 0;
  while (size < p->rest.size &&
         (char_is(p->rest.data[size], CHAR_NAME) || p->rest.data[size] == '$'))
    size++;
  if (size == 0)
    return p->rest.size ? fail(p->error, "expected a value at '%.*s'", STR_ARGS(p->rest))
                        : fail(p->error, "a value is missing");
  Str word = take_bytes(p, size);
  return char_is(word.data[0], CHAR_DIGIT) ? parse_number(p, word) : parse_name(p, word);
}

static bool parse_operand(Parser *p);

static bool parse_unary(Parser *p) {
  unsigned word_bytes = p->process->machine->isa->word_bytes;
  if (take(p, "("))
    return parse_enclosed(p, ")");
  if (take(p, "["))
    return parse_enclosed(p, "]") && add_load(p, word_bytes);
  if (take(p, "*"))
    return parse_operand(p) && add_load(p, word_bytes);
  if (take(p, "-"))
    return add_number(p, 0) && parse_operand(p) && add_operator(p, TERM_SUBTRACT);
  if (take(p, "~"))
    return add_number(p, UINT64_MAX) && parse_operand(p) && add_operator(p, TERM_XOR);
  if (take(p, "!"))
    return add_number(p, 0) && parse_operand(p) && add_operator(p, TERM_EQUAL);
  return take(p, "#") || take(p, "&") ? parse_operand(p) : parse_word(p);
}

static bool parse_operand(Parser *p) {
  if (++p->depth > MOST_NESTING)
    return fail(p->error, "an expression may be nested at most %d deep", MOST_NESTING);
  bool is_parsed = parse_unary(p);
  p->depth--;
  return is_parsed;
}

static bool parse_binary(Parser *p, unsigned least_precedence) {
  if (!parse_operand(p))
    return false;
  for (;;) {
    size_t kind = 0;
    while (kind < COUNT_OF(operators) &&
           !str_starts_with(p->rest, str_from(operators[kind].spelling)))
      kind++;
    if (kind == COUNT_OF(operators) || operators[kind].precedence < least_precedence)
      return true;
    take(p, operators[kind].spelling);
    if (!parse_binary(p, operators[kind].precedence + 1U) || !add_operator(p, (TermKind)kind))
      return false;
  }
}

bool expression_parse(Expression *expression, const Process *process, Str *text, Text *error) {
  expression->count = 0;
  Parser parser = {expression, process, str_trim(*text), error, 0};
  bool is_parsed = parse_binary(&parser, 1);
  *text = parser.rest;
  return is_parsed;
}

// Evaluating -------------------------------------------------------------------------------------

static uint64_t apply(TermKind kind, uint64_t a, uint64_t b) {
  switch (kind) {
#define X(name, spelling, precedence, result) \
  case TERM_##name:                           \
    return (uint64_t)(result);
    BINARY_OPERATORS(X)
#undef X
    default:
      return 0;
  }
}

// Bytes and halves are unsigned, as text is.
static uint64_t extend(uint64_t value, unsigned bytes) {
  return bytes == 4 ? (uint64_t)sign_extend(value, 32) : value;
}

static uint64_t leaf_value(const Term *term, const CpuState *cpu) {
  if (term->kind == TERM_REGISTER)
    return extend(register_value(cpu, term->view), term->view.bytes);
  return term->kind == TERM_PC      ? cpu->pc
         : term->kind == TERM_FLAGS ? flags_of_state(cpu)
                                    : term->number;
}

bool expression_evaluate(const Expression *expression, Machine *machine, uint64_t *value,
                         Text *error) {
  unsigned word_bytes = machine->isa->word_bytes;
  uint64_t below[MOST_TERMS], top = 0;
  size_t count = 0;
  for (const Term *term = expression->items; term < expression->items + expression->count; term++) {
    if (term->kind == TERM_LOAD) {
      uint64_t address = top & low_mask(8 * word_bytes), loaded = 0;
      if (!memory_peek(&machine->memory, address, &loaded, term->view.bytes))
        return fail(error, "there is no memory at 0x%" PRIx64, address);
      top = extend(loaded, term->view.bytes);
    } else if (term->kind >= TERM_NUMBER) {
      below[count++] = top;
      top = leaf_value(term, &machine->cpu);
    } else if (top == 0 && (term->kind == TERM_DIVIDE || term->kind == TERM_REMAINDER)) {
      return fail(error, "division by zero");
    } else if (count > 0) {
      top = apply(term->kind, below[--count], top);
    }
    top = extend(top, word_bytes);
  }
  *value = top;
  return true;
}

bool expression_target(const Expression *expression, Machine *machine, Target *target,
                       Text *error) {
  const Term *last = &VEC_LAST(expression);
  *target = (Target){.kind = last->kind == TERM_REGISTER ? TARGET_REGISTER
                             : last->kind == TERM_PC     ? TARGET_PC
                             : last->kind == TERM_FLAGS  ? TARGET_FLAGS
                             : last->kind == TERM_LOAD   ? TARGET_MEMORY
                                                         : TARGET_NONE,
                     .view = last->view};
  Expression address = {expression->items, expression->count - (last->kind == TERM_LOAD), 0};
  bool is_known = expression_evaluate(&address, machine, &target->address, error);
  target->address &= low_mask(8U * machine->isa->word_bytes);
  return is_known;
}
