/* Gets typed values out of JSON and builds them, with one way to say that a value is absent. */
#include "base/json.h"

#include <math.h>
#include <string.h>

const char *bf_json_as_text(const json_t *value) {
  return bf_json_is_unreadable(value) ? NULL : json_string_value(value);
}

double bf_json_as_number(const json_t *value) {
  if (json_is_number(value))
    return json_number_value(value);
  const char *text = bf_json_as_text(value);
  bf_error ignored;
  if (!text || strpbrk(text, "[{"))
    return NAN;
  json_t *inner = bf_json_read(bf_bytes_of(text), BF_JSON_REPAIR, &ignored);
  double number = json_is_number(inner) ? json_number_value(inner) : NAN;
  json_decref(inner);
  return number;
}

int64_t bf_json_as_integer(const json_t *value) {
  double number = bf_json_as_number(value);
  if (fabs(number) <= (double)BF_JSON_MAX_INTEGER && number == floor(number))
    return (int64_t)number;
  return BF_NONE;
}

bf_time bf_json_as_time(const json_t *value) {
  const char *text = bf_json_as_text(value);
  bf_time time;
  if (text && bf_time_parse(text, &time))
    return time;
  return BF_NONE;
}

json_t *bf_json_get(const json_t *object, const char *key) {
  json_t *value = json_object_get(object, key);
  return json_is_null(value) ? NULL : value;
}

const char *bf_json_text(const json_t *object, const char *key) {
  return bf_json_as_text(json_object_get(object, key));
}

double bf_json_number(const json_t *object, const char *key) {
  return bf_json_as_number(json_object_get(object, key));
}

int64_t bf_json_integer(const json_t *object, const char *key) {
  return bf_json_as_integer(json_object_get(object, key));
}

bf_time bf_json_time(const json_t *object, const char *key) {
  return bf_json_as_time(json_object_get(object, key));
}

json_t *bf_json_of_number(double number) {
  return isfinite(number) ? json_real(number) : NULL;
}

json_t *bf_json_of_integer(int64_t integer) {
  return integer == BF_NONE ? NULL : json_integer(integer);
}

json_t *bf_json_of_time(bf_time time) {
  return time == BF_NONE ? NULL : json_string(bf_time_format(time, 6).text);
}

json_t *bf_json_of_prefix(const char *text, size_t characters) {
  return text ? json_stringn(text, bf_text_prefix_characters(text, characters)) : NULL;
}

int bf_json_find_text(const json_t *array, const char *text) {
  for (size_t i = 0; text && i < json_array_size(array); i++)
    if (bf_text_equal(bf_json_as_text(json_array_get(array, i)), text))
      return (int)i;
  return -1;
}

json_t *bf_json_at(const json_t *value, const char *path) {
  size_t size = strcspn(path, ".");
  json_t *member = json_object_getn(value, path, size);
  if (path[size])
    return bf_json_at(member, path + size + 1);
  return json_is_null(member) ? NULL : member;
}

const char *bf_json_text_at(const json_t *value, const char *path) {
  return bf_json_as_text(bf_json_at(value, path));
}

bool bf_json_holds(const json_t *value, const char *path) {
  return json_is_true(bf_json_at(value, path));
}

static void add_leaves(json_t *leaves, bf_buffer *path, json_t *value) {
  size_t size = path->size;
  const char *key;
  json_t *member;
  if (json_is_object(value)) {
    json_object_foreach (value, key, member) {
      bf_buffer_format(path, "%s%s", size ? "." : "", key);
      add_leaves(leaves, path, member);
      bf_buffer_resize(path, size);
    }
  } else if (json_is_object(json_array_get(value, 0))) {
    BF_JSON_EACH (item, value) {
      bf_buffer_format(path, "[%zu]", item_index);
      add_leaves(leaves, path, item);
      bf_buffer_resize(path, size);
    }
  } else {
    json_object_set(leaves, bf_buffer_string(path), value);
  }
}

json_t *bf_json_flatten(const json_t *value) {
  json_t *leaves = json_object();
  bf_buffer path = {0};
  add_leaves(leaves, &path, (json_t *)value);
  bf_buffer_free(&path);
  return leaves;
}
