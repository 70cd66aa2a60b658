// The debugger's expressions: C's operators on numbers, labels, registers and memory, as signed
// words of the machine. They are parsed once, since a condition may be tried millions of times.
#pragma once

#include "os/process.h"

// A register or its low part, as `w0` is of `x0`.
typedef struct {
  IrVar var;
  uint8_t bytes;
  bool is_fixed_zero;
} RegisterView;

// A leading `$` and case are ignored.
bool register_view_named(const Isa *isa, Str name, RegisterView *view);
void *register_storage(CpuState *cpu, IrVar var);
// The low 64 bits at most.
uint64_t register_value(const CpuState *cpu, RegisterView view);

typedef struct {
  uint8_t kind;
  RegisterView view;  // Of a load, only the bytes count.
  uint64_t number;
} Term;

typedef VEC(Term) Expression;  // In postfix order. A zeroed one is empty.

// Parses as much of the text as makes an expression, and leaves the rest. Otherwise says why not.
bool expression_parse(Expression *expression, const Process *process, Str *text, Text *error);
// `error` may be NULL.
bool expression_evaluate(const Expression *expression, Machine *machine, uint64_t *value,
                         Text *error);

// What an expression stands for, if it can be assigned to.
typedef struct {
  enum { TARGET_NONE, TARGET_REGISTER, TARGET_PC, TARGET_FLAGS, TARGET_MEMORY } kind;
  RegisterView view;  // Its bytes are the size of memory too.
  uint64_t address;
} Target;

bool expression_target(const Expression *expression, Machine *machine, Target *target, Text *error);

// A label or a built-in name.
bool find_label(const Process *process, Str name, uint64_t *address);
