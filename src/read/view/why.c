/* What became of a result: it is stored, was skipped or rejected, is known only from a board, or was never
 * seen. The sentences are for the person who submitted it, so they say what happened and not how benchfeed
 * found out. */
#include "private.h"

#include <string.h>

/* The start of a sentence about the result, and where it was submitted. */
typedef struct {
  bf_arena *arena;
  const json_t *result;
  const char *subject, *source;
} sighting;

#define SAY(self, ...) bf_phrase((self)->arena, (self)->result, __VA_ARGS__)

/* A source's verdict is stored as a word, and perhaps a colon and its own text. */
const char *bf_word_objection(bf_arena *arena, const char *reason, const char *source) {
  size_t size = reason ? strcspn(reason, ":") : 0;
  const char *word = bf_arena_copy(arena, bf_text_or(reason, ""), size);
  const char *detail = reason && reason[size] ? reason + size + 1 + strspn(reason + size + 1, " ") : NULL;
  if (bf_text_equal(word, "failed"))
    return bf_phrase(arena, NULL, "failed on %s[ with the status %s]", source,
                     detail && strcasecmp(detail, word) != 0 ? detail : NULL);
  if (bf_text_equal(word, "incorrect"))
    return bf_phrase(arena, NULL, "gave incorrect output on %s", source);
  if (bf_text_equal(word, "disqualified"))
    return bf_phrase(arena, NULL, "was disqualified[: %s]", detail);
  if (bf_text_equal(word, "private"))
    return bf_phrase(arena, NULL, "is private on %s", source);
  if (bf_text_equal(word, "withdrawn"))
    return bf_phrase(arena, NULL, "was withdrawn: %s no longer lists it", source);
  return NULL;
}

static const char *word_state(const sighting *self) {
  const char *state = bf_json_text(self->result, "state"), *reason = bf_json_text(self->result, "reason");
  if (bf_text_equal(state, "superseded"))
    return "This version of it is superseded: the source has changed its figures since";
  if (bf_text_equal(state, "outdated"))
    return "It is not ranked, since the same solution has a newer result on that shape";
  if (bf_text_equal(state, "held"))
    return SAY(self, "It is held out of the ranking[, because {reason}]");
  if (bf_text_equal(state, "retracted") && bf_json_get(self->result, "override"))
    return SAY(self, "It was retracted by the operator, and is not ranked[: {reason}]");
  if (bf_text_equal(state, "retracted"))
    return bf_text_or(SAY(self, "It is retracted and not ranked, because it %s",
                          bf_word_objection(self->arena, reason, self->source)),
                      SAY(self, "It is retracted and not ranked[: {reason}]"));
  if (!bf_text_equal(bf_json_text(self->result, "status"), "passed"))
    return SAY(self, "It did not pass[ ({status})], so it is not ranked");
  return NULL;
}

static const char *word_stored(const sighting *self) {
  const char *state = word_state(self);
  return SAY(self,
             "%s is stored here%s.[ %s][ It is too old for the source's list, and the leaderboard disagrees "
             "with it: "
             "{contradicted}.][{vanished?} The source has stopped listing it, which is not confirmed yet.][ "
             "A later version of it could not be understood: %s]",
             self->subject, state ? "" : ", and ranked", bf_format_sentence(self->arena, state),
             bf_format_sentence(self->arena, bf_json_text(self->result, "rejected")));
}

static const char *word_skipped(const sighting *self) {
  const char *kind = bf_json_text(self->result, "kind"), *reason = bf_json_text(self->result, "reason");
  if (bf_text_equal(kind, "objected")) {
    const char *verdict = bf_text_or(bf_word_objection(self->arena, reason, self->source),
                                     SAY(self, "was not accepted by %s[: {reason}]", self->source));
    return SAY(self, "%s %s It has no result here.", self->subject, bf_format_sentence(self->arena, verdict));
  }
  if (bf_text_equal(kind, "left_out"))
    return SAY(self, "%s is on %s, but it ran outside the dates that were collected here.", self->subject,
               self->source);
  if (bf_text_equal(kind, "ignored") && bf_text_equal(reason, "collection"))
    return SAY(self, "%s is a submission to a whole collection. Only its single kernels have results here.",
               self->subject);
  if (bf_text_equal(kind, "ignored"))
    return SAY(self, "%s is on %s without a measurement, so it has no result here.", self->subject,
               self->source);
  if (bf_json_get(self->result, "withdrawn_at"))
    return SAY(self, "%s was removed from %s before its result was stored here.", self->subject,
               self->source);
  if (bf_text_equal(kind, "deferred"))
    return SAY(self,
               "%s has a result on %s. It will appear here once the benchmark's definition has been read.",
               self->subject, self->source);
  if (bf_json_holds(self->result, "is_missing"))
    return SAY(
        self,
        "%s had not finished when %s last listed it. Newer submissions have since pushed it off that list, "
        "so its result is missing here.",
        self->subject, self->source);
  return SAY(self,
             "%s was still waiting or running on %s[ on {seen_at:minute}]. Its result will appear here once "
             "it is published.",
             self->subject, self->source);
}

static const char *word_fate(const sighting *self) {
  const char *verdict = bf_json_text(self->result, "verdict");
  if (bf_text_equal(verdict, "stored"))
    return word_stored(self);
  if (bf_text_equal(verdict, "skipped"))
    return word_skipped(self);
  if (bf_text_equal(verdict, "board_only"))
    return SAY(self,
               "%s %s on the[ {gpu}] leaderboard[ as the entry of {participant}][ at rank {rank}][ until "
               "{until:minute}]. "
               "That is all that is known here: %s did not show the submission itself when it was read.",
               self->subject, bf_json_get(self->result, "until") ? "was" : "is", self->source);
  return SAY(
      self,
      "%s is on %s, but what the site says of it could not be understood, so it has no result here.[ The "
      "problem: %s]",
      self->subject, self->source, bf_format_sentence(self->arena, bf_json_text(self->result, "reason")));
}

static const char *word_gaps(bf_arena *arena, const json_t *document) {
  bf_texts gaps = {0};
  BF_JSON_EACH (gap, json_object_get(document, "gaps"))
    BF_PUSH(arena, gaps,
            bf_phrase(arena, gap, "[{benchmark} ](those[ after {after_id} and] before[ {before_id}])"));
  return bf_phrase(arena, document,
                   "Nothing is stored about {run}. It may have been missed, since some submissions to these "
                   "benchmarks were never read: %s.",
                   bf_format_names(arena, gaps.items, gaps.count, bf_json_integer(document, "gap_count")));
}

static const char *word_never_seen(bf_arena *arena, const json_t *document) {
  const char *highest = NULL;
  BF_JSON_EACH (source, json_object_get(document, "ahead_of"))
    highest = BF_JOIN(arena, " ", highest,
                      bf_phrase(arena, source,
                                "The newest submission read from {source_title} is number {highest_id}"
                                "[, as of {polled_at:minute}]."));
  return bf_phrase(arena, document,
                   "Nothing is known here about %s.[ %s] It may be too new, private or not yet published, or "
                   "belong to a benchmark that is not collected here.",
                   bf_text_or(bf_phrase(arena, document, "{run}"), "that"), highest);
}

void bf_word_why(json_t *document) {
  bf_arena arena = {0};
  const char *text = NULL;
  BF_JSON_EACH (result, json_object_get(document, "results")) {
    const char *id = bf_text_or(bf_json_text(result, "external_id"), bf_json_text(document, "run"));
    sighting self = {&arena, result, bf_phrase(&arena, result, "%s[ for {benchmark}]", id),
                     bf_json_text(result, "source_title")};
    const char *sentence =
        SAY(&self, "%s[{back_on_board?} The leaderboard has ranked it since, so that may no longer hold.]",
            word_fate(&self));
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
    bf_error_set(error, error->kind, "%s: %.*s", error->message, (int)strlen(text) - 1, text);
  }
  json_decref(document);
}

/* What the operator can do about it. A page's visitor can do none of this. */
static const char *remedy_for(const json_t *result) {
  if (bf_text_equal(bf_json_text(result, "kind"), "left_out"))
    return "It was left out by --since or --until. A backfill without them stores it.";
  if (!bf_text_equal(bf_json_text(result, "verdict"), "rejected"))
    return NULL;
  if (bf_json_holds(result, "is_merged"))
    return "It was rejected in an archive that was merged into this one. Only that archive has the reply.";
  return "`benchfeed replay` tries it again after an upgrade.";
}

void bf_lay_out_why(bf_sheet *sheet, const json_t *document) {
  const json_t *results = json_object_get(document, "results");
  bf_sheet_title(sheet, bf_phrase(&sheet->arena, document, "What became of {run}"), NULL);
  if (!json_array_size(results))
    BF_SAY(sheet, BF_TONE_PLAIN, document, "{text}");
  BF_JSON_EACH (result, results) {
    BF_SAY(sheet, BF_TONE_PLAIN, result, "{text}");
    if (!sheet->query->page)
      bf_sheet_text(sheet, BF_TONE_FAINT, remedy_for(result));
    if (bf_json_text(result, "digest"))
      bf_sheet_link(sheet, (bf_cell){"The run", bf_link_run(&sheet->arena, bf_json_text(result, "digest"))});
    if (bf_json_text(result, "benchmark_key"))
      bf_sheet_link(sheet, (bf_cell){bf_json_text(result, "benchmark"),
                                     bf_link_own_benchmark(&sheet->arena, "/boards", result, NULL)});
  }
}
