#include "read/view/view.h"

json_t *bf_view_ask(bf_db *db, const bf_view *view, const bf_query *query, bf_error *error) {
  json_t *document = bf_ask(db, view->answer, query, error);
  if (document && view->word)
    view->word(document);
  if (!document && view->explain && error->kind == BF_ERROR_NOT_FOUND)
    view->explain(db, query, error);
  return document;
}

bf_cell bf_cell_of_run(bf_sheet *sheet, const json_t *run) {
  const char *digest = bf_json_text(run, "digest");
  return (bf_cell){bf_format_run(&sheet->arena, bf_json_text(run, "external_id"), digest),
                   bf_link_run(&sheet->arena, digest)};
}

bf_cell bf_cell_of_state(const json_t *run) {
  const char *state = bf_json_text(run, "state"), *status = bf_json_text(run, "status");
  if (!bf_text_equal(state, "live"))
    return (bf_cell){state, NULL, bf_text_equal(state, "retracted") ? BF_TONE_BAD : BF_TONE_WARNING};
  return (bf_cell){bf_text_equal(status, "passed") ? NULL : status, NULL, BF_TONE_BAD};
}

bf_cell bf_cell_of_participant(bf_sheet *sheet, const char *source, const json_t *object) {
  return (bf_cell){bf_json_text(object, "participant"), bf_link_participant(&sheet->arena, source, object)};
}

const char *bf_link_own_benchmark(bf_sheet *sheet, const char *route, const json_t *document,
                                  const bf_query *query) {
  return bf_link_benchmark(&sheet->arena, route, bf_json_text(document, "source"),
                           bf_json_text(document, "benchmark"), bf_json_text(document, "benchmark_key"),
                           query);
}

const char *bf_format_platform(bf_sheet *sheet, const json_t *object) {
  return BF_JOIN(&sheet->arena, " · ", bf_json_text(object, "gpu"),
                 bf_format_around(&sheet->arena, "stack ", bf_json_text(object, "stack"), ""));
}

const char *bf_format_latency_rank(bf_sheet *sheet, const json_t *run) {
  const char *rank = bf_format_member(&sheet->arena, run, "latency_rank");
  return rank ? bf_arena_format(&sheet->arena, "%s of %s stored", rank,
                                bf_format_member(&sheet->arena, run, "ranked_runs"))
              : "not ranked";
}

const char *bf_format_user_id(bf_sheet *sheet, const json_t *object) {
  return bf_format_around(&sheet->arena, "id:", bf_json_text(object, "participant_id"), "");
}
