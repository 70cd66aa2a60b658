// UCPU's run-time faults in words. Users search for these texts, so they are fixed.
#include <inttypes.h>

#include "isa/ucpu/program.h"
#include "isa/ucpu/ucpu.h"

typedef struct {
  Text text, hint;
} Words;

static void describe_fault(Words *out, const UcpuProgram *program, const UcpuInsn *insn,
                           FaultKind fault, uint64_t detail) {
  switch (fault) {
    case FAULT_READ:
    case FAULT_WRITE:
      text_printf(&out->text, "Address 0x%" PRIx64 " out of bounds", detail);
      text_printf(&out->hint, "memory ends at 0x%" PRIx64 ", and this %s passes that",
                  program->memory_size, fault == FAULT_READ ? "read" : "write");
      break;
    case FAULT_DIVISION:
      text_add_string(&out->text, "Division by zero");
      break;
    case FAULT_FLOAT_DIVISION:
      text_add_string(&out->text, "Float division by zero");
      break;
    case FAULT_VECTOR_DIVISION:
      text_add_string(&out->text, "Vector division by zero");
      text_add_string(&out->hint, "none of the divisor's four lanes may be zero");
      break;
    case FAULT_STACK_OVERFLOW:
      text_add_string(&out->text, "Stack overflow (collides with heap)");
      text_add_string(&out->hint, "look for a recursion that never ends, or a push with no pop");
      break;
    case FAULT_STACK_UNDERFLOW:
      text_add_string(&out->text, "Stack underflow");
      text_add_string(&out->hint, insn->op == UCPU_RET
                                      ? "nothing called this code; a program ends with halt"
                                      : "more was popped than was pushed");
      break;
    case FAULT_ILLEGAL_INSTRUCTION:
      ucpu_describe_count(&out->text, insn, ucpu_form(insn));
      ucpu_describe_form(&out->hint, insn->op);
      break;
    default:
      text_printf(&out->text, "Jump target %" PRId64 " out of range", (int64_t)detail);
      if (insn->op == UCPU_RET)
        text_add_string(&out->hint, "ret jumps to the top of the stack: pop whatever was pushed");
      else
        text_printf(&out->hint, "a target is the index of an instruction, here 0 to %u",
                    program->count);
  }
}

void ucpu_report_fault(const Image *image, uint64_t pc, FaultKind fault, uint64_t detail,
                       const char *message, Diags *diags) {
  const UcpuProgram *program = image->program;
  Words words = {0};
  if (fault >= FAULT_ABORT)
    text_add_string(&words.text, message);
  else
    describe_fault(&words, program, &program->insns[min_u64(pc, program->count)], fault, detail);
  SourceSpan where = image_source_at(image, pc);
  if (where.start)
    diag_error(diags, where, "%s", text_string(&words.text));
  else
    diag_error(diags, where, "instruction %" PRIu64 ": %s", pc, text_string(&words.text));
  diag_hint(diags, "%s", text_string(&words.hint));
  text_free(&words.text);
  text_free(&words.hint);
}
