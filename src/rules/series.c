/* One solution's results on one shape, night after night. series.h says what each rule needs. */
#include "rules/series.h"
#include "adapter/series.h"

#include <string.h>

bf_series *bf_series_in(bf_map *all, bf_arena *arena, const char *external_id) {
  const char *key = bf_series_of(arena, external_id);
  if (!key)
    return NULL;
  if (!bf_map_get(all, key))
    bf_map_put(all, arena, key, BF_NEW(arena, bf_series));
  return bf_map_get(all, key);
}

/* ---- A result without a time is dated by the reading at which its figures last changed ---- */

static bf_time in_milliseconds(bf_time time) {
  return time - time % BF_MILLISECOND;
}

/* The runs around a time. `before` may be at that very time. */
typedef struct {
  bf_series_run *before, *after;
} neighbours;

static neighbours neighbours_at(const bf_series *series, bf_time at) {
  neighbours found = {0};
  BF_EACH (run, *series) {
    if (run->observed_at <= at && (!found.before || run->observed_at >= found.before->observed_at))
      found.before = run;
    if (run->observed_at > at && (!found.after || run->observed_at <= found.after->observed_at))
      found.after = run;
  }
  return found;
}

static bool has_figures(const bf_series_run *run, const bf_mapped_run *seen) {
  return run && run->latency_ns == seen->latency_ns &&
         bf_digest_equal(run->implementation, seen->implementation);
}

/* A reading that comes late may fall between two readings of other figures. Those then changed twice, and
 * were stored once. Returns the missing result, or one without a time. */
static bf_series_run find_hidden_result(neighbours around, bf_time at) {
  bf_series_run hidden = {.observed_at = BF_NONE};
  bf_time from = around.before ? around.before->observed_at : BF_NONE;
  bf_time until = around.after ? around.after->observed_at : BF_NEVER;
  bool was_undated = around.before && in_milliseconds(around.before->first_seen_at) <= from;
  bf_time seen_last = was_undated ? in_milliseconds(around.before->last_seen_at) : BF_NONE;
  bf_time seen_first = around.after ? in_milliseconds(around.after->first_seen_at) : BF_NONE;
  if (was_undated && at < seen_last && seen_last < until) {
    hidden = *around.before;
    hidden.observed_at = hidden.first_seen_at = seen_last;
  } else if (around.after && from < seen_first && seen_first < at) {
    hidden = *around.after;
    hidden.observed_at = hidden.last_seen_at = seen_first;
  }
  return hidden;
}

static void date_row(bf_series *series, bf_arena *arena, bf_mapped_reply *reply, size_t index,
                     const bf_reading *reading) {
  bf_mapped_row row = reply->rows.items[index];
  bf_time at = in_milliseconds(reading->seen_at);
  neighbours around = neighbours_at(series, at);
  /* Other figures at a date that was given are a correction. A file's own time is too coarse to say that. */
  while (around.before && around.before->observed_at == at && !has_figures(around.before, row.run) &&
         reading->origin != BF_IMPORTED) {
    at += BF_MILLISECOND;
    around = neighbours_at(series, at);
  }
  bool corrects = around.before && around.before->observed_at == at;
  bf_series_run *known = NULL;
  if (has_figures(around.before, row.run))
    known = around.before;
  else if (!corrects && has_figures(around.after, row.run))
    known = around.after;
  reply->rows.items[index] = bf_timing_again(&reply->arena, &row, known ? known->observed_at : at,
                                             row.run->latency_ns, row.run->implementation);
  if (known) {
    known->first_seen_at = BF_MIN(known->first_seen_at, at);
    known->last_seen_at = BF_MAX(known->last_seen_at, at);
    return;
  }
  bf_series_run hidden = find_hidden_result(around, at);
  BF_PUSH(arena, *series,
          (bf_series_run){.implementation = row.run->implementation,
                          .latency_ns = row.run->latency_ns,
                          .observed_at = at,
                          .first_seen_at = at,
                          .last_seen_at = at});
  if (corrects || hidden.observed_at == BF_NONE)
    return;
  BF_PUSH(arena, *series, hidden);
  row.row.is_undated = false;
  BF_PUSH(&reply->arena, reply->rows,
          bf_timing_again(&reply->arena, &row, hidden.observed_at, hidden.latency_ns, hidden.implementation));
}

void bf_series_date_rows(bf_map *all, bf_arena *arena, bf_mapped_reply *reply, const bf_reading *reading) {
  for (size_t i = 0; i < reply->rows.count; i++) {
    const bf_mapped_row *row = &reply->rows.items[i];
    if (row->run && row->row.is_undated)
      date_row(bf_series_in(all, arena, row->row.external_id), arena, reply, i, reading);
  }
}

/* ---- The newest result is the ranked one ---- */

/* The ledger's word on a result takes the place of the stored one. */
static void take_result(bf_series *series, size_t stored_count, bf_arena *arena,
                        const bf_ledger_result *result) {
  const bf_ledger_run *run = result->current;
  bf_series_run now = {result->external_id, run->digest,         run->implementation,
                       run->latency_ns,     .state = run->state, .observed_at = run->observed_at,
                       .result = result};
  bf_series_run *stored = NULL;
  for (size_t i = 0; i < stored_count; i++)
    if (strcmp(series->items[i].external_id, result->external_id) == 0)
      stored = &series->items[i];
  if (run->fresh) {
    now.has_passed = bf_text_equal(run->fresh->status, "passed");
    now.implementation_body = run->fresh->parts[0] ? run->fresh->parts[0]->body : NULL;
  } else if (stored) {
    now.has_passed = stored->has_passed;
    now.implementation_body = stored->implementation_body;
  }
  if (stored)
    *stored = now;
  else
    BF_PUSH(arena, *series, now);
}

static int oldest_first(const void *left, const void *right) {
  return strcmp(((const bf_series_run *)left)->external_id, ((const bf_series_run *)right)->external_id);
}

static void add_regression(bf_ledger *ledger, const bf_ledger_result *result, const bf_series_run *previous) {
  const bf_ledger_run *run = result->current;
  json_t *detail = bf_describe_run(run->fresh);
  json_object_update_new(
      detail,
      json_pack("{ss ss* ss* ss* sI so sb ss sI so*}", "run", bf_digest_format(run->digest).text, "benchmark",
                result->benchmark->name, "participant", result->participant_name, "participant_id",
                run->participant_id, "latency_ns", (json_int_t)run->latency_ns, "observed_at",
                bf_json_of_time(run->observed_at), "historic", run->observed_at < run->first_seen_at - BF_DAY,
                "previous_run", bf_digest_format(previous->digest).text, "previous_latency_ns",
                (json_int_t)previous->latency_ns, "previous_version",
                bf_version_in(previous->implementation_body)));
  bf_event event = {run->first_seen_at, "run.regressed", result->external_id, result->benchmark->key,
                    run->participant_id};
  bf_ledger_add_event(ledger, event, detail, NULL);
}

static bool competes(const bf_series_run *run) {
  return run->state == BF_LIVE || run->state == BF_OUTDATED;
}

/* A result that arrives after a newer one is history, and so is one from another archive. */
static void find_regressions(const bf_series *series, bf_ledger *ledger, double regression) {
  const bf_series_run *newest_known = NULL, *previous = NULL;
  BF_EACH (run, *series)
    if (competes(run) && !(run->result && run->result->current->fresh))
      newest_known = run;
  BF_EACH (run, *series) {
    if (!competes(run) || !run->has_passed || run->latency_ns == BF_NONE)
      continue;
    bool is_news = (!newest_known || run > newest_known) && run->result->current->origin != BF_SNAPSHOT;
    if (is_news && previous &&
        (double)(run->latency_ns - previous->latency_ns) * 100 > (double)previous->latency_ns * regression)
      add_regression(ledger, run->result, previous);
    previous = run;
  }
}

static void rank_newest(bf_series *series) {
  bf_state due = BF_LIVE;
  for (size_t i = series->count; i-- > 0;) {
    bf_series_run *run = &series->items[i];
    if (!competes(run))
      continue;
    if (run->state != due && run->result) {
      run->result->current->state = due;
      run->result->current->dirty = true;
    }
    run->changes = run->state != due && !run->result;
    run->state = due;
    due = BF_OUTDATED;
  }
}

void bf_series_settle(bf_map *all, bf_ledger *ledger, double regression) {
  bf_arena *arena = &ledger->arena;
  BF_EACH (entry, ledger->results) {
    const bf_ledger_result *result = entry->value;
    const char *key = result->current ? bf_series_of(arena, result->external_id) : NULL;
    bf_series *series = key ? bf_map_get(all, key) : NULL;
    if (series)
      take_result(series, BF_MIN(series->count, (size_t)BF_SERIES_HEADS), arena, result);
  }
  BF_EACH (entry, *all) {
    bf_series *series = entry->value;
    BF_SORT(*series, oldest_first);
    find_regressions(series, ledger, regression);
    rank_newest(series);
  }
}
