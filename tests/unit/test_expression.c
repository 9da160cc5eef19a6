/* Random trees are worked out here in floating point, which is exact at their size, and printed for the
 * parser. */
#include "trace_format/expression.h"
#include "unit.h"

#include <math.h>
#include <string.h>

enum { SUM, PRODUCT, ATOM, SEQ_LEN = 13 };

typedef struct {
  const char *text;
  double value; /* NAN after a division by zero */
  int binding;
} tree;

static bf_arena arena;

static bool resolve(void *context, bf_bytes name, int64_t *value, bf_error *error) {
  (void)context;
  *value = SEQ_LEN;
  return (name.size == strlen("seq_len") && memcmp(name.data, "seq_len", name.size) == 0) ||
         BF_FAIL(error, BF_ERROR_INVALID, "an unknown name");
}

static const char *as_operand(tree operand, int least_binding) {
  return operand.binding < least_binding ? bf_arena_format(&arena, "(%s)", operand.text) : operand.text;
}

static tree combine(tree a, tree b) {
  static const char *const symbols[] = {"+", " - ", "*", " // ", "%"};
  double quotient = b.value == 0 ? NAN : floor(a.value / b.value);
  const double values[] = {a.value + b.value, a.value - b.value, a.value * b.value, quotient,
                           a.value - quotient * b.value};
  size_t chosen = random_bits() % BF_COUNT(symbols);
  int binding = chosen < 2 ? SUM : PRODUCT;
  return (tree){
      bf_arena_format(&arena, "%s%s%s", as_operand(a, binding), symbols[chosen], as_operand(b, binding + 1)),
      values[chosen], binding};
}

static tree random_tree(int depth) {
  if (depth && random_between(0, 4)) {
    tree left = random_tree(depth - 1);
    return combine(left, random_tree(depth - 1));
  }
  int number = (int)random_between(-20, 20);
  return (tree){number == SEQ_LEN ? "seq_len" : bf_arena_format(&arena, "%d", number), number, ATOM};
}

static void assert_fails(const char *text, const char *cause) {
  int64_t value;
  bf_error error;
  assert_false(bf_expression_evaluate(text, resolve, NULL, &value, &error));
  assert_non_null(strstr(error.message, cause));
}

static void assert_evaluates(const char *text, int64_t expected) {
  int64_t value;
  bf_error error;
  assert_true(bf_expression_evaluate(text, resolve, NULL, &value, &error));
  assert_int_equal(value, expected);
}

TEST(precedence_and_rounding_are_pythons) {
  for (int i = 0; i < 20000; i++) {
    tree made = random_tree(3);
    if (isnan(made.value))
      assert_fails(made.text, "divides by zero");
    else
      assert_evaluates(made.text, (int64_t)made.value);
    bf_arena_free(&arena);
  }
}

TEST(a_product_is_exact_or_refused) {
  for (int i = 0; i < 20000; i++) {
    long long a = random_between(0, INT64_C(1) << random_between(0, 52));
    long long b = random_between(0, INT64_C(1) << random_between(0, 52));
    const char *text = bf_arena_format(&arena, "%lld * -%lld", a, b);
    if ((double)a * (double)b < 0x1p53)
      assert_evaluates(text, -a * b);
    else
      assert_fails(text, "overflows");
    bf_arena_free(&arena);
  }
}

TEST(faults_name_their_cause) {
  char deep[200] = {0};
  memset(deep, '(', sizeof deep - 1);
  assert_fails(deep, "nests too deeply");
  assert_fails("9007199254740991 + 1", "overflows");
  assert_fails("99999999999999999999999", "overflows");
  assert_fails("(1 + 2", "ends too early");
  assert_fails("4 / 2", "from '/ 2' on");
  assert_fails("2 ** 3", "from '* 3' on");
  assert_fails("seq_len + batch", "unknown name");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(precedence_and_rounding_are_pythons),
      cmocka_unit_test(a_product_is_exact_or_refused),
      cmocka_unit_test(faults_name_their_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
