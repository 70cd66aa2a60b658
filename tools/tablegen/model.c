// Errors, memory and strings for the rest of the generator.

#include "model.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

void fail(const Model *model, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s:%u: error: ", model->place.file, model->place.line);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _Exit(EXIT_FAILURE);
}

size_t next_index(const Model *model, size_t *count, size_t capacity, const char *what) {
  if (*count == capacity)
    fail(model, "%s has room for only %zu", what, capacity);
  return (*count)++;
}

void *allocate(Model *model, size_t size) {
  void *memory = arena_alloc(&model->arena, size);
  if (!memory)
    fail(model, "out of memory");
  return memory;
}

char *formatted(Model *model, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = allocate(model, size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

bool same(const char *a, const char *b) {
  return strcmp(a, b) == 0;
}

Words split(Model *model, const char *text, const char *separators) {
  Words words = {0};
  char *rest = NULL;
  for (char *word = strtok_r(formatted(model, "%s", text), separators, &rest); word;
       word = strtok_r(NULL, separators, &rest))
    *APPEND(model, words) = word;
  return words;
}

const char *value_of(const char *word, const char *key) {
  size_t size = strlen(key);
  return strncmp(word, key, size) == 0 && word[size] == '=' ? word + size + 1 : NULL;
}

const char *identifier(Model *model, const char *text, int (*change_case)(int)) {
  char *copy = formatted(model, "%s", text);
  for (char *c = copy; *c; c++)
    *c = isalnum((unsigned char)*c) ? (char)change_case((unsigned char)*c) : '_';
  return copy;
}

size_t intern(Model *model, Names *names, const char *name) {
  for (size_t i = 0; i < names->count; i++)
    if (same(names->items[i], name))
      return i;
  *APPEND(model, *names) = name;
  return names->count - 1;
}

const char *binding_of(const Model *model, const Bindings *bindings, const char *name) {
  for (size_t i = 0; i < bindings->count; i++)
    if (same(bindings->items[i].name, name))
      return bindings->items[i].value;
  fail(model, "there is no variable %s here", name);
}

const char *substitute(Model *model, const char *text, const Bindings *bindings) {
  const char *open = strchr(text, '{');
  if (!open)
    return text;
  const char *close = strchr(open, '}');
  if (!close)
    fail(model, "a { is not closed in %s", text);
  const char *name = formatted(model, "%.*s", STR_ARGS(str_between(open + 1, close)));
  return formatted(model, "%.*s%s%s", STR_ARGS(str_between(text, open)),
                   bindings ? binding_of(model, bindings, name) : "",
                   substitute(model, close + 1, bindings));
}
