#include "private.h"
#include "read/view/view.h"

static json_t *entry_of(bf_arena *arena, const char *origin, json_t *event) {
  json_t *entry = json_copy(event);
  /* With the time, an id stays unique when a database is filled anew. */
  const char *name = BF_JOIN(arena, ":", bf_format_member(arena, event, "id"),
                             bf_link_encode(arena, bf_json_text(event, "at")));
  json_object_update_new(entry, json_pack("{ss ss*}", "id", name, "link",
                                          bf_format_around(arena, origin, bf_link_event(arena, event), "")));
  return entry;
}

void bf_feed_write(bf_buffer *out, const char *origin, const bf_query *query, const json_t *document) {
  bf_arena arena = {0};
  json_t *entries = json_array();
  bf_time updated = 0;
  BF_JSON_EACH (event, bf_json_get(document, "events")) {
    json_array_append_new(entries, entry_of(&arena, origin, event));
    updated = BF_MAX(updated, bf_json_time(event, "at"));
  }
  const char *self = bf_link_filter(&arena, "/feed.atom", query);
  json_t *feed = json_pack("{ss* ss ss ss ss so}", "about", bf_json_text(document, "about"), "id",
                           bf_digest_format(bf_digest_of_bytes(bf_bytes_of(self))).text, "self",
                           BF_JOIN(&arena, "", origin, self), "page",
                           BF_JOIN(&arena, "", origin, bf_link_filter(&arena, "/events", query)), "updated",
                           bf_time_format(updated, 6).text, "entries", entries);
  bf_template_fill(out, "feed.atom", feed);
  json_decref(feed);
  bf_arena_free(&arena);
}
