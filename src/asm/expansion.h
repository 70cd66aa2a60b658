// Putting arguments into a body. It is cut into pieces once, so that a call only copies.
#pragma once

#include "base/text.h"

typedef enum {
  INSERT_NOTHING,
  INSERT_ARGUMENT,
  INSERT_LOCAL,  // A name that LOCAL made, in the alternate syntax.
  INSERT_CALL_NUMBER,
  INSERT_ARGUMENT_COUNT,
} Insertion;

// Some of the body's own text, and what follows it.
typedef struct {
  Str text;
  Insertion insertion;
  uint32_t index;
} BodyPiece;

typedef struct {
  VEC(BodyPiece) pieces;  // Empty until the body is first used.
  uint32_t local_count;
  bool is_alternate;  // The syntax that it was cut in.
} BodyPlan;

typedef struct Macro Macro;
typedef struct Macros Macros;

// Fills `macros->expansion` with the body. The arguments must be padded, as text in a Source is.
void macros_expand(Pass *pass, const Macro *macro, const Str *arguments, size_t count);
