#include "api/jit_reports.h"

#include <inttypes.h>

#include "jit/jit.h"

enum { DUMPED_BYTES_PER_LINE = 32 };

static void add_name(Text *text, const TrineMachine *machine, uint64_t pc) {
  const ImageSymbol *symbol =
      machine->program ? image_symbol_at(&machine->program->image, pc, true) : NULL;
  if (symbol)
    text_printf(text, "%.*s+0x%" PRIx64 "\n", STR_ARGS(symbol->name), pc - symbol->address);
  else
    text_printf(text, "0x%" PRIx64 "\n", pc);
}

static void report_region(void *user, uint64_t pc, const uint8_t *code, size_t size, Str ir) {
  const TrineMachine *machine = user;
  const TrineMachineOptions *options = &machine->options;
  Text text = {0};
  text_printf(&text, "%" PRIxPTR " %zx ", (uintptr_t)code, size);
  add_name(&text, machine, pc);
  if (options->write_perf_map && !text.failed)
    options->write_perf_map(options->writer_user, text.items, text.count);
  if (options->write_jit_dump) {
    text_add(&text, ir);
    for (size_t i = 0; i < size; i++)
      text_printf(&text, "%s%02x%s", i % DUMPED_BYTES_PER_LINE ? "" : "code ", code[i],
                  (i + 1) % DUMPED_BYTES_PER_LINE && i + 1 < size ? "" : "\n");
    if (!text.failed)
      options->write_jit_dump(options->writer_user, text.items, text.count);
  }
  text_free(&text);
}

bool attach_jit(TrineMachine *machine) {
  const TrineMachineOptions *options = &machine->options;
  bool reports = options->write_perf_map || options->write_jit_dump;
  JitOptions jit = {.threshold = options->jit_threshold,
                    .on_compiled = reports ? report_region : NULL,
                    .wants_ir = options->write_jit_dump,
                    .user = machine};
  return !options->interprets && jit_attach(machine->engine, &jit);
}
