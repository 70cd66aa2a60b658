// Moves a program forwards and backwards, and halts it at breakpoints and watchpoints.
//
// Whether a point is hit depends only on the state, so it is hit at the same times both ways.
#pragma once

#include "inspect/debug/expression.h"
#include "inspect/debug/timeline.h"
#include "inspect/functions.h"

enum { WATCH_MOST_BYTES = 4096 };

typedef enum {
  POINT_BREAK,
  POINT_CHANGE,  // Of memory, whether by an instruction or by a host call.
  POINT_READ,    // These two see only instructions.
  POINT_ACCESS,
  POINT_REGISTER,
} PointKind;

typedef struct {
  unsigned number;
  PointKind kind;
  uint64_t address, size;  // For a register, the address is its variable.
  Expression condition;    // Or empty. One that can't be evaluated holds.
  Text description;
  Bytes value;  // When it was last looked at.
  bool was_accessed;
} Point;

typedef enum {
  HALT_ARRIVED,
  HALT_POINT,
  HALT_INTERRUPTED,
  HALT_ENDED,      // See Timeline.ending.
  HALT_START,      // Of the history.
  HALT_NO_CALLER,  // Nothing has moved.
  HALT_NO_MEMORY,
} HaltKind;

typedef struct {
  HaltKind kind;
  const Point *point;      // Good until the points change.
  uint64_t before, after;  // The first watched bytes that differ, up to eight.
} Halt;

typedef struct {
  Timeline timeline;
  Machine *machine;
  Functions functions;
  VEC(Point) points;
  unsigned last_number;
  IrBuilder ir;
} Navigator;

// See timeline_init().
void navigator_init(Navigator *navigator, Process *process, size_t memory_limit,
                    uint64_t instruction_limit);
void navigator_free(Navigator *navigator);

// Numbers the point, and takes over what it owns. NULL when memory has run out.
const Point *navigator_add(Navigator *navigator, Point point);
void navigator_remove(Navigator *navigator, size_t index);
void point_free(Point *point);

typedef enum { FORWARDS, BACKWARDS } Direction;

typedef enum {
  MOVE_INSTRUCTION,
  MOVE_STATEMENT,  // A pseudo-instruction may be several. Built-in functions are passed through.
  MOVE_OVER,       // The same, and so is any call.
  MOVE_OUT,        // To the caller.
  MOVE_ON,
} Move;

// A watchpoint halts after the instruction that sets it off, or going backwards, before it.
Halt navigator_move(Navigator *navigator, Direction direction, Move move);
Halt navigator_run_to(Navigator *navigator, uint64_t address);
// Where the running function will return to, and with which stack pointer.
bool navigator_find_caller(Navigator *navigator, uint64_t *address, uint64_t *stack);
