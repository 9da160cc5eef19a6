#include "collect/ingest/ingest.h"

#include <inttypes.h>

/* `used` lists [reach, key] pairs. */
static json_t *inputs_digest(const bf_mapping_inputs *inputs, const json_t *used) {
  json_t *all = json_pack("[i s s?]", (int)inputs->adapter->version, inputs->url, inputs->task->context);
  for (size_t i = 0; i < json_array_size(used); i++) {
    const json_t *pair = json_array_get(used, i);
    const json_t *notes = inputs->notes.of[json_integer_value(json_array_get(pair, 0)) == BF_WHOLE_SOURCE];
    json_t *note = json_object_get(notes, json_string_value(json_array_get(pair, 1)));
    json_array_append(all, note ? note : json_null());
  }
  return json_string(bf_digest_format(bf_digest_of_new_json(all)).text);
}

static json_t *count_rows(const bf_mapped_reply *mapped) {
  json_t *counts = json_object();
  BF_EACH (row, mapped->rows) {
    const char *reason = row->reason ? row->reason : "";
    json_object_set_new(counts, reason,
                        json_integer(json_integer_value(json_object_get(counts, reason)) + 1));
  }
  return counts;
}

json_t *bf_reply_cache_make(const bf_mapping_inputs *inputs, const bf_mapped_reply *mapped) {
  bf_arena scratch = {0};
  json_t *used = json_array(), *scopes = json_array(), *tasks = json_array();
  BF_EACH (note, mapped->notes)
    json_array_append_new(used, json_pack("[i s]", note->reach, note->key));
  BF_EACH (scope, mapped->scopes)
    json_array_append_new(scopes,
                          json_pack("[s s? s? b b s]", scope->key, scope->name, scope->hint, scope->exact,
                                    scope->late, bf_arena_format(&scratch, "%" PRId64, scope->live_until)));
  BF_EACH (task, mapped->tasks)
    json_array_append_new(tasks, json_pack("[s s s s? i b b b b b b b s?]", task->key, task->scope,
                                           task->path, task->context, task->stage, task->optional, task->rare,
                                           task->watched, task->can_wait, task->same_reply, task->lines,
                                           task->pinned, task->version));
  bf_arena_free(&scratch);
  return json_pack("{so so so so so so*}", "inputs", inputs_digest(inputs, used), "notes", used, "scopes",
                   scopes, "tasks", tasks, "rows", count_rows(mapped), "in_flight",
                   bf_json_of_integer(bf_mapped_reply_in_flight(mapped)));
}

json_t *bf_reply_cache_open(const bf_mapping_inputs *inputs, const bf_cached_reply *stored) {
  json_t *content = stored ? bf_json_read_text(stored->content) : NULL;
  if (!content)
    return NULL;
  json_t *now = inputs_digest(inputs, json_object_get(content, "notes"));
  if (!json_equal(now, json_object_get(content, "inputs"))) {
    json_decref(content);
    content = NULL;
  }
  json_decref(now);
  return content;
}

/* Not "last_modified": what is stored under that key was never compared with the time of its reply. */
#define MODIFIED "modified"

bf_validators bf_reply_cache_validators(const json_t *content) {
  return (bf_validators){bf_json_text(content, "etag"), bf_json_text(content, MODIFIED)};
}

static bool set_text(json_t *content, const char *key, const char *text) {
  if (bf_text_equal(bf_json_text(content, key), text))
    return false;
  json_object_set_new(content, key, text ? json_string(text) : json_null());
  return true;
}

bool bf_reply_cache_set_validators(json_t *content, bf_validators validators) {
  bool differs = set_text(content, "etag", validators.etag);
  return set_text(content, MODIFIED, validators.last_modified) || differs;
}

static const char *text_at(const json_t *array, size_t index) {
  return json_string_value(json_array_get(array, index));
}

/* Kept as text, since a JSON number does not hold every time. */
static bf_time time_at(const json_t *array, size_t index) {
  bf_time time;
  return text_at(array, index) && bf_text_to_integer(text_at(array, index), &time) ? time : 0;
}

bf_tally bf_reply_cache_repeat(const json_t *content, bf_sink *sink) {
  size_t i;
  const char *reason;
  json_t *each;
  json_array_foreach (json_object_get(content, "scopes"), i, each)
    bf_announce(sink, &(bf_scope){text_at(each, 0), text_at(each, 1), text_at(each, 2),
                                  json_is_true(json_array_get(each, 3)),
                                  json_is_true(json_array_get(each, 4)), time_at(each, 5)});
  json_array_foreach (json_object_get(content, "tasks"), i, each)
    bf_follow(sink, &(bf_task){text_at(each, 0), text_at(each, 1), text_at(each, 2), text_at(each, 3),
                               (int)json_integer_value(json_array_get(each, 4)),
                               json_is_true(json_array_get(each, 5)), json_is_true(json_array_get(each, 6)),
                               json_is_true(json_array_get(each, 7)), json_is_true(json_array_get(each, 8)),
                               json_is_true(json_array_get(each, 9)), json_is_true(json_array_get(each, 10)),
                               json_is_true(json_array_get(each, 11)), text_at(each, 12)});
  bf_tally tally = {0};
  json_object_foreach (json_object_get(content, "rows"), reason, each) {
    if (*reason)
      bf_tally_skip(&tally, reason, json_integer_value(each));
    else
      tally.unchanged += json_integer_value(each);
  }
  return tally;
}

int64_t bf_reply_cache_in_flight(const json_t *content) {
  return bf_json_integer(content, "in_flight");
}
