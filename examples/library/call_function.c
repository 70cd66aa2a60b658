// Assembles a function, offers it a function of the host, and calls it with floats.
#include <stdio.h>
#include <trine/trine.h>

static const char source[] =
    "norm:  fmul d0, d0, d0\n"
    "       fmadd d0, d1, d1, d0\n"
    "       fsqrt d0, d0\n"
    "       b scale\n";

static void scale(void *user, TrineMachine *machine) {
  double value = trine_machine_argument(machine, TRINE_DOUBLE, 0).real;
  trine_machine_set_result(machine, trine_double(value * *(const double *)user));
}

int main(void) {
  double factor = 10;
  TrineHostFunction function = {"scale", scale, &factor};
  TrineProgramOptions options = {.host_functions = &function, .host_function_count = 1};
  TrineProgram *program = trine_program_new(&options);
  trine_program_add_text(program, "norm.s", source);
  trine_program_link(program);
  uint64_t norm = 0;
  trine_program_symbol(program, "norm", &norm);

  // Errors stick, so one check at the end is enough.
  TrineMachine *machine = trine_machine_new(program, NULL);
  TrineValue arguments[] = {trine_double(3), trine_double(4)};
  const TrineStop *stop = trine_machine_call(machine, norm, arguments, 2);
  bool is_right = stop->reason == TRINE_STOP_RETURN && stop->result.as_double == 50;
  if (stop->reason == TRINE_STOP_RETURN)
    printf("norm(3, 4), scaled, is %g\n", stop->result.as_double);
  else
    fprintf(stderr, "%s\n", trine_machine_explain(machine)->text);

  trine_machine_free(machine);
  trine_program_free(program);
  return is_right ? 0 : 1;
}
