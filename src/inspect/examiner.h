// What the parts of a fault report share: fault.c finds the facts, and causes.c reasons from them.
#pragma once

#include <stdio.h>

#include "inspect/fault.h"
#include "inspect/unwind.h"

typedef struct {
  FaultReport *report;
  const Process *process;
  Machine *machine;
  const Image *image;
  const Sources *sources;
  Idioms idioms;
  const Stop *stop;
  Functions functions;
  IrBuilder ir;
  uint64_t culprit;         // The instruction to show, which may be the one that led to pc.
  const IsaRegister *base;  // That its address or target comes from, or NULL.
  bool is_in_host;          // It is a system call or a built-in function.
} Examiner;

void examiner_note(Examiner *e, SourceSpan where, const char *format, ...) PRINTF_LIKE(3);
#define HINT(e, ...) (void)snprintf((e)->report->hint, DIAG_TEXT_SIZE, __VA_ARGS__)

uint64_t examiner_register(const Examiner *e, IrVar var);
const IsaRegister *examiner_register_of(const Examiner *e, IrVar var);
// Whether the address holds what a data directive put there, or lies past the last statement.
bool examiner_is_data(const Examiner *e, uint64_t address);

void explain_cause(Examiner *e);
