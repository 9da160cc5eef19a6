#include "base/stream.h"
#include "private.h"

#include <string.h>

enum { MOST_NAMED = 20, MOST_LINES = 1000, NAME_CHARACTERS = 60 };

typedef struct {
  const bf_known_fields *known;
  json_t *unknown; /* a set of names */
} search;

static void descend(const search *self, json_t *value, const char *path) {
  BF_JSON_EACH (item, value)
    descend(self, item, path);
  size_t size = strcspn(path, ".");
  const char *key;
  json_t *member;
  json_object_foreach (value, key, member) {
    if (!*path && !bf_text_is_one_of(key, self->known->names))
      json_object_set_new(self->unknown, key, json_null());
    else if (*path && (*path == '*' || (strlen(key) == size && memcmp(key, path, size) == 0)))
      descend(self, member, path + size + (path[size] == '.'));
  }
}

static json_t *read_documents(bf_bytes body) {
  bf_error ignored;
  json_t *documents = json_array();
  if (json_array_append_new(documents, bf_json_read(body, BF_JSON_REPAIR, &ignored)) == 0)
    return documents;
  bf_lines lines = {bf_stream_of_bytes(body, BF_STREAM_BYTES, body.size), body.size};
  while (lines.number < MOST_LINES && bf_lines_next(&lines))
    json_array_append_new(documents, bf_json_read(lines.text, BF_JSON_REPAIR, &ignored));
  (void)!bf_lines_close(&lines, &ignored);
  return documents;
}

const char *bf_unknown_fields(bf_arena *arena, const bf_adapter *adapter, int stage, bf_bytes body) {
  json_t *documents = read_documents(body);
  bf_buffer line = {0};
  size_t count = 0;
  const bf_known_fields *all = adapter->polling ? adapter->polling->known_fields : NULL;
  for (const bf_known_fields *known = all; known && known->path; known++) {
    search self = {known, json_object()};
    if (known->stage == stage)
      descend(&self, documents, known->path);
    const char *name;
    json_t *unused;
    json_object_foreach (self.unknown, name, unused) {
      if (count++ < MOST_NAMED)
        bf_buffer_format(&line, "%s%s%s%.*s", line.size ? ", " : "", known->path, *known->path ? "." : "",
                         (int)bf_text_prefix_characters(name, NAME_CHARACTERS), name);
    }
    json_decref(self.unknown);
  }
  json_decref(documents);
  if (count > MOST_NAMED)
    bf_buffer_format(&line, ", and %zu more", count - MOST_NAMED);
  return count ? bf_buffer_finish(&line, arena) : NULL;
}
