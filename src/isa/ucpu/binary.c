// Reads and writes .bin programs, whose layout docs/ucpu.md gives. Nothing in a file is trusted.
#include <inttypes.h>

#include "isa/ucpu/program.h"
#include "isa/ucpu/ucpu.h"

#define FILE_MAGIC STR("CPUSA")
#define CODE_MAGIC STR("UCBC")

enum {
  WHOLE_MEMORY_VERSION = 2,
  SEGMENTS_VERSION = 3,
  CODE_VERSION = 1,
  CODE_HEADER_BYTES = 13,
  INSN_BYTES = 2,
  OPERAND_BYTES = 17,
};

typedef struct {
  Image *image;
  const char *name;
  Diags *diags;
  Str rest;
  bool ran_out;  // Sticks, and everything then reads as zero or empty.
} Reader;

typedef struct {
  uint64_t version, memory_size, entry, stack_start, heap_base, code_size, segment_count;
} Header;

static bool refuse(Reader *r, const char *format, ...) PRINTF_LIKE(2);
static bool refuse(Reader *r, const char *format, ...) {
  Text reason = {0};
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(&reason, r->ran_out ? "it is cut short" : format, arguments);
  va_end(arguments);
  diag_error(r->diags, NO_SPAN, "'%s' is not a valid UCPU program: %s", r->name,
             text_string(&reason));
  text_free(&reason);
  return false;
}

static bool is_whole(Reader *r) {
  return !r->ran_out || refuse(r, "it is cut short");
}

static Str take(Reader *r, uint64_t size) {
  r->ran_out |= size > r->rest.size;
  Str piece = {r->rest.data, r->ran_out ? 0 : size};
  r->rest = (Str){piece.data + piece.size, r->rest.size - piece.size};
  return piece;
}

static uint64_t take_number(Reader *r, size_t size) {
  Str piece = take(r, size);
  return load_le(piece.data, piece.size);
}

static bool read_header(Reader *r, Header *header) {
  if (!str_equal(take(r, FILE_MAGIC.size), FILE_MAGIC))
    return refuse(r, "it doesn't begin with CPUSA");
  header->version = take_number(r, 1);
  bool has_segments = header->version == SEGMENTS_VERSION;
  if (!has_segments && header->version != WHOLE_MEMORY_VERSION)
    return refuse(r, "its version is %" PRIu64 ", not 2 or 3", header->version);
  header->memory_size = take_number(r, has_segments ? 8 : 4);
  header->entry = take_number(r, 4);
  header->stack_start = take_number(r, 8);
  header->heap_base = has_segments ? take_number(r, 8) : header->memory_size / 2;
  header->code_size = take_number(r, 4);
  header->segment_count = has_segments ? take_number(r, 4) : 1;
  take(r, 8);
  if (header->memory_size == 0 || header->memory_size > UCPU_MAX_MEMORY)
    return refuse(r, "its memory size, %" PRIu64 ", is not in 1..%" PRIu64, header->memory_size,
                  UCPU_MAX_MEMORY);
  if (header->stack_start > header->memory_size || header->heap_base > header->memory_size)
    return refuse(r, "its stack or heap lies outside its memory");
  return is_whole(r);
}

static bool read_segment(Reader *r, const Header *header) {
  bool is_whole_memory = header->version == WHOLE_MEMORY_VERSION;
  uint64_t address = is_whole_memory ? 0 : take_number(r, 8);
  Str bytes = take(r, is_whole_memory ? header->memory_size : take_number(r, 8));
  if (address > header->memory_size || bytes.size > header->memory_size - address)
    return refuse(r, "its segment at 0x%" PRIx64 " lies outside its memory", address);
  if (!is_whole_memory && bytes.size > 0 && address + bytes.size > header->heap_base)
    return refuse(r, "its data reaches the heap base, 0x%" PRIx64, header->heap_base);
  while (is_whole_memory && bytes.size > 0 && bytes.data[bytes.size - 1] == 0)
    bytes.size--;
  return is_whole(r) &&
         (ucpu_add_segment(r->image, address, bytes) || diag_out_of_memory(r->diags));
}

static bool is_in_range(uint64_t kind, int64_t value, int64_t extra) {
  switch (kind) {
    case OPERAND_REGISTER:
      return (uint64_t)value <= UCPU_SP;
    case OPERAND_VECTOR:
      return (uint64_t)value < UCPU_VECTOR_COUNT;
    case OPERAND_LANE:
      return (uint64_t)value < UCPU_VECTOR_COUNT && (uint64_t)extra < UCPU_LANE_COUNT;
    case OPERAND_MEMORY:
      return value >= UCPU_NO_BASE && value <= UCPU_SP;
    case OPERAND_CONDITION:
      return (uint64_t)value < UCPU_CONDITION_COUNT;
    default:
      return kind < OPERAND_KIND_COUNT;
  }
}

static bool read_insn(Reader *r, UcpuProgram *program, uint32_t index) {
  UcpuOperand operands[UCPU_MAX_OPERANDS];
  uint64_t op = take_number(r, 1);
  if (op >= UCPU_OP_COUNT)
    return refuse(r, "instruction %u has the unknown opcode %" PRIu64, index, op);
  UcpuInsn insn = {(UcpuOp)op, (unsigned)take_number(r, 1), operands};
  for (unsigned i = 0; i < insn.count; i++) {
    uint64_t kind = take_number(r, 1);
    int64_t value = (int64_t)take_number(r, 8);
    int64_t extra = (int64_t)take_number(r, 8);
    if (!is_in_range(kind, value, extra))
      return refuse(r, "operand %u of instruction %u is out of range", i + 1, index);
    operands[i] = (UcpuOperand){(UcpuOperandKind)kind, value, extra};
  }
  const char *form = ucpu_count_is_right(&insn) ? ucpu_form(&insn) : "";
  for (unsigned i = 0; i < insn.count && form[0]; i++)
    if (!ucpu_slot_takes(form[i], operands[i].kind))
      return refuse(r, "operand %u of instruction %u (%s) must be %s", i + 1, index,
                    ucpu_rows[op].mnemonic, ucpu_describe_slot(form[i]));
  return is_whole(r) &&
         (ucpu_store_insn(r->image, &program->insns[index], insn) || diag_out_of_memory(r->diags));
}

static bool read_code(Reader *r, const Header *header) {
  r->rest = take(r, header->code_size);
  if (!str_equal(take(r, CODE_MAGIC.size), CODE_MAGIC) || take_number(r, 1) != CODE_VERSION)
    return refuse(r, "its bytecode doesn't begin with UCBC and version 1");
  take(r, 4);  // The entry once more.
  uint32_t count = (uint32_t)take_number(r, 4);
  r->ran_out |= count > r->rest.size / INSN_BYTES;
  if (r->ran_out || header->entry > count)
    return refuse(r, "its entry, %" PRIu64 ", is past its %u instructions", header->entry, count);
  UcpuProgram *program = ucpu_new_program(r->image, count, header->memory_size);
  if (!program)
    return diag_out_of_memory(r->diags);
  program->heap_base = header->heap_base;
  program->stack_start = header->stack_start;
  r->image->entry = header->entry;
  for (uint32_t i = 0; i < count; i++)
    if (!read_insn(r, program, i))
      return false;
  return true;
}

bool ucpu_is_binary(Str bytes) {
  return str_starts_with(bytes, FILE_MAGIC) &&
         (bytes.size == FILE_MAGIC.size || (uint8_t)bytes.data[FILE_MAGIC.size] < ' ');
}

bool ucpu_read_binary(Image *image, const char *name, Str bytes, uint64_t memory_limit,
                      Diags *diags) {
  Reader r = {image, name, diags, bytes, false};
  Header header = {0};
  if (!read_header(&r, &header))
    return false;
  if (memory_limit && header.memory_size > memory_limit) {
    diag_error(diags, NO_SPAN, "'%s' needs %" PRIu64 " bytes of memory, and the limit is %" PRIu64,
               name, header.memory_size, memory_limit);
    return diag_hint(diags, "raise --mem-size, or leave it out");
  }
  for (uint64_t i = 0; i < header.segment_count; i++)
    if (!read_segment(&r, &header))
      return false;
  return read_code(&r, &header);
}

static bool put(Bytes *out, size_t size, uint64_t value) {
  return bytes_append(out, &value, size);
}

static bool write_code(const Image *image, Bytes *out) {
  const UcpuProgram *program = image->program;
  bool ok = bytes_append(out, CODE_MAGIC.data, CODE_MAGIC.size) && put(out, 1, CODE_VERSION) &&
            put(out, 4, image->entry) && put(out, 4, program->count);
  for (const UcpuInsn *insn = program->insns; insn < program->insns + program->count; insn++) {
    ok = ok && put(out, 1, insn->op) && put(out, 1, insn->count);
    for (unsigned i = 0; i < insn->count; i++)
      ok = ok && put(out, 1, insn->operands[i].kind) &&
           put(out, 8, (uint64_t)insn->operands[i].value) &&
           put(out, 8, (uint64_t)insn->operands[i].extra);
  }
  return ok;
}

bool ucpu_write_binary(const Image *image, Bytes *out) {
  const UcpuProgram *program = image->program;
  uint64_t code_size = CODE_HEADER_BYTES;
  for (uint32_t i = 0; i < program->count; i++)
    code_size += INSN_BYTES + OPERAND_BYTES * program->insns[i].count;
  bool ok = code_size <= UINT32_MAX && bytes_append(out, FILE_MAGIC.data, FILE_MAGIC.size) &&
            put(out, 1, SEGMENTS_VERSION) && put(out, 8, program->memory_size) &&
            put(out, 4, image->entry) && put(out, 8, program->stack_start) &&
            put(out, 8, program->heap_base) && put(out, 4, code_size) &&
            put(out, 4, image->segments.count) && put(out, 8, 0);
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    ok = ok && put(out, 8, segment->address) && put(out, 8, segment->byte_count) &&
         bytes_append(out, segment->bytes, segment->byte_count);
  }
  return ok && write_code(image, out);
}
