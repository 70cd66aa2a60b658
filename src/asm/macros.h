// Macros and repeated blocks.
#pragma once

#include "asm/directives.h"
#include "asm/expansion.h"
#include "base/arena.h"
#include "base/names.h"
#include "base/text.h"

enum { MACRO_MAX_PARAMETERS = 256, MACRO_MAX_NAME_SIZE = 255 };

typedef struct {
  Str name;
  Str fallback;
  bool is_required;
  bool takes_rest;  // `:vararg`
} MacroParameter;

// How a body names its parameters.
typedef enum {
  MACRO_GNU,       // \name
  MACRO_RARS,      // %name
  MACRO_NUMBERED,  // $0, as Apple has it.
} MacroStyle;

struct Macro {
  Str name;
  SourceSpan where;
  MacroStyle style;
  const MacroParameter *parameters;
  size_t parameter_count;
  Str body;
  BodyPlan *plan;
  SourcePosition body_position;
  const Names *labels;           // Those that are private to each call, or NULL.
  const struct Macro *namesake;  // RARS tells macros apart by their count of parameters.
};

struct Macros {
  Names names;  // In lower case.
  VEC(const Macro *) by_name;
  uint64_t
      sizes_by_initial[32];  // Rules out most instructions with no search. A bit for each size.
  VEC(BodyPlan *) plans;     // Of all macros, to be freed.
  Arena arena;
  VEC(MacroParameter) parameters;  // Of the macro being defined.
  VEC(Str) arguments;              // Of the call being expanded.
  Text expansion;
  uint64_t call_count;
  uint64_t local_count;
  bool is_alternate;  // `.altmacro`
};

// The name isn't empty.
static inline bool macros_may_have(const Macros *macros, Str name) {
  return macros->sizes_by_initial[name.data[0] & 31] >> name.size % 64 & 1;
}

// NULL when there is none.
const Macro *macros_find(const Pass *pass, Str name);
// Takes the arguments and assembles the body.
bool macros_call(Pass *pass, const Macro *macro);
void macros_free(Macros *macros);

// Takes one argument, without the quotes around it, and not the comma after it.
bool macros_take_argument(Pass *pass, Str *argument);

// The variants: whether it is `.irpc`, and whether it is `.altmacro`.
DirectiveHandler directive_iterate, directive_alternate;
DirectiveHandler directive_macro, directive_purge, directive_exit, directive_repeat;
// These are met only where they have nothing to end. The first's variant is a MacroStyle.
DirectiveHandler directive_end_macro, directive_end_repeat;
