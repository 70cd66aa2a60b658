#include "object/relocate.h"

#include <inttypes.h>

typedef struct {
  int64_t least, most;
} Range;

static Range range_of(const RelocationKind *kind) {
  int64_t half = (int64_t)1 << (kind->bits - 1);
  int64_t bias = kind->flags & RELOCATION_ROUNDED ? (int64_t)1 << (kind->shift - 1) : 0;
  return (Range){(kind->flags & RELOCATION_SIGNED ? -half : 0) - bias,
                 (kind->flags & RELOCATION_UNSIGNED ? 2 * half : half) - 1 - bias};
}

// Arithmetic on addresses wraps at the machine's width.
static int64_t as_signed(const ObjectTarget *target, uint64_t value) {
  return sign_extend(value, target->word_bytes * 8U);
}

static bool is_in_range(const ObjectTarget *target, const RelocationKind *kind, uint64_t value) {
  if (kind->bits == 0 || kind->bits >= target->word_bytes * 8)
    return true;
  Range range = range_of(kind);
  return as_signed(target, value) >= range.least && as_signed(target, value) <= range.most;
}

bool relocation_apply(const ObjectTarget *target, const RelocationKind *kind, uint8_t *at,
                      uint64_t value) {
  if (!is_in_range(target, kind, value) ||
      (kind->flags & RELOCATION_ALIGNED && value & low_mask(kind->shift)))
    return false;
  target->patch(at, kind, value);
  return true;
}

void relocation_report(Diags *diags, SourceSpan where, const char *context,
                       const ObjectTarget *target, const RelocationKind *kind, Str symbol,
                       uint64_t value) {
  const char *quote = symbol.size ? "'" : "";
  if (symbol.size == 0)
    symbol = STR("the target");
  if (is_in_range(target, kind, value)) {
    diag_error(diags, where, "%s%s%.*s%s isn't aligned to %u bytes, as this instruction needs",
               context, quote, STR_ARGS(symbol), quote, 1U << kind->shift);
    diag_hint(diags, "put .balign %u before its label", 1U << kind->shift);
    return;
  }
  Range range = range_of(kind);
  diag_error(diags, where,
             "%s%s%.*s%s is out of %s: %" PRId64 " is not in %" PRId64 "..%" PRId64 " (%s%s)",
             context, quote, STR_ARGS(symbol), quote, kind->base == FROM_ZERO ? "range" : "reach",
             as_signed(target, value), range.least, range.most, target->relocation_prefix,
             kind->name);
}
