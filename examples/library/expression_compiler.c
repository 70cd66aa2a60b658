// Compiles an expression in x to AArch64 and to RISC-V, and runs both.
//
//   choice  = sum ["?" choice ":" choice]
//   sum     = product {("+" | "-") product}
//   product = operand {("*" | "/") operand}
//   operand = NUMBER | "x" | "(" choice ")"
//
// Each part leaves its value in the result register, and a left operand waits on the stack.
#include <stdio.h>
#include <stdlib.h>
#include <trine/a64.h>
#include <trine/riscv.h>
#include <trine/trine.h>

typedef struct {
  const char *name;
  TrineArch arch;
  void (*enter)(TrineEmitter *e);  // Keeps x in a register of its own.
  void (*load_x)(TrineEmitter *e);
  void (*load_number)(TrineEmitter *e, int64_t number);
  void (*push)(TrineEmitter *e);
  void (*pop_and_apply)(TrineEmitter *e, char operation);
  void (*jump_if_zero)(TrineEmitter *e, TrineLabel label);
  void (*jump)(TrineEmitter *e, TrineLabel label);
  void (*leave)(TrineEmitter *e);
} Backend;

static void a64_enter(TrineEmitter *e) {
  trine_a64_mov_x(e, TRINE_A64_X2, TRINE_A64_X0);
}

static void a64_load_x(TrineEmitter *e) {
  trine_a64_mov_x(e, TRINE_A64_X0, TRINE_A64_X2);
}

static void a64_load_number(TrineEmitter *e, int64_t number) {
  trine_a64_mov_x_imm(e, TRINE_A64_X0, (uint64_t)number);
}

static void a64_push(TrineEmitter *e) {
  trine_a64_str_x_pre(e, TRINE_A64_X0, TRINE_A64_SP, -16);
}

static void a64_pop_and_apply(TrineEmitter *e, char operation) {
  trine_a64_ldr_x_post(e, TRINE_A64_X1, TRINE_A64_SP, 16);
  (operation == '+'   ? trine_a64_add_x
   : operation == '-' ? trine_a64_sub_x
   : operation == '*' ? trine_a64_mul_x
                      : trine_a64_sdiv_x)(e, TRINE_A64_X0, TRINE_A64_X1, TRINE_A64_X0);
}

static void a64_jump_if_zero(TrineEmitter *e, TrineLabel label) {
  trine_a64_cbz_x(e, TRINE_A64_X0, label);
}

static void rv_enter(TrineEmitter *e) {
  trine_set_compression(e, true);
  trine_rv_mv(e, TRINE_RV_A2, TRINE_RV_A0);
}

static void rv_load_x(TrineEmitter *e) {
  trine_rv_mv(e, TRINE_RV_A0, TRINE_RV_A2);
}

static void rv_load_number(TrineEmitter *e, int64_t number) {
  trine_rv_li(e, TRINE_RV_A0, number);
}

static void rv_push(TrineEmitter *e) {
  trine_rv_addi(e, TRINE_RV_SP, TRINE_RV_SP, -16);
  trine_rv_sd(e, TRINE_RV_A0, 0, TRINE_RV_SP);
}

static void rv_pop_and_apply(TrineEmitter *e, char operation) {
  trine_rv_ld(e, TRINE_RV_A1, 0, TRINE_RV_SP);
  trine_rv_addi(e, TRINE_RV_SP, TRINE_RV_SP, 16);
  (operation == '+'   ? trine_rv_add
   : operation == '-' ? trine_rv_sub
   : operation == '*' ? trine_rv_mul
                      : trine_rv_div)(e, TRINE_RV_A0, TRINE_RV_A1, TRINE_RV_A0);
}

static void rv_jump_if_zero(TrineEmitter *e, TrineLabel label) {
  trine_rv_beqz(e, TRINE_RV_A0, label);
}

static const Backend backends[] = {
    {"AArch64", TRINE_ARCH_A64, a64_enter, a64_load_x, a64_load_number, a64_push, a64_pop_and_apply,
     a64_jump_if_zero, trine_a64_b, trine_a64_ret},
    {"RISC-V", TRINE_ARCH_RV64, rv_enter, rv_load_x, rv_load_number, rv_push, rv_pop_and_apply,
     rv_jump_if_zero, trine_rv_j, trine_rv_ret},
};

typedef struct {
  const Backend *backend;
  TrineEmitter *e;
  const char *at;
  bool is_malformed;
} Compiler;

// Takes the next character if it is one of these, and returns it.
static char accept(Compiler *c, const char *wanted) {
  c->at += strspn(c->at, " ");
  return *c->at && strchr(wanted, *c->at) ? *c->at++ : 0;
}

static void choice(Compiler *c);

static void operand(Compiler *c) {
  if (accept(c, "x")) {
    c->backend->load_x(c->e);
  } else if (accept(c, "(")) {
    choice(c);
    c->is_malformed |= !accept(c, ")");
  } else {
    char *end = NULL;
    c->backend->load_number(c->e, strtoll(c->at, &end, 0));
    c->is_malformed |= end == c->at;
    c->at = end;
  }
}

static void chain(Compiler *c, const char *operations, void (*part)(Compiler *c)) {
  part(c);
  for (char operation; (operation = accept(c, operations)) != 0;) {
    c->backend->push(c->e);
    part(c);
    c->backend->pop_and_apply(c->e, operation);
  }
}

static void product(Compiler *c) {
  chain(c, "*/", operand);
}

// Neither branch knows how far it goes. Finishing gives each the shortest form that reaches.
static void choice(Compiler *c) {
  chain(c, "+-", product);
  if (!accept(c, "?"))
    return;
  TrineLabel otherwise = trine_new_label(c->e);
  TrineLabel end = trine_new_label(c->e);
  c->backend->jump_if_zero(c->e, otherwise);
  choice(c);
  c->backend->jump(c->e, end);
  c->is_malformed |= !accept(c, ":");
  trine_bind(c->e, otherwise);
  choice(c);
  trine_bind(c->e, end);
}

// Returns the function's address in the machine, or 0.
static uint64_t compile(const Backend *backend, const char *text, TrineMachine *machine) {
  Compiler c = {backend, trine_emitter_new(backend->arch), text, false};
  if (!c.e)
    return 0;
  backend->enter(c.e);
  choice(&c);
  backend->leave(c.e);
  uint64_t address = c.is_malformed || *c.at ? 0 : trine_machine_load_emitted(machine, c.e);
  if (address == 0)
    fprintf(stderr, "%s\n", trine_emitter_error(c.e) ? trine_emitter_error(c.e) : "syntax error");
  trine_emitter_free(c.e);
  return address;
}

int main(void) {
  const char *text = "x - 2 ? (x * x + 123456789012) / 7 : 42";
  bool is_right = true;
  for (size_t i = 0; i < sizeof backends / sizeof backends[0]; i++) {
    TrineMachineOptions options = {.arch = backends[i].arch};
    TrineMachine *machine = trine_machine_new(NULL, &options);
    uint64_t function = compile(&backends[i], text, machine);
    is_right &= function != 0;
    for (int64_t x = 1; is_right && x <= 3; x++) {
      TrineValue argument = trine_integer(x);
      const TrineStop *stop = trine_machine_call(machine, function, &argument, 1);
      printf("%s: x = %d gives %lld\n", backends[i].name, (int)x, (long long)stop->result.integer);
      is_right = stop->reason == TRINE_STOP_RETURN &&
                 stop->result.integer == (x - 2 ? (x * x + 123456789012) / 7 : 42);
    }
    trine_machine_free(machine);
  }
  return is_right ? 0 : 1;
}
