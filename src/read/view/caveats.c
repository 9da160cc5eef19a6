#include "private.h"

void bf_warn_of_faster_entry(bf_sheet *sheet, const json_t *object, const char *sequel) {
  bf_arena *arena = &sheet->arena;
  const json_t *entry = bf_json_get(object, "faster_entry");
  if (!entry)
    return;
  int64_t others = bf_json_integer(entry, "count") - 1;
  bool under_bound = bf_json_number(entry, "latency_ns") < bf_json_number(object, "bound_ms") * 1e6;
  const char *about = BF_JOIN(
      arena, ", ", bf_format_around(arena, "official rank ", bf_format_member(arena, entry, "rank"), ""),
      bf_format_around(arena, "submission ", bf_format_member(arena, entry, "submission_id"), ""),
      under_bound ? "under the speed-of-light bound" : NULL);
  bf_sheet_text(sheet, BF_TONE_WARNING,
                BF_JOIN(arena, "", "The official board has ", bf_format_latency(arena, entry, "latency_ns"),
                        " by ", bf_json_text(entry, "participant"), bf_format_around(arena, " (", about, ")"),
                        ", whose run is not stored",
                        others ? bf_format_around(arena, "; the same goes for ",
                                                  bf_format_count(arena, others, "more entrant"), "")
                               : NULL,
                        ". ", sequel));
}

/* Where rounding hides the change, the stored values show it. */
static const char *change_of(bf_arena *arena, const char *name, const char *was, const char *is,
                             const char *exactly_was, const char *exactly_is) {
  bool hidden = bf_text_equal(was, is);
  if (bf_text_equal(exactly_was, exactly_is) || (!was && !is))
    return NULL;
  return bf_arena_format(arena, "%s %s → %s", name, bf_format_or(hidden ? exactly_was : was, "none"),
                         bf_format_or(hidden ? exactly_is : is, "none"));
}

const char *bf_format_changes(bf_arena *arena, const json_t *before, const json_t *after,
                              const char *score_unit) {
  const char *was = bf_json_text(before, "status"), *is = bf_json_text(after, "status");
  if (!before || !after)
    return NULL;
  return BF_JOIN(
      arena, ", ", change_of(arena, "status", was, is, was, is),
      change_of(arena, "latency", bf_format_latency(arena, before, "latency_ns"),
                bf_format_latency(arena, after, "latency_ns"),
                bf_format_around(arena, "", bf_format_member(arena, before, "latency_ns"), " ns"),
                bf_format_around(arena, "", bf_format_member(arena, after, "latency_ns"), " ns")),
      change_of(arena, "score", bf_format_score_beside(arena, before, "score", "latency_ns", score_unit),
                bf_format_score_beside(arena, after, "score", "latency_ns", score_unit),
                bf_format_member(arena, before, "score"), bf_format_member(arena, after, "score")));
}
