#include "isa/riscv/ranges.h"

#include <stdio.h>

#include "trine/riscv.h"

typedef struct {
  int32_t least, most, step, gap;
} Range;

static const Range ranges[] = {
#define X(name, least, most, step, gap, pieces) {least, most, step, gap},
    TRINE_RV_FIELDS(X, UNUSED)
#undef X
};

RvRangeText rv_describe_numbers(TrineRvField field, unsigned word_bytes) {
  if (field == TRINE_RV_FIELD_C_NONZERO_I)
    return (RvRangeText){"in -32..31 and not 0; c.lui writes -32..-1 as 0xfffe0..0xfffff"};
  if (field == TRINE_RV_FIELD_RM)
    return (RvRangeText){"one of rne, rtz, rdn, rup, rmm and dyn"};
  if (field == TRINE_RV_FIELD_U)
    return (RvRangeText){"in 0..0xfffff"};
  if (field == TRINE_RV_FIELD_ZERO)
    return (RvRangeText){"0"};
  Range range = ranges[field];
  if (field == TRINE_RV_FIELD_SHIFT || field == TRINE_RV_FIELD_C_SHIFT)
    range.most = 8 * (int32_t)word_bytes - 1;
  char multiple[32] = "";
  if (range.step > 1)
    snprintf(multiple, sizeof multiple, "a multiple of %d ", range.step);
  RvRangeText out;
  snprintf(out.text, sizeof out.text, "%sin %d..%d%s", multiple, range.least, range.most,
           range.gap == 0 ? ", and not 0" : "");
  return out;
}

RvRangeText rv_describe_registers(TrineRvField field, char bank, unsigned count) {
  if (field == TRINE_RV_FIELD_SP)
    return (RvRangeText){"sp"};
  Range range = ranges[field];
  const char *note = range.gap == 2    ? ", and not sp"
                     : range.least < 8 ? ""
                     : bank == 'x'     ? " (s0, s1, a0..a5)"
                                       : " (fs0, fs1, fa0..fa5)";
  RvRangeText out;
  snprintf(out.text, sizeof out.text, "one of %c%d..%c%d%s", bank, range.least, bank,
           (int)min_u64((uint64_t)range.most, count - 1), note);
  return out;
}

void trine_rv_refuse(TrineEmitter *e, uint64_t word, const char *mnemonic) {
  TrineRvField field = (TrineRvField)bit_field(word, 32, 8);
  if (word < TRINE_RV_MISFIT)
    trine_emit_fail(e, "%s is not an instruction of RV%d", mnemonic, 8 * e->word_bytes);
  else if (trine_rv_misfit(field) >> 32 != word >> 32)
    trine_emit_fail(e, "%s: operands are out of range", mnemonic);
  else
    trine_emit_fail(e, "%s: an operand is out of range: it must be %s", mnemonic,
                    rv_describe_numbers(field, e->word_bytes).text);
}
