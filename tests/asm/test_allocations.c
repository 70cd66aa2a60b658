// The assembler survives each of its allocations failing, and frees the rest.

#include "asm/assemble.h"
#include "asm/pasted.h"
#include "isa/isa.h"
#include "support/allocations.h"
#include "support/test.h"

typedef struct {
  const Isa *isa;
  Dialect dialect;
  const char *text;
} Sample;

static bool assemble(void *user) {
  static const char *const definitions[] = {"FLAG"};
  const Sample *sample = user;
  AsmOptions options = {sample->isa->assembler, sample->isa->object, sample->dialect,
                        .definitions = definitions, .definition_count = 1};
  Sources sources = {0};
  Diags diags = {0};
  const Source *source = sources_add(&sources, "sample.s", str_from(sample->text));
  source = source ? asm_clean_source(&sources, source, &diags) : NULL;
  Object *object = source ? asm_assemble(&options, &sources, &source, 1, &diags) : NULL;
  bool is_made = object;
  assert_true(is_made || diags.error_count > 0 || !source);
  object_free(object);
  diags_free(&diags);
  sources_free(&sources);
  return is_made;
}

TEST(test_gnu) {
  Sample sample = {&isa_a64, DIALECT_GNU,
                   "# 3 \"other.S\"\n"
                   ".macro m a, b=2\n l\\@: mov x\\a，#\\b + later\n.endm\n"
                   ".if FLAG\n.irp n, 1, 2\n m \\n\n.endr\n.endif\n"
                   "count .req x3\n1: ldr count, =1f\n cbz count, 1b\n1: .size l0, . - l0\n"
                   ".altmacro\n m %(1 + 1), <3>\n"
                   ".pushsection .a, \"aG\", @progbits, g, comdat\n.ascii \"text\"\n"
                   ".uleb128 (1b - l0) / 4\n.reloc ., R_AARCH64_NONE, x\n.popsection\n"
                   ".eqv lazy, later\n.weakref w, x\n.lcomm room, 8\n\"q\\tq\": later = 4\n"};
  fail_each_allocation(assemble, &sample);
}

TEST(test_listing) {
  Sample sample = {&isa_a64, DIALECT_LISTING,
                   "A::A() [base object constructor]:\n b f\nA::~A():\n ret\nA::~A():\nf(int):\n"
                   " b A::A() [complete object constructor]\n.set .LANCHOR0, . + 0\n"
                   "vtable for A:\n .xword A::~A()\n .xword A::~A()\n"};
  fail_each_allocation(assemble, &sample);
}

TEST(test_rars) {
  Sample sample = {&isa_rv32, DIALECT_RARS,
                   ".eqv n t0\n.macro m (%a)\n.data\nl: .word %a : 2\n.text\nla n l\n.end_macro\n"
                   "m (1)\nm (2)\n"};
  fail_each_allocation(assemble, &sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_gnu),
      cmocka_unit_test(test_listing),
      cmocka_unit_test(test_rars),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
