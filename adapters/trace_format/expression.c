/* A recursive-descent evaluator, with one function for each level of precedence. */
#include "trace_format/expression.h"
#include "base/json.h"

#include <ctype.h>
#include <string.h>

enum { MAX_DEPTH = 64 };

typedef struct {
  const char *at;
  int depth;
  bf_name_resolver resolve;
  void *context;
  bf_error *error;
} evaluator;

static bool read_sum(evaluator *, int64_t *value);

static bool take(evaluator *self, const char *symbol) {
  self->at += strspn(self->at, " ");
  bool found = strncmp(self->at, symbol, strlen(symbol)) == 0;
  if (found)
    self->at += strlen(symbol);
  return found;
}

static bool unexpected(evaluator *self) {
  if (!*self->at)
    return BF_FAIL(self->error, BF_ERROR_INVALID, "the expression ends too early");
  return BF_FAIL(self->error, BF_ERROR_INVALID, "the expression cannot be read from '%.20s' on", self->at);
}

static bool in_range(evaluator *self, bool overflowed, int64_t value) {
  if (overflowed || value > BF_JSON_MAX_INTEGER || value < -BF_JSON_MAX_INTEGER)
    return BF_FAIL(self->error, BF_ERROR_INVALID, "the expression overflows");
  return true;
}

static bool read_atom(evaluator *self, int64_t *value) {
  const char *first = self->at;
  if (isdigit((unsigned char)*first)) {
    for (*value = 0; isdigit((unsigned char)*self->at) && *value <= BF_JSON_MAX_INTEGER; self->at++)
      *value = *value * 10 + (*self->at - '0');
    return in_range(self, false, *value);
  }
  while (isalnum((unsigned char)*self->at) || *self->at == '_')
    self->at++;
  if (self->at == first)
    return unexpected(self);
  return self->resolve(self->context, (bf_bytes){first, (size_t)(self->at - first)}, value, self->error) &&
         in_range(self, false, *value);
}

static bool read_factor(evaluator *self, int64_t *value) {
  if (++self->depth > MAX_DEPTH)
    return BF_FAIL(self->error, BF_ERROR_INVALID, "the expression nests too deeply");
  bool read;
  *value = 0;
  if (take(self, "(")) {
    read = read_sum(self, value) && (take(self, ")") || unexpected(self));
  } else if (take(self, "-")) {
    read = read_factor(self, value);
    if (read)
      *value = -*value;
  } else {
    read = read_atom(self, value);
  }
  self->depth--;
  return read;
}

static bool divide(evaluator *self, int64_t *value, bool remainder) {
  int64_t divisor;
  if (!read_factor(self, &divisor))
    return false;
  if (divisor == 0)
    return BF_FAIL(self->error, BF_ERROR_INVALID, "the expression divides by zero");
  int64_t quotient = *value / divisor - (*value % divisor != 0 && (*value < 0) != (divisor < 0));
  *value = remainder ? *value - quotient * divisor : quotient;
  return true;
}

static bool multiply(evaluator *self, int64_t *value) {
  int64_t factor;
  if (!read_factor(self, &factor))
    return false;
  bool overflowed = __builtin_mul_overflow(*value, factor, value);
  return in_range(self, overflowed, *value);
}

static bool read_product(evaluator *self, int64_t *value) {
  for (bool read = read_factor(self, value); read;) {
    if (take(self, "*"))
      read = multiply(self, value);
    else if (take(self, "//"))
      read = divide(self, value, false);
    else if (take(self, "%"))
      read = divide(self, value, true);
    else
      return true;
  }
  return false;
}

static bool read_sum(evaluator *self, int64_t *value) {
  if (!read_product(self, value))
    return false;
  for (bool plus; (plus = take(self, "+")) || take(self, "-");) {
    int64_t term;
    if (!read_product(self, &term))
      return false;
    *value += plus ? term : -term;
    if (!in_range(self, false, *value))
      return false;
  }
  return true;
}

bool bf_expression_evaluate(const char *text, bf_name_resolver resolve, void *context, int64_t *value,
                            bf_error *error) {
  evaluator self = {text, 0, resolve, context, error};
  return read_sum(&self, value) && (!*self.at || unexpected(&self));
}
