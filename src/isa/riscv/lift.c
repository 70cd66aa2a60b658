// Decodes an instruction and hands it to its family's lifter. Upper immediates, jumps, branches and
// the system instructions are lifted here.
#include <time.h>

#include "isa/riscv/csr.h"
#include "isa/riscv/lifter.h"

static uint64_t relative_to_pc(const RvLifter *l, int64_t distance) {
  return rv_wrap(l, l->pc + (uint64_t)distance);
}

static void lift_upper(RvLifter *l) {
  int64_t value = sign_extend((uint64_t)l->imm << 12, 32);
  uint64_t result = l->op == RV_OP_AUIPC ? relative_to_pc(l, value) : rv_wrap(l, (uint64_t)value);
  rv_write_rd(l, l->xlen, ir_const(l->ir, result));
}

// Only ra counts as a link register: compilers use t0 for plain indirect jumps too.
static void lift_jump(RvLifter *l) {
  IrRef target = l->op == RV_OP_JAL
                     ? ir_const(l->ir, relative_to_pc(l, l->imm))
                     : ir_binary_const(l->ir, IR_AND, l->xlen, rv_address(l), rv_wrap(l, ~1ULL));
  bool returns = l->op == RV_OP_JALR && l->rd == RV_ZERO && l->rs1 == RV_RA;
  IrJumpKind kind = l->rd == RV_RA ? IR_CALL : returns ? IR_RETURN : IR_PLAIN_JUMP;
  rv_write_rd(l, l->xlen, ir_const(l->ir, l->next_pc));
  ir_jump(l->ir, kind, target, l->next_pc);
}

static void lift_branch(RvLifter *l) {
  static const uint8_t by_funct3[] = {IR_EQ, IR_NE, [4] = IR_LT, IR_GE, IR_BELOW, IR_ABOVE_EQ};
  IrRef a = rv_read(l, l->rs1);
  IrRef b = rv_read(l, l->rs2);
  IrRef holds = ir_compare(l->ir, l->xlen, by_funct3[rv_funct3(l)], a, b);
  ir_branch(l->ir, holds, relative_to_pc(l, l->imm));
}

// One core sees its own accesses in order, so a fence does nothing.
static void lift_system(RvLifter *l) {
  if (l->op == RV_OP_ECALL)
    ir_host(l->ir, HOST_SYSTEM_CALL, 0);
  else if (l->op == RV_OP_EBREAK)
    ir_fault(l->ir, FAULT_BREAKPOINT, 0);
  else if (l->op == RV_OP_FENCE_I)
    ir_host(l->ir, HOST_CODE_CHANGED, 0);
}

static void lift_illegal(RvLifter *l) {
  ir_fault(l->ir, FAULT_ILLEGAL_INSTRUCTION, l->fetched);
}

// Nanoseconds, and always more than the reading before.
static IrValue read_clock(IrValue before, IrValue b, IrValue c, uint32_t aux, FloatEnv *env) {
  (void)b, (void)c, (void)aux, (void)env;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  uint64_t nanoseconds = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
  return (IrValue){.u64 = {max_u64(nanoseconds, before.u64[0] + 1)}};
}

static void lift_counter(RvLifter *l, bool is_upper_half) {
  IrRef before = ir_get(l->ir, RV_VAR_CLOCK);
  IrRef now = ir_helper(l->ir, IR_FLOAT_HELPER, IR_I64, read_clock, 0, before, 0, 0);
  ir_set(l->ir, RV_VAR_CLOCK, now);
  rv_write_rd(l, IR_I64, is_upper_half ? ir_binary_const(l->ir, IR_SHR, IR_I64, now, 32) : now);
}

enum { FLAG_BITS = 5, ROUNDING_BITS = 3 };

// The number of fcsr is those of its two parts together.
static IrRef read_float_csr(IrBuilder *ir, unsigned csr) {
  IrRef flags = ir_const(ir, 0);
  if (csr & RV_CSR_FFLAGS)
    flags = ir_extend(ir, ir_op(ir, IR_ENV_GET, IR_I64, IR_ENV_FLAGS, 0, 0, 0), FLAG_BITS, false);
  if (csr == RV_CSR_FFLAGS)
    return flags;
  IrRef mode = ir_op(ir, IR_ENV_GET, IR_I64, IR_ENV_ROUNDING, 0, 0, 0);
  mode = ir_binary_const(ir, IR_SHL, IR_I64, mode, csr == RV_CSR_FCSR ? FLAG_BITS : 0);
  return ir_binary(ir, IR_OR, IR_I64, flags, mode);
}

static void write_float_csr(IrBuilder *ir, unsigned csr, IrRef value) {
  if (csr & RV_CSR_FFLAGS) {
    ir_op(ir, IR_ENV_SET, IR_I64, IR_ENV_FLAGS, ir_extend(ir, value, FLAG_BITS, false), 0, 0);
    value = ir_binary_const(ir, IR_SHR, IR_I64, value, FLAG_BITS);
  }
  if (csr & RV_CSR_FRM)
    ir_op(ir, IR_ENV_SET, IR_I64, IR_ENV_ROUNDING, ir_extend(ir, value, ROUNDING_BITS, false), 0,
          0);
}

// A program may use the floating-point registers and read the three counters.
static void lift_csr(RvLifter *l) {
  enum { WRITE = 1, SET, CLEAR, IS_IMMEDIATE };
  unsigned csr = l->word >> 20;
  unsigned change = rv_funct3(l) & ~(unsigned)IS_IMMEDIATE;
  bool writes = change == WRITE || l->rs1 != 0;
  unsigned counter = l->xlen == IR_I32 ? csr & ~(unsigned)RV_CSR_UPPER_HALF : csr;
  if (counter >= RV_CSR_CYCLE && counter <= RV_CSR_INSTRET && !writes) {
    lift_counter(l, counter != csr);
  } else if (csr >= RV_CSR_FFLAGS && csr <= RV_CSR_FCSR) {
    IrRef old = read_float_csr(l->ir, csr);
    IrRef value = rv_funct3(l) & IS_IMMEDIATE ? ir_const(l->ir, l->rs1) : rv_read(l, l->rs1);
    if (change != WRITE)
      value = ir_binary(l->ir, change == SET ? IR_OR : IR_AND_NOT, IR_I64, old, value);
    if (writes)
      write_float_csr(l->ir, csr, value);
    rv_write_rd(l, l->xlen, old);
  } else {
    lift_illegal(l);
  }
}

static void lift_family(RvLifter *l, unsigned family) {
  switch (family) {
    case RV_FAMILY_UPPER:
      lift_upper(l);
      break;
    case RV_FAMILY_JUMP:
      lift_jump(l);
      break;
    case RV_FAMILY_BRANCH:
      lift_branch(l);
      break;
    case RV_FAMILY_INTEGER:
      rv_lift_integer(l);
      break;
    case RV_FAMILY_MEMORY:
      rv_lift_memory(l);
      break;
    case RV_FAMILY_FLOAT:
      rv_lift_float(l);
      break;
    case RV_FAMILY_SYSTEM:
      lift_system(l);
      break;
    case RV_FAMILY_CSR:
      lift_csr(l);
      break;
    default:
      lift_illegal(l);
  }
}

unsigned rv_lift(IrBuilder *ir, const IsaCode *code, unsigned word_bytes) {
  RvLifter l = {.ir = ir, .xlen = word_bytes == 4 ? IR_I32 : IR_I64, .pc = code->pc};
  unsigned size = rv_fetch(code, &l.fetched);
  RvInsn insn;
  if (size == 0)
    return 0;
  if (!rv_decode(l.fetched, word_bytes, false, &insn) ||
      (size == 2 && !rv_decode(rv_expand(&insn), word_bytes, false, &insn))) {
    lift_illegal(&l);
    return size;
  }
  l.next_pc = relative_to_pc(&l, size);
  l.op = insn.row->op;
  l.word = insn.word;
  l.rd = (uint8_t)trine_rv_gather(TRINE_RV_FIELD_RD, l.word);
  l.rs1 = (uint8_t)trine_rv_gather(TRINE_RV_FIELD_RS1, l.word);
  l.rs2 = (uint8_t)trine_rv_gather(TRINE_RV_FIELD_RS2, l.word);
  l.imm = insn.row->operand_count ? insn.values[insn.row->operand_count - 1] : 0;
  lift_family(&l, insn.row->family);
  return size;
}
