// --call: a function call as C writes it, and its result.
#pragma once

#include <stdio.h>
#include <trine/trine.h>

enum { CALL_MAX_ARGUMENTS = 32 };

typedef struct ResultType ResultType;

typedef struct {
  const ResultType *type;
  bool has_cast;
  const char *name;
  TrineValue arguments[CALL_MAX_ARGUMENTS];
  size_t argument_count;
  char *storage;  // For the name and the strings.
} Call;

// Exits when the text is no call.
void call_parse(Call *call, const char *text);
void call_free(Call *call);
// Whether the result is read as a long, but is what a negative int leaves in an AArch64 register.
bool call_may_give_int(const Call *call, const TrineStop *stop);
void call_print_result(const Call *call, const TrineMachine *machine, const TrineStop *stop,
                       FILE *stream);
