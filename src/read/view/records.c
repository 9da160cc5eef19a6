/* How a record has moved: each result that was the best when it was submitted, and how long it stood. */
#include "private.h"

#include <math.h>

enum { RECORDS_LISTED = 20, MISSING_PERIODS_NAMED = 3, LONGEST_TAIL = 4 /* times the rest of the chart */ };

/* A document from another server may lack either time. */
static bf_duration time_between(bf_time from, bf_time to) {
  if (from == BF_NONE || to == BF_NONE)
    return 0;
  return to - from;
}

static const char *holder_of(const json_t *record) {
  return bf_text_or(bf_json_text(record, "solution"), bf_json_text(record, "participant"));
}

/* Keeps the periods in the order of their starts. Takes the new one over. */
static void insert_period(json_t *periods, json_t *period) {
  size_t place = 0;
  while (place < json_array_size(periods) &&
         bf_json_time(json_array_get(periods, place), "from") <= bf_json_time(period, "from"))
    place++;
  json_array_insert_new(periods, place, period);
}

/* When the board or its list was not read. What has no end lasts until the board's first reading. */
static json_t *unread_periods(const json_t *ranking) {
  json_t *periods = json_array();
  json_array_extend(periods, bf_json_get(ranking, "unread"));
  BF_JSON_EACH (period, bf_json_get(ranking, "records_missing")) {
    json_t *copy = json_copy(period);
    if (!bf_json_get(period, "to"))
      json_object_set(copy, "to", bf_json_get(ranking, "first_read_at"));
    insert_period(periods, copy);
  }
  return periods;
}

static void add_chart(bf_sheet *sheet, const json_t *ranking, const json_t *records, bf_time end) {
  bool is_scored = bf_json_get(json_array_get(records, 0), "score");
  json_t *periods = json_array(), *unread = unread_periods(ranking);
  BF_JSON_EACH (record, records)
    json_array_append_new(periods,
                          json_pack("{sO sO ss*}", "from", json_object_get(record, "set_at"), "score",
                                    json_object_get(record, is_scored ? "score" : "latency_ns"),
                                    "participant", holder_of(record)));
  bf_chart chart = {"Best score over time", .unit = bf_score_unit(ranking),
                    .marks = bf_json_get(ranking, "references")};
  if (!is_scored)
    chart = (bf_chart){bf_phrase(&sheet->arena, ranking, "Lowest latency over time[ on %s]",
                                 bf_format_differences(&sheet->arena, ranking)),
                       .unit = "ns"};
  bf_chart_line line = {"The record", .unread = unread};
  /* A contest that ended long ago would be squeezed against the left edge. */
  bf_time last = bf_json_time(json_array_get(records, json_array_size(records) - 1), "set_at");
  bf_duration contest = time_between(bf_json_time(json_array_get(records, 0), "set_at"), last);
  if (contest >= BF_DAY && end - last > LONGEST_TAIL * contest) {
    line.name =
        bf_arena_format(&sheet->arena, "The record, unchanged until %.10s", bf_time_format(end, 0).text);
    end = last + contest / LONGEST_TAIL;
  }
  bf_chart_add_line(sheet, &chart, line, periods, end);
  bf_sheet_chart(sheet, &chart);
  json_decref(periods);
  json_decref(unread);
}

static void explain_missing(bf_sheet *sheet, const json_t *missing) {
  bf_arena *arena = &sheet->arena;
  const char *periods[MISSING_PERIODS_NAMED];
  size_t named = BF_MIN(json_array_size(missing), MISSING_PERIODS_NAMED);
  for (size_t i = 0; i < named; i++) {
    const json_t *period = json_array_get(missing, i);
    periods[i] = bf_phrase(arena, period, "before {to:minute}");
    if (bf_json_get(period, "from"))
      periods[i] = bf_phrase(arena, period, "between {from:minute} and {to:minute}");
    if (bf_json_time(period, "from") == bf_json_time(period, "to"))
      periods[i] = bf_phrase(arena, period, "around {to:minute}");
    if (!periods[i]) {
      bf_sheet_text(sheet, BF_TONE_WARNING,
                    "This history may be incomplete. Not all submissions are known, and a board shows only "
                    "each participant's best, so a record that its holder soon improved may be missing.");
      return;
    }
  }
  if (named)
    BF_SAY(
        sheet, BF_TONE_WARNING, NULL,
        "This history may be incomplete: submissions are missing %s, and one of them may have set a record.",
        bf_format_names(arena, periods, named, (int64_t)json_array_size(missing)));
}

static void add_record(bf_sheet *sheet, const json_t *document, const json_t *ranking, const json_t *record,
                       bf_time end) {
  bf_arena *arena = &sheet->arena;
  const char *unit = bf_score_unit(ranking), *run = bf_link_run(arena, bf_json_text(record, "run"));
  bf_time beaten_at = bf_json_time(record, "beaten_at");
  bf_duration length = time_between(bf_json_time(record, "set_at"), bf_integer_or(beaten_at, end));
  const char *stood = bf_text_or(bf_format_duration(arena, length), "under a minute");
  if (beaten_at == BF_NONE)
    stood = bf_phrase(arena, NULL, "%s so far", stood);
  double score = bf_json_number(record, "score"), latency = bf_json_number(record, "latency_ns");
  if (bf_score_is_latency(record, unit))
    latency = NAN;
  bf_sheet_row(sheet);
  BF_CELL(sheet, "Set on", BF_PROSE, record, "{set_at:minute}");
  bf_sheet_cell(sheet, "By", bf_json_get(record, "solution") ? BF_MINOR : BF_WORDS,
                bf_cell_of_participant(arena, document, record));
  bf_sheet_cell(sheet, "Solution", BF_WORDS, bf_cell_of_solution(arena, document, record, NULL));
  bf_sheet_score(sheet, "Score", BF_RANKED, score, unit, (bf_cell){NULL, run});
  bf_sheet_time(sheet, "Latency", isnan(score) ? BF_RANKED : BF_MINOR, latency, (bf_cell){NULL, run});
  bf_sheet_cell(sheet, "Stood for", BF_PROSE, (bf_cell){stood});
}

void bf_lay_out_records(bf_sheet *sheet, const json_t *document, const json_t *ranking) {
  const json_t *records = bf_json_get(ranking, "records");
  size_t count = json_array_size(records);
  if (!count || sheet->query->page > 1)
    return;
  /* The last record is known to stand only until the last reading. */
  bf_time end = BF_MAX(bf_integer_or(bf_json_time(ranking, "last_read_at"), bf_time_now()),
                       bf_json_time(json_array_get(records, count - 1), "set_at"));
  end = BF_MIN(end, bf_integer_or(bf_json_time(ranking, "at"), BF_NEVER));
  add_chart(sheet, ranking, records, end);
  explain_missing(sheet, bf_json_get(ranking, "records_missing"));
  bf_sheet_table(sheet);
  for (size_t i = 1; i <= BF_MIN(count, RECORDS_LISTED); i++)
    add_record(sheet, document, ranking, json_array_get(records, count - i), end);
  if (count > RECORDS_LISTED)
    BF_SAY(sheet, BF_TONE_FAINT, NULL, "The chart and the JSON also have %s.",
           bf_format_count(&sheet->arena, (int64_t)(count - RECORDS_LISTED), "earlier record"));
}
