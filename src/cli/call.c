#include "cli/call.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/options.h"

typedef enum { SIGNED, UNSIGNED, POINTER, FLOAT, DOUBLE, STRING, NOTHING } ResultKind;

struct ResultType {
  char name[20];  // Without spaces.
  ResultKind kind;
  unsigned bits;  // 0 for a whole register.
};

static const ResultType types[] = {
    {"long", SIGNED, 0},
    {"longlong", SIGNED, 64},
    {"int", SIGNED, 32},
    {"short", SIGNED, 16},
    {"signedchar", SIGNED, 8},
    {"char", UNSIGNED, 8},
    {"unsignedlong", UNSIGNED, 0},
    {"unsignedlonglong", UNSIGNED, 64},
    {"unsigned", UNSIGNED, 32},
    {"unsignedint", UNSIGNED, 32},
    {"unsignedshort", UNSIGNED, 16},
    {"unsignedchar", UNSIGNED, 8},
    {"int64_t", SIGNED, 64},
    {"uint64_t", UNSIGNED, 64},
    {"int32_t", SIGNED, 32},
    {"uint32_t", UNSIGNED, 32},
    {"size_t", UNSIGNED, 0},
    {"bool", UNSIGNED, 8},
    {"float", FLOAT, 0},
    {"double", DOUBLE, 0},
    {"char*", STRING, 0},
    {"constchar*", STRING, 0},
    {"void*", POINTER, 0},
    {"void", NOTHING, 0},
};

static const char *skip_spaces(const char *at) {
  return at + strspn(at, " \t");
}

static const ResultType *parse_cast(const char **text) {
  const char *at = skip_spaces(*text);
  if (*at != '(')
    return &types[0];
  char name[sizeof types->name + 1] = {0};
  size_t size = 0;
  for (at++; *at && *at != ')'; at++)
    if (*at != ' ' && size < sizeof types->name)
      name[size++] = *at;
  *text = at + (*at == ')');
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if (strcmp(name, types[i].name) == 0)
      return &types[i];
  usage_error("--call: the cast must be to an integer type, float, double, char *, void * or void");
}

// Takes one character of a quoted text.
static char take_character(const char **text) {
  static const char letters[] = "ntr0abfv", meanings[] = "\n\t\r\0\a\b\f\v";
  const char *at = *text;
  *text += *at == '\\' && at[1] ? 2 : 1;
  if (*text == at + 1)
    return *at;
  if (at[1] == 'x' && isxdigit((unsigned char)at[2]) && isxdigit((unsigned char)at[3])) {
    *text += 2;
    return (char)strtol((char[]){at[2], at[3], '\0'}, NULL, 16);
  }
  const char *letter = strchr(letters, at[1]);
  return *(letter ? &meanings[letter - letters] : &at[1]);
}

// These return the text after what they took, or NULL.

static const char *take_quoted(const char *at, char **storage, TrineValue *value) {
  char quote = *at++;
  char *start = *storage;
  while (*at && *at != quote)
    *(*storage)++ = take_character(&at);
  *(*storage)++ = '\0';
  *value = quote == '"' ? trine_string(start) : trine_integer((uint8_t)*start);
  return *at && (quote == '"' || *storage == start + 2) ? at + 1 : NULL;
}

static const char *take_number(const char *at, TrineValue *value) {
  char *integer_end, *real_end;
  double real = strtod(at, &real_end);
  errno = 0;
  *value = trine_integer(*at == '-' ? strtoll(at, &integer_end, 0)
                                    : (int64_t)strtoull(at, &integer_end, 0));
  if (real_end == integer_end)
    return integer_end == at || errno ? NULL : integer_end + strspn(integer_end, "uUlL");
  if (strspn(at, "+-0123456789") == (size_t)(real_end - at))
    return NULL;  // As in 09, which is not octal.
  bool is_float = tolower((unsigned char)*real_end) == 'f';
  *value = is_float ? trine_float(strtof(at, NULL)) : trine_double(real);
  return real_end + is_float;
}

// Whether the text after a `(` is a list of values that ends the call.
static bool take_arguments(Call *call, const char *at, char *storage) {
  call->argument_count = 0;
  for (at = skip_spaces(at); *at != ')'; at = skip_spaces(at)) {
    if (call->argument_count == CALL_MAX_ARGUMENTS)
      usage_error("--call takes at most %d arguments", CALL_MAX_ARGUMENTS);
    if (call->argument_count > 0 && *at++ != ',')
      return false;
    at = skip_spaces(at);
    TrineValue *value = &call->arguments[call->argument_count++];
    at = *at == '"' || *at == '\'' ? take_quoted(at, &storage, value) : take_number(at, value);
    if (!at)
      return false;
  }
  return *skip_spaces(at + 1) == '\0';
}

void call_parse(Call *call, const char *text) {
  *call = (Call){.has_cast = *skip_spaces(text) == '('};
  call->type = parse_cast(&text);
  text = skip_spaces(text);
  size_t size = strlen(text);
  call->name = call->storage = calloc(2, size + 1);
  if (!call->storage)
    usage_error("--call is too long");
  // A C++ name has parentheses of its own: add(long, long)(1, 2).
  const char *open = strchr(text, '(');
  bool has_list = open != NULL;
  while (open && !take_arguments(call, open + 1, call->storage + size + 1))
    open = strchr(open + 1, '(');
  size = open ? (size_t)(open - text) : size;
  while (size > 0 && text[size - 1] == ' ')
    size--;
  if (size == 0 || (has_list && !open))
    usage_error(
        "--call takes a name with integers, floats or strings, as in 'f(1, 2.5, \"text\")'");
  memcpy(call->storage, text, size);
}

void call_free(Call *call) {
  free(call->storage);
}

// With the fewest digits that read back the same.
static void print_real(FILE *stream, double value, bool is_float) {
  char text[32];
  for (int digits = is_float ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, value);
    if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == value)
      break;
  }
  fprintf(stream, "%s\n", text);
}

bool call_may_give_int(const Call *call, const TrineStop *stop) {
  return !call->has_cast && stop->result.integer > INT32_MAX && stop->result.integer <= UINT32_MAX;
}

void call_print_result(const Call *call, const TrineMachine *machine, const TrineStop *stop,
                       FILE *stream) {
  TrineRegisterInfo info;
  trine_machine_register_info(machine, 0, &info);
  unsigned spare = 64 - (call->type->bits ? call->type->bits : (unsigned)info.size * 8);
  uint64_t high = (uint64_t)stop->result.integer << spare;
  ResultKind kind = call->type->kind;
  const char *string =
      kind == STRING ? trine_machine_argument(machine, TRINE_STRING, 0).string : NULL;
  if (string)
    fprintf(stream, "%s\n", string);
  else if (kind == SIGNED)
    fprintf(stream, "%" PRId64 "\n", (int64_t)high >> spare);
  else if (kind == UNSIGNED)
    fprintf(stream, "%" PRIu64 "\n", high >> spare);
  else if (kind == FLOAT || kind == DOUBLE)
    print_real(stream, kind == FLOAT ? stop->result.as_float : stop->result.as_double,
               kind == FLOAT);
  else if (kind != NOTHING)
    fprintf(stream, "0x%" PRIx64 "\n", high >> spare);
}
