/* Turns parts of a ledger into merge batches, for a snapshot. Everything is sorted, so that the same facts
 * give the same snapshot however they came to be stored. */
#include "private.h"

#include <string.h>

static int by_text(const void *left, const void *right) {
  return strcmp(((const bf_ledger_name *)left)->text, ((const bf_ledger_name *)right)->text);
}

void bf_archive_participant(bf_excerpt *batch, bf_ledger_participant *participant) {
  BF_SORT(participant->names, by_text);
  if (participant->names.count)
    BF_PUSH(&batch->arena, batch->participants, *participant);
}

void bf_archive_board(bf_excerpt *batch, bf_board_excerpt taken, bf_ledger_board *board) {
  taken.readings = bf_board_list_readings(&batch->arena, board);
  BF_EACH (equal, taken.readings) {
    BF_SORT(equal->content.entries, bf_compare_by_rank);
    BF_SORT(equal->content.unreadable, bf_compare_by_rank);
  }
  BF_PUSH(&batch->arena, batch->boards, taken);
}

static int by_digest(const void *left, const void *right) {
  const bf_ledger_suite *a = left, *b = right;
  return memcmp(&a->digest, &b->digest, sizeof a->digest);
}

void bf_archive_definition(bf_excerpt *batch, bf_ledger_benchmark *benchmark) {
  bf_keep_repeated_definition(&batch->arena, benchmark);
  BF_EACH (suite, benchmark->suites)
    suite->read_at = bf_suite_read_at(benchmark, suite);
  BF_SORT(benchmark->suites, by_digest);
  if (benchmark->removed_at <= benchmark->definition_at)
    benchmark->removed_at = BF_NONE;
  BF_PUSH(&batch->arena, batch->definitions, *benchmark);
}

static int current_last(const void *left, const void *right) {
  const bf_ledger_run *a = left, *b = right;
  int order = BF_COMPARE(a->state != BF_SUPERSEDED, b->state != BF_SUPERSEDED);
  if (!order)
    order = BF_COMPARE(a->first_seen_at, b->first_seen_at);
  if (!order)
    order = memcmp(&a->digest, &b->digest, sizeof a->digest);
  return order;
}

void bf_archive_result(bf_excerpt *batch, bf_ledger_result *result) {
  bf_inherit_listing_time(result);
  bf_result_excerpt taken = {result->benchmark->key, *result};
  if (!result->contradiction || result->contradicted_at <= result->verdict_at) {
    taken.facts.contradiction = NULL;
    taken.facts.contradicted_at = BF_NONE;
  }
  for (const bf_ledger_run *run = result->runs; run; run = run->next)
    if (!bf_is_replaced(run))
      BF_PUSH(&batch->arena, taken.runs, *run);
  for (const bf_ledger_run *run = result->waiting; run; run = run->next)
    BF_PUSH(&batch->arena, taken.waiting, *run);
  BF_SORT(taken.runs, current_last);
  BF_SORT(taken.waiting, current_last);
  BF_PUSH(&batch->arena, batch->results, taken);
}

static int by_external_id(const void *left, const void *right) {
  return strcmp(((const bf_skipped_row *)left)->row.external_id,
                ((const bf_skipped_row *)right)->row.external_id);
}

void bf_archive_list(bf_excerpt *batch, bf_ledger *ledger, bf_ledger_benchmark *benchmark) {
  const bf_list_state *list = &benchmark->list;
  bf_keep_repeated_reading(ledger, benchmark);
  BF_EACH (result, benchmark->results)
    bf_inherit_listing_time(*result);
  bf_list_excerpt taken = {benchmark->key, list->filled_at, benchmark->coverage,
                           .readings = {list->readings.items, list->readings.count}};
  BF_EACH (entry, list->skipped)
    if (!bf_skipped_row_is_answered(ledger, entry->value))
      BF_PUSH(&batch->arena, taken.skipped, *(const bf_skipped_row *)entry->value);
  BF_SORT(taken.skipped, by_external_id);
  if (taken.filled_at != BF_NONE || taken.coverage.count || taken.readings.count || taken.skipped.count)
    BF_PUSH(&batch->arena, batch->lists, taken);
}

static bf_digest digest_in(const json_t *spec, const char *key) {
  return bf_digest_parse(bf_json_text(spec, key));
}

bf_mapped_run *bf_run_from_manifest(bf_arena *arena, bf_ledger_run *run, const bf_manifest *manifest,
                                    const json_t *spec) {
  run->digest = manifest->digest;
  run->implementation = digest_in(spec, "implementationDigest");
  run->workload = digest_in(spec, "workloadDigest");
  run->protocol = digest_in(spec, "protocolDigest");
  run->environment = digest_in(spec, "environmentDigest");
  run->observed_at = bf_json_time(spec, "observedAt");
  run->latency_ns = bf_run_latency_ns(spec);
  bf_mapped_run *whole = BF_NEW(arena, bf_mapped_run);
  whole->manifest = bf_arena_copy(arena, manifest, sizeof *manifest);
  whole->status = bf_arena_text(arena, bf_json_text(spec, "status"));
  run->whole = whole;
  return whole;
}
