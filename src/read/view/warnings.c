/* What a reader should know before trusting a figure: that it may be out of date, that results are missing,
 * or that the board has a faster one. The queries find these, and this file words them. */
#include "private.h"

/* The gravest first. */
static const struct {
  const char *kind;     /* its key in a document's `doubt` */
  const char *sentence; /* a template for what is under that key */
  const char *label;    /* for a row of a list; NULL if it is not worth the room */
  const char *count;    /* a template for a source's `doubts` */
} warnings[] = {
    {"removed", "This is how it last stood: the source no longer lists this benchmark[, since {at:minute}]."},
    {"stale", "This may be out of date[: it was last read on {at:minute}].", "may be out of date"},
    {"failing", "Readings of this benchmark are failing[, the last on {at:minute}].", "its readings fail",
     "readings fail for {failing:#benchmark}"},
    {"doubted_board",
     "The board is in doubt until a second reading: many entrants were absent[ on {at:minute}].",
     "in doubt until a second reading", "a board is in doubt for {doubted_board:#benchmark}"},
    {"unanswered", "The source has newer results that it has not served yet[, since {at:minute}].",
     "newer results are awaited", "newer results are awaited for {unanswered:#benchmark}"},
    {"unindexed", "The source may have removed this benchmark[: its index has lacked it since {at:minute}].",
     "may have been removed", "the source may have removed {unindexed:#benchmark}"},
    {"incomplete", "Its history is incomplete, so runs may be missing[ before {at:minute}].", NULL,
     "history is incomplete for {incomplete:#benchmark}"},
    {"missing_rows", "Some results were listed and are not stored[ ({count:#row})].", NULL,
     "listed results are not stored for {missing_rows:#benchmark}"},
    {"vanished", "Some results vanished from the source and still count here[ ({count:#run})].", NULL,
     "results have vanished from {vanished:#benchmark}"},
    {"contradicted", "The board does not bear out all that is ranked here[ ({count:#run})].", NULL,
     "the board contradicts runs of {contradicted:#benchmark}"}};

const char *bf_explain_warnings(bf_arena *arena, const json_t *object) {
  const char *text = NULL;
  for (size_t i = 0; i < BF_COUNT(warnings); i++) {
    const json_t *found = bf_json_get(bf_json_get(object, "doubt"), warnings[i].kind);
    if (found)
      text = BF_JOIN(arena, " ", text, bf_fill(arena, found, warnings[i].sentence));
  }
  return text;
}

const char *bf_label_warnings(bf_arena *arena, const json_t *object) {
  const char *text = NULL;
  for (size_t i = 0; i < BF_COUNT(warnings); i++)
    if (bf_json_get(bf_json_get(object, "doubt"), warnings[i].kind))
      text = BF_JOIN(arena, "; ", text, warnings[i].label);
  return text;
}

const char *bf_count_warnings(bf_arena *arena, const json_t *source) {
  const char *text = NULL;
  for (size_t i = 0; i < BF_COUNT(warnings); i++)
    if (warnings[i].count)
      text = BF_JOIN(arena, "; ", text, bf_fill(arena, bf_json_get(source, "doubts"), warnings[i].count));
  return text;
}

void bf_lay_out_warnings(bf_sheet *sheet, const json_t *document) {
  bf_sheet_text(sheet, BF_TONE_WARNING, bf_explain_warnings(&sheet->arena, document));
  if (bf_json_at(document, "doubt.not_polled"))
    bf_sheet_text(sheet, BF_TONE_FAINT, "This comes from imported files, and the source may have more.");
}

void bf_lay_out_stale_sources(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const char *text = NULL;
  BF_JSON_EACH (source, bf_json_get(document, "stale_sources")) {
    const char *read =
        bf_text_or(bf_phrase(arena, source, "was last read on {at:minute}"), "has not been read whole yet");
    text = BF_JOIN(arena, "; ", text, bf_phrase(arena, source, "{source} %s", read));
  }
  BF_SAY(sheet, BF_TONE_WARNING, NULL, "This may be out of date: %s.", text);
}

void bf_warn_of_faster_entry(bf_sheet *sheet, const json_t *object, const char *sequel) {
  bf_arena *arena = &sheet->arena;
  const json_t *entry = bf_json_get(object, "faster_entry");
  if (!entry)
    return;
  const char *about = BF_JOIN(arena, ", ", bf_phrase(arena, entry, "official rank {rank}"),
                              bf_phrase(arena, entry, "submission {submission_id}"));
  if (bf_json_number(entry, "latency_ns") < bf_json_number(object, "bound_ms") * 1e6)
    about = BF_JOIN(arena, ", ", about, BF_UNDER_BOUND);
  const char *others = NULL;
  if (bf_json_integer(entry, "count") > 1)
    others = bf_format_count(arena, bf_json_integer(entry, "count") - 1, "more entrant");
  BF_SAY(sheet, BF_TONE_WARNING, entry,
         "The official board has {latency_ns:ns}[ by {participant}][ (%s)], whose run is not stored"
         "[; the same goes for %s].[ %s]",
         about, others, sequel);
}
