/* The reply cache keeps, for each task, what came of its last reply: the follow-ups, the counts of its rows,
 * the HTTP validators, and a digest of all else that the mapping depended on. An equal reply then needs no
 * mapping. For a watched task it also keeps a mark of each row, to tell whether a changed reply has news. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

enum { MARK_DIGITS = 8 };

/* ---- Making an entry ---- */

/* `used` lists the notes that the mapping recalled: for each, whose note it is and its key. */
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
    const char *reason = bf_text_or(row->reason, "");
    json_object_set_new(counts, reason,
                        json_integer(json_integer_value(json_object_get(counts, reason)) + 1));
  }
  return counts;
}

/* The end of a digest of what the row says. It starts with a space, so that it is found only as a whole. */
static const char *mark_of(bf_arena *arena, const bf_mapped_row *row) {
  const char *facts = bf_arena_format(arena, "%s %s %s", row->row.external_id, bf_text_or(row->reason, ""),
                                      row->run ? bf_digest_format(row->run->fingerprint).text : "");
  bf_digest_text digest = bf_digest_format(bf_digest_of_bytes(bf_bytes_of(facts)));
  return bf_arena_format(arena, " %s", digest.text + strlen(digest.text) - MARK_DIGITS);
}

static void add_marks(json_t *content, const bf_mapped_reply *mapped) {
  bf_arena scratch = {0};
  bf_buffer marks = {0};
  BF_EACH (row, mapped->rows)
    if (!bf_row_is_in_flight(row))
      bf_buffer_text(&marks, mark_of(&scratch, row));
  json_object_set_new(content, "marks", json_string(bf_buffer_string(&marks)));
  json_object_set_new(content, "row_count", json_integer((json_int_t)mapped->rows.count));
  bf_buffer_free(&marks);
  bf_arena_free(&scratch);
}

json_t *bf_reply_cache_make(const bf_mapping_inputs *inputs, const bf_mapped_reply *mapped,
                            bf_validators validators) {
  bf_arena scratch = {0};
  json_t *used = json_array(), *scopes = json_array(), *tasks = json_array();
  BF_EACH (note, mapped->notes)
    json_array_append_new(used, json_pack("[i s]", note->reach, note->key));
  BF_EACH (scope, mapped->scopes)
    json_array_append_new(scopes,
                          json_pack("[s s? s? b b s]", scope->key, scope->name, scope->hint, scope->exact,
                                    scope->late, bf_arena_format(&scratch, "%" PRId64, scope->live_until)));
  BF_EACH (task, mapped->tasks)
    json_array_append_new(tasks,
                          json_pack("[s s s s? i b b b b b b b s? s]", task->key, task->scope, task->path,
                                    task->context, task->stage, task->optional, task->rare, task->watched,
                                    task->can_wait, task->same_reply, task->lines, task->pinned,
                                    task->version, bf_arena_format(&scratch, "%" PRId64, task->waits_until)));
  bf_arena_free(&scratch);
  json_t *content = json_pack("{so so so so so so*}", "inputs", inputs_digest(inputs, used), "notes", used,
                              "scopes", scopes, "tasks", tasks, "rows", count_rows(mapped), "in_flight",
                              bf_json_of_integer(bf_mapped_reply_in_flight(mapped)));
  bf_reply_cache_set_validators(content, validators);
  if (inputs->task->watched)
    add_marks(content, mapped);
  return content;
}

/* ---- Using it ---- */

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

bf_validators bf_reply_cache_validators(const json_t *content) {
  return (bf_validators){bf_json_text(content, "etag"), bf_json_text(content, "modified")};
}

static bool set_text(json_t *content, const char *key, const char *text) {
  if (bf_text_equal(bf_json_text(content, key), text))
    return false;
  json_object_set_new(content, key, json_pack("s?", text));
  return true;
}

bool bf_reply_cache_set_validators(json_t *content, bf_validators validators) {
  bool differs = set_text(content, "etag", validators.etag);
  return set_text(content, "modified", validators.last_modified) || differs;
}

static const char *text_at(const json_t *array, size_t index) {
  return json_string_value(json_array_get(array, index));
}

static bool flag_at(const json_t *array, size_t index) {
  return json_is_true(json_array_get(array, index));
}

/* Kept as text, since a JSON number does not hold every time. */
static bf_time time_at(const json_t *array, size_t index) {
  bf_time time;
  if (text_at(array, index) && bf_text_to_integer(text_at(array, index), &time))
    return time;
  return 0;
}

bf_tally bf_reply_cache_repeat(const json_t *content, bf_sink *sink) {
  size_t i;
  const char *reason;
  json_t *each;
  json_array_foreach (json_object_get(content, "scopes"), i, each)
    bf_announce(sink, &(bf_scope){text_at(each, 0), text_at(each, 1), text_at(each, 2), flag_at(each, 3),
                                  flag_at(each, 4), time_at(each, 5)});
  json_array_foreach (json_object_get(content, "tasks"), i, each)
    bf_follow(sink, &(bf_task){text_at(each, 0), text_at(each, 1), text_at(each, 2), text_at(each, 3),
                               (int)json_integer_value(json_array_get(each, 4)), flag_at(each, 5),
                               flag_at(each, 6), flag_at(each, 7), flag_at(each, 8), flag_at(each, 9),
                               flag_at(each, 10), flag_at(each, 11), text_at(each, 12), time_at(each, 13)});
  bf_tally tally = {0};
  json_object_foreach (json_object_get(content, "rows"), reason, each) {
    if (*reason)
      bf_tally_skip(&tally, reason, json_integer_value(each));
    else
      tally.unchanged += json_integer_value(each);
  }
  return tally;
}

/* ---- Whether a watched task has news ---- */

static bf_news compare(const json_t *content, bf_mapped_reply *mapped) {
  const char *marks = json_string_value(json_object_get(content, "marks"));
  if (!marks || mapped->drift)
    return BF_NEWS_UNKNOWN;
  BF_EACH (row, mapped->rows)
    if (!bf_row_is_in_flight(row) && !strstr(marks, mark_of(&mapped->arena, row)))
      return BF_NEWS;
  if ((int64_t)mapped->rows.count < bf_json_integer(content, "row_count"))
    return BF_NEWS;
  return BF_NO_NEWS;
}

/* With copies of the notes, which must stay as they are until the reply is taken. */
static bool map_aside(const bf_ingest *ingest, const bf_incoming_reply *incoming, bf_mapped_reply *mapped) {
  bf_notes notes = {{json_copy(incoming->notes.of[0]), json_copy(incoming->notes.of[1])}};
  bf_error ignored;
  bool understood = bf_map_reply(mapped, ingest->source->adapter, &incoming->reply, notes, &ignored);
  json_decref(notes.of[0]);
  json_decref(notes.of[1]);
  return understood;
}

bf_news bf_ingest_peek(const bf_ingest *ingest, const bf_incoming_reply *incoming) {
  const bf_task *task = incoming->reply.task;
  bf_mapping_inputs inputs = {ingest->source->adapter, task, incoming->url, incoming->notes};
  json_t *content = bf_reply_cache_open(&inputs, incoming->cached);
  if (!content)
    return BF_NEWS_UNKNOWN;
  bf_mapped_reply mapped = {0};
  bf_news news = BF_NO_NEWS;
  if (incoming->not_modified || bf_digest_equal(incoming->cached->body_hash,
                                                bf_reply_digest(ingest->source->adapter, &incoming->reply)))
    bf_reply_cache_repeat(content, &mapped);
  else if (map_aside(ingest, incoming, &mapped))
    news = compare(content, &mapped);
  else
    news = BF_NEWS_UNKNOWN;
  /* A follow-up at the same stage is a further page, which may have the news. */
  BF_EACH (next, mapped.tasks)
    if (news == BF_NO_NEWS && next->stage == task->stage)
      news = BF_NEWS_UNKNOWN;
  bf_mapped_reply_free(&mapped);
  json_decref(content);
  return news;
}
