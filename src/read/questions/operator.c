/* The operator's questions, `status` and `rejects`. Their answers rest on the configuration as well as on the
 * database, and parts of them can name hosts, roles and files, which a server keeps to itself. */
#include "read/questions/questions.h"

#include <string.h>

typedef struct {
  size_t sources;
  bool stale, incomplete;
} verdict;

static void judge(verdict *so_far, const json_t *source) {
  so_far->sources++;
  so_far->stale |= bf_json_holds(source, "stale");
  so_far->incomplete |= bf_lacks_something(source);
}

/* Judges the sources that are named or else configured. If the database has none of those, it judges all that
 * were ever polled. */
static verdict judge_all(const bf_query *query, const json_t *sources) {
  verdict chosen = {0}, polled = {0};
  BF_JSON_EACH (source, sources) {
    bool is_chosen = query->sources;
    BF_EACH (known, query->config->sources)
      is_chosen |= known->selected && known->settings.base_url &&
                   bf_text_equal(known->name, bf_json_text(source, "source"));
    if (is_chosen)
      judge(&chosen, source);
    if (bf_json_get(source, "first_poll_at"))
      judge(&polled, source);
  }
  if (chosen.sources)
    return chosen;
  polled.stale |= !polled.sources;
  return polled;
}

static void withhold_details(json_t *value) {
  const char *key;
  json_t *member;
  BF_JSON_EACH (item, value)
    withhold_details(item);
  json_object_foreach (value, key, member) {
    if (json_is_string(member) && bf_text_is_one_of(key, "error last_error"))
      json_string_set(member, "an error that only the operator can see");
    else if (json_is_string(member) && bf_text_equal(key, "polled_by"))
      json_string_set(member, "a daemon");
    else
      withhold_details(member);
  }
}

json_t *bf_answer_whole_status(bf_db *db, const bf_query *query, bf_error *error) {
  json_t *sources = bf_answer_status(db, query, error), *targets = NULL;
  if (sources)
    targets = query->ask_targets(db, query->config, error);
  verdict found = judge_all(query, sources);
  /* After an error one of the two is NULL, and so is the document. */
  json_t *document = json_pack("{sb sb so so}", "stale", found.stale, "incomplete", found.incomplete,
                               "sources", sources, "targets", targets);
  if (query->is_public)
    withhold_details(document);
  return document;
}

/* An address loses its login, and a file its folder. */
static void shorten_place(json_t *place, bool may_be_relative) {
  bf_arena arena = {0};
  const char *text = bf_arena_text(&arena, bf_text_or(json_string_value(place), "")),
             *slash = strrchr(text, '/');
  if (bf_url_is_http(text))
    json_string_set(place, bf_url_for_display(&arena, text));
  else if (slash && (may_be_relative || *text == '/'))
    json_string_set(place, slash + 1);
  bf_arena_free(&arena);
}

json_t *bf_answer_shown_rejects(bf_db *db, const bf_query *query, bf_error *error) {
  json_t *rejects = bf_answer_rejects(db, query, error);
  if (!query->is_public)
    return rejects;
  BF_JSON_EACH (each, rejects) {
    shorten_place(bf_json_get(each, "url"), true);
    shorten_place(bf_json_get(each, "item"), false);
  }
  return rejects;
}
