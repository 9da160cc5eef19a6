/* The external ids that join results into a series, and what events say of such a result. */
#include "adapter/series.h"

#include <string.h>

#define PREFIX "timing/"

enum { SERIES_DIGITS = 20 };

const char *bf_series_id(bf_arena *arena, const char *solution, bf_digest series, bf_time time) {
  return bf_arena_format(arena, PREFIX "%.40s/%.*s/%s", bf_name_part(arena, solution), SERIES_DIGITS,
                         bf_digest_format(series).text + strlen(BF_DIGEST_PREFIX),
                         bf_time_format(time, 3).text);
}

const char *bf_series_of(bf_arena *arena, const char *external_id) {
  if (!bf_text_starts_with(external_id, PREFIX))
    return NULL;
  return bf_arena_copy(arena, external_id, (size_t)(strrchr(external_id, '/') + 1 - external_id));
}

json_t *bf_version_in(const char *implementation) {
  json_t *manifest = bf_json_read_text(implementation);
  json_t *version = json_incref(bf_json_at(manifest, "spec.projectRevision.version"));
  json_decref(manifest);
  return version;
}

static int by_key(const void *left, const void *right) {
  return strcmp(((const bf_map_entry *)left)->key, ((const bf_map_entry *)right)->key);
}

/* As the SQL function shape_of() writes it. */
static json_t *shape_of(const bf_manifest *workload) {
  json_t *body = bf_json_read_text(workload->body), *metadata = bf_json_read_text(workload->metadata);
  json_t *const parts[] = {bf_json_at(body, "spec.axes"), bf_json_get(metadata, "labels")};
  bf_arena arena = {0};
  BF_LIST(bf_map_entry) items = {0};
  for (size_t i = 0; i < BF_COUNT(parts); i++) {
    const char *name;
    json_t *value;
    json_object_foreach (parts[i], name, value)
      BF_PUSH(&arena, items, (bf_map_entry){name, value});
  }
  BF_SORT(items, by_key);
  bf_buffer text = {0};
  BF_EACH (item, items)
    bf_buffer_format(&text, "%s%s=%s", text.size ? "," : "", item->key,
                     bf_text_or(bf_json_as_text(item->value), bf_canonical_text(&arena, item->value)));
  json_t *shape = json_string(text.data);
  bf_buffer_free(&text);
  bf_arena_free(&arena);
  json_decref(body);
  json_decref(metadata);
  return shape;
}

json_t *bf_describe_run(const bf_mapped_run *run) {
  json_t *described = json_pack("{ss* ss}", "solution", run->label.solution, "gpu", run->gpu);
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++) {
    const bf_manifest *part = run->parts[i];
    if (part && part->kind == BF_WORKLOAD_CASE)
      json_object_set_new(described, "shape", shape_of(part));
    if (part && bf_digest_equal(part->digest, run->implementation))
      json_object_set_new(described, "version", bf_version_in(part->body));
  }
  return described;
}
