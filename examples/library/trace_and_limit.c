// Runs an endless loop under an instruction limit, prints each instruction from a hook, and then
// says where the program was.
#include <inttypes.h>
#include <stdio.h>
#include <trine/trine.h>

static const char source[] =
    "_start: li a0, 1\n"
    "again:  slli a0, a0, 1\n"
    "        j again\n";

static void print_instruction(void *user, TrineMachine *machine, uint64_t pc) {
  (void)user;
  uint8_t bytes[4];
  char text[80];
  if (trine_machine_read(machine, pc, bytes, sizeof bytes) &&
      trine_disassemble(TRINE_ARCH_RV64, bytes, sizeof bytes, pc, text, sizeof text))
    printf("%" PRIx64 ": %s\n", pc, text);
}

int main(void) {
  TrineProgram *program = trine_program_new(NULL);
  trine_program_add_text(program, "double.s", source);
  trine_program_link(program);

  TrineMachine *machine = trine_machine_new(program, NULL);
  trine_machine_set_hooks(machine, (TrineHooks){.instruction = print_instruction});
  trine_machine_limit_instructions(machine, 9);
  bool was_limited = trine_machine_run(machine)->reason == TRINE_STOP_INSTRUCTION_LIMIT;

  const TrineDiagnostic *why = trine_machine_explain(machine);
  uint64_t a0 = trine_machine_get(machine, trine_machine_find_register(machine, "a0"));
  printf("line %" PRIu32 ": %s; a0 is %" PRIu64 "\n", why->where.line, why->text, a0);
  bool is_right = was_limited && why->where.line == 2 && a0 == 16;

  trine_machine_free(machine);
  trine_program_free(program);
  return is_right ? 0 : 1;
}
