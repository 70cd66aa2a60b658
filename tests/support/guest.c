#include "support/guest.h"

#include "asm/assemble.h"
#include "jit/jit.h"
#include "object/link.h"

static HostResult pause_run(void *user, Machine *machine, HostRequest request, uint64_t number) {
  (void)user, (void)request, (void)number;
  return machine_stop(machine, STOP_PAUSE);
}

static void note_region(void *user, uint64_t pc, const uint8_t *code, size_t size, Str ir) {
  (void)pc, (void)code, (void)size, (void)ir;
  ((Guest *)user)->region_count++;
}

void guest_init(Guest *guest, const Isa *isa, Setup setup) {
  *guest = (Guest){.machine = machine_new(isa)};
  assert_non_null(guest->machine);
  Memory *memory = &guest->machine->memory;
  assert_true(
      memory_init(memory, setup.lowest, setup.limit ? setup.limit : 1ULL << 32, setup.window));
  assert_true(memory_map(memory, GUEST_DATA, GUEST_DATA_BYTES, ACCESS_READ | ACCESS_WRITE));
  assert_true(memory_map(memory, GUEST_STACK_TOP - GUEST_STACK_BYTES, GUEST_STACK_BYTES,
                         ACCESS_READ | ACCESS_WRITE));
  guest->machine->host = pause_run;
  guest->machine->host_user = guest;
  JitOptions options = {.threshold = setup.threshold, .on_compiled = note_region, .user = guest};
  if (setup.threshold)
    jit_attach(guest->machine, &options);
}

void guest_load(Guest *guest, const Isa *isa, Setup setup, const char *source) {
  guest_init(guest, isa, setup);
  Sources sources = {0};
  Diags diags = {0};
  const Source *input = sources_add(&sources, "guest.s", str_from(source));
  AsmOptions options = {.target = isa->assembler, .object_target = isa->object};
  Object *object = asm_assemble(&options, &sources, &input, 1, &diags);
  if (!object ||
      !link_image(&(LinkOptions){.objects = &object, .object_count = 1}, &diags, &guest->image))
    fail_msg("%s", diags.kept.items[0].text);
  assert_true(memory_load(&guest->machine->memory, &guest->image));
  guest->machine->cpu.pc = LINK_TEXT_ADDRESS;
  object_free(object);
  diags_free(&diags);
  sources_free(&sources);
}

void guest_free(Guest *guest) {
  machine_free(guest->machine);
  image_free(&guest->image);
}

uint64_t guest_symbol(const Guest *guest, const char *name) {
  const ImageSymbol *symbol = image_find_symbol(&guest->image, str_from(name));
  assert_non_null(symbol);
  return symbol->address;
}

const Stop *guest_run(Guest *guest, const char *name) {
  Machine *machine = guest->machine;
  machine->cpu.pc = guest_symbol(guest, name);
  machine->cpu.general[machine->isa->convention.stack] = GUEST_STACK_TOP;
  return machine_run(machine);
}

bool guest_has_compiled(const Guest *guest, size_t count) {
  return !guest->machine->compiler || guest->region_count >= count;
}

void on_each_engine(void (*check)(Setup setup)) {
  check((Setup){.window = WINDOW_BARE});
  check((Setup){.threshold = 2, .window = WINDOW_GUARDED});
  check((Setup){.threshold = 2, .window = WINDOW_LOW});
  check((Setup){.threshold = 2, .window = WINDOW_LOW, .lowest = LINK_TEXT_ADDRESS});
}
