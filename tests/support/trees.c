#include "support/trees.h"

#include "ir/evaluate.h"
#include "ir/flags.h"
#include "ir/lanes.h"
#include "support/differential.h"

typedef struct {
  Random *random;
  Tree *tree;
  IrType word, real;  // Most operations share these types, so that they fold together.
} Maker;

static unsigned below(const Maker *m, unsigned limit) {
  return (unsigned)random_below(m->random, limit);
}

static IrRef add(const Maker *m, IrOp op, IrType type, unsigned aux, IrRef a, IrRef b, IrRef c) {
  assert_true(m->tree->count < TREE_MOST_OPERATIONS);
  m->tree->code[m->tree->count] = (IrInsn){op, type, (uint16_t)aux, a, b, c, 0};
  return m->tree->count++;
}

static IrRef constant(const Maker *m, uint64_t value) {
  IrRef ref = add(m, IR_CONST, IR_I64, 0, 0, 0, 0);
  m->tree->code[ref].imm = value;
  return ref;
}

static IrRef vector_constant(const Maker *m, IrValue value) {
  IrRef low = constant(m, value.u64[0]);
  return add(m, IR_PAIR, IR_I64X2, 0, low, constant(m, value.u64[1]), 0);
}

static uint64_t random_number(Random *random) {
  uint64_t bits = random_bits(random);
  const uint64_t choices[] = {random_edge(random),
                              random_edge(random),
                              bits % 3,
                              bits % 67,
                              bits >> random_below(random, 64),
                              low_mask(1 + bits % 64)};
  return choices[random_below(random, COUNT_OF(choices))];
}

static IrValue random_lanes(Random *random) {
  unsigned bits = 8U << random_below(random, 4);
  bool is_float = bits > 8 && random_below(random, 4);
  IrValue value;
  for (unsigned i = 0; i < 128 / bits; i++)
    lane_set(&value, bits, i, is_float ? random_float_bits(random, bits) : random_edge(random));
  return value;
}

// Mostly the latest result in the bank, so that operations form chains.
static IrRef value_in(const Maker *m, bool is_general) {
  for (IrRef ref = m->tree->count - 1; ref > 0; ref--) {
    const IrInsn *insn = &m->tree->code[ref];
    if (ir_gives_general(insn) == is_general && insn->op > IR_SET && below(m, 3))
      return ref;
  }
  IrVar var = (IrVar)(below(m, TREE_VARS) + (is_general ? 0 : IR_VECTOR_VARS));
  return add(m, IR_GET, ir_var_type(var), var, 0, 0, 0);
}

// A constant in `eighths` of the cases.
static IrRef general(const Maker *m, unsigned eighths) {
  return below(m, 8) < eighths ? constant(m, random_number(m->random)) : value_in(m, true);
}

static IrRef vector(const Maker *m) {
  return below(m, 8) ? value_in(m, false) : vector_constant(m, random_lanes(m->random));
}

static IrType word_type(const Maker *m) {
  return below(m, 3) ? m->word : IR_I32 + below(m, 2);
}

static IrType float_type(const Maker *m) {
  return below(m, 4) ? m->real : IR_F16 + below(m, 6);
}

static unsigned integer_aux(const Maker *m, IrOp op, IrType type) {
  if (op == IR_COMPARE)
    return below(m, IR_BELOW_EQ + 1);
  if (op == IR_SIGN_EXTEND)
    return 8U << below(m, type == IR_I64 ? 3 : 2);
  if (op == IR_DIV || op == IR_REM)
    return below(m, 2) * IR_SIGNED | (op == IR_DIV ? below(m, 2) * IR_BY_ZERO_IS_ONES : 0);
  return op == IR_MIN || op == IR_MAX || op >= IR_MUL_HIGH ? below(m, 2) * IR_SIGNED : 0;
}

static void add_integer(const Maker *m) {
  IrOp op = IR_ADD + below(m, IR_REM - IR_ADD + 1);
  IrType type = word_type(m);
  IrRef a = general(m, 1);
  IrRef b = ir_ops[op].operand_count > 1 ? general(m, 4) : 0;
  add(m, op, type, integer_aux(m, op, type), a, b, 0);
}

// Shapes that have rules of their own, and that chance would seldom make.
static void add_idiom(const Maker *m) {
  IrType type = word_type(m);
  unsigned bits = ir_types[type].lane_bits;
  unsigned count = below(m, 2) ? bits - (4U << below(m, 4)) : below(m, bits);
  IrRef a = general(m, 0);
  unsigned shape = below(m, 5);
  if (shape == 0) {
    add(m, IR_SIGN_EXTEND, IR_I64, 32, a, 0, 0);
  } else if (shape == 1) {
    add(m, IR_XOR, type, 0, a, constant(m, below(m, 2) ? UINT64_MAX : 1), 0);
  } else if (shape == 2) {
    add(m, IR_AND, type, 0, a, constant(m, low_mask(bits - count)), 0);
  } else {
    IrRef left = add(m, IR_SHL, type, 0, a, constant(m, count), 0);
    unsigned back = (shape == 3 ? count : bits - count) - (below(m, 4) == 0);
    IrOp shift = below(m, 3) ? IR_SHR : IR_SAR;
    IrRef right = add(m, shift, word_type(m), 0, shape == 3 ? left : a, constant(m, back), 0);
    if (shape == 4)
      add(m, below(m, 2) ? IR_ADD : IR_OR + below(m, 2), type, 0, left, right, 0);
  }
}

static void add_select(const Maker *m, bool is_general) {
  IrRef holds = general(m, 1);
  IrRef yes = is_general ? general(m, 3) : vector(m);
  IrRef no = is_general ? general(m, 3) : vector(m);
  add(m, IR_SELECT, is_general ? word_type(m) : float_type(m), 0, holds, yes, no);
}

static void add_condition(const Maker *m) {
  FlagsKind kind = below(m, FLAGS_ORDERED64 + 1);
  m->tree->has_float_conditions |= kind >= FLAGS_FLOAT32;
  IrRef a = general(m, 1);
  IrRef b = general(m, 4);
  IrRef which = constant(m, kind);
  if (below(m, 3) == 0) {  // As a conditional comparison leaves them.
    IrRef holds = general(m, 0);
    which = add(m, IR_SELECT, IR_I64, 0, holds, which, constant(m, FLAGS_BITS));
    a = add(m, IR_SELECT, IR_I64, 0, holds, a, constant(m, below(m, 16)));
  }
  bool wants_bits = below(m, 8) == 0;
  add(m, wants_bits ? IR_NZCV : IR_CONDITION, IR_I64, wants_bits ? 0 : below(m, IR_IF_ALWAYS),
      which, a, b);
}

static void add_lanes(const Maker *m) {
  IrOp op = below(m, 8) ? IR_ADD + below(m, IR_SAR - IR_ADD + 1) : IR_ADD_SAT + below(m, 2);
  IrType type = ir_lanes_type(below(m, 4));
  IrRef a = vector(m);
  IrRef b = op >= IR_SHL && op <= IR_SAR   ? general(m, 6)
            : ir_ops[op].operand_count > 1 ? vector(m)
                                           : 0;
  add(m, op, type, integer_aux(m, op, type), a, b, 0);
}

// Interleavings, windows, whole lanes and plain noise.
static IrValue random_picks(const Maker *m) {
  unsigned size = 1U << below(m, 4);
  unsigned shape = below(m, 5);
  unsigned start = below(m, 17);
  unsigned first = 0;
  IrValue picks;
  for (unsigned i = 0; i < sizeof picks; i++) {
    unsigned lane = i / size;
    const unsigned firsts[] = {lane % 2 * 16 + (start & 8) + lane / 2 * size, start + i,
                               i + below(m, 2) * 16, i / 8 * 16 + below(m, 16 / size) * size,
                               below(m, 40 / size) * size};
    first = i % size ? first : firsts[shape];
    picks.u8[i] = (uint8_t)(first + i % size);
  }
  return picks;
}

static void add_move(const Maker *m) {
  IrOp op = IR_FROM_GENERAL + below(m, IR_NAN_UNBOX - IR_FROM_GENERAL + 1);
  unsigned size_log2 = below(m, 4);
  IrInsn insn = {.type = ir_lanes_type(size_log2)};
  insn.a = op <= IR_SPLAT ? general(m, 1) : vector(m);
  if (op == IR_PAIR || op == IR_INSERT)
    insn.b = general(m, 2);
  if (op == IR_EXTRACT || op == IR_INSERT)
    insn.aux = below(m, 2) ? 0 : below(m, 16 >> size_log2);
  if (op == IR_PAIR || op == IR_ANY_BITS || op == IR_KEEP_LOW)
    insn.type = IR_I64X2;
  if (op == IR_KEEP_LOW)
    insn.aux = 1U << size_log2;
  if (op == IR_FROM_GENERAL)
    insn.type = IR_F16 + below(m, 3);
  if (op == IR_NAN_BOX || op == IR_NAN_UNBOX)
    insn.type = op == IR_NAN_BOX ? IR_F64 : IR_F32;
  if (op == IR_WIDEN) {
    insn.type = ir_lanes_type(1 + below(m, 3));
    insn.aux = below(m, 2) * IR_SIGNED;
  }
  if (op == IR_SHUFFLE) {
    insn.type = IR_I8X16;
    insn.b = vector(m);
    insn.c = below(m, 4) ? vector_constant(m, random_picks(m)) : vector(m);
  }
  add(m, op, insn.type, insn.aux, insn.a, insn.b, insn.c);
}

static unsigned rounding(const Maker *m) {
  return below(m, 3) ? ROUND_DYNAMIC : below(m, ROUND_NEAREST_AWAY + 1);
}

static void add_float(const Maker *m) {
  IrOp op = below(m, 4) ? IR_FADD + below(m, IR_FROUND - IR_FADD + 1) : IR_FMIN + below(m, 3);
  unsigned aux = op == IR_FCOMPARE ? below(m, IR_FLOAT_SILENT)
                 : op >= IR_FMIN   ? below(m, IR_ANY_NAN_LOSES + 1)
                                   : rounding(m);
  aux |= op == IR_FROUND ? below(m, 2) * IR_ROUND_EXACT : 0;
  IrRef operands[3] = {0};
  for (unsigned i = 0; i < ir_ops[op].operand_count; i++)
    operands[i] = vector(m);
  add(m, op, float_type(m), aux, operands[0], operands[1], operands[2]);
}

static void add_conversion(const Maker *m) {
  IrOp op = IR_FCONVERT + below(m, 3);
  IrType real = float_type(m);
  bool is_scalar = ir_is_scalar_float(real);
  IrType first = is_scalar ? IR_F16 : IR_F16X8;
  IrType other = is_scalar ? word_type(m) : IR_I16X8 + (real - first);
  unsigned aux = below(m, 3) ? rounding(m) : ROUND_TO_ZERO;
  if (op == IR_FCONVERT)
    other = first + (real - first + 1 + below(m, 2)) % 3;
  else
    aux |= below(m, 2) * IR_SIGNED | (op == IR_TO_INTEGER ? below(m, 2) * IR_NAN_IS_MAX : 0);
  IrType from = op == IR_FROM_INTEGER ? other : real;
  IrRef a = ir_is_general(from) ? general(m, 1) : vector(m);
  add(m, op, op == IR_FROM_INTEGER ? real : other, aux | from << IR_SOURCE_TYPE_SHIFT, a, 0, 0);
}

static void add_operation(const Maker *m, unsigned family) {
  unsigned choice = below(m, 8);
  if (choice == 0)
    add_select(m, family < 2);
  else if (family < 2)
    (choice == 1 ? add_condition : choice < 4 ? add_idiom : add_integer)(m);
  else if (family == 2)
    (choice < 5 ? add_move : add_lanes)(m);
  else
    (choice == 1 ? add_move : choice < 4 ? add_conversion : add_float)(m);
}

void tree_make(Random *random, Tree *tree) {
  *tree = (Tree){.code = {{.op = IR_NOP, .type = IR_I64}}, .count = 1};
  Maker m = {.random = random, .tree = tree};
  m.word = IR_I32 + below(&m, 2);
  m.real = below(&m, 3) ? IR_F32 + below(&m, 2) : IR_F32X4 + below(&m, 2);
  unsigned family = below(&m, 4);
  for (unsigned left = 1 + below(&m, 6); left > 0; left--)
    add_operation(&m, below(&m, 6) ? family : below(&m, 4));
  IrRef last = tree->count - 1;
  for (IrRef ref = 1; ref <= last; ref++) {
    IrVar var =
        (IrVar)(below(&m, TREE_VARS) + (ir_gives_general(&tree->code[ref]) ? 0 : IR_VECTOR_VARS));
    if (ref == last || (tree->code[ref].op != IR_CONST && below(&m, 6) == 0))
      add(&m, IR_SET, ir_var_type(var), var, ref, 0, 0);
  }
}

void tree_fill_state(Random *random, CpuState *cpu) {
  for (unsigned i = 0; i < TREE_VARS; i++) {
    bool repeats = i > 0 && random_below(random, 6) == 0;
    cpu->general[i] = repeats ? cpu->general[i - 1] : random_number(random);
    cpu->vector[i] = repeats ? cpu->vector[i - 1] : random_lanes(random);
  }
  cpu->float_env.flags = 0;
}

void tree_build(const Tree *tree, IrBuilder *ir, IrRef refs[TREE_MOST_OPERATIONS]) {
  refs[0] = 0;
  for (IrRef ref = 1; ref < tree->count; ref++) {
    IrInsn insn = tree->code[ref];
    insn.a = refs[insn.a];
    insn.b = refs[insn.b];
    insn.c = refs[insn.c];
    if (insn.op == IR_SET)
      ir_set(ir, (IrVar)insn.aux, insn.a);
    refs[ref] = insn.op == IR_SET     ? 0
                : insn.op == IR_GET   ? ir_get(ir, (IrVar)insn.aux)
                : insn.op == IR_CONST ? ir_const(ir, insn.imm)
                                      : ir_emit(ir, insn);
  }
}

void tree_evaluate(const IrInsn *code, size_t count, CpuState *cpu, IrValue *values) {
  values[0] = value_of(0);
  for (size_t ref = 1; ref < count; ref++) {
    const IrInsn *insn = &code[ref];
    bool is_vector = insn->aux >= IR_VECTOR_VARS;
    values[ref] = value_of(0);
    if (insn->op == IR_GET)
      values[ref] =
          is_vector ? cpu->vector[insn->aux - IR_VECTOR_VARS] : value_of(cpu->general[insn->aux]);
    else if (insn->op == IR_SET && is_vector)
      cpu->vector[insn->aux - IR_VECTOR_VARS] = values[insn->a];
    else if (insn->op == IR_SET)
      cpu->general[insn->aux] = values[insn->a].u64[0];
    else
      values[ref] =
          ir_evaluate(insn, values[insn->a], values[insn->b], values[insn->c], &cpu->float_env);
  }
}

void tree_print(const IrInsn *code, size_t count) {
  for (size_t ref = 1; ref < count; ref++)
    print_message("  %2zu = %s.%s aux %#x (%u, %u, %u) %#llx\n", ref, ir_ops[code[ref].op].name,
                  ir_types[code[ref].type].name, code[ref].aux, code[ref].a, code[ref].b,
                  code[ref].c, (long long)code[ref].imm);
  print_message("\n");
}
