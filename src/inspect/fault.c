// The facts of a fault: its instruction, its address and what lies there, and its registers.
#include <inttypes.h>

#include "inspect/examiner.h"

#define TEXT(e, ...) (void)snprintf((e)->report->text, DIAG_TEXT_SIZE, __VA_ARGS__)

void examiner_note(Examiner *e, SourceSpan where, const char *format, ...) {
  if (e->report->note_count == FAULT_MOST_NOTES)
    return;
  FaultNote *note = &e->report->notes[e->report->note_count++];
  note->where = where;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note->text, sizeof note->text, format, arguments);
  va_end(arguments);
}

uint64_t examiner_register(const Examiner *e, IrVar var) {
  return e->machine->cpu.general[var] & low_mask(e->machine->isa->word_bytes * 8U);
}

const IsaRegister *examiner_register_of(const Examiner *e, IrVar var) {
  const Isa *isa = e->machine->isa;
  for (size_t i = 0; i < isa->register_count && var < IR_VECTOR_VARS; i++)
    if (isa->registers[i].var == var)
      return &isa->registers[i];
  return NULL;
}

// Zeros that the assembler put after a statement, to align what follows.
static bool is_padding(const Examiner *e, uint64_t address) {
  IsaCode code = machine_code_at(e->machine, address);
  return code.size > 0 &&
         load_le(code.bytes, min_u64(code.size, e->machine->isa->code_alignment)) == 0 &&
         image_source_at(e->image, address - 1).start == image_source_at(e->image, address).start;
}

bool examiner_is_data(const Examiner *e, uint64_t address) {
  if (!e->sources || e->image->lines.count == 0 || !e->machine->isa->code_in_memory ||
      machine_is_host_function(e->machine, address))
    return false;
  Str statement = sources_text(e->sources, image_source_at(e->image, address));
  // A literal's line is its `=`.
  return statement.size == 0 || !image_section_at(e->image, address) || *statement.data == '=' ||
         (*statement.data == '.' && !str_starts_with(statement, STR(".ins"))) ||
         is_padding(e, address);
}

// The instruction to blame when control has come to something that isn't one: the jump that led
// there, or else the last instruction before it.
static uint64_t instruction_leading_to(Examiner *e, uint64_t pc) {
  const ImageLine *lines = e->image->lines.items;
  const IrInsn *flow =
      lift_alone(e->machine, &e->ir, e->machine->last_jump) ? flow_of(&e->ir) : NULL;
  if (flow && (e->stop->fault == FAULT_FETCH || e->stop->fault == FAULT_MISALIGNED))
    return e->machine->last_jump;
  if (!(memory_page(&e->machine->memory, pc - 1) & ACCESS_EXECUTE) || pc == e->image->entry)
    return pc;
  for (size_t i = e->image->lines.count; i-- > 0;)
    if (lines[i].address < pc && !examiner_is_data(e, lines[i].address))
      return lines[i].address;
  return pc;
}

static uint64_t find_culprit(Examiner *e) {
  uint64_t pc = e->machine->cpu.pc;
  if (e->stop->reason != STOP_FAULT || !e->machine->isa->code_in_memory)
    return pc;
  bool has_no_code = e->stop->detail == pc &&
                     (e->stop->fault == FAULT_FETCH || e->stop->fault == FAULT_MISALIGNED);
  return has_no_code || examiner_is_data(e, pc) ? instruction_leading_to(e, pc) : pc;
}

static const IsaRegister *first_register_in(const Examiner *e, IrRef ref) {
  const IrInsn *insn = ir_at(&e->ir, ref);
  if (insn->op == IR_GET)
    return examiner_register_of(e, (IrVar)insn->aux);
  if (ir_ops[insn->op].operand_count == 0)
    return NULL;
  return first_register_in(e, insn->a) ?: first_register_in(e, insn->b);
}

static void add_register(const Examiner *e, Text *text, const IsaRegister *reg) {
  if (!reg)
    return;
  uint64_t value = examiner_register(e, reg->var);
  int64_t number = sign_extend(value, reg->bytes * 8U);
  text_printf(text, "%s%s = 0x%" PRIx64, text->count ? ", " : "", reg->name, value);
  if (value > 9 && fits_signed(number, 21))
    text_printf(text, " (%" PRId64 ")", number);
}

static void note_registers(Examiner *e) {
  enum { ARGUMENTS_SHOWN = 3 };
  Text text = {0};
  const IrInsn *flow = lift_alone(e->machine, &e->ir, e->culprit) ? flow_of(&e->ir) : NULL;
  bool is_system_call = flow && flow->op == IR_HOST && e->culprit == e->machine->cpu.pc;
  e->is_in_host = is_system_call || machine_is_host_function(e->machine, e->culprit);
  if (e->is_in_host) {
    for (size_t i = 0; i < ARGUMENTS_SHOWN && e->stop->fault < FAULT_ABORT; i++)
      add_register(e, &text, examiner_register_of(e, e->machine->isa->convention.arguments[i]));
  } else {
    for (IrRef ref = 1; ref < e->ir.code.count; ref++) {
      const IrInsn *insn = ir_at(&e->ir, ref);
      if (insn->op == IR_GET)
        add_register(e, &text, examiner_register_of(e, (IrVar)insn->aux));
      if (!e->base && (insn->op == IR_LOAD || insn->op == IR_STORE || insn->op == IR_JUMP))
        e->base = first_register_in(e, insn->a);
    }
  }
  if (text.count > 0)
    examiner_note(e, NO_SPAN, "%s", text_string(&text));
  text_free(&text);
}

static void describe_image_address(const Examiner *e, uint64_t address, Text *text) {
  const ImageSection *section = image_section_at(e->image, address);
  if (!section) {
    text_add_string(text, "in the padding after a section");
    return;
  }
  const ImageSymbol *symbol = image_symbol_at(e->image, address, section->access & ACCESS_EXECUTE);
  if (symbol && symbol->address == address)
    text_printf(text, "'%.*s', ", STR_ARGS(symbol->name));
  else if (symbol && symbol->address >= section->address)
    text_printf(text, "'%.*s'+%" PRIu64 ", ", STR_ARGS(symbol->name), address - symbol->address);
  text_printf(text, "in %.*s, which %s", STR_ARGS(section->name),
              section->access & ACCESS_EXECUTE ? "holds code and is read-only"
              : section->access & ACCESS_WRITE ? "holds data"
                                               : "holds read-only data");
}

static void note_address(Examiner *e, uint64_t address) {
  static const char places[][48] = {
      [REGION_NONE] = "not in any memory that the program has",
      [REGION_STACK] = "on the stack",
      [REGION_BELOW_STACK] = "below the end of the stack",
      [REGION_BREAK] = "in the heap",
      [REGION_MAPPING] = "in mapped memory that doesn't allow this",
      [REGION_HEAP_BLOCK] = "in a block from malloc",
      [REGION_FREED_BLOCK] = "in a block that has been freed",
      [REGION_HEAP] = "in the heap, but in no block",
      [REGION_BUILTIN_DATA] = "in the C library's data",
      [REGION_BUILTIN_FUNCTION] = "a function of the C library",
  };
  Text text = {0};
  RegionKind kind = process_region_at(e->process, address).kind;
  if (kind == REGION_IMAGE)
    describe_image_address(e, address, &text);
  else
    text_printf(&text, "%s", places[kind]);
  examiner_note(e, NO_SPAN, "0x%" PRIx64 " is %s", address, text_string(&text));
  text_free(&text);
}

static void describe_illegal_instruction(Examiner *e) {
  Text text = {0};
  IsaCode code = machine_code_at(e->machine, e->machine->cpu.pc);
  e->machine->isa->print(&text, &code, &(IsaPrintStyle){0});
  TEXT(e, "illegal instruction at 0x%" PRIx64 ": %s", code.pc, text_string(&text));
  for (char *tab; (tab = strchr(e->report->text, '\t'));)
    *tab = ' ';
  text_free(&text);
}

static void describe_access(Examiner *e) {
  const Stop *stop = e->stop;
  const char *verb = stop->fault == FAULT_READ ? "read" : "write";
  const char *function =
      machine_is_host_function(e->machine, e->culprit) ? builtin_name(e->culprit) : NULL;
  if (function || stop->access_size == 0)
    TEXT(e, "bad address: %s can't %s at 0x%" PRIx64, function ?: "the system call", verb,
         stop->detail);
  else
    TEXT(e, "bad address: can't %s %u byte%s at 0x%" PRIx64, verb, stop->access_size,
         stop->access_size > 1 ? "s" : "", stop->detail);
}

static void describe_fault(Examiner *e) {
  const Stop *stop = e->stop;
  if (stop->fault == FAULT_READ || stop->fault == FAULT_WRITE)
    describe_access(e);
  else if (stop->fault == FAULT_FETCH)
    TEXT(e, "bad address: there is no code to run at 0x%" PRIx64, stop->detail);
  else if (stop->fault == FAULT_MISALIGNED)
    TEXT(e, "misaligned address 0x%" PRIx64, stop->detail);
  else if (stop->fault == FAULT_ILLEGAL_INSTRUCTION)
    describe_illegal_instruction(e);
  else if (stop->fault == FAULT_BREAKPOINT)
    TEXT(e, "the program reached a breakpoint or trap instruction");
  else
    TEXT(e, "%s", stop->message);
  if (stop->fault < FAULT_ABORT && *stop->message)
    examiner_note(e, NO_SPAN, "%s", stop->message);
  if (stop->fault <= FAULT_FETCH)
    note_address(e, stop->detail);
}

static const char *stop_text(StopReason reason) {
  switch (reason) {
    case STOP_EXIT:
      return "the program has exited";
    case STOP_INSTRUCTION_LIMIT:
      return "the instruction limit was reached (--max-instructions)";
    case STOP_OUTPUT_LIMIT:
      return "the output limit was reached (--max-output)";
    case STOP_INTERRUPT:
      return "interrupted";
    default:
      return "the program is paused";
  }
}

void fault_report(FaultReport *report, const Process *process, const Sources *sources,
                  Idioms idioms) {
  Machine *machine = process->machine;
  Examiner e = {.report = report,
                .process = process,
                .machine = machine,
                .image = process->image,
                .sources = sources,
                .idioms = idioms,
                .stop = &machine->stop};
  memset(report, 0, sizeof *report);
  functions_find(&e.functions, machine->isa, e.image);
  e.culprit = find_culprit(&e);
  Backtrace *backtrace = &report->backtrace;
  backtrace_take(backtrace, process, &e.functions, e.culprit);
  for (size_t i = 0; i < backtrace->count && !report->where.start; i++)
    report->where = backtrace->frames[i].where;

  // A label at an odd address stands before the instruction that it was meant for.
  unsigned alignment = machine->isa->code_alignment;
  if (e.culprit % alignment != 0 && image_section_at(e.image, e.culprit))
    report->where = backtrace->frames[0].where =
        image_source_at(e.image, align_up(e.culprit, alignment));

  if (e.stop->reason != STOP_FAULT)
    TEXT(&e, "%s", stop_text(e.stop->reason));
  else if (machine->isa->code_in_memory)
    describe_fault(&e);
  if (e.stop->reason == STOP_FAULT)
    note_registers(&e);
  if (machine->isa->code_in_memory)
    explain_cause(&e);
  if (backtrace->is_cut_short)
    examiner_note(&e, NO_SPAN, "only the innermost %d calls are shown", BACKTRACE_MOST_FRAMES);
  ir_builder_free(&e.ir);
  VEC_FREE(&e.functions);
}
