// Assembling, writing, reading and listing a UCPU program survive any failed allocation.
#include "isa/ucpu/ucpu.h"
#include "support/allocations.h"
#include "support/test.h"

static bool attempt(void *text) {
  Sources sources = {0};
  Diags diags = {0};
  Image assembled = {0};
  Image read = {0};
  Bytes binary = {0};
  Text listing = {0};
  AsmOptions options = {.definitions = (const char *[]){"N=3"}, .definition_count = 1};
  const Source *source = sources_add(&sources, "p.asm", str_from(text));
  bool ok =
      source && ucpu_assemble(&assembled, &sources, &source, 1, &options, 0, &diags) &&
      ucpu_write_binary(&assembled, &binary) &&
      ucpu_read_binary(&read, "p.bin", (Str){(char *)binary.items, binary.count}, 0, &diags) &&
      ucpu_disassemble(&read, true, &listing, &diags);
  text_free(&listing);
  VEC_FREE(&binary);
  image_free(&read);
  image_free(&assembled);
  diags_free(&diags);
  sources_free(&sources);
  return ok;
}

TEST(any_allocation_may_fail) {
  char text[] = ".data\ns: .db \"hi\", later, N\n.text\nmain: out [s]\nlater: b.ne main\nout 1.5\n";
  fail_each_allocation(attempt, text);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_allocation_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
