/* What became of a result, in words. */
#include "read/view/view.h"

#include <string.h>

/* Without the full stop that a source may have given it. */
static const char *as_clause(bf_arena *arena, const char *text) {
  size_t length = text ? strlen(text) : 0;
  return length && text[length - 1] == '.' ? bf_arena_format(arena, "%.*s", (int)length - 1, text) : text;
}

static const char *word_stored(bf_arena *arena, const json_t *result) {
  const char *status = bf_json_text(result, "status");
  return BF_JOIN(
      arena, "", "is stored since ", bf_format_minute(arena, result, "seen_at"), ", and is ",
      bf_json_text(result, "state"),
      bf_format_around(arena, " (", as_clause(arena, bf_json_text(result, "reason")), ")"),
      bf_text_equal(status, "passed") ? NULL : bf_format_around(arena, ", with the status ", status, ""),
      bf_format_around(arena, "; but it has left the list, and ", bf_json_text(result, "contradicted"), ""),
      bf_json_holds(result, "vanished") ? "; but it vanished from the source with many others" : NULL,
      bf_format_around(arena, "; another reading of it was rejected: ", bf_json_text(result, "rejected"),
                       ""));
}

static const char *word_skipped(bf_arena *arena, const json_t *result) {
  const char *kind = bf_json_text(result, "kind"), *when = bf_format_minute(arena, result, "seen_at");
  char *reason = bf_arena_text(arena, bf_json_text(result, "reason"));
  if (bf_text_equal(kind, "objected"))
    return bf_arena_format(arena, "was skipped at %s, since the source does not accept it: %s", when, reason);
  if (bf_text_equal(kind, "left_out"))
    return bf_arena_format(
        arena,
        "was skipped at %s: it was left out by --since or --until, and a backfill without them asks for it",
        when);
  for (char *at = reason; (at = strchr(at, '_'));)
    *at = ' ';
  const char *outlook = bf_text_equal(kind, "ignored")        ? "such a row never becomes a run"
                        : bf_json_get(result, "withdrawn_at") ? "the source has withdrawn it since"
                        : bf_text_equal(kind, "deferred")
                            ? "`benchfeed replay` maps it once what it needs is known"
                        : bf_json_holds(result, "is_missing")
                            ? "it left the list before the source gave a verdict, so its result is missing"
                            : "the source had no verdict yet, and a later poll will bring it";
  return bf_arena_format(arena, "was skipped at %s (%s): %s", when, reason, outlook);
}

static const char *word_board_only(bf_arena *arena, const json_t *result) {
  const char *until = bf_format_minute(arena, result, "until");
  return BF_JOIN(arena, "", "is known only from a board: on ", bf_json_text(result, "gpu"), " it ",
                 until ? "was" : "is", " the entry of ", bf_json_text(result, "participant"),
                 bf_format_around(arena, " at rank ", bf_format_member(arena, result, "rank"), ""),
                 bf_format_around(arena, " until ", until, ""),
                 ". No list has shown its row, so it has a standing and no run");
}

static const char *word_result(bf_arena *arena, const char *typed, const json_t *result) {
  const char *verdict = bf_json_text(result, "verdict");
  const char *fate =
      bf_text_equal(verdict, "stored")    ? word_stored(arena, result)
      : bf_text_equal(verdict, "skipped") ? word_skipped(arena, result)
      : bf_text_equal(verdict, "board_only")
          ? word_board_only(arena, result)
          : bf_arena_format(arena, "was rejected at %s: %s %s", bf_format_minute(arena, result, "seen_at"),
                            bf_format_sentence(arena, bf_json_text(result, "reason")),
                            bf_json_holds(result, "is_merged")
                                ? "That was in a merged archive, which alone has the reply"
                                : "`benchfeed replay` tries it again after an upgrade");
  return bf_arena_format(
      arena, "%s (%s) %s%s", bf_format_or(bf_json_text(result, "external_id"), typed),
      BF_JOIN(arena, ", ", bf_json_text(result, "source"), bf_json_text(result, "benchmark")),
      bf_format_sentence(arena, fate),
      bf_json_holds(result, "back_on_board") ? " A board has ranked it since, so that may no longer hold."
                                             : "");
}

static const char *word_gaps(bf_arena *arena, const char *typed, const json_t *document) {
  const char *list = NULL;
  const json_t *gaps = json_object_get(document, "gaps");
  BF_JSON_EACH (gap, gaps)
    list =
        BF_JOIN(arena, "; ", list,
                BF_JOIN(arena, " ", bf_json_text(gap, "benchmark"), "of", bf_json_text(gap, "source"),
                        bf_format_around(arena, "after ", bf_format_member(arena, gap, "after_id"), " and"),
                        "before", bf_format_member(arena, gap, "before_id")));
  int64_t more = bf_json_integer(document, "gap_count") - (int64_t)json_array_size(gaps);
  return bf_arena_format(
      arena, "%s was not seen, and may be inside a gap, where a list was not read: %s%s.", typed, list,
      more ? bf_format_around(arena, "; and ", bf_format_count(arena, more, "more gap"), "") : "");
}

static const char *word_never_seen(bf_arena *arena, const char *typed, const json_t *document) {
  const char *text = bf_arena_format(arena, "%s was never seen, in a list or on a board.", typed);
  const json_t *sources = json_object_get(document, "ahead_of");
  BF_JSON_EACH (source, sources)
    text = BF_JOIN(arena, "", text, " The highest id read from ", bf_json_text(source, "source"), " is ",
                   bf_format_member(arena, source, "highest_id"),
                   bf_format_around(arena, ", and it was last polled at ",
                                    bf_format_minute(arena, source, "polled_at"), ""),
                   ".");
  return BF_JOIN(arena, " ", text,
                 "It may be new, private or withheld, or belong to a benchmark that was not read.");
}

void bf_word_why(json_t *document) {
  bf_arena arena = {0};
  const char *typed = bf_json_text(document, "run"), *text = NULL;
  BF_JSON_EACH (result, json_object_get(document, "results")) {
    const char *sentence = word_result(&arena, typed, result);
    json_object_set_new(result, "text", json_string(sentence));
    text = BF_JOIN(&arena, " ", text, sentence);
  }
  if (!text)
    text = bf_json_integer(document, "gap_count") ? word_gaps(&arena, typed, document)
                                                  : word_never_seen(&arena, typed, document);
  json_object_set_new(document, "text", json_string(text));
  bf_arena_free(&arena);
}

void bf_lay_out_why(bf_sheet *sheet, const json_t *document) {
  const json_t *results = json_object_get(document, "results");
  bf_sheet_title(sheet, bf_arena_format(&sheet->arena, "What became of %s", bf_json_text(document, "run")),
                 NULL);
  if (!json_array_size(results))
    bf_sheet_text(sheet, BF_TONE_PLAIN, bf_json_text(document, "text"));
  BF_JSON_EACH (result, results) {
    bf_sheet_text(sheet, BF_TONE_PLAIN, bf_json_text(result, "text"));
    if (bf_json_text(result, "digest"))
      bf_sheet_link(sheet, (bf_cell){"The run", bf_link_run(&sheet->arena, bf_json_text(result, "digest"))});
  }
}

const bf_view bf_why_view = {bf_answer_why, bf_word_why, bf_lay_out_why};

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
