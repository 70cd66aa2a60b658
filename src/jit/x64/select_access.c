// Loads and stores. Each is one host instruction, so that a fault has done none of it.

#include "jit/x64/select.h"

static bool has_window_register(const Generator *g) {
  return !(g->linkage->allocatable >> WINDOW & 1);
}

static bool is_scaling(const Generator *g, IrRef ref, IrType type) {
  const IrInsn *insn = insn_at(g, ref);
  return insn->op == IR_SHL && ir_is_general(insn->type) && insn->type >= type &&
         ir_is_const(g->ir, insn->b) && insn_at(g, insn->b)->imm <= 3;
}

Sum match_sum(const Generator *g, const IrInsn *addition) {
  const IrRef sides[] = {addition->a, addition->b};
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    const IrInsn *scaled = insn_at(g, sides[i]);
    if (is_scaling(g, sides[i], addition->type))
      return (Sum){sides[!i], scaled->a, (unsigned)insn_at(g, scaled->b)->imm};
  }
  return (Sum){addition->a, addition->b, 0};
}

// Whether a constant leaves room in a displacement for an offset and a low window's base.
static bool is_displacement(const Generator *g, IrRef ref) {
  uint64_t value = insn_at(g, ref)->imm;
  return ir_is_const(g->ir, ref) && fits_signed((int64_t)value, 31);
}

Sum match_address(const Generator *g, const IrInsn *access) {
  const IrInsn *sum = insn_at(g, access->a);
  if (sum->op == IR_ADD && sum->type == IR_I64 && value_of_ref(g, access->a)->user_count == 0)
    return match_sum(g, sum);
  return (Sum){access->a, 0, 0};
}

static Reg use_term(Generator *g, IrRef ref, unsigned shift, int32_t *displacement) {
  if (!ref)
    return NO_REG;
  if (shift > 0 || !is_displacement(g, ref) || !fits_signed(*displacement, 24))
    return use_register(g, ref);
  *displacement += (int32_t)insn_at(g, ref)->imm;
  return NO_REG;
}

// Comes last before the access, since it may use SCRATCH.
static Rm in_window(Generator *g, Rm address) {
  if (address.base == NO_REG && address.shift == 0)
    address = rm_at(address.index, address.displacement);
  if (!has_window_register(g)) {
    address.displacement += (int32_t)g->region->machine->memory.base;
    return address;
  }
  if (address.base == NO_REG)
    return rm_indexed(WINDOW, address.index, address.shift, address.displacement);
  if (address.index == NO_REG)
    return rm_indexed(WINDOW, address.base, 0, address.displacement);
  x64(&g->code, WIDE | X_LEA, SCRATCH, rm_indexed(WINDOW, address.base, 0, 0));
  return rm_indexed(SCRATCH, address.index, address.shift, address.displacement);
}

static void load(Generator *g, IrRef ref, Rm address, IrRef reusable) {
  static const unsigned general[][2] = {{X_MOVZX_BYTE, WIDE | X_MOVSX_BYTE},
                                        {X_MOVZX_WORD, WIDE | X_MOVSX_WORD},
                                        {X_LOAD, X_MOVSXD},
                                        {WIDE | X_LOAD, WIDE | X_LOAD}};
  const IrInsn *insn = insn_at(g, ref);
  unsigned size = ir_type_bytes(insn->type);
  Reg result = define(g, ref, reusable);
  address = in_window(g, address);
  add_access_site(g);
  if (ir_is_general(insn->type)) {
    x64(&g->code, general[insn->type][(insn->aux & IR_SIGNED) != 0], result, address);
  } else if (size == 2) {
    x64(&g->code, X_MOVZX_WORD, SCRATCH, address);
    x64_vex(&g->code, V_FROM_GENERAL, result, NO_REG, rm_register(SCRATCH));
  } else {
    unsigned prefix = size == 4 ? PREFIX_F3 : size == 8 ? PREFIX_F2 : 0;
    x64_vex(&g->code, prefix | V_LOAD, result, NO_REG, address);
  }
}

static void store(Generator *g, const IrInsn *insn, Rm address) {
  static const unsigned from_register[] = {X_STORE_BYTE, PREFIX_66 | X_STORE, X_STORE,
                                           WIDE | X_STORE};
  static const unsigned from_immediate[] = {0xc6, PREFIX_66 | 0xc7, 0xc7, WIDE | 0xc7};
  enum { V_STORE_WORD = SSE3A | 0x15 };
  unsigned size = ir_type_bytes(insn->type);
  int32_t immediate = 0;
  bool is_immediate = as_immediate(g, insn->b, insn->type, &immediate);
  Reg value = is_immediate ? NO_REG : use_register(g, insn->b);
  address = in_window(g, address);
  add_access_site(g);
  if (is_immediate)
    x64_imm(&g->code, from_immediate[insn->type], 0, address, (unsigned)min_u64(size, 4),
            (uint32_t)immediate);
  else if (ir_is_general(insn->type))
    x64(&g->code, from_register[insn->type], value, address);
  else if (size == 2)
    x64_vex_imm(&g->code, V_STORE_WORD, value, NO_REG, address, 0);
  else
    x64_vex(&g->code,
            (size == 4   ? PREFIX_F3
             : size == 8 ? PREFIX_F2
                         : 0) |
                V_STORE,
            value, NO_REG, address);
}

void select_access(Generator *g, IrRef ref) {
  const IrInsn *insn = insn_at(g, ref);
  Sum sum = match_address(g, insn);
  int32_t displacement = (int32_t)insn->imm;
  Reg base = use_term(g, sum.base, 0, &displacement);
  Reg index = use_term(g, sum.index, sum.shift, &displacement);
  Rm address = rm_indexed(base, index, sum.shift, displacement);
  if (insn->op == IR_LOAD)
    load(g, ref, address, sum.base);
  else
    store(g, insn, address);
}
