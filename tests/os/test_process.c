// A process as an embedder uses it: calls into the guest, its streams, and failing allocations.

#include <pthread.h>
#include <unistd.h>

#include "os/libc/libc.h"
#include "support/allocations.h"
#include "support/test.h"

static const Isa *const machines[] = {&isa_a64, &isa_rv64, &isa_rv32};

typedef struct {
  Diags diags;
  Machine *machine;
  Process *process;
  char output[64];
  size_t output_size;
} Guest;

static bool keep_output(void *user, int stream, const void *bytes, size_t size) {
  Guest *guest = user;
  assert_int_equal(stream, GUEST_STDOUT);
  assert_in_range(guest->output_size + size, 0, sizeof guest->output - 1);
  memcpy(guest->output + guest->output_size, bytes, size);
  guest->output_size += size;
  return true;
}

// The guest has no code of its own: the tests call built-in functions.
static bool open_guest(Guest *guest, const Isa *isa, const StandardStreams *streams) {
  static const Image no_image;
  *guest = (Guest){.machine = machine_new(isa)};
  ProcessOptions options = {
      .personality = &personality_linux,
      .streams = streams ? *streams : (StandardStreams){.write = keep_output, .user = guest},
      .diags = &guest->diags};
  guest->process = guest->machine ? process_new(guest->machine, &no_image, &options) : NULL;
  return guest->process;
}

static void close_guest(Guest *guest) {
  process_free(guest->process);
  if (guest->machine)
    machine_free(guest->machine);
  diags_free(&guest->diags);
}

static uint64_t address_of(const char *name) {
  return builtin_address(str_from(name), 8);
}

static bool call(Guest *guest, const char *name, const GuestValue *arguments, size_t count) {
  return guest->process && process_call(guest->process, address_of(name), arguments, count) &&
         machine_run(guest->machine)->reason == STOP_PAUSE && guest->process->has_returned;
}

static uint64_t result_of(const Guest *guest) {
  return process_argument(guest->process, VALUE_INTEGER, 0).integer;
}

#define INTEGER(value) ((GuestValue){.kind = VALUE_INTEGER, .integer = (value)})
#define STRING(text) ((GuestValue){.kind = VALUE_STRING, .string = STR(text)})

TEST(arguments_beyond_the_registers_go_on_the_stack) {
  for (size_t i = 0; i < COUNT_OF(machines); i++) {
    Guest guest;
    assert_true(open_guest(&guest, machines[i], NULL));
    uint64_t *stack = &guest.machine->cpu.general[machines[i]->convention.stack];
    uint64_t stack_before = *stack;
    GuestValue arguments[11] = {STRING("%d%d%d%d%d%d%d%d%d %s"), [10] = STRING("end")};
    for (size_t number = 1; number < 10; number++)
      arguments[number] = INTEGER(number);
    assert_true(call(&guest, "printf", arguments, COUNT_OF(arguments)));
    assert_int_equal(result_of(&guest), 13);
    assert_int_equal(*stack, stack_before);
    assert_true(process_finish(guest.process));
    assert_string_equal(guest.output, "123456789 end");
    close_guest(&guest);
  }
}

TEST(regions_tell_blocks_apart) {
  Guest guest;
  assert_true(open_guest(&guest, &isa_rv64, NULL));
  for (uint64_t size = 1; size < 1 << 20; size = size * 3 + 1) {
    assert_true(call(&guest, "malloc", &INTEGER(size), 1));
    uint64_t block = result_of(&guest);
    Region region = process_region_at(guest.process, block + size);
    assert_int_equal(region.kind, REGION_HEAP_BLOCK);
    assert_int_equal(region.range.address, block);
    assert_int_equal(region.range.size, size);
    assert_true(call(&guest, "free", &INTEGER(block), 1));
    assert_int_equal(process_region_at(guest.process, block).kind, REGION_FREED_BLOCK);
  }
  assert_int_equal(process_region_at(guest.process, 0).kind, REGION_NONE);
  assert_int_equal(process_region_at(guest.process, 0x7f7fffff).kind, REGION_BELOW_STACK);
  assert_string_equal(builtin_name(address_of("qsort")), "qsort");
  close_guest(&guest);
}

// The observer writes what it hears as a log, with addresses as offsets from the first block.
typedef struct {
  Text text;
  uint64_t origin;
} Log;

static void log_access(void *user, Access access, uint64_t address, uint64_t size) {
  Log *log = user;
  if (log->origin && address - log->origin < 64)
    text_printf(&log->text, "%c%d+%d ", access == ACCESS_READ ? 'r' : 'w',
                (int)(address - log->origin), (int)size);
}

static void log_copy(void *user, uint64_t to, uint64_t from, uint64_t size) {
  text_printf(&((Log *)user)->text, "copy%d+%d ", (int)(to - from), (int)size);
}

static void log_argument(void *user, IrVar var, unsigned bytes) {
  (void)var;
  if (bytes == 4)
    text_add_string(&((Log *)user)->text, "int ");
}

static void log_conversion(void *user, Str text, bool is_float) {
  text_printf(&((Log *)user)->text, "%.*s%s ", STR_ARGS(text), is_float ? "!" : "");
}

static void log_block(void *user, uint64_t address, uint64_t old_size, uint64_t new_size,
                      BlockEvent event) {
  Log *log = user;
  log->origin = log->origin ? log->origin : address;
  text_printf(&log->text, "block%d:%d>%d/%d ", (int)(address - log->origin), (int)old_size,
              (int)new_size, event);
}

typedef struct {
  Machine *machine;
  const char *rest;
} Typist;

// Gives a byte at a time, and interrupts at each `|`.
static size_t type_haltingly(void *user, void *bytes, size_t size) {
  (void)size;
  Typist *typist = user;
  char c = *typist->rest;
  typist->rest += c != 0;
  if (c == '|')
    machine_interrupt(typist->machine);
  *(char *)bytes = c;
  return c != '|' && c != 0;
}

TEST(an_interrupted_call_loses_no_input) {
  enum { TEXT = 0x7fff0000, SIZE = TEXT - 8, POINTER = TEXT - 16 };
  const GuestValue input = INTEGER(LIBC_FILES);
  const struct {
    const char *name;
    GuestValue arguments[4];
  } cases[] = {
      {"scanf", {STRING("%[^!]"), INTEGER(TEXT)}},
      {"fgets", {INTEGER(TEXT), INTEGER(9), input}},
      {"fread", {INTEGER(TEXT), INTEGER(1), INTEGER(9), input}},
      {"getline", {INTEGER(POINTER), INTEGER(SIZE), input}},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Guest guest;
    Typist typist = {NULL, "12|3|4\n"};
    assert_true(
        open_guest(&guest, &isa_rv64, &(StandardStreams){.read = type_haltingly, .user = &typist}));
    typist.machine = guest.machine;
    Memory *memory = &guest.machine->memory;
    assert_true(memory_poke(memory, POINTER, (uint64_t[]){TEXT, 9}, 16));
    assert_false(call(&guest, cases[i].name, cases[i].arguments, 4));
    assert_int_equal(machine_run(guest.machine)->reason, STOP_INTERRUPT);
    assert_int_equal(machine_run(guest.machine)->reason, STOP_PAUSE);
    assert_string_equal(memory_span(memory, TEXT, 9, ACCESS_READ), "1234\n");
    close_guest(&guest);
  }
}

TEST(an_observer_hears_what_is_really_used) {
  Guest guest;
  Log log = {0};
  const ProcessObserver observer = {log_access,     log_copy,  log_argument,
                                    log_conversion, log_block, &log};
  assert_true(open_guest(&guest, &isa_a64, NULL));
  process_observe(guest.process, &observer);
  assert_true(call(&guest, "calloc", (GuestValue[]){INTEGER(1), INTEGER(8)}, 2));
  GuestValue block = INTEGER(log.origin);
  assert_true(call(&guest, "strcpy", (GuestValue[]){block, STRING("abc")}, 2));
  assert_true(call(&guest, "strcmp", (GuestValue[]){block, STRING("ax")}, 2));
  assert_true(
      call(&guest, "memcpy", (GuestValue[]){INTEGER(log.origin + 4), block, INTEGER(2)}, 3));
  assert_true(call(&guest, "printf", (GuestValue[]){STRING("%2d%s%g"), INTEGER(1), block}, 3));
  assert_true(call(&guest, "free", &block, 1));
  assert_true(call(&guest, "malloc", &INTEGER(8), 1));
  assert_string_equal(
      text_string(&log.text),
      "block0:0>65536/3 block0:0>8/0 w0+8 w0+3 w3+1 r0+2 copy4+2 %2d int %s r0+4 %g! block0:8>0/2 "
      "block32:0>8/0 ");
  text_free(&log.text);
  for (uint64_t size = 0; size < 40000; size++) {
    assert_true(call(&guest, "malloc", &INTEGER(size), 1));
    assert_true(call(&guest, "free", &INTEGER(result_of(&guest)), 1));
  }
  text_free(&log.text);
  close_guest(&guest);
}

static void *interrupt_soon(void *machine) {
  usleep(10000);
  machine_interrupt(machine);
  return NULL;
}

TEST(a_blocked_read_stops_for_an_interrupt_and_can_go_on) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  Guest guest;
  StandardStreams streams = {.uses_descriptors = true, .descriptors = {ends[0], -1, -1}};
  assert_true(open_guest(&guest, &isa_rv64, &streams));
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, interrupt_soon, guest.machine), 0);
  assert_false(call(&guest, "getchar", NULL, 0));
  pthread_join(thread, NULL);
  assert_int_equal(guest.machine->stop.reason, STOP_INTERRUPT);
  assert_int_equal(write(ends[1], "x", 1), 1);
  assert_int_equal(machine_run(guest.machine)->reason, STOP_PAUSE);
  assert_int_equal(result_of(&guest), 'x');
  close_guest(&guest);
  close(ends[0]);
  close(ends[1]);
}

static bool use_libc(void *user) {
  (void)user;
  Guest guest;
  bool succeeded = open_guest(&guest, &isa_rv64, NULL) &&
                   call(&guest, "strdup", &STRING("dcba"), 1) && result_of(&guest) != 0;
  if (succeeded) {
    GuestValue text = INTEGER(result_of(&guest));
    GuestValue sort[] = {text, INTEGER(4), INTEGER(1), INTEGER(address_of("strcmp"))};
    succeeded = call(&guest, "qsort", sort, COUNT_OF(sort)) && call(&guest, "puts", &text, 1) &&
                call(&guest, "atof", &STRING("1.5"), 1) && process_finish(guest.process);
  }
  if (succeeded)
    assert_string_equal(guest.output, "abcd\n");
  close_guest(&guest);
  return succeeded;
}

TEST(any_allocation_may_fail) {
  fail_each_allocation(use_libc, NULL);
}

// Every function, with arguments that are small, wild, or point near the ends of mapped memory.
TEST(no_arguments_reach_the_host) {
  enum { ROUNDS = 24 };
  Random random = {1};
  size_t call_count = 0;
  for (uint64_t address = CALLBACK_RETURN_ADDRESS; address < OFFERED_FUNCTIONS_START;
       address += HOST_FUNCTION_BYTES) {
    if (!builtin_name(address) || strstr(builtin_name(address), "sleep") ||
        strcmp(builtin_name(address), "syscall") == 0)
      continue;
    Guest guest;
    assert_true(open_guest(&guest, machines[random_below(&random, COUNT_OF(machines))],
                           &(StandardStreams){0}));
    for (int round = 0; round < ROUNDS; round++, call_count++) {
      GuestValue arguments[8];
      for (size_t i = 0; i < COUNT_OF(arguments); i++) {
        const GuestValue choices[] = {INTEGER(random_below(&random, 40)),
                                      INTEGER(random_edge(&random)),
                                      INTEGER(BUILTIN_FUNCTIONS_START - random_below(&random, 40)),
                                      INTEGER(BUILTIN_DATA_START + 8 * random_below(&random, 40)),
                                      INTEGER(BUILTIN_DATA_START + 0x8080),
                                      STRING("%s%*d%n%[a-z]%Lf"),
                                      STRING("-12.5e3")};
        arguments[i] = choices[random_below(&random, COUNT_OF(choices))];
      }
      guest.machine->cpu.general[guest.machine->isa->convention.stack] = 0x7ffff000;
      machine_limit_instructions(guest.machine, 100);
      assert_true(process_call(guest.process, address, arguments, COUNT_OF(arguments)));
      assert_int_not_equal(machine_run(guest.machine)->reason, STOP_NONE);
    }
    close_guest(&guest);
  }
  assert_true(call_count > 1000 * ROUNDS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arguments_beyond_the_registers_go_on_the_stack),
      cmocka_unit_test(regions_tell_blocks_apart),
      cmocka_unit_test(a_blocked_read_stops_for_an_interrupt_and_can_go_on),
      cmocka_unit_test(an_interrupted_call_loses_no_input),
      cmocka_unit_test(an_observer_hears_what_is_really_used),
      cmocka_unit_test(any_allocation_may_fail),
      cmocka_unit_test(no_arguments_reach_the_host),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
