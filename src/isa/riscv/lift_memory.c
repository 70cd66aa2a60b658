// Lifts loads, stores and atomics. With one core, an atomic is a load and then a store.
#include "isa/riscv/lifter.h"

enum { FUNCT3_UNSIGNED = 4 };

// The low bits of funct3 give the size of every access.
static IrType access_type(const RvLifter *l) {
  return (IrType)(IR_I8 + (rv_funct3(l) & 3));
}

// Extended to 64 bits.
static IrRef load(RvLifter *l, IrRef address) {
  IrType type = access_type(l);
  return ir_load(l->ir, type, type != l->xlen && !(rv_funct3(l) & FUNCT3_UNSIGNED), address);
}

static IrRef aligned_address(RvLifter *l) {
  IrRef address = rv_read(l, l->rs1);
  IrRef stray = ir_binary_const(l->ir, IR_AND, IR_I64, address, ir_type_bytes(access_type(l)) - 1);
  ir_fault_if(l->ir, stray, FAULT_MISALIGNED, address);
  return address;
}

static void lift_load_reserved(RvLifter *l) {
  IrRef address = aligned_address(l);
  rv_write_rd(l, IR_I64, load(l, address));
  ir_set(l->ir, RV_VAR_RESERVATION, ir_not(l->ir, IR_I64, address));
}

// One that fails stores what was there already.
static void lift_store_conditional(RvLifter *l) {
  IrBuilder *ir = l->ir;
  IrType type = access_type(l);
  IrRef address = aligned_address(l);
  IrRef reserved = ir_not(ir, IR_I64, ir_get(ir, RV_VAR_RESERVATION));
  IrRef fails = ir_compare(ir, IR_I64, IR_NE, reserved, address);
  IrRef old = load(l, address);
  ir_store(ir, type, address, ir_select(ir, type, fails, old, rv_read(l, l->rs2)));
  rv_write_rd(l, l->xlen, fails);
  ir_set(ir, RV_VAR_RESERVATION, ir_const(ir, 0));
}

static void lift_read_modify_write(RvLifter *l) {
  // By the top three bits of funct5.
  static const struct {
    uint8_t op;  // IrOp
    uint8_t aux;
  } operations[8] = {{IR_ADD, 0},         {IR_XOR, 0},         {IR_OR, 0},  {IR_AND, 0},
                     {IR_MIN, IR_SIGNED}, {IR_MAX, IR_SIGNED}, {IR_MIN, 0}, {IR_MAX, 0}};
  IrType type = access_type(l);
  IrRef address = aligned_address(l);
  IrRef old = load(l, address);
  IrRef value = rv_read(l, l->rs2);
  unsigned which = l->word >> 29;
  if (l->op == RV_OP_AMO)
    value = ir_op(l->ir, operations[which].op, type, operations[which].aux, old, value, 0);
  ir_store(l->ir, type, address, value);
  rv_write_rd(l, IR_I64, old);
}

void rv_lift_memory(RvLifter *l) {
  switch (l->op) {
    case RV_OP_LOAD:
      rv_write_rd(l, IR_I64, load(l, rv_address(l)));
      break;
    case RV_OP_STORE: {
      IrRef address = rv_address(l);
      ir_store(l->ir, access_type(l), address, rv_read(l, l->rs2));
      break;
    }
    case RV_OP_LR:
      lift_load_reserved(l);
      break;
    case RV_OP_SC:
      lift_store_conditional(l);
      break;
    default:
      lift_read_modify_write(l);
  }
}
