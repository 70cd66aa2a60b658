// A machine's instructions are given as patterns, in which a `$` and a letter stand for:
//
//   x w     a data register, whole or as a word     X W  the last of those again
//   d s q v a float register, by its view           D S V the last of those again
//   c       a condition                             i    a number below 2048
//   n       a number below 32                       o    a small multiple of 8
//   l       the label of the construct              k    the register that counts the loop
//   f       a function

#include "support/programs.h"

#include <limits.h>

enum { FUNCTIONS = 6, DEEPEST_LOOP = 3, TABLE_SLOTS = 8 };

// Lists are patterns separated by `|`.
typedef struct {
  const char *registers, *float_registers, *counters, *conditions;
  const char *start, *enter, *leave;
  const char *jump, *branches, *never_branch, *begin_loop, *end_loop, *table_jump, *calls;
  const char *integers, *floats, *accesses, *wild_accesses;
} Patterns;

// x20 is the data, x21 walks, x22 is the floats, x23 and x24 are scratch, x25 is how many calls are
// left, and x26 to x28 count loops.
static const Patterns a64 = {
    .registers = "0|1|2|19|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|29",
    .float_registers = "0|1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19|20|21",
    .counters = "x26|x27|x28",
    .conditions = "eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le",
    .start =
        "mov x20, x0; mov x21, x0; adr x22, floats; mov x25, #40; 1: bl f0; "
        "sub x25, x25, #4; tbz x25, #63, 1b; svc #0",
    .enter = "stp x30, x26, [sp, #-32]!; stp x27, x28, [sp, #16]",
    .leave = "ldp x27, x28, [sp, #16]; ldp x30, x26, [sp], #32; ret",
    .jump = "b",
    .branches =
        "b.$c|cmp $x, $x; b.$c|cmp $w, #$n; b.$c|tbz $x, #$n,|cbz $w,|tbnz x25, #0,|"
        "cmp x25, #$n; b.ne|fcmp $d, $d; b.$c|tst $x, #7; b.eq|ldrb $w, [x21]; cbnz $W,",
    .never_branch = "cbz x20,|ldr $x, [x21]; cbz x20,",
    .begin_loop = "mov $k, #2 + $n / 4",
    .end_loop = "subs $k, $k, #1; b.gt|sub $k, $k, #1; cbnz $k,",
    .table_jump =
        "and x23, $x, #7; adr x24, $l; ldr x24, [x24, x23, lsl #3]; br x24|"
        "and x23, x25, #7; adr x24, $l; ldr x24, [x24, x23, lsl #3]; br x24",
    .calls =
        "tbnz x25, #63, $l; sub x25, x25, #1; bl $f|"
        "tbnz x25, #63, $l; sub x25, x25, #1; and x23, $x, #1 + $n / 16 * 2; "
        "adr x24, functions; ldr x24, [x24, x23, lsl #3]; blr x24",
    .integers =
        "add $x, $x, $x|add $w, $W, #$i|sub $w, $w, $w|add $x, $x, $w, sxtw #2|mov $x, $x|"
        "mov $w, $w|mov $x, #$i|mov $x, #0|mov $w, #-1|eor $x, $x, $x, ror #$n|orr $w, $w, $w|"
        "bic $x, $x, $x|ands $w, $w, $w|adds $x, $x, $x|subs $w, $w, #$i|adcs $x, $x, $x|"
        "sbc $w, $w, $w|cmn $w, #$n|ccmp $x, $x, #$n / 2, $c|ccmn $w, #$n, #$n / 2, $c|"
        "csel $x, $x, $x, $c|csinc $w, $w, $w, $c|cset $w, $c|madd $x, $x, $x, $x|"
        "smull $x, $w, $w|umulh $x, $x, $x|sdiv $w, $w, $w|udiv $x, $x, $x|"
        "mov x23, #$i; sdiv $x, $x, x23|lsl $x, $x, $x|ror $w, $w, $w|asr $w, $w, #$n|"
        "sxtw $x, $W|sxtb $w, $w|ubfx $x, $x, #$n, #9|bfi $x, $x, #$n, #5|clz $x, $x|rev $w, $w|"
        "mov x23, x1; mov x1, x2; mov x2, x4; mov x4, x23|mrs $x, nzcv",
    .floats =
        "ldr $d, [x22, #$o]|ldr $s, [x22, #$o + 4]|scvtf $d, $w|ucvtf $s, $x|fmov $d, #1.5|"
        "fadd $d, $D, $d|fsub $d, $d, $d|fmul $d, $D, $d|fdiv $d, $d, $d|fmadd $d, $d, $d, $d|"
        "fadd $s, $S, $s|fmul $s, $s, $s|fnmsub $s, $s, $s, $s|fsqrt $d, $d|fneg $d, $D|"
        "fabs $s, $S|fmov $d, $D|fmov $x, $D|fcvt $s, $D|fcvt $d, $S|fcvtzs $w, $D|fmaxnm $d, $d, "
        "$d|"
        "fcmp $D, $d|fcmpe $S, #0.0|fccmp $d, $d, #$n / 2, $c|fcsel $d, $d, $d, $c|"
        "fmul $v.2d, $v.2d, $v.2d|fmla $v.4s, $v.4s, $v.4s|add $v.4s, $v.4s, $v.4s|"
        "fadd $v.2s, $V.2s, $v.2s; fmul $v.2s, $V.2s, $v.2s|fsub $v.2d, $V.2d, $v.2d|"
        "fdiv $v.4s, $V.4s, $v.4s|ldr $q, [x22, #$n / 8 * 16]|scvtf $v.2d, $v.2d|"
        "ld1r {v30.2d}, [x22]; ldr q31, [x22]; fmul $v.2d, v30.2d, v31.2d|"
        "ldp s30, s31, [x22, #16]; fmul $v.2s, v30.2s, v31.2s; fadd $v.4s, $V.4s, $V.4s|"
        "cmgt $v.8h, $v.8h, #0|movi $v.2d, #0|mov $v.s[1], $w|mrs $x, fpsr; msr fpsr, xzr|"
        "ldp d30, d31, [x22]; fmul $d, d30, d31|ldp s30, s31, [x22, #16]; fmul $s, s30, s31|"
        "ldp d30, d31, [x22]; fmul $d, d31, d31; fmul $d, d30, d30; fmul $d, d30, d31",
    .accesses =
        "ldr $x, [x20, #$o]|str $x, [x20, #$o]|ldrsw $x, [x21], #4|strb $w, [x21], #1|"
        "ldrsh $w, [x21, #-2]!|ldp $x, x23, [x21, #$o]|stp $w, $w, [x21, #-8]!|ldr $q, [x21], #16|"
        "str $d, [x21, #$o]|str $q, [x20]|mov x21, x20|add x21, x20, #$i|ldr $x, [x22, #$o]|"
        "and x23, $x, #255; ldr $x, [x20, x23, lsl #3]|sxtb w23, $w; str $w, [x20, w23, sxtw #2]|"
        "sub x23, x20, $x; ldrb $w, [x23, $X]",
    .wild_accesses =
        "ldr $x, [x21], #248|str $x, [x21, #-256]!|ldr $x, [$x]|ldrb $w, [x20, $x]|"
        "str $w, [x20, $w, sxtw #2]|add x21, x21, $x|neg x21, x21|str $x, [x22]|"
        "mov x23, #1 << (32 + $n); ldr $x, [x21, x23]|udf #0",
};

// s4 to s11 have the parts of x20 to x27 above, and gp that of x28.
static const Patterns rv64 = {
    .registers = "10|11|12|15|14|13|8|9|5|6|7|16|17|18|19|28|29|30|31",
    .float_registers = "0|1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19|20|21",
    .counters = "s10|s11|gp",
    .conditions = "eq|ne|lt|ge|ltu|geu",
    .start =
        "mv s4, a0; mv s5, a0; lla s6, floats; li s9, 40; 1: call f0; addi s9, s9, -4; "
        "bgez s9, 1b; ecall",
    .enter = "addi sp, sp, -32; sd ra, 0(sp); sd s10, 8(sp); sd s11, 16(sp); sd gp, 24(sp)",
    .leave = "ld ra, 0(sp); ld s10, 8(sp); ld s11, 16(sp); ld gp, 24(sp); addi sp, sp, 32; ret",
    .jump = "j",
    .branches =
        "b$c $x, $x,|b$c $X, zero,|andi s7, $x, 5; beqz s7,|andi s7, s9, 1; bnez s7,|"
        "li s7, $n; bne s7, s9,|flt.d s7, $d, $d; bnez s7,|lbu $x, 0(s5); bnez $X,",
    .never_branch = "beqz s4,|ld $x, 0(s5); beqz s4,",
    .begin_loop = "li $k, 2 + $n / 4",
    .end_loop = "addiw $k, $k, -1; bgtz $k,|addi $k, $k, -1; bnez $k,",
    .table_jump =
        "andi s7, $x, 7; slli s7, s7, 3; lla s8, $l; add s8, s8, s7; ld s8, 0(s8); jr s8|"
        "andi s7, s9, 7; slli s7, s7, 3; lla s8, $l; add s8, s8, s7; ld s8, 0(s8); jr s8",
    .calls =
        "bltz s9, $l; addi s9, s9, -1; jal $f|bltz s9, $l; addi s9, s9, -1; call $f|"
        "bltz s9, $l; addi s9, s9, -1; andi s7, $x, 8 + $n / 16 * 16; lla s8, functions; "
        "add s8, s8, s7; ld s8, 0(s8); jalr s8",
    .integers =
        "add $x, $x, $x|addw $x, $X, $x|addiw $x, $X, $i|subw $x, $x, $x|sub $x, $x, $x|mv $x, $x|"
        "sext.w $x, $X|li $x, $i|li $x, 0|li $x, -1|lui $x, $i * 512|xor $x, $X, $x|or $x, $x, $x|"
        "and $x, $x, $x|not $x, $X|slt $x, $x, $x|seqz $x, $x|mul $x, $x, $x|mulw $x, $x, $x|"
        "mulhsu $x, $x, $x|divw $x, $x, $x|remu $x, $x, $x|li s7, $i; remw $x, $x, s7|"
        "sllw $x, $x, $x|sra $x, $x, $x|srliw $x, $X, $n|sraiw $x, $x, $n|slli $x, $x, $n|"
        "slli s7, $x, 32; srli $x, s7, 29 + $n / 8|slliw s7, $x, 7; srliw s8, $X, 25; or $x, s7, "
        "s8|"
        "mv s7, a1; mv a1, a2; mv a2, a4; mv a4, s7",
    .floats =
        "fld $d, $o(s6)|flw $s, $o + 4(s6)|fcvt.d.w $d, $x|fcvt.s.lu $s, $x|fadd.d $d, $D, $d|"
        "fsub.d $d, $d, $d|fmul.d $d, $D, $d|fdiv.d $d, $d, $d|fmadd.d $d, $d, $d, $d|"
        "fadd.s $s, $S, $s|fmul.s $s, $S, $S|fnmsub.s $s, $s, $s, $s|fsqrt.d $d, $d|fneg.d $d, $D|"
        "fabs.s $s, $S|fmv.d $d, $D|fmv.x.d $x, $D|fmv.x.w $x, $S|fmv.w.x $s, $x|fcvt.s.d $s, $D|"
        "fcvt.d.s $d, $S|fcvt.w.d $x, $D, rtz|fcvt.lu.s $x, $S|fmin.d $d, $d, $d|feq.s $x, $S, $s|"
        "fle.d $x, $D, $d|fclass.d $x, $D|fadd.d $d, $d, $d, rup|fsflags $x, zero|"
        "frflags s7; flt.d $x, $d, $d; fsflags s7|fld f30, 0(s6); fld f31, 8(s6); fmul.d $d, f30, "
        "f31",
    .accesses =
        "ld $x, $o(s4)|sd $x, $o(s4)|lw $x, 0(s5); addi s5, s5, 4|sb $x, 0(s5); addi s5, s5, 1|"
        "addi s5, s5, -2; lh $x, 0(s5)|lwu $x, $o(s5)|fsd $d, $o(s5)|fsw $s, 4(s4)|flw $s, 0(s5)|"
        "mv s5, s4|addi s5, s4, $i|ld $x, $o(s6)|amoadd.w $x, $x, (s4)|"
        "andi s7, $x, 255; slli s7, s7, 3; add s7, s7, s4; ld $x, 0(s7)|"
        "sub s7, s4, $x; add s7, s7, $X; sh $x, 2(s7)",
    .wild_accesses =
        "ld $x, 0(s5); addi s5, s5, 248|addi s5, s5, -256; sd $x, 0(s5)|ld $x, 0($x)|"
        "add s7, s4, $x; lbu $x, 0(s7)|add s5, s5, $x|neg s5, s5|sd $x, 0(s6)|"
        "li s7, 1 << (32 + $n); add s7, s7, s5; ld $x, 0(s7)|ebreak",
};

// The first two, and the two singles after them, multiply to just under the least normal number.
static const char floats[] =
    ".balign 8; floats: .8byte 0x3feffffffffffffe, 0x0010000000000001, 0x008000013f7ffffe\n"
    ".double 1, -2.5, 0.1, 3, 1e10, -0.0, 0.75, 7, 1e-3\n";
static const char tame_floats[] = ".double 2, 0.3, -1, 100\n";
static const char wild_floats[] =
    ".8byte 0x7ff0000000000000, 0x7ff0000000000001, 0xfff8000000000123, 0x7f8000017fe00000\n";

typedef struct {
  Random *random;
  const Patterns *patterns;
  Text *out;
  unsigned register_count;  // Few make long chains, and many make pressure.
  unsigned float_share, wild_share;
  unsigned label_count;
  int size_left;  // Of this function.
  Str last_register, last_float;
} Writer;

// Where a statement stands.
typedef struct {
  unsigned label, loop_depth;
  unsigned way_out;  // The label after the innermost loop, or of the function's end.
} Place;

static unsigned below(const Writer *w, unsigned limit) {
  return (unsigned)random_below(w->random, limit);
}

static Str item_of(const char *list, unsigned index) {
  for (; index > 0; index--)
    list = strchr(list, '|') + 1;
  return (Str){list, strcspn(list, "|")};
}

// One of the first `most`.
static Str pick(const Writer *w, const char *list, unsigned most) {
  unsigned count = 1;
  for (const char *at = list; *at; at++)
    count += *at == '|';
  return item_of(list, below(w, (unsigned)min_u64(count, most)));
}

static void expand_register(Writer *w, char letter) {
  bool is_float = !strchr("xwXW", letter);
  Str *last = is_float ? &w->last_float : &w->last_register;
  if (letter >= 'a' || last->size == 0)
    *last = pick(w, is_float ? w->patterns->float_registers : w->patterns->registers,
                 w->register_count);
  text_printf(w->out, "%c%.*s", is_float && w->patterns == &rv64 ? 'f' : letter | ' ',
              STR_ARGS(*last));
}

static void expand(Writer *w, char letter, Place place) {
  Str word = {0};
  switch (letter) {
    case 'c':
    case 'k':
      word = letter == 'c' ? pick(w, w->patterns->conditions, UINT_MAX)
                           : item_of(w->patterns->counters, place.loop_depth);
      text_printf(w->out, "%.*s", STR_ARGS(word));
      return;
    case 'i':
    case 'n':
      text_printf(w->out, "%u", below(w, letter == 'i' ? 2048 : 32));
      return;
    case 'o':
      text_printf(w->out, "%u", 8 * below(w, 16));
      return;
    case 'l':
      text_printf(w->out, ".L%u", place.label);
      return;
    case 'f':
      text_printf(w->out, "f%u", below(w, FUNCTIONS));
      return;
    default:
      expand_register(w, letter);
  }
}

// One of a list's patterns. The line is left open.
static void put(Writer *w, const char *list, Place place) {
  Str pattern = pick(w, list, UINT_MAX);
  text_add_string(w->out, "\n");
  for (size_t i = 0; i < pattern.size; i++) {
    if (pattern.data[i] == '$')
      expand(w, pattern.data[++i], place);
    else
      text_printf(w->out, "%c", pattern.data[i]);
  }
}

static void put_jump(Writer *w, const char *list, Place place, unsigned label) {
  put(w, list, place);
  text_printf(w->out, " .L%u", label);
}

static void put_label(const Writer *w, unsigned label) {
  text_printf(w->out, "\n.L%u:", label);
}

static void put_statements(Writer *w, Place place, unsigned most);

static void put_diamond(Writer *w, Place place) {
  unsigned end = w->label_count++;
  put_jump(w, below(w, 6) ? w->patterns->branches : w->patterns->never_branch, place, place.label);
  put_statements(w, place, 4);
  bool has_other_arm = below(w, 2);
  if (has_other_arm)
    put_jump(w, w->patterns->jump, place, end);
  put_label(w, place.label);
  if (has_other_arm)
    put_statements(w, place, 4);
  put_label(w, end);
}

// Some are also entered in the middle, which makes them irreducible.
static void put_loop(Writer *w, Place place) {
  unsigned middle = w->label_count++;
  Place inside = {.loop_depth = place.loop_depth + 1, .way_out = w->label_count++};
  put(w, w->patterns->begin_loop, place);
  if (below(w, 4) == 0)
    put_jump(w, below(w, 3) ? w->patterns->branches : w->patterns->jump, place, middle);
  put_label(w, place.label);
  put_statements(w, inside, 8);
  put_label(w, middle);
  put_statements(w, inside, 8);
  put_jump(w, w->patterns->end_loop, place, place.label);
  put_label(w, inside.way_out);
}

static void put_switch(Writer *w, Place place) {
  unsigned first = w->label_count;
  unsigned count = 1 + below(w, TABLE_SLOTS);
  w->label_count += count + 1;
  put(w, w->patterns->table_jump, place);
  text_add_string(w->out, "\n.balign 8");
  put_label(w, place.label);
  for (unsigned slot = 0; slot < TABLE_SLOTS; slot++)
    text_printf(w->out, "\n.8byte .L%u", first + slot % count);
  for (unsigned i = 0; i < count; i++) {
    put_label(w, first + i);
    put_statements(w, place, 3);
    if (below(w, 4))
      put_jump(w, w->patterns->jump, place, first + count);
  }
  put_label(w, first + count);
}

static void put_instruction(Writer *w, Place place) {
  const Patterns *p = w->patterns;
  const char *accesses = below(w, 16) < w->wild_share ? p->wild_accesses : p->accesses;
  put(w, below(w, 4) < w->float_share ? p->floats : below(w, 3) ? p->integers : accesses, place);
}

static void put_statement(Writer *w, Place place) {
  unsigned choice = w->size_left-- > 0 ? below(w, 32) : UINT_MAX;
  place.label = w->label_count++;
  if (choice < 3) {
    put_diamond(w, place);
  } else if (choice < 6 && place.loop_depth < DEEPEST_LOOP) {
    put_loop(w, place);
  } else if (choice == 6) {
    put_switch(w, place);
  } else if (choice == 7) {
    put_jump(w, below(w, 2) ? w->patterns->branches : w->patterns->never_branch, place,
             place.way_out);
  } else if (choice == 8 || choice == 9) {
    put(w, w->patterns->calls, place);
    put_label(w, place.label);
  } else {
    put_instruction(w, place);
  }
}

static void put_statements(Writer *w, Place place, unsigned most) {
  for (unsigned left = below(w, most + 1); left > 0; left--)
    put_statement(w, place);
}

static void put_function(Writer *w, unsigned index) {
  Place place = {.way_out = w->label_count++};
  text_printf(w->out, "\nf%u:", index);
  put(w, w->patterns->enter, place);
  for (w->size_left = index == 0 ? 40 : 1 << below(w, 6); w->size_left > 0;)
    put_statement(w, place);
  put_label(w, place.way_out);
  put(w, w->patterns->leave, place);
}

void program_make(Random *random, const Isa *isa, Text *out) {
  Writer w = {.random = random, .patterns = isa == &isa_a64 ? &a64 : &rv64, .out = out};
  w.register_count = 3U << below(&w, 4);
  w.float_share = below(&w, 2) ? below(&w, 4) : 0;
  w.wild_share = below(&w, 2) ? below(&w, 4) : 0;
  text_add_string(out, "start:");
  put(&w, w.patterns->start, (Place){0});
  for (unsigned i = 0; i < FUNCTIONS; i++)
    put_function(&w, i);
  text_printf(out, "\n%s%sfunctions: .8byte f1, f2, f3, f0\n", floats,
              below(&w, 2) ? tame_floats : wild_floats);
  assert_false(out->failed);
}
