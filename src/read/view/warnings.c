/* What a reader should know before trusting a figure: that it may be out of date, that results are missing,
 * or that the board has a faster one. The view `doubt` finds the warnings, and this file words them, for one
 * benchmark and for a whole source. */
#include "adapter/core.h"
#include "private.h"

/* The start of the sentence about runs that their board disagrees with. It names the newest. */
static const char *word_disagreement(bf_arena *arena, const json_t *found) {
  const char *all = bf_json_integer(found, "count") > 1 ? bf_phrase(arena, found, "{count:#run}") : NULL;
  const char *latest = bf_phrase(
      arena, found, "now shows {board_latency_ns:ns} for {external_id}, and not its stored {latency_ns:ns}");
  latest = bf_text_or(latest, bf_phrase(arena, found, "disagrees with {external_id}[ ({reason})]"));
  return bf_phrase(arena, NULL, "[Stored figures are in question for %s. ]The leaderboard %s", all, latest);
}

/* The gravest first. */
static const struct {
  const char *kind;     /* its key in a document's `doubt` */
  const char *sentence; /* a template for what is under that key */
  const char *label;    /* for a row of a list; NULL if it is not worth the room */
  const char *heading;  /* a template for one of a source's `warnings`; the benchmarks' names follow it */
  const char *(*start)(bf_arena *, const json_t *); /* words before the sentence's template; may be NULL */
} warnings[] = {
    {"removed", "The source no longer lists this benchmark[, since {at:minute}]. This is how it last stood."},
    {"stale", "This may be out of date[: it was last read on {at:minute}].", "may be out of date",
     "{benchmarks:#board} may be out of date[ (the oldest was read {at:ago})]"},
    {"unread", "The source lists this benchmark, but its results have not been read yet.", "not read yet",
     "{benchmarks:#benchmark} not read yet"},
    {"failing",
     "Updates of this benchmark are failing, so it may be out of date.[ The last try was on {at:minute}.]",
     "updates are failing", "Updates are failing for {benchmarks:#benchmark}"},
    {"doubted_board",
     "Many participants were suddenly missing from the source's leaderboard[ on {at:minute}]. They stay here "
     "until "
     "that is confirmed.",
     "many participants may have left", "Many participants may have left {benchmarks:#board}"},
    {"unanswered", "The source has newer results, but[ since {at:minute}] it has only sent an older copy.",
     "newer results are awaited", "Newer results are awaited for {benchmarks:#benchmark}"},
    {"unindexed", "The source may have removed this benchmark[: it has not listed it since {at:minute}].",
     "may have been removed", "The source may have removed {benchmarks:#benchmark}"},
    {"missing_rows", "The source listed {count:#submission} whose result is not stored here.", NULL,
     "Listed results are not stored for {benchmarks:#benchmark}"},
    {"board_only", "The leaderboard has {count:#submission} whose run is not stored here.", NULL,
     "Runs on the leaderboard are not stored for {benchmarks:#benchmark}"},
    {"vanished",
     "The source has stopped listing {count:#run}. Until that is confirmed, nothing is removed here.", NULL,
     "Results have vanished from the source for {benchmarks:#benchmark}"},
    {"contradicted", ". It is still ranked here.", NULL,
     "The leaderboard disagrees with stored runs of {benchmarks:#benchmark}", word_disagreement},
    {"held", ", so it is no longer ranked.", NULL,
     "Runs that the leaderboard disagrees with are no longer ranked for {benchmarks:#benchmark}",
     word_disagreement},
    {"unfinished_merge", .heading = "Results may be missing from {count:#unfinished merge}"},
    {"rejects", .heading = "{count:#item} from the source could not be understood"},
    {"incomplete", "Its history is incomplete, so runs may be missing[ before {at:minute}].", NULL,
     "History is incomplete for {benchmarks:#benchmark}"}};

const char *bf_explain_warnings(bf_arena *arena, const json_t *object) {
  const char *text = NULL;
  for (size_t i = 0; i < BF_COUNT(warnings); i++) {
    const json_t *found = bf_json_get(bf_json_get(object, "doubt"), warnings[i].kind);
    /* The page of a held run has given its reason already. */
    if (!found || !warnings[i].sentence || bf_text_equal(warnings[i].kind, bf_json_text(object, "state")))
      continue;
    const char *start = warnings[i].start ? warnings[i].start(arena, found) : NULL;
    text = BF_JOIN(arena, " ", text, BF_JOIN(arena, "", start, bf_fill(arena, found, warnings[i].sentence)));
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

/* ---- A whole source ---- */

bool bf_lacks_something(const json_t *source) {
  BF_JSON_EACH (warning, bf_json_get(source, "warnings"))
    if (bf_json_holds(warning, "is_new"))
      return true;
  return false;
}

bf_cell bf_cell_of_warned(bf_arena *arena, const char *source, const json_t *benchmark) {
  bf_cell cell = {bf_json_text(benchmark, "benchmark")};
  if (bf_json_holds(benchmark, "is_stored"))
    cell.link = bf_link_benchmark(arena, "/boards", source, cell.text,
                                  bf_json_text(benchmark, "benchmark_key"), NULL);
  return cell;
}

static const char *names_in(bf_arena *arena, const json_t *source, const json_t *warning) {
  bf_texts names = {0};
  BF_JSON_EACH (each, bf_json_get(warning, "named"))
    BF_PUSH(arena, names, bf_linked(arena, bf_cell_of_warned(arena, bf_json_text(source, "source"), each)));
  return bf_format_names(arena, names.items, names.count, bf_json_integer(warning, "benchmarks"));
}

bf_source_warnings bf_warnings_of_source(bf_arena *arena, const json_t *source) {
  bf_source_warnings all = {0};
  for (size_t i = 0; i < BF_COUNT(warnings); i++)
    BF_JSON_EACH (found, bf_json_get(source, "warnings"))
      if (bf_text_equal(bf_json_text(found, "kind"), warnings[i].kind))
        BF_PUSH(arena, all,
                (bf_source_warning){warnings[i].kind, bf_fill(arena, found, warnings[i].heading),
                                    names_in(arena, source, found), bf_json_holds(found, "is_new")});
  return all;
}

/* ---- At the top of a page ---- */

void bf_lay_out_warnings(bf_sheet *sheet, const json_t *document) {
  bf_sheet_text(sheet, BF_TONE_WARNING, bf_explain_warnings(&sheet->arena, document));
  /* Of a source of one's own, the files are all there is. */
  if (bf_json_at(document, "doubt.not_polled") && bf_adapter_named(bf_json_text(document, "source")))
    bf_sheet_text(sheet, BF_TONE_FAINT, "This comes from imported files, and the source may have more.");
}

void bf_lay_out_stale_sources(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const char *text = NULL;
  BF_JSON_EACH (source, bf_json_get(document, "stale_sources")) {
    const char *read = bf_text_or(bf_phrase(arena, source, "was last read on {at:minute}"),
                                  "has not been read to the end yet");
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
    others = bf_format_count(arena, bf_json_integer(entry, "count") - 1, "more participant");
  BF_SAY(sheet, BF_TONE_WARNING, entry,
         "The official board has {latency_ns:ns}[ by {participant}][ (%s)], whose run is not stored"
         "[; the same goes for %s].[ %s]",
         about, others, sequel);
}
