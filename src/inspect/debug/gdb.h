// A stub for GDB's remote protocol. It is given the bytes that arrive, and knows no socket.
//
// GDB also reads the program's symbols and lines through it, as the one file that it serves.
#pragma once

#include "inspect/debug/navigator.h"
#include "inspect/places.h"

typedef struct {
  bool (*send)(void *user, const char *bytes, size_t size);
  // Tells of the timeline's ending, and gives the status that a shell would see.
  int (*report_ending)(void *user);
  void *user;
} GdbLink;

typedef enum { GDB_CONNECTED, GDB_DETACHED, GDB_FINISHED } GdbState;

typedef struct {
  Navigator *navigator;
  GdbLink link;
  Str executable;
  GdbState state;
  bool skips_acknowledgements;
  bool has_shown_fault;
  int status;     // From report_ending.
  Text incoming;  // The packet so far, from its `$`.
  Text reply, sent, last_stop;
} GdbStub;

void gdb_receive(GdbStub *stub, Str bytes);
void gdb_free(GdbStub *stub);

// Registers are numbered as in the description: the machine's own, pc, and the special ones.
void gdb_describe_target(Text *out, const Isa *isa);
size_t gdb_register_count(const Isa *isa);
// Returns the size in bytes.
size_t gdb_read_register(const Machine *machine, size_t number, IrValue *value);
void gdb_write_register(Machine *machine, size_t number, IrValue value);

// An ELF executable of the image, with a line table and the names of the built-in functions.
// `folder` is where the sources' names count from. False when memory has run out.
bool gdb_write_executable(const Places *places, const char *folder, Bytes *out);
