// Reads and links objects, archives and executables that are damaged, and with memory running out.

#include "asm/assemble.h"
#include "isa/isa.h"
#include "object/elf_file.h"
#include "object/flat.h"
#include "object/link.h"
#include "support/allocations.h"
#include "support/test.h"
#include "support/tools.h"

typedef enum { FILE_OBJECT, FILE_ARCHIVE, FILE_EXECUTABLE, FILE_COUNT } FileKind;

typedef struct {
  const ObjectTarget *target;
  const char *triple, *flags;
  Text files[FILE_COUNT];
} Sample;

static Sample samples[] = {
    {&a64_object_target, "aarch64-linux-gnu", .flags = ""},
    {&rv64_object_target, "riscv64-linux-gnu", .flags = ""},
    {&rv32_object_target, "riscv64-linux-gnu", .flags = "-march=rv32gc -mabi=ilp32d"},
};

static const char first_source[] =
    "extern int shared, absent __attribute__((weak)); int tentative; __thread int own = 1, zero;\n"
    "int other(int), indirect(void); static char buffer[40];\n"
    "__attribute__((constructor(200))) static void early(void) { buffer[shared]++; }\n"
    "int _start(int n) { switch (n) { case 0: return other(1); case 1: return own; case 2:\n"
    "  return zero++; case 3: return absent; case 4: return indirect(); case 5: return "
    "buffer[1];}\n"
    "  return tentative; }\n";
static const char second_source[] =
    "int shared = 2; int other(int n) { return \"text\"[n]; }\n"
    "static void *pick(void) { return other; }\n"
    "int indirect(void) __attribute__((ifunc(\"pick\")));\n"
    "__asm__(\".section .text.once,\\\"axG\\\",@progbits,once,comdat\\nonce: nop\\n.text\");\n";

static int build_samples(void **fixture) {
  assert_int_equal(enter_scratch_folder(fixture), 0);
  write_file("first.c", first_source, strlen(first_source));
  write_file("a_member_with_a_long_name.c", second_source, strlen(second_source));
  for (Sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
    assert_int_equal(
        shell("T=%s; $T-gcc %s -O2 -g1 -fPIC -ftls-model=initial-exec -fcommon -falign-functions=16"
              " -c *.c && rm -f all.a && $T-ar rcs all.a a_*.o &&"
              " $T-gcc %s -nostdlib -static -Wl,-z,max-page-size=4096 first.o all.a -o all",
              sample->triple, sample->flags, sample->flags),
        0);
    sample->files[FILE_OBJECT] = read_file("first.o");
    sample->files[FILE_ARCHIVE] = read_file("all.a");
    sample->files[FILE_EXECUTABLE] = read_file("all");
  }
  return 0;
}

static int free_samples(void **fixture) {
  for (size_t i = 0; i < COUNT_OF(samples) * FILE_COUNT; i++)
    text_free(&samples[i / FILE_COUNT].files[i % FILE_COUNT]);
  return leave_scratch_folder(fixture);
}

static bool link_files(const Sample *sample, Diags *diags, Image *image) {
  Archive archive = {0};
  Object *object = elf_read_object(sample->target, STR("first.o"),
                                   text_view(&sample->files[FILE_OBJECT]), diags);
  LinkOptions options = {&object, 1, &archive, 1, .keeps_debug_info = true};
  bool is_linked =
      object &&
      archive_read(&archive, STR("all.a"), text_view(&sample->files[FILE_ARCHIVE]), diags) &&
      link_image(&options, diags, image);
  archive_free(&archive);
  object_free(object);
  return is_linked;
}

// Whatever fails must say why.
static bool use_files(void *user) {
  const Sample *sample = user;
  Diags diags = {0};
  Image linked = {0};
  Image loaded = {0};
  Bytes executable = {0};
  Bytes hex = {0};
  bool is_done =
      elf_read_executable(sample->target, STR("all"), text_view(&sample->files[FILE_EXECUTABLE]),
                          &diags, &loaded) &&
      link_files(sample, &diags, &linked) &&
      (elf_write_executable(sample->target, &linked, &executable) || diag_out_of_memory(&diags)) &&
      flat_write_hex(&linked, &diags, &hex);
  assert_int_equal(is_done, diags.error_count == 0 && !diags.out_of_memory);
  VEC_FREE(&executable);
  VEC_FREE(&hex);
  image_free(&linked);
  image_free(&loaded);
  diags_free(&diags);
  return is_done;
}

// The copy has no spare bytes, so that a sanitizer sees a read past its end.
static bool use_damaged(Sample sample, FileKind kind, Random *random) {
  Text *file = &sample.files[kind];
  size_t size = random_below(random, 16) ? file->count : random_below(random, file->count) + 1;
  file->items = memcpy(malloc(size), file->items, size);
  file->count = size;
  for (uint64_t changes = random_below(random, 3) + 1; changes > 0; changes--) {
    size_t width = (size_t)1 << random_below(random, 4);
    size_t at = align_down(random_below(random, random_below(random, 8) ? size : 256), width);
    uint64_t value = random_below(random, 2) ? random_edge(random) : random_below(random, 64);
    if (at + width <= size)
      store_le(file->items + at, width, value);
  }
  bool is_done = use_files(&sample);
  free(file->items);
  return is_done;
}

TEST(damaged_files_are_used_or_refused) {
  enum { TRIES = 2500 };
  for (size_t i = 0; i < COUNT_OF(samples) * FILE_COUNT; i++) {
    Random random = {i};
    size_t used = 0;
    for (size_t try = 0; try < TRIES; try++)
      used += use_damaged(samples[i / FILE_COUNT], (FileKind)(i % FILE_COUNT), &random);
    assert_in_range(used, TRIES / 10, TRIES - TRIES / 50);
  }
}

static bool assemble_and_write(void *user) {
  static const char text[] =
      ".text 1\nlate: beqz a0, f\n.p2align 4\n.section .text.f, \"axG\", @progbits, f, comdat\n"
      "f: .cfi_startproc\n.cfi_lsda 0x1b, late\nbeqz a0, 1f\n.cfi_remember_state\n.skip 5000\n"
      "1: call g\n.cfi_restore_state\n.cfi_endproc\n.data\n.uleb128 1b - f\n.word f - "
      "late\n.text\n";
  static const char lines[] =
      ".file 1 \"a/b.c\"\n.loc 1 1\nj late\n.loc 1 2 view .LVU1\n.p2align 3\n.loc 1 3 view .LVU2\n";
  const bool *has_lines = user;
  Diags diags = {0};
  Sources sources = {0};
  const Source *inputs[] = {sources_add(&sources, "a.s", STR(text)),
                            sources_add(&sources, "b.s", STR(lines))};
  AsmOptions options = {isa_rv64.assembler, isa_rv64.object, .describes_source = true};
  Object *object = inputs[0] && inputs[1]
                       ? asm_assemble(&options, &sources, inputs, 1 + *has_lines, &diags)
                       : NULL;
  Bytes out = {0};
  bool is_done = object && elf_write_object(object, &out);
  VEC_FREE(&out);
  object_free(object);
  sources_free(&sources);
  diags_free(&diags);
  return is_done;
}

TEST(any_allocation_may_fail) {
  for (size_t i = 0; i < COUNT_OF(samples); i++)
    fail_each_allocation(use_files, &samples[i]);
  fail_each_allocation(assemble_and_write, &(bool){false});
  fail_each_allocation(assemble_and_write, &(bool){true});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(damaged_files_are_used_or_refused),
      cmocka_unit_test(any_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, build_samples, free_samples);
}
