// Lifts branches and system instructions, as a Linux process sees them.
//
// Pointer authentication behaves as it does with its keys switched off: pointers stay as they are.

#include <time.h>

#include "ir/lanes.h"
#include "isa/a64/helpers.h"
#include "isa/a64/lifter.h"

static uint64_t branch_target(const Lifter *l) {
  return l->pc + (uint64_t)l->operands[l->operand_count - 1].value;
}

static void lift_call(Lifter *l, IrRef target) {
  ir_set(l->ir, A64_VAR_LINK, ir_const(l->ir, l->pc + 4));
  ir_jump(l->ir, IR_CALL, target, l->pc + 4);
}

static void lift_conditional_branch(Lifter *l) {
  IrCondition condition = (IrCondition)(l->word & 15);
  if (condition >= IR_IF_ALWAYS)
    ir_jump(l->ir, IR_PLAIN_JUMP, ir_const(l->ir, branch_target(l)), 0);
  else
    ir_branch(l->ir, ir_condition(l->ir, condition), branch_target(l));
}

// CBZ, CBNZ, TBZ and TBNZ.
static void lift_test_and_branch(Lifter *l) {
  IrType type = general_type(l->shape);
  IrRef value = a64_read_general(l, 0);
  bool if_zero = l->op == A64_OP_CBZ || l->op == A64_OP_TBZ;
  IrCompare compare = if_zero ? IR_EQ : IR_NE;
  if (l->op == A64_OP_TBZ || l->op == A64_OP_TBNZ) {
    unsigned bit = (unsigned)l->operands[1].value;
    if (bit == element_bits(l->shape) - 1)
      compare = if_zero ? IR_GE : IR_LT;
    else
      value = ir_binary_const(l->ir, IR_AND, type, value, (uint64_t)1 << bit);
  }
  ir_branch(l->ir, ir_compare(l->ir, type, compare, value, ir_const(l->ir, 0)), branch_target(l));
}

void a64_lift_branch(Lifter *l) {
  switch (l->op) {
    case A64_OP_B:
      ir_jump(l->ir, IR_PLAIN_JUMP, ir_const(l->ir, branch_target(l)), 0);
      break;
    case A64_OP_BL:
      lift_call(l, ir_const(l->ir, branch_target(l)));
      break;
    case A64_OP_B_COND:
      lift_conditional_branch(l);
      break;
    case A64_OP_CBZ:
    case A64_OP_CBNZ:
    case A64_OP_TBZ:
    case A64_OP_TBNZ:
      lift_test_and_branch(l);
      break;
    case A64_OP_RET:
    case A64_OP_RETAA:
    case A64_OP_RETAB:
      ir_jump(l->ir, IR_RETURN,
              l->op == A64_OP_RET ? a64_read_general(l, 0) : ir_get(l->ir, A64_VAR_LINK), 0);
      break;
    default:
      if (word_bit(l, 21))
        lift_call(l, a64_read_general(l, 0));
      else
        ir_jump(l->ir, IR_PLAIN_JUMP, a64_read_general(l, 0), 0);
  }
}

// The architecture leaves PACGA's algorithm open, and nothing here is secret.
void a64_lift_pointer_auth(Lifter *l) {
  if (l->op != A64_OP_PACGA)
    return;
  IrRef code = ir_const(l->ir, 0);
  for (unsigned i = 1; i <= 2; i++)
    code = ir_helper(l->ir, IR_HELPER, IR_I32, a64_crc32c, 64, code, a64_read_general(l, i), 0);
  a64_write_general(l, 0, ir_binary_const(l->ir, IR_SHL, IR_I64, code, 32));
}

enum {
  NZCV = A64_SYSTEM_REGISTER(3, 3, 4, 2, 0),
  FPCR = A64_SYSTEM_REGISTER(3, 3, 4, 4, 0),
  FPSR = A64_SYSTEM_REGISTER(3, 3, 4, 4, 1),
  TPIDR_EL0 = A64_SYSTEM_REGISTER(3, 3, 13, 0, 2),
  CNTVCT_EL0 = A64_SYSTEM_REGISTER(3, 3, 14, 0, 2),
  // Linux answers for all of these, mostly with 0.
  FIRST_ID_REGISTER = A64_SYSTEM_REGISTER(3, 0, 0, 4, 0),
  LAST_ID_REGISTER = A64_SYSTEM_REGISTER(3, 0, 0, 7, 7),
  DC_ZVA = A64_SYSTEM_REGISTER(1, 3, 7, 4, 1),
  IC_IVAU = A64_SYSTEM_REGISTER(1, 3, 7, 5, 1),
  DC_CVAC = A64_SYSTEM_REGISTER(1, 3, 7, 10, 1),
  DC_CVAU = A64_SYSTEM_REGISTER(1, 3, 7, 11, 1),
  DC_CVAP = A64_SYSTEM_REGISTER(1, 3, 7, 12, 1),
  DC_CIVAC = A64_SYSTEM_REGISTER(1, 3, 7, 14, 1),
};

enum { ZEROED_BYTES = 64, TICKS_PER_SECOND = 1000000000, NZCV_SHIFT = 28 };

// The processor that a program finds is a Neoverse N1.
static const struct {
  uint16_t name;
  uint64_t value;
} constant_registers[] = {
    {A64_SYSTEM_REGISTER(3, 0, 0, 0, 0), 0x414fd0c1},         // MIDR_EL1
    {A64_SYSTEM_REGISTER(3, 0, 0, 0, 5), 0x80000000},         // MPIDR_EL1
    {A64_SYSTEM_REGISTER(3, 0, 0, 0, 6), 0},                  // REVIDR_EL1
    {A64_SYSTEM_REGISTER(3, 0, 0, 4, 0), 0x110011},           // ID_AA64PFR0_EL1
    {A64_SYSTEM_REGISTER(3, 0, 0, 5, 0), 6},                  // ID_AA64DFR0_EL1
    {A64_SYSTEM_REGISTER(3, 0, 0, 6, 0), 0x100010211120},     // ID_AA64ISAR0_EL1
    {A64_SYSTEM_REGISTER(3, 0, 0, 6, 1), 0x100001},           // ID_AA64ISAR1_EL1
    {A64_SYSTEM_REGISTER(3, 3, 0, 0, 1), 0x8444c004},         // CTR_EL0
    {A64_SYSTEM_REGISTER(3, 3, 0, 0, 7), 4},                  // DCZID_EL0: 16 words.
    {A64_SYSTEM_REGISTER(3, 3, 13, 0, 3), 0},                 // TPIDRRO_EL0
    {A64_SYSTEM_REGISTER(3, 3, 14, 0, 0), TICKS_PER_SECOND},  // CNTFRQ_EL0
};

// Not pure, so it is lifted as a float helper.
static IrValue read_counter(UNUSED IrValue a, UNUSED IrValue b, UNUSED IrValue c,
                            UNUSED uint32_t aux, UNUSED FloatEnv *env) {
  struct timespec now = {0};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return value_of((uint64_t)now.tv_sec * TICKS_PER_SECOND + (uint64_t)now.tv_nsec);
}

// FPCR from the rounding and modes, or FPSR from the flags and saturation.
static IrValue pack_float_register(IrValue a, IrValue b, UNUSED IrValue c, uint32_t name,
                                   UNUSED FloatEnv *env) {
  return value_of(name == FPCR ? a64_pack_fpcr((FloatEnv){0, a.u8[0], b.u8[0]})
                               : a64_pack_fpsr(a.u8[0], b));
}

// The IrEnvField `field` that a value of FPCR or FPSR stands for.
static IrValue unpack_float_register(IrValue a, UNUSED IrValue b, UNUSED IrValue c, uint32_t field,
                                     UNUSED FloatEnv *env) {
  FloatEnv unpacked = a64_unpack_float_registers(a.u32[0], a.u32[0]);
  return value_of(*ir_env_field(&unpacked, (IrEnvField)field));
}

static IrRef get_env(Lifter *l, IrEnvField field) {
  return ir_op(l->ir, IR_ENV_GET, IR_I64, field, 0, 0, 0);
}

static void set_env(Lifter *l, IrEnvField field, IrRef value) {
  value = ir_helper(l->ir, IR_HELPER, IR_I64, unpack_float_register, field, value, 0, 0);
  ir_op(l->ir, IR_ENV_SET, IR_I64, field, value, 0, 0);
}

// 0 for a register that a process may not read.
static IrRef read_system_register(Lifter *l, unsigned name) {
  for (size_t i = 0; i < COUNT_OF(constant_registers); i++)
    if (constant_registers[i].name == name)
      return ir_const(l->ir, constant_registers[i].value);
  switch (name) {
    case NZCV:
      return ir_binary_const(l->ir, IR_SHL, IR_I64, ir_nzcv(l->ir), NZCV_SHIFT);
    case FPCR:
    case FPSR: {
      IrRef a = get_env(l, name == FPCR ? IR_ENV_ROUNDING : IR_ENV_FLAGS);
      IrRef b = name == FPCR ? get_env(l, IR_ENV_MODES) : ir_get(l->ir, A64_VAR_SATURATED);
      return ir_helper(l->ir, IR_HELPER, IR_I64, pack_float_register, name, a, b, 0);
    }
    case TPIDR_EL0:
      return ir_get(l->ir, A64_VAR_THREAD);
    case CNTVCT_EL0:
      return ir_helper(l->ir, IR_FLOAT_HELPER, IR_I64, read_counter, 0, 0, 0, 0);
    default:
      return name >= FIRST_ID_REGISTER && name <= LAST_ID_REGISTER ? ir_const(l->ir, 0) : 0;
  }
}

static void lift_register_read(Lifter *l) {
  IrRef value = read_system_register(l, (unsigned)l->operands[1].value);
  if (value)
    a64_write_general(l, 0, value);
  else
    lift_illegal(l);
}

static void lift_register_write(Lifter *l, IrRef value) {
  switch (l->operands[0].value) {
    case NZCV:
      value = ir_binary_const(l->ir, IR_SHR, IR_I32, value, NZCV_SHIFT);
      ir_set_flags(l->ir, FLAGS_BITS, value, 0);
      break;
    case FPCR:
      set_env(l, IR_ENV_ROUNDING, value);
      set_env(l, IR_ENV_MODES, value);
      ir_host(l->ir, HOST_FLOAT_MODES_SET, 0);
      break;
    case FPSR:
      set_env(l, IR_ENV_FLAGS, value);
      value = ir_binary_const(l->ir, IR_AND, IR_I64, value, A64_FPSR_SATURATED);
      ir_set(l->ir, A64_VAR_SATURATED, ir_unary(l->ir, IR_FROM_GENERAL, IR_F64, value));
      break;
    case TPIDR_EL0:
      ir_set(l->ir, A64_VAR_THREAD, value);
      break;
    default:
      lift_illegal(l);
  }
}

static void lift_zero_block(Lifter *l, IrRef address) {
  address = ir_binary_const(l->ir, IR_AND, IR_I64, address, ~(uint64_t)(ZEROED_BYTES - 1));
  IrRef zero = ir_lane_const(l->ir, IR_I64X2, 0);
  for (unsigned offset = 0; offset < ZEROED_BYTES; offset += 16)
    ir_store(l->ir, IR_I64X2, ir_binary_const(l->ir, IR_ADD, IR_I64, address, offset), zero);
}

// The operation is numbered like a system register.
static void lift_cache_operation(Lifter *l) {
  switch (bit_field(l->word, 5, 16)) {
    case DC_ZVA:
      lift_zero_block(l, a64_get_general(l, l->operands[4].reg));
      break;
    case IC_IVAU:
      ir_host(l->ir, HOST_CODE_CHANGED, 0);
      break;
    case DC_CVAC:
    case DC_CVAU:
    case DC_CVAP:
    case DC_CIVAC:
      break;
    default:
      lift_illegal(l);
  }
}

void a64_lift_system(Lifter *l) {
  switch (l->op) {
    case A64_OP_HINT:
    case A64_OP_DSB:
    case A64_OP_DMB:
    case A64_OP_ISB:
      break;
    case A64_OP_SVC:
      ir_host(l->ir, HOST_SYSTEM_CALL, (uint64_t)l->operands[0].value);
      break;
    case A64_OP_BRK:
      ir_fault(l->ir, FAULT_BREAKPOINT, (uint64_t)l->operands[0].value);
      break;
    case A64_OP_CLREX:
      ir_set(l->ir, A64_VAR_EXCLUSIVE, ir_const(l->ir, 0));
      break;
    case A64_OP_MRS:
      lift_register_read(l);
      break;
    case A64_OP_MSR:
      lift_register_write(l, a64_get_general(l, l->operands[1].reg));
      break;
    case A64_OP_SYS:
      lift_cache_operation(l);
      break;
    default:
      lift_illegal(l);
  }
}
