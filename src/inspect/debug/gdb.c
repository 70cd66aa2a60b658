// Packets are `$text#checksum`. The empty reply means "not supported", and GDB then finds another
// way; so the stub offers one thread, and has no need of vCont.

#include "inspect/debug/gdb.h"

#include <inttypes.h>
#include <signal.h>

#include "asm/lexer.h"
#include "isa/gdb_target.h"

enum {
  PACKET_BYTES = 0x4000,
  MOST_DATA_BYTES = PACKET_BYTES / 2 - 16,  // Hexadecimal and escapes may double them.
  CTRL_C = 3,
  ESCAPE = '}',
  ESCAPED_BIT = 0x20,
  SIGNAL_STATUS = 128,
  SERVED_DESCRIPTOR = 3,
  FILE_STATUS_BYTES = 64,
  FILE_MODE_OFFSET = 8,
  FILE_SIZE_OFFSET = 28,
};

// The protocol's numbers, which are not Linux's.
enum { GDB_SIGINT = 2, GDB_SIGTRAP = 5, GDB_SIGKILL = 9, GDB_SIGBUS = 10, GDB_SIGSYS = 12 };

#define SERVED_NAME "/trine/program"

// Reading and writing fields
// -----------------------------------------------------------------------

static bool take(Str *text, const char *prefix) {
  size_t size = strlen(prefix);
  if (!str_starts_with(*text, (Str){prefix, size}))
    return false;
  *text = (Str){text->data + size, text->size - size};
  return true;
}

static bool take_number(Str *text, uint64_t *number) {
  size_t size = 0;
  for (*number = 0; size < min_u64(text->size, 16) && digit_value(text->data[size]) < 16; size++)
    *number = *number << 4 | digit_value(text->data[size]);
  *text = (Str){text->data + size, text->size - size};
  return size > 0;
}

static bool take_range(Str *text, uint64_t *start, uint64_t *size) {
  return take_number(text, start) && take(text, ",") && take_number(text, size);
}

static bool take_hex_bytes(Str *text, uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    Str pair = {text->data, 2};
    uint64_t byte;
    if (text->size < 2 || !take_number(&pair, &byte) || pair.size > 0)
      return false;
    bytes[i] = (uint8_t)byte;
    *text = (Str){text->data + 2, text->size - 2};
  }
  return true;
}

static void add_hex_bytes(Text *out, const uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    text_printf(out, "%02x", bytes[i]);
}

static void add_binary(Text *out, Str bytes) {
  for (size_t i = 0; i < bytes.size; i++) {
    char byte = bytes.data[i];
    bool is_special = byte == '$' || byte == '#' || byte == '*' || byte == ESCAPE;
    if (is_special)
      text_add_char(out, ESCAPE);
    text_add_char(out, (char)(is_special ? byte ^ ESCAPED_BIT : byte));
  }
}

static Str part_of(Str whole, uint64_t offset, uint64_t size) {
  offset = min_u64(offset, whole.size);
  return (Str){whole.data + offset, min_u64(min_u64(size, MOST_DATA_BYTES), whole.size - offset)};
}

static void reply_status(GdbStub *stub, bool is_done) {
  text_add_string(&stub->reply, is_done ? "OK" : "E01");
}

// Registers and memory
// -----------------------------------------------------------------------------

static Machine *machine_of(const GdbStub *stub) {
  return stub->navigator->machine;
}

static void add_register(GdbStub *stub, size_t number) {
  IrValue value;
  size_t size = gdb_read_register(machine_of(stub), number, &value);
  add_hex_bytes(&stub->reply, value.u8, size);
}

// GDB also writes back what it has read, which must not cost the history ahead.
static bool take_register(GdbStub *stub, Str *text, uint64_t number) {
  IrValue before, value = {0};
  if (number >= gdb_register_count(machine_of(stub)->isa))
    return false;
  size_t size = gdb_read_register(machine_of(stub), number, &before);
  if (!take_hex_bytes(text, value.u8, size))
    return false;
  if (memcmp(before.u8, value.u8, size) != 0) {
    gdb_write_register(machine_of(stub), number, value);
    timeline_note_edit(&stub->navigator->timeline);
  }
  return true;
}

static void serve_registers(GdbStub *stub, char letter, Str text) {
  size_t count = gdb_register_count(machine_of(stub)->isa);
  uint64_t number;
  if (letter == 'g') {
    for (number = 0; number < count; number++)
      add_register(stub, number);
  } else if (letter == 'G') {
    for (number = 0; number < count && take_register(stub, &text, number);)
      number++;
    reply_status(stub, number == count);
  } else if (!take_number(&text, &number) || number >= count) {
    reply_status(stub, false);
  } else if (letter == 'p') {
    add_register(stub, number);
  } else {
    reply_status(stub, take(&text, "=") && take_register(stub, &text, number));
  }
}

// A built-in function has no code. GDB is shown a return there, which is how it behaves.
static bool read_byte(Machine *machine, uint64_t address, uint8_t *byte) {
  unsigned offset = address % HOST_FUNCTION_BYTES;
  *byte = (uint8_t)(machine->isa->gdb->return_instruction >> 8 * offset);
  return machine_is_host_function(machine, address - offset) ||
         memory_peek(&machine->memory, address, byte, 1);
}

static void read_memory(GdbStub *stub, Str text) {
  uint64_t address, size;
  if (take_range(&text, &address, &size)) {
    uint8_t byte;
    for (uint64_t i = 0;
         i < min_u64(size, MOST_DATA_BYTES) && read_byte(machine_of(stub), address + i, &byte); i++)
      add_hex_bytes(&stub->reply, &byte, 1);
  }
  if (stub->reply.count == 0)
    reply_status(stub, false);
}

static bool write_memory(GdbStub *stub, Str text) {
  uint64_t address, size;
  uint8_t bytes[PACKET_BYTES / 2];
  if (!take_range(&text, &address, &size) || size > sizeof bytes || !take(&text, ":") ||
      !take_hex_bytes(&text, bytes, size) ||
      !memory_poke(&machine_of(stub)->memory, address, bytes, size))
    return false;
  timeline_note_edit(&stub->navigator->timeline);
  return true;
}

// Breakpoints and running
// --------------------------------------------------------------------------

// Both packets may be sent twice, and must then change nothing more.
static void change_point(GdbStub *stub, bool inserts, Str text) {
  static const PointKind kinds[] = {POINT_BREAK, POINT_BREAK, POINT_CHANGE, POINT_READ,
                                    POINT_ACCESS};
  Navigator *navigator = stub->navigator;
  uint64_t type;
  Point point = {0};
  if (!take_number(&text, &type) || type >= COUNT_OF(kinds))
    return;
  point.kind = kinds[type];
  bool is_valid = take(&text, ",") && take_range(&text, &point.address, &point.size) &&
                  point.size > 0 && point.size <= WATCH_MOST_BYTES;
  for (size_t i = 0; i < navigator->points.count && is_valid; i++) {
    const Point *other = &navigator->points.items[i];
    if (other->kind == point.kind && other->address == point.address && other->size == point.size)
      navigator_remove(navigator, i);
  }
  reply_status(stub, is_valid && (!inserts || navigator_add(navigator, point)));
}

// On these machines GDB expects to hear of a watchpoint before the access, and steps over it.
static void add_watch_stop(GdbStub *stub, const Point *point, Direction direction) {
  Timeline *timeline = &stub->navigator->timeline;
  uint64_t now = timeline_now(timeline);
  timeline_seek(timeline, direction == FORWARDS ? now - 1 : now + 1);
  text_printf(&stub->reply, "T%02x%swatch:%" PRIx64 ";", GDB_SIGTRAP,
              point->kind == POINT_READ     ? "r"
              : point->kind == POINT_ACCESS ? "a"
                                            : "",
              point->address);
}

// A fault is first a signal that leaves everything open to view. Passing that on ends the program.
static void add_ending(GdbStub *stub, bool passes_signal) {
  StopReason reason = stub->navigator->timeline.ending.reason;
  bool is_fatal = stub->has_shown_fault && passes_signal;
  if (!stub->has_shown_fault)
    stub->status = stub->link.report_ending(stub->link.user);
  int number = stub->status - SIGNAL_STATUS;
  number = number == SIGBUS ? GDB_SIGBUS : number == SIGSYS ? GDB_SIGSYS : number;
  if (reason == STOP_FAULT && !is_fatal) {
    text_printf(&stub->reply, "T%02x", number);
    stub->has_shown_fault = true;
    return;
  }
  if (reason == STOP_EXIT || reason == STOP_PAUSE)
    text_printf(&stub->reply, "W%02x", stub->status);
  else
    text_printf(&stub->reply, "X%02x", reason == STOP_FAULT ? number : GDB_SIGKILL);
  stub->state = GDB_FINISHED;
}

static void resume(GdbStub *stub, Direction direction, Move move, bool passes_signal) {
  Timeline *timeline = &stub->navigator->timeline;
  stub->has_shown_fault &= direction == FORWARDS && timeline->has_ended;
  Halt halt = navigator_move(stub->navigator, direction, move);
  if (halt.kind == HALT_ENDED)
    add_ending(stub, passes_signal);
  else if (halt.kind == HALT_POINT && halt.point->kind != POINT_BREAK)
    add_watch_stop(stub, halt.point, direction);
  else
    text_printf(&stub->reply, "T%02x%s", halt.kind == HALT_INTERRUPTED ? GDB_SIGINT : GDB_SIGTRAP,
                halt.kind == HALT_START ? "replaylog:begin;" : "");
  if (stub->state == GDB_CONNECTED)
    text_add_string(&stub->reply, "thread:1;");
  stub->last_stop.count = 0;
  text_add(&stub->last_stop, text_view(&stub->reply));
}

// Queries and files
// --------------------------------------------------------------------------------

// The text is "ANNEX:OFFSET,LENGTH".
static void transfer(GdbStub *stub, Str text, Str object) {
  const char *colon = memchr(text.data, ':', text.size);
  uint64_t offset, size;
  Str range = colon ? str_between(colon + 1, text.data + text.size) : STR("");
  if (!take_range(&range, &offset, &size)) {
    reply_status(stub, false);
    return;
  }
  Str part = part_of(object, offset, size);
  text_add_char(&stub->reply, part.data + part.size < object.data + object.size ? 'm' : 'l');
  add_binary(&stub->reply, part);
}

static void serve_query(GdbStub *stub, Str text) {
  Text *reply = &stub->reply;
  if (take(&text, "Supported")) {
    text_printf(reply,
                "PacketSize=%x;QStartNoAckMode+;qXfer:features:read+;qXfer:exec-file:read+;"
                "ReverseStep+;ReverseContinue+",
                PACKET_BYTES);
  } else if (take(&text, "Xfer:features:read:")) {
    Text description = {0};
    gdb_describe_target(&description, machine_of(stub)->isa);
    transfer(stub, description.failed ? STR("") : text, text_view(&description));
    text_free(&description);
  } else if (take(&text, "Xfer:exec-file:read:")) {
    transfer(stub, text, STR(SERVED_NAME));
  } else if (take(&text, "Attached")) {
    text_add_string(reply, "0");  // So leaving GDB ends the program.
  } else if (take(&text, "fThreadInfo")) {
    text_add_string(reply, "m1");
  } else if (take(&text, "sThreadInfo")) {
    text_add_string(reply, "l");
  } else if (str_equal(text, STR("C"))) {
    text_add_string(reply, "QC1");
  }
}

static void reply_with_data(GdbStub *stub, Str bytes) {
  text_printf(&stub->reply, "F%zx;", bytes.size);
  add_binary(&stub->reply, bytes);
}

// The fields of the protocol's `struct stat` are big-endian.
static void reply_with_file_status(GdbStub *stub) {
  char status[FILE_STATUS_BYTES] = {0};
  store_le(status + FILE_MODE_OFFSET, 4, __builtin_bswap32(S_IFREG | 0444));
  store_le(status + FILE_SIZE_OFFSET, 8, __builtin_bswap64(stub->executable.size));
  reply_with_data(stub, (Str){status, sizeof status});
}

// No file of the host can be reached this way.
static void serve_file(GdbStub *stub, Str text) {
  uint8_t name[sizeof SERVED_NAME - 1];
  uint64_t descriptor, size, offset;
  if (take(&text, "open:")) {
    bool is_ours = take_hex_bytes(&text, name, sizeof name) &&
                   memcmp(name, SERVED_NAME, sizeof name) == 0 && take(&text, ",0,");
    text_printf(&stub->reply, is_ours ? "F%x" : "F-1,%x", is_ours ? SERVED_DESCRIPTOR : ENOENT);
  } else if (take(&text, "pread:")) {
    if (take_range(&text, &descriptor, &size) && take(&text, ",") && take_number(&text, &offset))
      reply_with_data(stub, part_of(stub->executable, offset, size));
    else
      text_printf(&stub->reply, "F-1,%x", EINVAL);
  } else if (take(&text, "fstat:")) {
    reply_with_file_status(stub);
  } else if (take(&text, "close:") || take(&text, "setfs:")) {
    text_add_string(&stub->reply, "F0");
  }
}

// Packets
// ------------------------------------------------------------------------------------------

static void serve(GdbStub *stub, char letter, Str text) {
  switch (letter) {
    case '?':
      text_add(&stub->reply,
               stub->last_stop.count ? text_view(&stub->last_stop) : STR("T05thread:1;"));
      break;
    case 'g':
    case 'G':
    case 'p':
    case 'P':
      serve_registers(stub, letter, text);
      break;
    case 'm':
      read_memory(stub, text);
      break;
    case 'M':
      reply_status(stub, write_memory(stub, text));
      break;
    case 'z':
    case 'Z':
      change_point(stub, letter == 'Z', text);
      break;
    case 'c':
    case 'C':
      resume(stub, FORWARDS, MOVE_ON, letter == 'C');
      break;
    case 's':
    case 'S':
      resume(stub, FORWARDS, MOVE_INSTRUCTION, letter == 'S');
      break;
    case 'b':
      if (str_equal(text, STR("c")) || str_equal(text, STR("s")))
        resume(stub, BACKWARDS, text.data[0] == 'c' ? MOVE_ON : MOVE_INSTRUCTION, false);
      break;
    case 'D':
      stub->state = GDB_DETACHED;
      reply_status(stub, true);
      break;
    case 'H':
    case 'T':
      reply_status(stub, true);
      break;
    case 'q':
      serve_query(stub, text);
      break;
    case 'Q':
      if (str_equal(text, STR("StartNoAckMode")))
        reply_status(stub, stub->skips_acknowledgements = true);
      break;
    case 'v':
      if (take(&text, "File:"))
        serve_file(stub, text);
      break;
    default:
      break;
  }
}

static uint8_t checksum_of(Str text) {
  uint8_t sum = 0;
  for (size_t i = 0; i < text.size; i++)
    sum += (uint8_t)text.data[i];
  return sum;
}

static void send_text(GdbStub *stub, Str text) {
  if (text.size > 0 && !stub->link.send(stub->link.user, text.data, text.size))
    stub->state = GDB_FINISHED;
}

static void take_packet(GdbStub *stub) {
  Str text = {stub->incoming.items + 1, stub->incoming.count - STR("$#00").size};
  Str digits = {text.data + text.size + 1, 2};
  uint8_t checksum;
  bool is_intact = take_hex_bytes(&digits, &checksum, 1) && checksum == checksum_of(text);
  if (!stub->skips_acknowledgements)
    send_text(stub, is_intact ? STR("+") : STR("-"));
  if (!is_intact)
    return;
  if (str_equal(text, STR("k"))) {  // It has no reply.
    stub->state = GDB_FINISHED;
    return;
  }
  stub->reply.count = stub->sent.count = 0;
  if (text.size > 0)
    serve(stub, text.data[0], (Str){text.data + 1, text.size - 1});
  stub->navigator->timeline.is_interrupted = false;
  text_add_char(&stub->sent, '$');
  text_add(&stub->sent, text_view(&stub->reply));
  text_printf(&stub->sent, "#%02x", checksum_of(text_view(&stub->reply)));
  if (stub->reply.failed || stub->sent.failed)
    stub->state = GDB_FINISHED;
  else
    send_text(stub, text_view(&stub->sent));
}

void gdb_receive(GdbStub *stub, Str bytes) {
  Text *packet = &stub->incoming;
  for (size_t i = 0; i < bytes.size && stub->state == GDB_CONNECTED; i++) {
    char byte = bytes.data[i];
    if (byte == '$' || packet->count > PACKET_BYTES + STR("$#00").size)
      packet->count = 0;
    if (packet->count > 0 || byte == '$')
      text_add_char(packet, byte);
    else if (byte == '-')
      send_text(stub, text_view(&stub->sent));
    if (packet->failed)
      stub->state = GDB_FINISHED;
    if (packet->count < STR("$#00").size || packet->items[packet->count - 3] != '#')
      continue;
    if (i + 1 < bytes.size && bytes.data[i + 1] == CTRL_C)
      timeline_interrupt(&stub->navigator->timeline);
    take_packet(stub);
    packet->count = 0;
  }
}

void gdb_free(GdbStub *stub) {
  text_free(&stub->incoming);
  text_free(&stub->reply);
  text_free(&stub->sent);
  text_free(&stub->last_stop);
}
