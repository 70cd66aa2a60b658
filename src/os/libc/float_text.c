// The digits of one float, for printf.

#include "os/libc/float_text.h"

#include <stdio.h>

// `%f` of a double whose digits fit in 64 bits, rounded to nearest: most of what programs print.
static bool write_fixed_quickly(double value, int precision, char *end, Str *digits) {
  enum { MAX_PRECISION = 18, FRACTION_BITS = 52, BIAS = 1023 };
  uint64_t bits = load_le(&value, sizeof value);
  int shift = BIAS + FRACTION_BITS - (int)(bits >> FRACTION_BITS);
  if (precision > MAX_PRECISION || shift <= 0 || (shift >= 128 && bits != 0))
    return false;
  uint64_t scaled = 0;
  if (bits != 0) {
    uint64_t scale = 1;
    for (int i = 0; i < precision; i++)
      scale *= 10;
    Bits128 exact =
        (Bits128)((bits & low_mask(FRACTION_BITS)) | (uint64_t)1 << FRACTION_BITS) * scale;
    Bits128 rounded = (exact + ((Bits128)1 << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift;
    if (rounded >> 64)
      return false;
    scaled = (uint64_t)rounded;
  }
  char *at = end;
  for (int count = 0; count == 0 || scaled || count <= precision; count++, scaled /= 10) {
    if (count == precision && precision > 0)
      *--at = '.';
    *--at = (char)('0' + scaled % 10);
  }
  *digits = str_between(at, end);
  return true;
}

// binary128 has no `#` flag in the host's libc, so %#g is chosen between %e and %f here.
static int write_quad(const FloatStyle *how, Quad value, int precision, char *text, size_t size) {
  char format[32];
  char letter = how->letter;
  if (how->is_alternative && (letter | 0x20) == 'g') {
    precision = precision ? precision - 1 : 0;
    (void)snprintf(format, sizeof format, "%%.%de", precision);
    quad_to_text(text, size, format, value);
    const char *mark = strchr(text, 'e');
    int exponent = mark ? (int)strtol(mark + 1, NULL, 10) : 0;
    bool is_fixed = exponent >= -4 && exponent <= precision;
    letter = (char)(letter - (is_fixed ? 'g' - 'f' : 'g' - 'e'));
    precision -= is_fixed ? exponent : 0;
  }
  if (precision < 0)
    (void)snprintf(format, sizeof format, "%%%c", letter);
  else
    (void)snprintf(format, sizeof format, "%%.%d%c", precision, letter);
  int count = quad_to_text(text, size, format, value);
  if (how->is_alternative && count > 0 && text[0] <= '9' && !strchr(text, '.')) {
    char *point = text + strcspn(text, (letter | 0x20) == 'a' ? "pP" : "eE");
    memmove(point + 1, point, strlen(point) + 1);
    *point = '.';
    count++;
  }
  return count;
}

Str float_text(Call *call, const FloatStyle *how, Real value, bool is_negative,
               char text[FLOAT_TEXT_BYTES]) {
  int precision = how->precision;
  size_t size = FLOAT_TEXT_BYTES;
  uint8_t *rounding = &call->machine->cpu.float_env.rounding;
  bool is_quad = how->bytes > sizeof(double);
  Str digits;
  if (how->letter == 'f' && !is_quad && !how->is_alternative && *rounding == ROUND_NEAREST_EVEN &&
      write_fixed_quickly(value.d, precision, text + 64, &digits))
    return digits;
  // The sign matters to directed rounding, so the host gets it too.
  value.bits |= is_negative && *rounding != ROUND_NEAREST_EVEN ? sign_bit(how->bytes) : 0;
  char format[] = {'%', how->is_alternative ? '#' : '-', '.', '*', how->letter, 0};
  HostScope scope = host_scope_enter(call, true);
  int count = is_quad ? write_quad(how, value.q, precision, text, size)
                      : snprintf(text, size, format, precision, value.d);
  host_scope_leave(call, scope);
  return count <= 0 ? STR("0") : str_between(text + (text[0] == '-'), text + count);
}
