#include "isa/ucpu/program.h"

UcpuProgram *ucpu_new_program(Image *image, uint32_t count, uint64_t memory_size) {
  UcpuProgram *program = ARENA_NEW(&image->arena, UcpuProgram, 1);
  UcpuInsn *insns = ARENA_NEW(&image->arena, UcpuInsn, (size_t)count + 1);
  if (!program || !insns)
    return NULL;
  *program = (UcpuProgram){insns, count, memory_size, memory_size / 2,
                           ucpu_usual_stack_start(memory_size)};
  image->program = program;
  image->has_entry = true;
  return program;
}

bool ucpu_store_insn(Image *image, UcpuInsn *place, UcpuInsn insn) {
  *place = (UcpuInsn){insn.op, 0, NULL};
  if (insn.count == 0)
    return true;
  UcpuOperand *operands = ARENA_NEW(&image->arena, UcpuOperand, insn.count);
  if (!operands)
    return false;
  place->operands = memcpy(operands, insn.operands, insn.count * sizeof *operands);
  place->count = insn.count;
  return true;
}

bool ucpu_add_segment(Image *image, uint64_t address, Str bytes) {
  if (bytes.size == 0)
    return true;
  const uint8_t *copy = (const uint8_t *)arena_copy(&image->arena, bytes);
  unsigned access = ACCESS_READ | ACCESS_WRITE;
  return copy &&
         VEC_PUSH(&image->segments, (Segment){address, bytes.size, copy, bytes.size, access}) &&
         VEC_PUSH(&image->sections, (ImageSection){STR(".data"), address, bytes.size, access});
}

const char *ucpu_form(const UcpuInsn *insn) {
  bool writes_lane = insn->count > 0 && ucpu_slot_takes(SLOT_LANE, insn->operands[0].kind);
  if (insn->op == UCPU_MOV && writes_lane)
    return "lf";
  if (insn->op == UCPU_FCVT && writes_lane)
    return "lr";
  if (ucpu_is_conditional_branch(insn))
    return "ct";
  if (insn->op == UCPU_JAL && insn->count == 1)
    return "t";
  if (insn->op == UCPU_JALR && insn->count < 3)
    return insn->count == 2 ? "rx" : "r";
  return ucpu_rows[insn->op].form;
}

bool ucpu_slot_takes(UcpuSlot slot, UcpuOperandKind kind) {
  bool is_immediate = kind == OPERAND_IMMEDIATE || kind == OPERAND_STRING;
  bool is_lane = kind == OPERAND_VECTOR || kind == OPERAND_LANE;
  switch (slot) {
    case SLOT_REGISTER:
      return kind == OPERAND_REGISTER;
    case SLOT_IMMEDIATE:
      return is_immediate;
    case SLOT_SOURCE:
    case SLOT_TARGET:
    case SLOT_ADDRESS:
      return kind == OPERAND_REGISTER || kind == OPERAND_MEMORY || is_immediate;
    case SLOT_INDEXED:
      return kind == OPERAND_REGISTER || kind == OPERAND_MEMORY;
    case SLOT_CONDITION:
      return kind == OPERAND_CONDITION;
    case SLOT_VECTOR:
      return kind == OPERAND_VECTOR;
    case SLOT_LANE:
      return is_lane;
    case SLOT_FLOAT:
      return is_lane || kind == OPERAND_FLOAT || is_immediate;
    case SLOT_OUTPUT:
      return kind != OPERAND_CONDITION;
  }
  return false;
}

const char *ucpu_describe_slot(UcpuSlot slot) {
  switch (slot) {
    case SLOT_REGISTER:
      return "a register";
    case SLOT_IMMEDIATE:
      return "an immediate";
    case SLOT_SOURCE:
      return "a register, integer or [memory]";
    case SLOT_TARGET:
      return "a jump target";
    case SLOT_ADDRESS:
      return "an address";
    case SLOT_INDEXED:
      return "a register or [register, offset]";
    case SLOT_CONDITION:
      return "a condition";
    case SLOT_VECTOR:
      return "a whole vector register";
    case SLOT_LANE:
      return "a vector register or lane";
    case SLOT_FLOAT:
      return "a vector register, lane or number";
    case SLOT_OUTPUT:
      break;
  }
  return "a value to print";
}

void ucpu_describe_form(Text *out, UcpuOp op) {
  const UcpuRow *row = &ucpu_rows[op];
  text_printf(out, "%s takes %s", row->mnemonic, row->form[0] ? "" : "no operands");
  for (const char *slot = row->form; *slot; slot++)
    text_printf(out, "%s%s", slot == row->form ? "" : "; then ", ucpu_describe_slot(*slot));
}

void ucpu_describe_count(Text *out, const UcpuInsn *insn, const char *form) {
  unsigned in_mnemonic = ucpu_is_conditional_branch(insn);
  text_printf(out, "Argument count mismatch for %s: expected %zu, got %u",
              ucpu_rows[insn->op].mnemonic, strlen(form) - in_mnemonic, insn->count - in_mnemonic);
}
