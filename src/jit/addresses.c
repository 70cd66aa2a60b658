#include "jit/addresses.h"

#include "ir/fold.h"

enum { GUARDED_BITS = MEMORY_GUARD_BITS + 1 };

static unsigned window_bits(const Region *region) {
  return bit_length(max_u64(region->machine->memory.limit, CODE_SPACE) - 1);
}

static unsigned signed_width(const IrBuilder *ir, IrRef ref) {
  return ir_bits(ir, ref).signed_width;
}

static void assume_narrow(IrBuilder *ir, IrRef ref, unsigned bits) {
  ir_assume(ir, ref, (IrBits){64, (uint8_t)min_u64(bits, 64), false});
}

static void check_in_window(Region *region, const Node *node, IrRef value) {
  IrBuilder *ir = &region->ir;
  unsigned bits = window_bits(region);
  IrRef excess = ir_binary_const(ir, IR_AND, IR_I64, value, ~low_mask(bits));
  guard_guess(region, node, excess);
  if (!ir_is_const(ir, value))
    ir_assume(ir, value, (IrBits){(uint8_t)bits, (uint8_t)(bits + 1), false});
}

// One side of a sum: a value, perhaps scaled.
typedef struct {
  IrRef value;
  unsigned shift;
} Term;

static Term term_of(const IrBuilder *ir, IrRef ref) {
  const IrInsn *insn = ir_at(ir, ref);
  if (insn->op == IR_SHL && insn->type == IR_I64 && ir_is_const(ir, insn->b) &&
      ir_at(ir, insn->b)->imm <= 3 && signed_width(ir, ref) >= signed_width(ir, insn->a))
    return (Term){insn->a, (unsigned)ir_at(ir, insn->b)->imm};
  return (Term){ref, 0};
}

static unsigned term_width(const IrBuilder *ir, Term term) {
  return signed_width(ir, term.value) + term.shift;
}

static bool is_sum(const IrBuilder *ir, IrRef ref) {
  return ir_at(ir, ref)->op == IR_ADD && ir_at(ir, ref)->type == IR_I64;
}

// Guesses that a base and its index each lie in the window, when checking them costs no more than
// checking their sum, or is paid for only in a loop's first round.
static bool check_terms(Region *region, const Node *node, IrRef sum) {
  IrBuilder *ir = &region->ir;
  Term terms[] = {term_of(ir, ir_at(ir, sum)->a), term_of(ir, ir_at(ir, sum)->b)};
  unsigned wide_count =
      (term_width(ir, terms[0]) >= GUARDED_BITS) + (term_width(ir, terms[1]) >= GUARDED_BITS);
  if (wide_count == 0)
    return true;
  if (map_get(region->tripped, node->pc) || window_bits(region) + 4 >= GUARDED_BITS ||
      (wide_count == 2 && !node->is_peeled))
    return false;
  for (size_t i = 0; i < COUNT_OF(terms); i++)
    if (term_width(ir, terms[i]) >= GUARDED_BITS)
      check_in_window(region, node, terms[i].value);
  return true;
}

// A narrow sum with one narrow side has another.
static void learn_from_access(Region *region, IrRef address) {
  IrBuilder *ir = &region->ir;
  unsigned bits = window_bits(region) + 2;
  assume_narrow(ir, address, bits);
  if (!is_sum(ir, address))
    return;
  Term terms[] = {term_of(ir, ir_at(ir, address)->a), term_of(ir, ir_at(ir, address)->b)};
  for (size_t i = 0; i < COUNT_OF(terms); i++) {
    unsigned bound = (unsigned)max_u64(bits, term_width(ir, terms[!i])) + 1;
    bool may_have_wrapped = terms[i].shift > 0 && term_width(ir, terms[i]) > 64;
    if (!may_have_wrapped && bound < 64)
      assume_narrow(ir, terms[i].value, bound - terms[i].shift);
  }
}

static void check_address(Region *region, const Node *node, const IrInsn *access) {
  IrBuilder *ir = &region->ir;
  uint64_t limit = region->machine->memory.limit;
  bool is_exact = limit % PAGE_BYTES != 0;
  if (!is_exact && (signed_width(ir, access->a) <= GUARDED_BITS ||
                    (is_sum(ir, access->a) && check_terms(region, node, access->a))))
    return;
  if (!is_exact && !map_get(region->tripped, node->pc)) {
    check_in_window(region, node, access->a);
    return;
  }
  IrRef address = ir_binary_const(ir, IR_ADD, IR_I64, access->a, access->imm);
  uint64_t size = ir_type_bytes(access->type);
  IrRef end = ir_const(ir, limit >= size ? limit - size + 1 : 0);
  ir_fault_if(ir, ir_compare(ir, IR_I64, IR_ABOVE_EQ, address, end), FAULT_READ, 0);
}

IrRef emit_checked_access(Region *region, const Node *node, IrInsn access) {
  IrBuilder *ir = &region->ir;
  fold_offset(ir, &access);
  check_address(region, node, &access);
  IrRef result = ir_emit(ir, access);
  if (!ir_is_const(ir, access.a))
    learn_from_access(region, access.a);
  return result;
}
