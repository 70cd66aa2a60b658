#include "base/text.h"

#include <stdio.h>

void text_vprintf(Text *text, const char *format, va_list arguments) {
  if (!text_reserve(text, 64))
    return;
  va_list again;
  va_copy(again, arguments);
  size_t room = text->capacity - text->count;
  int size = vsnprintf(text->items + text->count, room, format, arguments);
  if (size < 0)
    text->failed = true;
  else if ((size_t)size >= room && text_reserve(text, (size_t)size))
    vsnprintf(text->items + text->count, (size_t)size + 1, format, again);
  va_end(again);
  if (!text->failed)
    text->count += (size_t)size;
}

void text_printf(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(text, format, arguments);
  va_end(arguments);
}

const char *text_string(Text *text) {
  if (!text_reserve(text, 0))
    return "";
  text->items[text->count] = '\0';
  return text->items;
}

void text_free(Text *text) {
  free(text->items);
  *text = (Text){0};
}
