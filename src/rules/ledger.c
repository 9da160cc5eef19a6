/* The ledger as a container: adding to it and looking things up. Nothing here decides anything. */
#include "manifest/manifest.h"
#include "private.h"

const char *const bf_origin_names[BF_ORIGIN_COUNT] = {"poll", "import", "import", "catalog", "snapshot"};
const char *const bf_skipped_kind_names[BF_SKIPPED_KIND_COUNT] = {"awaited", "deferred", "left_out",
                                                                  "ignored"};
const char *const bf_state_names[BF_STATE_COUNT] = {"live", "held", "retracted", "superseded", "outdated"};
const char *const bf_presence_names[BF_PRESENCE_COUNT] = {"listed", "doubted", "withdrawn"};
const char *const bf_override_names[BF_OVERRIDE_COUNT] = {NULL, "retracted", "reinstated"};

bf_ledger_benchmark *bf_ledger_benchmark_of(bf_ledger *ledger, const char *key) {
  bf_ledger_benchmark *benchmark = bf_map_get(&ledger->benchmarks, key);
  if (benchmark)
    return benchmark;
  benchmark = BF_NEW(&ledger->arena, bf_ledger_benchmark);
  *benchmark = (bf_ledger_benchmark){.key = bf_arena_text(&ledger->arena, key),
                                     .definition_at = BF_NONE,
                                     .listing_at = BF_NONE,
                                     .removed_at = BF_NONE,
                                     .moves_runs_after = BF_NEVER,
                                     .list.filled_at = BF_NONE};
  bf_map_put(&ledger->benchmarks, &ledger->arena, benchmark->key, benchmark);
  return benchmark;
}

bf_ledger_result *bf_ledger_result_of(bf_ledger *ledger, const char *external_id, const char *benchmark) {
  bf_ledger_result *result = bf_map_get(&ledger->results, external_id);
  if (result)
    return result;
  result = BF_NEW(&ledger->arena, bf_ledger_result);
  *result = (bf_ledger_result){.external_id = bf_arena_text(&ledger->arena, external_id),
                               .benchmark = bf_ledger_benchmark_of(ledger, benchmark),
                               .ordinal = BF_NONE,
                               .listed_at = BF_NONE,
                               .absent_at = BF_NONE,
                               .verdict_at = BF_NONE,
                               .figures_at = BF_NONE};
  bf_map_put(&ledger->results, &ledger->arena, result->external_id, result);
  BF_PUSH(&ledger->arena, result->benchmark->results, result);
  return result;
}

bf_ledger_participant *bf_ledger_participant_of(bf_ledger *ledger, const char *id) {
  bf_ledger_participant *participant = bf_map_get(&ledger->participants, id);
  if (participant)
    return participant;
  participant = BF_NEW(&ledger->arena, bf_ledger_participant);
  *participant = (bf_ledger_participant){.id = bf_arena_text(&ledger->arena, id)};
  bf_map_put(&ledger->participants, &ledger->arena, participant->id, participant);
  return participant;
}

bf_ledger_board *bf_ledger_board_of(bf_ledger *ledger, const bf_board *identity) {
  const char *key =
      bf_arena_format(&ledger->arena, "%s\n%s\n%s", identity->key, identity->gpu, identity->stack);
  bf_ledger_board *board = bf_map_get(&ledger->boards, key);
  if (board)
    return board;
  board = BF_NEW(&ledger->arena, bf_ledger_board);
  *board = (bf_ledger_board){
      .id = BF_NONE, .board = *identity, .first_poll_at = BF_NONE, .unreported_since = BF_NONE};
  board->board.is_default = false;
  bf_map_put(&ledger->boards, &ledger->arena, key, board);
  return board;
}

bf_ledger_run *bf_ledger_add_run(bf_ledger *ledger, bf_ledger_result *result) {
  bf_ledger_run *run = BF_NEW(&ledger->arena, bf_ledger_run);
  run->next = result->runs;
  result->runs = run;
  return run;
}

static void put_by_digest(bf_ledger *ledger, bf_map *map, bf_digest digest, void *value) {
  bf_digest_text key = bf_digest_format(digest);
  if (!bf_map_get(map, key.text))
    bf_map_put(map, &ledger->arena, bf_arena_text(&ledger->arena, key.text), value);
}

bool bf_ledger_has_run_digest(const bf_ledger *ledger, bf_digest digest) {
  return bf_map_get(&ledger->run_digests, bf_digest_format(digest).text) != NULL;
}

void bf_ledger_note_run_digest(bf_ledger *ledger, bf_digest digest) {
  put_by_digest(ledger, &ledger->run_digests, digest, ledger);
}

void bf_ledger_add_manifest(bf_ledger *ledger, const bf_manifest *manifest) {
  if (manifest)
    put_by_digest(ledger, &ledger->manifests, manifest->digest, (void *)manifest);
}

void bf_ledger_add_event(bf_ledger *ledger, bf_event event, json_t *detail, json_t *rival_ids) {
  event.detail = bf_canonical_text_of_new(&ledger->arena, detail);
  event.rival_ids = bf_canonical_text_of_new(&ledger->arena, rival_ids);
  BF_PUSH(&ledger->arena, ledger->events, event);
}

bool bf_ledger_row_in_period(const bf_ledger *ledger, const bf_reading *reading, const bf_row *row) {
  const bf_ledger_result *result = bf_map_get(&ledger->results, row->external_id);
  if (result && result->current && !bf_reading_covers(reading, result->current->observed_at))
    return false;
  return bf_reading_covers(reading, row->observed_at);
}

void bf_ledger_free(bf_ledger *ledger) {
  bf_arena_free(&ledger->arena);
  *ledger = (bf_ledger){0};
}

/* ---- Lookups ---- */

bf_ledger_run *bf_find_run(const bf_ledger_result *result, bf_digest digest) {
  bf_ledger_run *run = result->runs;
  while (run && !bf_digest_equal(run->digest, digest))
    run = run->next;
  return run;
}

bf_ledger_suite *bf_find_suite(const bf_ledger_benchmark *benchmark, bf_digest digest) {
  BF_EACH (suite, benchmark->suites)
    if (bf_digest_equal(suite->digest, digest))
      return suite;
  return NULL;
}

bool bf_is_under_floor(const bf_ledger_benchmark *benchmark, const bf_ledger_run *run) {
  const bf_ledger_suite *suite = bf_find_suite(benchmark, run->workload);
  return suite && run->latency_ms < suite->floor_ms;
}

bool bf_has_ordinal(const bf_ordinals *ordinals, int64_t ordinal) {
  BF_EACH (each, *ordinals)
    if (*each == ordinal)
      return true;
  return false;
}

void bf_inherit_listing_time(bf_ledger_result *result) {
  const bf_ledger_benchmark *benchmark = result->benchmark;
  if (!bf_has_ordinal(&benchmark->confirmed, result->ordinal) || result->verdict_at > benchmark->listing_at)
    return;
  result->verdict_at = benchmark->listing_at;
  if (!result->objection)
    result->figures_at = BF_MAX(result->figures_at, benchmark->listing_at);
}
