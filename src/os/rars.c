// The RARS personality. The service's number is in a7, and its arguments start at a0 or fa0.
//
// RARS is written in Java, so floats print, and random numbers follow, as Java's do.

#include <inttypes.h>
#include <stdio.h>

#include "base/decimal.h"
#include "os/libc/real.h"
#include "os/linux.h"
#include "os/saving.h"
#include "os/simulator.h"

typedef enum {
  PRINT_INT = 1,
  PRINT_FLOAT,
  PRINT_DOUBLE,
  PRINT_STRING,
  READ_INT,
  READ_FLOAT,
  READ_DOUBLE,
  READ_STRING,
  SBRK,
  EXIT,
  PRINT_CHAR,
  READ_CHAR,
  GET_DIRECTORY = 17,
  TIME = 30,
  PLAY_NOTE,
  SLEEP,
  PLAY_NOTE_AND_WAIT,
  PRINT_HEX,
  PRINT_BINARY,
  PRINT_UNSIGNED,
  RANDOM_SEED = 40,
  RANDOM_INT,
  RANDOM_BELOW,
  RANDOM_FLOAT,
  RANDOM_DOUBLE,
  FIRST_DIALOG = 50,
  CLOSE = 57,
  LAST_DIALOG = 60,
  SEEK = 62,
  READ,
  WRITE,
  EXIT_WITH_STATUS = 93,
  OPEN = 1024,
} Service;

enum {
  DATA_START = 0x10000000,
  GLOBAL_POINTER = 0x10008000,
  HEAP_START = 0x10040000,
  STACK_POINTER = 0x7fffeffc,
  MAX_GENERATORS = 1 << 16,
};

typedef struct {
  Map generators;  // By number: the 48 bits of state, plus one.
  bool is_inside_line, owes_line_end;
} Rars;

static bool load(Process *process) {
  if (!simulator_load(process, DATA_START, HEAP_START))
    return false;
  Call call = call_new(process, HOST_DONE);
  const Runtime *runtime = process->runtime;
  uint64_t *stack = general_register(&call, runtime->convention.stack);
  *stack = min_u64(*stack, STACK_POINTER);
  if (runtime->convention.global != NO_VAR)
    *general_register(&call, runtime->convention.global) = GLOBAL_POINTER;
  if (runtime->argument_count > 1) {  // RARS leaves out the program's name.
    set_argument(&call, 0, runtime->argument_count - 1);
    set_argument(&call, 1, runtime->arguments + runtime->word_bytes);
  }
  process->state = calloc(1, sizeof(Rars));
  return process->state || diag_out_of_memory(process->options.diags);
}

static void free_state(Process *process) {
  Rars *rars = process->state;
  if (rars)
    map_free(&rars->generators);
  free(rars);
}

static bool save_state(const Process *process, Bytes *out) {
  const Rars *rars = process->state;
  return bytes_append(out, rars, sizeof *rars) &&
         bytes_append(out, rars->generators.slots, rars->generators.capacity * sizeof(MapSlot));
}

static bool restore_state(Process *process, const uint8_t *saved) {
  Rars *rars = process->state;
  map_free(&rars->generators);
  take_saved(&saved, rars, sizeof *rars);
  size_t capacity = rars->generators.capacity;
  rars->generators = (Map){0};
  for (size_t i = 0; i < capacity; i++) {
    MapSlot slot;
    take_saved(&saved, &slot, sizeof slot);
    if (slot.value && !map_put(&rars->generators, slot.key, slot.value))
      return false;
  }
  return true;
}

// Plain from 0.001 up to ten million, otherwise with an exponent; always with a fraction.
static void print_decimal(Call *call, Decimal decimal) {
  DigitBuffer buffer;
  Str digits = decimal_unsigned(&buffer, decimal.digits);
  int exponent = decimal.digits ? decimal.exponent + (int)digits.size - 1 : 0;
  bool is_plain = exponent >= -3 && exponent < 7;
  int whole = is_plain ? exponent + 1 : 1;
  int shown = (int)min_u64(whole > 0 ? (uint64_t)whole : 0, digits.size);
  Str fraction = {digits.data + shown, digits.size - (size_t)shown};
  char text[48];
  int size = snprintf(text, sizeof text, "%.*s%.*s.%.*s%.*s", shown, digits.data,
                      whole > 0 ? whole - shown : 1, "0000000", whole < 0 ? -whole : 0, "00",
                      STR_ARGS(fraction.size ? fraction : STR("0")));
  if (!is_plain)
    size += snprintf(text + size, sizeof text - (size_t)size, "E%d", exponent);
  simulator_print(call, (Str){text, (size_t)size});
}

static void print_real(Call *call, bool is_float) {
  const IrValue *source = float_register(call, 0);
  double value = is_float ? source->f32[0] : source->f64[0];
  if (signbit(value) && !isnan(value))
    simulator_print(call, STR("-"));
  if (!isfinite(value))
    simulator_print(call, isnan(value) ? STR("NaN") : STR("Infinity"));
  else
    print_decimal(call, is_float ? decimal_of_float(source->f32[0]) : decimal_of_double(value));
}

static void print_binary(Call *call) {
  char text[64];
  unsigned bits = 8 * word_bytes(call);
  for (unsigned i = 0; i < bits; i++)
    text[i] = (char)('0' + bit_field(argument(call, 0), bits - 1 - i, 1));
  simulator_print(call, (Str){text, bits});
}

static bool read_line(Call *call, Str *line) {
  if (!files_read_line(&call->process->files, line))
    call->result = HOST_STOPPED;
  return !call_stopped(call);
}

static Str without_line_end(Str line) {
  line.size -= str_ends_with(line, STR("\n"));
  line.size -= str_ends_with(line, STR("\r"));
  return line;
}

static void reject_input(Call *call, const char *wanted, Str line) {
  Str text = without_line_end(line);
  if (line.size == 0)
    call_fault(call, FAULT_HOST_CALL, 0, "the program reads %s, but the input has ended", wanted);
  else
    call_fault(call, FAULT_HOST_CALL, 0, "the program reads %s, but the line is '%.*s'", wanted,
               (int)min_u64(text.size, 60), text.data);
}

static bool parse_real(Call *call, Str line, unsigned bytes, Real *value) {
  char text[1024];
  char *end;
  line = str_trim(line);
  if (line.size == 0 || line.size >= sizeof text)
    return false;
  memcpy(text, line.data, line.size);
  text[line.size] = 0;
  HostScope scope = host_scope_enter(call, true);
  *value =
      bytes == sizeof(float) ? (Real){.f = strtof(text, &end)} : (Real){.d = strtod(text, &end)};
  host_scope_leave(call, scope);
  return end == text + line.size;
}

// Like Java's readLine, this keeps no more than a line, and adds a line end only if there is room.
static void store_line(Call *call, Str line) {
  uint64_t address = argument(call, 0);
  int room = int_argument(call, 1);
  if (room <= 0)
    return;
  line = without_line_end(line);
  line.size = min_u64(line.size, (uint64_t)room - 1);
  if (guest_write_string(call, address, line) && line.size < (uint64_t)room - 1)
    guest_write_string(call, address + line.size, STR("\n"));
}

static void read_whole_line(Call *call, Service service) {
  Rars *rars = call->process->state;
  Str line;
  int64_t integer;
  Real real;
  unsigned bytes = service == READ_FLOAT ? sizeof(float) : sizeof(double);
  rars->is_inside_line = rars->owes_line_end = false;
  if (!read_line(call, &line))
    return;
  if (service == READ_STRING)
    store_line(call, line);
  else if (service == READ_INT && simulator_parse_integer(call, line, &integer))
    set_argument(call, 0, (uint64_t)integer);
  else if (service != READ_INT && parse_real(call, line, bytes, &real))
    set_float_argument(call, 0, bytes, real.bits);
  else
    reject_input(call, service == READ_INT ? "an integer" : "a number", line);
}

// RARS's window gives each key as it is typed, and its command line the first of each line. Input
// written for either works: a character that is alone on its line takes the line end with it.
static void read_character(Call *call) {
  Rars *rars = call->process->state;
  Str line;
  if (!read_line(call, &line))
    return;
  if (line.size == 0 && !rars->owes_line_end) {
    reject_input(call, "a character", line);
    return;
  }
  rars->owes_line_end = !rars->is_inside_line && line.size > 1 && without_line_end(line).size == 1;
  if (line.size > 0 && !rars->owes_line_end)
    files_unread(&call->process->files, line.size - 1);
  rars->is_inside_line = line.size > 1 && !rars->owes_line_end;
  set_argument(call, 0, line.size ? (uint8_t)line.data[0] : '\n');
}

static uint64_t scrambled(uint64_t seed) {
  return (seed ^ 0x5deece66d) & low_mask(48);
}

static uint32_t next_bits(uint64_t *state, unsigned bits) {
  return (uint32_t)(random48_next(state) >> (48 - bits));
}

static uint32_t next_below(uint64_t *state, uint32_t bound) {
  uint32_t bits = next_bits(state, 31);
  if (is_power_of_two(bound))
    return (uint32_t)((uint64_t)bound * bits >> 31);
  while (bits - bits % bound + (bound - 1) > INT32_MAX)
    bits = next_bits(state, 31);
  return bits % bound;
}

static void use_generator(Call *call, Service service) {
  Map *generators = &((Rars *)call->process->state)->generators;
  uint32_t number = (uint32_t)int_argument(call, 0);
  uint64_t state = map_get(generators, number);
  state = state ? state - 1 : scrambled(process_seed(call->process) + number);
  if (service == RANDOM_SEED) {
    state = scrambled((uint64_t)int_argument(call, 1));
  } else if (service == RANDOM_INT) {
    return_integer(call, RETURNS_INT, next_bits(&state, 32));
  } else if (service == RANDOM_FLOAT) {
    set_float_argument(call, 0, sizeof(float),
                       (Real){.f = (float)next_bits(&state, 24) * 0x1p-24F}.bits);
  } else if (service == RANDOM_DOUBLE) {
    uint64_t bits = (uint64_t)next_bits(&state, 26) << 27;
    bits += next_bits(&state, 27);
    set_float_argument(call, 0, sizeof(double), (Real){.d = (double)bits * 0x1p-53}.bits);
  } else if (int_argument(call, 1) > 0) {
    set_argument(call, 0, next_below(&state, (uint32_t)int_argument(call, 1)));
  } else {
    call_fault(call, FAULT_HOST_CALL, 0, "the bound of a random number must be positive, not %d",
               int_argument(call, 1));
  }
  if (generators->count >= MAX_GENERATORS || !map_put(generators, number, state + 1))
    call_fault(call, FAULT_HOST_CALL, 0, "no room for another random number generator");
}

static int64_t use_file(Call *call, Service service) {
  enum { TO_READ = 0, TO_WRITE = 1, TO_APPEND = 9 };
  int first = int_argument(call, 0);
  int second = int_argument(call, 1);
  int64_t result;
  switch (service) {
    case OPEN:
      if (second != TO_READ && second != TO_WRITE && second != TO_APPEND)
        return -1;
      return simulator_open(call, argument(call, 0),
                            second == TO_READ
                                ? O_RDONLY
                                : O_WRONLY | O_CREAT | (second == TO_WRITE ? O_TRUNC : O_APPEND));
    case SEEK:
      result = files_seek(&call->process->files, first, second, int_argument(call, 2));
      return result < 0 ? -1 : result;
    case GET_DIRECTORY:
      return linux_call_from_registers(call, LINUX_GETCWD) < 0 ? -1 : (int64_t)argument(call, 0);
    default:
      return simulator_transfer(call, first, argument(call, 1), int_argument(call, 2),
                                service == READ ? ACCESS_WRITE : ACCESS_READ);
  }
}

static void refuse_service(Call *call, int64_t number) {
  if (number == PLAY_NOTE || number == PLAY_NOTE_AND_WAIT)
    call_fault(call, FAULT_HOST_CALL, 0,
               "RARS service %" PRId64 " plays a sound, which only RARS itself can", number);
  else if (number >= FIRST_DIALOG && number <= LAST_DIALOG)
    call_fault(call, FAULT_HOST_CALL, 0,
               "RARS service %" PRId64 " opens a dialog window, which only RARS itself can",
               number);
  else
    call_fault(call, FAULT_HOST_CALL, 0,
               "a7 holds %" PRId64
               ", which isn't a RARS service; for Venus's, give --dialect venus",
               number);
}

static void carry_out(Call *call, int64_t number) {
  uint64_t first = possible_argument(call, 0);
  DigitBuffer digits;
  switch (number) {
    case PRINT_INT:
      simulator_print_integer(call, argument(call, 0));
      break;
    case PRINT_FLOAT:
    case PRINT_DOUBLE:
      print_real(call, number == PRINT_FLOAT);
      break;
    case PRINT_STRING:
      simulator_print_string(call, argument(call, 0));
      break;
    case PRINT_CHAR:
      simulator_print(call, (Str){&(char){(char)int_argument(call, 0)}, 1});
      break;
    case PRINT_HEX:
      simulator_print_hex(call, argument(call, 0), false);
      break;
    case PRINT_BINARY:
      print_binary(call);
      break;
    case PRINT_UNSIGNED:
      simulator_print(call, decimal_unsigned(&digits, argument(call, 0)));
      break;
    case READ_INT:
    case READ_FLOAT:
    case READ_DOUBLE:
    case READ_STRING:
      read_whole_line(call, (Service)number);
      break;
    case READ_CHAR:
      read_character(call);
      break;
    case SBRK:
      simulator_give(call, simulator_sbrk(call, long_argument(call, 0)));
      break;
    case EXIT:
    case EXIT_WITH_STATUS:
      call_exit_raw(call, number == EXIT ? 0 : int_argument(call, 0));
      break;
    case TIME:
      first = files_clock(&call->process->files, CLOCK_REALTIME) / 1000000;
      set_argument(call, 1, first >> 32);
      return_integer(call, RETURNS_INT, first);
      break;
    case SLEEP:
      linux_sleep(call, (int)first > 0 ? (uint64_t)(int)first * 1000000 : 0);
      break;
    case RANDOM_SEED:
    case RANDOM_INT:
    case RANDOM_BELOW:
    case RANDOM_FLOAT:
    case RANDOM_DOUBLE:
      use_generator(call, (Service)number);
      break;
    case CLOSE:
      simulator_close(call, (int)first);
      break;
    case OPEN:
    case SEEK:
    case READ:
    case WRITE:
    case GET_DIRECTORY:
      simulator_give(call, (uint64_t)use_file(call, (Service)number));
      break;
    default:
      refuse_service(call, number);
  }
}

static HostResult serve(Process *process, HostRequest request, uint64_t immediate) {
  (void)request;
  (void)immediate;
  Call call = call_new(process, HOST_DONE);
  carry_out(&call, long_argument(&call, 7));
  return call.result;
}

const Personality personality_rars = {.name = "rars",
                                      .load = load,
                                      .serve = serve,
                                      .free = free_state,
                                      .save = save_state,
                                      .restore = restore_state,
                                      .is_simulator = true};
