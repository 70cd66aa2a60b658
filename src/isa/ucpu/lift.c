// What UCPU's integer, memory and control instructions mean.
#include "isa/ucpu/lifter.h"

static unsigned last_position(const UcpuLifter *l) {
  return l->insn->count - 1;
}

// In `d, S` the destination is also the first source, so both shapes end in their two sources.
typedef struct {
  IrRef left, right;
} SourcePair;

static SourcePair read_sources(UcpuLifter *l) {
  IrRef left = read_source(l, last_position(l) - 1);
  return (SourcePair){left, read_source(l, last_position(l))};
}

static IrRef compare_with(UcpuLifter *l, IrCompare compare, IrRef value, uint64_t constant) {
  return ir_compare(l->ir, IR_I64, compare, value, ir_const(l->ir, constant));
}

static IrRef lift_two_sources(UcpuLifter *l, UcpuFamily family) {
  IrBuilder *ir = l->ir;
  SourcePair in = read_sources(l);
  switch (family) {
    case FAMILY_DIVIDE:
      ir_fault_if(ir, compare_with(l, IR_EQ, in.right, 0), FAULT_DIVISION, 0);
      return ir_op(ir, IR_DIV, IR_I64, IR_SIGNED, in.left, in.right, 0);
    case FAMILY_OR_NOT:
      return ir_binary(ir, IR_OR, IR_I64, in.left, ir_not(ir, IR_I64, in.right));
    case FAMILY_SET_IF:
      return ir_compare(ir, IR_I64, l->variant, in.left, in.right);
    case FAMILY_CARRY:
      return ir_add_with_carry(ir, IR_I64, in.left,
                               l->variant == IR_SUB ? ir_not(ir, IR_I64, in.right) : in.right,
                               true);
    case FAMILY_SET_FLAGS:
      ir_set_flags(ir, l->variant == IR_SUB ? FLAGS_SUB64 : FLAGS_ADD64, in.left, in.right);
      break;
    default:
      break;
  }
  return ir_binary(ir, l->variant, IR_I64, in.left, in.right);
}

static IrRef lift_unary(UcpuLifter *l) {
  IrBuilder *ir = l->ir;
  IrRef value = read_source(l, 1);
  switch (l->insn->op) {
    case UCPU_MVN:
      return ir_not(ir, IR_I64, value);
    case UCPU_CLZ:
      return ir_unary(ir, IR_CLZ, IR_I64, value);
    case UCPU_RBIT:
      return ir_reverse_bits(ir, IR_I64, value);
    case UCPU_REV:
      return ir_unary(ir, IR_BYTE_SWAP, IR_I64, value);
    default: {
      IrRef sign = ir_binary_const(ir, IR_SAR, IR_I64, value, 63);
      IrRef like_sign = ir_unary(ir, IR_CLZ, IR_I64, ir_binary(ir, IR_XOR, IR_I64, value, sign));
      return ir_binary_const(ir, IR_SUB, IR_I64, like_sign, 1);
    }
  }
}

static IrRef lift_select(UcpuLifter *l) {
  IrBuilder *ir = l->ir;
  IrRef first = read_source(l, 1);
  IrRef second = read_source(l, 2);
  if (l->insn->op == UCPU_CSINC)
    second = ir_binary_const(ir, IR_ADD, IR_I64, second, 1);
  else if (l->insn->op == UCPU_CSINV)
    second = ir_not(ir, IR_I64, second);
  else if (l->insn->op == UCPU_CSNEG)
    second = ir_negate(ir, IR_I64, second);
  IrRef holds = ir_condition(ir, (IrCondition)l->insn->operands[3].value);
  return ir_select(ir, IR_I64, holds, first, second);
}

static IrRef lift_upper(UcpuLifter *l) {
  IrRef field = ir_extend(l->ir, read_source(l, 1), 20, false);
  IrRef upper = ir_binary_const(l->ir, IR_SHL, IR_I64, field, 12);
  return ir_binary_const(l->ir, IR_ADD, IR_I64, upper, l->insn->op == UCPU_AUIPC ? l->next : 0);
}

static void lift_pair(UcpuLifter *l, bool is_load) {
  IrRef low = read_address(l, 2);
  IrRef high = ir_binary_const(l->ir, IR_ADD, IR_I64, low, 8);
  if (is_load) {
    IrRef first = ir_load(l->ir, IR_I64, false, low);
    IrRef second = ir_load(l->ir, IR_I64, false, high);
    write_register(l, 0, first);
    write_register(l, 1, second);
  } else {
    ir_store(l->ir, IR_I64, low, read_source(l, 0));
    ir_store(l->ir, IR_I64, high, read_source(l, 1));
  }
}

static void lift_store(UcpuLifter *l) {
  IrRef value = read_source(l, 0);
  ir_store(l->ir, l->variant, read_address(l, 1), value);
}

// What sp becomes with more bytes on the stack. One that passes 0 is negative, and so overflows.
static IrRef lower_stack(UcpuLifter *l, IrRef bytes) {
  IrRef top = ir_binary(l->ir, IR_SUB, IR_I64, ir_get(l->ir, UCPU_SP), bytes);
  IrRef overflows = ir_compare(l->ir, IR_I64, IR_LT, top, ir_get(l->ir, UCPU_VAR_STACK_LIMIT));
  ir_fault_if(l->ir, overflows, FAULT_STACK_OVERFLOW, 0);
  return top;
}

static void push(UcpuLifter *l, IrRef value) {
  IrRef top = lower_stack(l, ir_const(l->ir, 8));
  ir_store(l->ir, IR_I64, top, value);
  ir_set(l->ir, UCPU_SP, top);
}

static IrRef read_stack_top(UcpuLifter *l) {
  IrRef top = ir_get(l->ir, UCPU_SP);
  IrRef is_empty = compare_with(l, IR_ABOVE_EQ, top, l->program->stack_start);
  ir_fault_if(l->ir, is_empty, FAULT_STACK_UNDERFLOW, 0);
  return ir_load(l->ir, IR_I64, false, top);
}

static void drop_stack_top(UcpuLifter *l) {
  ir_set(l->ir, UCPU_SP, ir_binary_const(l->ir, IR_ADD, IR_I64, ir_get(l->ir, UCPU_SP), 8));
}

static void lift_pop(UcpuLifter *l) {
  IrRef value = read_stack_top(l);
  drop_stack_top(l);
  write_register(l, 0, value);
}

// The index just past the last instruction is a fair target: it ends the program.
static IrRef checked_target(UcpuLifter *l, IrRef target) {
  IrRef is_wild = compare_with(l, IR_ABOVE, target, l->program->count);
  ir_fault_if(l->ir, is_wild, FAULT_JUMP_TARGET, target);
  return target;
}

// To the last operand. Like any source, one in memory is read whether or not the branch is taken.
static void branch_if(UcpuLifter *l, IrRef holds) {
  const UcpuOperand *operand = &l->insn->operands[last_position(l)];
  if (operand->kind == OPERAND_IMMEDIATE && (uint64_t)operand->value <= l->program->count) {
    ir_branch(l->ir, holds, (uint64_t)operand->value);
    return;
  }
  IrRef target = read_source(l, last_position(l));
  target = ir_select(l->ir, IR_I64, holds, target, ir_const(l->ir, l->next));
  ir_jump(l->ir, IR_PLAIN_JUMP, checked_target(l, target), 0);
}

// A jump that links nothing is a return when it goes through lr.
static IrJumpKind kind_of_jump(const UcpuOperand *target) {
  return target->kind == OPERAND_REGISTER && target->value == UCPU_LR ? IR_RETURN : IR_PLAIN_JUMP;
}

static void lift_jump(UcpuLifter *l) {
  const UcpuOperand *first = &l->insn->operands[0];
  if (ucpu_is_conditional_branch(l->insn))
    branch_if(l, ir_condition(l->ir, (IrCondition)first->value));
  else if (l->variant != IR_IF_ALWAYS)
    branch_if(l, ir_condition(l->ir, l->variant));
  else
    ir_jump(l->ir, kind_of_jump(first), checked_target(l, read_source(l, 0)), 0);
}

static void lift_bit_test(UcpuLifter *l) {
  IrRef value = read_source(l, 0);
  IrRef one = ir_const(l->ir, 1);
  IrRef bit = ir_binary(l->ir, IR_SHL, IR_I64, one, read_source(l, 1));
  branch_if(l, compare_with(l, l->variant, ir_binary(l->ir, IR_AND, IR_I64, value, bit), 0));
}

static void lift_compare_branch(UcpuLifter *l) {
  IrRef left = read_source(l, 0);
  branch_if(l, ir_compare(l->ir, IR_I64, l->variant, left, read_source(l, 1)));
}

static void lift_call(UcpuLifter *l) {
  IrRef target = checked_target(l, read_source(l, 0));
  push(l, ir_const(l->ir, l->next));
  ir_jump(l->ir, IR_CALL, target, l->next);
}

static void lift_return(UcpuLifter *l) {
  IrRef target = checked_target(l, read_stack_top(l));
  drop_stack_top(l);
  ir_jump(l->ir, IR_RETURN, target, 0);
}

static void lift_jump_and_link(UcpuLifter *l) {
  const UcpuInsn *insn = l->insn;
  unsigned position = insn->count > 1;
  IrRef target = insn->op == UCPU_JAL ? read_source(l, position) : read_address(l, position);
  if (insn->count == 3)
    target = ir_binary(l->ir, IR_ADD, IR_I64, target, read_source(l, 2));
  checked_target(l, target);
  bool links = insn->count > 1 && insn->operands[0].value != UCPU_ZERO;
  if (links)
    write_register(l, 0, ir_const(l->ir, l->next));
  ir_jump(l->ir, links ? IR_CALL : kind_of_jump(&insn->operands[position]), target, l->next);
}

static void lift_output(UcpuLifter *l) {
  const UcpuOperand *operand = &l->insn->operands[0];
  UcpuService service = UCPU_SERVICE_INTEGER;
  if (operand->kind == OPERAND_IMMEDIATE && operand->value == '\n')
    service = UCPU_SERVICE_NEWLINE;
  else if (operand->kind == OPERAND_STRING)
    service = UCPU_SERVICE_STRING;
  else if (!ucpu_slot_takes(SLOT_SOURCE, operand->kind))
    service = UCPU_SERVICE_FLOAT;
  if (service != UCPU_SERVICE_NEWLINE)
    ir_set(l->ir, UCPU_VAR_OUTPUT,
           service == UCPU_SERVICE_FLOAT ? ucpu_read_float_bits(l, 0) : read_source(l, 0));
  ir_host(l->ir, HOST_SERVICE, service);
}

// Calls that need nothing from the host become plain IR, and so never leave compiled code.
static void lift_host_call(UcpuLifter *l) {
  IrBuilder *ir = l->ir;
  uint64_t id = (uint64_t)l->insn->operands[0].value;
  if (id == UCPU_SYS_ABS) {
    IrRef value = ir_get(ir, 0);
    ir_set(ir, 0, ir_op(ir, IR_MAX, IR_I64, IR_SIGNED, value, ir_negate(ir, IR_I64, value), 0));
  } else if (id == UCPU_SYS_ALLOC_FRAME) {
    IrRef top = lower_stack(l, ir_get(ir, 0));
    ir_set(ir, UCPU_SP, top);
    ir_set(ir, 0, top);
  } else if (!ucpu_lift_float_call(l, id)) {
    ir_host(ir, HOST_SYSTEM_CALL, id);
  }
}

static void lift_family(UcpuLifter *l, UcpuFamily family) {
  IrBuilder *ir = l->ir;
  switch (family) {
    case FAMILY_MOVE:
      if (l->insn->operands[0].kind == OPERAND_REGISTER)
        write_register(l, 0, read_source(l, 1));
      else
        ucpu_lift_float(l, family);
      break;
    case FAMILY_BINARY:
    case FAMILY_DIVIDE:
    case FAMILY_OR_NOT:
    case FAMILY_SET_IF:
    case FAMILY_SET_FLAGS:
    case FAMILY_CARRY:
      write_register(l, 0, lift_two_sources(l, family));
      break;
    case FAMILY_STEP:
      write_register(l, 0, ir_binary_const(ir, l->variant, IR_I64, read_source(l, 0), 1));
      break;
    case FAMILY_UNARY:
      write_register(l, 0, lift_unary(l));
      break;
    case FAMILY_SIGN_EXTEND:
    case FAMILY_ZERO_EXTEND:
      write_register(l, 0,
                     ir_extend(ir, read_source(l, 1), l->variant, family == FAMILY_SIGN_EXTEND));
      break;
    case FAMILY_SELECT:
      write_register(l, 0, lift_select(l));
      break;
    case FAMILY_UPPER:
      write_register(l, 0, lift_upper(l));
      break;
    case FAMILY_COMPARE: {
      SourcePair in = read_sources(l);
      ir_set_flags(ir, FLAGS_SUB64, in.left, in.right);
      break;
    }
    case FAMILY_LOAD:
    case FAMILY_LOAD_SIGNED:
      write_register(l, 0,
                     ir_load(ir, l->variant, family == FAMILY_LOAD_SIGNED, read_address(l, 1)));
      break;
    case FAMILY_STORE:
      lift_store(l);
      break;
    case FAMILY_LOAD_PAIR:
    case FAMILY_STORE_PAIR:
      lift_pair(l, family == FAMILY_LOAD_PAIR);
      break;
    case FAMILY_PUSH:
      push(l, read_source(l, 0));
      break;
    case FAMILY_POP:
      lift_pop(l);
      break;
    case FAMILY_JUMP:
      lift_jump(l);
      break;
    case FAMILY_IF_ZERO:
      branch_if(l, compare_with(l, l->variant, read_source(l, 0), 0));
      break;
    case FAMILY_IF_BIT:
      lift_bit_test(l);
      break;
    case FAMILY_IF_COMPARE:
      lift_compare_branch(l);
      break;
    case FAMILY_CALL:
      lift_call(l);
      break;
    case FAMILY_RETURN:
      lift_return(l);
      break;
    case FAMILY_LINK:
      lift_jump_and_link(l);
      break;
    case FAMILY_INPUT:
      ir_host(ir, HOST_SERVICE, UCPU_SERVICE_INPUT + (uint64_t)l->insn->operands[0].value);
      break;
    case FAMILY_OUTPUT:
      lift_output(l);
      break;
    case FAMILY_HALT:
      ir_host(ir, HOST_SERVICE, UCPU_SERVICE_HALT);
      break;
    case FAMILY_HOST_CALL:
      lift_host_call(l);
      break;
    case FAMILY_NOTHING:
      break;
    default:
      ucpu_lift_float(l, family);
  }
}

unsigned ucpu_lift(IrBuilder *ir, const IsaCode *code) {
  const UcpuProgram *program = code->program;
  if (code->pc >= program->count)
    return 0;
  const UcpuInsn *insn = &program->insns[code->pc];
  const UcpuRow *row = &ucpu_rows[insn->op];
  if (!ucpu_count_is_right(insn))
    ir_fault(ir, FAULT_ILLEGAL_INSTRUCTION, insn->op);
  else
    lift_family(&(UcpuLifter){ir, program, insn, row->variant, code->pc + 1}, row->family);
  return 1;
}
