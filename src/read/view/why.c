/* What became of a result: it is stored, was skipped or rejected, is known only from a board, or was never
 * seen. Each gets one sentence that starts with the result's id. */
#include "private.h"

#include <string.h>

static const char *without_full_stop(bf_arena *arena, const char *text) {
  if (!text || !*text || text[strlen(text) - 1] != '.')
    return text;
  return bf_arena_copy(arena, text, strlen(text) - 1);
}

static const char *word_stored(bf_arena *arena, const json_t *result) {
  const char *status = bf_json_text(result, "status");
  if (bf_text_equal(status, "passed"))
    status = NULL;
  return bf_phrase(arena, result,
                   "is stored[ since {seen_at:minute}], and is {state}[ (%s)][, with the status %s]"
                   "[; but it has left the list, and {contradicted}]"
                   "[{vanished?}; but it vanished from the source with many others]"
                   "[; another reading of it was rejected: {rejected}]",
                   without_full_stop(arena, bf_json_text(result, "reason")), status);
}

static const char *outlook_of_skipped(const json_t *result) {
  if (bf_text_equal(bf_json_text(result, "kind"), "ignored"))
    return "such a row never becomes a run";
  if (bf_json_get(result, "withdrawn_at"))
    return "the source has withdrawn it since";
  if (bf_text_equal(bf_json_text(result, "kind"), "deferred"))
    return "`benchfeed replay` maps it once what it needs is known";
  if (bf_json_holds(result, "is_missing"))
    return "it left the list before the source gave a verdict, so its result is missing";
  return "the source had no verdict yet, and a later poll will bring it";
}

static const char *word_skipped(bf_arena *arena, const json_t *result) {
  const char *kind = bf_json_text(result, "kind");
  if (bf_text_equal(kind, "objected"))
    return bf_phrase(arena, result,
                     "was skipped[ at {seen_at:minute}], since the source does not accept it[: {reason}]");
  if (bf_text_equal(kind, "left_out"))
    return bf_phrase(arena, result,
                     "was skipped[ at {seen_at:minute}]: it was left out by --since or --until, and a "
                     "backfill without them asks for it");
  char *reason = bf_arena_text(arena, bf_json_text(result, "reason"));
  for (char *at = reason; at && (at = strchr(at, '_'));)
    *at = ' ';
  return bf_phrase(arena, result, "was skipped[ at {seen_at:minute}][ (%s)]: %s", reason,
                   outlook_of_skipped(result));
}

static const char *word_fate(bf_arena *arena, const json_t *result) {
  const char *verdict = bf_json_text(result, "verdict");
  if (bf_text_equal(verdict, "stored"))
    return word_stored(arena, result);
  if (bf_text_equal(verdict, "skipped"))
    return word_skipped(arena, result);
  if (bf_text_equal(verdict, "board_only"))
    return bf_phrase(
        arena, result,
        "is known only from a board:[ on {gpu}] it %s the entry[ of {participant}][ at rank {rank}]"
        "[ until {until:minute}]. No list has shown its row, so it has a standing and no run",
        bf_json_get(result, "until") ? "was" : "is");
  const char *outlook = "`benchfeed replay` tries it again after an upgrade";
  if (bf_json_holds(result, "is_merged"))
    outlook = "That was in a merged archive, which alone has the reply";
  return bf_phrase(arena, result, "was rejected[ at {seen_at:minute}]:[ %s] %s",
                   bf_format_sentence(arena, bf_json_text(result, "reason")), outlook);
}

static const char *word_gaps(bf_arena *arena, const json_t *document) {
  const json_t *gaps = json_object_get(document, "gaps");
  const char *list = NULL;
  BF_JSON_EACH (gap, gaps)
    list = BF_JOIN(
        arena, "; ", list,
        bf_phrase(arena, gap, "[{benchmark} ]of {source}[ after {after_id} and] before[ {before_id}]"));
  int64_t more = bf_json_integer(document, "gap_count") - (int64_t)json_array_size(gaps);
  if (more)
    list = BF_JOIN(arena, "; and ", list, bf_format_count(arena, more, "more gap"));
  return bf_phrase(arena, document,
                   "{run} was not seen, and may be inside a gap, where a list was not read: %s.", list);
}

static const char *word_never_seen(bf_arena *arena, const json_t *document) {
  const char *highest = NULL;
  BF_JSON_EACH (source, json_object_get(document, "ahead_of"))
    highest = BF_JOIN(arena, " ", highest,
                      bf_phrase(arena, source,
                                "The highest id read from {source} is {highest_id}"
                                "[, and it was last polled at {polled_at:minute}]."));
  return bf_phrase(arena, document,
                   "{run} was never seen, in a list or on a board.[ %s] It may be new, private or "
                   "withheld, or belong to a benchmark that was not read.",
                   highest);
}

void bf_word_why(json_t *document) {
  bf_arena arena = {0};
  const char *text = NULL;
  BF_JSON_EACH (result, json_object_get(document, "results")) {
    const char *id = bf_text_or(bf_json_text(result, "external_id"), bf_json_text(document, "run"));
    const char *sentence =
        bf_phrase(&arena, result,
                  "%s ({source}[, {benchmark}]) %s"
                  "[{back_on_board?} A board has ranked it since, so that may no longer hold.]",
                  id, bf_format_sentence(&arena, word_fate(&arena, result)));
    json_object_set_new(result, "text", json_string(sentence));
    text = BF_JOIN(&arena, " ", text, sentence);
  }
  if (!text && bf_json_integer(document, "gap_count"))
    text = word_gaps(&arena, document);
  if (!text)
    text = word_never_seen(&arena, document);
  json_object_set_new(document, "text", json_string(text));
  bf_arena_free(&arena);
}

void bf_explain_absent_run(bf_db *db, const bf_query *query, bf_error *error) {
  bf_error ignored;
  json_t *document = bf_ask(db, bf_answer_why, query, &ignored);
  if (document && !bf_text_equal(bf_json_text(document, "verdict"), "stored")) {
    bf_word_why(document);
    const char *text = bf_json_text(document, "text");
    /* An error has no full stop. */
    bf_error_set(error, error->kind, "%s; `benchfeed why` says: %.*s", error->message, (int)strlen(text) - 1,
                 text);
  }
  json_decref(document);
}

void bf_lay_out_why(bf_sheet *sheet, const json_t *document) {
  const json_t *results = json_object_get(document, "results");
  bf_sheet_title(sheet, bf_phrase(&sheet->arena, document, "What became of {run}"), NULL);
  if (!json_array_size(results))
    BF_SAY(sheet, BF_TONE_PLAIN, document, "{text}");
  BF_JSON_EACH (result, results) {
    BF_SAY(sheet, BF_TONE_PLAIN, result, "{text}");
    if (bf_json_text(result, "digest"))
      bf_sheet_link(sheet, (bf_cell){"The run", bf_link_run(&sheet->arena, bf_json_text(result, "digest"))});
  }
}
