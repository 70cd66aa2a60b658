// Lifts loads and stores: of one register, of pairs and of structures, and the atomic ones.
//
// With one core, ordering means nothing and an atomic operation is a load and a store.

#include "isa/a64/lifter.h"

enum { MAX_REGISTERS = 4 };

// The address is always the last operand.
static const A64Operand *address_operand(const Lifter *l) {
  return &l->operands[l->operand_count - 1];
}

static IrRef add_offset(Lifter *l, IrRef address, int64_t offset) {
  return offset ? ir_binary_const(l->ir, IR_ADD, IR_I64, address, (uint64_t)offset) : address;
}

static IrRef base_plus_step(Lifter *l) {
  const A64Operand *at = address_operand(l);
  IrRef base = a64_get_general(l, at->reg);
  if (at->addressing != A64_INDEXED && at->addressing != A64_POST_INDEXED)
    return add_offset(l, base, at->value);
  return ir_binary(l->ir, IR_ADD, IR_I64, base,
                   a64_modify(l, IR_I64, a64_get_general(l, at->index), at));
}

static IrRef read_address(Lifter *l) {
  const A64Operand *at = address_operand(l);
  if (at->type == A64_OPERAND_TARGET)
    return ir_const(l->ir, l->pc + (uint64_t)at->value);
  bool steps_later = at->addressing == A64_POST_INDEX || at->addressing == A64_POST_INDEXED;
  return steps_later ? a64_get_general(l, at->reg) : base_plus_step(l);
}

// Comes after the accesses, and before a loaded register might replace the base.
static void write_back(Lifter *l) {
  const A64Operand *at = address_operand(l);
  if (at->type == A64_OPERAND_ADDRESS && at->addressing != A64_OFFSET &&
      at->addressing != A64_INDEXED)
    a64_set_general(l, at->reg, base_plus_step(l));
}

static IrRef read_aligned_address(Lifter *l, unsigned bytes) {
  IrRef address = read_address(l);
  ir_fault_if(l->ir, ir_binary_const(l->ir, IR_AND, IR_I64, address, bytes - 1), FAULT_MISALIGNED,
              address);
  return address;
}

static unsigned access_bytes(const Lifter *l) {
  return a64_shape_bytes(address_operand(l)->shape);
}

static IrType general_access(unsigned bytes) {
  return (IrType)(IR_I8 + bit_length(bytes) - 1);
}

static IrType vector_access(unsigned bytes) {
  return bytes == 16 ? IR_I64X2 : bytes == 8 ? IR_F64 : IR_F32;
}

static IrRef load_vector(Lifter *l, IrRef address, unsigned bytes) {
  if (bytes >= 4)
    return ir_load(l->ir, vector_access(bytes), false, address);
  return ir_unary(l->ir, IR_FROM_GENERAL, IR_F32,
                  ir_load(l->ir, general_access(bytes), false, address));
}

static void store_lane(Lifter *l, IrRef address, unsigned bytes, IrRef vector, unsigned lane) {
  if (bytes >= 4 && lane == 0) {
    ir_store(l->ir, vector_access(bytes), address, vector);
    return;
  }
  IrType lanes = ir_lanes_type(bit_length(bytes) - 1);
  ir_store(l->ir, general_access(bytes), address,
           ir_op(l->ir, IR_EXTRACT, lanes, lane, vector, 0, 0));
}

// Fills the first `count` operands from consecutive places.
static void load_registers(Lifter *l, IrRef address, unsigned count, bool is_signed) {
  unsigned bytes = access_bytes(l);
  bool is_general = a64_is_general(l->shape);
  IrRef values[2];
  for (unsigned i = 0; i < count; i++) {
    IrRef at = add_offset(l, address, i * bytes);
    values[i] = is_general ? ir_load(l->ir, general_access(bytes), is_signed, at)
                           : load_vector(l, at, bytes);
  }
  write_back(l);
  for (unsigned i = 0; i < count; i++) {
    if (is_general)
      a64_write_general(l, i, values[i]);
    else
      ir_set(l->ir, vector_var(l->operands[i].reg), values[i]);
  }
}

static void store_registers(Lifter *l, IrRef address, unsigned count) {
  unsigned bytes = access_bytes(l);
  for (unsigned i = 0; i < count; i++) {
    IrRef at = add_offset(l, address, i * bytes);
    if (a64_is_general(l->shape))
      ir_store(l->ir, general_access(bytes), at, a64_get_general(l, l->operands[i].reg));
    else
      store_lane(l, at, bytes, get_vector(l, i), 0);
  }
  write_back(l);
}

void a64_lift_load_store(Lifter *l) {
  switch (l->op) {
    case A64_OP_PRFM:
    case A64_OP_PRFUM:
      break;
    case A64_OP_STLR:
    case A64_OP_STLLR:
      store_registers(l, read_aligned_address(l, access_bytes(l)), 1);
      break;
    case A64_OP_LDAR:
    case A64_OP_LDLAR:
    case A64_OP_LDAPR:
      load_registers(l, read_aligned_address(l, access_bytes(l)), 1, false);
      break;
    case A64_OP_STR:
    case A64_OP_STRB:
    case A64_OP_STRH:
    case A64_OP_STUR:
    case A64_OP_STURB:
    case A64_OP_STURH:
    case A64_OP_STTR:
    case A64_OP_STTRB:
    case A64_OP_STTRH:
      store_registers(l, read_address(l), 1);
      break;
    case A64_OP_LDRSB:
    case A64_OP_LDRSH:
    case A64_OP_LDRSW:
    case A64_OP_LDURSB:
    case A64_OP_LDURSH:
    case A64_OP_LDURSW:
    case A64_OP_LDTRSB:
    case A64_OP_LDTRSH:
    case A64_OP_LDTRSW:
      load_registers(l, read_address(l), 1, true);
      break;
    default:
      load_registers(l, read_address(l), 1, false);
  }
}

static bool is_load(const Lifter *l) {
  return word_bit(l, 22);
}

void a64_lift_pair(Lifter *l) {
  if (is_load(l))
    load_registers(l, read_address(l), 2, l->op == A64_OP_LDPSW);
  else
    store_registers(l, read_address(l), 2);
}

static void load_parts(Lifter *l, IrRef address, unsigned count, IrRef *values) {
  for (unsigned i = 0; i < count; i++)
    values[i] = ir_load(l->ir, general_access(access_bytes(l)), false,
                        add_offset(l, address, i * access_bytes(l)));
}

// Stores the operands from `first` on if `holds`, and otherwise puts back what was there.
static void store_parts_if(Lifter *l, IrRef holds, IrRef address, unsigned count, unsigned first,
                           const IrRef *old) {
  for (unsigned i = 0; i < count; i++) {
    IrRef value = ir_select(l->ir, IR_I64, holds, a64_read_general(l, first + i), old[i]);
    ir_store(l->ir, general_access(access_bytes(l)), add_offset(l, address, i * access_bytes(l)),
             value);
  }
}

void a64_lift_exclusive(Lifter *l) {
  unsigned count = word_bit(l, 21) ? 2 : 1;
  IrRef address = read_aligned_address(l, count * access_bytes(l));
  IrRef mark = add_offset(l, address, 1);
  if (is_load(l)) {
    load_registers(l, address, count, false);
    ir_set(l->ir, A64_VAR_EXCLUSIVE, mark);
    return;
  }
  IrRef old[2];
  load_parts(l, address, count, old);
  IrRef succeeds = ir_compare(l->ir, IR_I64, IR_EQ, ir_get(l->ir, A64_VAR_EXCLUSIVE), mark);
  store_parts_if(l, succeeds, address, count, 1, old);
  a64_write_general(l, 0, ir_binary_const(l->ir, IR_XOR, IR_I32, succeeds, 1));
  ir_set(l->ir, A64_VAR_EXCLUSIVE, ir_const(l->ir, 0));
}

static void lift_compare_and_swap(Lifter *l, unsigned count) {
  IrRef address = read_aligned_address(l, count * access_bytes(l));
  IrRef old[2];
  load_parts(l, address, count, old);
  IrRef matches = ir_const(l->ir, 1);
  for (unsigned i = 0; i < count; i++) {
    IrRef expected = ir_extend(l->ir, a64_read_general(l, i), 8 * access_bytes(l), false);
    matches = ir_binary(l->ir, IR_AND, IR_I64, matches,
                        ir_compare(l->ir, IR_I64, IR_EQ, old[i], expected));
  }
  store_parts_if(l, matches, address, count, count, old);
  for (unsigned i = 0; i < count; i++)
    a64_write_general(l, i, old[i]);
}

void a64_lift_atomic(Lifter *l) {
  // LDADD, LDCLR, LDEOR, LDSET, LDSMAX, LDSMIN, LDUMAX and LDUMIN, as they are encoded.
  static const uint8_t ops[] = {IR_ADD, IR_AND_NOT, IR_XOR, IR_OR, IR_MAX, IR_MIN, IR_MAX, IR_MIN};
  if (l->op == A64_OP_CAS || l->op == A64_OP_CASP) {
    lift_compare_and_swap(l, l->op == A64_OP_CASP ? 2 : 1);
    return;
  }
  unsigned bytes = access_bytes(l);
  IrRef address = read_aligned_address(l, bytes);
  IrRef old = ir_load(l->ir, general_access(bytes), false, address);
  bool is_signed = l->op == A64_OP_LDSMAX || l->op == A64_OP_LDSMIN;
  IrRef value = ir_extend(l->ir, a64_read_general(l, 0), 8 * bytes, is_signed);
  if (l->op != A64_OP_SWP)
    value = ir_op(l->ir, ops[bit_field(l->word, 12, 3)], IR_I64, is_signed ? IR_SIGNED : 0,
                  ir_extend(l->ir, old, 8 * bytes, is_signed), value, 0);
  ir_store(l->ir, general_access(bytes), address, value);
  a64_write_general(l, 1, old);
}

// LD2 to LD4 take each register's elements from every second, third or fourth place in memory, and
// the stores put them there. This makes one register, or one register's worth of memory.
static IrRef interleave(Lifter *l, const IrRef *sources, unsigned which) {
  if (l->op == A64_OP_LD1 || l->op == A64_OP_ST1)
    return sources[which];
  unsigned registers = l->operands[0].count;
  unsigned lanes = a64_lane_count(l->shape);
  unsigned size = a64_element_bytes(l->shape);
  IrValue indexes = {.u64 = {UINT64_MAX, UINT64_MAX}};
  for (unsigned i = 0; i < lanes * size; i++) {
    unsigned element = is_load(l) ? i / size * registers + which : which * lanes + i / size;
    unsigned source = is_load(l) ? element / lanes : element % registers;
    unsigned lane = is_load(l) ? element % lanes : element / registers;
    indexes.u8[i] = 16 * source + lane * size + i % size;
  }
  return a64_look_up(l, sources, registers, ir_vector_const(l->ir, indexes));
}

// One lane, or for LD1R to LD4R all of them, from one element.
static IrRef load_element(Lifter *l, IrRef address, IrVar var) {
  IrRef element = ir_load(l->ir, general_access(access_bytes(l)), false, address);
  if (l->operands[0].type == A64_OPERAND_LANE_LIST)
    return ir_op(l->ir, IR_INSERT, lanes_type(l->shape), l->operands[0].lane, ir_get(l->ir, var),
                 element, 0);
  return a64_keep_low(l, ir_unary(l->ir, IR_SPLAT, lanes_type(l->shape), element),
                      a64_shape_bytes(l->shape));
}

static void load_structure(Lifter *l, IrRef address, bool is_whole) {
  const A64Operand *list = &l->operands[0];
  IrRef loaded[MAX_REGISTERS] = {0};
  for (unsigned i = 0; i < list->count; i++) {
    IrRef at = add_offset(l, address, i * access_bytes(l));
    loaded[i] = is_whole ? load_vector(l, at, access_bytes(l))
                         : load_element(l, at, vector_var(list->reg + i));
  }
  for (unsigned i = 0; i < list->count; i++)
    ir_set(l->ir, vector_var(list->reg + i), is_whole ? interleave(l, loaded, i) : loaded[i]);
}

static void store_structure(Lifter *l, IrRef address, bool is_whole) {
  const A64Operand *list = &l->operands[0];
  IrRef registers[MAX_REGISTERS] = {0};
  for (unsigned i = 0; i < list->count; i++)
    registers[i] = ir_get(l->ir, vector_var(list->reg + i));
  for (unsigned i = 0; i < list->count; i++) {
    IrRef value = is_whole ? interleave(l, registers, i) : registers[i];
    store_lane(l, add_offset(l, address, i * access_bytes(l)), access_bytes(l), value,
               is_whole ? 0 : list->lane);
  }
}

void a64_lift_structure(Lifter *l) {
  bool is_whole = a64_is_vector(address_operand(l)->shape);
  if (is_load(l))
    load_structure(l, read_address(l), is_whole);
  else
    store_structure(l, read_address(l), is_whole);
  write_back(l);
}
