// What the RARS and Venus personalities share: their memory, and the services that both have.
#pragma once

#include "os/call.h"

// Loads as Linux does, and then maps the data that both simulators have whether it is used or not.
bool simulator_load(Process *process, uint64_t data_start, uint64_t heap_start);

// These stop the call when the output can't be written.
void simulator_print(Call *call, Str text);
void simulator_print_integer(Call *call, uint64_t word);
void simulator_print_string(Call *call, uint64_t address);
void simulator_print_hex(Call *call, uint64_t word, bool is_upper_case);

// Gives the start of the new bytes. The break stays a multiple of 4.
uint64_t simulator_sbrk(Call *call, int64_t size);
// Files. Each gives -1 on any failure. `flags` are the host's.
int64_t simulator_open(Call *call, uint64_t path, int flags);
int64_t simulator_transfer(Call *call, int descriptor, uint64_t address, int64_t size,
                           Access access);
int64_t simulator_close(Call *call, int descriptor);

// A decimal integer that fills the text, but for spaces around it, and fits a register.
bool simulator_parse_integer(const Call *call, Str text, int64_t *value);

// A service that faults changes no register.
static inline void simulator_give(Call *call, uint64_t result) {
  if (!call_stopped(call))
    set_argument(call, 0, result);
}
