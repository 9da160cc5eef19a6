#include "query/events.h"

#include "base/json_read.h"
#include "query/document.h"
#include "query/inquiry.h"
#include "query/phrase.h"
#include "query/sentence.h"
#include "query_files.h"

#include <string.h>

static bool check_kinds(bf_arena *arena, const char *kinds, bf_error *error) {
  char *rest = bf_arena_text(arena, kinds);
  for (const char *kind; (kind = strsep(&rest, ","));)
    if (!bf_check_event_kind(kind, error))
      return false;
  return true;
}

bool bf_event_filter_resolve(bf_db *db, bf_arena *arena, const bf_question *question, bf_names *filter,
                             bf_error *error) {
  return check_kinds(arena, question->kinds, error) && bf_resolve_names(db, arena, question, filter, error);
}

json_t *bf_event_page(bf_db *db, const bf_question *question, const bf_names *filter, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, question->sources);
  bf_params_text(&params, filter->benchmarks);
  bf_params_text(&params, filter->user);
  bf_params_text(&params, question->kinds);
  bf_params_time(&params, question->period.since);
  bf_params_time(&params, question->period.until == BF_NEVER ? BF_NONE : question->period.until);
  bf_params_integer(&params, question->after);
  bf_params_integer(&params, question->before);
  bf_params_integer(&params, bf_limit_and_one(question->limit));
  json_t *page = bf_query_document(db, bf_sql_event_page, &params, error);
  bf_cut_to_limit(page, "events", question->limit);

  json_t *events = json_object_get(page, "events");
  bf_add_sentences(events);
  if (question->after != BF_NONE && json_is_true(json_object_get(page, "more")))
    json_object_set(page, "next", json_object_get(json_array_get(events, json_array_size(events) - 1), "id"));
  return page;
}

/* The filter in words, or NULL if there is none. */
static const char *describe(bf_arena *arena, const bf_question *question, const bf_names *filter) {
  json_t *user = bf_json_read_text(filter->user), *benchmarks = bf_json_read_text(filter->benchmarks);
  const char *benchmark = json_array_size(benchmarks) > 1
                              ? question->patterns[0]
                              : bf_json_text(json_array_get(benchmarks, 0), "name");
  const char *text = BF_JOIN(arena, " · ", bf_json_text(user, "name"), benchmark, question->kinds);
  json_decref(user);
  json_decref(benchmarks);
  return text;
}

json_t *bf_answer_events(bf_db *db, const bf_question *question, bf_error *error) {
  bf_arena arena = {0};
  bf_names filter;
  bool resolved = bf_event_filter_resolve(db, &arena, question, &filter, error);
  json_t *page = resolved ? bf_event_page(db, question, &filter, error) : NULL;
  json_object_set_new(page, "about", json_string(resolved ? describe(&arena, question, &filter) : NULL));
  bf_arena_free(&arena);
  return page;
}
