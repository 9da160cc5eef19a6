/* One run's record. */
#include "query/document.h"
#include "query/names.h"
#include "query/phrase.h"
#include "query/question.h"
#include "query/sentence.h"
#include "query_files.h"

static json_t *citation_of(const json_t *run) {
  bf_arena arena = {0};
  const char *digest = bf_json_text(run, "digest");
  const char *permalink = bf_arena_format(&arena, "/runs/%s", digest),
             *accessed = bf_arena_format(&arena, "%.10s", bf_time_format(bf_time_now(), 0).text);
  const char *text =
      BF_JOIN(&arena, ". ", bf_json_text(run, "participant"),
              BF_JOIN(&arena, ", ", bf_json_text(run, "benchmark"), bf_json_text(run, "gpu"),
                      bf_phrase_latency(&arena, run, "latency_ns")),
              BF_JOIN(&arena, ", ", bf_json_text(run, "source_title"), bf_json_text(run, "external_id"),
                      bf_phrase_day(&arena, run, "observed_at")),
              digest, bf_phrase_around(&arena, "Accessed ", accessed, "."));
  json_t *citation = json_pack("{ss ss ss}", "text", text, "permalink", permalink, "accessed", accessed);
  bf_arena_free(&arena);
  return citation;
}

json_t *bf_answer_run(bf_db *db, const bf_question *question, bf_error *error) {
  bf_digest digest;
  if (!bf_resolve_run(db, question->sources, question->run, &digest, error))
    return NULL;
  bf_params params = {0};
  bf_params_digest(&params, digest);
  json_t *run = bf_query_document(db, bf_sql_run_record, &params, error);
  if (json_is_null(run))
    bf_error_set(error, BF_ERROR_NOT_FOUND, "the record of %s is not whole; run `benchfeed verify`",
                 question->run);
  if (!json_is_object(run))
    return NULL;
  bf_add_sentences(json_object_get(run, "history"));
  json_object_set_new(run, "citation", citation_of(run));
  json_object_set_new(run, "report_url", json_pack("s?", question->report_url));
  return run;
}
