#include "base/diag.h"
#include "base/names.h"
#include "base/text.h"
#include "support/test.h"

TEST(test_map_agrees_with_an_array) {
  uint64_t expected[300] = {0};
  Map map = {0};
  Random random = {1};
  for (uint64_t step = 1; step < 20000; step++) {
    uint64_t key = random_below(&random, COUNT_OF(expected));
    assert_int_equal(map_get(&map, key << 20), expected[key]);
    expected[key] = random_below(&random, 2) ? step : 0;
    if (expected[key])
      assert_true(map_put(&map, key << 20, step));
    else
      map_remove(&map, key << 20);
  }
  map_free(&map);
}

TEST(test_names_are_numbered_in_order) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
  Names names = {0};
  for (int round = 0; round < 2; round++)
    for (size_t size = 0; size < sizeof letters; size++)
      assert_int_equal(names_intern(&names, (Str){letters, size}), size);
  assert_int_equal(names_find(&names, STR("abc")), 3);
  assert_int_equal(names_find(&names, STR("abd")), NO_NAME);
  names_free(&names);
}

TEST(test_positions_give_lines) {
  Sources sources = {0};
  const Source *file = sources_add(&sources, "a.s", STR("one\r\ntwo\r\nthree"));
  Source *expansion = sources_add(&sources, "macro", STR("2\n3"));
  expansion->body = file->start + 5;
  SourceLine line = sources_locate(&sources, file->start + 6);
  assert_true(line.line == 2 && line.offset == 1 && str_equal(line.text, STR("two")));
  line = sources_locate(&sources, expansion->start + 2);
  assert_true(line.line == 3 && str_equal(line.text, STR("3")));
  assert_string_equal(line.file, "a.s");
  assert_null(sources_locate(&sources, 0).source);
  sources_free(&sources);
}

TEST(test_text_grows_for_long_output) {
  Text text = {0};
  text_printf(&text, "%500d|", 7);
  assert_string_equal(text_string(&text) + 498, " 7|");
  text_free(&text);
}

TEST(test_nearest_word) {
  Nearest nearest = {.word = STR("mvo")};
  nearest_offer(&nearest, STR("add"));
  assert_int_equal(nearest.best.size, 0);
  nearest_offer(&nearest, STR("mov"));
  assert_true(str_equal(nearest.best, STR("mov")));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_map_agrees_with_an_array),
      cmocka_unit_test(test_names_are_numbered_in_order),
      cmocka_unit_test(test_positions_give_lines),
      cmocka_unit_test(test_text_grows_for_long_output),
      cmocka_unit_test(test_nearest_word),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
