#include "support/riscv.h"

#include "object/elf_file.h"
#include "support/tools.h"

static void keep_results(RvAssembly *assembly, const Object *object) {
  const Section *text = object->sections.items[SECTION_TEXT];
  assembly->code.count = 0;
  assert_true(VEC_RESERVE(&assembly->code, text->size + 1));
  if (text->size > 0)
    memcpy(assembly->code.items, text->bytes, text->size);
  assembly->code.count = text->size;
  if (assembly->output) {
    Bytes file = {0};
    assert_true(elf_write_object(object, &file));
    write_file(assembly->output, file.items, file.count);
    VEC_FREE(&file);
  }
}

bool rv_test_assemble(RvAssembly *assembly, Str text) {
  Sources sources = {0};
  Diags diags = {0};
  const Source *source = sources_add(&sources, "test.s", text);
  assert_non_null(source);
  assembly->options.target = assembly->isa->assembler;
  assembly->options.object_target = assembly->isa->object;
  Object *object = asm_assemble(&assembly->options, &sources, &source, 1, &diags);
  assembly->problem = diags.kept.count ? diags.kept.items[0] : (Diag){0};
  bool is_done = object != NULL;
  if (is_done) {
    keep_results(assembly, object);
    object_free(object);
  }
  diags_free(&diags);
  sources_free(&sources);
  return is_done;
}

bool rv_row_suits(const TableRow *row, const Isa *isa) {
  return !(row->extensions & (isa->word_bytes == 4 ? RV_EXT_RV64 : RV_EXT_RV32));
}

uint32_t rv_random_word(Random *random, const TableRow *row) {
  enum { UPPER_REGISTER_BITS = 0x1c << 7 | 0x1c << 15 | 0x1c << 20 };
  uint64_t bits = random_bits(random);
  uint64_t sparse = random_bits(random);
  sparse &= random_bits(random);
  const uint64_t choices[] = {bits, bits, bits & sparse, bits | ~sparse,
                              bits & ~UPPER_REGISTER_BITS};
  uint64_t operands = choices[random_below(random, COUNT_OF(choices))];
  return (uint32_t)((row->bits | (operands & ~row->mask)) & low_mask(8 * row->size));
}
