#include "query/walk.h"

#include "base/buffer.h"

#include <string.h>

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
