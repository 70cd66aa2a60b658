#include "jit/x64/encode.h"

static unsigned is_extended(int reg) {
  return reg >= 0 && reg & 8;
}

// R, X and B, as REX has them.
static unsigned extension_bits(int reg, Rm rm) {
  return is_extended(reg) << 2 | is_extended(rm.index) << 1 | is_extended(rm.base);
}

static void put_operands(Code *code, int reg, Rm rm, unsigned trailing_size) {
  enum { WITH_SIB = 4, NO_INDEX = 4, NO_BASE = 5 };
  unsigned field = (reg & 7) << 3;
  unsigned base = rm.base & 7;
  unsigned index = rm.index == NO_REG ? NO_INDEX : rm.index & 7;
  if (rm.is_register) {
    code_put(code, 1, 0xc0 | field | base);
  } else if (rm.label) {
    code_put(code, 1, field | NO_BASE);
    code_refer(code, rm.label, -4 - (int32_t)trailing_size);
  } else if (rm.base == NO_REG) {
    code_put(code, 2, field | WITH_SIB | (rm.shift << 6 | index << 3 | NO_BASE) << 8);
    code_put(code, 4, (uint32_t)rm.displacement);
  } else {
    unsigned mode = rm.displacement == 0 && base != RBP ? 0
                    : fits_signed(rm.displacement, 8)   ? 1
                                                        : 2;
    if (rm.index == NO_REG && base != RSP)
      code_put(code, 1, mode << 6 | field | base);
    else
      code_put(code, 2, mode << 6 | field | WITH_SIB | (rm.shift << 6 | index << 3 | base) << 8);
    code_put(code, mode == 2 ? 4 : mode, (uint32_t)rm.displacement);
  }
}

static void put_opcode(Code *code, unsigned opcode, unsigned rex, bool needs_rex) {
  static const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2};
  static const uint16_t escapes[] = {0, 0x0f, 0x380f, 0x3a0f};
  unsigned prefix = opcode >> 10 & 3;
  unsigned map = opcode >> 8 & 3;
  rex |= opcode & WIDE ? 8 : 0;
  code_put(code, prefix != 0, prefixes[prefix]);
  code_put(code, rex || needs_rex, 0x40 | rex);
  code_put(code, min_u64(map, 2), escapes[map]);
  code_put(code, 1, opcode);
}

void x64_imm(Code *code, unsigned opcode, int reg, Rm rm, unsigned size, uint64_t immediate) {
  bool needs_rex =
      (opcode & BYTE_REG && reg >= RSP) || (opcode & BYTE_RM && rm.is_register && rm.base >= RSP);
  put_opcode(code, opcode, extension_bits(reg, rm), needs_rex);
  put_operands(code, reg, rm, size);
  code_put(code, size, immediate);
}

void x64_vex_imm(Code *code, unsigned opcode, int reg, Reg first, Rm rm, int immediate) {
  unsigned extensions = extension_bits(reg, rm);
  unsigned map = opcode >> 8 & 3;
  unsigned last = (first == NO_REG ? 15 : ~first & 15) << 3 | (opcode >> 10 & 3);
  if (map == 1 && !(extensions & 3) && !(opcode & WIDE))
    code_put(code, 2, 0xc5 | ((~extensions & 4) << 5 | last) << 8);
  else
    code_put(
        code, 3,
        0xc4 | ((~extensions & 7) << 5 | map) << 8 | ((opcode & WIDE ? 0x80 : 0) | last) << 16);
  code_put(code, 1, opcode);
  put_operands(code, reg, rm, immediate >= 0);
  code_put(code, immediate >= 0, (uint64_t)immediate);
}

void x64_short(Code *code, unsigned opcode, Reg reg) {
  put_opcode(code, opcode + (reg & 7), is_extended(reg), false);
}

void x64_alu(Code *code, unsigned wide, Alu alu, Reg reg, Rm rm) {
  x64(code, wide | alu << 3 | 3, reg, rm);
}

void x64_alu_imm(Code *code, unsigned wide, Alu alu, Rm rm, int32_t immediate) {
  bool is_short = fits_signed(immediate, 8);
  x64_imm(code, wide | (is_short ? 0x83 : 0x81), alu, rm, is_short ? 1 : 4, (uint32_t)immediate);
}

void x64_shift(Code *code, unsigned wide, Shift shift, Reg reg, unsigned count) {
  x64_imm(code, wide | (count == 1 ? 0xd1 : 0xc1), shift, rm_register(reg), count != 1, count);
}

void x64_move(Code *code, unsigned wide, Reg to, Rm from) {
  if (!rm_is(from, to))
    x64(code, wide | X_LOAD, to, from);
}

void x64_constant(Code *code, Reg to, uint64_t value) {
  bool is_short = fits_unsigned(value, 32);
  if (!is_short && fits_signed((int64_t)value, 32)) {
    x64_imm(code, WIDE | 0xc7, 0, rm_register(to), 4, value);
    return;
  }
  x64_short(code, (is_short ? 0 : WIDE) | 0xb8, to);
  code_put(code, is_short ? 4 : 8, value);
}

static void put_jump(Code *code, unsigned short_opcode, unsigned opcode, Label label) {
  LabelPlace place = code->labels.items[label];
  int64_t distance = (int64_t)place.offset - (code_offset(code) + 2);
  if (place.is_bound && place.section == code->section && fits_signed(distance, 8)) {
    code_put(code, 2, short_opcode | (uint64_t)distance << 8);
    return;
  }
  put_opcode(code, opcode, 0, false);
  code_refer(code, label, -4);
}

void x64_jump(Code *code, Label label) {
  put_jump(code, 0xeb, 0xe9, label);
}

void x64_jump_if(Code *code, Condition condition, Label label) {
  put_jump(code, 0x70 | condition, MAP_0F | 0x80 | condition, label);
}

void x64_call(Code *code, Label label) {
  code_put(code, 1, 0xe8);
  code_refer(code, label, -4);
}

// The multi-byte NOP is 0f 1f with a memory operand of some length, and 66 before it adds a byte.
void x64_pad(Code *code, size_t size) {
  static const uint64_t nops[] = {0,          0x90,         0x9066,     0x001f0f,  0x00401f0f,
                                  0x00441f0f, 0x00441f0f66, 0x00801f0f, 0x00841f0f};
  while (size > 0) {
    size_t part = min_u64(size, 10);
    for (size_t i = 8; i < part; i++)
      code_put(code, 1, 0x66);
    code_put(code, min_u64(part, 8), nops[min_u64(part, 8)]);
    size -= part;
  }
}
