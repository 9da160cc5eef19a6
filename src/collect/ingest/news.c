#include "collect/ingest/ingest.h"

#include <string.h>

enum { MARK_DIGITS = 8 };

/* The end of a digest of what the row says. It starts with a space, so that it is found only as a whole. */
static const char *mark_of(bf_arena *arena, const bf_mapped_row *row) {
  const char *facts = bf_arena_format(arena, "%s %s %s", row->row.external_id, row->reason ? row->reason : "",
                                      row->run ? bf_digest_format(row->run->fingerprint).text : "");
  bf_digest_text digest = bf_digest_format(bf_digest_of_bytes(bf_bytes_of(facts)));
  return bf_arena_format(arena, " %s", digest.text + strlen(digest.text) - MARK_DIGITS);
}

void bf_news_remember(json_t *content, const bf_mapped_reply *mapped) {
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

static bf_news compare(const json_t *content, bf_mapped_reply *mapped) {
  const char *marks = json_string_value(json_object_get(content, "marks"));
  if (!marks || mapped->drift)
    return BF_NEWS_UNKNOWN;
  BF_EACH (row, mapped->rows)
    if (!bf_row_is_in_flight(row) && !strstr(marks, mark_of(&mapped->arena, row)))
      return BF_NEWS;
  return (int64_t)mapped->rows.count < bf_json_integer(content, "row_count") ? BF_NEWS : BF_NO_NEWS;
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
  else
    news = map_aside(ingest, incoming, &mapped) ? compare(content, &mapped) : BF_NEWS_UNKNOWN;
  BF_EACH (next, mapped.tasks)
    if (news == BF_NO_NEWS && next->stage == task->stage)
      news = BF_NEWS_UNKNOWN;
  bf_mapped_reply_free(&mapped);
  json_decref(content);
  return news;
}
