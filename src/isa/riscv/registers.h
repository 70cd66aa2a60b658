// RISC-V's registers and their names. They are numbered as DWARF does: x0-x31, then f0-f31.
#pragma once

#include "asm/lexer.h"
#include "isa/isa.h"

enum {
  RV_ZERO,
  RV_RA,
  RV_SP,
  RV_GP,
  RV_TP,
  RV_S0 = 8,
  RV_S1,
  RV_A0,
  RV_S2 = 18,
  RV_F0 = 32,
  RV_REGISTER_COUNT = 64,
  RV_NO_REGISTER = 0xff,
};

// Variable 0 is x0, which lifters never set.
extern const IsaRegister rv32_registers[RV_REGISTER_COUNT], rv64_registers[RV_REGISTER_COUNT];

// Each register's number plus one, by the letter and the number in its name, as for a0 and s11.
enum { RV_NUMBERED_NAMES = 12 };
extern const uint8_t rv_numbered_registers['z' - 'a' + 1][RV_NUMBERED_NAMES];

// RV_NO_REGISTER if there is none. Case is ignored. The name must lie in a Source.
unsigned rv_register_named(Str name);

// The register at the cursor and where its name ends, or RV_NO_REGISTER.
static inline unsigned rv_peek_register(const Lexer *lex, const char **end) {
  const char *at = lex->at;
  unsigned letter = (unsigned)(uint8_t)at[0] - 'a';
  unsigned digit = (unsigned)(uint8_t)at[1] - '0';
  if (LIKELY(letter < 26 && digit < 10 && !char_is(at[2], CHAR_NAME))) {
    *end = at + 2;
    return (uint8_t)(rv_numbered_registers[letter][digit] - 1);
  }
  Str name = lex_peek_name(lex);
  *end = at + name.size;
  return rv_register_named(name);
}
