// Printed instructions against objdump, and printed source against the bytes that it came from.

#include <inttypes.h>
#include <stdlib.h>

#include "base/map.h"
#include "support/riscv.h"
#include "support/tools.h"

#define GNU "riscv64-linux-gnu-"

enum { WORDS_PER_ROW = 40, MOST_REPORTS = 30, MARGIN = 1 << 20 };

// Distinct instructions, one after another.
typedef struct {
  Text bytes;
  Map seen;
} Code;

static void add_word(Code *code, uint32_t word) {
  size_t size = (word & 3) == 3 ? 4 : 2;
  word &= (uint32_t)low_mask(8 * (unsigned)size);
  bool is_longer = (word & 31) == 31;
  if (is_longer || map_get(&code->seen, word))
    return;
  assert_true(map_put(&code->seen, word, 1));
  text_add(&code->bytes, (Str){(const char *)&word, size});
}

static unsigned print_at(Text *out, const Isa *isa, const Code *code, size_t at,
                         const IsaPrintStyle *style) {
  IsaCode place = {at, (const uint8_t *)code->bytes.items + at, .size = code->bytes.count - at};
  return isa->print(out, &place, style);
}

static void print_bare_address(void *user, uint64_t address, Text *out) {
  (void)user;
  text_printf(out, "%" PRIx64, address);
}

// objdump 2.40 lacks Zicond and rounding modes on exact conversions, and shows some reserved words
// as instructions. It spells the hint that adds 0 to a register as an addition, and we as a move.
static bool is_excused(const char *ours, Str theirs, const Isa *isa) {
  if (str_starts_with(theirs, STR(".4byte")))
    return strstr(ours, "czero") || strstr(ours, "fcvt.d.");
  if (str_starts_with(theirs, STR("add\t")) && str_ends_with(theirs, STR(",0")))
    return ours[0] == 'm' || ours[0] == '.';
  const char *count = memmem(theirs.data, theirs.size, ",0x", 3);
  bool shifts_too_far = isa->word_bytes == 4 && count && strtoul(count + 1, NULL, 16) >= 32;
  return ours[0] == '.' && (shifts_too_far || str_ends_with(theirs, STR(",unknown")));
}

static void compare_with_objdump(const Isa *isa, const Code *code) {
  Text source = {0};
  for (size_t at = 0, size; at < code->bytes.count; at += size) {
    size = (code->bytes.items[at] & 3) == 3 ? 4 : 2;
    text_printf(&source, ".insn %" PRIu64 "\n", load_le(code->bytes.items + at, size));
  }
  write_file("words.s", source.items, source.count);
  assert_int_equal(shell(GNU "as -march=%sgch_zihintpause_zba_zbb_zbs_svinval words.s && " GNU
                             "objdump -dz --no-show-raw-insn a.out | grep ':\t' | cut -f2- | "
                             "sed 's/ [<#].*//' >listing",
                         isa->name),
                   0);
  Text listing = read_file("listing"), ours = {0};
  const char *line = text_string(&listing);
  size_t failures = 0;
  for (size_t at = 0; at < code->bytes.count; line = strchr(line, '\n') + 1) {
    ours.count = 0;
    size_t size =
        print_at(&ours, isa, code, at, &(IsaPrintStyle){.print_address = print_bare_address});
    Str theirs = str_between(line, strchr(line, '\n'));
    if (!str_equal(text_view(&ours), theirs) && !is_excused(text_string(&ours), theirs, isa) &&
        failures++ < MOST_REPORTS)
      print_message("%" PRIx64 " should be '%.*s', is '%s'\n",
                    load_le(code->bytes.items + at, size), STR_ARGS(theirs), text_string(&ours));
    at += size;
  }
  text_free(&source);
  text_free(&listing);
  text_free(&ours);
  assert_int_equal(failures, 0);
}

// The margins give every jump somewhere to land. Returns how many words were printed as data.
static size_t check_round_trip(const Isa *isa, const Code *code) {
  Text source = {0};
  size_t data_count = 0;
  text_printf(&source, "%s\n.space %d\n", isa->source_preamble, MARGIN);
  for (size_t at = 0; at < code->bytes.count; text_add_char(&source, '\n')) {
    size_t start = source.count;
    at += print_at(&source, isa, code, at, &(IsaPrintStyle){.as_source = true});
    data_count += source.items[start] == '.' && source.items[start + 1] != 'o';
  }
  text_printf(&source, ".space %d\n", MARGIN);
  RvAssembly again = {.isa = isa};
  if (!rv_test_assemble(&again, text_view(&source)))
    fail_msg("%.40s: %s", source.items + again.problem.where.start - 1, again.problem.text);
  for (size_t at = 0; at < code->bytes.count; at++)
    if (again.code.items[MARGIN + at] != (uint8_t)code->bytes.items[at])
      fail_msg("%08" PRIx64 " came back changed", load_le(code->bytes.items + (at & ~1U), 4));
  VEC_FREE(&again.code);
  text_free(&source);
  return data_count;
}

static size_t check(const Isa *isa, Code *code) {
  compare_with_objdump(isa, code);
  size_t data_count = check_round_trip(isa, code);
  text_free(&code->bytes);
  map_free(&code->seen);
  return data_count;
}

static const Isa *const isas[] = {&isa_rv64, &isa_rv32};

TEST(test_every_compressed_word) {
  for (size_t i = 0; i < COUNT_OF(isas); i++) {
    Code code = {0};
    for (uint32_t half = 0; half <= UINT16_MAX; half++)
      if ((half & 3) != 3)
        add_word(&code, half);
    check(isas[i], &code);
  }
}

TEST(test_every_row_and_its_neighbours) {
  for (size_t i = 0; i < COUNT_OF(isas); i++) {
    Random random = {1};
    Code code = {0};
    for (const TableRow *row = rv_table().rows; row < rv_table().rows + rv_table().row_count;
         row++) {
      for (unsigned n = 0; n < WORDS_PER_ROW && row->size == 4; n++) {
        add_word(&code, rv_random_word(&random, row));
        add_word(&code, rv_random_word(&random, row) ^ 4U << n % 30);
      }
    }
    for (uint32_t csr = 0; csr < 4096; csr++)
      add_word(&code, csr << 20 | 0x312f3);  // csrrw t0, CSR, t1
    check(isas[i], &code);
  }
}

TEST(test_glibc_and_libstdcxx) {
  static const char *const libraries[] = {"libc.so.6", "libm.so.6", "libstdc++.so.6"};
  Code code = {0};
  for (size_t i = 0; i < COUNT_OF(libraries); i++) {
    assert_int_equal(shell(GNU "objcopy -O binary -j .text $(" GNU "gcc -print-file-name=%s) text",
                           libraries[i]),
                     0);
    Text text = read_file("text");
    for (size_t at = 0; at + 4 <= text.count; at += (text.items[at] & 3) == 3 ? 4 : 2)
      add_word(&code, (uint32_t)load_le(text.items + at, 4));
    text_free(&text);
  }
  assert_true(code.seen.count > 50000);
  assert_int_equal(check(&isa_rv64, &code), 0);
}

TEST(test_an_instruction_that_is_cut_short) {
  static const uint8_t addi[] = {0x13, 0x05, 0x15, 0x00};
  for (size_t size = 0; size < sizeof addi; size++) {
    Text out = {0};
    assert_int_equal(isa_rv64.print(&out, &(IsaCode){0, addi, .size = size}, &(IsaPrintStyle){0}),
                     0);
    assert_int_equal(out.count, 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_every_compressed_word),
      cmocka_unit_test(test_every_row_and_its_neighbours),
      cmocka_unit_test(test_glibc_and_libstdcxx),
      cmocka_unit_test(test_an_instruction_that_is_cut_short),
  };
  return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
