// Follows a run one instruction at a time, and knows what each slot of each stack frame holds.
#pragma once

#include "inspect/calls.h"
#include "inspect/functions.h"
#include "os/process.h"

typedef enum {
  SLOT_UNUSED,
  SLOT_LOCAL,
  SLOT_SAVED,  // The caller's value of the register `var`.
  SLOT_RETURN_ADDRESS,
  SLOT_ARGUMENT,  // As it came in the register `var`.
  SLOT_RESULT,    // Of a call.
  SLOT_OUTGOING,  // An argument that a callee read from here.
  SLOT_EARLIER,   // Whatever was there when tracking began. It has no writer.
} SlotKind;

typedef struct {
  uint64_t offset;  // From the frame's lowest address.
  uint64_t size;    // More than 16 only when unused, or for a run of slots that one line wrote.
  uint64_t count;   // Of the slots in that run, or 1.
  IrValue value;    // Of the lowest.
  uint64_t writer;  // The address of the instruction.
  SlotKind kind;
  IrVar var;
} Slot;

typedef struct {
  Activation activation;
  uint64_t size;
  VEC(Slot) slots;  // Highest first. They cover the frame.
} FramePicture;

typedef struct FrameTracker FrameTracker;

// The arguments must outlive it. NULL when memory has run out.
FrameTracker *frames_new(const Process *process, const Functions *functions);
void frames_free(FrameTracker *tracker);

// For a new tracker, in a function that is already running. Call it for the outermost first.
void frames_adopt(FrameTracker *tracker, Activation activation);

// The three Hooks, whose user is the tracker. If it knows no call, it takes the running one as new.
void frames_on_instruction(void *tracker, Machine *machine);
void frames_on_access(void *tracker, Machine *machine, Access access, uint64_t address,
                      unsigned size, const void *stored);
void frames_on_transfer(void *tracker, Machine *machine, IrJumpKind kind, uint64_t from);
// Tells of bytes that a host call has written.
void frames_on_host_write(FrameTracker *tracker, uint64_t address, uint64_t size);

const CallStack *frames_calls(const FrameTracker *tracker);
// The frame of CallStack.active[index] as it stands, in place of what the picture held. False when
// memory has run out.
bool frames_picture(const FrameTracker *tracker, size_t index, FramePicture *picture);

typedef enum { FRAME_BEGINS, FRAME_MAY_SHRINK, FRAME_ENDS } FrameEvent;

typedef struct {
  uint64_t size, bytes_written;
} Fullness;

typedef void FrameHandler(void *user, const FrameTracker *tracker, size_t index, FrameEvent event,
                          Fullness fullness);
void frames_watch(FrameTracker *tracker, FrameHandler *handler, void *user);
// Shows that handler every frame that is still in use.
void frames_finish(FrameTracker *tracker);
