// The C preprocessor, against `gcc -E -x assembler-with-cpp`.
#include <fcntl.h>
#include <stdio.h>

#include "asm/preprocess.h"
#include "support/allocations.h"
#include "support/test.h"
#include "support/tools.h"

#define CPP "aarch64-linux-gnu-gcc -E -P -w -x assembler-with-cpp -Iinc -DON '-DPAIR(a)=a,a'"

static const char *const samples[] = {
    "#define N 4\n#define M (N*N)\n mov x0, #M // M\n#undef N\n.word M, PAIR(ON)\n",
    "# a comment, don't N\n#N\n#define N 1\n#unknown N\n mov w0, #'N' /* N */ + N\n"
    ".ascii \"N // \\\" N\", N\n mov w0, #'a N\n#\n",
    "\xef\xbb\xbf#define A 1 \\\r\n + 2\r\n/* one\r\n two */ A /* three\n */ A\r\nla\\\nst A",
    "#define L(n) .L ## n ## _end: b n ## f; v ## n.4s\nL(1) L() L(a b)\n"
    "#define J(a, b, c) a ## b ## c\nJ(,,) J(1,,3) J(,x,) J(a,:,b) J(<,<,1)\n",
    "#define S(x) #x\n#define X(x) S(x)\n#define N 1 +  2\n#define I(x) #(x) #1 # x\n"
    "S(N) X(N) S(  a   \"b\\n\"  '\"' ) S() I(N) X(a N b) X(__LINE__)\n",
    "#define V(a, ...) a(__VA_ARGS__) f(a, ## __VA_ARGS__) g(a __VA_OPT__(, (x) a)) #__VA_ARGS__\n"
    "#define R(rest...) [rest]\nV(1)\nV(1, 2, (3, 4))\nR() R(a, b)\n",
    "#define a a b\n#define b a c\n#define f(x) x g\n#define g(x) f(x)\n#define id(x) x\n"
    "a b f(1)(2)(3) id(id)(1) id(a) f g; id(id(id(7)))\n#define call f(\ncall 5)\n",
    "#define F(a, b) a - b\n#define E() e\nF(1,\n#ifdef ON\n 2\n#else\n 3\n#endif\n) x\nF\n(4, 5)\n"
    "F\nE() E( ) E()E() F((,),)\n__LINE__ __FILE__ __COUNTER__ __COUNTER__ __ASSEMBLER__\n",
    "#define b 9\n#define x 8\n1b 0x1 1.b v0.b a$b .b b.eq 1e+b \\b é_b\n",
    "#if 0\n#if 1/0\n#else\nno\n#endif\n#error no\n#include <none>\n#elif defined ON && "
    "!defined(X)\n"
    "yes\n#elif 1/0\n#else\nno\n#endif\n#ifndef ON\nno\n#elifdef ON\nyes\n#endif\n",
    "#if (0 && 1/0) || (1 ? 'a' == 97 : 1/0) && unknown == 0 && 010 == 0b1000L\nyes\n#endif\n"
    "#define HAS defined(ON)\n#if HAS && defined __has_include\nyes\n#endif\n",
    "#include \"inc/once.h\"\n#include <once.h>\n#define H <plain.h>\n#include H\n ONCE\n"
    "#if __has_include(\"inc/plain.h\") && !__has_include(<none.h>)\nyes\n#endif\n",
    "#include <sys/syscall.h>\n#include <asm/unistd.h>\nSYS_write __NR_exit_group SYS_mmap\n",
};

typedef struct {
  Sources sources;
  Diags diags;
  const Source *output;
} Run;

static int open_any(void *user, const char *path, AsmFileUse use) {
  (void)user;
  (void)use;
  return open(path, O_RDONLY);
}

static Run run(const char *text) {
  AsmOptions options = {.files = {(const char *[]){"inc"}, 1, open_any, NULL},
                        .definitions = (const char *[]){"ON", "PAIR(a)=a,a"},
                        .definition_count = 2};
  Run done = {0};
  const Source *input = sources_add(&done.sources, "in.S", str_from(text));
  if (input)
    done.output = preprocess(&options, "#define __aarch64__ 1", &done.sources, input, &done.diags);
  return done;
}

static void run_free(Run *done) {
  sources_free(&done->sources);
  diags_free(&done->diags);
}

// Without empty lines, and with blanks only in strings and between words.
static Text squeezed(Str text) {
  Text out = {0};
  bool is_in_string = false;
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    char last = out.count ? VEC_LAST(&out) : '\n';
    is_in_string ^= c == '"' && last != '\\';
    bool parts_words = c == ' ' && last > '/' && last != ':' && text.data[i + 1] > '/';
    if (is_in_string || parts_words || (c != ' ' && (c != '\n' || last != '\n')))
      text_add_char(&out, c);
  }
  return out;
}

static void check_like_gcc(const char *text) {
  write_file("in.S", text, strlen(text));
  assert_int_equal(shell(CPP " -fextended-identifiers in.S | sed 's/.U000000e9/é/' > gcc.s"), 0);
  Run done = run(text);
  if (!done.output) {
    fail_msg("%.300s: %s", text, done.diags.kept.items[0].text);
    return;
  }
  Text gcc = read_file("gcc.s");
  Text expected = squeezed(str_from(text_string(&gcc)));
  Text actual = squeezed(done.output->text);
  assert_true(expected.count > 0);
  assert_string_equal(text_string(&actual), text_string(&expected));
  text_free(&gcc);
  text_free(&expected);
  text_free(&actual);
  run_free(&done);
}

static int make_headers(void **fixture) {
  return enter_scratch_folder(fixture) ||
         shell(
             "mkdir inc && echo 'plain __LINE__' > inc/plain.h && echo '#include \"self.h\"' > "
             "inc/self.h && printf '#pragma once\\n#define ONCE 1\\n#include \"plain.h\"\\n' > "
             "inc/once.h");
}

TEST(samples_match_gcc) {
  for (size_t i = 0; i < COUNT_OF(samples); i++)
    check_like_gcc(samples[i]);
}

TEST(every_system_call_number_matches_gcc) {
  assert_int_equal(
      shell("echo '#include <asm/unistd.h>' | tee calls | " CPP " -dM - | grep -o "
            "'^#define __NR_[a-z0-9_]*' | cut -c9- | grep -v 'syscalls$\\|arch_specific' "
            ">> calls"),
      0);
  Text calls = read_file("calls");
  check_like_gcc(text_string(&calls));
  text_free(&calls);
}

static void add_expression(Text *text, Random *random, unsigned depth) {
  static const char *const leaves[] = {"0",  "1",  "2u", "-3",
                                       "~7", "!5", "ON", "0xffffffffffffffff"};
  static const char *const infixes[] = {"+",     "-",      "*",      "&",    "|",  "^",
                                        "<",     ">=",     "==",     "!=",   "&&", "||",
                                        "/ 3 +", "% 5u -", ">> 1 &", "? 2 :"};
  if (depth == 0) {
    text_add_string(text, leaves[random_below(random, COUNT_OF(leaves))]);
    return;
  }
  bool is_enclosed = random_below(random, 2);
  text_add_string(text, is_enclosed ? "(" : "");
  add_expression(text, random, depth - 1);
  text_printf(text, " %s ", infixes[random_below(random, COUNT_OF(infixes))]);
  add_expression(text, random, (unsigned)random_below(random, depth));
  text_add_string(text, is_enclosed ? ")" : "");
}

TEST(random_conditions_match_gcc) {
  Random random = {1};
  Text text = {0};
  for (unsigned i = 0; i < 3000; i++) {
    text_add_string(&text, "#if (");
    add_expression(&text, &random, 3);
    text_printf(&text, ") %s\nyes%u\n#endif\n", i % 2 ? "& 1" : "> -2", i);
  }
  check_like_gcc(text_string(&text));
  text_free(&text);
}

static void add_words(Text *text, Random *random, bool is_body, unsigned depth) {
  static const char *const words[] = {"A ", "B ", "F ", "G ", "x ", "y ", "1 ", "+ "};
  for (uint64_t count = random_below(random, 4); count > 0; count--) {
    uint64_t choice = random_below(random, 10);
    if (choice < 3 && depth > 0) {
      text_add_string(text, choice ? "F(" : "(");
      add_words(text, random, is_body, depth - 1);
      text_add_char(text, ',');
      add_words(text, random, is_body, depth - 1);
      text_add_string(text, ") ");
    } else {
      text_add_string(
          text, choice == 3 && is_body ? "x ## y " : words[random_below(random, COUNT_OF(words))]);
    }
  }
}

TEST(random_macros_match_gcc) {
  static const char *const heads[] = {"A", "B", "F(x, y)", "G(y, x...)"};
  Random random = {2};
  Text text = {0};
  for (unsigned round = 0; round < 1000; round++) {
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
      text_printf(&text, "#undef %c\n#define %s ", heads[i][0], heads[i]);
      add_words(&text, &random, true, 1);
      text_add_char(&text, '\n');
    }
    add_words(&text, &random, false, 2);
    text_add_string(&text, ";\n");
  }
  check_like_gcc(text_string(&text));
  text_free(&text);
}

TEST(lines_keep_their_places) {
  Run done = run("#define F(a) a\n/*\n*/ one\n#include <plain.h>\nF(\ntwo)\n\n\tthree  x\n");
  static const struct {
    const char *text, *file;
    unsigned line;
  } places[] = {{"one", "in.S", 3},
                {"plain", "inc/plain.h", 1},
                {"two", "in.S", 5},
                {"\tthree  x", "in.S", 8}};
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    const char *at = strstr(done.output->text.data, places[i].text);
    assert_non_null(at);
    SourceLine line = sources_locate(&done.sources, source_span(done.output, (Str){at, 1}).start);
    assert_string_equal(line.file, places[i].file);
    assert_int_equal(line.line, places[i].line);
  }
  run_free(&done);
}

static void check_refused(const char *text, unsigned line, const char *message) {
  Run done = run(text);
  assert_null(done.output);
  const Diag *first = &done.diags.kept.items[0];
  if (!strstr(first->text, message))
    fail_msg("%.200s: %s", text, first->text);
  assert_int_equal(sources_locate(&done.sources, first->where.start).line, line);
  run_free(&done);
}

TEST(mistakes_are_named) {
  check_refused("\n#if 1\n", 2, "no #endif");
  check_refused("#else\n", 1, "has no #if");
  check_refused("#if 1\n#else\n#elif 1\n#endif\n", 3, "after #else");
  check_refused("# if x is zero\n#endif\n", 1, "found 'is'");
  check_refused("#if 1/0\n#endif\n", 1, "division by zero");
  check_refused("#define\n", 1, "needs the name");
  check_refused("#define F(a, a)\n", 1, "named twice");
  check_refused("#define F(a\n", 1, "expected ')'");
  check_refused("#define F ## a\n", 1, "can't begin or end");
  check_refused("#define F(a)\nF(1, 2)\n", 2, "takes 1 arguments, not 2");
  check_refused("#define F(a)\nF(1\n\n", 2, "no closing ')'");
  check_refused("a\n/* b\n", 2, "never closed");
  check_refused("#error not  here\n", 1, "#error not  here");
  check_refused("#include <none.h>\n", 1, "can't include 'none.h'");
  check_refused("#include\n", 1, "needs a \"file\"");
}

static void check_repeated(const char *start, const char *piece, const char *end_piece,
                           const char *message) {
  Text text = {0};
  text_add_string(&text, start);
  for (unsigned i = 0; i < 600; i++)
    text_add_string(&text, i < 300 ? piece : end_piece);
  check_refused(text_string(&text), 2, message);
  text_free(&text);
}

TEST(limits_stop_runaways) {
  check_refused("#include <self.h>\n", 1, "nested more than 200");
  check_repeated("#define F(a) a\n", "F(", ")", "nested more than 200");
  check_repeated("\n#if ", "(", ")", "nested more than 200");
  check_refused("#define F(a) a a a a a a a a\nF(F(F(F(F(F(F(F(F(F(F(F(1))))))))))))", 2,
                "too much");
}

TEST(only_plain_directives_call_for_it) {
  static const char *const texts[] = {"nop\n  #define A 1", "#include <a.h>", "# define the loop",
                                      "#include the carry", "nop #define A",  "#defined"};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    Sources sources = {0};
    assert_int_equal(preprocess_is_needed(sources_add(&sources, "a.s", str_from(texts[i]))), i < 2);
    sources_free(&sources);
  }
}

static bool attempt(void *text) {
  Run done = run(text);
  bool ok = done.output;
  run_free(&done);
  return ok;
}

TEST(any_allocation_may_fail) {
  for (size_t i = 0; i + 1 < COUNT_OF(samples); i++)
    fail_each_allocation(attempt, (void *)samples[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(samples_match_gcc),
      cmocka_unit_test(every_system_call_number_matches_gcc),
      cmocka_unit_test(random_conditions_match_gcc),
      cmocka_unit_test(random_macros_match_gcc),
      cmocka_unit_test(lines_keep_their_places),
      cmocka_unit_test(mistakes_are_named),
      cmocka_unit_test(limits_stop_runaways),
      cmocka_unit_test(only_plain_directives_call_for_it),
      cmocka_unit_test(any_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, make_headers, leave_scratch_folder);
}
