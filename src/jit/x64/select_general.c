// Operations on general values. A 32-bit instruction clears the upper half, as the IR wants.

#include "jit/x64/select.h"

typedef struct {
  Generator *g;
  Code *code;
  IrRef ref;
  const IrInsn *insn;
  unsigned wide;
} Selection;

static bool is_in_register(const Generator *g, IrRef ref) {
  return !is_constant_ref(g, ref) && value_of_ref(g, ref)->reg != NO_REG;
}

// The result's register, holding a copy of the operand.
static Reg define_as_copy(const Selection *s, IrRef operand) {
  Place place = use_anywhere(s->g, operand);
  Reg result = define(s->g, s->ref, operand);
  if (place.kind == IN_CODE)
    x64_constant(s->code, result, place.constant.u64[0]);
  else
    x64_move(s->code, s->wide, result, rm_of_place(s->g, place));
  return result;
}

// result = a op b, with an instruction that overwrites its first operand.
static void two_operand(const Selection *s, unsigned opcode, bool commutes) {
  Generator *g = s->g;
  IrRef first = s->insn->a;
  IrRef second = s->insn->b;
  if (commutes && is_in_register(g, second) && !has_uses(g, second) &&
      (!is_in_register(g, first) || has_uses(g, first))) {
    first = s->insn->b;
    second = s->insn->a;
  }
  Rm a = use_rm(g, first);
  Rm b = use_rm(g, second);
  Reg result = define(g, s->ref, first);
  bool overwrites_second = rm_is(b, result) && !rm_is(a, result);
  if (overwrites_second && commutes) {
    x64(s->code, s->wide | opcode, result, a);
    return;
  }
  Reg working = overwrites_second ? SCRATCH : result;
  x64_move(s->code, s->wide, working, a);
  x64(s->code, s->wide | opcode, working, b);
  x64_move(s->code, s->wide, result, rm_register(working));
}

static void select_alu(const Selection *s, Alu alu) {
  int32_t immediate = 0;
  if (!as_immediate(s->g, s->insn->b, s->insn->type, &immediate))
    two_operand(s, alu << 3 | 3, alu != ALU_SUB);
  else if (alu == ALU_XOR && immediate == -1)
    x64(s->code, s->wide | X_UNARY, UNARY_NOT, rm_register(define_as_copy(s, s->insn->a)));
  else
    x64_alu_imm(s->code, s->wide, alu, rm_register(define_as_copy(s, s->insn->a)), immediate);
}

static void select_add(const Selection *s) {
  Generator *g = s->g;
  Sum sum = match_sum(g, s->insn);
  int32_t immediate = 0;
  bool adds_immediate =
      as_immediate(g, sum.shift ? sum.base : sum.index, s->insn->type, &immediate);
  if (sum.shift == 0 &&
      (!is_in_register(g, sum.base) || (!adds_immediate && !is_in_register(g, sum.index)))) {
    select_alu(s, ALU_ADD);
    return;
  }
  Reg base = adds_immediate && sum.shift ? NO_REG : use_register(g, sum.base);
  Reg index = adds_immediate && !sum.shift ? NO_REG : use_register(g, sum.index);
  bool base_ends = base != NO_REG && !is_constant_ref(g, sum.base) && !has_uses(g, sum.base);
  Reg result = define(g, s->ref, base_ends ? sum.base : sum.index);
  if (sum.shift == 0 && adds_immediate && result == base)
    x64_alu_imm(s->code, s->wide, ALU_ADD, rm_register(result), immediate);
  else if (sum.shift == 0 && !adds_immediate && (result == base || result == index))
    x64_alu(s->code, s->wide, ALU_ADD, result, rm_register(result == base ? index : base));
  else
    x64(s->code, s->wide | X_LEA, result,
        rm_indexed(base, index, sum.shift, adds_immediate ? immediate : 0));
}

// result = op(a), with an instruction that has a separate destination.
static void one_operand(const Selection *s, unsigned opcode) {
  Rm a = use_rm(s->g, s->insn->a);
  x64(s->code, opcode, define(s->g, s->ref, s->insn->a), a);
}

static void select_mask(Selection *s) {
  uint64_t mask = ir_is_const(s->g->ir, s->insn->b) ? insn_at(s->g, s->insn->b)->imm : UINT64_MAX;
  if (mask == UINT8_MAX || mask == UINT16_MAX || mask == UINT32_MAX) {
    one_operand(s, mask == UINT8_MAX ? X_MOVZX_BYTE : mask == UINT16_MAX ? X_MOVZX_WORD : X_LOAD);
  } else if (mask < UINT32_MAX) {
    s->wide = 0;
    x64_alu_imm(s->code, 0, ALU_AND, rm_register(define_as_copy(s, s->insn->a)), (int32_t)mask);
  } else {
    select_alu(s, ALU_AND);
  }
}

static void select_multiply(const Selection *s) {
  int32_t factor = 0;
  if (!as_immediate(s->g, s->insn->b, s->insn->type, &factor)) {
    two_operand(s, X_IMUL, true);
    return;
  }
  Reg a = use_register(s->g, s->insn->a);
  Reg result = define(s->g, s->ref, s->insn->a);
  if (factor == 3 || factor == 5 || factor == 9)
    x64(s->code, s->wide | X_LEA, result, rm_indexed(a, a, bit_length(factor) - 1, 0));
  else
    x64_imm(s->code, s->wide | 0x69, result, rm_register(a), 4, (uint32_t)factor);
}

static void select_shift(const Selection *s, Shift shift, unsigned variable_prefix) {
  enum { V_SHIFT = MAP_0F38 | 0xf7, V_ROTATE = PREFIX_F2 | MAP_0F3A | 0xf0, X_SHIFT_BY_CL = 0xd3 };
  Generator *g = s->g;
  const IrInsn *insn = s->insn;
  unsigned count = (unsigned)insn_at(g, insn->b)->imm;
  if (!ir_is_const(g->ir, insn->b) && shift == SHIFT_ROR) {
    claim_register(g, RCX);
    host_move(g, register_place(RCX), use_anywhere(g, insn->b));
    x64(s->code, s->wide | X_SHIFT_BY_CL, shift, rm_register(define_as_copy(s, insn->a)));
  } else if (!ir_is_const(g->ir, insn->b)) {
    Reg by = use_register(g, insn->b);
    Rm a = use_rm(g, insn->a);
    x64_vex(s->code, s->wide | variable_prefix | V_SHIFT, define(g, s->ref, insn->a), by, a);
  } else if (shift == SHIFT_ROR) {
    Rm a = use_rm(g, insn->a);
    x64_vex_imm(s->code, s->wide | V_ROTATE, define(g, s->ref, insn->a), NO_REG, a, (int)count);
  } else {
    x64_shift(s->code, s->wide, shift, define_as_copy(s, insn->a), count);
  }
}

static void select_multiply_high(const Selection *s) {
  Generator *g = s->g;
  claim_register(g, RDX);
  Place a = use_anywhere(g, s->insn->a);
  Rm b = use_rm(g, s->insn->b);
  Reg result = define(g, s->ref, s->insn->a);
  host_move(g, register_place(RAX), a);
  x64(s->code, s->wide | X_UNARY, s->insn->aux & IR_SIGNED ? UNARY_IMUL : UNARY_MUL, b);
  x64_move(s->code, s->wide, result, rm_register(RDX));
}

// The host traps on a divisor of 0, and of -1 with the least dividend.
static void select_divide(const Selection *s) {
  enum { X_EXTEND_INTO_RDX = 0x99 };
  Generator *g = s->g;
  bool is_signed = s->insn->aux & IR_SIGNED;
  claim_register(g, RDX);
  Reg b = use_register(g, s->insn->b);
  Place a = use_anywhere(g, s->insn->a);
  Reg result = define(g, s->ref, s->insn->a);
  RarePath rare = begin_rare_path(g, s->ref);
  x64(s->code, s->wide | X_LEA, SCRATCH, rm_at(b, is_signed));
  x64_alu_imm(s->code, s->wide, ALU_CMP, rm_register(SCRATCH), is_signed);
  x64_jump_if(s->code, IF_BELOW_EQ, rare.start);
  host_move(g, register_place(RAX), a);
  if (is_signed)
    x64_short(s->code, s->wide | X_EXTEND_INTO_RDX, RAX);
  else
    x64_alu(s->code, 0, ALU_XOR, RDX, rm_register(RDX));
  x64(s->code, s->wide | X_UNARY, is_signed ? UNARY_IDIV : UNARY_DIV, rm_register(b));
  x64_move(s->code, s->wide, result, rm_register(s->insn->op == IR_DIV ? RAX : RDX));
  end_rare_path(g, rare);
}

// The flags must be set already: handing out registers only moves things.
static void choose(const Selection *s, Condition condition, IrRef if_so, IrRef if_not) {
  Rm yes = use_rm(s->g, if_so);
  Place no = use_anywhere(s->g, if_not);
  Reg result = define(s->g, s->ref, if_not);
  if (rm_is(yes, result)) {
    x64(s->code, s->wide | X_CMOV | (condition ^ 1), result, rm_of_place(s->g, no));
    return;
  }
  host_move(s->g, register_place(result), no);
  x64(s->code, s->wide | X_CMOV | condition, result, yes);
}

static void select_extreme(const Selection *s) {
  bool is_signed = s->insn->aux & IR_SIGNED;
  Test test = {IR_COMPARE, s->insn->type, is_signed ? IR_LT : IR_BELOW, s->insn->a, s->insn->b};
  choose(s, emit_test(s->g, test) ^ (s->insn->op == IR_MIN), s->insn->b, s->insn->a);
}

void set_from_condition(Generator *g, IrRef ref, Condition condition, IrRef reusable) {
  Reg result = define(g, ref, reusable);
  x64(&g->code, X_SET | condition, 0, rm_register(SCRATCH));
  x64(&g->code, X_MOVZX_BYTE, result, rm_register(SCRATCH));
}

static void select_compare(const Selection *s) {
  Test test = match_comparison(s->g, s->insn);
  set_from_condition(s->g, s->ref, emit_test(s->g, test), test.a);
}

static void select_and_not(const Selection *s) {
  enum { V_GENERAL_AND_NOT = MAP_0F38 | 0xf2 };
  Reg inverted = use_register(s->g, s->insn->b);
  Rm a = use_rm(s->g, s->insn->a);
  x64_vex(s->code, s->wide | V_GENERAL_AND_NOT, define(s->g, s->ref, s->insn->a), inverted, a);
}

bool select_general(Generator *g, IrRef ref) {
  enum { X_COUNT = PREFIX_F3 | MAP_0F, X_BSWAP = MAP_0F | 0xc8 };
  const IrInsn *insn = insn_at(g, ref);
  Selection s = {g, &g->code, ref, insn, wide_if(insn->type)};
  switch (insn->op) {
    case IR_ADD:
      select_add(&s);
      return true;
    case IR_SUB:
      if (ir_is_const(g->ir, insn->a) && insn_at(g, insn->a)->imm == 0)
        x64(s.code, s.wide | X_UNARY, UNARY_NEG, rm_register(define_as_copy(&s, insn->b)));
      else
        select_alu(&s, ALU_SUB);
      return true;
    case IR_MUL:
      select_multiply(&s);
      return true;
    case IR_AND:
      select_mask(&s);
      return true;
    case IR_OR:
    case IR_XOR:
      select_alu(&s, insn->op == IR_OR ? ALU_OR : ALU_XOR);
      return true;
    case IR_AND_NOT:
      select_and_not(&s);
      return true;
    case IR_MIN:
    case IR_MAX:
      select_extreme(&s);
      return true;
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
      one_operand(&s, s.wide | X_COUNT |
                          (insn->op == IR_CLZ   ? 0xbd
                           : insn->op == IR_CTZ ? 0xbc
                                                : 0xb8));
      return true;
    case IR_COMPARE:
      select_compare(&s);
      return true;
    case IR_SHL:
      select_shift(&s, SHIFT_SHL, PREFIX_66);
      return true;
    case IR_SHR:
      select_shift(&s, SHIFT_SHR, PREFIX_F2);
      return true;
    case IR_SAR:
      select_shift(&s, SHIFT_SAR, PREFIX_F3);
      return true;
    case IR_ROR:
      select_shift(&s, SHIFT_ROR, 0);
      return true;
    case IR_BYTE_SWAP:
      x64_short(s.code, s.wide | X_BSWAP, define_as_copy(&s, insn->a));
      return true;
    case IR_SIGN_EXTEND:
      one_operand(&s, s.wide | (insn->aux == 8    ? X_MOVSX_BYTE
                                : insn->aux == 16 ? X_MOVSX_WORD
                                                  : X_MOVSXD));
      return true;
    case IR_MUL_HIGH:
      select_multiply_high(&s);
      return true;
    case IR_DIV:
    case IR_REM:
      select_divide(&s);
      return true;
    case IR_SELECT:
      choose(&s, host_test(g, insn->a), insn->b, insn->c);
      return true;
    default:
      return false;
  }
}
