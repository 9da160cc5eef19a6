/* Checks a manifest against the shapes in schemas.c, and names the first value that is wrong. Adapters
 * report a reply's wrong values in the same words. */
#include "base/json.h"
#include "private.h"

#include <stdio.h>
#include <string.h>

/* ---- Saying what is wrong with a value ---- */

enum { SHOWN_CHARACTERS = 100 };

static void add_value(bf_buffer *out, const json_t *value) {
  if (bf_json_is_unreadable(value)) {
    bf_buffer_text(out, "NaN, Infinity or a number out of range");
    return;
  }
  bf_buffer written = {0};
  const char *text = json_string_value(value), *quote = text ? "'" : "";
  if (!text) {
    bf_canonical_add(&written, value);
    text = bf_buffer_string(&written);
  }
  size_t size = bf_text_prefix_characters(text, SHOWN_CHARACTERS);
  bf_buffer_format(out, "%s%.*s%s%s", quote, (int)size, text, text[size] ? "..." : "", quote);
  bf_buffer_free(&written);
}

/* `problem` is a phrase such as "is too long". */
static bool fail_with_value(bf_error *error, const char *name, const char *problem, const json_t *value) {
  bf_buffer shown = {0};
  if (value) {
    bf_buffer_text(&shown, ": ");
    add_value(&shown, value);
  }
  bf_error_set(error, BF_ERROR_INVALID, "%s %s%s", name, problem, bf_buffer_string(&shown));
  bf_buffer_free(&shown);
  return false;
}

bool bf_fail_value(bf_error *error, const char *name, const json_t *value, const char *expected) {
  char problem[128] = "is missing";
  if (value)
    snprintf(problem, sizeof problem, "is not %s", expected);
  return fail_with_value(error, name, problem, value);
}

bool bf_fail_member(bf_error *error, const json_t *object, const char *key, const char *expected) {
  if (object && !json_is_object(object))
    return bf_fail_value(error, "it", object, "an object");
  const json_t *value = json_object_get(object, key);
  return bf_fail_value(error, key, value ? value : bf_json_at(object, key), expected);
}

/* ---- Checking a manifest ---- */

typedef struct {
  bool cut_text;
  bf_buffer path; /* built backwards, and only once something is wrong */
  const char *problem;
  const json_t *value; /* the last that was checked; NULL for a member that is missing or not allowed */
} checker;

static bool check(checker *, const bf_rule *, json_t *value);

static bool expect(checker *self, bool holds, const char *problem) {
  if (!holds)
    self->problem = problem;
  return holds;
}

static bool failed_within(checker *self, const char *key) {
  bf_buffer path = {0};
  bf_buffer_format(&path, ".%.100s%s", key, bf_buffer_string(&self->path));
  bf_buffer_free(&self->path);
  self->path = path;
  return false;
}

/* An item that has a name, such as an input, goes by it. */
static bool failed_at_item(checker *self, const json_t *item, size_t index) {
  if (bf_json_text(item, "name"))
    return failed_within(self, bf_json_text(item, "name"));
  bf_buffer path = {0};
  bf_buffer_format(&path, "[%zu]%s", index, bf_buffer_string(&self->path));
  bf_buffer_free(&self->path);
  self->path = path;
  return false;
}

static bool is_spelled_by(const bf_rule *rule, const char *text) {
  if (!rule->alphabet)
    return true;
  return *text && strchr(rule->first, *text) && !text[strspn(text, rule->alphabet)];
}

static bool check_text(checker *self, const bf_rule *rule, json_t *value) {
  const char *text = bf_json_as_text(value);
  if (!text)
    return expect(self, false, "is not text");
  if (!is_spelled_by(rule, text))
    return expect(self, false, "is empty or has a character that is not allowed there");
  if (json_string_length(value) <= rule->limit || bf_text_length(text) <= rule->limit)
    return true;
  return expect(self, self->cut_text, "is too long") &&
         json_string_setn(value, text, bf_text_prefix_characters(text, rule->limit)) == 0;
}

static bool check_number(checker *self, const bf_rule *rule, const json_t *value) {
  return expect(self, json_is_number(value), "is not a number") &&
         expect(self, rule->type == BF_RULE_NUMBER || bf_json_as_integer(value) != BF_NONE,
                "is not an integer below 2^53") &&
         expect(self, json_number_value(value) >= rule->minimum, "is too small");
}

static bool check_array(checker *self, const bf_rule *rule, json_t *array) {
  if (!expect(self, json_is_array(array), "is not a list") ||
      !expect(self, (double)json_array_size(array) >= rule->minimum, "is empty"))
    return false;
  for (size_t i = 0; i < json_array_size(array); i++)
    if (!check(self, rule->item, json_array_get(array, i)))
      return failed_at_item(self, json_array_get(array, i), i);
  return true;
}

static const bf_rule *rule_for_key(const bf_rule *rule, const char *key) {
  if (rule->type == BF_RULE_MAP && is_spelled_by(&bf_identifier_rule, key))
    return rule->item;
  for (const bf_member_rule *member = rule->members; member && member->key; member++)
    if (strcmp(member->key, key) == 0)
      return member->rule;
  return NULL;
}

static bool check_object(checker *self, const bf_rule *rule, json_t *object) {
  const char *key;
  json_t *value;
  if (!expect(self, json_is_object(object), "is not an object"))
    return false;
  json_object_foreach (object, key, value) {
    const bf_rule *member = rule_for_key(rule, key);
    self->value = NULL;
    if (!member)
      self->problem = "is not an allowed name";
    if (!member || !check(self, member, value))
      return failed_within(self, key);
  }
  self->value = NULL;
  for (const bf_member_rule *member = rule->members; member && member->key; member++)
    if (member->required && !expect(self, json_object_get(object, member->key), "is missing"))
      return failed_within(self, member->key);
  return true;
}

static bool check(checker *self, const bf_rule *rule, json_t *value) {
  self->value = value;
  switch (rule->type) {
  case BF_RULE_TEXT:
    return check_text(self, rule, value);
  case BF_RULE_CHOICE:
    return expect(self, bf_text_is_one_of(bf_json_as_text(value), rule->alphabet), "is not a known value");
  case BF_RULE_DIGEST:
    return expect(self, bf_digest_is_set(bf_digest_parse(bf_json_as_text(value))), "is not a digest");
  case BF_RULE_COMMIT:
    return expect(self, bf_is_commit(bf_json_as_text(value)), "is not 40 hex digits");
  case BF_RULE_INSTANT:
    return expect(self, bf_json_as_time(value) != BF_NONE, "is not a time");
  case BF_RULE_BOOLEAN:
    return expect(self, json_is_boolean(value), "is not true or false");
  case BF_RULE_DIMENSION:
    if (json_is_string(value))
      return check(self, rule->item, value);
    return check_number(self, rule, value);
  case BF_RULE_INTEGER:
  case BF_RULE_NUMBER:
    return check_number(self, rule, value);
  case BF_RULE_ARRAY:
    return check_array(self, rule, value);
  default:
    return check_object(self, rule, value);
  }
}

static bool check_part(const char *part, const bf_rule *rule, json_t *value, bool cut_text, bf_error *error) {
  checker self = {.cut_text = cut_text, .problem = "is wrong"};
  bool valid = check(&self, rule, value);
  if (!valid) {
    fail_with_value(error, bf_buffer_string(&self.path), self.problem, self.value);
    bf_error_set(error, BF_ERROR_INVALID, "%s%s", part, error->message);
  }
  bf_buffer_free(&self.path);
  return valid;
}

bool bf_validate_spec(bf_kind kind, const json_t *spec, bf_error *error) {
  return check_part("spec", bf_spec_rules[kind], (json_t *)spec, false, error);
}

bool bf_fit_metadata(json_t *metadata, bf_error *error) {
  return check_part("metadata", bf_metadata_rule, metadata, true, error);
}
