#include "private.h"

typedef struct {
  const char *kind, *label;
  const char *sentence;
  const char *before_time; /* goes on with the time, if there is one */
  const char *noun;        /* goes on with a count of these */
} wording;

/* The gravest first. */
static const wording wordings[] = {
    {"removed", NULL, "This is how it last stood: the source no longer lists this benchmark", ", since "},
    {"stale", "may be out of date", "This may be out of date", ": it was last read on "},
    {"failing", "its readings fail", "Readings of this benchmark are failing", ", the last on "},
    {"doubted_board", "in doubt until a second reading",
     "The board is in doubt until a second reading: many entrants were absent", " on "},
    {"unanswered", "newer results are awaited", "The source has newer results that it has not served yet",
     ", since "},
    {"unindexed", "may have been removed", "The source may have removed this benchmark",
     ": its index has lacked it since "},
    {"incomplete", NULL, "Its history is incomplete, so runs may be missing", " before "},
    {"missing_rows", NULL, "Some results were listed and are not stored", .noun = "row"},
    {"vanished", NULL, "Some results vanished from the source and still count here", .noun = "run"},
    {"contradicted", NULL, "The board does not bear out all that is ranked here", .noun = "run"}};

static const char *sentence_of(bf_arena *arena, const wording *words, const json_t *found) {
  const char *count =
      words->noun ? bf_format_count(arena, bf_json_integer(found, "count"), words->noun) : NULL;
  return BF_JOIN(arena, "", words->sentence,
                 bf_format_around(arena, words->before_time, bf_format_minute(arena, found, "at"), ""),
                 bf_format_around(arena, " (", count, ")"), ".");
}

const char *bf_explain_doubt(bf_arena *arena, const json_t *document) {
  const json_t *doubt = bf_json_get(document, "doubt");
  const char *text = NULL;
  for (size_t i = 0; i < BF_COUNT(wordings); i++) {
    const json_t *found = bf_json_get(doubt, wordings[i].kind);
    if (found)
      text = BF_JOIN(arena, " ", text, sentence_of(arena, &wordings[i], found));
  }
  return text;
}

void bf_lay_out_doubt(bf_sheet *sheet, const json_t *document) {
  bf_sheet_text(sheet, BF_TONE_WARNING, bf_explain_doubt(&sheet->arena, document));
  if (bf_json_at(document, "doubt.not_polled"))
    bf_sheet_text(sheet, BF_TONE_FAINT, "This comes from imported files, and the source may have more.");
}

void bf_lay_out_stale_sources(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const char *text = NULL;
  BF_JSON_EACH (source, bf_json_get(document, "stale_sources")) {
    const char *read =
        bf_format_around(arena, "was last read on ", bf_format_minute(arena, source, "at"), "");
    text = BF_JOIN(arena, "; ", text,
                   BF_JOIN(arena, " ", bf_json_text(source, "source"),
                           bf_format_or(read, "has not been read whole yet")));
  }
  bf_sheet_text(sheet, BF_TONE_WARNING, bf_format_around(arena, "This may be out of date: ", text, "."));
}

const char *bf_format_doubt(bf_arena *arena, const json_t *object) {
  const char *text = NULL;
  for (size_t i = 0; i < BF_COUNT(wordings); i++)
    if (bf_json_get(bf_json_get(object, "doubt"), wordings[i].kind))
      text = BF_JOIN(arena, "; ", text, wordings[i].label);
  return text;
}
