#include "manifest/manifest.h"

enum { FLAT = -1 };

static void write_value(bf_buffer *, json_t *, int depth);

static void start_line(bf_buffer *out, int depth) {
  if (depth != FLAT)
    bf_buffer_format(out, "\n%*s", 2 * depth, "");
}

static void write_container(bf_buffer *out, json_t *container, int depth) {
  bool is_object = json_is_object(container);
  size_t count = is_object ? json_object_size(container) : json_array_size(container);
  void *member = json_object_iter(container);
  int inner = depth == FLAT ? FLAT : depth + 1;
  bf_buffer_char(out, is_object ? '{' : '[');
  for (size_t i = 0; i < count; i++, member = json_object_iter_next(container, member)) {
    bf_buffer_text(out, i ? "," : "");
    start_line(out, inner);
    if (is_object) {
      bf_text_add_quoted(out, json_object_iter_key(member));
      bf_buffer_text(out, depth == FLAT ? ":" : ": ");
    }
    write_value(out, is_object ? json_object_iter_value(member) : json_array_get(container, i), inner);
  }
  if (count)
    start_line(out, depth);
  bf_buffer_char(out, is_object ? '}' : ']');
}

static void write_value(bf_buffer *out, json_t *value, int depth) {
  if (json_is_object(value) || json_is_array(value))
    write_container(out, value, depth);
  else if (json_is_string(value))
    bf_text_add_quoted(out, json_string_value(value));
  else if (json_is_integer(value))
    bf_buffer_format(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
  else
    bf_canonical_add(out, value);
}

void bf_json_write(bf_buffer *out, const json_t *value, bool indented) {
  write_value(out, (json_t *)value, indented ? 0 : FLAT);
}
